//! Redirections.

use core::cell::Cell;

use super::{
    class::{self, DIGIT, LIVE, META, NAME, WORD_BREAK},
    parser::{Parsed, Parser, Stop},
    parts::Context,
    tree::{Content, Descriptor, Operator, Part, Redirect, Word},
};

/// What precedes a redirect's target.
#[derive(Clone, Copy)]
struct Head<'a> {
    descriptor: Descriptor<'a>,
    operator: Operator,
    strip_tabs: bool,
    /// `>!` or `>>!`: zsh writes to the word that follows the `!`.
    zsh_clobber: bool,
}

impl<'a> Parser<'a> {
    #[inline]
    pub fn at_redirect(&mut self) -> bool {
        match self.peek() {
            b'<' | b'>' => self.peek_second() != b'(',
            b'&' => self.peek_second() == b'>',
            b'{' | b'0'..=b'9' => {
                let start = self.position();
                let found = self.descriptor() != Descriptor::Default;
                self.seek(start);
                found
            }
            _ => false,
        }
    }

    /// Reads a number or `{name}` if an operator follows it directly.
    #[inline]
    fn descriptor(&mut self) -> Descriptor<'a> {
        match self.bytes_from(self.position()) {
            [digit @ b'0'..=b'9', b'<' | b'>', next, ..] if !matches!(next, b'(' | b'\\') => {
                self.advance(1);
                Descriptor::Number(u32::from(digit - b'0'))
            }
            _ => self.any_descriptor(),
        }
    }

    #[inline(never)]
    fn any_descriptor(&mut self) -> Descriptor<'a> {
        let start = self.position();
        let descriptor = if self.eat(b'{') {
            let name = self.run(NAME);
            (class::is_name(name) && self.eat(b'}')).then_some(Descriptor::Variable(name))
        } else {
            // Digits too large for a C `int` are an ordinary word.
            self.run(DIGIT).parse::<i32>().ok().map(|number| Descriptor::Number(number.unsigned_abs()))
        };
        match descriptor {
            Some(descriptor) if matches!(self.peek(), b'<' | b'>') && self.peek_second() != b'(' => descriptor,
            _ => {
                self.seek(start);
                Descriptor::Default
            }
        }
    }

    /// Reads the redirect that `at_redirect` found.
    pub fn redirect(&mut self) -> Parsed {
        let head = self.redirect_head();
        self.next_token();
        let start = self.position();
        if !self.quick_target(head.operator)? {
            self.word(Context::WORD)?;
        }
        self.finish_redirect(&head, start)
    }

    fn redirect_head(&mut self) -> Head<'a> {
        let descriptor = if class::is(self.peek(), META) { Descriptor::Default } else { self.descriptor() };
        let operator = if self.eat(b'<') { self.input_operator() } else { self.output_operator() };
        let strip_tabs = operator == Operator::Heredoc && self.eat(b'-');
        let writes = matches!(operator, Operator::Write | Operator::Append | Operator::DuplicateOutput);
        Head { descriptor, operator, strip_tabs, zsh_clobber: writes && self.peek() == b'!' }
    }

    fn input_operator(&mut self) -> Operator {
        if self.eat(b'<') {
            if self.eat(b'<') { Operator::HereString } else { Operator::Heredoc }
        } else if self.eat(b'&') {
            Operator::DuplicateInput
        } else if self.eat(b'>') {
            Operator::ReadWrite
        } else {
            Operator::Read
        }
    }

    fn output_operator(&mut self) -> Operator {
        let both_streams = self.eat(b'&');
        self.eat(b'>');
        if self.eat(b'>') {
            Operator::Append
        } else if both_streams {
            Operator::Write
        } else if self.eat(b'&') {
            Operator::DuplicateOutput
        } else {
            self.eat(b'|');
            Operator::Write
        }
    }

    /// Reads the target if nothing can nest in it, and tells whether it did.
    fn quick_target(&mut self, operator: Operator) -> Parsed<bool> {
        let start = self.position();
        let duplicates = matches!(operator, Operator::DuplicateInput | Operator::DuplicateOutput);
        // The `-` that closes a descriptor is a token of its own: `>&-rm x` runs rm.
        if duplicates && self.eat(b'-') {
            self.push_literal("-", start)?;
            return Ok(true);
        }
        if self.word_ends_at(start) || (!duplicates && self.at_redirect()) {
            return self.fail("missing target of a redirect");
        }
        self.quick_word()
    }

    fn finish_redirect(&mut self, head: &Head<'a>, start: usize) -> Parsed {
        let mut word = self.words.pop().ok_or(Stop)?;
        if head.zsh_clobber || (head.operator == Operator::DuplicateOutput && !survives_second_expansion(&word)) {
            let inner = if let Content::Parts(parts) = word.content { parts } else { &[] };
            word = Word { content: Content::Parts(self.arena.alloc([Part::Unreadable(inner)])), ..word };
        }
        let target = &*self.arena.alloc(Cell::new(word));
        if head.operator == Operator::Heredoc {
            self.await_heredoc(target, start, head.strip_tabs);
        }
        self.redirects.push(Redirect { descriptor: head.descriptor, operator: head.operator, target });
        self.count_node()
    }
}

/// Bash expands the target of `>&` twice when it is not a descriptor, so `>& '$(a)'` runs `a`.
fn survives_second_expansion(target: &Word<'_>) -> bool {
    let text = match target.content {
        Content::Literal(text) => text,
        Content::Parts([Part::Bare(text)]) => text.strip_prefix('~').unwrap_or(text),
        Content::Parts(_) => return false,
    };
    !text.bytes().any(|byte| class::is(byte, WORD_BREAK | LIVE))
}
