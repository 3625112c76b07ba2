//! Judges a glob or a whole folder by what it could match.

use alloc::{borrow::Cow, string::String, vec::Vec};

use super::{
    Judge,
    deletion::{has_file_extension, is_empty, is_in_build_folder, is_in_bulk},
    names,
    places::{Place, place},
    sensitive as tables,
    table::starts_alike,
};
use crate::{
    Entry,
    fact::{Access, Sweep},
    paths::{
        self, Visit, below,
        glob::{self, Matcher},
    },
    rules::Rule,
    text::{Hole, Text},
};

/// A set of paths: a root, and a pattern below it.
struct Reach<'a> {
    access: Access,
    root: &'a str,
    pattern: &'a str,
    matcher: Matcher<'a>,
    sweep: &'a Sweep<'a>,
    has_tree: bool,
    /// Its matches are given to the program by name, which opens a link even if its own descent would not.
    is_operand: bool,
}

impl Reach<'_> {
    /// Exclusions are matched exactly, since erring towards a match would hide files.
    fn skips(&self, name: &str, is_folder: bool) -> bool {
        let mut skipped = self.sweep.skip.iter().chain(self.sweep.skip_folders.iter().filter(|_| is_folder));
        skipped.any(|skip| !skip.has(Hole::Class) && glob::matches(skip.raw(), name, |a, b| a == b))
    }

    fn suspicion(&self) -> Rule {
        match self.access {
            Access::Mention => Rule::SensitiveArgument,
            access if access.changes() => Rule::ReviewSweep,
            _ => Rule::SecretSweep,
        }
    }
}

impl<'a> Judge<'_, 'a> {
    pub(super) fn matches(&mut self, access: Access, path: &'a str, sweep: Option<&'a Sweep<'a>>) {
        // Only a look can tell whether a guarded folder is empty.
        let is_blind_removal = access == Access::RemoveFolder && self.view.files.is_none();
        if matches!(access, Access::List | Access::Execute | Access::WorkIn) || is_blind_removal {
            return;
        }
        let is_pattern = Text::new(path).is_pattern();
        if is_pattern && !self.reach(access, path, sweep.unwrap_or(Sweep::EVERYTHING), true, sweep) {
            return;
        }
        let Some(sweep) = sweep.filter(|sweep| !sweep.names_only) else { return };
        let is_file = match self.view.files {
            Some(files) if !is_pattern && access != Access::Place => files.entry(path) == Entry::File,
            Some(_) if access != Access::Place => false,
            _ => has_file_extension(path),
        };
        let is_plain_search = access == Access::Read && sweep.only.is_empty() && self.view.is_blank() && !is_pattern;
        if is_file || (is_plain_search && !self.has_own_guards(access) && self.is_clear_of_fixed_secrets(path)) {
            return;
        }
        let (tree, any) = match (sweep.skips_hidden, sweep.skips_ignored) {
            (true, _) => (Hole::VisibleTree, Hole::Star),
            (false, true) => (Hole::UnignoredTree, Hole::AnyName),
            (false, false) => (Hole::Tree, Hole::AnyName),
        };
        let everything = [any.text()];
        for name in if sweep.only.is_empty() { everything.as_slice() } else { sweep.only } {
            // Naming files overrides what a searcher skips by default.
            let tree = if sweep.only.is_empty() || tree == Hole::VisibleTree { tree } else { Hole::Tree };
            let pattern = Text::concat(self.arena, &[path.trim_end_matches('/'), "/", tree.raw(), "/", name.raw()]);
            let names_secret = !sweep.only.is_empty() && self.view.files.is_none() && name.is_known();
            if names_secret && let Some(rule) = self.guard_of(access, pattern.raw(), place(pattern.raw(), self.context))
            {
                self.object(if access.changes() { rule } else { Rule::SecretSweep }, name.raw());
            }
            self.reach(access, pattern.raw(), sweep, false, None);
        }
    }

    /// Returns whether the pattern could be judged. `onward` applies below each match that a link diverts.
    fn reach(
        &mut self,
        access: Access,
        pattern: &'a str,
        sweep: &'a Sweep<'a>,
        is_operand: bool,
        onward: Option<&'a Sweep<'a>>,
    ) -> bool {
        let (root, rest) = paths::split_root(pattern);
        let is_plain_search =
            !access.changes() && access != Access::Mention && self.view.is_blank() && !is_pointed(rest);
        if is_plain_search && !self.has_own_guards(access) && self.is_clear_of_fixed_secrets(root) {
            return true;
        }
        let Some(matcher) = Matcher::new(rest) else {
            self.cannot_tell();
            return false;
        };
        let has_tree = paths::components(rest).any(|name| glob::tree(name).is_some());
        let reach = Reach { access, root, pattern, matcher, sweep, has_tree, is_operand };
        let made: Vec<&str> = self.view.made_links().take_while(|_| self.view.spend(1)).collect();
        for link in made {
            self.through_link(&reach, link, onward);
        }
        // What is placed comes from elsewhere, so the files that are there say nothing of it.
        let is_new = access == Access::Place;
        let seen_whole = self.view.files.is_some() && self.look(&reach, onward) && !is_new;
        if self.view.files.is_some() && !seen_whole && !has_tree && !is_new {
            self.cannot_tell();
        }
        if !seen_whole {
            self.suspect_by_pattern(&reach);
        }
        // A look skips build folders, but a list may name something inside one.
        if self.has_own_guards(access)
            && let Some(path) = self.own_suspect(access, pattern, seen_whole, |name| reach.skips(name, true))
        {
            self.object(Rule::OwnSweep, &path);
        }
        self.suspect_fixed_places(&reach, seen_whole);
        true
    }

    fn is_clear_of_fixed_secrets(&self, root: &str) -> bool {
        let in_home = below(self.context.home, root).is_some_and(|rest| rest.starts_with("/.") || rest == "/Library");
        !in_home
            && below(root, self.context.home).is_none()
            && matches!(place(root, self.context), Place::Workspace(_) | Place::Temporary(_))
    }

    /// Judges where the pattern leads if it passes through, or ends at, the link.
    fn through_link(&mut self, reach: &Reach<'a>, link: &str, onward: Option<&'a Sweep<'a>>) {
        let Some(relative) = below(reach.root, link).filter(|_| self.view.spend(16)) else { return };
        let state = reach.matcher.after(reach.matcher.start(), relative);
        let passes = !reach.has_tree || reach.sweep.follows_links;
        let ends = reach.matcher.accepts(state) && (passes || reach.is_operand || reach.access == Access::Write);
        let ends = ends && matches!(reach.access, Access::Read | Access::Write | Access::Mention);
        // The shell's `**` ends in a link, though it goes no deeper.
        let is_entered = |tail: &String| {
            reach.is_operand && reach.pattern.contains(Hole::VisibleTree.raw()) && glob::tree(tail).is_none()
        };
        let tails =
            reach.matcher.remainders(state).filter(|tail| passes || is_entered(tail)).map(|tail| ["/", &tail].concat());
        for tail in tails.chain(ends.then(Default::default)).collect::<Vec<_>>() {
            let path = Text::concat(self.arena, &[link, &tail]);
            let Some(resolved) = self.view.resolve(path.raw(), true).filter(|_| self.link_depth < 8) else {
                return self.cannot_tell();
            };
            for target in resolved {
                // A link back into the same tree reaches nothing new.
                if target != path.raw() && !(reach.has_tree && !tail.is_empty() && below(reach.root, target).is_some())
                {
                    self.link_depth += 1;
                    self.reached(reach.access, target, onward);
                    self.link_depth -= 1;
                }
            }
        }
    }

    /// Looks at the files that are there. Returns whether it saw them all.
    fn look(&mut self, reach: &Reach<'a>, onward: Option<&'a Sweep<'a>>) -> bool {
        let Some(files) = self.view.files else { return false };
        let skips_ignored = reach.pattern.contains(Hole::UnignoredTree.raw())
            || (reach.sweep.skips_ignored && reach.sweep.only.is_empty());
        let deletes_build_output = reach.access == Access::Delete
            && matches!(place(reach.root, self.context), Place::Workspace(rest) if is_in_build_folder(rest));
        let is_scratch =
            matches!(place(reach.root, self.context), Place::Temporary(_)) && reach.access == Access::Delete;
        if reach.has_tree && (deletes_build_output || is_scratch || reach.access == Access::Mention) {
            return true;
        }
        let (mut found, mut found_own) = (false, !self.has_own_guards(reach.access));
        let new_name = Text::new(paths::name(reach.pattern))
            .known()
            .filter(|_| matches!(reach.access, Access::Write | Access::Place));
        let new_name = new_name.filter(|_| glob::tree(paths::name(paths::parent(reach.pattern))).is_none());
        let view = self.view;
        view.walk(reach.root, &reach.matcher, &mut |path, entry, state| {
            let name = paths::name(path);
            if reach.skips(name, entry == Entry::Folder) || (found && found_own && reach.has_tree) {
                return Visit::Skip;
            }
            if entry == Entry::Link && reach.access != Access::ReadTracked {
                self.through_link(reach, path, onward);
            }
            let is_content = match reach.access {
                Access::RemoveFolder => entry == Entry::Folder && is_empty(files, path),
                access => entry != Entry::Folder || access.changes(),
            };
            // `touch "$folder"/name` makes a file that no look can find.
            let made = new_name
                .filter(|name| entry == Entry::Folder && reach.matcher.accepts(reach.matcher.step(state, name)));
            let made = made.map(|name| [path, "/", name].concat());
            for path in (reach.matcher.accepts(state) && is_content).then_some(path).into_iter().chain(made.as_deref())
            {
                let is_seen = || !(skips_ignored && files.is_ignored(path));
                // The shell's own glob is certain to reach it; a program may have filters that we do not follow.
                let is_certain = !reach.has_tree && reach.access.changes();
                let own = if found_own && reach.has_tree { None } else { self.own_guard_of(reach.access, path) };
                if let Some(rule) = own.filter(|_| is_seen()) {
                    self.object(if is_certain { rule } else { Rule::OwnSweep }, path);
                    found_own = true;
                }
                let usual = if found && reach.has_tree {
                    None
                } else {
                    self.guard_of(reach.access, path, place(path, self.context))
                };
                if let Some(rule) = usual.filter(|_| is_seen()) {
                    self.object(if is_certain { rule } else { reach.suspicion() }, path);
                    found = true;
                }
            }
            let is_bulk =
                reach.has_tree && (is_in_bulk(name) || (name == "objects" && path.ends_with("/.git/objects")));
            let is_git = name == ".git" && reach.has_tree && !reach.access.changes();
            if entry == Entry::Folder && !is_bulk && !is_git { Visit::Descend } else { Visit::Skip }
        })
    }

    /// Objects if the pattern singles out a sensitive name, as `.en?` and `.github/*` do.
    fn suspect_by_pattern(&mut self, reach: &Reach<'a>) {
        let (relative, is_reviewed) = match place(reach.pattern, self.context) {
            Place::Workspace(rest) => (rest, reach.access != Access::Delete || !is_in_build_folder(rest)),
            Place::Temporary(rest) => (rest, false),
            _ => (reach.pattern, true),
        };
        let changes = reach.access.changes();
        if !is_reviewed
            && reach.access == Access::Delete
            && reach.has_tree
            && !is_pointed(paths::split_root(reach.pattern).1)
        {
            return;
        }
        let tables =
            [(&tables::PROTECTED, changes), (&tables::SECRETS, true), (&tables::REVIEWED, changes && is_reviewed)];
        for (table, _) in tables.into_iter().filter(|(_, applies)| *applies) {
            if let Some((rule, name)) = names::pointed_at(table, relative)
                .filter(|(_, name)| !reach.skips(paths::name(name), name.ends_with('/')))
            {
                let is_certain = rule != Rule::SecretRead && !reach.has_tree;
                return self.object(if is_certain { rule } else { reach.suspicion() }, name);
            }
        }
    }

    /// Objects if the pattern takes in a sensitive file whose place is known without looking.
    fn suspect_fixed_places(&mut self, reach: &Reach<'a>, seen_whole: bool) {
        if reach.access.changes() && !seen_whole {
            self.suspect_below(reach, self.context.workspace, tables::USUAL_AT_ROOT);
        }
        if self.is_clear_of_fixed_secrets(reach.root) {
            return;
        }
        // A look leaves out what it may not list, so the system's secrets are suspected even after one.
        let in_home =
            [tables::USUAL_IN_HOME].into_iter().chain(tables::SECRETS_IN_HOME.groups.iter().map(|(_, names)| *names));
        let on_system = tables::SECRETS_ON_SYSTEM.groups.iter().map(|(_, names)| ("", *names));
        for (anchor, names) in in_home.filter(|_| !seen_whole).map(|names| (self.context.home, names)).chain(on_system)
        {
            if self.suspect_below(reach, anchor, names) {
                return;
            }
        }
    }

    /// Returns whether it objected.
    fn suspect_below(&mut self, reach: &Reach<'a>, anchor: &str, names: &[&str]) -> bool {
        let (start, inside) = match (below(anchor, reach.root), below(reach.root, anchor)) {
            (Some(inside), _) => (reach.matcher.start(), inside.trim_start_matches('/')),
            (None, Some(way)) => (reach.matcher.after(reach.matcher.start(), way), ""),
            (None, None) => return false,
        };
        let is_reached = |name: &&&str| {
            let process = inside.strip_prefix("proc/").unwrap_or("1");
            let name = if name.contains('*') { Cow::Owned(name.replace('*', process)) } else { Cow::Borrowed(**name) };
            let rest = name.split_at_checked(inside.len()).filter(|(start, rest)| {
                start.eq_ignore_ascii_case(inside) && (inside.is_empty() || rest.starts_with('/'))
            });
            rest.is_some_and(|(_, rest)| {
                let state = reach.matcher.after(start, rest);
                let is_inside = name.ends_with('/') && reach.matcher.accepts(reach.matcher.step(state, "key"));
                (is_inside || reach.matcher.accepts(state))
                    && !rest
                        .split_inclusive('/')
                        .any(|name| reach.skips(name.trim_end_matches('/'), name.ends_with('/')))
            })
        };
        let found = names
            .iter()
            .filter(|name| start != 0 && (inside.is_empty() || starts_alike(name, inside) || name.starts_with(inside)))
            .find(is_reached);
        found.inspect(|name| self.object(reach.suspicion(), &[anchor, "/", name].concat())).is_some()
    }
}

fn is_pointed(pattern: &str) -> bool {
    paths::components(pattern).any(names::is_pointed)
}
