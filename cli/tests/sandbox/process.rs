use std::{io::Write, process::Stdio};

use loadwall::{Command, Verdict, sandbox::RunOptions};

use super::{LOADWALL, Machine, make_executable, succeeded, text};

#[test]
fn status_input_and_output_pass_through() {
    let machine = Machine::new();
    let mut child = machine.script_command("cat; echo problem >&2; exit 1").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"\xff\0in").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &*output.stdout, &*output.stderr),
        (Some(1), &b"\xff\0in"[..], &b"problem\n"[..])
    );
    assert_eq!(machine.script("kill -SEGV $$").status.code(), Some(139));
    assert_eq!(machine.run(&["no-such-program"]).output().unwrap().status.code(), Some(127));
}

#[test]
fn a_signal_reaches_the_command() {
    let machine = Machine::new();
    let mut run = machine.start("trap 'exit 42' TERM", "");
    let _input = run.stdin.take();
    machine.outside(&format!("kill {}", run.id()));
    assert_eq!(run.wait().unwrap().code(), Some(42));
}

#[test]
fn credentials_are_in_no_environment() {
    let machine = Machine::new();
    let mut command = machine.script_command("env; cat /proc/*/environ /proc/*/cmdline; true");
    command.env("GITHUB_TOKEN", "planted").env("MIRROR", "https://dev:planted@example.com").env("PLAIN", "kept");
    let printed = succeeded(command.output().unwrap());
    assert!(!printed.contains("planted") && printed.contains("PLAIN=kept"), "{printed}");
}

#[test]
fn no_descriptor_leads_out() {
    let machine = Machine::new();
    machine.write("../notes", "kept");
    machine.write("try.sh", "ls /proc/$$/fd /proc/1/fd -l | grep -e notes -e home$; cat; echo x > /proc/self/fd/0; cat /proc/*/fd/*/notes; true");
    let printed = machine.outside(&format!("setsid '{LOADWALL}' run -- bash try.sh < ../notes 7< .. 8>> ../notes"));
    assert_eq!((printed, machine.read("../notes")), ("kept".into(), "kept".into()));
}

#[test]
fn the_terminal_takes_no_typing_from_the_command() {
    let machine = Machine::new();
    machine.write("type.py", "import fcntl, termios\nfcntl.ioctl(0, termios.TIOCSTI, b'x')\n");
    let (screen, status) = machine.answer("python3 type.py", "");
    assert!(status == 1 && screen.contains("Errno"), "{screen}");
}

#[test]
fn nothing_outlives_the_run() {
    let machine = Machine::new();
    succeeded(machine.script("exec 9> lock; flock 9; setsid sleep 600 > /dev/null 2>&1 &"));
    machine.outside("flock -n lock true");
}

#[test]
fn without_a_working_bubblewrap_nothing_runs() {
    let machine = Machine::new();
    machine.write("bin/bwrap", "#!/bin/sh\necho > planted");
    machine.write("../../bwrap", "#!/bin/sh\necho > planted");
    machine.write("../.local/bin/bwrap", "#!/bin/sh\nexit 0");
    for folder in [machine.project.join("bin"), machine.folder.path().into(), machine.home.join(".local/bin")] {
        make_executable(&folder.join("bwrap"));
        let output = machine.run(&["/bin/touch", "ran"]).env("PATH", folder).output().unwrap();
        assert!(text(&output.stderr).contains("nothing ran"), "{output:?}");
        assert_eq!(output.status.code(), Some(125));
    }
    assert!(!machine.has("ran") && !machine.has("planted"));
    succeeded(machine.run(&["touch", "ran"]).env("PATH", "bin:/usr/bin:/bin").output().unwrap());
    assert!(machine.has("ran") && !machine.has("planted"));
}

#[test]
fn a_bubblewrap_that_is_too_old_is_named() {
    let machine = Machine::new();
    let old = r#"#!/bin/sh
case $1 in --help) echo '--ro-bind --bind-fd';; --version) echo bubblewrap 0.6.1;; *) exit 1;; esac"#;
    machine.write("../.local/bin/bwrap", old);
    make_executable(&machine.home.join(".local/bin/bwrap"));
    // A program in a temporary folder is not trusted, so it is shown at another place.
    let mut jail = machine.command("bwrap");
    jail.args(["--dev-bind", "/", "/", "--bind"]).arg(machine.home.join(".local/bin")).arg("/usr/local/bin");
    let output =
        jail.args(["env", "PATH=/usr/local/bin:/usr/bin:/bin", LOADWALL, "run", "touch", "ran"]).output().unwrap();
    assert!(text(&output.stderr).contains("(bubblewrap 0.6.1) is too old: it lacks --disable-userns."), "{output:?}");
    assert_eq!((output.status.code(), machine.has("ran")), (Some(125), false));
}

#[test]
fn a_denied_command_does_not_run_whatever_the_answer() {
    let machine = Machine::new();
    assert_eq!(machine.answer("bash -c 'touch ran; cat .env'", "y").1, 126);
    assert!(!machine.has("ran"));
}

#[test]
fn the_library_captures_limits_time_and_logs_digests() {
    let machine = Machine::new();
    let log = machine.home.join("log.jsonl");
    let guard = loadwall::Guard::builder().workspace(&machine.project).home(&machine.home);
    let guard = guard.policy_value(serde_json::json!({ "audit": { "path": log } })).build().unwrap();
    let run = |line: &str, options: RunOptions| {
        guard.run(Command::Line(line.into()), &RunOptions { capture: true, ..options }, None, None).unwrap()
    };

    let outcome = run("tr a-z A-Z; exit 3", RunOptions { input: Some("quiet".into()), ..Default::default() });
    let json = serde_json::to_value(&outcome).unwrap();
    assert_eq!(
        (&json["stdout"], &json["status"], &json["decision"]["verdict"]),
        (&"QUIET".into(), &3.into(), &"allow".into())
    );
    let logged = std::fs::read_to_string(log).unwrap();
    assert!(logged.contains("\"run\"") && logged.contains("stdout_digest") && !logged.contains("QUIET"), "{logged}");

    let outcome = run("sleep 600", RunOptions { timeout: Some(0.1), ..Default::default() });
    assert_eq!((outcome.timed_out, outcome.status), (true, Some(137)));
    let outcome = run("git reset --hard", RunOptions::default());
    assert_eq!((outcome.decision.verdict, outcome.status), (Verdict::Ask, None));
}
