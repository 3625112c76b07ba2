//! Everyday syntax that sqlparser does not know, put in words that it does. It is tried once a statement fails to parse.
//!
//! A rewrite drops or replaces only keywords, signs, literals and labels, so that no table or call is lost.

use alloc::vec::Vec;

use sqlparser::keywords::Keyword as K;

use super::{
    Dialect::{self, Duckdb, Mssql, Mysql, Postgres},
    token::{Kind, Token},
};

const COMMA: Token<'static> = Token { kind: Kind::Comma, ..Token::made_up(",", K::NoKeyword) };
const OPERATOR: Token<'static> = Token { kind: Kind::Operator, ..Token::made_up("||", K::NoKeyword) };
const FROM: Token<'static> = Token::made_up("FROM", K::FROM);
const INSERT: Token<'static> = Token::made_up("INSERT", K::INSERT);
const OR: Token<'static> = Token::made_up("OR", K::OR);
const COALESCE: Token<'static> = Token::made_up("coalesce", K::COALESCE);

struct Rewrite<'a> {
    dialect: Dialect,
    done: Vec<Token<'a>>,
    /// The brackets that are open.
    brackets: Vec<&'a str>,
}

/// The tokens rewritten, if any needed it.
pub fn rewritten<'a>(mut tokens: &[Token<'a>], dialect: Dialect) -> Option<Vec<Token<'a>>> {
    let mut rewrite = Rewrite { dialect, done: Vec::with_capacity(tokens.len()), brackets: Vec::new() };
    let mut is_changed = false;
    while let Some(first) = tokens.first() {
        let taken = rewrite.common(tokens).or_else(|| rewrite.engines(tokens));
        is_changed |= taken.is_some();
        if taken.is_none() {
            match first.kind {
                Kind::Open => rewrite.brackets.push(first.text),
                Kind::Close => _ = rewrite.brackets.pop(),
                _ => {}
            }
            rewrite.done.push(*first);
        }
        tokens = tokens.get(taken.unwrap_or(1)..).unwrap_or_default();
    }
    is_changed.then_some(rewrite.done)
}

impl<'a> Rewrite<'a> {
    fn put(&mut self, replacement: &[Token<'a>], taken: usize) -> Option<usize> {
        self.done.extend_from_slice(replacement);
        Some(taken)
    }

    fn last(&self) -> Token<'a> {
        self.done.last().copied().unwrap_or(COMMA)
    }

    fn awaits_operand(&self) -> bool {
        let last = self.last();
        matches!(last.kind, Kind::Operator | Kind::Open | Kind::Comma | Kind::Dot)
            || last
                .is_any("select from join where and or not on by in like ilike between when then else limit offset as")
    }

    /// If `tokens` start with something to rewrite, returns how many that took.
    fn common(&mut self, tokens: &[Token<'a>]) -> Option<usize> {
        let last = self.last();
        match tokens {
            // The placeholders of Python's drivers.
            [sign, letter, ..] if sign.text == "%" && letter.text == "s" && self.awaits_operand() => {
                self.put(&[Token::CONSTANT], 2)
            }
            [sign, open, name, close, letter, ..]
                if [sign.text, open.text, close.text, letter.text] == ["%", "(", ")", "s"] && name.is_name() =>
            {
                self.put(&[Token::CONSTANT], 5)
            }
            [exclude, what, ..] if exclude.keyword == K::EXCLUDE && what.is_any("ties group") => Some(2),
            [exclude, a, b, ..]
                if exclude.keyword == K::EXCLUDE && a.is_any("current no") && b.is_any("row others") =>
            {
                Some(3)
            }
            [dot, star, ..] if last.text == ")" && dot.kind == Kind::Dot && star.text == "*" => Some(2),
            [word, ..] if last.keyword == K::BETWEEN && word.is_any("symmetric asymmetric") => Some(1),
            [word, into, ..] if last.text == ")" && word.keyword == K::REPLACE && into.keyword == K::INTO => {
                self.put(&[INSERT, OR, *word], 1)
            }
            _ => None,
        }
    }

    fn engines(&mut self, tokens: &[Token<'a>]) -> Option<usize> {
        let (last, dialect) = (self.last(), self.dialect);
        let in_list = self.brackets.last() == Some(&"[");
        let starts_item = last.keyword == K::SELECT || (last.kind == Kind::Comma && self.brackets.last() != Some(&"{"));
        match (dialect, tokens) {
            (Postgres, [mark, ..]) if mark.text == "?" && !self.awaits_operand() => self.put(&[OPERATOR], 1),
            (Postgres, [rows, from, open, ..])
                if rows.keyword == K::ROWS && from.keyword == K::FROM && open.text == "(" =>
            {
                self.put(&[COALESCE], 2)
            }
            (Postgres, [name, label, ..]) if last.text == "(" && name.keyword == K::NAME && label.is_name() => Some(1),
            (Postgres, [cycle, _, set, _, using, path, ..]) if last.text == ")" && cycle.keyword == K::CYCLE => {
                (set.keyword == K::SET && using.keyword == K::USING && path.is_name()).then_some(6)
            }
            (Mysql, [character, set, name, close, ..])
                if character.keyword == K::CHARACTER && set.keyword == K::SET =>
            {
                (name.is_name() && close.text == ")").then_some(3)
            }
            (Duckdb, [count, percent, ..])
                if last.keyword == K::LIMIT && count.kind == Kind::Number && percent.text == "%" =>
            {
                self.put(&[*count], 2)
            }
            (Mysql, [sounds, like, ..]) if sounds.is("sounds") && like.keyword == K::LIKE => Some(1),
            (Mysql, [word, ..]) if word.keyword == K::MOD && !self.awaits_operand() => self.put(&[OPERATOR], 1),
            (Mysql, [using, set, close, ..])
                if using.keyword == K::USING && close.text == ")" && set.is_any("utf8 utf8mb4 latin1 ascii") =>
            {
                self.put(&[COMMA, Token::CONSTANT], 2)
            }
            (Mssql, [option, open, rest @ ..]) if option.keyword == K::OPTION && open.text == "(" => {
                let length =
                    rest.iter().take_while(|hint| matches!(hint.kind, Kind::Word | Kind::Number | Kind::Comma)).count();
                (rest.len() == length + 1).then_some(length + 3)
            }
            (Mssql, [delete, table, rest @ ..]) if delete.keyword == K::DELETE && self.done.is_empty() => {
                let has_from = table.keyword == K::FROM || rest.iter().take(6).any(|word| word.keyword == K::FROM);
                if has_from { None } else { self.put(&[*delete, FROM], 1) }
            }
            (Mssql, [top, open, count, close, ..]) if last.is_any("update delete") && top.keyword == K::TOP => {
                (open.text == "(" && count.kind == Kind::Number && close.text == ")").then_some(4)
            }
            (Duckdb, [each, name, within, ..])
                if in_list && each.keyword == K::FOR && name.is_name() && within.keyword == K::IN =>
            {
                self.put(&[COMMA], 3)
            }
            (Duckdb, [word, ..]) if in_list && word.keyword == K::IF && !self.awaits_operand() => self.put(&[COMMA], 1),
            (Duckdb, [word, join, ..]) if word.keyword == K::ASOF && join.is_any("join left inner") => Some(1),
            (Duckdb, [using, sample, size, rest @ ..])
                if using.keyword == K::USING && sample.keyword == K::SAMPLE && size.kind == Kind::Number =>
            {
                Some(3 + rest.iter().take(1).filter(|unit| unit.text == "%" || unit.is_any("percent rows")).count())
            }
            (Duckdb, [label, colon, ..]) if starts_item && label.is_name() && colon.text == ":" => Some(2),
            (Duckdb, [lambda, name, colon, ..]) if lambda.is("lambda") && name.is_name() && colon.text == ":" => {
                Some(3)
            }
            (Duckdb, [verb, next, ..]) if last.text == "(" && verb.is_any("describe summarize") => {
                if super::statements::starts_query(next) {
                    Some(1)
                } else {
                    self.put(&[FROM], 1)
                }
            }
            _ => None,
        }
    }
}
