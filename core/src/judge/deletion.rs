//! Tells deleting a tree that holds work from clearing out what tools can make again.

use super::{
    Judge,
    places::{Place, place},
    sensitive::{BUILD_FOLDERS, DEPENDENCY_FOLDERS, FILE_EXTENSIONS, LEFTOVER_FILES},
};
use crate::{
    EffectKind, Entry, FileSystem,
    fact::Access,
    paths::{self, below, glob},
    policy::PathClass,
    rules::Rule,
    text::{Hole, Text},
};

pub fn is_in_build_folder(relative: &str) -> bool {
    paths::components(relative).any(|name| BUILD_FOLDERS.holds(name))
}

/// Whether a look leaves it out.
pub fn is_in_bulk(relative: &str) -> bool {
    paths::components(relative).any(|name| BUILD_FOLDERS.holds(name) || DEPENDENCY_FOLDERS.holds(name))
}

fn is_disposable(relative: &str) -> bool {
    let is_fresh = paths::components(relative).any(|name| name.contains(Hole::Fresh.raw()));
    is_fresh || is_in_build_folder(relative) || LEFTOVER_FILES.holds(paths::name(relative))
}

fn takes_all(component: &str) -> bool {
    component.chars().all(|c| Hole::of(c).is_some_and(Hole::is_glob))
}

impl<'a> Judge<'_, 'a> {
    /// Judges deleting or moving a folder, or the matches of a pattern.
    pub(super) fn deletion(&mut self, access: Access, path: &'a str, place: Place<'a>, recursive: bool) {
        let (root, rest) = paths::split_root(path);
        let is_deep = recursive || paths::components(rest).any(|name| glob::tree(name).is_some());
        let is_everything = paths::components(rest).all(takes_all);
        let covers = |folder: &str| {
            let matched = |matcher: glob::Matcher<'_>| matcher.accepts(matcher.after(matcher.start(), folder));
            (is_everything && below(root, folder).is_some())
                || (recursive && glob::Matcher::new(path).is_some_and(matched))
        };
        let rule = if is_deep && covers(self.context.home) {
            Rule::Wipe
        } else if access == Access::Delete && self.holds_work(path, place, recursive, is_deep, is_everything) {
            Rule::DeleteTree
        } else {
            return;
        };
        self.effect(EffectKind::LoseWork, path);
        self.object(rule, path);
    }

    fn holds_work(&self, path: &'a str, here: Place<'a>, recursive: bool, is_deep: bool, is_everything: bool) -> bool {
        let root = paths::split_root(path).0;
        // `mv src build && rm -r build` loses as much as `rm -r src`.
        let mut moved_here = self.view.arrivals_below(root).filter(|(.., moved)| *moved && is_deep);
        let is_work = |path| matches!(place(path, self.context), Place::Workspace(rest) if !is_disposable(rest));
        if moved_here.any(|(from, ..)| is_work(from) && self.may_be_tree(from)) {
            return true;
        }
        let here = match here {
            Place::Elsewhere | Place::Readable if self.policy.is_in(PathClass::Writable, root, self.context) => {
                Place::Workspace(path)
            }
            here => here,
        };
        match here {
            Place::Workspace(rest) if is_disposable(rest) => false,
            Place::Workspace(_) if root == path => self.may_be_tree(path),
            Place::Workspace(_) => {
                let is_wild = Text::new(paths::name(path)).is_pattern();
                let has_tree = paths::components(path).any(|name| glob::tree(name).is_some());
                is_everything || (has_tree && is_wild) || (recursive && !has_file_extension(path))
            }
            Place::Temporary(_) => {
                let may_hold_workspace = |matcher: glob::Matcher<'_>| {
                    let mut states = paths::components(self.context.workspace).scan(matcher.start(), |state, name| {
                        *state = matcher.step(*state, name);
                        Some(*state)
                    });
                    states.any(|state| matcher.accepts(state) || (state != 0 && is_everything))
                };
                let is_whole_folder = is_everything && place(root, self.context) == Place::Temporary("");
                is_whole_folder || (is_deep && glob::Matcher::new(path).is_some_and(may_hold_workspace))
            }
            _ => false,
        }
    }

    fn may_be_tree(&self, path: &str) -> bool {
        let Some(files) = self.view.files else { return !has_file_extension(path) };
        match files.entry(path) {
            Entry::Folder => !is_empty(files, path),
            Entry::Unreadable => true,
            Entry::Missing | Entry::File | Entry::Link => false,
        }
    }
}

pub fn is_empty(files: &dyn FileSystem, folder: &str) -> bool {
    let mut is_empty = true;
    files.list(folder, &mut |_, _| {
        is_empty = false;
        false
    });
    is_empty
}

pub fn has_file_extension(path: &str) -> bool {
    let dot = crate::scan::find_last_byte(path.as_bytes(), b'.');
    dot.and_then(|dot| path.get(dot + 1..))
        .is_some_and(|extension| extension.len() <= 5 && !extension.contains('/') && FILE_EXTENSIONS.holds(extension))
}
