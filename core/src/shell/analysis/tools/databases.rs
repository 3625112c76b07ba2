//! Database shells, and the SQL that they are given.

use super::Run;
use crate::{fact::Kind, shell::analysis::Analysis, sql::Effect, text::Arg};

impl<'a> Analysis<'a> {
    pub(crate) fn sql_action(&mut self, _dialect: Option<&str>) {
        self.mark(Kind::Sql(Effect::Unreadable), self.whole());
    }

    pub(super) fn database_shell(&mut self, _operands: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        self.mark(Kind::Sql(Effect::Unreadable), run.call.span);
    }
}
