//! Reserved words, and other words that count only when spelled without quotes.

use super::{
    class::{self, WORD_BREAK},
    parser::{Parsed, Parser},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Bang,
    Time,
    Function,
    Coproc,
    OpenBrace,
    OpenTest,
    If,
    While,
    Until,
    For,
    Select,
    Case,
    /// One that cannot start a command, and so ends a list.
    Closer,
}

impl<'a> Parser<'a> {
    /// The word under the cursor and its end, if it has no quotes, escapes or expansions.
    #[inline]
    pub fn plain_word(&self) -> Option<(&'a str, usize)> {
        let start = self.position();
        let end = self.find_class(start, WORD_BREAK);
        if self.byte_at(end) == b'\\' {
            return self.continued_plain_word(end);
        }
        (end > start && self.word_ends_at(end)).then(|| (self.slice(start, end), end))
    }

    #[cold]
    fn continued_plain_word(&self, mut end: usize) -> Option<(&'a str, usize)> {
        while self.past_continuations(end) > end {
            end = self.find_class(self.past_continuations(end), WORD_BREAK);
        }
        self.word_ends_at(end).then(|| (self.joined(self.position(), end), end))
    }

    /// The reserved word under the cursor, if any.
    #[inline(always)]
    pub fn keyword(&self) -> Option<Keyword> {
        let first = self.byte_at(self.position());
        if !matches!(first, b'!' | b'{' | b'}' | b'[' | b']' | b'c'..=b'f' | b'i' | b's'..=b'u' | b'w') {
            return None;
        }
        // The commonest commands start like a reserved word, and these letters set them apart.
        if let [b's', b'e', b'd', ..]
        | [b'c', b'a', b't', ..]
        | [b'c', b'd', ..]
        | [b'e', b'c', ..]
        | [b't', b'a', ..]
        | [b'f', b'i', b'n', ..] = self.bytes_from(self.position())
        {
            return None;
        }
        self.spelled_keyword()
    }

    #[inline(never)]
    fn spelled_keyword(&self) -> Option<Keyword> {
        Some(match self.plain_word()?.0 {
            "!" => Keyword::Bang,
            "time" => Keyword::Time,
            "function" => Keyword::Function,
            "coproc" => Keyword::Coproc,
            "{" => Keyword::OpenBrace,
            "[[" => Keyword::OpenTest,
            "if" => Keyword::If,
            "while" => Keyword::While,
            "until" => Keyword::Until,
            "for" => Keyword::For,
            "select" => Keyword::Select,
            "case" => Keyword::Case,
            "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "in" | "}" | "]]" => Keyword::Closer,
            _ => return None,
        })
    }

    /// Moves past the word that `keyword` or `plain_word` found.
    pub fn skip_plain_word(&mut self) {
        while !class::is(self.peek(), WORD_BREAK) {
            self.advance(1);
        }
    }

    /// Moves past the next token if it is `word`.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.next_token();
        let start = self.position();
        let found =
            word.bytes().all(|byte| self.eat(byte)) && self.word_ends_at(self.past_continuations(self.position()));
        if !found {
            self.seek(start);
        }
        found
    }

    pub fn expect_word(&mut self, word: &str, problem: &'static str) -> Parsed {
        if self.eat_word(word) { Ok(()) } else { self.fail(problem) }
    }
}
