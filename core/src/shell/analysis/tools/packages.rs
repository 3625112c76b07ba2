//! What package managers add and run.

use super::Run;
use crate::{fact::Kind, shell::analysis::Analysis, text::Arg};

impl<'a> Analysis<'a> {
    pub(super) fn add_package(&mut self, word: Arg<'a>, _run: &mut Run<'_, 'a>) {
        self.note(Kind::AddDependency, word.text, word.span);
    }

    /// `switch` is the fixed target of the directive.
    pub(super) fn install_scripts(&mut self, switch: Arg<'a>, _run: &mut Run<'_, 'a>) {
        self.mark(Kind::RunCode, switch.span);
    }
}
