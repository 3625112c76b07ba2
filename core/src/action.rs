//! What an agent wants to do, and the setting in which it would happen.

use alloc::{borrow::Cow, string::String, vec::Vec};
use core::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::FileSystem;

/// One tool call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Action<'a> {
    /// Run a command.
    Shell {
        /// The command line or argument list.
        command: Command<'a>,
    },
    /// Read a file.
    Read {
        /// Absolute, or relative to the working folder, or under `~/`.
        path: Cow<'a, str>,
    },
    /// Create or change a file.
    Write {
        /// Absolute, or relative to the working folder, or under `~/`.
        path: Cow<'a, str>,
        /// The new content, if known.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        content: Option<Cow<'a, str>>,
    },
    /// Fetch a URL.
    Fetch {
        /// The address. A `file:` URL is a read.
        url: Cow<'a, str>,
    },
    /// Run SQL.
    Sql {
        /// One or more statements.
        query: Cow<'a, str>,
        /// The engine that will run them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        dialect: Option<Cow<'a, str>>,
    },
    /// Apply a unified diff, or a patch in Codex's `apply_patch` format.
    Patch {
        /// Its paths are relative to the working folder.
        patch: Cow<'a, str>,
    },
    /// Call one of an agent's tools.
    Tool {
        /// The name that the model used.
        name: Cow<'a, str>,
        /// The arguments.
        #[serde(default)]
        input: Cow<'a, serde_json::Value>,
    },
}

/// The two ways to give a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a command must be a string or a list of strings")]
pub enum Command<'a> {
    /// Text for bash to interpret.
    Line(Cow<'a, str>),
    /// A program and its arguments, run with no shell.
    Argv(Vec<String>),
}

impl<'a> Action<'a> {
    /// A command line for bash.
    pub fn shell(command: impl Into<Cow<'a, str>>) -> Self {
        Self::Shell { command: Command::Line(command.into()) }
    }

    /// A program and its arguments, run with no shell.
    pub fn argv(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Shell { command: Command::Argv(words.into_iter().map(Into::into).collect()) }
    }

    /// A read of one file.
    pub fn read(path: impl Into<Cow<'a, str>>) -> Self {
        Self::Read { path: path.into() }
    }

    /// A write to one file, with unknown content.
    pub fn write(path: impl Into<Cow<'a, str>>) -> Self {
        Self::Write { path: path.into(), content: None }
    }

    /// A request for a URL.
    pub fn fetch(url: impl Into<Cow<'a, str>>) -> Self {
        Self::Fetch { url: url.into() }
    }

    /// SQL for the engine that `dialect` names, or for any engine.
    pub fn sql(query: impl Into<Cow<'a, str>>, dialect: Option<&'a str>) -> Self {
        Self::Sql { query: query.into(), dialect: dialect.map(Cow::Borrowed) }
    }

    /// A patch to apply.
    pub fn patch(patch: impl Into<Cow<'a, str>>) -> Self {
        Self::Patch { patch: patch.into() }
    }

    /// A call to one of an agent's tools.
    pub fn tool(name: impl Into<Cow<'a, str>>, input: &'a serde_json::Value) -> Self {
        Self::Tool { name: name.into(), input: Cow::Borrowed(input) }
    }
}

/// How far the person trusts the project's own code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Trust {
    /// Only plain reads in the workspace pass.
    Untrusted,
    /// Running the project's code asks.
    #[default]
    Standard,
    /// The project's code may run.
    Trusted,
}

impl Trust {
    /// The name that JSON and the command line use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Untrusted => "untrusted",
            Self::Standard => "standard",
            Self::Trusted => "trusted",
        }
    }
}

impl FromStr for Trust {
    type Err = UnknownTrust;

    fn from_str(name: &str) -> Result<Self, UnknownTrust> {
        let levels = [Self::Untrusted, Self::Standard, Self::Trusted];
        levels.into_iter().find(|level| level.as_str() == name).ok_or_else(|| UnknownTrust(name.into()))
    }
}

/// A name that is not a [`Trust`] level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTrust(String);

impl fmt::Display for UnknownTrust {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown trust level {:?}: use untrusted, standard or trusted", self.0)
    }
}

impl core::error::Error for UnknownTrust {}

/// Where and how an action would run.
///
/// `workspace` and `home` must be absolute, or every action is denied. With a `filesystem`, they and `temp_dir` must
/// also be free of symbolic links.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Context<'a> {
    /// The project's root folder.
    pub workspace: &'a str,
    /// The user's home folder.
    pub home: &'a str,
    /// The working folder: absolute, or relative to the workspace, which is the default.
    pub cwd: Option<&'a str>,
    /// The value of `TMPDIR`, if known.
    pub temp_dir: Option<&'a str>,
    /// Where the agent's host keeps its own scratch and output files. They count as temporary folders.
    pub host_folders: &'a [String],
    /// How far the project's code is trusted. A policy can lower it, and can raise `Standard`.
    pub trust: Trust,
    /// Keeps a policy from raising `trust`.
    pub insists_on_trust: bool,
    /// The caller's word that the action will run contained.
    pub sandboxed: bool,
    /// A view of the files. Without one, paths are judged as written.
    pub filesystem: Option<&'a dyn FileSystem>,
}

impl<'a> Context<'a> {
    /// Standard trust, no sandbox and no view of the files.
    pub fn new(workspace: &'a str, home: &'a str) -> Self {
        Self {
            workspace,
            home,
            cwd: None,
            temp_dir: None,
            host_folders: &[],
            trust: Trust::Standard,
            insists_on_trust: false,
            sandboxed: false,
            filesystem: None,
        }
    }
}
