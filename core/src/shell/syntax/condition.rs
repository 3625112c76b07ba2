//! `[[ ... ]]`. The words stay flat, so only a count of open parentheses is needed to check the grammar.

use super::{
    parser::{Parsed, Parser},
    parts::Context,
    tree::Command,
};

const UNARY_LETTERS: &[u8] = b"abcdefghknoprstuvwxzGLNORS";

impl Parser<'_> {
    pub fn condition(&mut self) -> Parsed {
        let mark = self.words.mark();
        let mut open = 0_usize;
        loop {
            self.skip_lines()?;
            if self.eat_operator("(")? {
                open += 1;
            } else if !self.eat_negation()? {
                self.primary()?;
                if !self.connective(&mut open)? {
                    return self.finish_condition(mark, open);
                }
            }
        }
    }

    fn finish_condition(&mut self, mark: usize, open: usize) -> Parsed {
        if open > 0 {
            return self.fail("missing `)`");
        }
        let words = self.words.take(mark);
        self.set_command(Command::Test(words));
        self.expect_word("]]", "missing `]]`")
    }

    fn eat_negation(&mut self) -> Parsed<bool> {
        let start = self.position();
        let found = self.eat_word("!");
        if found {
            self.push_literal("!", start)?;
        }
        Ok(found)
    }

    /// Keeps the next token as a word if it is `operator`.
    fn eat_operator(&mut self, operator: &'static str) -> Parsed<bool> {
        self.next_token();
        let start = self.position();
        let found = self.word_ends_at(start) && operator.bytes().all(|byte| self.eat(byte));
        if found {
            self.push_literal(operator, start)?;
        } else {
            self.seek(start);
        }
        Ok(found)
    }

    /// Reads what follows a test, and tells whether another test must come.
    fn connective(&mut self, open: &mut usize) -> Parsed<bool> {
        while *open > 0 && self.eat_operator(")")? {
            *open -= 1;
            self.skip_lines()?;
        }
        Ok(self.eat_operator("&&")? || self.eat_operator("||")?)
    }

    fn primary(&mut self) -> Parsed {
        let unary = self.at_unary_operator();
        self.operand(Context::WORD)?;
        let context = if unary { Some(Context::WORD) } else { self.binary_operator()? };
        if let Some(context) = context {
            self.operand(context)?;
            self.skip_lines()?;
        }
        Ok(())
    }

    fn at_unary_operator(&self) -> bool {
        self.plain_word()
            .is_some_and(|(word, _)| matches!(word.as_bytes(), [b'-', letter] if UNARY_LETTERS.contains(letter)))
    }

    fn operand(&mut self, context: Context) -> Parsed {
        if self.eat_word("]]") {
            return self.fail("missing operand");
        }
        if context == Context::REGEX && matches!(self.peek(), b'(' | b'|') {
            return self.word(context);
        }
        self.required_word(context)
    }

    /// Reads a binary operator, if one follows, and tells how to read its right side.
    fn binary_operator(&mut self) -> Parsed<Option<Context>> {
        if self.eat_operator("<")? || self.eat_operator(">")? {
            return Ok(Some(Context::WORD));
        }
        let start = self.position();
        let Some((operator, end)) = self.plain_word() else { return Ok(None) };
        let context = match operator {
            "=~" => Context::REGEX,
            "=" | "==" | "!=" => Context::PATTERN,
            "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" | "-nt" | "-ot" | "-ef" => Context::WORD,
            _ => return Ok(None),
        };
        self.seek(end);
        self.push_literal(operator, start)?;
        Ok(Some(context))
    }
}
