//! Guarded paths that appear during a run, whoever makes them.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::symlink,
    process::Child,
};

use super::{Machine, eventually, succeeded, text};

/// What is now at the place to which `said` says that `name` went.
fn moved_content(said: &str, name: &str) -> String {
    let line =
        said.lines().find(|line| line.contains(&format!("/{name} "))).unwrap_or_else(|| panic!("{name}: {said}"));
    fs::read_to_string(line.split(" moved to ").nth(1).unwrap()).unwrap()
}

/// Lets the script go on to its second part.
fn release(mut run: Child) -> std::process::Output {
    drop(run.stdin.take());
    run.wait_with_output().unwrap()
}

#[test]
fn the_users_own_files_are_kept_and_announced_at_once() {
    let machine = Machine::new();
    let mut run = machine.start("", "true");
    let mut said = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    machine.write("package.json", "manifest");
    for content in ["first", "second"] {
        machine.write(".mcp.json", content);
        assert_eq!(moved_content(&said.next().unwrap(), ".mcp.json"), content);
    }
    assert!(release(run).status.success());
    assert_eq!(moved_content(&said.next().unwrap(), "package.json"), "manifest");
}

#[test]
fn the_library_says_where_a_path_went() {
    let machine = Machine::new();
    machine.write("make.sh", "echo mine > AGENTS.md");
    let options = loadwall::sandbox::RunOptions { capture: true, ..Default::default() };
    let outcome = machine.guard().run(loadwall::Command::Line("bash make.sh".into()), &options, None, None).unwrap();
    assert_eq!(fs::read_to_string(&outcome.set_aside[0].moved_to).unwrap(), "mine\n");
}

#[test]
fn an_installed_agents_folder_is_closed_to_the_command_and_open_to_the_user() {
    let machine = Machine::new();
    ["../.claude/settings.json", "../.cursor/x"].iter().for_each(|path| machine.write(path, "{}"));
    machine.assert_all_fail(&[
        "mkdir -p .claude; echo x > .claude/settings.json",
        "mkdir new; echo x > new/hooks.json; mv -T new .cursor",
        "rmdir .claude",
    ]);
    assert!(!machine.has(".claude") && !machine.has(".cursor"));

    let first = machine.start("", "true");
    let second = machine.start("", "mkdir -p .cursor; ! touch .cursor/hooks.json");
    machine.write(".claude/settings.local.json", "mine");
    succeeded(release(first));
    succeeded(release(second));
    assert_eq!((machine.read(".claude/settings.local.json"), machine.has(".cursor")), ("mine".into(), false));

    fs::create_dir(machine.project.join(".cursor")).unwrap();
    succeeded(machine.script("true"));
    assert!(machine.has(".cursor"));
}

#[test]
fn git_passes_over_a_reserved_folder() {
    let machine = Machine::with_repository();
    machine.write("../.claude/settings.json", "{}");
    succeeded(machine.script("touch new; git stash -u && git clean -fd"));
    assert!(!machine.has("new"));
}

#[test]
fn a_log_only_policy_is_still_enforced() {
    let machine = Machine::new();
    machine.policy("[audit]\npath = '~/trial.jsonl'\nlog_only = true\n[paths]\nsecret = ['*.pem']");
    [".env", "a.pem", "AGENTS.md"].iter().for_each(|path| machine.write(path, "kept"));
    machine.assert_all_fail(&["cat .env", "cat a.pem", "echo x > AGENTS.md"]);
    for line in ["cat .env", "cat a.pem", "echo x > .mcp.json"] {
        let output = machine.run(&["bash", "-c", line]).output().unwrap();
        assert!(output.stdout.is_empty() && !machine.has(".mcp.json"), "{output:?}");
    }
}

#[test]
fn a_protected_path_that_keeps_coming_back_stops_the_run() {
    let machine = Machine::new();
    let output = machine.script("for _ in $(seq 3000); do echo x > .mcp.json; sleep 0.01; done; touch finished");
    assert!(text(&output.stderr).contains("kept appearing"), "{output:?}");
    assert_eq!((output.status.code(), machine.has(".mcp.json"), machine.has("finished")), (Some(125), false, false));
}

#[test]
fn a_shelf_in_the_workspace_cannot_be_turned_into_a_way_out() {
    let machine = Machine::new();
    machine.write("../.local", "a file, so that home has no room for a shelf");
    machine.write("../other/kept", "");
    let output = machine.script(
        "echo x > .mcp.json; while [ -e .mcp.json ]; do sleep 0.02; done
         for shelf in .loadwall-aside-*; do rm -r $shelf; ln -s ../other $shelf; done; echo y > AGENTS.md",
    );
    assert_eq!(moved_content(&text(&output.stderr), "AGENTS.md"), "y\n");
    assert_eq!(fs::read_dir(machine.home.join("other")).unwrap().count(), 1);
}

#[test]
fn what_a_killed_run_made_unseen_is_moved_and_the_rest_stays() {
    let machine = Machine::new();
    machine.policy("[paths]\nprotected = ['deploy/prod']");
    let kept = ["package.json", ".env", ".env.example", ".github/workflows/ci.yml", "docs/[guide]", "lib/AGENTS.md"];
    kept.iter().for_each(|path| machine.write(path, "kept"));
    ["CLAUDE.md", "GEMINI.md"].iter().for_each(|name| symlink("docs/[guide]", machine.project.join(name)).unwrap());
    let files = [".MCP.json", "Package.json", ".env.local", ".vscode/tasks.json", "GEMINI.md", "deploy/prod"];
    let script = format!(
        "rm GEMINI.md; mkdir .vscode .claude deploy; ln -s docs .gitea; for name in {}; do echo new > $name; done
         touch requirements-{{1..40}}.txt; chmod 0 .vscode; touch done; sleep 600",
        files.join(" ")
    );
    let mut run = machine.start("", &script);
    machine.outside(&format!("kill -STOP {}", run.id()));
    drop(run.stdin.take());
    eventually(|| machine.has("done"));
    run.kill().unwrap();
    let said = text(&run.wait_with_output().unwrap().stderr);
    files.iter().for_each(|path| assert_eq!(moved_content(&said, path), "new\n"));
    for path in files.iter().chain(&[".claude", ".gitea", "requirements-40.txt"]) {
        assert!(!machine.has(path), "{path}");
    }
    kept.iter().chain(&["CLAUDE.md"]).for_each(|path| assert_eq!(machine.read(path), "kept"));
}

#[test]
fn a_command_that_only_reads_needs_no_placeholder() {
    let machine = Machine::with_repository();
    let listing = succeeded(machine.run(&["ls", ".git"]).output().unwrap());
    assert!(listing.contains("HEAD") && !listing.contains("commondir"), "{listing}");
}
