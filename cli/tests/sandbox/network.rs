use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixListener},
    },
    thread,
};

use super::{Machine, make_executable, succeeded, text};

/// Answers each request with its first line, and returns the port.
fn serve(address: &str) -> u16 {
    let listener = TcpListener::bind((address, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nserved {}\n",
                head.first().map_or("", |it| it)
            );
        }
    });
    port
}

#[test]
fn no_listener_of_the_host_can_be_reached() {
    let machine = Machine::new();
    let port = serve("127.0.0.1");
    let (beside, name) =
        (machine.folder.path().join("agent.sock"), machine.folder.path().file_name().unwrap().to_str().unwrap());
    let _sockets = [
        UnixListener::bind(&beside).unwrap(),
        UnixListener::bind(machine.project.join("inner.sock")).unwrap(),
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(name).unwrap()).unwrap(),
    ];
    let connect =
        |address: &str| format!("python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"{address}\")'");
    let lines = [
        format!("echo > /dev/tcp/127.0.0.1/{port}"),
        connect(beside.to_str().unwrap()),
        connect("inner.sock"),
        connect(&format!("\\0{name}")),
    ];
    machine.outside(&format!("{} && {} && {}", lines[1], lines[2], lines[3]));
    machine.assert_all_fail(&lines.each_ref().map(String::as_str));
}

#[test]
fn an_approval_opens_its_host_alone() {
    let machine = Machine::new();
    let (approved, other) = (serve("127.0.0.1"), serve("127.0.0.2"));
    machine.write("more.sh", &format!("curl -sf http://127.0.0.2:{other}/other; curl -sfp http://127.0.0.2:{other}/other; curl -s --noproxy '*' http://127.0.0.1:{approved}/other; curl -sp http://127.0.0.1:{approved}/tunnel"));
    let line = format!("curl -s http://127.0.0.1:{approved}/plain; bash more.sh");
    let refused = machine.run(&["bash", "-c", &line]).output().unwrap();
    assert_eq!(refused.status.code(), Some(126));
    assert!(text(&refused.stderr).contains("loadwall allow "), "{refused:?}");
    let (screen, status) = machine.answer(&format!("bash -c '{line}'"), "y");
    assert!(screen.contains("served GET /plain HTTP/1.1") && screen.contains("served GET /tunnel"), "{screen}");
    assert!(!screen.contains("/other") && screen.contains(&format!("not open to 127.0.0.2:{other}")), "{screen}");
    assert_eq!(status, 0);
}

#[test]
fn a_host_that_the_policy_allows_can_be_fetched_from() {
    let machine = Machine::new();
    let (allowed, other) = (serve("127.0.0.1"), serve("127.0.0.1"));
    machine.policy(&format!("network.allow = ['localhost:{allowed}']"));
    assert_eq!(succeeded(machine.script(&format!("curl -s localhost:{allowed}/a?b"))), "served GET /a?b HTTP/1.1\n");
    machine.assert_all_fail(&[&format!("curl -sf localhost:{other}"), &format!("curl -sf -d x localhost:{allowed}")]);
}

/// Stands in for npm: it knows its registry, and an install changes what a real one would.
fn with_npm(machine: &Machine, registry: &str) {
    let script = format!(
        "#!/bin/sh\n[ $1 = config ] && echo {registry} && exit\ncurl -s $npm_config_registry > package-lock.json; echo new > package.json
         mkdir -p node_modules/.bin; echo scripts off: $npm_config_ignore_scripts; echo x > AGENTS.md; exit 0"
    );
    machine.write("../.local/bin/npm", &script);
    make_executable(&machine.home.join(".local/bin/npm"));
    ["package.json", "package-lock.json", "AGENTS.md"].iter().for_each(|path| machine.write(path, "{}"));
}

fn install(machine: &Machine) -> String {
    let mut terminal = machine.command("script");
    let line = format!("PATH=~/.local/bin:$PATH '{}' run -- npm install left-pad", super::LOADWALL);
    let mut child = terminal.args(["-qec", &line, "/dev/null"]).stdin(std::process::Stdio::piped()).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    writeln!(keyboard, "y").unwrap();
    succeeded(child.wait_with_output().unwrap())
}

#[test]
fn an_approved_install_reaches_the_users_registry_and_changes_its_own_files() {
    let machine = Machine::new();
    with_npm(&machine, &format!("http://127.0.0.1:{}/registry", serve("127.0.0.1")));
    let screen = install(&machine);
    assert!(screen.contains("Here that means 127.0.0.1.") && !screen.contains("scripts off: true"), "{screen}");
    assert_eq!(machine.read("package-lock.json"), "served GET /registry HTTP/1.1\n");
    assert_eq!([machine.read("package.json"), machine.read("AGENTS.md")], ["new\n", "{}"]);
    assert!(machine.has("node_modules/.bin"));
}

#[test]
fn where_hosts_cannot_be_filtered_the_approver_is_told_and_scripts_are_off() {
    let machine = Machine::new();
    with_npm(&machine, "");
    let screen = install(&machine);
    assert!(
        screen.contains("cannot limit the network to registry:npm") && screen.contains("scripts off: true"),
        "{screen}"
    );
}
