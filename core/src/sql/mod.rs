//! Reading SQL. It yields effects and gives no verdicts; the judge does.

// The `lexer` cuts the text as the engine would, and `split` groups the tokens into statements. Queries and row changes
// go to sqlparser in `pieces`, whose `tree`s are walked. Other `statements` are told by their first words.

/// The value of the first arm whose words pass `test`. Unlike an array of strings, it needs no relocation at start-up.
macro_rules! first_match {
    ($test:expr; $($words:literal => $value:expr,)*) => {{
        let test = $test;
        $(if test($words) { Some($value) } else)* { None }
    }};
}

mod clauses;
pub(crate) mod clients;
mod conditions;
mod definitions;
mod dialect;
mod effect;
mod functions;
mod inspection;
mod lexer;
pub(crate) mod names;
mod pieces;
mod plain;
mod rewrites;
mod scopes;
mod sessions;
mod shallow;
mod split;
mod statements;
mod token;
mod tree;

use alloc::{collections::BTreeMap, string::String, vec::Vec};

pub use dialect::{Dialect, UnknownDialect};
pub(crate) use effect::{Act, Effect};
use names::Name;
pub(crate) use token::is_among;
use token::{Token, span_of};

use crate::{Span, limits};

#[derive(Debug)]
pub(crate) struct Found {
    pub act: Act,
    /// A table, function or path. If empty, the words of the span say it best.
    pub subject: String,
    /// Whether the letter case of the subject matters to the engine.
    pub is_exact: bool,
    pub span: Span,
}

impl Found {
    pub fn new(act: Act, subject: impl Into<String>, span: Span) -> Self {
        Self { act, subject: subject.into(), is_exact: false, span }
    }
}

pub(crate) fn read(text: &str, dialect: Dialect) -> Vec<Found> {
    let mut reader = Reader::new(dialect, 0);
    reader.text(text);
    reader.found
}

#[derive(Default)]
struct Reader {
    dialect: Dialect,
    found: Vec<Found>,
    in_transaction: bool,
    /// How many strings of dynamic SQL the text is inside.
    quoting: u32,
    /// Strings in the statement that may run as SQL.
    quoted: Vec<(String, Span)>,
    /// How many statements did not parse.
    failures: u32,
    /// Whether the statement may change rows by a condition, which is then worth following through its pieces.
    has_condition: bool,
    /// Whether an alternative such as `OR 1 = 1` was cut out of the statement.
    has_loose_alternative: bool,
    /// For the closing bracket of a query, where its last UNION stands.
    unions: BTreeMap<u32, u32>,
}

impl Reader {
    const DEEPEST_QUOTING: u32 = 3;

    fn new(dialect: Dialect, quoting: u32) -> Self {
        Self { dialect, quoting, ..Self::default() }
    }

    fn note(&mut self, act: Act, subject: String, span: Span) {
        self.found.push(Found::new(act, subject, span));
    }

    fn note_name(&mut self, act: Act, name: Name) {
        self.found.push(Found { act, subject: name.text, is_exact: name.is_exact, span: name.span });
    }

    fn mark(&mut self, act: Act, tokens: &[Token<'_>]) {
        self.note(act, String::new(), span_of(tokens));
    }

    /// Whether the analysis is sure to refuse so many effects.
    fn is_past_limit(&self) -> bool {
        self.found.len() > limits::EFFECTS
    }

    /// Adds what a string would do if it ran as SQL. The statement around it asks anyway, so this can only be stricter.
    fn quoted_sql(&mut self, sql: &str, span: Span) {
        if self.quoting < Self::DEEPEST_QUOTING {
            let mut inner = Self { failures: self.failures, ..Self::new(self.dialect, self.quoting + 1) };
            inner.text(sql);
            self.failures = inner.failures;
            let understood = inner.found.into_iter().filter(|found| found.act != Act::Unreadable);
            self.found.extend(understood.map(|found| Found { span, ..found }));
        }
    }
}
