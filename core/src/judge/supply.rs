//! The rules for manifests and dependencies.

use super::Judge;
use crate::{
    fact::Access,
    rules::Rule,
    supply::{Change, Fact},
    text::Text,
};

impl<'a> Judge<'_, 'a> {
    pub(super) fn supply(&mut self, fact: Fact<'a>, subject: Text<'a>) {
        match fact {
            Fact::Edit(change) => {
                self.change = Some(change);
                self.file(Access::Write, subject, None);
                self.change = None;
            }
        }
    }

    /// Judges a known change to a manifest.
    pub(super) fn manifest(&mut self, path: &str, _change: &Change<'a>) {
        self.object(Rule::ReviewManifest, path);
    }
}
