//! The names that WITH gives to queries, which hide tables of the same name.

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::ops::Range;

use sqlparser::{
    ast::With,
    keywords::Keyword as K,
    parser::Parser,
    tokenizer::{Token, TokenWithSpan},
};

use super::{Act, Dialect, Reader, names::Name, token::located};

/// For each name, the offsets between which it means the query.
#[derive(Default)]
pub struct NamedQueries(BTreeMap<(String, bool), Range<u32>>);

impl NamedQueries {
    pub fn add(&mut self, with: &With, parser: &Parser<'_>, reader: &Reader) {
        let end = end_of_scope(with, parser);
        let is_recursive = with.recursive || matches!(reader.dialect, Dialect::Sqlite | Dialect::Mssql);
        for query in &with.cte_tables {
            let Some(close) = located(query.closing_paren_token.0.span) else { continue };
            // Before its UNION, DuckDB takes a recursive query's own name for the table.
            let start = reader.unions.get(&close.start).copied().filter(|_| is_recursive).unwrap_or(close.start);
            let name = Name::of_parts(reader.dialect, core::iter::once(&query.alias.name));
            self.0.insert(key(reader.dialect, &name.text, name.is_exact), start..end);
        }
    }

    /// Drops the reads, from `first_found` on, that are of these queries and not of tables.
    pub fn hide_reads(&self, reader: &mut Reader, first_found: usize) {
        if self.0.is_empty() {
            return;
        }
        let dialect = reader.dialect;
        let inside: Vec<_> = reader.found.split_off(first_found);
        reader.found.extend(inside.into_iter().filter(|found| {
            let scope = || self.0.get(&key(dialect, &found.subject, found.is_exact));
            found.act != Act::Read || scope().is_none_or(|scope| !scope.contains(&found.span.start))
        }));
    }
}

fn key(dialect: Dialect, name: &str, is_exact: bool) -> (String, bool) {
    let folds = matches!(dialect, Dialect::Postgres | Dialect::Sqlite | Dialect::Duckdb | Dialect::Snowflake);
    (if folds && !is_exact { name.to_ascii_lowercase() } else { name.into() }, is_exact)
}

/// A WITH inside a statement reaches to its bracket's end, and not into the clauses of an INSERT around it.
fn end_of_scope(with: &With, parser: &Parser<'_>) -> u32 {
    let start = with.with_token.0.span;
    if parser.token_at(0).span == start {
        return u32::MAX;
    }
    let tokens = (0..).map(|index| parser.token_at(index)).take_while(|token| token.token != Token::EOF);
    let mut depth = 0;
    let is_end = |token: &&TokenWithSpan| {
        match &token.token {
            Token::LParen => depth += 1,
            Token::RParen => depth -= 1,
            Token::Word(word) if matches!(word.keyword, K::RETURNING | K::CONFLICT | K::DUPLICATE) => return true,
            _ => {}
        }
        depth < 0
    };
    let end = tokens.skip_while(|token| token.span != start).find(is_end);
    end.map_or(u32::MAX, |token| located(token.span).unwrap_or_default().start)
}
