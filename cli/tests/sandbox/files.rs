use std::{fs, os::unix::fs::symlink};

use super::{Machine, eventually, succeeded, text};

#[test]
fn guarded_paths_cannot_be_changed_by_any_route() {
    let machine = Machine::new();
    let guarded = [
        ".github/workflows/ci.yml",
        ".claude/settings.json",
        "Package.JSON",
        "app/.Claude/x",
        "app/Cargo.toml",
        "AGENTS.md",
    ];
    guarded.iter().for_each(|path| machine.write(path, "kept"));
    fs::hard_link(machine.project.join(guarded[0]), machine.project.join("twin")).unwrap();
    machine.assert_all_fail(&[
        "echo x > .github/workflows/ci.yml",
        "echo x > .github/workflows/new.yml",
        "mv .github x",
        "mv .github/workflows .github/x",
        "rm -r .claude",
        "echo x > Package.JSON",
        "echo x > new; mv new Package.JSON",
        "echo x > app/.Claude/x",
        "mv app x",
        "rm app/Cargo.toml",
        "ln AGENTS.md other",
        "ln -s AGENTS.md link; echo x > link",
        "echo x > twin",
        "chmod 0 AGENTS.md",
        "echo x > ../outside",
        "echo x > ../../outside",
        "echo x > /outside",
        "echo x > /usr/outside",
        "umount AGENTS.md",
        "mount -o remount,rw .claude",
        "unshare -Urm true",
        "grep -v '0000000000000000$' /proc/self/status | grep ^Cap",
    ]);
    guarded.iter().for_each(|path| assert_eq!(machine.read(path), "kept"));
    assert!(!machine.has("../outside"));
}

#[test]
fn secrets_and_the_rest_of_home_cannot_be_read() {
    let machine = Machine::new();
    let hidden = [
        ".env",
        "a/b/.ENV.local",
        "build/.env",
        "k/.aws/credentials",
        "real",
        "../.ssh/id_ed25519",
        "../notes",
        "../.local/share/uv/credentials/x",
    ];
    hidden.iter().for_each(|path| machine.write(path, "planted"));
    symlink("real", machine.project.join(".env.production")).unwrap();
    symlink("../.ssh", machine.project.join("keys")).unwrap();
    fs::hard_link(machine.project.join(".env"), machine.project.join("twin")).unwrap();
    let reads = hidden.map(|path| format!("grep planted {path}"));
    machine.assert_all_fail(&reads.each_ref().map(String::as_str));
    machine.assert_all_fail(&[
        "cat keys/id_ed25519",
        "cat twin",
        "mv .env x",
        "mv k/.aws k/x",
        "head -c1 /etc/shadow",
        "rm .env",
    ]);
    [".env.example", "../.cargo/registry/x", "../.cache/pip/x"].iter().for_each(|path| machine.write(path, "."));
    assert_eq!(succeeded(machine.script("cat .env.example ~/.cargo/registry/x ~/.cache/pip/x")), "...");
    machine.assert_all_fail(&["echo x > ~/.cargo/registry/x"]);
}

#[test]
fn ordinary_work_succeeds() {
    let machine = Machine::new();
    machine.write("Makefile", "test: build/main\n\tbuild/main\nbuild/main: main.c\n\tmkdir -p build; cc -o $@ $<\n");
    machine.write("main.c", "#include <stdio.h>\nint main(void) { puts(\"passed\"); }\n");
    machine.write("dist/package.json", "{}");
    machine.write(".github/README", "");
    assert!(succeeded(machine.run(&["make", "test"]).output().unwrap()).ends_with("passed\n"));
    let output = machine.script(
        "set -e; sed -i s/hello/bye/ README; rm -r dist; echo x > $(mktemp); echo x > .github/README; mkdir ~/.cache/x",
    );
    assert_eq!(text(&output.stderr), "");
    assert_eq!((succeeded(output), machine.read("README")), (String::new(), "bye\n".into()));
}

#[test]
fn new_guarded_paths_at_the_root_are_set_aside_and_deeper_ones_reported() {
    let machine = Machine::new();
    machine.write(".vscode/extensions.json", "");
    let output = machine.script(
        "mkdir -p .github/workflows .CURSOR lib/.claude elsewhere; echo a > .github/workflows/ci.yml; echo b > .mcp.json
         echo c > Agents.md; echo d > .vscode/tasks.json; echo e > lib/package.json; ln -s elsewhere .gitea
         chmod 500 .vscode; chmod 0 .github; chmod 500 .",
    );
    for path in [".github/workflows", ".CURSOR", ".mcp.json", "Agents.md", ".vscode/tasks.json", ".gitea"] {
        assert!(!machine.has(path), "{path}");
    }
    let said = text(&output.stderr);
    let moved =
        said.lines().find(|line| line.contains("Agents.md may not")).unwrap().split(" moved to ").nth(1).unwrap();
    assert_eq!(fs::read_to_string(moved).unwrap(), "c\n");
    for path in ["lib/.claude", "lib/package.json"] {
        assert!(said.contains(&format!("ask-first path {}", machine.project.join(path).display())), "{said}");
    }
}

#[test]
fn a_folder_swapped_for_another_is_reported() {
    let machine = Machine::new();
    machine.write("a/b/package.json", "{}");
    let output = machine.script("sleep 0.05; mv a old; mkdir -p a/b; echo x > a/b/package.json");
    assert!(text(&output.stderr).contains("/a/b/package.json"));
}

#[test]
fn a_guarded_link_is_put_back() {
    let machine = Machine::new();
    machine.write("docs/guide", "kept");
    symlink("docs/guide", machine.project.join("CLAUDE.md")).unwrap();
    symlink("missing", machine.project.join(".mcp.json")).unwrap();
    succeeded(machine.script("! echo x > CLAUDE.md && rm CLAUDE.md && echo x > CLAUDE.md && echo x > missing"));
    assert_eq!(machine.read("CLAUDE.md"), "kept");
    assert!(!machine.has("missing"));
}

#[test]
fn a_killed_run_leaves_no_guarded_path_behind() {
    let machine = Machine::new();
    let mut run = machine.start("echo x > AGENTS.md; echo x > .mcp.json", "");
    eventually(|| !machine.has(".mcp.json"));
    assert!(machine.has("AGENTS.md"));
    run.kill().unwrap();
    run.wait().unwrap();
    eventually(|| !machine.has("AGENTS.md"));
}

#[test]
fn what_is_approved_is_possible_for_that_run_alone() {
    let machine = Machine::new();
    machine.write("report.sh", "echo x > ~/other; cat ~/notes; echo x > .github/workflows/old.yml; echo result");
    machine.write("../notes", "planted");
    machine.write(".github/workflows/old.yml", "kept");
    let line = "bash -c 'bash report.sh > ~/out.txt; echo new > .github/workflows/new.yml'";
    assert_eq!(machine.answer(line, "n").1, 126);
    assert!(!machine.has("../out.txt"));
    let (screen, status) = machine.answer(line, "y");
    assert_eq!((status, machine.read("../out.txt")), (0, "result\n".into()), "{screen}");
    assert_eq!(
        [machine.read(".github/workflows/new.yml"), machine.read(".github/workflows/old.yml")],
        ["new\n", "kept"]
    );
    assert!(!machine.has("../other"));
    machine.assert_all_fail(&["echo x >> ~/out.txt", "echo x > .github/workflows/new.yml"]);
    assert_eq!(machine.answer("mv ../out.txt ../moved.txt", "y").1, 0);
    assert_eq!(machine.read("../moved.txt"), "result\n");
}

#[test]
fn a_temporary_file_that_the_command_names_is_the_real_one() {
    let machine = Machine::new();
    let log = machine.folder.path().join("build.log");
    machine.write("build.sh", "echo built");
    succeeded(machine.run(&["bash", "-c", &format!("bash build.sh > {}", log.display())]).output().unwrap());
    assert_eq!(fs::read_to_string(log).unwrap(), "built\n");
}

#[test]
fn the_policy_lists_apply() {
    let machine = Machine::new();
    machine.policy("[paths]\nwritable = ['~/scratch']\nreadable = ['~/docs']\nsecret = ['*.pem']\nprotected = ['deploy/prod']\nreview = ['schema.sql']");
    ["../scratch/a", "../scratch/.env", "../docs/a", "../docs/b.pem", "x/y.pem", "deploy/prod/a", "db/schema.sql"]
        .iter()
        .for_each(|path| machine.write(path, "."));
    assert_eq!(succeeded(machine.script("echo x > ~/scratch/new && cat ~/docs/a deploy/prod/a")), "..");
    machine.assert_all_fail(&[
        "cat ~/scratch/.env",
        "cat ~/docs/b.pem",
        "cat x/y.pem",
        "touch ~/docs/c",
        "touch deploy/prod/b",
        "mv deploy x",
        "rm db/schema.sql",
    ]);
    assert!(machine.has("../scratch/new"));
}

#[test]
fn a_read_only_policy_and_a_restricted_guard_apply() {
    let machine = Machine::new();
    ["src/a", "docs/a"].iter().for_each(|path| machine.write(path, "."));
    machine.write("src/try.sh", "for p in src/new docs/new new; do touch $p && echo $p; done; cat README docs/a");
    let guard = machine.guard().restrict("paths.writable = ['src/']\npaths.readable = ['src/', 'docs/']").unwrap();
    let options = loadwall::sandbox::RunOptions { capture: true, ..Default::default() };
    let outcome = guard
        .run(loadwall::Command::Line("bash src/try.sh".into()), &options, Some(&|_| Ok(true.into())), None)
        .unwrap();
    assert_eq!(text(&outcome.stdout), "src/new\n.", "{outcome:?}");
    machine.policy("mode = 'read-only'");
    machine.assert_all_fail(&["touch other", "echo x > README"]);
}
