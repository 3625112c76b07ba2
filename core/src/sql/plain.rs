//! Recognises plain selects, joins and values without building a tree. They are most of what agents send, and what a
//! huge statement repeats. Whatever this does not recognise goes to sqlparser.

use alloc::vec::Vec;

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Dialect, Found, functions,
    names::Name,
    token::{Kind, Token},
};

/// Levels of brackets and CASE in a plain value.
const DEEPEST: u32 = 6;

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

/// Whether the tokens are exactly one plain `piece`. If so, its tables and unknown functions are added to `found`.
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

/// A word that starts no clause or statement for any engine.
fn is_name(token: &Token<'_>) -> bool {
    token.kind == Kind::Word
        && matches!(
            token.keyword,
            K::NoKeyword
                | K::ID
                | K::NAME
                | K::VALUE
                | K::TYPE
                | K::STATUS
                | K::DATE
                | K::TIME
                | K::YEAR
                | K::MONTH
                | K::WEEK
                | K::DAY
                | K::COUNT
                | K::RANK
                | K::REGION
                | K::LOCATION
                | K::DATA
                | K::TEXT
                | K::PUBLIC
        )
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

    fn skip_text(&mut self, text: &str) -> bool {
        self.take(|token| token.text == text).is_some()
    }

    fn value(&mut self, depth: u32) -> Option<()> {
        (depth <= DEEPEST).then_some(())?;
        loop {
            _ = self.skip(K::NOT) || self.skip_text("-");
            self.operand(depth)?;
            while self.skip_text("::") {
                self.type_name()?;
            }
            if self.skip(K::IS) {
                self.skip(K::NOT);
                self.take(|word| word.keyword == K::NULL)?;
            }
            let is_negated = self.skip(K::NOT);
            if self.skip(K::IN) {
                // Without brackets, SQLite takes a table.
                self.rest.first().filter(|open| open.text == "(")?;
                continue;
            }
            let is_operator = |token: &Token<'_>| {
                matches!(token.keyword, K::LIKE | K::ILIKE | K::BETWEEN)
                    || (!is_negated && matches!(token.keyword, K::AND | K::OR))
                    || (!is_negated
                        && matches!(
                            token.text,
                            "=" | "<" | ">" | "<>" | "!=" | "<=" | ">=" | "+" | "-" | "*" | "/" | "||"
                        ))
            };
            if self.take(is_operator).is_none() {
                return (!is_negated).then_some(());
            }
        }
    }

    fn type_name(&mut self) -> Option<()> {
        let names =
            "text int integer bigint numeric decimal float float64 real date timestamp timestamptz uuid json jsonb";
        self.take(|name| name.is_any(names)).map(|_| ())
    }

    fn operand(&mut self, depth: u32) -> Option<()> {
        let first = self.take(|_| true)?;
        let has_arguments = self.rest.first().is_some_and(|next| next.text == "(");
        match (first.kind, first.keyword) {
            (Kind::Number | Kind::String | Kind::Parameter, _) | (_, K::NULL | K::TRUE | K::FALSE) => Some(()),
            (Kind::Open, _) if first.text == "(" => self.list(depth),
            // What is left of a subquery that has been read.
            (_, K::SELECT) if first.is_made_up() => {
                self.take(|value| value.is_made_up() && value.text != "*").map(|_| ())
            }
            (_, K::CASE) => self.case(depth),
            (_, K::INTERVAL) if !has_arguments => {
                self.take(|amount| matches!(amount.kind, Kind::String | Kind::Number))?;
                self.take(|unit| matches!(unit.keyword, K::YEAR | K::MONTH | K::WEEK | K::DAY | K::HOUR));
                Some(())
            }
            (Kind::Word, _) if has_arguments => self.call(first, depth),
            (_, K::CURRENT_DATE | K::CURRENT_TIME | K::CURRENT_TIMESTAMP) => Some(()),
            _ if is_name(first) || first.kind == Kind::Quoted => {
                if self.skip_kind(Kind::Dot) {
                    let dialect = self.dialect;
                    self.take(|field| {
                        field.kind == Kind::Word && functions::act_of_field(dialect, field.text).is_none()
                    })?;
                }
                Some(())
            }
            _ => None,
        }
    }

    fn call(&mut self, name: &Token<'_>, depth: u32) -> Option<()> {
        if functions::is_harmless(self.dialect, name.text) {
            self.take(|_| functions::act_of_harmless(name.text).is_none())?;
        } else {
            let is_unknown = name.keyword == K::NoKeyword && functions::act_of(self.dialect, name.text).is_none();
            self.take(|_| is_unknown)?;
            let is_exact = Name::is_always_exact(self.dialect);
            self.found.push(Found { is_exact, ..Found::new(Act::UnknownFunction, name.text, name.span()) });
        }
        if name.keyword == K::CAST {
            self.value(depth + 1)?;
            self.take(|word| word.keyword == K::AS)?;
            self.type_name()?;
        } else if !self.skip_text("*") && self.rest.first()?.text != ")" {
            self.skip(K::DISTINCT);
            return self.list(depth);
        }
        self.skip_text(")").then_some(())
    }

    fn case(&mut self, depth: u32) -> Option<()> {
        self.take(|word| word.keyword == K::WHEN)?;
        loop {
            self.value(depth + 1)?;
            if self.take(|word| matches!(word.keyword, K::WHEN | K::THEN | K::ELSE | K::END))?.keyword == K::END {
                return Some(());
            }
        }
    }

    /// What follows an opening bracket.
    fn list(&mut self, depth: u32) -> Option<()> {
        loop {
            self.value(depth + 1)?;
            if !self.skip_kind(Kind::Comma) {
                return self.skip_text(")").then_some(());
            }
        }
    }

    fn item(&mut self) -> Option<()> {
        if !self.skip_text("*") {
            self.value(0)?;
            if self.skip(K::AS) {
                self.take(is_name)?;
            }
        }
        Some(())
    }

    fn table(&mut self) -> Option<()> {
        let start = self.rest;
        if let [open, select, value, close, rest @ ..] = start
            && (open.text, close.text) == ("(", ")")
            && select.keyword == K::SELECT
            && value.is_made_up()
        {
            self.rest = rest;
        } else {
            let first = self.take(is_name)?;
            let last = if self.skip_kind(Kind::Dot) { self.take(is_name)? } else { first };
            let text = if first.start == last.start { first.text.into() } else { [first.text, last.text].join(".") };
            let is_file = self.dialect.may_be(Dialect::Duckdb) && functions::is_file_name(&text);
            if is_file
                || first.is("dual")
                || first.is_made_up()
                || functions::act_of_table(self.dialect, last.text).is_some()
            {
                return None;
            }
            let is_exact = Name::is_always_exact(self.dialect);
            self.found.push(Found { is_exact, ..Found::new(Act::Read, text, first.span().to(last.span())) });
        }
        let needs_alias = self.skip(K::AS);
        (self.take(is_name).is_some() || !needs_alias).then_some(())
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

    /// One or more of `part`, with commas between them.
    fn several(&mut self, part: impl Fn(&mut Self) -> Option<()>) -> Option<()> {
        part(self)?;
        while self.skip_kind(Kind::Comma) {
            part(self)?;
        }
        Some(())
    }

    fn select(&mut self) -> Option<()> {
        self.take(|word| word.keyword == K::SELECT)?;
        self.skip(K::DISTINCT);
        self.several(Self::item)?;
        if self.skip(K::FROM) {
            self.several(Self::table)?;
            while matches!(self.rest, [word, ..] if matches!(word.keyword, K::JOIN | K::LEFT | K::RIGHT | K::INNER | K::CROSS))
            {
                self.join()?;
            }
        }
        for clause in [K::WHERE, K::GROUP, K::HAVING, K::ORDER, K::LIMIT, K::OFFSET] {
            match clause {
                _ if !self.skip(clause) => {}
                K::GROUP | K::ORDER => self.skip(K::BY).then(|| self.several(Self::sort_key))??,
                _ => self.value(0)?,
            }
        }
        Some(())
    }

    fn sort_key(&mut self) -> Option<()> {
        self.value(0)?;
        _ = self.skip(K::ASC) || self.skip(K::DESC);
        (!self.skip(K::NULLS) || self.skip(K::FIRST) || self.skip(K::LAST)).then_some(())
    }
}
