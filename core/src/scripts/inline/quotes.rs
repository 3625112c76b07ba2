//! Strings: where they end, what is interpolated into them, and their escapes.

use bumpalo::{Bump, collections::String};

use super::{
    Language::{self, JavaScript, Perl, Python, Ruby},
    tokens::Tokens,
};
use crate::{
    scan,
    scripts::cursor::{Cursor, is_word},
    text::{Hole, Text},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Escapes {
    None,
    /// Only the delimiters and the backslash itself.
    Delimiters,
    All,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Quote {
    pub open: u8,
    pub close: u8,
    /// How many nested pairs of the delimiters are open.
    pub depth: u32,
    pub escapes: Escapes,
    pub is_triple: bool,
    pub is_one_line: bool,
    pub interpolates: bool,
    /// The text is a shell command.
    pub runs: bool,
}

/// What ends a run of literal text.
pub enum Stop<'a> {
    End,
    /// An expression, up to the matching `}`.
    Code,
    /// The first of two braces that stand for one.
    Brace,
    Variable(&'a str),
    /// Perl's `$name{key}` or `$name[key]`.
    Element(&'a str, &'a str),
}

impl Quote {
    pub fn new(open: u8) -> Self {
        let close = match open {
            b'(' => b')',
            b'[' => b']',
            b'{' => b'}',
            b'<' => b'>',
            same => same,
        };
        let escapes = Escapes::All;
        Self { open, close, depth: 0, escapes, is_triple: false, is_one_line: false, interpolates: false, runs: false }
    }

    pub fn decode<'a>(self, arena: &'a Bump, raw: &'a str, language: Language) -> Text<'a> {
        if self.escapes == Escapes::None || scan::find_byte(raw.as_bytes(), 0, b'\\').is_none() {
            return Text::new(raw);
        }
        let (mut text, mut cursor) = (String::with_capacity_in(raw.len(), arena), Cursor::new(raw));
        loop {
            text.push_str(cursor.up_to(b'\\'));
            let (Some(_), Some(next)) = (cursor.take(), cursor.peek()) else { return Text::new(text.into_bump_str()) };
            if next == b'\\' || next == self.open || next == self.close {
                text.extend(cursor.take().map(char::from));
            } else if self.escapes == Escapes::Delimiters {
                text.push('\\');
            } else if !cursor.eat(b'\n') && !cursor.eat_text("\r\n") {
                match escape(&mut cursor) {
                    Some(c) if c != '\0' && Hole::of(c).is_none() => text.push(c),
                    Some(_) => text.push_str(Hole::Unknown.raw()),
                    None if language == Python && !matches!(next, b'"' | b'\'') => text.push('\\'),
                    None => {}
                }
            }
        }
    }
}

/// The character that the text after a backslash stands for, if it is an escape. NUL stands for one that we leave.
fn escape(cursor: &mut Cursor<'_>) -> Option<char> {
    let (skipped, radix, most) = match cursor.rest() {
        [b'x' | b'u', b'{', ..] => (2, 16, 6),
        [b'x', ..] => (1, 16, 2),
        [b'u', ..] => (1, 16, 4),
        [b'U', ..] => (1, 16, 8),
        [b'0'..=b'7', ..] => (0, 8, 3),
        [letter @ (b'n' | b't' | b'r' | b'a' | b'b' | b'f' | b'v' | b'N'), ..] => {
            cursor.at += 1;
            return Some(match letter {
                b'n' => '\n',
                b't' => '\t',
                b'r' => '\r',
                _ => '\0',
            });
        }
        _ => return None,
    };
    cursor.at += skipped;
    let start = cursor.at;
    cursor.at += cursor.rest().iter().take(most).take_while(|digit| char::from(**digit).is_digit(radix)).count();
    let code = u32::from_str_radix(cursor.since(start), radix).ok();
    if skipped == 2 {
        cursor.eat(b'}');
    }
    Some(code.and_then(char::from_u32).unwrap_or('\0'))
}

impl<'a> Tokens<'a> {
    /// The literal text, not yet decoded, up to the string's end or the next interpolation.
    pub fn piece(&mut self, quote: &mut Quote) -> (&'a str, Stop<'a>) {
        let (start, Quote { open, close, .. }) = (self.cursor.at, *quote);
        let (first, second) = match self.language {
            _ if !quote.interpolates => (close, close),
            Python => (b'{', b'}'),
            JavaScript | Perl => (b'$', b'$'),
            Ruby => (b'#', b'#'),
        };
        let marks = [open, close, b'\\', first, second, if quote.is_one_line { b'\n' } else { close }];
        loop {
            let rest = self.cursor.rest();
            let select = |block: scan::Block| marks.iter().fold(0, |found, mark| found | block.equal(*mark));
            self.cursor.at +=
                scan::find(rest, 0, select, |_, byte| marks.iter().fold(false, |found, mark| found | (*mark == byte)))
                    .unwrap_or(rest.len());
            let text = self.cursor.since(start);
            let Some(byte) = self.cursor.take() else { return (text, Stop::End) };
            match (byte, self.cursor.rest()) {
                // A backslash does not hide the brace of an f-string.
                (b'\\', [b'{' | b'}', ..]) if self.language == Python => {}
                (b'\\', _) => _ = self.cursor.eat_text("\r\n") || self.cursor.take().is_some(),
                (b'\n', _) => return (text, Stop::End),
                (_, rest) if quote.is_triple && byte == close && rest.starts_with(&[close, close]) => {
                    self.cursor.at += 2;
                    return (text, Stop::End);
                }
                _ if quote.is_triple && byte == close => {}
                _ if byte == close && quote.depth == 0 => return (text, Stop::End),
                _ if byte == close => quote.depth -= 1,
                _ if byte == open => quote.depth += 1,
                (b'{' | b'}', [next, ..]) if *next == byte => {
                    let text = self.cursor.since(start);
                    self.cursor.at += 1;
                    return (text, Stop::Brace);
                }
                (b'{', _) => return (text, Stop::Code),
                (b'$', [next, ..]) if self.language == Perl && (is_word(*next) || *next == b'{') => {
                    return (text, self.perl_variable());
                }
                (b'$' | b'#', [b'{', ..]) => {
                    self.cursor.at += 1;
                    return (text, Stop::Code);
                }
                _ => {}
            }
        }
    }

    /// The name comes without its sigil.
    fn perl_variable(&mut self) -> Stop<'a> {
        let is_braced = self.cursor.eat(b'{');
        let name = self.cursor.word();
        if is_braced {
            self.cursor.eat(b'}');
        } else if self.cursor.eat(b'{') || self.cursor.eat(b'[') {
            let key = self.cursor.take_while(|byte| is_word(byte) || matches!(byte, b'$' | b'\''));
            let _ = self.cursor.eat(b'}') || self.cursor.eat(b']');
            return Stop::Element(name, key.trim_matches('\''));
        }
        Stop::Variable(name)
    }

    /// Passes over the format of an f-string's field, up to the field's `}`.
    pub fn skip_format(&mut self) {
        let mut depth = 0_usize;
        while let Some(byte) = self.cursor.peek().filter(|byte| *byte != b'}' || depth > 0) {
            match byte {
                b'{' => depth += 1,
                b'}' => depth -= 1,
                _ => {}
            }
            self.cursor.at += 1;
        }
    }
}
