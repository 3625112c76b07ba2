//! Setting up a guard, and the entry points that it adds to the core.

use std::{env, ffi::OsStr, fs, os::unix::ffi::OsStrExt, os::unix::fs::symlink, path::Path, thread};

use loadwall::{Action, Guard, SetupError, Trust, Verdict};

fn workspace_of(path: impl AsRef<Path>) -> String {
    Guard::new(path).unwrap().settings().workspace.clone()
}

fn offline() -> Guard {
    Guard::builder().workspace("/home/dev/project").home("/home/dev").filesystem(false).build().unwrap()
}

#[test]
fn defaults_come_from_the_process() {
    let guard = Guard::builder().build().unwrap();
    let settings = guard.settings();
    assert_eq!(Path::new(&settings.workspace), env::current_dir().unwrap());
    assert_eq!(settings.home, workspace_of(env::home_dir().unwrap()));
    assert_eq!((settings.trust, settings.sandboxed, settings.filesystem), (Trust::Standard, false, true));
}

#[test]
fn folders_lose_their_links_even_where_they_do_not_exist() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    fs::create_dir_all(root.join("real/deep")).unwrap();
    symlink("real/deep", root.join("link")).unwrap();
    symlink(root.join("link/later"), root.join("dangling")).unwrap();
    for (given, resolved) in [
        ("link/", "real/deep"),
        ("link/..", "real"),
        ("link/new/./project", "real/deep/new/project"),
        ("missing/../link", "real/deep"),
        ("dangling/project", "real/deep/later/project"),
    ] {
        assert_eq!(workspace_of(root.join(given)), root.join(resolved).to_str().unwrap(), "{given}");
    }

    let builder = Guard::builder().home(root.join("link")).workspace("~/project");
    assert_eq!(Path::new(&builder.clone().build().unwrap().settings().workspace), root.join("real/deep/project"));
    assert_eq!(Path::new(&builder.filesystem(false).build().unwrap().settings().workspace), root.join("link/project"));
}

#[test]
fn an_unusable_folder_is_an_error() {
    let scratch = tempfile::tempdir().unwrap();
    let circle = scratch.path().join("circle");
    symlink("circle", &circle).unwrap();
    for path in [&circle, Path::new(""), Path::new("/a\0b"), Path::new(OsStr::from_bytes(b"/\xff"))] {
        assert!(matches!(Guard::new(path), Err(SetupError::Folder { role: "workspace", .. })), "{path:?}");
    }
}

#[test]
fn each_shorthand_checks_its_own_kind() {
    let guard = offline();
    assert_eq!(guard.check_shell("cat .env"), guard.check(&Action::shell("cat .env")));
    assert_eq!(guard.check_argv(["cat", ".env"]), guard.check(&Action::argv(["cat", ".env"])));
    assert_eq!(guard.check_read(".env"), guard.check(&Action::read(".env")));
    assert_eq!(guard.check_write(".env"), guard.check(&Action::write(".env")));
    assert_eq!(guard.check_fetch("https://example.com"), guard.check(&Action::fetch("https://example.com")));
    assert_eq!(guard.check_json(r#"{"kind": "read", "path": ".env"}"#, None), guard.check_read(".env"));
}

#[test]
fn what_is_not_an_action_is_denied() {
    let guard = offline();
    let not_text = OsStr::from_bytes(b"src/\xff");
    let twice = r#"{"kind": "shell", "command": "rm -rf ~", "command": "ls"}"#;
    for decision in [guard.check_read(not_text), guard.check_write(not_text), guard.check_json(twice, None)] {
        assert_eq!((decision.verdict, &*decision.findings[0].rule), (Verdict::Deny, "input.invalid"));
    }
}

#[test]
fn a_guard_can_be_shared_and_sent() {
    let guard = offline();
    let copy = guard.clone();
    let sent = thread::spawn(move || copy.check_shell("git push -f")).join().unwrap();
    let shared = thread::scope(|scope| scope.spawn(|| guard.check_shell("git push -f")).join().unwrap());
    assert_eq!(sent, shared);
}
