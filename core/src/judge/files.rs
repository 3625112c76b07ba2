//! The path rules. Every file that any action touches passes through here.

use super::{
    Judge,
    names::{self, Named},
    places::{Place, place},
};
use crate::{
    Effect, EffectKind, Trust,
    fact::{Access, Sweep},
    paths,
    rules::Rule,
    scan,
    text::{Hole, Text},
};

impl<'a> Judge<'_, 'a> {
    pub(super) fn file(&mut self, access: Access, path: Text<'a>, sweep: Option<&'a Sweep<'a>>) {
        self.is_deep = sweep.is_some();
        if access == Access::List && self.context.trust != Trust::Untrusted {
            return;
        }
        if self.view.is_blank() && paths::is_ordinary(path.raw()) {
            let named = Named::ordinary(path.raw(), self.context.home);
            let is_plain_read = access == Access::Read && sweep.is_none() && !self.has_layers;
            // Most accesses are such reads, in the workspace and of no secret.
            if is_plain_read && paths::below(self.context.workspace, path.raw()).is_some() && !named.is_secret() {
                return self.decision.effects.push(Effect {
                    kind: EffectKind::Read,
                    target: path.raw().into(),
                    span: self.span,
                });
            }
            return self.reached_as(&named, access, path.raw(), sweep);
        }
        if self.view.is_blank() && scan::is_ascii(path.raw()) {
            return self.reached(access, paths::normalise(self.arena, path.raw()), sweep);
        }
        let follows = !matches!(access, Access::Place | Access::MoveAway | Access::Delete | Access::RemoveFolder);
        let resolved = if is_traceable(path) { self.view.resolve(path.raw(), follows) } else { None };
        let written = paths::normalise(self.arena, path.raw());
        // A link named `.env` or `.zshrc` is what its name says, wherever it leads.
        if resolved.as_ref().is_none_or(|resolved| !resolved.contains(&written)) {
            self.by_name(&Named::new(written, self.context.home), access, written, place(written, self.context));
        }
        match resolved {
            Some(resolved) => resolved.into_iter().for_each(|path| self.reached(access, path, sweep)),
            None if access == Access::Mention => {}
            None => self.cannot_tell(),
        }
    }

    /// Judges a normal path whose links are resolved, up to its first wildcard.
    pub(super) fn reached(&mut self, access: Access, path: &'a str, sweep: Option<&'a Sweep<'a>>) {
        self.reached_as(&Named::new(path, self.context.home), access, path, sweep);
    }

    fn reached_as(&mut self, named: &Named<'_>, access: Access, path: &'a str, sweep: Option<&'a Sweep<'a>>) {
        let place = place(path, self.context);
        if place == Place::Stream && !matches!(access, Access::Delete | Access::MoveAway | Access::Execute) {
            return;
        }
        let effect = match access {
            Access::List | Access::Mention | Access::WorkIn => None,
            Access::Execute => Some(EffectKind::RunCode),
            Access::Read | Access::ReadTracked => Some(EffectKind::Read),
            Access::Write | Access::Place => Some(EffectKind::Write),
            Access::MoveAway | Access::Delete | Access::RemoveFolder => Some(EffectKind::Delete),
        };
        if let Some(effect) = effect {
            self.effect(effect, path);
        }
        let objections = self.decision.findings.len();
        let is_pattern = Text::new(path).is_pattern();
        if matches!(access, Access::Delete | Access::MoveAway) && (is_pattern || sweep.is_some()) {
            self.deletion(access, path, place, sweep.is_some());
        }
        if self.has_layers {
            self.confine_path(access, path);
        }
        if !self.by_name(named, access, path, place) {
            self.by_place(access, path, place);
            if is_pattern || sweep.is_some() {
                self.matches(access, path, sweep);
            }
        }
        let is_plain_read = !access.changes() && (access == Access::Mention || matches!(place, Place::Workspace(_)));
        if self.context.trust == Trust::Untrusted && !is_plain_read && self.decision.findings.len() == objections {
            self.object(Rule::Untrusted, path);
        }
    }

    /// The rule that guards this path by its name, against this access.
    pub(super) fn guard_of(&self, access: Access, path: &str, place: Place<'_>) -> Option<Rule> {
        self.guard_as(&Named::new(path, self.context.home), access, path, place)
    }

    fn guard_as(&self, named: &Named<'_>, access: Access, path: &str, place: Place<'_>) -> Option<Rule> {
        match access {
            Access::List | Access::Execute | Access::WorkIn => None,
            Access::Read | Access::ReadTracked => named.is_secret().then_some(Rule::SecretRead),
            Access::Mention => (named.is_secret() || named.protection().is_some()).then_some(Rule::SensitiveArgument),
            Access::Write | Access::Place | Access::MoveAway | Access::Delete | Access::RemoveFolder => {
                let in_project = match place {
                    Place::Temporary(_) => None,
                    // Removing build output runs nothing later, whatever it holds.
                    Place::Workspace(rest) if access == Access::Delete && super::deletion::is_in_build_folder(rest) => {
                        None
                    }
                    Place::Workspace(rest) => Some(rest),
                    _ => Some(path),
                };
                let secret = || named.is_secret().then_some(Rule::SecretWrite);
                let git =
                    || (self.view.files.is_some() && self.is_in_moved_git_folder(path)).then_some(Rule::ProtectedGit);
                named.protection().or_else(git).or_else(secret).or_else(|| names::review(in_project?))
            }
        }
    }

    /// Returns whether it denied, which leaves nothing more to say of the path.
    fn by_name(&mut self, named: &Named<'_>, access: Access, path: &str, place: Place<'_>) -> bool {
        if self.has_layers
            && let Some(rule) = self.own_guard_of(access, path)
        {
            self.object(rule, path);
        }
        let Some(rule) = self.guard_as(named, access, path, place) else { return false };
        if let (Rule::ReviewManifest, Some(change)) = (rule, self.change) {
            self.manifest(path, change);
            return false;
        }
        // A wildcard may match the example file alone.
        let is_guess = rule == Rule::SecretRead
            && Text::new(paths::name(path)).is_pattern()
            && !Named::new(paths::parent(path), self.context.home).is_secret();
        self.object(if is_guess { Rule::SecretSweep } else { rule }, path);
        self.decision.findings.last().is_some_and(|finding| finding.verdict == crate::Verdict::Deny)
    }

    fn by_place(&mut self, access: Access, path: &str, place: Place<'_>) {
        let rule = match (access, place) {
            (Access::List | Access::Mention, _) => return,
            (Access::Execute, Place::Workspace(_) | Place::Temporary(_)) => Rule::RunCode,
            (Access::Execute, _) => Rule::UnknownProgram,
            (_, Place::Workspace(_) | Place::Temporary(_)) => return,
            (Access::Read | Access::ReadTracked, Place::Readable) => return,
            // The repository rule speaks for what git shows.
            (Access::ReadTracked, _) => return,
            (Access::Read, _) => Rule::ReadOutside,
            (_, Place::Disk) => Rule::Wipe,
            _ => Rule::WriteOutside,
        };
        self.object(rule, path);
    }
}

/// Whether the path stays where its text says. A wildcard may be a link or, like `.*`, match `..` itself.
fn is_traceable(path: Text<'_>) -> bool {
    if !path.is_pattern() {
        return true;
    }
    let rest = paths::split_root(path.raw()).1;
    let may_climb = |name: &str| {
        name.starts_with('.') && !name.contains(Hole::AnyName.raw()) && paths::glob::matches_name(name, "..")
    };
    !path.is_opaque()
        && !rest
            .trim_end_matches('/')
            .rsplit('/')
            .enumerate()
            .any(|(index, name)| name == ".." || (index > 0 && may_climb(name)))
}
