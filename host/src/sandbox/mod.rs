//! Runs commands contained by the policy, and writes the policy out for other sandboxes. `docs/sandbox.md` is the manual.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "elsewhere, only the export is built"))]

#[cfg(target_os = "linux")]
mod bubblewrap;
mod destinations;
mod environment;
mod export;
#[cfg(target_os = "linux")]
mod git_settings;
mod layout;
#[cfg(target_os = "linux")]
mod needs;
#[cfg(target_os = "linux")]
mod process;
mod programs;
#[cfg(target_os = "linux")]
mod proxy;
mod repository;
#[cfg(target_os = "linux")]
mod reserved;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
mod shelf;
#[cfg(target_os = "linux")]
mod staging;
mod survey;
mod system;
#[cfg(target_os = "linux")]
mod understudy;
#[cfg(target_os = "linux")]
mod watch;

use std::sync::{Arc, atomic::AtomicUsize};

pub use export::{Exported, Host, UnknownHost};
use serde::{Deserialize, Serialize, Serializer};

use crate::{
    Command, Decision, Guard,
    approval::{Answer, Callback, Review},
    audit::AuditError,
};

/// How to run a command. By default it shares this process's standard streams and has no time limit.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunOptions {
    /// The working folder: absolute, or relative to the workspace, which is the default.
    pub cwd: Option<String>,
    /// Collect the output in the result. Standard input is then empty, unless there is `input`.
    pub capture: bool,
    /// What the command reads on standard input.
    pub input: Option<String>,
    /// Seconds after which the command is killed.
    pub timeout: Option<f64>,
    /// A signal's number stored here is sent to the command. A second one kills it.
    #[serde(skip)]
    pub signal: Option<Arc<AtomicUsize>>,
}

/// What came of [`Guard::run`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[must_use]
pub struct Outcome {
    /// Unless it is an allow, nothing ran.
    pub decision: Decision,
    /// The exit status, or 128 plus the number of the signal that ended the command. `None` if nothing ran.
    pub status: Option<i32>,
    /// Whether the time limit ended it.
    pub timed_out: bool,
    /// With `capture`, the first 64 MiB. In JSON it is text, with U+FFFD for bytes that are not UTF-8.
    #[serde(serialize_with = "as_text")]
    pub stdout: Vec<u8>,
    /// Like `stdout`.
    #[serde(serialize_with = "as_text")]
    pub stderr: Vec<u8>,
    /// Whether there was more output than that.
    pub truncated: bool,
    /// Guarded paths that appeared at the workspace's root or in its git folder, and were moved away. Each is also
    /// announced on this process's standard error.
    pub set_aside: Vec<SetAside>,
    /// Guarded paths that appeared deeper down. They are still there.
    pub new_protected: Vec<String>,
    /// Each `host:port` that the proxy turned away, and each destination that it could not stand in for.
    pub refused_hosts: Vec<String>,
}

/// A path that a run was not to make. Nothing is deleted, since the user may have made it meanwhile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SetAside {
    /// Where it was.
    pub path: String,
    /// Where it is now.
    pub moved_to: String,
}

/// A failure of Loadwall's, as opposed to one of the command's.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// Nothing ran.
    #[error("the sandbox cannot start, so nothing ran: {0}")]
    Unavailable(String),
    /// Nothing ran.
    #[error("there is no program {0:?} that the sandbox can run")]
    NoProgram(String),
    /// The command ran, but had to be stopped, or its result could not be put in place or logged.
    #[error("the command ran, but {cause}")]
    Afterwards {
        /// What went wrong.
        cause: String,
        /// What came of the command.
        outcome: Box<Outcome>,
    },
}

impl From<std::io::Error> for RunError {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl Outcome {
    fn new(decision: Decision) -> Self {
        Self {
            decision,
            status: None,
            timed_out: false,
            stdout: Vec::new(),
            stderr: Vec::new(),
            truncated: false,
            set_aside: Vec::new(),
            new_protected: Vec::new(),
            refused_hosts: Vec::new(),
        }
    }

    /// Whether the command ran and exited with 0.
    pub fn succeeded(&self) -> bool {
        self.status == Some(0)
    }

    fn failed_afterwards(self, cause: AuditError) -> RunError {
        RunError::Afterwards { cause: format!("the run was not logged: {cause}"), outcome: Box::new(self) }
    }
}

fn as_text<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}

impl Guard {
    /// Authorizes `command` as sandboxed and, if it may run, runs it under bubblewrap and waits for it.
    ///
    /// ```no_run
    /// use loadwall::{Command, Guard, sandbox::RunOptions};
    ///
    /// let options = RunOptions { capture: true, timeout: Some(600.0), ..RunOptions::default() };
    /// let outcome = Guard::new(".")?.run(Command::Line("cargo test".into()), &options, None, None)?;
    /// assert!(outcome.succeeded());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(
        &self,
        command: Command<'_>,
        options: &RunOptions,
        approver: Option<Callback<'_, Answer>>,
        reviewer: Option<Callback<'_, Review>>,
    ) -> Result<Outcome, RunError> {
        #[cfg(target_os = "linux")]
        return run::run(&self.seeing_files().with_sandboxed(true), command, options, approver, reviewer);
        #[cfg(not(target_os = "linux"))]
        {
            let _ = (command, options, approver, reviewer);
            Err(RunError::Unavailable("it needs Linux; use `loadwall export` with your agent's own sandbox".into()))
        }
    }
}
