//! Arithmetic, and the subshells that start like it.
//!
//! Only the end shows whether `((` opens arithmetic, so we read it as such and go back if it was not. Each such place
//! is remembered, which keeps nested ones from being tried again for every level around them.

use super::{
    parser::{Parsed, Parser},
    parts::{Context, Region},
    portability::{Oddities, OldBash},
    tree::{Command, Part},
};
use crate::Span;

const EXPRESSION: Context = Context::arithmetic(Region::Parentheses);

/// What to go back to if `((` turns out to open a subshell.
struct Attempt {
    /// The first parenthesis.
    start: usize,
    parts: usize,
    heredocs: usize,
    doubt: Option<Span>,
    old_bash: OldBash,
    oddities: Oddities,
}

impl Parser<'_> {
    /// Reads a command that starts with a parenthesis.
    pub fn parenthesised(&mut self) -> Parsed {
        if self.peek_second() != b'(' {
            return self.subshell();
        }
        let attempt = self.attempt();
        if self.known_subshell_end().is_none() {
            self.open_expression();
            self.parts(EXPRESSION)?;
            if self.close_expression(&attempt)? {
                self.finish_arithmetic_command(&attempt);
                return Ok(());
            }
            self.go_back(&attempt)?;
        }
        self.subshell()?;
        self.check_reread_subshell(&attempt);
        Ok(())
    }

    fn finish_arithmetic_command(&mut self, attempt: &Attempt) {
        let expression = self.take_parts(attempt.parts);
        self.set_command(Command::Arithmetic(expression));
    }

    /// Reads `$((...))` or `$((...) ...)` from the first parenthesis on.
    pub fn arithmetic_expansion(&mut self, context: Context) -> Parsed {
        let attempt = self.attempt();
        if self.known_subshell_end().is_none() {
            self.descend()?;
            self.open_expression();
            self.parts(EXPRESSION)?;
            if self.close_expression(&attempt)? {
                self.ascend();
                return self.push_arithmetic(attempt.parts);
            }
            // Bash finds the end by the rules of arithmetic all the same, and parses the commands when it runs them.
            self.parts(EXPRESSION)?;
            self.ascend();
            self.go_back(&attempt)?;
        }
        self.enter_subshell_text()?;
        self.inner_script(context)?;
        self.check_reread_subshell(&attempt);
        Ok(())
    }

    fn attempt(&self) -> Attempt {
        Attempt {
            start: self.position(),
            parts: self.parts.mark(),
            heredocs: self.heredocs.mark(),
            doubt: self.doubt,
            old_bash: self.source.old_bash,
            oddities: self.oddities,
        }
    }

    fn address(&self) -> usize {
        self.source.text.as_ptr().addr() + self.position()
    }

    fn known_subshell_end(&self) -> Option<usize> {
        self.subshells.get(&self.address()).map(|length| self.position() + length)
    }

    fn open_expression(&mut self) -> bool {
        self.eat(b'(') && self.eat(b'(')
    }

    /// Moves past the inner closing parenthesis, and past the outer one if that follows at once, as it tells.
    fn close_expression(&mut self, attempt: &Attempt) -> Parsed<bool> {
        self.expect(b')', "missing `)`")?;
        if self.peek() != b')' {
            return Ok(false);
        }
        self.check_counted_parentheses(attempt.start + 1, attempt.oddities)?;
        self.advance(1);
        // Zsh takes it for a subshell if its square brackets do not pair up.
        if !has_paired_brackets(self.parts.above(attempt.parts)) {
            self.doubt_from(attempt.start);
        }
        Ok(true)
    }

    fn go_back(&mut self, attempt: &Attempt) -> Parsed {
        let length = self.position() - attempt.start;
        self.seek(attempt.start);
        let (address, length) = (self.address(), length);
        self.subshells.insert(address, length);
        self.parts.truncate(attempt.parts);
        self.heredocs.truncate(attempt.heredocs);
        self.doubt = attempt.doubt;
        self.source.old_bash = attempt.old_bash;
        self.count_reread(length)
    }

    fn enter_subshell_text(&mut self) -> Parsed {
        let start = self.position();
        let end = self.known_subshell_end().unwrap_or(start);
        if self.byte_at(end) != b')' {
            return self.fail("missing `)`");
        }
        self.seek(end + 1);
        self.enter_text(start + 1, end, None)
    }

    /// Bash too reads such a subshell twice, and the first reading garbles heredocs, comments and `case`.
    fn check_reread_subshell(&mut self, attempt: &Attempt) {
        if self.oddities != attempt.oddities {
            self.doubt_from(attempt.start);
        }
    }

    /// Reads `$[...]` from its bracket on.
    pub fn bracketed_arithmetic(&mut self) -> Parsed {
        let start = self.position();
        let mark = self.parts.mark();
        self.advance(1);
        self.bracketed()?;
        self.check_bracketed_text(start)?;
        self.push_arithmetic(mark)
    }

    /// To dash `$[` is text, so a quote or a brace after it may close something that was opened before it.
    fn check_bracketed_text(&mut self, start: usize) -> Parsed {
        let text = self.slice(start, self.position());
        if text.contains(['"', '\'']) || text.matches('}').count() != text.matches("${").count() {
            self.doubt_from(start);
        }
        self.count_reread(text.len())
    }

    fn push_arithmetic(&mut self, mark: usize) -> Parsed {
        let expression = self.take_parts(mark);
        self.push_part(Part::Arithmetic(expression))
    }

    /// Reads `for ((...))` from its first parenthesis on.
    pub fn arithmetic_for(&mut self) -> Parsed {
        let attempt = self.attempt();
        if !self.open_expression() {
            return self.fail("missing `((`");
        }
        let header = self.allocate([&[][..]; 3]);
        let mut is_first = true;
        for clause in &mut *header {
            if !core::mem::take(&mut is_first) {
                self.expect(b';', "missing `;`")?;
            }
            self.parts(Context::arithmetic(Region::LoopClause))?;
            *clause = self.take_parts(attempt.parts);
        }
        if !self.close_expression(&attempt)? {
            return self.fail("missing `))`");
        }
        let body = self.loop_body()?;
        self.set_command(Command::ArithmeticFor { header, body });
        Ok(())
    }
}

fn has_paired_brackets(parts: &[Part<'_>]) -> bool {
    let mut bytes = parts.iter().flat_map(|part| if let Part::Bare(text) = part { text.bytes() } else { "".bytes() });
    let open = bytes.try_fold(0_usize, |open, byte| match byte {
        b'[' => Some(open + 1),
        b']' => open.checked_sub(1),
        _ => Some(open),
    });
    open == Some(0)
}
