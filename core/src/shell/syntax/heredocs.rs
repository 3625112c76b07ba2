//! Heredocs: noted at their operator, read after the next newline.

use core::cell::Cell;

use bumpalo::collections::String;

use super::{
    parser::{Parsed, Parser},
    tree::{Content, Part, Word},
};
use crate::scan;

#[derive(Clone, Copy)]
pub struct Heredoc<'a> {
    target: &'a Cell<Word<'a>>,
    delimiter: &'a str,
    /// Quoting any of the delimiter makes the body plain data.
    quoted: bool,
    strip_tabs: bool,
}

impl<'a> Parser<'a> {
    /// Notes a heredoc whose delimiter, now in `target`, was just read from `start` on.
    pub fn await_heredoc(&mut self, target: &'a Cell<Word<'a>>, start: usize, strip_tabs: bool) {
        self.oddities.heredocs += 1;
        let word = target.get();
        let spelling = self.slice(start, self.position());
        let text = match word.content {
            Content::Literal(text) => Some(text),
            Content::Parts(parts) => self.concatenate(parts),
        };
        let has_quoting = |piece: &str| piece.bytes().any(|byte| matches!(byte, b'\'' | b'"' | b'\\'));
        let quoted = text.is_some() && spelling.split("\\\n").any(has_quoting);
        // Shells disagree on a delimiter with `$'...'`, a substitution, a newline or one of bash's own escape bytes.
        let is_disputed = |text: &str| {
            text.bytes().any(|byte| matches!(byte, b'\n' | 1 | 0x7f))
                || (quoted && spelling.contains('$'))
                || (strip_tabs && text.starts_with('\t'))
        };
        if text.is_none_or(is_disputed) {
            self.doubt_from(start);
        }
        target.set(Word { content: Content::Literal(""), ..word });
        self.heredocs.push(Heredoc { target, delimiter: text.unwrap_or(spelling), quoted, strip_tabs });
    }

    #[inline]
    pub fn has_pending_heredocs(&self) -> bool {
        self.heredocs.mark() > self.source.heredoc_mark
    }

    /// Reads the bodies of the heredocs of the line that just ended.
    pub fn heredoc_bodies(&mut self) -> Parsed {
        for heredoc in self.heredocs.take(self.source.heredoc_mark) {
            let start = self.position();
            let end = self.find_delimiter(heredoc)?;
            let mark = self.parts.mark();
            if self.enter_body(heredoc, start, end)? {
                self.expand_text()?;
            }
            self.store_body(heredoc, mark, start, end);
        }
        Ok(())
    }

    /// Moves past the delimiter's line, and gives the end of the body. The end of the text also ends a body.
    fn find_delimiter(&mut self, heredoc: &Heredoc<'a>) -> Parsed<usize> {
        while let Some(start) = self.next_possible_delimiter(heredoc) {
            let first_end = self.line_end(start);
            let mut end = first_end;
            while !heredoc.quoted && self.is_escaped_newline(start, end) {
                end = self.line_end(end + 1);
            }
            self.seek(self.source.text.len().min(end + 1));
            let line = if end == first_end { self.slice(start, end) } else { self.joined(start, end) };
            let line = if heredoc.strip_tabs { line.trim_start_matches('\t') } else { line };
            let Some(rest) = line.strip_prefix(heredoc.delimiter) else { continue };
            let closes_substitution = self.source.in_substitution && rest.contains(')');
            if !rest.is_empty() && !closes_substitution {
                continue;
            }
            // Dash does not join lines to form a delimiter.
            if end != first_end {
                self.doubt_between(start, end);
            } else if closes_substitution {
                self.resume_after_delimiter(heredoc, start, end - rest.len())?;
            }
            return Ok(start);
        }
        self.seek(self.source.text.len());
        Ok(self.position())
    }

    /// The start of the next line that could end the body. Only where no lines are joined does the first byte tell.
    fn next_possible_delimiter(&self, heredoc: &Heredoc<'a>) -> Option<usize> {
        let (bytes, start) = (self.bytes_from(0), self.position());
        let initial = heredoc.delimiter.bytes().next().filter(|_| heredoc.quoted);
        let is_possible = |at: usize| {
            bytes.get(at).is_some_and(|byte| *byte == b'\t' || initial.is_none_or(|initial| *byte == initial))
        };
        if is_possible(start) {
            return Some(start);
        }
        let is_before = |at: usize, byte| byte == b'\n' && is_possible(at + 1);
        scan::find(bytes, start, |block| block.equal(b'\n'), is_before).map(|at| at + 1)
    }

    fn is_escaped_newline(&self, line_start: usize, position: usize) -> bool {
        let backslashes = self.slice(line_start, position).bytes().rev().take_while(|&byte| byte == b'\\').count();
        backslashes % 2 == 1 && self.byte_at(position) == b'\n'
    }

    /// In a substitution, bash also ends a body at a line like `EOF)`. Dash goes on to the next `EOF`, if there is one.
    #[cold]
    fn resume_after_delimiter(&mut self, heredoc: &Heredoc<'a>, line_start: usize, position: usize) -> Parsed {
        self.seek(position);
        if self.doubt.is_some() {
            return Ok(());
        }
        let rest = self.bytes_from(position);
        if !rest.starts_with(b")") || memchr::memmem::find(rest, heredoc.delimiter.as_bytes()).is_some() {
            self.doubt_from(line_start);
        }
        self.count_reread(rest.len())
    }

    /// Pushes a body that is plain text, or enters one that may hold expansions and returns true.
    fn enter_body(&mut self, heredoc: &Heredoc<'a>, start: usize, end: usize) -> Parsed<bool> {
        let raw = self.slice(start, end);
        let expands = !heredoc.quoted && memchr::memchr3(b'$', b'`', b'\\', raw.as_bytes()).is_some();
        let differs = (heredoc.strip_tabs && raw.contains('\t')) || (expands && raw.contains("\\\n"));
        let decoded = differs.then(|| self.decode_body(heredoc, start, end));
        if expands {
            self.enter_text(start, end, decoded)?;
        } else {
            self.push_part(Part::Quoted(decoded.unwrap_or(raw)))?;
        }
        Ok(expands)
    }

    /// The body with continued lines joined and leading tabs stripped.
    fn decode_body(&self, heredoc: &Heredoc<'a>, mut start: usize, end: usize) -> &'a str {
        let mut body = String::with_capacity_in(end - start, self.arena);
        let mut at_line_start = true;
        while start < end {
            let line_end = self.line_end(start);
            let continued = !heredoc.quoted && self.is_escaped_newline(start, line_end);
            let line = self.slice(start, if continued { line_end - 1 } else { end.min(line_end + 1) });
            let line = if heredoc.strip_tabs && at_line_start { line.trim_start_matches('\t') } else { line };
            body.push_str(line);
            at_line_start = !continued || (at_line_start && line.is_empty());
            start = line_end + 1;
        }
        body.into_bump_str()
    }

    fn store_body(&mut self, heredoc: &Heredoc<'a>, mark: usize, start: usize, end: usize) {
        heredoc.target.set(Word { content: self.take_content(mark), span: self.span(start, end) });
    }
}
