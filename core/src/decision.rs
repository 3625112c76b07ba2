//! The answer to an action.

mod scope;

use alloc::{borrow::Cow, string::String, vec::Vec};
use core::fmt;

use serde::{Serialize, Serializer};

/// Whether an action may run. Verdicts are ordered by strictness and combine by maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The whole action was understood and nothing in it needs a person.
    Allow,
    /// A person must approve it.
    Ask,
    /// It must not run.
    Deny,
}

impl Verdict {
    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A range of UTF-8 bytes in the command, path or URL. An argument list counts as its words joined by single spaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        // Input is capped far below 4 GiB.
        Self { start: start as u32, end: end as u32 }
    }

    pub(crate) fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.start, self.end].serialize(serializer)
    }
}

/// One reason for a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// A stable id. It starts with `unknown.` exactly when the cause is that we could not tell.
    pub rule: Cow<'static, str>,
    /// `Allow` where trust, the sandbox or a grant settled what would otherwise ask.
    pub verdict: Verdict,
    /// The deciding words.
    pub span: Span,
    /// What the rule objects to, whole: a path, a host, a package or the deciding words.
    pub target: String,
    /// For the person. It holds no control characters.
    pub message: String,
    /// What the model can do instead.
    pub hint: Cow<'static, str>,
}

/// Something that the action would do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// What happens.
    pub kind: EffectKind,
    /// What it happens to: an absolute path or pattern, a host, a package or a program.
    pub target: String,
    /// The words that cause it.
    pub span: Span,
}

/// The kinds of [`Effect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EffectKind {
    /// Reads a file's content, or a credential.
    Read,
    /// Creates or changes a file.
    Write,
    /// Removes a file or folder.
    Delete,
    /// Uses the network.
    Network,
    /// Adds a dependency.
    AddDependency,
    /// Runs code that we cannot see.
    RunCode,
    /// Loses work for good.
    LoseWork,
    /// Raises privileges.
    RaisePrivileges,
    /// Changes the state of the machine.
    ChangeSystem,
    /// Reads a table's rows.
    ReadTable,
    /// Adds, changes or deletes a table's rows.
    ChangeRows,
    /// Creates or alters a table or another database object.
    ChangeSchema,
    /// Changes a setting of a database or a session.
    ChangeSetting,
    /// Opens or ends a transaction, or takes a lock.
    Transaction,
    /// Uses a file on the database's server.
    ServerFile,
    /// Does something that we could not tell.
    Unknown,
}

impl EffectKind {
    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Delete => "delete",
            Self::Network => "network",
            Self::AddDependency => "add_dependency",
            Self::RunCode => "run_code",
            Self::LoseWork => "lose_work",
            Self::RaisePrivileges => "raise_privileges",
            Self::ChangeSystem => "change_system",
            Self::ReadTable => "read_table",
            Self::ChangeRows => "change_rows",
            Self::ChangeSchema => "change_schema",
            Self::ChangeSetting => "change_setting",
            Self::Transaction => "transaction",
            Self::ServerFile => "server_file",
            Self::Unknown => "unknown",
        }
    }
}

impl Serialize for EffectKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// Identifies the rules in force. It prints as 16 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) u64);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The answer to an action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[must_use]
pub struct Decision {
    /// The strictest verdict among the findings; `Allow` if there are none.
    pub verdict: Verdict,
    /// Whether the verdict relies on the caller's word that the action will run contained.
    pub needs_sandbox: bool,
    /// The rules that decided.
    pub policy: Digest,
    /// The reasons, strictest first and then in the order of the input.
    pub findings: Vec<Finding>,
    /// What the action would do, in the order of the input.
    pub effects: Vec<Effect>,
    /// A safer command to run in this one's place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// For an ask, the narrowest grant that would settle it. A `Guard` fills it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<String>,
}

impl Decision {
    /// True for `Allow` alone.
    pub fn is_allowed(&self) -> bool {
        self.verdict == Verdict::Allow
    }
}
