//! `RealFileSystem` on real files, with git as the oracle for ignore rules.

use std::{
    fs,
    path::Path,
    process::{Command, ExitStatus},
};

use loadwall::{Entry, FileSystem, RealFileSystem};
use tempfile::TempDir;

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().canonicalize().unwrap().join(name).to_str().unwrap().into()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn run(&self, line: &str) -> ExitStatus {
        Command::new("bash").args(["-ec", line]).current_dir(self.0.path()).status().unwrap()
    }

    fn set_up(&self, line: &str) {
        assert!(self.run(line).success(), "{line}");
    }

    fn list(&self, folder: &str) -> Vec<(String, Entry)> {
        let mut seen = Vec::new();
        RealFileSystem.list(&self.path(folder), &mut |name, entry| {
            seen.push((name.to_owned(), entry));
            true
        });
        seen.sort_by(|a, b| a.0.cmp(&b.0));
        seen
    }
}

#[test]
fn entries_and_listings_tell_kinds_apart() {
    let scratch = Scratch::new();
    scratch.set_up("touch file; mkdir folder; ln -s ../nowhere link; mkfifo pipe");
    let kinds = [("file", Entry::File), ("folder", Entry::Folder), ("link", Entry::Link), ("pipe", Entry::File)];
    assert_eq!(scratch.list(""), kinds.map(|(name, entry)| (name.to_owned(), entry)));
    for (name, entry) in kinds {
        assert_eq!(RealFileSystem.entry(&scratch.path(name)), entry);
        assert_eq!(scratch.list(name), []);
    }
    for name in ["nothing", "file/below", &"x".repeat(300)] {
        assert_eq!(RealFileSystem.entry(&scratch.path(name)), Entry::Missing);
    }
    assert_eq!(RealFileSystem.read_link(&scratch.path("link")).as_deref(), Some("../nowhere"));
    assert_eq!(RealFileSystem.read_link(&scratch.path("file")), None);
}

#[test]
fn a_link_too_deep_to_name_is_not_called_missing() {
    let scratch = Scratch::new();
    let name = "d".repeat(200);
    scratch.set_up(&format!("for _ in {{1..25}}; do mkdir {name}; cd -P {name}; done; ln -s /etc link"));
    let path = scratch.path(&format!("{}link", format!("{name}/").repeat(25)));
    assert_eq!(RealFileSystem.entry(&path), Entry::Unreadable);
}

#[test]
fn a_listing_is_whole_unless_stopped() {
    let scratch = Scratch::new();
    scratch.set_up("touch file-{1..3000}");
    assert_eq!(scratch.list("").len(), 3000);
    let mut visits = 0;
    RealFileSystem.list(&scratch.path(""), &mut |_, _| {
        visits += 1;
        visits < 5
    });
    assert_eq!(visits, 5);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_text_is_still_listed() {
    let scratch = Scratch::new();
    scratch.set_up(r"ln -s $'\xfe' $'a\xff'; ln -s $'\xfe' b");
    assert_eq!(scratch.list(""), [("a\u{fffd}".to_owned(), Entry::Link), ("b".to_owned(), Entry::Link)]);
    assert_eq!(RealFileSystem.read_link(&scratch.path("b")), None);
}

#[test]
fn only_small_regular_text_files_are_read() {
    let scratch = Scratch::new();
    scratch.write("full", "x".repeat(1 << 20));
    scratch.write("over", "x".repeat((1 << 20) + 1));
    scratch.write("binary", b"\xff");
    scratch.set_up("touch empty; mkdir folder; mkfifo pipe; ln -s /dev/zero device; ln -s full link");
    let length = |name| RealFileSystem.read_text(&scratch.path(name)).map(|text| text.len());
    assert_eq!(["empty", "full", "link"].map(length), [Some(0), Some(1 << 20), Some(1 << 20)]);
    assert_eq!(["over", "binary", "folder", "pipe", "device", "nothing"].map(length), [None; 6]);
}

#[test]
fn ignore_rules_agree_with_git() {
    let scratch = Scratch::new();
    scratch.set_up(
        "git init -q repo; git init -q repo/nested; cd repo
         git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m start
         git worktree add -q ../tree; mkdir linked; ln -s ../rules linked/.gitignore",
    );
    let rules =
        "\u{feff}.env\r\n# note\nout/\n/top\n*.py[cod]\n*.log  \n!keep.log\n!out/back\na/**/z\n\\#hash\n{x,y}\n!wanted";
    scratch.write("repo/.gitignore", rules);
    scratch.write("repo/sub/.gitignore", "!.env\n/local\n");
    scratch.write("repo/rules", "*\n");
    scratch.write("repo/.git/info/exclude", "private\nwanted\n");
    let files = ".env sub/.env other/.env out/back sub/out top sub/top m.pyc m.py a.log keep.log a/b/c/z #hash x note \
                 private wanted sub/local sub/deep/local linked/file nested/.env";
    let mut paths: Vec<String> = files.split(' ').map(|name| format!("repo/{name}")).collect();
    paths.extend(["tree/private".into(), "tree/.env".into()]);
    paths.iter().for_each(|path| scratch.write(path, ""));
    paths.push("repo/out".into());
    for path in paths {
        let (folder, name) = path.rsplit_once('/').unwrap();
        let by_git = scratch.run(&format!("git -C {folder} check-ignore -q './{name}'")).success();
        assert_eq!(RealFileSystem.is_ignored(&scratch.path(&path)), by_git, "{path}");
    }
}

#[test]
fn nothing_is_ignored_outside_a_repository_or_by_a_fifo() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "*\n");
    scratch.set_up("git init -q repo; mkfifo repo/.gitignore");
    assert!(!RealFileSystem.is_ignored(&scratch.path("file")));
    assert!(!RealFileSystem.is_ignored(&scratch.path("repo/file")));
}
