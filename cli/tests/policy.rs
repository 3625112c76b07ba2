//! `--policy`, `loadwall policy show` and `loadwall trust`.

use std::{fs, path::Path, process::Command};

fn run(home: &Path, args: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loadwall"));
    let output = command.args(args).env("HOME", home).current_dir(home.join("project")).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn home_with(project_policy: &str) -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("project")).unwrap();
    fs::write(home.path().join("project/loadwall.toml"), project_policy).unwrap();
    home
}

#[test]
fn trust_puts_the_ignored_keys_in_force() {
    let home = home_with("trust = 'trusted'\npaths.secret = [\"a\\u202e\"]");
    let (_, shown) = run(home.path(), &["policy", "show"]);
    assert!(
        shown.contains("Project, not trusted: ") && shown.contains("trust = \"trusted\"  # ignored until"),
        "{shown}"
    );
    assert!(shown.contains("paths.secret") && !shown.contains('\u{202e}'));
    assert_eq!(run(home.path(), &["check", "pytest"]).0, 1);

    assert!(run(home.path(), &["trust"]).1.contains("now in force: trust = \"trusted\""));
    assert_eq!(run(home.path(), &["check", "pytest"]).0, 0);
    fs::create_dir(home.path().join("project/src")).unwrap();
    let mut below = Command::new(env!("CARGO_BIN_EXE_loadwall"));
    below.args(["check", "pytest > ../log"]).env("HOME", home.path()).current_dir(home.path().join("project/src"));
    assert!(below.output().unwrap().status.success());
    assert_eq!(run(home.path(), &["check", "--no-fs", "pytest"]).0, 1);
    let shown: serde_json::Value = serde_json::from_str(&run(home.path(), &["policy", "show", "--json"]).1).unwrap();
    assert_eq!(
        (&shown["in_force"]["trust"], &shown["settings"][0]["origin"]),
        (&"trusted".into(), &"trusted-project".into())
    );

    assert_eq!(run(home.path(), &["trust", "--remove"]).0, 0);
    assert_eq!(run(home.path(), &["check", "pytest"]).0, 1);
    assert_eq!(run(home.path(), &["check", "--no-fs", "--policy", "loadwall.toml", "pytest"]).0, 0);
}

#[test]
fn a_subfolder_is_under_its_projects_policy() {
    let home = home_with("rule = [{ command = 'touch', verdict = 'deny' }]");
    let below = home.path().join("project/src");
    fs::create_dir(&below).unwrap();
    for (args, status) in [(&["check", "touch a"][..], 2), (&["run", "--", "touch", "a"], 126)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loadwall"));
        let output = command.args(args).env("HOME", home.path()).current_dir(&below).output().unwrap();
        assert_eq!(output.status.code(), Some(status));
    }
    assert!(!below.join("a").exists());
}

#[test]
fn home_is_no_workspace_to_run_in() {
    let home = home_with("");
    let mut command = Command::new(env!("CARGO_BIN_EXE_loadwall"));
    let output =
        command.args(["run", "--", "touch", "a"]).env("HOME", home.path()).current_dir(&home).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("holds your home folder"));
    assert!(!home.path().join("a").exists());
}

#[test]
fn nothing_is_judged_or_trusted_on_a_broken_policy() {
    let home = home_with("version = 1\n[path]\n");
    for args in [&["check", "ls"][..], &["check", "--batch"], &["policy", "show"], &["trust"]] {
        let (status, output) = run(home.path(), args);
        assert!(
            status == 3 && output.contains("loadwall.toml:2: ") && output.contains("did you mean `paths`?"),
            "{output}"
        );
    }
}
