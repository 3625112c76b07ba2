//! The path and repository rules on real files, links and repositories.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use loadwall::{Decision, Guard, Trust};

struct Machine {
    _folder: tempfile::TempDir,
    home: PathBuf,
    project: PathBuf,
}

impl Machine {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let machine = Self { project: home.join("project"), home, _folder: folder };
        for file in ["src/app.py", "README.md", "../.ssh/id_ed25519", "../Documents/taxes.txt"] {
            machine.write(file, "text\n");
        }
        machine.git(&["init", "-q", "--template="]);
        machine
    }

    fn write(&self, path: &str, content: &str) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn link(&self, path: &str, target: impl AsRef<Path>) {
        symlink(target, self.project.join(path)).unwrap();
    }

    fn git(&self, args: &[&str]) {
        let mut git = Command::new("git");
        git.env("HOME", &self.home).current_dir(&self.project).args([
            "-c",
            "user.name=a",
            "-c",
            "user.email=a@example.com",
        ]);
        assert!(git.args(args).status().unwrap().success());
    }

    fn guard_for(&self, workspace: &Path) -> Guard {
        Guard::builder().workspace(workspace).home(&self.home).build().unwrap()
    }

    #[track_caller]
    fn expect(&self, cases: &[(&str, &str)]) {
        let guard = self.guard_for(&self.project);
        cases.iter().for_each(|(command, want)| assert_outcome(&guard.check_shell(command), want, command));
    }
}

#[track_caller]
fn assert_outcome(decision: &Decision, want: &str, action: &str) {
    let holds =
        if want == "allow" { decision.is_allowed() } else { decision.findings.iter().any(|found| found.rule == want) };
    assert!(holds, "{action}: want {want}, got {:?}", decision.findings);
}

#[test]
fn links_are_judged_by_where_they_lead() {
    let machine = Machine::new();
    machine.link("docs", "../Documents");
    machine.link("key.txt", machine.home.join(".ssh/id_ed25519"));
    machine.link("hooks", ".git/hooks");
    machine.link("dangling", "../Documents/new.txt");
    machine.link("chain", "dangling");
    machine.link("code", "src");
    machine.link("loop", "loop");
    machine.link(".env", "README.md");
    machine.expect(&[
        ("cat key.txt", "secret.read"),
        ("cat *.txt", "secret.read"),
        ("cat docs/taxes.txt", "read.outside"),
        ("cat d*/taxes.txt", "read.outside"),
        ("grep -R x . --exclude=.env", "read.outside"),
        ("touch docs/not/yet/there", "write.outside"),
        ("echo x > chain", "write.outside"),
        ("cp README.md dangling", "write.outside"),
        ("mv README.md docs", "write.outside"),
        ("tar -xf a.tar -C docs", "write.outside"),
        ("touch docs/../beside.txt", "write.outside"),
        ("touch missing/../docs/a", "write.outside"),
        ("cd docs && touch a", "write.outside"),
        ("cd -P docs && cd .. && touch a", "write.outside"),
        ("mv docs moved && touch moved/a", "write.outside"),
        ("rm -rf docs/", "write.outside"),
        ("touch hooks/pre-commit", "protected.git"),
        ("cat loop", "unknown.value"),
        ("cat .env", "secret.read"),
        ("rm key.txt dangling; rm -rf docs", "allow"),
        ("cat code/app.py && touch code/new.py code/../notes.txt", "allow"),
        ("ls -l docs key.txt", "allow"),
        ("grep -r x . --exclude=.env", "allow"),
        ("find . -name 'key*' -exec cat {} +", "secret.read"),
    ]);
    let guard = machine.guard_for(&machine.project);
    assert_outcome(&guard.check_read("key.txt"), "secret.read", "read");
    assert_outcome(&guard.check_write("dangling"), "write.outside", "write");
    assert_outcome(
        &guard.check_fetch(&format!("file://{}/key%2Etxt", machine.project.display())),
        "secret.read",
        "fetch",
    );
}

#[test]
fn a_workspace_may_sit_behind_a_link() {
    let machine = Machine::new();
    let alias = machine.home.join("work");
    symlink(&machine.project, &alias).unwrap();
    let guard = machine.guard_for(&alias);
    for folder in [&alias, &machine.project] {
        let command = format!("cd {0} && git status && touch {0}/src/new.py", folder.display());
        assert_outcome(&guard.check_shell(&command), "allow", &command);
    }
    assert_outcome(&guard.check_write("../Documents/a"), "write.outside", "write");
}

#[test]
fn a_recursive_read_asks_only_if_it_would_print_a_secret() {
    let machine = Machine::new();
    machine.write(".env.example", "KEY=\n");
    machine.write("node_modules/pkg/.env", "KEY=1\n");
    machine.expect(&[("grep -rn KEY .", "allow"), ("cat .env*", "allow"), ("git add -A", "allow")]);
    machine.write("api/.env", "KEY=1\n");
    machine.expect(&[
        ("grep -rn KEY .", "secret.sweep"),
        ("grep -r KEY", "secret.sweep"),
        ("cat api/.e*", "secret.sweep"),
        ("find . -type f | xargs cat", "secret.sweep"),
        ("tar -czf /tmp/a.tgz api", "secret.sweep"),
        ("rg --hidden KEY", "secret.sweep"),
        ("git add -A", "secret.sweep"),
        ("grep -rn KEY src", "allow"),
        ("grep -rn KEY --include='*.py' .", "allow"),
        ("grep -rn KEY --exclude='.env*' .", "allow"),
        ("grep -rn KEY --exclude-dir=api .", "allow"),
        ("grep -rl KEY .", "allow"),
        ("rg KEY", "allow"),
        ("cat api/*", "allow"),
    ]);
    machine.write(".gitignore", ".env\n");
    machine.expect(&[
        ("rg --hidden KEY", "allow"),
        ("rg -t py KEY", "allow"),
        ("git add . && git ls-files | xargs grep KEY", "allow"),
        ("rg -uu KEY", "secret.sweep"),
        ("rg -g '*' KEY", "secret.sweep"),
        ("git add -f .", "secret.sweep"),
    ]);
}

#[test]
fn a_look_finds_a_secret_in_any_letter_case() {
    let machine = Machine::new();
    machine.write("keys/ID_RSA", "key\n");
    machine.expect(&[("grep -r x keys", "secret.sweep"), ("cat keys/*", "secret.sweep")]);
}

#[test]
fn patterns_and_folders_are_judged_by_what_is_there() {
    let machine = Machine::new();
    machine.expect(&[
        ("sed -i s/a/b/ *.md", "allow"),
        ("rm -rf missing README.md", "allow"),
        ("rm -rf src", "loss.delete-tree"),
    ]);
    machine.write("AGENTS.md", "text\n");
    machine.write("web/package.json", "{}\n");
    machine.write("--pre=sh", "");
    machine.write("main", "");
    machine.expect(&[
        ("sed -i s/a/b/ *.md", "review.instructions"),
        ("find web -name '*.json' -exec sed -i s/a/b/ {} +", "review.sweep"),
        ("rg x *", "unknown.value"),
        ("git checkout main", "git.discard-changes"),
        ("cp README.md src && mv src/app.py web", "allow"),
    ]);
}

#[test]
fn npx_uses_the_network_only_for_a_tool_that_the_project_lacks() {
    let machine = Machine::new();
    machine.write("node_modules/.bin/tsc", "");
    let guard = Guard::builder().workspace(&machine.project).home(&machine.home).trust(Trust::Trusted).build().unwrap();
    for (command, want) in
        [("cd src && npx tsc", "allow"), ("npx vitest", "network.fetch"), ("npx tsc@5", "network.fetch")]
    {
        assert_outcome(&guard.check_shell(command), want, command);
    }
}

#[test]
fn git_asks_where_it_would_run_hooks() {
    let machine = Machine::new();
    machine.write(".git/hooks/pre-commit.sample", "");
    machine.expect(&[("git commit -m x", "allow")]);
    machine.write(".git/hooks/pre-commit", "");
    machine.expect(&[
        ("git commit -m x", "code.git-hooks"),
        ("cd src && git commit -m x", "code.git-hooks"),
        ("git status", "allow"),
    ]);
    machine.git(&["config", "core.hooksPath", ".husky"]);
    machine.expect(&[("git commit -m x", "allow")]);
    machine.write(".husky/commit-msg", "");
    machine.expect(&[("git commit -m x", "code.git-hooks")]);
}

#[test]
fn git_asks_in_a_repository_that_is_not_the_workspaces_own() {
    let machine = Machine::new();
    machine.git(&["init", "-q", "vendor/lib"]);
    machine.git(&["init", "-q", "--bare", "planted"]);
    machine.expect(&[
        ("git -C vendor/lib status", "code.foreign-repository"),
        ("cd planted/refs && git log", "code.foreign-repository"),
        ("git -C src status", "allow"),
    ]);
}

#[test]
fn a_worktree_shares_its_repository() {
    let machine = Machine::new();
    machine.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    machine.git(&["worktree", "add", "-q", "../tree"]);
    machine.git(&["worktree", "add", "-q", ".claude/worktrees/fix"]);
    machine.expect(&[("cd .claude/worktrees/fix && touch a && git add a && git commit -m x", "allow")]);
    let guard = machine.guard_for(&machine.home.join("tree"));
    assert_outcome(&guard.check_shell("git commit -m x && cat .git"), "allow", "commit");
    assert_outcome(&guard.check_write(".git"), "protected.git", "write");
    machine.write(".git/hooks/pre-commit", "");
    assert_outcome(&guard.check_shell("git commit -m x"), "code.git-hooks", "commit");
}

#[test]
fn a_git_folder_is_protected_under_any_name() {
    let machine = Machine::new();
    machine.git(&["init", "-q", "--separate-git-dir=store"]);
    machine.expect(&[("touch store/hooks/pre-commit", "protected.git"), ("touch stored.txt && git add src", "allow")]);
}

#[test]
fn a_pattern_reaches_new_names_empty_folders_and_links_under_a_tree() {
    let machine = Machine::new();
    machine.link("src/keys", machine.home.join(".ssh"));
    machine.expect(&[
        ("find . -type d -exec touch {}/index.html \\;", "review.sweep"),
        ("find src -type d -exec touch {}/__init__.py \\;", "allow"),
        ("find . -type d -empty -delete", "review.sweep"),
        ("find src -type d -empty -delete", "allow"),
        ("cat **/id_e*", "secret.read"),
    ]);
    machine.write("staging/AGENTS.md", "text\n");
    machine.expect(&[("cp staging/* src", "review.instructions"), ("cp src/*.py staging", "allow")]);
}
