//! Readers for the small languages that ride inside commands. Each reports what a script does besides filtering text.

pub mod awk;
mod cursor;
pub mod inline;
pub mod jq;
pub mod perl;
pub mod sed;
#[cfg(test)]
mod tests;

use alloc::borrow::Cow;

/// Something that a script does beyond reading its input and printing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Use<'a> {
    Read(Cow<'a, str>),
    Write(Cow<'a, str>),
    /// Runs this text with `sh -c`.
    Shell(Cow<'a, str>),
    /// Reads one environment variable.
    Variable(Cow<'a, str>),
    /// Reads the whole environment, or a variable chosen at run time.
    Environment,
    /// Loads or runs code that we cannot see.
    Code,
    /// Uses a file or command that is known only at run time.
    Computed,
    /// Could not be read with certainty.
    Unreadable,
}
