//! The rules for SQL.

use super::Judge;
use crate::{sql::Effect, text::Text};

impl<'a> Judge<'_, 'a> {
    pub(super) fn sql(&mut self, _effect: Effect, _subject: Text<'a>) {
        self.cannot_tell();
    }
}
