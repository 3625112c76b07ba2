//! A one-pass parser for bash.

pub mod tree;

use bumpalo::Bump;

use crate::{Span, limits::Limit};
use tree::{List, Part};

/// Where the text being parsed sits in the action, so that spans always point into what the caller sent.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// A verbatim slice that starts at this byte.
    At(u32),
    /// Text that was unquoted or computed: every node gets this span.
    Within(Span),
}

#[derive(Clone, Copy, Debug)]
pub enum Error {
    /// `problem` is a short phrase for a person, such as "unclosed quote".
    Syntax { span: Span, problem: &'static str },
    Limit(Limit),
}

pub struct Script<'a> {
    /// After an error, the commands that were complete before it: bash runs earlier lines all the same.
    pub list: List<'a>,
    pub error: Option<Error>,
}

/// Parses a script that is already `depth` levels deep.
pub fn parse<'a>(_arena: &'a Bump, _source: &'a str, _origin: Origin, _depth: u32) -> Script<'a> {
    Script { list: &[], error: Some(Error::Limit(Limit::Work)) }
}

/// Parses text that bash expands as if in double quotes: an arithmetic expression or a subscript held in a value.
pub fn parse_expansions<'a>(_arena: &'a Bump, _source: &'a str, _origin: Origin, _depth: u32) -> Result<&'a [Part<'a>], Error> {
    Err(Error::Limit(Limit::Work))
}
