//! The loop that splits text into parts, wherever it stands.

use super::{
    class::{self, BLANK, END, EXPANDS, PUNCTUATION, SINGLE_QUOTE, WORD_BREAK},
    parser::{Parsed, Parser},
    tree::Part,
};

/// What ends a run of parts. The closing byte is left for the caller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    /// An unquoted blank or operator.
    Word,
    /// The same, on the right of `==`, where extended globs are always on.
    Pattern,
    /// The same, on the right of `=~`, where `|` and parentheses belong to the word.
    Regex,
    DoubleQuotes,
    /// Only the end of the text.
    Text,
    /// `}`.
    Braces,
    /// `/` or `}`.
    Search,
    /// An unmatched `)`.
    Parentheses,
    /// `;` or an unmatched `)`.
    LoopClause,
    /// An unmatched `]`.
    Brackets,
    /// An unmatched `]`, or `}`.
    Subscript,
}

/// What quotes and plain text mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    /// As unquoted, but within a `${...}` that is itself quoted: the pattern of `"${name#pattern}"`.
    Reset,
    /// Everything is quoted, and single quotes are ordinary characters.
    Double,
    /// Text is bare, expansions are not split, and single quotes protect nothing.
    Arithmetic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Context {
    pub region: Region,
    pub quoting: Quoting,
    /// Within `${...}`, arithmetic or a heredoc, whose text bash cuts out first and interprets later.
    pub nested: bool,
}

impl Context {
    pub const WORD: Self = Self { region: Region::Word, quoting: Quoting::None, nested: false };
    pub const PATTERN: Self = Self { region: Region::Pattern, ..Self::WORD };
    pub const REGEX: Self = Self { region: Region::Regex, ..Self::WORD };
    pub const TEXT: Self = Self { region: Region::Text, quoting: Quoting::Double, nested: true };

    pub const fn arithmetic(region: Region) -> Self {
        Self { region, quoting: Quoting::Arithmetic, nested: true }
    }

    pub fn is_quoted(self) -> bool {
        matches!(self.quoting, Quoting::Double | Quoting::Arithmetic)
    }

    pub fn text(self, text: &str) -> Part<'_> {
        if self.quoting == Quoting::Double { Part::Quoted(text) } else { Part::Bare(text) }
    }
}

/// What plain text stopped at.
enum Next {
    Dollar,
    Backquote,
    DoubleQuote,
    /// A single quote within which substitutions still run.
    WeakQuote,
    Process,
    Group,
    End,
}

impl Parser<'_> {
    /// Reads parts onto the stack up to the end of the context's region.
    pub fn parts(&mut self, context: Context) -> Parsed {
        let mut open = 0;
        loop {
            match self.text(context, &mut open)? {
                Next::Dollar => self.dollar(context),
                Next::Backquote => self.backquotes(context),
                Next::DoubleQuote => self.double_quotes(context),
                Next::WeakQuote => self.weak_quotes(context),
                Next::Process => self.process_substitution(context),
                Next::Group => self.pattern_group(context),
                Next::End => return Ok(()),
            }?;
        }
    }

    /// Reads the text just entered as bash does a heredoc's body, and leaves it.
    pub fn expand_text(&mut self) -> Parsed {
        let parts = self.parts.mark();
        let steps = self.steps.mark();
        let outcome = self.parts(Context::TEXT);
        // Dash would read an unclosed substitution on past the end of this text.
        if outcome.is_err() {
            self.doubt_between(0, self.source.text.len());
        }
        if self.leave_text(outcome)? {
            return Ok(());
        }
        self.steps.truncate(steps);
        self.wrap_unreadable(parts)
    }

    /// Pushes text, escapes and single quotes up to something that may nest. `open` counts unclosed brackets.
    fn text(&mut self, context: Context, open: &mut u32) -> Parsed<Next> {
        loop {
            let start = self.position();
            self.skip_plain_text(context, open);
            let byte = self.byte_at(self.position());
            let opens_group = byte == b'(' && self.opens_group(context, start);
            if self.position() > start {
                self.push_part(context.text(self.slice(start, self.position())))?;
            }
            return Ok(match byte {
                b'\\' => {
                    self.escape(context)?;
                    continue;
                }
                b'\'' if context.is_quoted() => Next::WeakQuote,
                b'\'' => {
                    self.single_quotes(context)?;
                    continue;
                }
                b'$' => Next::Dollar,
                b'`' => Next::Backquote,
                b'"' if context.region != Region::DoubleQuotes => Next::DoubleQuote,
                b'<' | b'>' if self.peek_second() == b'(' => Next::Process,
                b'(' if opens_group => Next::Group,
                END if !self.at_end() => return self.fail("NUL byte"),
                _ => Next::End,
            });
        }
    }

    #[inline]
    fn skip_plain_text(&mut self, context: Context, open: &mut u32) {
        let start = self.position();
        match context.region {
            Region::Word | Region::Pattern => self.seek(self.find_class(start, WORD_BREAK)),
            Region::DoubleQuotes => self.seek(self.find_class(start, EXPANDS)),
            Region::Text => {
                let bytes = self.bytes_from(start);
                self.advance(memchr::memchr3(b'$', b'`', b'\\', bytes).unwrap_or(bytes.len()));
            }
            Region::Regex => loop {
                self.seek(self.find_class(self.position(), WORD_BREAK));
                if self.byte_at(self.position()) != b'|' {
                    break;
                }
                self.advance(1);
            },
            _ => loop {
                self.seek(self.find_class(self.position(), EXPANDS | SINGLE_QUOTE | PUNCTUATION));
                if !self.is_plain_punctuation(context, open) {
                    break;
                }
                self.advance(1);
            },
        }
    }

    /// Whether the byte under the cursor is just text inside a bracketed construct.
    fn is_plain_punctuation(&mut self, context: Context, open: &mut u32) -> bool {
        use Region::{Braces, Brackets, LoopClause, Parentheses, Search, Subscript};
        let position = self.position();
        let byte = self.byte_at(position);
        let is_arithmetic = context.quoting == Quoting::Arithmetic;
        match (byte, context.region) {
            (b'(', Parentheses | LoopClause) | (b'[', Brackets | Subscript) => *open += 1,
            (b')', Parentheses | LoopClause) | (b']', Brackets | Subscript) => match open.checked_sub(1) {
                Some(left) => *open = left,
                None => return false,
            },
            (b'}', Braces | Search | Subscript) | (b'/', Search) | (b';', LoopClause) => return false,
            (b'<' | b'>', Parentheses | LoopClause) if is_arithmetic => {}
            (b'<' | b'>', _) if self.peek_second() == b'(' => return false,
            // Dash knows neither `name[...]` nor `$[...]`, so there these end a command or redirect it.
            (b'\n' | b';' | b'&' | b'|' | b'<' | b'>', Brackets) => self.doubt_between(position, position + 1),
            // Neither is arithmetic: some shell reads them as the end of a command or as a comment.
            (b';', Parentheses) if is_arithmetic => self.doubt_between(position, position + 1),
            (b'#', Parentheses | LoopClause | Brackets) if is_arithmetic && self.follows_blank(position) => {
                self.doubt_between(position, position + 1);
            }
            _ => return class::is(byte, PUNCTUATION),
        }
        true
    }

    fn follows_blank(&self, position: usize) -> bool {
        let before = self.byte_at(position.wrapping_sub(1));
        class::is(before, BLANK) || before == b'\n'
    }

    /// Whether the `(` under the cursor, after bare text from `start` on, belongs to the word.
    fn opens_group(&self, context: Context, start: usize) -> bool {
        if context.region == Region::Regex {
            return true;
        }
        (context.region == Region::Pattern || self.extended_globs)
            && self.slice(start, self.position()).ends_with(['?', '*', '+', '@', '!'])
    }

    /// Reads the parentheses of an extended glob or of a group in a regex.
    fn pattern_group(&mut self, context: Context) -> Parsed {
        let start = self.position();
        let mark = self.parts.mark();
        let oddities = self.oddities;
        self.advance(1);
        self.descend()?;
        self.parts(Context { region: Region::Parentheses, quoting: Quoting::None, nested: true })?;
        self.ascend();
        self.check_counted_parentheses(start + 1, oddities)?;
        self.finish_group(context, mark)
    }

    fn finish_group(&mut self, context: Context, mark: usize) -> Parsed {
        self.expect(b')', "missing `)` in a pattern")?;
        let inner = self.take_parts(mark);
        if context.region == Region::Regex {
            self.push_part(Part::Bare("("))?;
            inner.iter().for_each(|part| self.parts.push(*part));
            return self.push_part(Part::Bare(")"));
        }
        // The operator is part of the glob, not text to match.
        if let Some(Part::Bare(text)) = self.parts.pop()
            && let Some(before) = text.get(..text.len().saturating_sub(1)).filter(|before| !before.is_empty())
        {
            self.parts.push(Part::Bare(before));
        }
        self.push_part(Part::ExtendedGlob(inner))
    }
}
