//! Parses one piece of a statement, and walks its whole tree for effects.

mod calls;
mod changes;

use alloc::{collections::BTreeSet, string::String, vec::Vec};
use core::{mem, ops::ControlFlow};

use calls::is_built_in;
use changes::behind_alias;
use sqlparser::{
    ast::{
        AccessExpr, BinaryOperator, Expr, FromTable, FunctionArguments, Ident, InTarget, ObjectName, Query, SetExpr,
        Statement, TableFactor, UpdateTableFromKind, Value, VisitMut, VisitorMut,
    },
    parser::Parser,
    tokenizer::{Token, TokenWithSpan},
};

use super::{Act, Dialect, Reader, conditions::picks_rows, functions, names::Name, scopes::NamedQueries};
use crate::Span;

/// Levels of sqlparser's own recursion that fit a 256 KiB stack.
const PARSER_DEPTH: usize = 16;
/// Expressions below this depth are set aside and walked later.
const WALK_DEPTH: u32 = 8;

#[derive(Clone, Copy)]
pub enum Shape {
    /// A query, INSERT, UPDATE, DELETE or MERGE.
    Query,
    Expression,
}

/// If the tokens are exactly one `shape`, returns whether its value may depend on the row that is being changed.
/// What was found from `first_found` on is inside the piece.
pub fn read(reader: &mut Reader, shape: Shape, tokens: Vec<TokenWithSpan>, first_found: usize) -> Option<bool> {
    let parser = Parser::new(reader.dialect.grammar()).with_recursion_limit(PARSER_DEPTH);
    let mut parser = parser.with_tokens_with_locations(tokens);
    let is_at_end = |parser: &Parser<'_>| parser.peek_token_ref().token == Token::EOF;
    match shape {
        Shape::Query => {
            let mut query = parser.parse_query().ok().filter(|_| is_at_end(&parser))?;
            Some(walk(reader, &parser, &mut query, first_found))
        }
        Shape::Expression => {
            let mut expr = parser.parse_expr().ok().filter(|_| is_at_end(&parser))?;
            let picks = reader.has_condition && picks_rows(&expr);
            walk(reader, &parser, &mut expr, first_found);
            Some(picks)
        }
    }
}

/// Returns whether a column is qualified by a table from outside the tree.
#[inline(never)]
fn walk(reader: &mut Reader, parser: &Parser<'_>, tree: &mut impl VisitMut, first_found: usize) -> bool {
    let mut walk = Walk {
        reader,
        parser,
        depth: 0,
        later: Vec::new(),
        named_queries: NamedQueries::default(),
        targets: Vec::new(),
        qualifiers: BTreeSet::new(),
        aliases: BTreeSet::new(),
    };
    _ = tree.visit(&mut walk);
    while let Some(mut expr) = walk.later.pop() {
        _ = expr.visit(&mut walk);
    }
    walk.named_queries.hide_reads(walk.reader, first_found);
    !walk.qualifiers.is_subset(&walk.aliases)
}

struct Walk<'r> {
    reader: &'r mut Reader,
    parser: &'r Parser<'r>,
    depth: u32,
    later: Vec<Expr>,
    named_queries: NamedQueries,
    /// Tables that are written, so that they are not listed as read too.
    targets: Vec<Span>,
    /// What stands before the dot of a column, and the tables that it could mean. Kept only for row changes.
    qualifiers: BTreeSet<String>,
    aliases: BTreeSet<String>,
}

impl VisitorMut for Walk<'_> {
    type Break = ();

    #[inline(never)]
    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
        // `TABLE t` in a place where it was not spelled out.
        if matches!(*query.body, SetExpr::Table(_)) {
            self.write(Act::Unreadable, None);
        }
        if let Some(with) = &query.with {
            self.named_queries.add(with, self.parser, self.reader);
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn pre_visit_statement(&mut self, statement: &mut Statement) -> ControlFlow<()> {
        match statement {
            Statement::Insert(insert) => self.insert(insert),
            Statement::Update(update) => {
                let from = match &update.from {
                    Some(UpdateTableFromKind::AfterSet(from)) if self.reader.dialect == Dialect::Mssql => {
                        from.as_slice()
                    }
                    _ => &[],
                };
                let act = self.change(update.selection.as_ref());
                self.write(act, name_of(&update.table.relation).map(|name| behind_alias(name, from)));
                // MySQL can set the columns of any table that is joined.
                update
                    .table
                    .joins
                    .iter()
                    .filter_map(|join| name_of(&join.relation))
                    .for_each(|name| self.write(act, Some(name)));
            }
            Statement::Delete(delete) => {
                let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
                let act = self.change(delete.selection.as_ref());
                delete.tables.iter().for_each(|name| self.write(act, Some(behind_alias(name, from))));
                if delete.tables.is_empty() {
                    from.iter().for_each(|table| self.write(act, name_of(&table.relation)));
                }
            }
            Statement::Merge(merge) => self.merge(merge),
            _ => self.write(Act::Unreadable, None),
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<()> {
        if self.reader.has_condition {
            let alias = alias_of(table).map(|alias| alias.value.as_str()).or(name_of(table).map(last_part));
            self.aliases.extend(alias.map(str::to_lowercase));
        }
        match table {
            TableFactor::Table { name, args: Some(call), .. } if self.is_hint(&call.args) => self.table(name),
            TableFactor::Table { name, args: Some(call), .. } => {
                // SQLite searches a full-text table by calling it.
                if self.reader.dialect == Dialect::Sqlite && !is_built_in(Dialect::Sqlite, name) {
                    self.reader.note_name(Act::Mention, Name::of_object(Dialect::Sqlite, name));
                }
                self.call(name, &call.args);
            }
            TableFactor::Function { name, args, .. } => self.call(name, args),
            TableFactor::Table { name, .. } | TableFactor::SemanticView { name, .. } => self.table(name),
            // Snowflake's `TABLE('name')`.
            TableFactor::TableFunction { expr, .. } if !matches!(expr, Expr::Function(_)) => {
                self.write(Act::ReadAny, None)
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        self.depth += 1;
        if self.depth > WALK_DEPTH {
            self.later.push(mem::replace(expr, Expr::value(Value::Null)));
        }
        match expr {
            Expr::Function(function) => match &function.args {
                FunctionArguments::List(list) => self.call(&function.name, &list.args),
                FunctionArguments::Subquery(_) => self.call(&function.name, &[]),
                // `CURRENT_DATE` and its like.
                FunctionArguments::None => {}
            },
            Expr::In { target: InTarget::Table { name, args: Some(args) }, .. } => self.call(name, args),
            Expr::In { target: InTarget::Table { name, args: None }, .. } => self.table(name),
            Expr::CompoundIdentifier(parts) => {
                if self.reader.has_condition {
                    self.qualifiers.extend(parts.iter().rev().nth(1).map(|table| table.value.to_lowercase()));
                }
                parts.iter().skip(1).for_each(|part| self.field(part));
            }
            Expr::CompoundFieldAccess { access_chain, .. } => {
                for access in access_chain {
                    if let AccessExpr::Dot(Expr::Identifier(part)) = access {
                        self.field(part);
                    }
                }
            }
            Expr::BinaryOp { op: BinaryOperator::PGCustomBinaryOperator(path), .. }
                if path.len() > 1 && path.first().is_some_and(|schema| schema != "pg_catalog") =>
            {
                self.reader.note(Act::UnknownFunction, path.join("."), Span::default());
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, _: &mut Expr) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }
}

impl Walk<'_> {
    fn table(&mut self, table: &ObjectName) {
        let Some(name) = self.spelled(table) else { return };
        // Where sqlparser does not know this word, it takes the table after it for an alias.
        if name.text.eq_ignore_ascii_case("only") {
            return self.write(Act::ReadAny, None);
        }
        let dialect = self.reader.dialect;
        if dialect.may_be(Dialect::Duckdb) {
            let path = || table.0.iter().filter_map(|part| part.as_ident()).map(|part| part.value.as_str());
            let is_string =
                || table.0.iter().any(|part| part.as_ident().is_some_and(|part| part.quote_style == Some('\'')));
            if functions::is_file_name(&name.text.replace('"', "")) || (dialect == Dialect::Duckdb && is_string()) {
                // With no dialect, `logs.json` may as well be a table.
                let is_guess = dialect == Dialect::Generic && table.0.len() > 1;
                let path = path().collect::<Vec<_>>().join(".");
                return self.reader.note(if is_guess { Act::Ambiguous } else { Act::ReadFile }, path, name.span);
            }
        }
        let act = match functions::act_of_table(dialect, last_part(table)) {
            Some(act) => act,
            None if dialect.may_be(Dialect::Mssql) && table.0.len() > 3 => Act::OtherServer,
            None if name.span.end > 0 && self.targets.contains(&name.span) => return,
            None if dialect == Dialect::Mysql
                && name.span.end - name.span.start == 4
                && name.text.eq_ignore_ascii_case("dual") =>
            {
                return;
            }
            None => Act::Read,
        };
        self.reader.note_name(act, name);
    }

    /// The name, unless it is our own blank.
    fn spelled(&mut self, table: &ObjectName) -> Option<Name> {
        // Snowflake's `IDENTIFIER(…)`.
        if table.0.iter().any(|part| part.as_ident().is_none()) {
            self.reader.note(Act::Dynamic, String::new(), Span::default());
            return None;
        }
        let name = Name::of_object(self.reader.dialect, table);
        let is_quoted = || table.0.iter().any(|part| part.as_ident().is_some_and(|part| part.quote_style.is_some()));
        (name.span.end > 0 || name.text != super::Token::BLANK.text || is_quoted()).then_some(name)
    }
}

fn name_of(table: &TableFactor) -> Option<&ObjectName> {
    if let TableFactor::Table { name, .. } = table { Some(name) } else { None }
}

fn alias_of(table: &TableFactor) -> Option<&Ident> {
    let (TableFactor::Table { alias, .. } | TableFactor::Derived { alias, .. }) = table else { return None };
    alias.as_ref().map(|alias| &alias.name)
}

fn last_part(name: &ObjectName) -> &str {
    name.0.last().and_then(|part| part.as_ident()).map_or("", |part| &part.value)
}
