//! The hook protocols of coding agents: a payload goes in, and the reply that its host honours comes out.
//!
//! ```
//! use loadwall::hook::{Hook, Host};
//!
//! let payload = r#"{"hook_event_name": "BeforeTool", "cwd": "/home/dev/project",
//!                   "tool_name": "read_file", "tool_input": {"file_path": ".env"}}"#;
//! let reply = Hook::new(Host::Gemini).answer(payload.as_bytes());
//! assert!(reply.stdout.starts_with(r#"{"decision":"deny""#));
//! ```

mod calls;
mod folders;
mod json;
mod payload;
mod returns;
mod root;
mod transcript;

use std::{
    env, fmt,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    str::FromStr,
};

pub use root::project_root;
use serde_json::Value;

use crate::{Guard, GuardBuilder, Origin, SetupError, layers, settings::plain_path};
use payload::{Event, Payload};

/// The largest payload. Escapes make it longer than the action in it.
pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;

/// A coding agent that calls hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// Claude Code.
    Claude,
    /// Codex CLI.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// GitHub Copilot CLI.
    Copilot,
}

impl Host {
    /// Every host.
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot];

    /// The name that the command line uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
        }
    }

    /// The folder of the user's settings for this host, which a variable of the host's can move.
    pub fn user_folder(self, home: &Path) -> PathBuf {
        match self {
            Self::Claude => variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")),
            Self::Codex => variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            Self::Gemini => variable("GEMINI_CLI_HOME").unwrap_or_else(|| home.into()).join(".gemini"),
            Self::Copilot => variable("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot")),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|host| host.as_str() == name).ok_or("use claude, codex, gemini or copilot")
    }
}

/// What the hook's process prints, and its exit status.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// 0, or 2 for a failure. Hosts let a call through after most other statuses.
    pub status: u8,
    /// One line of JSON, or nothing to leave the call to the host.
    pub stdout: String,
    /// Why it failed. Some hosts ignore a status of 2 that comes with no text.
    pub stderr: String,
}

impl Reply {
    /// The one failure that every host takes for a block.
    pub fn failure(cause: impl fmt::Display) -> Self {
        Self { status: 2, stdout: String::new(), stderr: format!("Loadwall blocked this call: {cause}\n") }
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("the hook's input cannot be read: {0}. Run `loadwall doctor` to check how the hook is registered.")]
    Payload(String),
    #[error("{0}\nEvery call is blocked until the user mends this. `loadwall policy show` checks the policy.")]
    Setup(#[from] SetupError),
}

/// Answers one host's hook calls. It reads the host's variables from this process's environment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hook {
    /// The host that it is registered with.
    pub host: Host,
    /// The project's root. The default is found from the folder in which the host's session started.
    pub workspace: Option<PathBuf>,
    /// The user's home folder. The default comes from the environment.
    pub home: Option<PathBuf>,
    /// The guard's other settings.
    pub builder: GuardBuilder,
}

impl Hook {
    /// A hook with every setting at its default.
    pub fn new(host: Host) -> Self {
        Self { host, workspace: None, home: None, builder: Guard::builder() }
    }

    /// Answers the bytes that the host wrote to standard input.
    pub fn answer(&self, payload: &[u8]) -> Reply {
        match panic::catch_unwind(AssertUnwindSafe(|| self.try_answer(payload))) {
            Ok(Ok(None)) => Reply::default(),
            Ok(Ok(Some(reply))) => Reply { stdout: format!("{reply}\n"), ..Reply::default() },
            Ok(Err(fault)) => Reply::failure(fault),
            Err(_) => Reply::failure("it failed inside. Please report this, with the call that caused it."),
        }
    }

    fn try_answer(&self, bytes: &[u8]) -> Result<Option<Value>, Fault> {
        let (payload, event) = Payload::read(self.host, bytes).map_err(Fault::Payload)?;
        Ok(match event {
            Event::Call { name, input } => {
                calls::answer(&self.guard(&payload)?, &payload, &name, input).map_err(Fault::Payload)?
            }
            Event::SubagentStop => returns::at_stop(&self.guard(&payload)?, &payload),
            Event::SubagentResult => returns::at_result(&self.guard(&payload)?, &payload),
            Event::Other => None,
        })
    }

    fn guard(&self, payload: &Payload) -> Result<Guard, SetupError> {
        let plain = |role, path: PathBuf| match plain_path(&path, true) {
            Ok(plain) => Ok(PathBuf::from(plain)),
            Err(cause) => Err(SetupError::Folder { role, path, cause }),
        };
        let home = plain("home folder", self.home.clone().or_else(env::home_dir).ok_or(SetupError::NoHome)?)?;
        let mut inner_policies = Vec::new();
        let root = if let Some(given) = &self.workspace {
            let given = given.strip_prefix("~").map_or_else(|_| given.clone(), |rest| home.join(rest));
            Some(plain("workspace", given)?).filter(|given| !home.starts_with(given))
        } else {
            let stated = root::session_folder(payload);
            let start = stated.as_deref().unwrap_or(Path::new(payload.text("cwd").unwrap_or(".")));
            let start = plain("workspace", root::short_of_links(start, &home).into())?;
            let root = if stated.is_some() { project_root(&start, &home) } else { root::around(&start, &home) };
            let below_root = start.ancestors().take_while(|folder| root.as_ref().is_some_and(|root| root != folder));
            inner_policies.extend(below_root.map(|folder| folder.join(layers::PROJECT_FILE)).filter(|it| it.exists()));
            root
        };
        let workspace = root.unwrap_or_else(|| home.join(root::NO_PROJECT));

        let folders = folders::of(payload, &home, &workspace);
        let built = self.builder.clone().home(home).workspace(workspace).build()?;
        // The builder would walk each of these again, and they are known to hold no link.
        let mut settings = built.settings().clone();
        settings.host_folders.extend(folders.iter().filter_map(|folder| folder.to_str()).map(String::from));
        let mut guard = Guard::from_parts(settings, built.policy().clone());
        for file in inner_policies {
            guard = guard.restrict_by(layers::read(Origin::Project, &file)?)?;
        }
        Ok(match payload.text("session_id").or(payload.text("sessionId")) {
            Some(session) => guard.with_trace(session),
            None => guard,
        })
    }
}

/// An absolute path from the environment.
fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}
