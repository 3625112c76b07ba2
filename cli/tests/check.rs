//! `loadwall check` on one action.

mod common;

use std::{
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, fs::symlink},
    process::Command,
};

use common::{check, closed_pipe, loadwall};
use serde_json::Value;

fn status(command: &mut Command) -> i32 {
    command.output().unwrap().status.code().unwrap()
}

fn printed(command: &mut Command) -> String {
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

#[test]
fn the_status_is_the_verdict() {
    let cases: &[(&[&str], i32)] = &[
        (&["ls"], 0),
        (&["git push -f"], 1),
        (&["cat .env"], 2),
        (&["--", "--help"], 1),
        (&["--argv", "echo", "--json", "$(cat .env)"], 0),
        (&["--argv", "git", "push", "--force"], 1),
        (&["--read", "AGENTS.md"], 0),
        (&["--write", "AGENTS.md"], 1),
        (&["--fetch", "https://example.com"], 1),
        (&["--cwd", "/home/dev/.ssh", "cat id_rsa"], 2),
        (&["--home", "/home/dev/project", "--read", "~/notes"], 0),
        (&["pytest"], 1),
        (&["--trust", "trusted", "pytest"], 0),
        (&["--sandboxed", "pytest"], 0),
    ];
    for &(arguments, expected) in cases {
        assert_eq!(status(check().args(arguments)), expected, "{arguments:?}");
    }
}

#[test]
fn no_error_looks_like_a_verdict() {
    let cases: &[&[&str]] = &[
        &[],
        &["judge", "ls"],
        &["check"],
        &["check", "ls", "src"],
        &["check", "--jsno", "ls"],
        &["check", "--batch", "ls"],
        &["check", "--read", "a", "--write", "b"],
        &["check", "--trust", "\u{1b}[2J\u{9b}\u{202e}", "ls"],
        &["check", "--workspace", "", "ls"],
    ];
    for arguments in cases {
        let output = loadwall().args(*arguments).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(3), 0), "{arguments:?}");
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!message.is_empty() && !message.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{message:?}");
    }
    assert_eq!(status(loadwall().args(["check", "--help"])), 0);
}

#[test]
fn the_explanation_underlines_the_deciding_words() {
    let text = printed(check().arg("ls\necho 日本; cat .env"));
    assert!(text.starts_with("deny\n\ndeny[secret.read]: "), "{text}");
    assert!(text.contains("2 | echo 日本; cat .env\n  |                ^^^^\n"), "{text}");
    assert!(text.contains("hint: ") && text.contains("effects:\n  read /home/dev/project/.env\n"), "{text}");
    assert!(printed(check().args(["--sandboxed", "pytest"])).starts_with("allow, in a sandbox only\n"));
}

#[test]
fn an_agents_text_cannot_steer_the_terminal() {
    let hidden = ['\u{1b}', '\r', '\u{7f}', '\u{9b}', '\u{202e}', '\u{2066}', '\u{2028}', '\u{e0041}'];
    let path = format!("/opt/{}", String::from_iter(hidden));
    let json = printed(check().args(["--json", "--write", &path]));
    assert!(!json.contains(hidden) && !printed(check().args(["--write", &path])).contains(hidden));
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["effects"][0]["target"], path);
}

#[test]
fn invalid_utf8_is_denied() {
    for flags in [&["--"][..], &["--read"], &["--argv", "ls"]] {
        assert_eq!(status(check().args(flags).arg(OsStr::from_bytes(b"ls \xff"))), 2);
    }
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    assert_eq!(status(check().arg("git push -f").stdout(closed_pipe())), 1);
    assert_eq!(status(check().args(["--json", "git push -f"]).stdout(closed_pipe())), 1);
}

#[test]
fn the_current_folder_and_its_links_count_by_default() {
    let project = tempfile::tempdir().unwrap();
    symlink(".env", project.path().join("notes")).unwrap();
    assert_eq!(status(loadwall().current_dir(&project).args(["check", "cat notes"])), 2);
    assert_eq!(status(loadwall().current_dir(&project).args(["check", "--no-fs", "cat notes"])), 0);
}

#[test]
fn tmpdir_counts_only_with_the_file_system() {
    let write = ["--write", "/scratch-for-tests/file"];
    assert_eq!(status(loadwall().env("TMPDIR", "/scratch-for-tests").arg("check").args(write)), 0);
    assert_eq!(status(check().env("TMPDIR", "/scratch-for-tests").args(write)), 1);
}

#[test]
fn gits_global_ignore_file_counts() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("project");
    assert!(Command::new("git").args(["init", "-q"]).arg(&project).status().unwrap().success());
    fs::write(project.join(".env"), "").unwrap();
    let search =
        || status(loadwall().env("HOME", home.path()).current_dir(&project).args(["check", "rg --hidden KEY"]));
    assert_eq!(search(), 1);
    fs::create_dir_all(home.path().join(".config/git")).unwrap();
    fs::write(home.path().join(".config/git/ignore"), ".env\n").unwrap();
    assert_eq!(search(), 0);
}
