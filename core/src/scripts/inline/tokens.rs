//! The tokens of all four languages. Comments and regular expressions are passed over here.

use super::{
    Language::{self, JavaScript, Perl, Python, Ruby},
    quotes::{Escapes, Quote},
};
use crate::scripts::cursor::{Cursor, is_word};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Number(usize),
    Symbol(&'a str),
    /// The start of a string, whose pieces follow.
    Quote(Quote),
    /// A string with nothing to decode.
    Literal(&'a str),
    /// `qw(a b)` or `%w[a b]`.
    Words(&'a str),
    /// A value of no interest, such as a regular expression.
    Opaque,
    /// A line break, and the indentation of the next line that holds code.
    Line(usize),
}

#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    pub cursor: Cursor<'a>,
    pub language: Language,
    /// Where code goes on after the heredocs that this line has opened.
    after_heredocs: Option<usize>,
    /// The next word is a member, whatever else it could start.
    follows_dot: bool,
}

static NAME_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0);
    #[expect(clippy::indexing_slicing, reason = "evaluated while compiling")]
    while byte < 128 {
        table[byte as usize] = is_word(byte);
        byte += 1;
    }
    table
};

#[inline]
fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES.get(usize::from(byte)) == Some(&true)
}

impl<'a> Tokens<'a> {
    pub fn new(code: &'a str, language: Language) -> Self {
        let mut cursor = Cursor::new(code);
        cursor.eat_text("\u{feff}");
        if cursor.eat_text("#!") {
            cursor.line();
        }
        Self { cursor, language, after_heredocs: None, follows_dot: false }
    }

    /// `wants_value` says that an operand may start here, which decides what `/`, `%` and `<<` are.
    #[inline(never)]
    pub fn next(&mut self, wants_value: bool) -> Option<Token<'a>> {
        self.next_in_line(wants_value)
    }

    /// [`next`](Self::next) for the main loop, which gains from knowing the kind of token without a second look.
    #[inline(always)]
    pub fn next_in_line(&mut self, wants_value: bool) -> Option<Token<'a>> {
        self.cursor.skip(|byte| byte == b' ');
        let mut first = self.cursor.peek()?;
        if matches!(first, ..b' ' | b'\\' | b'#' | b'/') || (first == b'=' && self.language.is_perlish()) {
            if let Some(indent) = self.skip_space() {
                return Some(Token::Line(indent));
            }
            first = self.cursor.peek()?;
        }
        let follows_dot = core::mem::take(&mut self.follows_dot);
        match first {
            b'0'..=b'9' => Some(self.number()),
            _ if is_name_byte(first) => self.word(follows_dot),
            b'$' if self.language == JavaScript => self.word(follows_dot),
            b'(' => self.one_byte("("),
            b')' => self.one_byte(")"),
            b'[' => self.one_byte("["),
            b']' => self.one_byte("]"),
            b'{' => self.one_byte("{"),
            b'}' => self.one_byte("}"),
            b',' => self.one_byte(","),
            b';' => self.one_byte(";"),
            b'.' | b'=' => Some(self.symbol()),
            _ => self.quote_or_symbol(wants_value),
        }
    }

    #[inline(always)]
    fn one_byte(&mut self, symbol: &'static str) -> Option<Token<'a>> {
        self.cursor.at += 1;
        Some(Token::Symbol(symbol))
    }

    #[inline(never)]
    fn number(&mut self) -> Token<'a> {
        self.cursor.word().parse().map_or(Token::Opaque, Token::Number)
    }

    #[inline(never)]
    fn quote_or_symbol(&mut self, wants_value: bool) -> Option<Token<'a>> {
        let start = self.cursor.at;
        Some(match (self.cursor.rest(), self.language) {
            ([b'"' | b'\'', ..], _) | ([b'`', ..], JavaScript | Perl | Ruby) => Token::Quote(self.plain_quote("")),
            ([b'$' | b'@', ..], Perl | Ruby) => self.variable(),
            ([b'%', next, ..], Perl) if wants_value && is_word(*next) => self.variable(),
            ([b'/', ..], JavaScript | Perl | Ruby) if wants_value => self.regex(),
            ([b'%', kind, open, ..], Ruby)
                if wants_value && b"qQwWxriI".contains(kind) && open.is_ascii_punctuation() =>
            {
                self.cursor.at += 2;
                self.quote_like(self.cursor.since(start))?
            }
            ([b'%', b'(' | b'[' | b'{', ..], Ruby) if wants_value => {
                self.cursor.at += 1;
                self.quote_like("%Q")?
            }
            ([b'?', b'"' | b'\'' | b'`' | b'#' | b'/', ..], Ruby) if wants_value => {
                self.cursor.at += 2;
                Token::Opaque
            }
            ([b':', b'a'..=b'z', ..], Ruby) if wants_value => {
                self.cursor.at += 1;
                Token::Literal(self.cursor.word())
            }
            ([b'<', b'<', b'~' | b'-' | b'A'..=b'Z' | b'"' | b'\'', ..], Perl | Ruby) if wants_value => self.heredoc(),
            _ => self.symbol(),
        })
    }

    /// Passes over blanks and comments. If a line ends among them, returns the next one's indentation.
    #[inline(never)]
    fn skip_space(&mut self) -> Option<usize> {
        let mut line_start = None;
        loop {
            match (self.cursor.rest(), self.language) {
                ([b' ', ..], _) => self.cursor.skip(|byte| byte == b' '),
                ([b'\t' | b'\r' | 0x0c, ..], _) => self.cursor.at += 1,
                ([b'\n', ..], _) => {
                    self.cursor.at = self.after_heredocs.take().unwrap_or(0).max(self.cursor.at + 1);
                    line_start = Some(self.cursor.at);
                }
                ([b'\\', b'\n', ..], _) => self.cursor.at += 2,
                ([b'\\', b'\r', b'\n', ..], _) => self.cursor.at += 3,
                ([b'#', ..], Python | Perl | Ruby) | ([b'/', b'/', ..], JavaScript) => _ = self.cursor.line(),
                ([b'/', b'*', ..], JavaScript) => {
                    self.cursor.at += 2;
                    self.cursor.skip_past("*/");
                }
                ([b'=', b'a'..=b'z', ..], Perl | Ruby) if line_start.unwrap_or(0) == self.cursor.at => {
                    self.cursor.skip_past(if self.language == Perl { "\n=cut" } else { "\n=end" });
                }
                _ => return line_start.map(|start| self.cursor.at - start),
            }
        }
    }

    #[inline(always)]
    fn word(&mut self, follows_dot: bool) -> Option<Token<'a>> {
        let start = self.cursor.at;
        self.cursor.skip(is_name_byte);
        if self.language.is_perlish() || matches!(self.cursor.peek(), Some(b'"' | b'\'' | b'$')) {
            return self.rest_of_word(start, follows_dot);
        }
        Some(Token::Name(self.cursor.since(start)))
    }

    /// Goes on with a word that may hold more than letters, or start a string.
    #[inline(never)]
    fn rest_of_word(&mut self, start: usize, follows_dot: bool) -> Option<Token<'a>> {
        let language = self.language;
        self.cursor.skip(|byte| is_name_byte(byte) || (byte == b'$' && language == JavaScript));
        while language == Perl && self.cursor.eat_text("::") {
            self.cursor.word();
        }
        let word = self.cursor.since(start);
        match (self.cursor.rest(), language) {
            ([b'"' | b'\'', ..], Python)
                if word.len() <= 2 && word.bytes().all(|byte| b"rRbBfFuUtT".contains(&byte)) =>
            {
                return Some(Token::Quote(self.plain_quote(word)));
            }
            (_, Perl | Ruby) if matches!(word, "__END__" | "__DATA__") => return None,
            ([b'?' | b'!', next, ..], Ruby) if *next != b'=' => self.cursor.at += 1,
            (rest, Perl)
                if !follows_dot && matches!(word, "q" | "qq" | "qw" | "qx" | "qr" | "m" | "s" | "tr" | "y") =>
            {
                let rest = rest.trim_ascii_start();
                if rest.first().is_some_and(|open| open.is_ascii_punctuation() && !b"=;)}".contains(open)) {
                    self.cursor.skip_whitespace();
                    return self.quote_like(word);
                }
            }
            _ => {}
        }
        Some(Token::Name(self.cursor.since(start)))
    }

    /// A name with its sigil, or a punctuation variable such as `$'` or `$#`.
    fn variable(&mut self) -> Token<'a> {
        let start = self.cursor.at;
        let is_scalar = self.cursor.take() == Some(b'$');
        if self.cursor.word().is_empty()
            && is_scalar
            && self.cursor.peek().is_some_and(|next| b"\"'`#/;,.".contains(&next))
        {
            self.cursor.at += 1;
        }
        Token::Name(self.cursor.since(start))
    }

    fn symbol(&mut self) -> Token<'a> {
        let start = self.cursor.at;
        self.cursor.at += match (self.cursor.rest(), self.language) {
            ([b'.', b'.', b'.', ..] | [b'=' | b'!', b'=', b'=', ..], _) => 3,
            ([b'=', b'=' | b'>' | b'~', ..] | [b'-', b'>', ..] | [b'.', b'.', ..], _)
            | ([b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'.' | b'|' | b'&' | b'%', b'=', ..], _)
            | ([b':', b'=', ..], Python)
            | ([b'?', b'.' | b'?', ..], JavaScript)
            | ([b':', b':', ..] | [b'&', b'.', ..], Ruby)
            | ([b'|', b'|', ..] | [b'&', b'&', ..] | [b'*', b'*', ..] | [b'/', b'/', ..], _)
            | ([b'+', b'+', ..] | [b'-', b'-', ..] | [b'<', b'<', ..], _) => 2,
            _ => 1,
        };
        let symbol = match (self.cursor.since(start), self.language) {
            (".", Perl) => "+",
            (".=", Perl) => "+=",
            ("->", Perl) | ("?." | "&." | "::", _) => ".",
            (symbol, _) => symbol,
        };
        self.follows_dot = symbol == ".";
        Token::Symbol(symbol)
    }

    fn regex(&mut self) -> Token<'a> {
        self.cursor.at += 1;
        if self.language == JavaScript {
            self.cursor.regex(b'/', |class| class.until(b']').map(drop));
        } else {
            self.cursor.until(b'/');
        }
        self.cursor.word();
        Token::Opaque
    }

    fn plain_quote(&mut self, prefix: &str) -> Quote {
        let close = self.cursor.take().unwrap_or(b'"');
        let has = |letters: &[u8]| prefix.bytes().any(|letter| letters.contains(&letter));
        let quote = Quote::new(close);
        match self.language {
            Python => {
                let is_triple = self.cursor.rest().starts_with(&[close, close]);
                self.cursor.at += if is_triple { 2 } else { 0 };
                let escapes = if has(b"rR") { Escapes::None } else { Escapes::All };
                Quote { is_triple, is_one_line: !is_triple, escapes, interpolates: has(b"fFtT"), ..quote }
            }
            JavaScript => Quote { is_one_line: close != b'`', interpolates: close == b'`', ..quote },
            Perl | Ruby if close == b'\'' => Quote { escapes: Escapes::Delimiters, ..quote },
            Perl | Ruby => Quote { interpolates: true, runs: close == b'`', ..quote },
        }
    }

    /// What follows Perl's `q`, `s` and the like, or Ruby's `%q`.
    fn quote_like(&mut self, kind: &str) -> Option<Token<'a>> {
        let quote = Quote::new(self.cursor.take()?);
        match kind {
            "q" | "%q" => return Some(Token::Quote(Quote { escapes: Escapes::Delimiters, ..quote })),
            "qq" | "%Q" => return Some(Token::Quote(Quote { interpolates: true, ..quote })),
            "qx" | "%x" => return Some(Token::Quote(Quote { interpolates: true, runs: true, ..quote })),
            "qw" | "%w" | "%W" => return Some(Token::Words(self.piece(&mut { quote }).0)),
            _ => _ = self.piece(&mut { quote }),
        }
        if matches!(kind, "s" | "tr" | "y") {
            let mut second = quote;
            if quote.open != quote.close {
                self.cursor.skip_whitespace();
                second = Quote::new(self.cursor.take()?);
            }
            self.piece(&mut second);
        }
        self.cursor.word();
        Some(Token::Opaque)
    }

    fn heredoc(&mut self) -> Token<'a> {
        self.cursor.at += 2;
        let _ = self.cursor.eat(b'~') || self.cursor.eat(b'-');
        let quote = self.cursor.peek().filter(|quote| matches!(quote, b'"' | b'\''));
        let end = match quote {
            Some(quote) => self.cursor.take().and_then(|_| self.cursor.until(quote)).unwrap_or_default(),
            None => self.cursor.word(),
        };
        let mut body = self.cursor;
        match self.after_heredocs {
            Some(at) => body.at = at,
            None => body.skip_past("\n"),
        }
        let (start, mut text) = (body.at, "");
        while body.peek().is_some() && body.line().trim() != end {
            body.eat(b'\n');
            text = body.since(start);
        }
        body.eat(b'\n');
        self.after_heredocs = Some(body.at);
        let is_plain = quote == Some(b'\'') || !(text.contains(['\\', '$', '@']) || text.contains("#{"));
        if is_plain { Token::Literal(text) } else { Token::Opaque }
    }
}
