//! Places where another shell, or another of bash's own scanners, would end a construct elsewhere than we do.

use super::{
    class::{self, BLANK, META},
    parser::{Parsed, Parser},
    parts::{Context, Region},
};
use crate::Span;

/// Counts of the constructs that mislead a scanner which knows only quotes and parentheses.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Oddities {
    pub heredocs: u32,
    pub comments: u32,
    pub cases: u32,
}

/// How bash 3.2, which macOS ships, fares with the text so far. It ends `$(...)` by counting parentheses.
#[derive(Clone, Copy)]
pub enum OldBash {
    InStep,
    /// It reads the substitution at `span` on to `end`. That is harmless if one of ours ends there too, quoted alike.
    Overshot {
        span: Span,
        end: u32,
        quoted: bool,
    },
    /// It found no end, which is a syntax error, so it runs nothing from there on.
    Stopped,
}

impl Parser<'_> {
    #[cold]
    pub fn doubt_between(&mut self, start: usize, end: usize) {
        let span = self.span(start, end);
        self.doubt.get_or_insert(span);
    }

    pub fn doubt_from(&mut self, start: usize) {
        self.doubt_between(start, self.position());
    }

    /// The place to report once the current text has been read.
    #[inline]
    pub fn first_doubt(&self) -> Option<Span> {
        match self.source.old_bash {
            OldBash::Overshot { span, .. } => self.doubt.or(Some(span)),
            _ => self.doubt,
        }
    }

    /// Zsh expands `=name` to the path of that program.
    #[cold]
    pub fn check_zsh_command_path(&mut self) {
        let second = self.peek_second();
        if second != b'=' && !class::is(second, META) {
            self.doubt_between(self.position(), self.find_class(self.position(), META));
        }
    }

    /// Dash has no `$'...'`, so for it a `\'` in the one just read from `start` on closes the quotes and turns the
    /// quoting of all that follows inside out. That is harmless while no quote after it borders on any syntax.
    #[cold]
    pub fn check_escaped_quote(&mut self, start: usize) -> Parsed {
        if self.doubt.is_some() {
            return Ok(());
        }
        let rest = self.bytes_from(start);
        let first = memchr::memmem::find(rest, b"\\'").unwrap_or(0);
        let last = memchr::memrchr(b'\'', rest).unwrap_or(0);
        if rest.get(first..last).unwrap_or_default().iter().any(|byte| b"\n;&|<>()$`\"#".contains(byte)) {
            self.doubt_from(start);
        }
        self.count_reread(rest.len())
    }

    /// Bash finds the end of arithmetic and of pattern groups by counting. Checks that, counting from `start`, it
    /// would arrive at the parenthesis under the cursor.
    pub fn check_counted_parentheses(&mut self, start: usize, before: Oddities) -> Parsed {
        let end = self.position();
        let text = self.slice(start, end + 1).as_bytes();
        if self.oddities != before || (!text.is_empty() && counted_end(text, false) != Some(text.len())) {
            self.doubt_from(start);
        }
        self.count_reread(text.len())
    }

    /// Compares the substitution whose body began at `start`, and which has just closed, with bash 3.2's reading.
    #[inline]
    pub fn compare_with_old_bash(&mut self, start: usize, before: Oddities, context: Context) -> Parsed {
        match self.source.old_bash {
            OldBash::InStep if self.oddities != before && self.doubt.is_none() => {
                self.follow_old_bash(start, before, context)
            }
            OldBash::Overshot { end, quoted, .. }
                if end as usize == self.position() && quoted == context.is_quoted() =>
            {
                self.source.old_bash = OldBash::InStep;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn follow_old_bash(&mut self, start: usize, before: Oddities, context: Context) -> Parsed {
        let rest = self.bytes_from(start);
        let Some(length) = counted_end(rest, true) else {
            self.source.old_bash = OldBash::Stopped;
            return self.count_reread(rest.len());
        };
        let end = start + length;
        if end > self.position() {
            self.source.old_bash =
                OldBash::Overshot { span: self.span_from(start), end: end as u32, quoted: context.is_quoted() };
        } else if end < self.position() {
            let is_harmless = if context.region == Region::DoubleQuotes && !context.nested {
                is_inert_in_double_quotes(self.slice(end, self.position()).as_bytes())
            } else {
                // Outside quotes, the rest of a `case` holds the same commands for both.
                !context.nested && Oddities { cases: before.cases, ..self.oddities } == before
            };
            if !is_harmless {
                self.doubt_from(end - 1);
            }
        }
        self.count_reread(length)
    }
}

/// Whether `text`, read from inside double quotes, would stay one word with no substitution, and end inside them.
fn is_inert_in_double_quotes(mut text: &[u8]) -> bool {
    let mut quoted = true;
    while let Some(&byte) = text.split_off_first() {
        match byte {
            b'\\' => drop(text.split_off_first()),
            b'"' => quoted = !quoted,
            b'`' => return false,
            b'$' if matches!(text.first(), Some(b'(' | b'{' | b'[' | b'\\')) => return false,
            _ if !quoted && (class::is(byte, META) || byte == b'\'') => return false,
            _ => {}
        }
    }
    quoted
}

/// The length up to and including the parenthesis that closes one opened before `text`, for a scanner that knows
/// only backslashes, quotes, substitutions in double quotes and, if asked, comments.
fn counted_end(text: &[u8], knows_comments: bool) -> Option<usize> {
    // The depth at which each enclosing pair of double quotes was opened.
    let mut open = alloc::vec::Vec::new();
    let mut quoted = false;
    let mut depth = 0_usize;
    let mut position = 0;
    loop {
        let byte = *text.get(position)?;
        position += 1;
        let rest = text.get(position..)?;
        match byte {
            b'\\' => position += 1,
            b'"' => quoted = !quoted,
            b'`' => position += backquoted_length(rest)?,
            b'$' if quoted && rest.starts_with(b"(") => {
                open.push(core::mem::take(&mut depth));
                quoted = false;
                position += 1;
            }
            _ if quoted => {}
            b'\'' => position += memchr::memchr(b'\'', rest)? + 1,
            b'#' if knows_comments && starts_word(text, position - 1) => position += memchr::memchr(b'\n', rest)?,
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b')' => match open.pop() {
                Some(outer) => (depth, quoted) = (outer, true),
                None => return Some(position),
            },
            _ => {}
        }
    }
}

fn starts_word(text: &[u8], position: usize) -> bool {
    text.get(position.wrapping_sub(1)).is_none_or(|&before| before == b'\n' || class::is(before, BLANK))
}

/// The length up to and including the closing backquote.
fn backquoted_length(text: &[u8]) -> Option<usize> {
    let mut position = 0;
    loop {
        position += memchr::memchr2(b'`', b'\\', text.get(position..)?)? + 1;
        if text.get(position - 1) == Some(&b'`') {
            return Some(position);
        }
        position += 1;
    }
}
