//! Recognises the plainest pieces without building a tree: the rows, terms, joins and selects that a huge statement
//! repeats. Whatever this does not recognise goes to sqlparser.

use alloc::vec::Vec;

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Dialect, Found, functions,
    names::Name,
    token::{Kind, Token},
};

/// Levels of brackets in a plain value.
const DEEPEST: u32 = 3;

struct Plain<'t, 'a> {
    rest: &'t [Token<'a>],
    dialect: Dialect,
    found: &'t mut Vec<Found>,
}

pub enum Piece {
    Value,
    /// An item of a select list, or a row of VALUES.
    Item,
    Join,
    Select,
}

/// Whether the tokens are exactly one plain `piece`. If so, its tables are added to `found`.
pub fn read(piece: Piece, tokens: &[Token<'_>], dialect: Dialect, found: &mut Vec<Found>) -> bool {
    let first_found = found.len();
    let mut plain = Plain { rest: tokens, dialect, found };
    let outcome = match piece {
        Piece::Value => plain.value(0),
        Piece::Item => plain.item(),
        Piece::Join => plain.join(),
        Piece::Select => plain.select(),
    };
    let is_plain = outcome.is_some() && plain.rest.is_empty();
    if !is_plain {
        found.truncate(first_found);
    }
    is_plain
}

/// A word that cannot start a clause.
fn is_name(token: &Token<'_>) -> bool {
    token.kind == Kind::Word && matches!(token.keyword, K::NoKeyword | K::ID | K::NAME)
}

impl<'t, 'a> Plain<'t, 'a> {
    fn take(&mut self, is_wanted: impl Fn(&Token<'a>) -> bool) -> Option<&'t Token<'a>> {
        let (first, rest) = self.rest.split_first().filter(|(first, _)| is_wanted(first))?;
        self.rest = rest;
        Some(first)
    }

    fn skip(&mut self, keyword: K) -> bool {
        self.take(|token| token.keyword == keyword).is_some()
    }

    fn skip_kind(&mut self, kind: Kind) -> bool {
        self.take(|token| token.kind == kind).is_some()
    }

    fn value(&mut self, depth: u32) -> Option<()> {
        loop {
            self.take(|sign| sign.text == "-");
            self.operand(depth)?;
            if self.take(|cast| cast.text == "::").is_some() {
                self.take(|name| name.is_any("text int bigint numeric date timestamp timestamptz uuid json jsonb"))?;
            }
            let is_operator = |token: &Token<'_>| {
                matches!(token.keyword, K::AND | K::OR)
                    || matches!(token.text, "=" | "<" | ">" | "<>" | "!=" | "<=" | ">=" | "+" | "-" | "*" | "/" | "||")
            };
            if self.take(is_operator).is_none() {
                return Some(());
            }
        }
    }

    fn operand(&mut self, depth: u32) -> Option<()> {
        let first = self.take(|_| true)?;
        let has_arguments = self.rest.first().is_some_and(|next| next.text == "(");
        match first.kind {
            Kind::Number | Kind::String | Kind::Parameter => Some(()),
            Kind::Open if first.text == "(" => self.list(depth),
            Kind::Word if matches!(first.keyword, K::NULL | K::TRUE | K::FALSE) => Some(()),
            Kind::Word if has_arguments && is_name(first) => {
                let is_harmless = functions::is_harmless(self.dialect, first.text);
                self.take(|_| is_harmless && functions::act_of_harmless(first.text).is_none())?;
                if self.take(|close| close.text == ")").is_some() { Some(()) } else { self.list(depth) }
            }
            _ if is_name(first) || first.kind == Kind::Quoted => {
                if self.skip_kind(Kind::Dot) {
                    let dialect = self.dialect;
                    self.take(|field| field.kind == Kind::Word && functions::act_of_field(dialect, field.text).is_none())?;
                }
                Some(())
            }
            _ => None,
        }
    }

    /// What follows an opening bracket.
    fn list(&mut self, depth: u32) -> Option<()> {
        loop {
            (depth < DEEPEST).then(|| self.value(depth + 1))??;
            if !self.skip_kind(Kind::Comma) {
                return self.take(|close| close.text == ")").map(|_| ());
            }
        }
    }

    fn item(&mut self) -> Option<()> {
        if self.take(|star| star.text == "*").is_none() {
            self.value(0)?;
            if self.skip(K::AS) {
                self.take(is_name)?;
            }
        }
        Some(())
    }

    fn table(&mut self) -> Option<()> {
        let name = self.take(is_name).filter(|name| functions::act_of_table(self.dialect, name.text).is_none())?;
        if self.skip(K::AS) {
            self.take(is_name)?;
        } else {
            self.take(is_name);
        }
        // Our own blank has no place in the input.
        if name.start != Token::BLANK.start {
            let is_exact = Name::is_always_exact(self.dialect);
            self.found.push(Found { is_exact, ..Found::new(Act::Read, name.text, name.span()) });
        }
        Some(())
    }

    fn join(&mut self) -> Option<()> {
        while self.take(|word| matches!(word.keyword, K::LEFT | K::RIGHT | K::INNER | K::OUTER | K::CROSS)).is_some() {}
        self.take(|word| word.keyword == K::JOIN)?;
        self.table()?;
        if self.skip(K::ON) {
            self.value(0)?;
        } else if self.skip(K::USING) {
            self.take(|open| open.text == "(")?;
            self.list(0)?;
        }
        Some(())
    }

    fn select(&mut self) -> Option<()> {
        self.take(|word| word.keyword == K::SELECT)?;
        self.item()?;
        while self.skip_kind(Kind::Comma) {
            self.item()?;
        }
        if self.skip(K::FROM) {
            self.table()?;
        }
        if self.skip(K::WHERE) { self.value(0) } else { Some(()) }
    }
}
