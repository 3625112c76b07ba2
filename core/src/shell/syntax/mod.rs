//! A one-pass parser for bash.
//!
//! It reads as bash 5.2 does. Where bash 3.2, dash or zsh would end a construct elsewhere, so that text we take for
//! data could run, the script gains a first command that is a lone [`Part::Unreadable`] with the span of that place.
//! It comes first, and not in place, because the hidden command may run even if the construct is never reached.
//!
//! Nested constructs recurse. To keep their frames small even without optimisation, functions on a recursive path
//! leave their results on the parser's stacks and hand everything else to helpers that return before the descent.

mod arithmetic;
mod assignments;
mod class;
mod commands;
mod compound;
mod condition;
mod counting;
mod cursor;
mod heredocs;
mod keywords;
mod parameters;
mod parser;
mod parts;
mod portability;
mod quotes;
mod redirects;
mod stack;
mod substitutions;
#[cfg(test)]
mod tests;
pub mod tree;
mod words;

use bumpalo::Bump;

pub use class::is_name;

use crate::{Span, limits::Limit};
use parser::Parser;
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
    Syntax {
        span: Span,
        problem: &'static str,
    },
    Limit(Limit),
}

pub struct Script<'a> {
    /// After an error, the commands that were complete before it: bash runs earlier lines all the same.
    pub list: List<'a>,
    pub error: Option<Error>,
}

/// Parses a script that is already `depth` levels deep.
pub fn parse<'a>(arena: &'a Bump, source: &'a str, origin: Origin, depth: u32) -> Script<'a> {
    let mut parser = Parser::new(arena, source, origin, depth);
    let error = parser.check_depth().and_then(|()| parser.script()).err().map(|_| parser.error);
    if let Some(span) = parser.first_doubt() {
        parser.prepend_unreadable_step(span);
    }
    Script { list: parser.steps.take_all(), error }
}

/// Parses text that bash expands as if in double quotes: an arithmetic expression or a subscript held in a value.
pub fn parse_expansions<'a>(
    arena: &'a Bump,
    source: &'a str,
    origin: Origin,
    depth: u32,
) -> Result<&'a [Part<'a>], Error> {
    let mut parser = Parser::new(arena, source, origin, depth);
    parser.check_depth().and_then(|()| parser.parts(parts::Context::TEXT)).map_err(|_| parser.error)?;
    if parser.first_doubt().is_some() {
        parser.wrap_unreadable(0).map_err(|_| parser.error)?;
    }
    Ok(parser.take_parts(0))
}
