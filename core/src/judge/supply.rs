//! The rules for manifests and dependencies.

use alloc::{format, string::String, vec::Vec};

use super::{Judge, places::place, printable, shortened};
use crate::{
    EffectKind, Entry,
    fact::Access,
    paths,
    rules::Rule,
    supply::{
        Change, Fact,
        manifest::{Before, Difference, Manifest},
        package::{Ecosystem, Package},
    },
    text::Text,
};

/// Changed parts of a manifest that a message names.
const MOST_PARTS: usize = 8;
/// What parsing a manifest, and trying a name against the popular ones, take from the allowance for looking at files.
const MANIFEST_COST: usize = 800;
const LOOKALIKE_COST: usize = 20;

impl<'a> Judge<'_, 'a> {
    pub(super) fn supply(&mut self, fact: Fact<'a>, subject: Text<'a>) {
        match fact {
            Fact::Edit(change) => {
                self.change = Some(change);
                self.file(Access::Write, subject, None);
                self.change = None;
            }
            Fact::Link => self.object(Rule::ReviewLink, paths::normalise(self.arena, subject.raw())),
            Fact::Named(ecosystem) => self.lookalike(ecosystem, subject.raw()),
            Fact::Requirements => self.requirements(subject),
            Fact::Environment => {
                self.effect(EffectKind::Write, subject.raw());
                if self.policy.confines() {
                    self.object(Rule::WriteOutside, subject.raw());
                }
            }
            Fact::InstallScripts(_) => {
                self.effect(EffectKind::RunCode, self.words());
                self.object(Rule::InstallScripts, self.words());
            }
        }
    }

    /// Judges a known change to a manifest.
    pub(super) fn manifest(&mut self, path: &str, change: &Change<'a>) {
        let kind = Manifest::at(path).filter(|_| Text::new(path).is_known() && self.view.spend(MANIFEST_COST));
        let Some(kind) = kind else { return self.object(Rule::ReviewManifest, path) };
        let text = self.view.files.and_then(|files| files.read_text(path));
        self.view.spend(text.as_ref().map_or(0, String::len) / 16);
        let is_unreadable = text.is_none() && self.view.files.is_some_and(|files| files.entry(path) != Entry::Missing);
        let difference = kind.difference(text.as_deref().map_or(Before::Unseen, Before::Text), change);
        // Two edits that are harmless apart may not be together.
        let is_repeat = || {
            let writes =
                self.decision.effects.iter().filter(|effect| effect.kind == EffectKind::Write && effect.target == path);
            writes.count() > 1
        };
        let Some(Difference { parts, added }) =
            difference.or_else(|| (is_unreadable || is_repeat()).then(Difference::default))
        else {
            return;
        };
        self.object(Rule::ReviewManifest, path);
        if let Some(finding) = self.decision.findings.last_mut().filter(|_| !parts.is_empty()) {
            let named: Vec<_> = parts.iter().take(MOST_PARTS).map(|part| printable(shortened(part))).collect();
            let more = if parts.len() > MOST_PARTS { ", …" } else { "" };
            finding.message.push_str(&format!(" Changed: {}{more}.", named.join(", ")));
        }
        added.iter().for_each(|package| self.add_package(kind.ecosystem(), package));
    }

    /// Installing from a list that can be written without review adds whatever it holds.
    fn requirements(&mut self, list: Text<'a>) {
        let Some(paths) = self.view.resolve(list.raw(), true).filter(|_| !list.is_opaque()) else {
            return self.cannot_tell();
        };
        for path in paths {
            if self.guard_of(Access::Write, path, place(path, self.context)).is_some() {
                continue;
            }
            self.add_package(Ecosystem::Python, &Package::Path(path.into()));
        }
    }

    fn add_package(&mut self, ecosystem: Ecosystem, package: &Package) {
        self.effect(EffectKind::AddDependency, shortened(package.text()));
        self.object(Rule::AddDependency, package.text());
        if let Package::Named(name) = package {
            self.lookalike(ecosystem, name);
        }
    }

    fn lookalike(&mut self, ecosystem: Ecosystem, name: &str) {
        let Some(popular) = self.view.spend(LOOKALIKE_COST).then(|| ecosystem.lookalike(name)).flatten() else {
            return;
        };
        self.object(Rule::Lookalike, name);
        if let Some(finding) = self.decision.findings.last_mut() {
            finding.message.push_str(&format!(" Did you mean {popular}?"));
        }
    }
}
