//! Patches, manifests and dependencies.

pub(crate) mod manifest;
pub(crate) mod package;
pub(crate) mod patch;
mod popular;
mod review;
pub(crate) mod suggestion;

pub use review::{DIFF_BYTES, Review, ReviewError, ReviewedChange, review};

/// What is known of a change to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change<'a> {
    /// The whole new content.
    Content(&'a str),
    /// An editing tool's replacements, in order.
    Replace(&'a [Replacement<'a>]),
    /// Text added at the end.
    Append(&'a str),
    /// `fuzzy` if the program may apply a hunk where its context does not match.
    Hunks { hunks: &'a [patch::Hunk<'a>], fuzzy: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact<'a> {
    /// Writes the subject.
    Edit(&'a Change<'a>),
    /// A patch makes the subject a link that leads out of the workspace, or a submodule.
    Link,
    /// The subject is a package's name, which may be a slip for a popular one.
    Named(package::Ecosystem),
    /// Installs the packages that the subject, a manifest or a requirements file, lists.
    Requirements,
    /// Installs into the subject, an environment whose place only the package manager knows.
    Environment,
    /// Packages may run their install scripts. The subject is the last word of the command's name.
    InstallScripts(Option<&'a suggestion::Switch<'a>>),
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
