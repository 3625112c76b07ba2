//! Approvals, grants and the audit log, through the library and through real processes.

mod approvals;
#[expect(dead_code, reason = "other tests use the rest")]
#[path = "../common/mod.rs"]
mod common;
mod grants;
mod log;
mod redaction;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
};

use loadwall::{Decision, Guard, audit};

/// A home folder with a project in it, and a policy that names a log.
struct Site {
    _scratch: tempfile::TempDir,
    home: PathBuf,
}

impl Site {
    fn new() -> Self {
        Self::with_policy("", "")
    }

    fn with_policy(top: &str, audit: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("home");
        fs::create_dir_all(home.join("project/src")).unwrap();
        let policy = format!("version = 1\n{top}\n[audit]\npath = \"~/logs/audit.jsonl\"\n{audit}\n");
        fs::write(home.join("team.toml"), policy).unwrap();
        Self { _scratch: scratch, home }
    }

    fn guard_in(&self, workspace: &str) -> Guard {
        let builder = Guard::builder().home(&self.home).workspace(self.home.join(workspace));
        builder.policy(self.home.join("team.toml")).build().unwrap()
    }

    fn guard(&self) -> Guard {
        self.guard_in("project")
    }

    fn log(&self) -> PathBuf {
        self.home.join("logs/audit.jsonl")
    }

    fn records(&self) -> Vec<audit::Record> {
        audit::read(&self.log()).unwrap().map(Result::unwrap).collect()
    }

    fn last(&self) -> audit::Record {
        self.records().pop().unwrap()
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = common::loadwall();
        command.env("HOME", &self.home).env("USER", "dev").current_dir(self.home.join("project"));
        command.args(words).arg("--policy").arg(self.home.join("team.toml"));
        command
    }

    /// The exit status, and all that was printed.
    fn run(&self, words: &[&str]) -> (i32, String) {
        let output = self.command(words).stdin(Stdio::null()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }
}

/// The verdict and the first rule, such as `deny approval.refused`.
fn outcome(decision: &Decision) -> String {
    format!("{} {}", decision.verdict, decision.findings.first().map_or("-", |finding| &finding.rule))
}
