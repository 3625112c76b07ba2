//! The names of tables and functions, as effects and policies spell them.
//!
//! Dots join the parts. A part is in double quotes only if it holds a dot or a quote itself.

use alloc::{borrow::Cow, string::String, vec::Vec};

use sqlparser::ast::{Ident, ObjectName};

use super::{
    Dialect,
    token::{Kind, Token, located, span_of},
};
use crate::Span;

#[derive(Default)]
pub struct Name {
    pub text: String,
    /// Whether its letter case matters to the engine.
    pub is_exact: bool,
    pub span: Span,
}

impl Name {
    pub(super) fn is_always_exact(dialect: Dialect) -> bool {
        matches!(dialect, Dialect::Mysql | Dialect::Bigquery)
    }

    /// Each part comes with whether it was in quotes.
    fn new<'p>(dialect: Dialect, parts: impl Iterator<Item = (&'p str, bool)>, span: Span) -> Self {
        let mut name = Self { is_exact: Self::is_always_exact(dialect), span, ..Self::default() };
        for (index, (part, is_quoted)) in parts.enumerate() {
            name.is_exact |= is_quoted
                && match dialect {
                    Dialect::Postgres | Dialect::Generic => part.contains(char::is_uppercase),
                    Dialect::Snowflake => part.contains(char::is_lowercase),
                    _ => false,
                };
            name.text.push_str(if index > 0 { "." } else { "" });
            if is_quoted && dialect != Dialect::Bigquery && part.contains(['.', '"']) {
                name.text.extend(["\"", &part.replace('"', "\"\""), "\""]);
            } else {
                name.text.push_str(part);
            }
        }
        name
    }

    pub(super) fn of_parts<'p>(dialect: Dialect, parts: impl Iterator<Item = &'p Ident> + Clone) -> Self {
        let span = parts.clone().filter_map(|part| located(part.span)).reduce(Span::to).unwrap_or_default();
        Self::new(dialect, parts.map(|part| (part.value.as_str(), part.quote_style.is_some())), span)
    }

    pub(super) fn of_object(dialect: Dialect, name: &ObjectName) -> Self {
        Self::of_parts(dialect, name.0.iter().filter_map(|part| part.as_ident()))
    }

    pub(super) fn of_tokens(dialect: Dialect, tokens: &[Token<'_>]) -> Self {
        let parts = tokens.iter().filter(|token| token.kind != Kind::Dot);
        let parts: Vec<_> = parts.map(|token| (token.content(), token.kind != Kind::Word)).collect();
        Self::new(dialect, parts.iter().map(|(part, is_quoted)| (part.as_str(), *is_quoted)), span_of(tokens))
    }
}

/// The parts of a spelled name.
pub fn parts(mut name: &str) -> Vec<Cow<'_, str>> {
    let mut parts = Vec::new();
    loop {
        let mut in_quotes = false;
        let end = name.bytes().position(|byte| {
            in_quotes ^= byte == b'"';
            byte == b'.' && !in_quotes
        });
        let part = end.and_then(|end| name.get(..end)).unwrap_or(name);
        let quoted = part.strip_prefix('"').and_then(|part| part.strip_suffix('"'));
        parts.push(quoted.map_or(Cow::Borrowed(part), |part| Cow::Owned(part.replace("\"\"", "\""))));
        match end.and_then(|end| name.get(end + 1..)) {
            Some(rest) => name = rest,
            None => return parts,
        }
    }
}

/// The schema in which an engine finds `table` unless it is told otherwise.
pub fn default_schema(dialect: Dialect, table: &str) -> Option<&'static str> {
    match dialect {
        Dialect::Postgres | Dialect::Duckdb | Dialect::Generic if starts_with(table, "pg_") => Some("pg_catalog"),
        Dialect::Postgres | Dialect::Snowflake | Dialect::Generic => Some("public"),
        Dialect::Sqlite | Dialect::Duckdb => Some("main"),
        Dialect::Mssql => Some("dbo"),
        Dialect::Mysql | Dialect::Bigquery => None,
    }
}

/// The table whose rows `table`, in lower case, may also stand for.
pub fn other_spelling(dialect: Dialect, table: &str) -> Option<&str> {
    /// PostgreSQL cuts a longer name short.
    const LONGEST: usize = 63;
    if dialect.may_be(Dialect::Postgres) && table.len() > LONGEST {
        return (0..=LONGEST).rev().find_map(|end| table.get(..end));
    }
    if dialect.may_be(Dialect::Mssql) && table.ends_with(' ') {
        return Some(table.trim_end());
    }
    // SQLite keeps a full-text or R-tree table's rows in tables named after it.
    let (stem, ending) = table.rsplit_once('_').filter(|_| dialect == Dialect::Sqlite)?;
    super::is_among(ending, "content data idx segments segdir node").then_some(stem)
}

pub(super) fn starts_with(name: &str, start: &str) -> bool {
    name.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}
