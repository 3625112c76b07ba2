//! Places where another shell, or another of bash's own scanners, would end a construct elsewhere than we do.

use core::cmp::Ordering;

use super::{
    class::{self, LIVE, META, SINGLE_QUOTE},
    counting::{End, counted_end, leaves_quote_open},
    parser::{Parsed, Parser},
    parts::{Context, Region},
    tree::{Content, Word},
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

    /// Dash has no `$'...'`, so for it a `\'` in the one whose quote opens at `start` closes the quotes, and turns
    /// the quoting of all that follows inside out.
    #[cold]
    pub fn check_escaped_quote(&mut self, start: usize, context: Context) -> Parsed {
        if self.doubt.is_some() {
            return Ok(());
        }
        let rest = self.bytes_from(start);
        if context.nested || !leaves_quote_open(rest) {
            self.doubt_from(start);
        }
        self.count_reread(rest.len())
    }

    /// Bash finds the end of arithmetic and of pattern groups by counting. Checks that, counting from `start`, it
    /// would arrive at the parenthesis under the cursor.
    pub fn check_counted_parentheses(&mut self, start: usize, before: Oddities) -> Parsed {
        let text = self.slice(start, self.position() + 1).as_bytes();
        if self.oddities != before || counted_end(text, false) != End::After(text.len()) {
            self.doubt_from(start);
        }
        self.count_reread(text.len())
    }

    /// Compares the substitution whose body began at `start`, and which has just closed, with bash 3.2's reading.
    #[inline]
    pub fn compare_with_old_bash(&mut self, start: usize, before: Oddities, context: Context) -> Parsed {
        match self.source.old_bash {
            OldBash::InStep if self.oddities != before && self.doubt.is_none() => {
                return self.follow_old_bash(start, before, context);
            }
            OldBash::Overshot { end, quoted, .. }
                if end as usize == self.position() && quoted == context.is_quoted() && self.is_outermost(context) =>
            {
                self.source.old_bash = OldBash::InStep;
            }
            _ => {}
        }
        Ok(())
    }

    fn is_outermost(&self, context: Context) -> bool {
        !context.nested && !self.source.in_substitution
    }

    fn follow_old_bash(&mut self, start: usize, before: Oddities, context: Context) -> Parsed {
        let rest = self.bytes_from(start);
        let quoted = context.is_quoted();
        let only_cases = Oddities { cases: before.cases, ..self.oddities } == before;
        // Its parser knows comments only outside double quotes. Its expander, which counts again, always does.
        let parsed = counted_end(rest, !quoted);
        let End::After(length) = parsed else {
            if parsed == End::Unsure {
                self.doubt_from(start);
            } else if self.is_outermost(context) {
                self.source.old_bash = OldBash::Stopped;
            }
            return self.count_reread(rest.len());
        };
        self.judge_old_end(start, start + length, only_cases, context);
        let body = self.slice(start, self.position()).as_bytes();
        if !quoted || memchr::memchr(b'#', body).is_none() {
            return self.count_reread(length);
        }
        match counted_end(rest, true) {
            End::After(expanded) if expanded <= length => {
                self.judge_old_end(start, start + expanded, only_cases, context);
                self.count_reread(length)
            }
            End::Never => self.count_reread(rest.len()),
            _ => {
                self.doubt_from(start);
                Ok(())
            }
        }
    }

    /// Weighs the harm if the substitution from `start` to the cursor were to close just before `end`.
    fn judge_old_end(&mut self, start: usize, end: usize, only_cases: bool, context: Context) {
        let is_harmless = match end.cmp(&self.position()) {
            Ordering::Equal => true,
            Ordering::Greater => {
                let (span, quoted) = (self.span_from(start), context.is_quoted());
                self.source.old_bash = OldBash::Overshot { span, end: end as u32, quoted };
                self.is_outermost(context)
            }
            Ordering::Less if context.nested => false,
            Ordering::Less if context.region == Region::DoubleQuotes => {
                is_inert_in_double_quotes(self.slice(end, self.position()).as_bytes(), self.follows_message_flag())
            }
            // Outside quotes, the rest of a `case` holds the same commands for both.
            Ordering::Less => only_cases,
        };
        if !is_harmless {
            self.doubt_between(end.min(self.position()) - 1, self.position());
        }
    }

    /// Whether the word being read is the text of a commit message or the like, where quoted phrases are everyday.
    fn follows_message_flag(&mut self) -> bool {
        let flags = ["-m", "-am", "--message", "--body", "--title", "--notes"];
        matches!(self.words.top(), Some(Word { content: Content::Literal(flag), .. }) if flags.contains(flag))
    }
}

/// Whether `text`, read from inside double quotes, has no substitution, ends inside them, and stays one word.
/// With `allows_phrases` it may also split into plain words, which are neither flags nor paths.
fn is_inert_in_double_quotes(mut text: &[u8], allows_phrases: bool) -> bool {
    let mut quoted = true;
    let mut has_split = false;
    while let Some(&byte) = text.split_off_first() {
        match byte {
            b'`' => return false,
            b'$' if !quoted || matches!(text.first(), Some(b'(' | b'{' | b'[' | b'\\')) => return false,
            b'"' => quoted = !quoted,
            b'\\' => drop(text.split_off_first()),
            _ if quoted => {}
            b' ' if allows_phrases && text.first().is_some_and(u8::is_ascii_alphanumeric) => has_split = true,
            b'/' if has_split => return false,
            _ if class::is(byte, META | SINGLE_QUOTE | LIVE) => return false,
            _ => {}
        }
    }
    quoted
}
