//! Matches paths against the tables of sensitive names.

use alloc::{borrow::Cow, string::String};

use super::sensitive::{self as tables, Table};
use crate::{
    paths::{self, glob},
    rules::Rule,
    text::{Hole, Text},
};

/// Whether a component matches a table's, which is lower case and may hold one `*`.
pub fn is_named(listed: &str, name: &str) -> bool {
    let (listed, name) = (listed.as_bytes(), name.as_bytes());
    if listed.first() != Some(&b'*') && listed.first().copied() != name.first().map(u8::to_ascii_lowercase) {
        return false;
    }
    let Some((head, [_, tail @ ..])) =
        listed.iter().position(|byte| *byte == b'*').and_then(|at| listed.split_at_checked(at))
    else {
        return listed.eq_ignore_ascii_case(name);
    };
    name.split_at_checked(head.len()).is_some_and(|(start, rest)| {
        let end = rest.get(rest.len().wrapping_sub(tail.len())..);
        start.eq_ignore_ascii_case(head) && end.is_some_and(|end| end.eq_ignore_ascii_case(tail))
    })
}

pub fn is_among(listed: &[&str], name: &str) -> bool {
    listed.iter().any(|listed| is_named(listed, name))
}

fn first_component(path: &str) -> (&str, &str) {
    path.bytes()
        .position(|byte| byte == b'/')
        .and_then(|at| Some((path.get(..at)?, path.get(at + 1..)?)))
        .unwrap_or((path, ""))
}

/// If the relative `path` starts with the listed name, what follows it.
#[inline]
fn strip_listed<'p>(mut listed: &str, mut path: &'p str) -> Option<&'p str> {
    let starts_alike = |(want, have): (u8, u8)| want == b'*' || want == have.to_ascii_lowercase();
    if !listed.bytes().zip(path.bytes()).take(if listed.starts_with('*') { 0 } else { 2 }).all(starts_alike) {
        return None;
    }
    let covers_below = listed.ends_with('/');
    while !listed.is_empty() {
        let (want, have);
        (want, listed) = first_component(listed);
        (have, path) = first_component(path);
        if have.is_empty() || !is_named(want, have) {
            return None;
        }
    }
    (covers_below || path.is_empty()).then_some(path)
}

fn at_start(table: Table, path: &str) -> Option<Rule> {
    let holds = |names: &[&str]| names.iter().any(|listed| strip_listed(listed, path).is_some());
    table.iter().find(|(_, names)| holds(names)).map(|(rule, _)| *rule)
}

/// The path from each of its components on, leaving out hosts' scratch folders.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    let mut rest = path.trim_start_matches('/');
    core::iter::from_fn(move || {
        while let Some(after) = tables::HOST_SCRATCH
            .iter()
            .take_while(|_| rest.starts_with('.'))
            .find_map(|scratch| strip_listed(scratch, rest))
        {
            rest = after;
        }
        let tail = Some(rest).filter(|tail| !tail.is_empty());
        rest = first_component(rest).1;
        tail
    })
}

/// Spells a path as macOS compares it: `ſ` is `s` there, and HFS+ skips invisible characters.
fn folded(path: &str) -> Cow<'_, str> {
    if path.is_ascii() {
        return Cow::Borrowed(path);
    }
    let visible = |c: &char| !matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    Cow::Owned(
        path.chars().filter(visible).flat_map(char::to_lowercase).flat_map(char::to_uppercase).collect::<String>(),
    )
}

/// A normal path, ready to be looked up.
pub struct Named<'p> {
    path: Cow<'p, str>,
    home: Cow<'p, str>,
}

impl<'p> Named<'p> {
    pub fn new(path: &'p str, home: &'p str) -> Self {
        let path = folded(path);
        let home = folded(home);
        Self { path, home }
    }

    fn on_system(&self) -> &str {
        let aliases = ["system/volumes/data/", "proc/*/root/", "private/"];
        aliases.iter().fold(self.path.trim_start_matches('/'), |path, alias| strip_listed(alias, path).unwrap_or(path))
    }

    /// The part below this user's home, or another's.
    fn in_home(&self) -> Option<&str> {
        let (start, rest) = self.path.split_at_checked(self.home.len()).unwrap_or_default();
        let own = rest.strip_prefix('/').filter(|_| start.eq_ignore_ascii_case(&self.home));
        own.or_else(|| ["home/*/", "users/*/", "root/"].iter().find_map(|home| strip_listed(home, self.on_system())))
    }

    fn anchored(&self, in_home: Table, on_system: Table) -> Option<Rule> {
        let may_be_listed = |path: &&str| path.starts_with(['.', 'l', 'L']);
        match self.in_home() {
            Some(path) => Some(path).filter(may_be_listed).and_then(|path| at_start(in_home, path)),
            None => at_start(on_system, self.on_system()),
        }
    }

    pub fn is_secret(&self) -> bool {
        let is_placeholder = |name: &str| {
            name.split(['.', '-', '_']).skip(2).any(|part| is_among(tables::PLACEHOLDER_MARKS, part))
                && is_named(".env.*", name)
        };
        let mut candidates = tails(&self.path).filter(|tail| tail.starts_with(['.', 'i', 'I']));
        candidates.any(|tail| at_start(tables::SECRETS, tail).is_some() && !is_placeholder(tail))
            || self.anchored(tables::SECRETS_IN_HOME, tables::SECRETS_ON_SYSTEM).is_some()
    }

    pub fn protection(&self) -> Option<Rule> {
        let anywhere = tails(&self.path).find_map(|tail| at_start(tables::PROTECTED, tail));
        anywhere.or_else(|| self.anchored(tables::PROTECTED_IN_HOME, tables::PROTECTED_ON_SYSTEM))
    }
}

/// Why a change to `path`, which is relative to its project, needs a person's eye.
pub fn review(path: &str) -> Option<Rule> {
    tails(&folded(path)).find_map(|tail| at_start(tables::REVIEWED, tail))
}

/// Whether a pattern for one component singles `name` out, rather than taking in everything or a whole file type.
fn points_at(pattern: &str, name: &str) -> bool {
    let literal = pattern.trim_start_matches(|c| matches!(Hole::of(c), Some(hole) if hole != Hole::Class));
    let is_type =
        literal.len() < pattern.len() && literal.strip_prefix('.').is_some_and(|extension| !extension.contains('.'));
    !literal.is_empty() && (!is_type || literal == name || matches!(literal, ".lock" | ".local"))
}

/// The first listed name that some run of the pattern's components points at, with its rule.
pub fn pointed_at(table: Table, pattern: &str) -> Option<(Rule, &'static str)> {
    let components: alloc::vec::Vec<&str> = paths::components(pattern).collect();
    let from = |start: usize, listed: &str| {
        let mut rest = components.iter().skip(start);
        let (mut pointed, mut wild) = (false, false);
        for want in paths::components(listed) {
            let Some(have) = rest.next() else { return false };
            if glob::tree(have).is_some() {
                return pointed
                    && (listed.ends_with('/')
                        || rest.next().is_none_or(|last| glob::matches_name(last, paths::name(listed))));
            }
            let is_pattern = Text::new(have).is_pattern();
            let samples = ["", "local", "production"].iter().take(if want.contains('*') { 3 } else { 1 });
            let mut samples = samples.map(|filler| {
                if want.contains('*') { Cow::Owned(want.replace('*', filler)) } else { Cow::Borrowed(want) }
            });
            match samples.find(|sample| is_pattern && glob::matches_name(have, sample)) {
                Some(sample) => pointed |= points_at(have, &sample),
                None if is_named(want, have) => pointed = true,
                None => return false,
            }
            wild |= is_pattern;
        }
        pointed && wild && (listed.ends_with('/') || rest.next().is_none())
    };
    let mut listed = table.iter().flat_map(|(rule, names)| names.iter().map(|name| (*rule, *name)));
    listed.find(|(_, name)| (0..components.len()).any(|start| from(start, name)))
}
