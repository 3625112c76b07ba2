//! Moving through the text. Bash drops a backslash and a newline before it forms tokens, so `peek` and `eat` do too.

use bumpalo::collections::String;

use super::{
    Origin,
    class::{self, BLANK, END, META},
    parser::{Parsed, Parser},
};
use crate::{Span, scan};

impl<'a> Parser<'a> {
    #[inline]
    pub fn position(&self) -> usize {
        self.source.position
    }

    #[inline]
    pub fn seek(&mut self, position: usize) {
        self.source.position = position;
    }

    #[inline]
    pub fn advance(&mut self, bytes: usize) {
        self.source.position += bytes;
    }

    pub fn at_end(&self) -> bool {
        self.position() >= self.source.text.len()
    }

    #[inline]
    pub fn byte_at(&self, position: usize) -> u8 {
        self.source.text.as_bytes().get(position).copied().unwrap_or(END)
    }

    #[inline]
    pub fn bytes_from(&self, position: usize) -> &'a [u8] {
        self.source.text.as_bytes().get(position..).unwrap_or_default()
    }

    #[inline]
    pub fn slice(&self, start: usize, end: usize) -> &'a str {
        self.source.text.get(start..end).unwrap_or_default()
    }

    #[inline]
    pub fn span(&self, start: usize, end: usize) -> Span {
        match self.source.origin {
            Origin::At(base) => Span::new(base as usize + start, base as usize + end),
            Origin::Within(span) => span,
        }
    }

    #[inline]
    pub fn span_from(&self, start: usize) -> Span {
        self.span(start, self.position())
    }

    /// The first position from `position` on that is not a line continuation.
    #[inline]
    pub fn past_continuations(&self, mut position: usize) -> usize {
        while self.byte_at(position) == b'\\' && self.byte_at(position + 1) == b'\n' {
            position += 2;
        }
        position
    }

    #[inline]
    pub fn peek(&mut self) -> u8 {
        let byte = self.byte_at(self.position());
        if byte != b'\\' {
            return byte;
        }
        self.seek(self.past_continuations(self.position()));
        self.byte_at(self.position())
    }

    /// The byte that follows the one at `position`.
    #[inline]
    pub fn byte_after(&self, position: usize) -> u8 {
        self.byte_at(self.past_continuations(position + 1))
    }

    /// The byte that follows the one that `peek` gave.
    #[inline]
    pub fn peek_second(&self) -> u8 {
        self.byte_after(self.position())
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        // Not `advance(usize::from(found))`: with optimisation, Rust 1.95 drops a comparison that is both cast and
        // branched on (rust-lang/rust#158206).
        if found {
            self.advance(1);
        }
        found
    }

    pub fn expect(&mut self, byte: u8, problem: &'static str) -> Parsed {
        if self.eat(byte) { Ok(()) } else { self.fail(problem) }
    }

    /// The position of the first byte from `start` on that is in one of `classes`, or the end.
    #[inline(always)]
    pub fn find_class(&self, start: usize, classes: u8) -> usize {
        let bytes = self.source.text.as_bytes();
        let found =
            scan::find(bytes, start, |block| class::candidates(block, classes), |_, byte| class::is(byte, classes));
        found.unwrap_or(bytes.len().max(start))
    }

    /// Moves over bytes of `classes`.
    #[inline]
    pub fn skip(&mut self, classes: u8) {
        while class::is(self.peek(), classes) {
            self.advance(1);
        }
    }

    /// Reads bytes of `classes`.
    pub fn run(&mut self, classes: u8) -> &'a str {
        let start = self.position();
        self.skip(classes);
        self.joined(start, self.position())
    }

    /// Text without quotes or escapes, less its line continuations.
    pub fn joined(&self, start: usize, end: usize) -> &'a str {
        let text = self.slice(start, end);
        if !text.bytes().any(|byte| byte == b'\\') {
            return text;
        }
        let mut joined = String::with_capacity_in(text.len(), self.arena);
        text.split("\\\n").for_each(|piece| joined.push_str(piece));
        joined.into_bump_str()
    }

    /// Whether a word that has reached `position` ends there. A process substitution carries it on.
    #[inline]
    pub fn word_ends_at(&self, position: usize) -> bool {
        let byte = self.byte_at(position);
        class::is(byte, META) && !(matches!(byte, b'<' | b'>') && self.byte_after(position) == b'(')
    }

    /// Moves over blanks and a comment, and gives the first byte of the next token.
    #[inline]
    pub fn next_token(&mut self) -> u8 {
        loop {
            match self.peek() {
                byte if class::is(byte, BLANK) => self.advance(1),
                b'#' => self.skip_comment(),
                byte => return byte,
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) {
        self.oddities.comments += 1;
        self.seek(self.line_end(self.position()));
    }

    pub fn line_end(&self, start: usize) -> usize {
        let bytes = self.source.text.as_bytes();
        scan::find_byte(bytes, start, b'\n').unwrap_or(bytes.len().max(start))
    }

    /// Moves to the next token that is not a newline, past the heredocs on the way. Tells whether a line ended.
    #[inline]
    pub fn skip_lines(&mut self) -> Parsed<bool> {
        let mut ended = false;
        while self.next_token() == b'\n' {
            self.advance(1);
            ended = true;
            if self.has_pending_heredocs() {
                self.heredoc_bodies()?;
            }
        }
        Ok(ended)
    }
}
