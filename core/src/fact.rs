//! What the analysis finds out about an action. Facts hold no verdicts; the judge gives those.

use crate::{
    Span,
    limits::Limit,
    rules::Rule,
    sql, supply,
    text::{Arg, Text},
};

#[derive(Clone, Copy, Debug)]
pub struct Fact<'a> {
    pub kind: Kind<'a>,
    /// For a file or repository, its absolute path with `..` and links unresolved, unless it starts with a hole.
    /// Otherwise a host, package or name; if empty, the words of the span.
    pub subject: Text<'a>,
    pub span: Span,
    /// Which [`Invocation`] causes it, counting from 1. It is 0 for the shell's own doing, such as a redirect.
    pub command: u32,
}

/// One command as it would run, after expansion and from behind any wrapper.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    pub words: &'a [Arg<'a>],
    pub folder: Text<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    File(Access, Option<&'a Sweep<'a>>),
    Repository {
        changes: bool,
    },
    /// Git runs these hooks, if the repository has them.
    Hooks(&'a str),
    /// Stores a git setting that runs code.
    GitSetting,
    Fetch,
    Send,
    AddDependency,
    RunCode,
    RunDownload,
    Redefine,
    Lose(Loss),
    Privilege,
    System,
    PrintEnvironment,
    PrintVariable,
    PrintCredential,
    /// `risky` if the program can lose work.
    Unknown {
        what: Unknown,
        risky: bool,
    },
    Sql(sql::Effect),
    Supply(supply::Fact<'a>),
    /// Something about a tool call that only its rule describes.
    Objection(Rule),
    Limit(Limit),
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Names or metadata alone.
    List,
    /// Handed to code that we cannot see.
    Mention,
    Execute,
    /// A folder in which a build or test tool works.
    WorkIn,
    Read,
    /// Shown or staged by git, which leaves ignored files out.
    ReadTracked,
    /// Changes a file, through a link if the path is one. With a sweep, changes the files that are there.
    Write,
    /// Puts something at the path, replacing a link. With a sweep, a folder whose content we cannot see.
    Place,
    /// Takes it away, but keeps its content elsewhere.
    MoveAway,
    Delete,
    /// Deletes it only if it is empty.
    RemoveFolder,
}

impl Access {
    pub fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Place | Self::MoveAway | Self::Delete | Self::RemoveFolder)
    }
}

/// How an access reaches what is below a folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sweep<'a> {
    /// If there are any, only names that match one.
    pub only: &'a [Text<'a>],
    pub skip: &'a [Text<'a>],
    pub skip_folders: &'a [Text<'a>],
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    pub follows_links: bool,
    /// It prints no content, so finding a secret does no harm.
    pub names_only: bool,
}

impl Sweep<'_> {
    pub const EVERYTHING: &'static Sweep<'static> = &Sweep {
        only: &[],
        skip: &[],
        skip_folders: &[],
        skips_hidden: false,
        skips_ignored: false,
        follows_links: false,
        names_only: false,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Changes,
    Untracked,
    Stash,
    Branch,
    History,
    ForcePush,
    Remote,
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Syntax,
    Program,
    Flag,
    Value,
    Script,
    /// A path or an address among the arguments of an unknown program.
    Argument,
}
