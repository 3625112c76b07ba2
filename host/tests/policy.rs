//! Policy files, trust and the read allowlist, on real files.

use std::{
    fs,
    os::unix::fs::symlink,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use loadwall::{Guard, GuardBuilder, Origin, ReadError, Trust, Verdict, layers};
use serde_json::json;

struct Machine(tempfile::TempDir);

impl Machine {
    fn new(files: &[(&str, &str)]) -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| machine.write(path, text));
        machine
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    fn builder(&self) -> GuardBuilder {
        Guard::builder().home(self.0.path()).workspace(self.path("project"))
    }

    fn verdict(&self, command: &str) -> Verdict {
        self.builder().build().unwrap().check_shell(command).verdict
    }

    fn error(&self) -> String {
        self.builder().build().unwrap_err().to_string()
    }
}

#[test]
fn a_project_loosens_only_while_its_trusted_text_stands() {
    let policy = "trust = 'trusted'\npaths.secret = ['*.pem']\n";
    let machine = Machine::new(&[("project/loadwall.toml", policy), (layers::USER_FILE, "paths.protected = ['a']")]);
    assert_eq!([machine.verdict("pytest"), machine.verdict("cat a.pem")], [Verdict::Ask, Verdict::Deny]);

    let guard = machine.builder().build().unwrap();
    let (workspace, home) = (&guard.settings().workspace, &guard.settings().home);
    layers::trust(guard.policy().sources().find(|it| it.origin == Origin::Project).unwrap(), workspace, home).unwrap();
    assert_eq!([machine.verdict("pytest"), machine.verdict("touch a")], [Verdict::Allow, Verdict::Deny]);
    assert!(!machine.builder().trust(Trust::Standard).build().unwrap().check_shell("pytest").is_allowed());
    assert!(machine.builder().filesystem(false).build().unwrap().check_shell("touch a").is_allowed());

    machine.write("copy/loadwall.toml", policy);
    assert!(!machine.builder().workspace(machine.path("copy")).build().unwrap().check_shell("pytest").is_allowed());
    machine.write("project/loadwall.toml", format!("{policy}network.allow = ['*']"));
    assert_eq!(machine.verdict("pytest"), Verdict::Ask);
    machine.write("project/loadwall.toml", policy.replace('\n', "\r\n"));
    assert_eq!(machine.verdict("pytest"), Verdict::Allow);
    assert!(layers::distrust(workspace, home).unwrap());
    assert_eq!(machine.verdict("pytest"), Verdict::Ask);
}

#[test]
fn a_policy_that_cannot_be_read_whole_gives_no_guard() {
    let machine = Machine::new(&[("project/loadwall.toml", "\nmdoe = 'read-only'"), (".env", "KEY=hunter2")]);
    assert!(machine.error().contains("project/loadwall.toml:2: unknown field `mdoe`"));
    machine.write("project/loadwall.toml", b"\xff\xfem\0o\0");
    assert!(machine.error().ends_with("it is not UTF-8; save it in that encoding"));
    fs::remove_file(machine.path("project/loadwall.toml")).unwrap();
    assert!(machine.builder().policy("~/absent.toml").build().unwrap_err().to_string().contains("absent.toml"));
    symlink("../.env", machine.path("project/loadwall.toml")).unwrap();
    assert!(machine.error().ends_with("it is a link; make it a plain file"));
}

#[test]
fn a_named_policy_file_and_the_real_file_behind_a_linked_one_are_protected() {
    let machine =
        Machine::new(&[("project/rules [1].toml", ""), ("project/dotfiles/mine.toml", ""), (".config/loadwall/a", "")]);
    symlink(machine.path("project/dotfiles/mine.toml"), machine.path(layers::USER_FILE)).unwrap();
    let guard = machine.builder().policy(machine.path("project/rules [1].toml")).build().unwrap();
    for path in ["rules [1].toml", "dotfiles/mine.toml"] {
        assert_eq!(guard.check_write(path).findings[0].rule, "protected.loadwall");
    }
    assert_eq!(guard.check_shell("rm *.toml").verdict, Verdict::Deny);
    assert!(guard.check_write("other.toml").is_allowed());
}

#[test]
fn a_look_finds_the_files_that_a_policy_guards() {
    let machine = Machine::new(&[("project/a/b/key.pem", ""), ("project/src/a.py", ""), ("project/build/token", "")]);
    let guard = machine.builder().policy_text("paths.secret = ['*.pem', 'build/token', 'src/absent']").build().unwrap();
    assert!(guard.check_shell("grep -r x src").is_allowed());
    for command in ["grep -r x a", "cat a/b/*", "grep -r x --exclude='*.pem' ."] {
        assert_eq!(guard.check_shell(command).findings[0].rule, "policy.sweep", "{command}");
    }
}

#[test]
fn a_subagent_holds_no_more_than_its_parent() {
    let machine = Machine::new(&[]);
    let parent = machine.builder().policy_value(json!({"paths": {"protected": ["a"]}})).build().unwrap();
    let child = parent.restrict("trust = 'trusted'\npaths.writable = ['a', 'b']").unwrap();
    let grandchild = child.restrict_value(&json!({"paths": {"writable": ["b", "c"]}})).unwrap();
    let allowed =
        |guard: &Guard| ["touch a", "touch b", "touch c", "pytest"].map(|it| guard.check_shell(it).is_allowed());
    assert_eq!(allowed(&parent), [false, true, true, false]);
    assert_eq!(allowed(&grandchild), [false, true, false, false]);
    assert_eq!(allowed(&Guard::try_from(grandchild.settings().clone()).unwrap()), allowed(&grandchild));
}

fn file_server() -> (Machine, Guard) {
    let names = ["src/app/config.py", "src/.env", "README.md", ".env.local", "setup.py", "docs/api/a.md", "docs/b.md"];
    let machine = Machine::new(&[("README.md", "outside"), ("outside/config.py", "outside")]);
    names.iter().for_each(|name| machine.write(&format!("project/{name}"), "one\ntwo\nthree\n"));
    let policy = "files.allow = ['src/', 'tests/', 'README.md', 'docs/api']";
    let guard = machine.builder().policy_text(policy).build().unwrap();
    (machine, guard)
}

#[test]
fn the_allowlist_keeps_denied_too_large_and_not_found_apart() {
    let (machine, guard) = file_server();
    symlink("../../README.md", machine.path("project/src/out")).unwrap();
    symlink("../setup.py", machine.path("project/src/unlisted")).unwrap();
    symlink("../README.md", machine.path("project/src/in")).unwrap();
    machine.write("project/src/largest", vec![b'a'; 128_000]);
    machine.write("project/src/large", vec![b'a'; 128_001]);
    machine.write("project/src/binary", b"\xff");
    rustix::fs::mkfifoat(rustix::fs::CWD, machine.path("project/src/pipe"), 0o600.into()).unwrap();

    assert_eq!(guard.read_text("src/app/config.py", None).unwrap(), "one\ntwo\nthree\n");
    assert_eq!(guard.read_text("src/in", Some(2)).unwrap(), "one\ntwo\n");
    assert_eq!(guard.read_text("src/largest", None).unwrap().len(), 128_000);
    for path in [".env.local", "../README.md", "/etc/passwd", "src/out", "src/unlisted", "src/.env", "absent"] {
        assert!(matches!(guard.read_text(path, None), Err(ReadError::Denied(_))), "{path}");
    }
    assert!(matches!(guard.read_text("src/large", None), Err(ReadError::TooLarge { limit: 128_000 })));
    assert!(matches!(guard.read_text("tests/absent", None), Err(ReadError::NotFound)));
    for path in ["src/binary", "src/pipe", "src/app"] {
        assert!(matches!(guard.read_text(path, None), Err(ReadError::Unreadable(_))), "{path}");
    }
    let brief = guard.restrict("files = { max_lines = 1, max_bytes = 999999 }").unwrap();
    assert_eq!(brief.read_text("README.md", Some(2)).unwrap(), "one\n");
    assert!(matches!(brief.read_text("src/large", None), Err(ReadError::TooLarge { .. })));
}

#[test]
fn a_listing_shows_only_what_may_be_read() {
    let (machine, guard) = file_server();
    symlink("../../outside", machine.path("project/src/out")).unwrap();
    let names = |path| guard.list_dir(path).unwrap().into_iter().map(|it| (it.name, it.is_folder)).collect::<Vec<_>>();
    assert_eq!(names("."), [("README.md".into(), false), ("docs".into(), true), ("src".into(), true)]);
    assert_eq!(names("docs"), [("api".into(), true)]);
    assert_eq!(names("src"), [("app".into(), true)]);
    for path in ["..", "src/out", "/etc"] {
        assert!(matches!(guard.list_dir(path), Err(ReadError::Denied(_))), "{path}");
    }
    assert!(matches!(guard.list_dir("tests"), Err(ReadError::NotFound)));
}

#[test]
fn a_folder_swapped_for_a_link_is_never_read_through() {
    let (machine, guard) = file_server();
    let (app, other) = (machine.path("project/src/app"), machine.path("project/src/other"));
    symlink("../../outside", &other).unwrap();
    let is_done = AtomicBool::new(false);
    let texts: Vec<_> = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                rustix::fs::renameat_with(
                    rustix::fs::CWD,
                    &app,
                    rustix::fs::CWD,
                    &other,
                    rustix::fs::RenameFlags::EXCHANGE,
                )
                .unwrap();
            }
        });
        let texts = (0..5000).filter_map(|_| guard.read_text("src/app/config.py", Some(1)).ok()).collect();
        is_done.store(true, Ordering::Relaxed);
        texts
    });
    assert!(texts.iter().all(|text| text == "one\n"));
}
