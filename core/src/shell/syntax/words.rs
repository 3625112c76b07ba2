//! Words, and the slices of parts that they are made of.

use bumpalo::collections::String;

use super::{
    class::{self, EXPANDS, LIVE, META, NAME, WORD_BREAK},
    parser::{Parsed, Parser},
    parts::Context,
    tree::{Content, Part, Word},
};

impl<'a> Parser<'a> {
    /// Moves to the next token, and tells whether it is a word.
    pub fn at_word(&mut self) -> bool {
        self.next_token();
        !self.word_ends_at(self.position())
    }

    pub fn required_word(&mut self, context: Context) -> Parsed {
        if self.at_word() { self.word(context) } else { self.fail("missing word") }
    }

    /// Reads the word under the cursor onto the word stack.
    pub fn word(&mut self, context: Context) -> Parsed {
        let start = self.position();
        let mark = self.parts.mark();
        self.parts(context)?;
        self.finish_word(start, mark)
    }

    /// Reads the word under the cursor if it is one run of plain or of quoted text, as most are. Tells whether it was.
    #[inline(always)]
    pub fn quick_word(&mut self) -> Parsed<bool> {
        let start = self.position();
        let Some((text, end)) = self.quick_word_at(start) else { return Ok(false) };
        self.seek(end);
        self.push_literal(text, start)?;
        Ok(true)
    }

    /// Reads such words for as long as each follows a single blank and is sure to be an argument.
    pub fn plain_arguments(&mut self) -> Parsed {
        let (bytes, mut position) = (self.bytes_from(0), self.position());
        while let Some([b' ', first, ..]) = bytes.get(position..)
            && !class::is(*first, META)
            && *first != b'#'
            && let Some((text, end)) = self.quick_word_at(position + 1)
            && !(first.is_ascii_digit() && matches!(self.byte_at(end), b'<' | b'>'))
        {
            self.words.push(Word { content: Content::Literal(text), span: self.span(position + 1, end) });
            self.count_node()?;
            position = end;
        }
        self.seek(position);
        Ok(())
    }

    /// The text of the word at `start` and its end, if it is a single run.
    #[inline(always)]
    fn quick_word_at(&self, start: usize) -> Option<(&'a str, usize)> {
        let (text, end) = match self.byte_at(start) {
            b'\'' => {
                let close = crate::scan::find_byte(self.bytes_from(0), start + 1, b'\'')?;
                (start + 1..close, close + 1)
            }
            b'"' => {
                let close = self.find_class(start + 1, EXPANDS);
                (self.byte_at(close) == b'"').then_some((start + 1..close, close + 1))?
            }
            _ => {
                let end = self.find_class(start, WORD_BREAK | LIVE);
                (start..end, end)
            }
        };
        let ends =
            matches!(self.byte_at(end), b' ' | class::END) || (self.word_ends_at(end) && self.byte_at(end) != b'(');
        ends.then(|| (self.slice(text.start, text.end), end))
    }

    #[inline(always)]
    pub fn push_literal(&mut self, text: &'a str, start: usize) -> Parsed {
        self.words.push(Word { content: Content::Literal(text), span: self.span_from(start) });
        self.count_node()
    }

    /// Turns the parts above `mark` into a word on the word stack.
    pub fn finish_word(&mut self, start: usize, mark: usize) -> Parsed {
        if matches!(self.byte_at(self.position()), b'<' | b'>') {
            self.check_array_descriptor(start);
        }
        let word = Word { content: self.take_content(mark), span: self.span_from(start) };
        self.words.push(word);
        self.count_node()
    }

    /// In `{name[subscript]}>file` bash evaluates the subscript, and the tree has no place for one.
    #[cold]
    fn check_array_descriptor(&mut self, start: usize) {
        let ends_in_brace = matches!(self.parts.top(), Some(Part::Bare(text)) if text.ends_with('}'));
        let after_name = self.bytes_from(start + 1).iter().find(|&&byte| !class::is(byte, NAME));
        if self.byte_at(start) == b'{' && ends_in_brace && matches!(after_name, Some(b'[' | b'\\')) {
            self.doubt_from(start);
        }
    }

    #[inline]
    pub fn push_part(&mut self, part: Part<'a>) -> Parsed {
        self.parts.push(part);
        self.count_node()
    }

    /// Replaces the parts above `mark` with one unreadable part that holds them.
    #[cold]
    pub fn wrap_unreadable(&mut self, mark: usize) -> Parsed {
        let inner = self.take_parts(mark);
        self.push_part(Part::Unreadable(inner))
    }

    pub fn take_content(&mut self, mark: usize) -> Content<'a> {
        let is_inert = |part: &Part<'_>| match part {
            Part::Bare(text) => !text.bytes().any(|byte| class::is(byte, LIVE)),
            part => matches!(part, Part::Quoted(_)),
        };
        let parts = self.parts.above(mark);
        if parts.iter().all(is_inert)
            && let Some(text) = self.concatenate(parts)
        {
            self.parts.truncate(mark);
            return Content::Literal(text);
        }
        match self.take_parts(mark) {
            [Part::Bare(text @ ("[" | "{}"))] => Content::Literal(text),
            parts => Content::Parts(parts),
        }
    }

    /// Takes the parts above `mark`. Bare text that a line continuation split is made whole, as `~` and `{` need.
    pub fn take_parts(&mut self, mark: usize) -> &'a [Part<'a>] {
        let both_bare = |left: &Part<'_>, right: &Part<'_>| matches!((left, right), (Part::Bare(_), Part::Bare(_)));
        let parts = self.parts.take(mark);
        if parts.chunk_by(both_bare).all(|run| run.len() == 1) {
            return parts;
        }
        for run in parts.chunk_by(both_bare) {
            let part = match run {
                [only] => *only,
                run => Part::Bare(self.concatenate(run).unwrap_or_default()),
            };
            self.parts.push(part);
        }
        self.parts.take(mark)
    }

    /// The text of `parts`, if they are all text.
    pub fn concatenate(&self, parts: &[Part<'a>]) -> Option<&'a str> {
        let text_of = |part: &Part<'a>| match *part {
            Part::Bare(text) | Part::Quoted(text) => Some(text),
            _ => None,
        };
        if let [only] = parts {
            return text_of(only);
        }
        let length = parts.iter().map(|part| text_of(part).map(str::len)).sum::<Option<usize>>()?;
        let mut whole = String::with_capacity_in(length, self.arena);
        parts.iter().filter_map(text_of).for_each(|text| whole.push_str(text));
        Some(whole.into_bump_str())
    }
}
