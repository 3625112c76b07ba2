//! What holds when an injection succeeds: return contracts, marked content and evidence.

mod contracts;
#[cfg(feature = "evidence")]
mod databases;
#[cfg(feature = "evidence")]
mod evidence;
mod untrusted;

use std::{fs, path::PathBuf};

use loadwall::Guard;
use serde_json::Value;

struct Project {
    _folder: tempfile::TempDir,
    home: PathBuf,
    root: PathBuf,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        fs::create_dir(home.join("project")).unwrap();
        Self { _folder: folder, root: home.join("project"), home }
    }

    fn write(&self, path: &str, content: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The user's policy, with a log.
    fn policy(&self, rest: &str) {
        let log = self.home.join("audit.jsonl");
        self.write("../.config/loadwall/policy.toml", &format!("version = 1\n[audit]\npath = {log:?}\n{rest}"));
    }

    fn records(&self) -> Vec<Value> {
        let log = fs::read_to_string(self.home.join("audit.jsonl")).unwrap();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn guard(&self) -> Guard {
        Guard::builder().workspace(&self.root).home(&self.home).build().unwrap()
    }
}
