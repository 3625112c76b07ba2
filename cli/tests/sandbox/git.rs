use super::{Machine, succeeded, text};

#[test]
fn a_commit_works_while_what_makes_git_run_code_is_locked() {
    let machine = Machine::with_repository();
    machine.write("tools/hooks/README", "");
    machine.outside("git config extensions.worktreeConfig true; git config core.hooksPath tools/hooks; rm -r .git/hooks; mkdir -p .git/modules/m/hooks");
    machine.assert_all_fail(&[
        "echo x > .git/hooks/pre-commit",
        "echo x > tools/hooks/pre-commit",
        "git config core.fsmonitor x",
        "echo x > .git/commondir",
        "rm .git/commondir",
        "echo x > .git/config.worktree",
        "echo x > .git/info/attributes",
        "echo x > .git/modules/m/hooks/pre-commit",
        "mv .git x",
        "mv .git/hooks .git/x",
        "git config --list | grep planted",
    ]);
    succeeded(
        machine.script("set -e; echo x > new; git add -A; git commit -qm second; git checkout -qb other; git gc -q"),
    );
    assert_eq!(machine.outside("git log -1 --format='%an %s'; git status --short"), "Dev second\n");
    assert!(!machine.has(".git/commondir") && !machine.has(".git/config.worktree"));
}

#[test]
fn hidden_files_are_neither_added_nor_changed_by_a_commit() {
    let machine = Machine::with_repository();
    machine.write(".env.test", "tracked");
    machine.outside("touch -d '1 hour ago' .env.test; git add -A; git commit -qm tracked");
    machine.write(".env", "planted");
    succeeded(machine.script("set -e; ! cat .env.test; git add -A; git commit -qam more"));
    assert_eq!(machine.outside("git show HEAD:.env.test; git status --short"), "tracked?? .env\n");
}

#[test]
fn a_worktree_can_commit() {
    let mut machine = Machine::with_repository();
    machine.outside("git worktree add -q ../side");
    machine.project = machine.home.join("side");
    succeeded(machine.script("git add -A && git commit -qm aside"));
    machine.assert_all_fail(&[
        "echo x > .git",
        "echo x > \"$(git rev-parse --git-common-dir)/hooks/x\"",
        "echo x > \"$(git rev-parse --git-dir)/commondir\"",
        "cat ../my*/README",
    ]);
    assert_eq!(machine.outside("git log -1 --format=%s"), "aside\n");
}

#[test]
fn a_pointer_does_not_open_another_repository() {
    let mut machine = Machine::with_repository();
    machine.project = machine.home.join("other");
    machine.write(".git", "gitdir: ../my projé/.git\n");
    machine.assert_all_fail(&["cat ../my*/.git/HEAD"]);
    machine.write("peek.sh", "cat ../my*/README");
    let output = machine.run(&["bash", "-c", "git -C '../my projé' status; bash peek.sh"]).output().unwrap();
    assert_eq!((text(&output.stdout), output.status.code()), (String::new(), Some(1)));
}

#[test]
fn git_itself_may_change_ask_first_files_and_make_a_repository() {
    let machine = Machine::new();
    succeeded(machine.run(&["git", "init", "-qb", "main"]).output().unwrap());
    machine.outside("git config user.name D; git config user.email d@example.com; echo 1 > Cargo.toml; git add -A; git commit -qm 1");
    machine.outside("git checkout -qb next; echo 2 > Cargo.toml; git commit -qam 2");
    assert_eq!(text(&machine.run(&["git", "switch", "-q", "main"]).output().unwrap().stderr), "");
    assert_eq!(machine.read("Cargo.toml"), "1\n");
}

#[test]
fn a_workspace_inside_a_repository_commits_no_deletions() {
    let mut machine = Machine::with_repository();
    machine.project = machine.project.join("part");
    machine.write("new", "");
    succeeded(machine.run(&["bash", "-c", "git add -A && git commit -qm part"]).output().unwrap());
    assert_eq!(machine.outside("git show --format= --name-status"), "A\tpart/new\n");
}

#[test]
fn placeholders_outlast_a_run_beside_them_and_a_killed_one_does_no_harm() {
    let machine = Machine::with_repository();
    let mut first = machine.start("", "! echo x > .git/commondir");
    succeeded(machine.script("true"));
    drop(first.stdin.take());
    succeeded(first.wait_with_output().unwrap());
    assert!(!machine.has(".git/commondir"));

    let mut killed = machine.start("", "");
    killed.kill().unwrap();
    killed.wait().unwrap();
    machine.outside("git add -A && git commit -qm after");
    succeeded(machine.script("true"));
    assert!(!machine.has(".git/commondir"));
}
