//! `loadwall review`, on diffs from the real git.

#[expect(dead_code, reason = "the other helpers are for `check`")]
mod common;

use std::{
    io::Write,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

const START: &str = r#"git init -q; mkdir src; echo a > src/a.txt
    printf '{\n  "version": "1.0.0",\n  "dependencies": {\n    "react": "18"\n  }\n}\n' > package.json
    git add .; git -c user.name=dev -c user.email=dev@example.com commit -qm start"#;

fn run(folder: &TempDir, script: &str) -> Vec<u8> {
    let mut command = Command::new("bash");
    command.args(["-ec", script]).current_dir(folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    let output = command.env("GIT_CONFIG_NOSYSTEM", "1").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

fn changed(change: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    run(&folder, &format!("{START}; {change}; git add -A"));
    folder
}

fn review(folder: &std::path::Path, diff: &[u8], flags: &[&str]) -> Output {
    let mut child = common::loadwall().arg("review").args(flags).current_dir(folder).spawn().unwrap();
    child.stdin.take().unwrap().write_all(diff).unwrap();
    child.wait_with_output().unwrap()
}

const STYLES: [&str; 5] = ["", "--color=always", "-U0", "--no-prefix", "--stat -p --binary"];

#[test]
fn ordinary_changes_pass() {
    let folder = changed(r"sed -i s/1.0.0/1.1.0/ package.json; printf 'caf\351\n' > src/a.txt; printf '\0' > blob");
    for style in STYLES {
        let output = review(folder.path(), &run(&folder, &format!("git diff HEAD {style}")), &[]);
        assert_eq!(
            (output.status.code(), &*output.stdout),
            (Some(0), &b"Changed files to review: 0 of 3.\n"[..]),
            "{style}"
        );
    }
    assert_eq!(review(folder.path(), b"", &[]).status.code(), Some(0));
}

#[test]
fn changes_to_who_runs_code_are_listed() {
    let folder = changed(
        r#"mkdir -p .github/workflows .claude; printf 'caf\351\n' > .github/workflows/ci.yml; echo {} > .claude/settings.json
        sed -i 's/"react"/"left-pad": "1",\n"react"/' package.json; echo x > yarn.lock; ln -s /etc src/etc"#,
    );
    let wanted = [
        "protected.agent-settings .claude/settings.json",
        "review.workflow .github/workflows/ci.yml",
        "dependency.add left-pad",
        "review.manifest package.json",
        "review.link src/etc",
        "review.lockfile yarn.lock",
    ];
    let listed = |diff: &[u8], within: &str| {
        let output = review(&folder.path().join(within), diff, &["--json"]);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        let review: Value = serde_json::from_slice(&output.stdout).unwrap();
        let describe = |change: &Value| ["rule", "target"].map(|key| change[key].as_str().unwrap()).join(" ");
        review["changes"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>()
    };
    for style in STYLES {
        assert_eq!(listed(&run(&folder, &format!("git diff HEAD {style}")), ""), wanted, "{style}");
    }
    let diff = run(&folder, "git diff HEAD");
    assert_eq!(listed(&diff, "src"), wanted);
    run(&folder, "git reset -q --hard");
    assert_eq!(listed(&diff, ""), wanted);
}

#[test]
fn what_is_no_plain_diff_is_an_error() {
    let folder = changed("echo b > src/a.txt");
    for script in
        ["git diff HEAD --stat", "git diff HEAD --word-diff", "git diff HEAD | head -n 6", r"printf '\377\376d\0'"]
    {
        let output = review(folder.path(), &run(&folder, script), &[]);
        assert_eq!((output.status.code(), &*output.stdout), (Some(3), &b""[..]), "{script}");
    }
}

#[test]
fn scripts_that_a_build_runs_by_their_name_are_listed() {
    let folder = changed("echo a > build.rs; echo a > src/build.rs; echo a > binding.gyp");
    let output = review(folder.path(), &run(&folder, "git diff HEAD"), &["--json"]);
    let review: Value = serde_json::from_slice(&output.stdout).unwrap();
    let paths: Vec<_> = review["changes"].as_array().unwrap().iter().map(|change| &change["path"]).collect();
    assert_eq!(paths, ["binding.gyp", "build.rs"]);
}
