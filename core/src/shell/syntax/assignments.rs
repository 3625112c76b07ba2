//! Assignments and array literals.

use super::{
    class::{self, NAME},
    parser::{Parsed, Parser},
    parts::{Context, Region},
    tree::{Assignment, Content, Operation, Part, Word},
};

impl<'a> Parser<'a> {
    /// Whether the word under the cursor starts with `name=`, `name+=` or `name[`.
    #[inline(always)]
    pub fn at_assignment(&mut self) -> bool {
        let bytes = self.bytes_from(self.position());
        bytes.iter().find(|byte| !class::is(**byte, NAME)).is_some_and(|after| *after != b' ')
            && self.at_assigned_name()
    }

    fn at_assigned_name(&mut self) -> bool {
        let start = self.position();
        if !class::starts_name(self.byte_at(start)) {
            return false;
        }
        self.skip(NAME);
        let found = self.peek() == b'[' || self.at_equals();
        self.seek(start);
        found
    }

    #[inline]
    fn at_equals(&mut self) -> bool {
        self.peek() == b'=' || (self.peek() == b'+' && self.peek_second() == b'=')
    }

    /// Reads what `at_assignment` found before a command's name.
    pub fn assignment(&mut self) -> Parsed {
        let start = self.position();
        let mark = self.parts.mark();
        self.skip(NAME);
        let name_end = self.position();
        if self.eat(b'[') {
            self.bracketed()?;
            if !self.at_equals() {
                return self.bracketed_command_name(start, mark);
            }
        }
        let value_start = self.begin_assignment(start, name_end, mark);
        if self.peek() == b'(' { self.array_value(mark) } else { self.parts(Context::WORD) }?;
        self.finish_assignment(value_start, mark)
    }

    /// Reads a subscript, or the text of `$[...]`, and its closing bracket.
    pub fn bracketed(&mut self) -> Parsed {
        self.descend()?;
        self.parts(Context::arithmetic(Region::Brackets))?;
        self.ascend();
        self.expect(b']', "missing `]`")
    }

    /// `name[...]` without `=` is a pattern that bash, unlike dash, reads as one word even across blanks.
    fn bracketed_command_name(&mut self, start: usize, mark: usize) -> Parsed {
        self.parts(Context::WORD)?;
        self.wrap_unreadable(mark)?;
        self.finish_word(start, mark)
    }

    /// Pushes an assignment that lacks its value, and moves to where the value starts.
    fn begin_assignment(&mut self, start: usize, name_end: usize, mark: usize) -> usize {
        let subscript = (self.byte_at(name_end) == b'[').then(|| self.take_parts(mark));
        let append = self.eat(b'+');
        self.eat(b'=');
        let span = self.span_from(start);
        let value = Word { content: Content::Literal(""), span };
        self.assignments.push(Assignment { name: self.joined(start, name_end), subscript, append, value, span });
        self.position()
    }

    fn finish_assignment(&mut self, value_start: usize, mark: usize) -> Parsed {
        let value = Word { content: self.take_content(mark), span: self.span_from(value_start) };
        if let Some(assignment) = self.assignments.top() {
            assignment.value = value;
            assignment.span = assignment.span.to(value.span);
        }
        self.count_node()
    }

    /// Reads an argument of `declare` or its like that starts as an assignment does.
    pub fn declaration(&mut self) -> Parsed {
        let start = self.position();
        let mark = self.parts.mark();
        self.parts(Context::WORD)?;
        if self.peek() == b'(' && self.ends_at_first_equals(mark) {
            self.array_value(mark)?;
        }
        self.finish_word(start, mark)
    }

    fn ends_at_first_equals(&self, mark: usize) -> bool {
        let Some((Part::Bare(last), before)) = self.parts.above(mark).split_last() else { return false };
        last.split_once('=').is_some_and(|(_, value)| value.is_empty())
            && !before.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('=')))
    }

    /// Reads `(...)` and the rest of the word whose parts start at `mark`.
    fn array_value(&mut self, mark: usize) -> Parsed {
        let words = self.words.mark();
        self.advance(1);
        self.descend()?;
        while self.at_element() {
            if self.peek() == b'[' { self.keyed_element() } else { self.word(Context::WORD) }?;
        }
        if self.finish_array(words)? {
            return Ok(());
        }
        // With text after it, the array is a string after all.
        self.parts(Context::WORD)?;
        self.wrap_unreadable(mark)
    }

    fn at_element(&mut self) -> bool {
        while self.next_token() == b'\n' {
            self.advance(1);
            // Versions of bash differ on whether a heredoc's body starts here.
            if self.has_pending_heredocs() {
                self.doubt_from(self.position() - 1);
            }
        }
        self.at_word()
    }

    /// Pushes the array, and tells whether the word ends with it.
    fn finish_array(&mut self, words: usize) -> Parsed<bool> {
        self.ascend();
        self.expect(b')', "missing `)` after an array")?;
        let elements = self.words.take(words);
        self.push_part(Part::Array(elements))?;
        Ok(self.word_ends_at(self.past_continuations(self.position())))
    }

    /// Reads `[subscript]=value`, or a pattern that starts with a bracket.
    fn keyed_element(&mut self) -> Parsed {
        let start = self.position();
        let mark = self.parts.mark();
        self.advance(1);
        self.push_part(Part::Bare("["))?;
        self.bracketed()?;
        self.close_key(mark)?;
        self.parts(Context::WORD)?;
        self.finish_word(start, mark)
    }

    fn close_key(&mut self, mark: usize) -> Parsed {
        self.push_part(Part::Bare("]"))?;
        // Bash expands a key twice, so an operand or a command's output could spell a substitution. And without `=` the
        // brackets are a pattern, in which quotes and expansions mean something else than in a subscript.
        let is_key = self.at_equals();
        let is_sure = |part: &Part<'_>| match part {
            Part::Bare(_) => true,
            Part::Parameter { parameter, .. } => {
                is_key && matches!(parameter.operation, Operation::Value | Operation::Length)
            }
            Part::Quoted(_) | Part::Arithmetic(_) => is_key,
            _ => false,
        };
        if self.parts.above(mark).iter().all(is_sure) { Ok(()) } else { self.wrap_unreadable(mark) }
    }
}
