//! Calls of functions in a tree.

use alloc::{string::String, vec::Vec};

use sqlparser::ast::{Expr, FunctionArg, FunctionArgExpr, Ident, ObjectName, Value};

use super::{Walk, last_part};
use crate::sql::{Act, Dialect, functions, names::Name, token::located};

impl Walk<'_> {
    /// SQL Server takes `t (NOLOCK)` for a table with a hint.
    pub(super) fn is_hint(&self, args: &[FunctionArg]) -> bool {
        self.reader.dialect == Dialect::Mssql
            && matches!(args, [FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Identifier(hint)))] if hint.value.eq_ignore_ascii_case("nolock"))
    }

    pub(super) fn call(&mut self, function: &ObjectName, args: &[FunctionArg]) {
        let dialect = self.reader.dialect;
        let first = || args.first().and_then(strings);
        if is_built_in(dialect, function) {
            if let Some(act) = functions::act_of_harmless(last_part(function)) {
                let span = Name::of_object(dialect, function).span;
                match first().as_deref() {
                    Some([table]) if act == Act::Read => self.reader.note(act, (*table).into(), span),
                    _ => self.reader.note(if act == Act::Read { Act::Inspect } else { act }, String::new(), span),
                }
            }
            return;
        }
        let name = Name::of_object(dialect, function);
        let (act, span) = (functions::act_of(dialect, last_part(function)).unwrap_or(Act::UnknownFunction), name.span);
        // With a mode, SQLite's `writefile` can make a link or a program.
        match (act, first().filter(|_| act == Act::ReadFile || args.len() == 2)) {
            (Act::ReadFile | Act::WriteFile, Some(paths)) => {
                paths.into_iter().for_each(|path| self.reader.note(act, path.into(), span));
            }
            // This is no call, but `ONLY (table)`.
            (Act::UnknownFunction, _) if name.text.eq_ignore_ascii_case("only") => self.write(Act::Unreadable, None),
            (Act::ReadFile | Act::WriteFile, None) => self.reader.note_name(Act::ServerFiles, name),
            _ => self.reader.note_name(act, name),
        }
        if matches!(act, Act::Dynamic | Act::OtherServer) {
            // Read after the walk, which has little stack to spare.
            let texts = args.iter().filter_map(strings).flatten();
            self.reader.quoted.extend(texts.map(|sql| (sql.into(), span)));
        }
    }

    /// PostgreSQL calls `f(x)` for `x.f`, and Snowflake advances a sequence for `s.nextval`.
    pub(super) fn field(&mut self, field: &Ident) {
        if let Some(act) = functions::act_of_field(self.reader.dialect, &field.value) {
            self.reader.note(act, field.value.clone(), located(field.span).unwrap_or_default());
        }
    }
}

pub(super) fn is_built_in(dialect: Dialect, function: &ObjectName) -> bool {
    // In quotes a name keeps its case in PostgreSQL, and elsewhere it may skip the built-in function.
    let is_plain = |part: &Ident| {
        part.quote_style.is_none() || (dialect == Dialect::Postgres && !part.value.contains(char::is_uppercase))
    };
    let mut parts = function.0.iter().map(|part| part.as_ident().filter(|part| is_plain(part)));
    match (parts.next(), parts.next(), parts.next()) {
        (Some(Some(name)), None, _) => functions::is_harmless(dialect, &name.value),
        (Some(Some(schema)), Some(Some(name)), None) => functions::is_harmless_in(dialect, &schema.value, &name.value),
        _ => false,
    }
}

/// The text of an argument that is a string or a list of strings.
fn strings(arg: &FunctionArg) -> Option<Vec<&str>> {
    let FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) = arg else { return None };
    let items = if let Expr::Array(array) = expr { array.elem.as_slice() } else { core::slice::from_ref(expr) };
    let texts = items.iter().map(|item| match item {
        Expr::Value(literal) => match &literal.value {
            Value::SingleQuotedString(text) => Some(text.as_str()),
            _ => None,
        },
        _ => None,
    });
    texts.collect()
}
