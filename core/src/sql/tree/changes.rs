//! INSERT, UPDATE, DELETE and MERGE in a tree.

use sqlparser::ast::{
    Expr, Insert, Merge, MergeClauseKind, ObjectName, OnConflictAction, OnInsert, SqliteOnConflict, TableFactor,
    TableObject, TableWithJoins,
};

use super::{Walk, alias_of, last_part, name_of};
use crate::sql::{Act, Dialect, conditions::picks_rows, functions};

impl Walk<'_> {
    pub(super) fn change(&self, condition: Option<&Expr>) -> Act {
        if condition.is_some_and(picks_rows) && !self.reader.has_loose_alternative {
            Act::Change
        } else {
            Act::ChangeAll
        }
    }

    pub(super) fn merge(&mut self, merge: &Merge) {
        let takes_the_rest = merge.clauses.iter().any(|clause| {
            clause.clause_kind == MergeClauseKind::NotMatchedBySource
                && !clause.predicate.as_ref().is_some_and(picks_rows)
        });
        self.write(if takes_the_rest { Act::ChangeAll } else { self.change(Some(&merge.on)) }, name_of(&merge.table));
    }

    pub(super) fn insert(&mut self, insert: &Insert) {
        let TableObject::TableName(name) = &insert.table else { return self.write(Act::Unreadable, None) };
        let table = last_part(name);
        let updates = match &insert.on {
            Some(OnInsert::OnConflict(conflict)) => !matches!(conflict.action, OnConflictAction::DoNothing),
            other => other.is_some(),
        };
        let replaces = insert.replace_into || matches!(insert.or, Some(SqliteOnConflict::Replace));
        // SQLite's full-text tables take commands, such as 'delete-all', in a column of their own name.
        let commands = self.reader.dialect == Dialect::Sqlite
            && insert.columns.iter().any(|column| last_part(column).eq_ignore_ascii_case(table));
        if insert.multi_table_insert_type.is_some() {
            self.write(Act::Unreadable, None);
        }
        let act = match () {
            () if insert.overwrite || commands => Act::ChangeAll,
            () if updates || replaces => Act::Change,
            () => Act::Insert,
        };
        self.write(act, Some(name));
    }

    pub(super) fn write(&mut self, act: Act, table: Option<&ObjectName>) {
        let name = table.and_then(|table| self.spelled(table)).unwrap_or_default();
        if let Some(other) = functions::act_of_writing(self.reader.dialect, &name.text) {
            self.reader.note(other, name.text.clone(), name.span);
        }
        if self.reader.dialect.may_be(Dialect::Mssql) && table.is_some_and(|table| table.0.len() > 3) {
            self.reader.note(Act::OtherServer, name.text.clone(), name.span);
        }
        self.targets.push(name.span);
        self.reader.note_name(act, name);
    }
}

/// The table that `name` stands for, as in `DELETE o FROM orders o`.
pub(super) fn behind_alias<'t>(name: &'t ObjectName, from: &'t [TableWithJoins]) -> &'t ObjectName {
    let mut tables =
        from.iter().flat_map(|table| table.joins.iter().map(|join| &join.relation).chain([&table.relation]));
    let is_meant = |table: &&TableFactor| alias_of(table).is_some_and(|alias| alias.value == last_part(name));
    tables.find(is_meant).and_then(name_of).filter(|_| name.0.len() == 1).unwrap_or(name)
}
