//! Tokens, and how sqlparser is given them.

use alloc::{borrow::ToOwned, string::String};

use sqlparser::{
    keywords::{ALL_KEYWORDS, ALL_KEYWORDS_INDEX, Keyword},
    tokenizer::{self, Location, Token as Parsed, TokenWithSpan},
};

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A name in quotes or brackets.
    Quoted,
    String,
    Number,
    Parameter,
    Operator,
    Open,
    Close,
    Comma,
    Dot,
    Semicolon,
    Comment,
    /// Text that the engine rejects, or whose meaning depends on its version or settings.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub keyword: Keyword,
    pub text: &'a str,
    pub start: u32,
}

/// The start of a token that is not in the input.
const NOWHERE: u32 = u32::MAX;

impl<'a> Token<'a> {
    /// What stands in for an operand or a table that has been read already.
    pub const BLANK: Token<'static> = Token::made_up("_", Keyword::NoKeyword);

    /// The same, for an operand that is alike for every row.
    pub const CONSTANT: Token<'static> = Token { kind: Kind::Number, ..Token::made_up("1", Keyword::NoKeyword) };

    pub const fn made_up(text: &'a str, keyword: Keyword) -> Self {
        Self { kind: Kind::Word, keyword, text, start: NOWHERE }
    }

    pub fn is_made_up(&self) -> bool {
        self.start == NOWHERE
    }

    pub fn span(&self) -> Span {
        Span::new(self.start as usize, self.end())
    }

    pub fn end(&self) -> usize {
        self.start as usize + self.text.len()
    }

    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    /// Whether it is one of these words, which single spaces separate.
    pub fn is_any(&self, words: &str) -> bool {
        self.kind == Kind::Word && is_among(self.text, words)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted)
    }

    /// The text without its quotes. Backslash escapes stay as they are.
    pub fn content(&self) -> String {
        if !matches!(self.kind, Kind::Quoted | Kind::String) {
            return self.text.to_owned();
        }
        let text = self.text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '&'));
        let width = text.strip_prefix('$').and_then(|rest| rest.find('$')).map_or(1, |tag| tag + 2);
        let inner = text.get(width..text.len().saturating_sub(width)).unwrap_or_default();
        match text.chars().next_back() {
            Some(quote) if quote != '$' && inner.contains(quote) => {
                inner.replace(&String::from_iter([quote, quote]), quote.encode_utf8(&mut [0; 4]))
            }
            _ => inner.to_owned(),
        }
    }

    pub fn for_parser(&self) -> TokenWithSpan {
        let word = |value, quote_style| Parsed::Word(tokenizer::Word { value, quote_style, keyword: self.keyword });
        let token = match self.kind {
            Kind::Word => word(self.text.to_owned(), None),
            Kind::Quoted => word(self.content(), Some('"')),
            Kind::String => Parsed::SingleQuotedString(self.content()),
            Kind::Number => Parsed::Number(self.text.to_owned(), false),
            Kind::Parameter => Parsed::Placeholder(String::new()),
            Kind::Comma => Parsed::Comma,
            Kind::Dot => Parsed::Period,
            Kind::Operator | Kind::Open | Kind::Close => symbol(self.text).unwrap_or(Parsed::Backslash),
            Kind::Semicolon | Kind::Comment | Kind::Stray => Parsed::Backslash,
        };
        // Columns of a single line carry byte offsets through the parser.
        let at = |offset: usize| Location::new(1, offset as u64);
        let span = match self.start {
            NOWHERE => tokenizer::Span::empty(),
            start => tokenizer::Span::new(at(start as usize), at(self.end())),
        };
        TokenWithSpan::new(token, span)
    }
}

/// Where in the input the parser found something, unless we made it up.
pub fn located(span: tokenizer::Span) -> Option<Span> {
    (span.start.line == 1).then(|| Span::new(span.start.column as usize, span.end.column as usize))
}

pub fn span_of(tokens: &[Token<'_>]) -> Span {
    tokens.first().zip(tokens.last()).map(|(first, last)| first.span().to(last.span())).unwrap_or_default()
}

/// Whether `word`, in any letter case, is one of `words`, which single spaces separate.
pub fn is_among(word: &str, words: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

const SLOTS: usize = 4096;
const LONGEST_KEYWORD: usize = 48;

const fn first_slot(mut word: &[u8]) -> usize {
    let mut hash = 0_usize;
    while let [byte, rest @ ..] = word {
        (hash, word) = (hash.wrapping_mul(31).wrapping_add((*byte | 0x20) as usize), rest);
    }
    hash % SLOTS
}

/// sqlparser's keywords as a hash table that holds no pointers, and so costs nothing at start-up.
struct Keywords {
    /// Positions in `entries`, or `u16::MAX` for none.
    slots: [u16; SLOTS],
    entries: [(Keyword, u8, [u8; LONGEST_KEYWORD]); ALL_KEYWORDS.len()],
}

#[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
static KEYWORDS: Keywords = {
    let entries = [(Keyword::NoKeyword, 0, [0; LONGEST_KEYWORD]); ALL_KEYWORDS.len()];
    let (mut table, mut index) = (Keywords { slots: [u16::MAX; SLOTS], entries }, 0);
    while index < ALL_KEYWORDS.len() {
        let word = ALL_KEYWORDS[index].as_bytes();
        let (mut slot, mut text) = (first_slot(word), [0; LONGEST_KEYWORD]);
        while table.slots[slot] != u16::MAX {
            slot = (slot + 1) % SLOTS;
        }
        text.split_at_mut(word.len()).0.copy_from_slice(word);
        (table.slots[slot], table.entries[index]) = (index as u16, (ALL_KEYWORDS_INDEX[index], word.len() as u8, text));
        index += 1;
    }
    table
};

pub fn keyword(word: &str) -> Keyword {
    let slots = (first_slot(word.as_bytes())..).map_while(|slot| KEYWORDS.slots.get(slot % SLOTS));
    let mut candidates = slots.map_while(|index| KEYWORDS.entries.get(usize::from(*index)));
    let found = candidates.find(|(_, length, text)| {
        text.get(..usize::from(*length)).is_some_and(|text| text.eq_ignore_ascii_case(word.as_bytes()))
    });
    found.map_or(Keyword::NoKeyword, |(keyword, ..)| *keyword)
}

/// Operators that differ only in what they compute share one token, so that every grammar takes them.
pub fn symbol(text: &str) -> Option<Parsed> {
    Some(match text {
        "(" => Parsed::LParen,
        ")" => Parsed::RParen,
        "[" => Parsed::LBracket,
        "]" => Parsed::RBracket,
        "{" => Parsed::LBrace,
        "}" => Parsed::RBrace,
        "=" | "==" | "<=>" => Parsed::Eq,
        "<>" | "!=" => Parsed::Neq,
        "<" => Parsed::Lt,
        ">" => Parsed::Gt,
        "<=" | "!>" | "~~" | "~~*" | "~*" => Parsed::LtEq,
        ">=" | "!<" | "!~" | "!~*" | "!~~" => Parsed::GtEq,
        "+" => Parsed::Plus,
        "-" | "@" | "|/" | "||/" | "!" | "!!" => Parsed::Minus,
        "~" => Parsed::Tilde,
        "*" => Parsed::Mul,
        "/" | "//" | "%" | "^" | "**" => Parsed::Div,
        ":" => Parsed::Colon,
        "::" => Parsed::DoubleColon,
        ":=" => Parsed::Assignment,
        "=>" => Parsed::RArrow,
        "->" => Parsed::Arrow,
        ">>" => Parsed::ShiftRight,
        "|>" => Parsed::VerticalBarRightAngleBracket,
        "||" | "|" | "&" | "&&" | "<<" | "<<=" | ">>=" | "->>" | "#" | "#>" | "#>>" | "#-" | "@>" | "<@" | "@@"
        | "@?" | "?" | "?|" | "?&" | "<->" | "<#>" | "^@" | "&<" | "&>" | "-|-" | "~=" => Parsed::StringConcat,
        _ => return None,
    })
}
