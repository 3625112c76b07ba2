//! Patches, manifests and dependencies.

/// What is known of a change to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change<'a> {
    /// The whole new content.
    Content(&'a str),
    /// An editing tool's replacements, in order.
    Replace(&'a [Replacement<'a>]),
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
}
