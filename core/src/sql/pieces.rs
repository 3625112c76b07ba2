//! Feeds a statement to sqlparser in pieces, each too shallow to overflow the stack.
//!
//! A subquery, a deeply nested operand or a link of a long chain is parsed and walked on its own, then replaced by a
//! blank or dropped. What does not parse on its own stays where it is, so every token is in a piece that parsed.

use alloc::vec::Vec;

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Dialect, Reader,
    plain::{self, Piece},
    shallow::is_shallow,
    token::{Kind, Token},
    tree::{self, Shape},
};
use crate::limits;

const SELECT: Token<'static> = Token::made_up("SELECT", K::SELECT);
const FROM: Token<'static> = Token::made_up("FROM", K::FROM);
const CASE: Token<'static> = Token::made_up("CASE", K::CASE);
const END: Token<'static> = Token::made_up("END", K::END);
const OPEN: Token<'static> = Token { kind: Kind::Open, ..Token::made_up("(", K::NoKeyword) };
const CLOSE: Token<'static> = Token { kind: Kind::Close, ..Token::made_up(")", K::NoKeyword) };
const STAR: Token<'static> = Token { kind: Kind::Operator, ..Token::made_up("*", K::NoKeyword) };

const MYSQL_UNITS: &str = "year_month day_hour day_minute day_second day_microsecond hour_minute hour_second \
    hour_microsecond minute_second minute_microsecond second_microsecond";

/// An operand with this many levels of brackets becomes a piece.
const OPERAND_HEIGHT: u32 = 3;
const MOST_TOKENS: usize = 20_000;
/// How many times over a statement's tokens may go to the parser, counting failed attempts.
const MOST_PASSES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Chain {
    Operators,
    List,
    Cases,
    Joins,
    Sets,
}

impl Chain {
    /// How many links stay in place before further ones become pieces.
    fn kept(self) -> u32 {
        match self {
            Self::Operators | Self::Cases => 16,
            Self::List => 64,
            Self::Joins | Self::Sets => 4,
        }
    }
}

/// What is inside one pair of brackets. Positions are in `Pieces::kept`.
#[derive(Default)]
struct Level {
    start: usize,
    first_found: usize,
    operand_start: usize,
    operand_height: u32,
    height: u32,
    is_query: bool,
    starts_with_query: bool,
    /// Whether a comma or a bracket here may bring in a table.
    in_tables: bool,
    last_union: Option<u32>,
    in_between: bool,
    /// For each chain, how many links it has had and where the last began.
    chains: [(u32, Option<usize>); 5],
}

struct Pieces<'r, 'a> {
    reader: &'r mut Reader,
    kept: Vec<Token<'a>>,
    level: Level,
    budget: usize,
}

impl Reader {
    /// Notes the effects of a query or a row change, and returns whether all of it parsed.
    pub(super) fn parse(&mut self, tokens: &[Token<'_>]) -> bool {
        let level = Level { first_found: self.found.len(), is_query: true, ..Level::default() };
        let kept = Vec::with_capacity(tokens.len().min(256) + 2);
        let mut pieces = Pieces { reader: self, kept, level, budget: MOST_PASSES * tokens.len() + MOST_TOKENS };
        let mut outer = Vec::new();
        for token in tokens {
            match token.kind {
                Kind::Open if pieces.reader.is_past_limit() => return true,
                Kind::Open if outer.len() >= limits::DEPTH as usize => {
                    self.mark(Act::TooDeep, &[*token]);
                    return false;
                }
                Kind::Open => outer.push(pieces.open(*token)),
                Kind::Close => match outer.pop() {
                    Some(parent) => {
                        if !pieces.close(*token, parent) {
                            return false;
                        }
                    }
                    None => return false,
                },
                _ => pieces.push(*token),
            }
        }
        outer.is_empty() && pieces.take(Shape::Query, &[], 0, &[]).is_some()
    }
}

impl<'a> Pieces<'_, 'a> {
    fn open(&mut self, bracket: Token<'a>) -> Level {
        // Only some of sqlparser's grammars know this hint to the planner.
        let hint = match self.kept.as_slice() {
            [.., word, last] if (word.keyword, last.keyword) == (K::AS, K::MATERIALIZED) => 1,
            [.., word, not, last] if (word.keyword, not.keyword, last.keyword) == (K::AS, K::NOT, K::MATERIALIZED) => 2,
            _ => 0,
        };
        self.kept.truncate(self.kept.len() - hint);
        let in_tables = self.level.in_tables
            && self.kept.last().is_some_and(|last| {
                matches!(last.kind, Kind::Open | Kind::Comma)
                    || matches!(
                        last.keyword,
                        K::FROM | K::JOIN | K::STRAIGHT_JOIN | K::USING | K::UPDATE | K::APPLY | K::LATERAL
                    )
            });
        self.kept.push(bracket);
        let start = self.kept.len();
        let level =
            Level { start, in_tables, operand_start: start, first_found: self.reader.found.len(), ..Level::default() };
        core::mem::replace(&mut self.level, level)
    }

    /// Returns false if the brackets hold a query that does not parse.
    fn close(&mut self, bracket: Token<'a>, parent: Level) -> bool {
        let may_be_query = self.level.is_query || self.level.starts_with_query;
        let taken = if may_be_query { self.take(Shape::Query, &[], self.level.start, &[]) } else { None };
        let is_query = taken.is_some();
        match taken.map(stand_in) {
            Some(value) if self.level.is_query => self.kept.extend([SELECT, value]),
            // The outer brackets may be a function's.
            Some(value) => self.kept.extend([OPEN, SELECT, value, CLOSE]),
            // Other first words can be a function's name, or start its arguments.
            None if self
                .kept
                .get(self.level.start)
                .is_some_and(|first| first.is_any("select with update delete merge")) =>
            {
                return false;
            }
            None => self.end_operand(),
        }
        self.reader.unions.extend(self.level.last_union.map(|union| (bracket.start, union)));
        let child = core::mem::replace(&mut self.level, parent);
        self.level.starts_with_query |= is_query && child.start == self.level.start + 1;
        self.level.operand_height = self.level.operand_height.max(if is_query { 2 } else { child.height + 1 });
        self.kept.push(bracket);
        true
    }

    fn end_operand(&mut self) {
        let is_deep = self.level.operand_height >= OPERAND_HEIGHT && !self.level.is_query && !self.level.in_tables;
        if is_deep && let Some(varies) = self.take(Shape::Expression, &[], self.level.operand_start, &[]) {
            self.kept.push(stand_in(varies));
            self.level.operand_height = 0;
        }
        self.level.height = self.level.height.max(self.level.operand_height);
        self.level.operand_height = 0;
    }

    fn push(&mut self, token: Token<'a>) {
        let last = self.kept.last().copied().unwrap_or(Token::BLANK);
        let dialect = self.reader.dialect;
        let is_first = self.kept.len() == self.level.start;
        let keyword = if last.kind == Kind::Dot { K::NoKeyword } else { token.keyword };
        match (token.kind, keyword) {
            // DuckDB takes these statements for a table, where sqlparser would see a name and its alias.
            (Kind::Word, _)
                if is_first
                    && self.level.in_tables
                    && dialect.may_be(Dialect::Duckdb)
                    && token.is_any("describe desc show summarize pivot unpivot pivot_wider pivot_longer") =>
            {
                self.level.is_query = true;
                return self.kept.extend([SELECT, STAR, FROM]);
            }
            // `TABLE t` is short for this, and sqlparser takes it in few places.
            (_, K::TABLE) if is_first || !precedes_other_table(&last) => {
                (self.level.is_query, self.level.in_tables) = (true, true);
                return self.kept.extend([SELECT, STAR, FROM]);
            }
            (_, K::SELECT | K::WITH | K::VALUES | K::INSERT | K::UPDATE | K::DELETE | K::MERGE) if is_first => {
                (self.level.is_query, self.level.in_tables) =
                    (true, matches!(keyword, K::UPDATE | K::DELETE | K::MERGE));
            }
            (_, K::UPDATE | K::DELETE | K::MERGE) if last.kind == Kind::Close => self.level.in_tables = true,
            (_, K::SELECT | K::WHERE) => self.level.in_tables = false,
            (_, K::BY) if matches!(last.keyword, K::GROUP | K::ORDER) => self.level.in_tables = false,
            // Reserved words that sqlparser does not know, and that change no effect.
            (Kind::Word, _) if dialect == Dialect::Postgres && last.kind != Kind::Dot && is_noise(&last, &token) => {
                return;
            }
            (Kind::Word, _)
                if matches!(dialect, Dialect::Postgres | Dialect::Sqlite) && token.is("isnull") && last.is_name() =>
            {
                return self.kept.extend([Token::made_up("IS", K::IS), Token::made_up("NULL", K::NULL)]);
            }
            (Kind::Word, _)
                if dialect.may_be(Dialect::Mysql)
                    && matches!(last.keyword, K::UPDATE | K::DELETE)
                    && token.is_any("low_priority quick ignore") =>
            {
                // Elsewhere these can be the table's name.
                if dialect == Dialect::Mysql {
                    return;
                }
                self.reader.mark(Act::ReadAny, &[token]);
            }
            (Kind::Operator, _) if dialect == Dialect::Mysql && matches!(token.text, "||" | "&&") => {
                return self.push(if token.text == "||" {
                    Token::made_up("OR", K::OR)
                } else {
                    Token::made_up("AND", K::AND)
                });
            }
            (Kind::Word, _) if dialect == Dialect::Mysql && token.text.contains('_') && token.is_any(MYSQL_UNITS) => {
                return self.kept.push(Token { keyword: K::DAY, ..token });
            }
            (_, K::FROM) => (self.level.is_query, self.level.in_tables) = (self.level.is_query || is_first, true),
            (_, K::DISTINCT) if is_first => self.level.operand_start += 1,
            (_, K::AS) => self.end_operand(),
            (Kind::Comma, _) => {
                self.end_operand();
                self.link(Chain::List, self.kept.len());
                self.level.operand_start = self.kept.len() + 1;
                *self.chain(Chain::Operators) = (0, None);
            }
            (_, K::BETWEEN) => self.level.in_between = true,
            (_, K::AND) if self.level.in_between => self.level.in_between = false,
            (Kind::Operator, _) if self.level.in_between => {}
            (_, K::AND | K::OR) => self.link(Chain::Operators, self.kept.len()),
            (Kind::Operator, _) if matches!(token.text, "+" | "-" | "*" | "/" | "||") && ends_operand(&last) => {
                self.link(Chain::Operators, self.kept.len());
            }
            (_, K::CASE | K::END) => self.chain(Chain::Cases).1 = None,
            (_, K::WHEN) => self.link(Chain::Cases, self.kept.len()),
            (_, K::JOIN) => {
                let is_qualifier = |token: &&Token<'_>| {
                    matches!(token.keyword, K::LEFT | K::RIGHT | K::FULL | K::INNER | K::OUTER | K::CROSS | K::NATURAL)
                };
                self.link(Chain::Joins, self.kept.len() - self.kept.iter().rev().take_while(is_qualifier).count());
            }
            (_, K::UNION | K::INTERSECT | K::EXCEPT) if last.text != "*" => {
                self.level.last_union = Some(token.start);
                self.link(Chain::Sets, self.kept.len());
            }
            _ => {}
        }
        self.kept.push(token);
    }

    fn chain(&mut self, chain: Chain) -> &mut (u32, Option<usize>) {
        let [operators, list, cases, joins, sets] = &mut self.level.chains;
        match chain {
            Chain::Operators => operators,
            Chain::List => list,
            Chain::Cases => cases,
            Chain::Joins => joins,
            Chain::Sets => sets,
        }
    }

    /// A link of `chain` begins at `start`. If the chain is long, the link before it becomes a piece.
    fn link(&mut self, chain: Chain, mut start: usize) {
        let (count, previous) = *self.chain(chain);
        if let Some(previous) = previous.filter(|previous| count >= chain.kept() && *previous < start) {
            let next = self.kept.split_off(start);
            if self.take_link(chain, previous) {
                self.cut(previous);
            }
            start = self.kept.len();
            self.kept.extend(next);
        }
        *self.chain(chain) = (count + 1, Some(start));
    }

    fn take_link(&mut self, chain: Chain, start: usize) -> bool {
        let after_separator = self.kept.get(start + 1..).unwrap_or_default();
        let (dialect, found) = (self.reader.dialect, &mut self.reader.found);
        let is_alternative = self.kept.get(start).is_some_and(|link| link.keyword == K::OR);
        let taken = match chain {
            // After FROM the items may be tables, and to DuckDB a string is a file.
            Chain::List if self.level.in_tables => None,
            Chain::Operators if is_alternative && self.reader.has_condition => {
                if matches!(after_separator, [column, equals, value] if matches!(column.keyword, K::NoKeyword | K::ID) && column.is_name() && equals.text == "=" && matches!(value.kind, Kind::Number | Kind::String | Kind::Parameter))
                {
                    return true;
                }
                let picks = self.take(Shape::Expression, &[], start + 1, &[]);
                self.reader.has_loose_alternative |= picks == Some(false);
                picks
            }
            Chain::List if plain::read(Piece::Item, after_separator, dialect, found) => return true,
            Chain::Operators if plain::read(Piece::Value, after_separator, dialect, found) => return true,
            Chain::Joins if plain::read(Piece::Join, self.kept.get(start..).unwrap_or_default(), dialect, found) => {
                return true;
            }
            Chain::List => self.take(Shape::Query, &[SELECT], start + 1, &[]),
            Chain::Operators => self.take(Shape::Expression, &[], start + 1, &[]),
            Chain::Cases => self.take(Shape::Expression, &[CASE], start, &[END]),
            Chain::Joins => self.take(Shape::Query, &[SELECT, STAR, FROM, Token::BLANK], start, &[]),
            Chain::Sets => {
                let is_quantified = after_separator.first().is_some_and(|word| word.is_any("all distinct"));
                self.take(Shape::Query, &[], if is_quantified { start + 2 } else { start + 1 }, &[])
            }
        };
        taken.is_some()
    }

    /// Parses and walks the tokens from `start` on, between `before` and `after`. If that works, drops them and returns
    /// whether their value may depend on the row that is being changed.
    fn take(&mut self, shape: Shape, before: &[Token<'_>], start: usize, after: &[Token<'_>]) -> Option<bool> {
        let piece = self.kept.get(start..).unwrap_or_default();
        let is_whole_query = matches!(shape, Shape::Query) && before.is_empty() && !self.reader.has_condition;
        if is_whole_query && plain::read(Piece::Select, piece, self.reader.dialect, &mut self.reader.found) {
            self.cut(start);
            return Some(false);
        }
        self.budget = self.budget.saturating_sub(piece.len());
        if self.budget == 0 || self.reader.is_past_limit() || piece.len() > MOST_TOKENS || !is_shallow(piece) {
            return None;
        }
        let tokens = before.iter().chain(piece).chain(after).map(Token::for_parser).collect();
        let varies = tree::read(self.reader, shape, tokens, self.level.first_found)?;
        self.cut(start);
        Some(varies)
    }

    fn cut(&mut self, start: usize) {
        self.kept.truncate(start);
        self.level.operand_start = self.level.operand_start.min(start);
        for (_, last) in &mut self.level.chains {
            *last = last.filter(|last| *last < start);
        }
    }
}

/// Whether the word TABLE after `last` is a label, a table function or part of INTO.
fn precedes_other_table(last: &Token<'_>) -> bool {
    last.kind == Kind::Comma || last.is_any("as from join lateral using into overwrite temp temporary unlogged")
}

fn is_noise(last: &Token<'_>, token: &Token<'_>) -> bool {
    match token.keyword {
        K::ONLY => {
            last.kind == Kind::Comma || matches!(last.keyword, K::FROM | K::JOIN | K::UPDATE | K::USING | K::INTO)
        }
        _ => matches!(last.kind, Kind::Open | Kind::Comma) && token.is("variadic"),
    }
}

fn ends_operand(token: &Token<'_>) -> bool {
    !matches!(token.kind, Kind::Operator | Kind::Open | Kind::Comma | Kind::Dot)
        && !matches!(token.keyword, K::SELECT | K::WHEN | K::THEN | K::ELSE | K::AND | K::OR | K::BETWEEN | K::WHERE)
}

fn stand_in(varies: bool) -> Token<'static> {
    if varies { Token::BLANK } else { Token::CONSTANT }
}
