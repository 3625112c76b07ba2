//! Patches and edits.

use super::Run;
use crate::{
    fact::{Access, Unknown},
    shell::analysis::Analysis,
    supply::Change,
    text::Arg,
};

impl<'a> Analysis<'a> {
    pub(crate) fn patch_action(&mut self) {
        self.unknown(Unknown::Script, self.whole());
    }

    /// A write to the path that the source names.
    pub(crate) fn edit_action(&mut self, _change: &'a Change<'a>) {
        self.file_action(Access::Write);
    }

    pub(super) fn patch_program(&mut self, _operands: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        self.unknown(Unknown::Script, run.call.span);
    }
}
