//! Matches paths and patterns against the tables of sensitive names.

use alloc::{borrow::Cow, string::String};

use super::{
    sensitive as tables,
    table::{Table, is_named, starts_alike, strip_listed},
};
use crate::{
    paths::{self, glob, split_first},
    rules::Rule,
    scan,
    text::{Hole, Text},
};

/// Each component with the path from there on, leaving out hosts' scratch folders.
fn tails(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = path.trim_start_matches('/');
    core::iter::from_fn(move || {
        while !rest.is_empty() {
            let (first, after) = split_first(rest);
            match Some(rest)
                .filter(|rest| rest.starts_with('.'))
                .and_then(|rest| tables::HOST_SCRATCH.strip(first, rest))
            {
                Some(after) => rest = after,
                None => return Some((first, core::mem::replace(&mut rest, after))),
            }
        }
        None
    })
}

/// Spells a path as macOS compares it: `ſ` is `s` there, and HFS+ skips invisible characters.
#[inline]
fn folded(path: &str) -> Cow<'_, str> {
    let is_invisible =
        |c: char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    // Holes need no folding, and each is three bytes that start with these two.
    let bytes = path.as_bytes();
    let is_foreign = |at: usize, byte: u8| byte >= 0xc0 && bytes.get(at..at + 2) != Some(&[0xef, 0xb7]);
    if scan::is_ascii(path) || scan::find(bytes, 0, |block| block.within(0xc0, 0xff), is_foreign).is_none() {
        return Cow::Borrowed(path);
    }
    let visible = path.chars().filter(|c| !is_invisible(*c));
    Cow::Owned(visible.flat_map(char::to_lowercase).flat_map(char::to_uppercase).collect::<String>())
}

/// A normal path, ready to be looked up.
pub struct Named<'p> {
    path: Cow<'p, str>,
    home: &'p str,
    /// Where its first hidden component starts, or else its last. No listed name can start earlier.
    telling: usize,
    is_hidden: bool,
}

impl<'p> Named<'p> {
    pub fn new(path: &'p str, home: &'p str) -> Self {
        let path = folded(path);
        let hidden = paths::from_first_dot(&path);
        let name = || paths::name(&path).len() + path.bytes().rev().take_while(|byte| *byte == b'/').count();
        let (telling, is_hidden) = (path.len() - hidden.map_or_else(name, str::len), hidden.is_some());
        Self { path, home, telling, is_hidden }
    }

    /// For a path that is known to be [ordinary](paths::is_ordinary).
    #[inline]
    pub fn ordinary(path: &'p str, home: &'p str) -> Self {
        let telling = scan::find_last_byte(path.as_bytes(), b'/').map_or(0, |slash| slash + 1);
        Self { path: Cow::Borrowed(path), home, telling, is_hidden: false }
    }

    /// The first answer of `look_up` for a component that could be listed, and the path from there on.
    #[inline(always)]
    fn find_listed<T>(&self, look_up: impl Fn(&str, &str) -> Option<T>) -> Option<T> {
        let rest = self.path.get(self.telling..)?;
        if self.is_hidden {
            return tails(rest).find_map(|(first, tail)| look_up(first, tail));
        }
        let name = if rest.ends_with('/') { paths::name(rest) } else { rest };
        look_up(name, name)
    }

    fn anchored(&self, in_home: &Table, on_system: &Table) -> Option<Rule> {
        let home = if matches!(self.path, Cow::Owned(_)) { folded(self.home) } else { Cow::Borrowed(self.home) };
        if let Some((start, rest)) = self.path.split_at_checked(home.len())
            && let Some(rest) = rest.strip_prefix('/')
            && (start == home || start.eq_ignore_ascii_case(&home))
        {
            return in_home.rule_at_start(rest);
        }
        let path = self.path.strip_prefix('/').unwrap_or(&self.path);
        if !path.starts_with(['s', 'S', 'p', 'P', 'h', 'H', 'u', 'U', 'r', 'R']) {
            return on_system.rule_at_start(path);
        }
        let aliases = ["system/volumes/data/", "proc/*/root/", "private/"];
        let path = aliases.iter().fold(path, |path, alias| strip_listed(alias, path).unwrap_or(path));
        match ["home/*/", "users/*/", "root/"].iter().find_map(|home| strip_listed(home, path)) {
            Some(rest) => in_home.rule_at_start(rest),
            None => on_system.rule_at_start(path),
        }
    }

    #[inline]
    pub fn is_secret(&self) -> bool {
        let is_placeholder = |name: &str| {
            is_named(".env.*", name)
                && name.split(['.', '-', '_']).skip(2).any(|part| tables::PLACEHOLDER_MARKS.holds(part))
        };
        let anywhere = self
            .find_listed(|first, tail| tables::SECRETS.rule(first, tail).filter(|_| !is_placeholder(tail)))
            .is_some();
        anywhere || self.anchored(&tables::SECRETS_IN_HOME, &tables::SECRETS_ON_SYSTEM).is_some()
    }

    pub fn protection(&self) -> Option<Rule> {
        let installed = || {
            let bytes = self.path.as_bytes();
            let is_ours = |at: usize, _| {
                bytes.get(at.saturating_sub(4)..at + 4).is_some_and(|name| name.eq_ignore_ascii_case(b"loadwall"))
            };
            scan::find(bytes, 0, |block| block.equal(b'w') | block.equal(b'W'), is_ours)?;
            tails(&self.path)
                .find_map(|(first, tail)| tables::INSTALLED.strip(first, tail))
                .map(|_| Rule::ProtectedLoadwall)
        };
        let anywhere = self.find_listed(|first, tail| tables::PROTECTED.rule(first, tail)).or_else(installed);
        anywhere.or_else(|| self.anchored(&tables::PROTECTED_IN_HOME, &tables::PROTECTED_ON_SYSTEM))
    }
}

/// Why a change to `path`, which is relative to its project, needs a person's eye.
pub fn review(path: &str) -> Option<Rule> {
    tails(&folded(path)).find_map(|(first, tail)| tables::REVIEWED.rule(first, tail))
}

/// Whether a pattern for one component singles names out, rather than taking in everything or a whole file type.
pub fn is_pointed(pattern: &str) -> bool {
    let literal = pattern.trim_start_matches(|c| matches!(Hole::of(c), Some(hole) if hole != Hole::Class));
    let extension = literal.strip_prefix('.').filter(|_| literal.len() < pattern.len());
    match extension.filter(|extension| extension.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        Some(extension) => tables::TELLING_EXTENSIONS.holds(extension),
        None => !literal.is_empty(),
    }
}

/// Whether the components at the start of `pattern` point at the listed name, with a wildcard among them.
fn points_at(listed: &str, mut pattern: &str) -> bool {
    let (mut pointed, mut wild) = (false, false);
    let mut wanted = listed;
    while !wanted.is_empty() {
        let (want, have);
        (want, wanted) = split_first(wanted);
        (have, pattern) = split_first(pattern);
        if glob::tree(have).is_some() {
            let last = split_first(pattern).0;
            return pointed
                && (listed.ends_with('/') || last.is_empty() || glob::matches_name(last, paths::name(listed)));
        } else if is_named(want, have) && !have.is_empty() {
            pointed = true;
        } else if Text::new(have).is_pattern() && could_name(have, want) {
            pointed |= is_pointed(have);
        } else {
            return false;
        }
        wild |= !have.is_ascii();
    }
    pointed && wild && (listed.ends_with('/') || pattern.is_empty())
}

/// Whether the pattern matches a listed component, or the usual names that the component stands for.
fn could_name(pattern: &str, listed: &str) -> bool {
    if !listed.contains('*') {
        return glob::matches_name(pattern, listed);
    }
    ["", "local", "production"].iter().any(|filler| glob::matches_name(pattern, &listed.replace('*', filler)))
}

/// The first listed name that some run of the pattern's components points at, with its rule.
pub fn pointed_at(table: &Table, pattern: &str) -> Option<(Rule, &'static str)> {
    tails(pattern).find_map(|(first, tail)| {
        let literal_start = first.get(..first.bytes().take_while(u8::is_ascii).count()).unwrap_or_default();
        if literal_start == first {
            let is_possible = |listed: &str| starts_alike(listed, first) && points_at(listed, tail);
            return if table.admits(first) { table.find_for(first, &is_possible) } else { None };
        }
        if glob::tree(first).is_some() || !paths::components(tail).take(2).any(is_pointed) {
            return None;
        }
        let last_letter =
            first.bytes().last().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase());
        table.find(|listed| {
            let ends_alike = || {
                let (want, rest) = split_first(listed);
                (!rest.is_empty() || is_pointed(first))
                    && (want.ends_with('*') || last_letter.is_none_or(|letter| want.as_bytes().last() == Some(&letter)))
            };
            let start_alike = literal_start
                .bytes()
                .next()
                .is_none_or(|byte| listed.starts_with(['*', char::from(byte.to_ascii_lowercase())]));
            start_alike && ends_alike() && points_at(listed, tail)
        })
    })
}
