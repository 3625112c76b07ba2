//! Paths as text: joining, normalising, matching patterns and following links.

pub mod glob;
mod view;

use bumpalo::{Bump, collections::String};

use crate::{
    scan,
    text::{Hole, Text},
};
pub use view::{View, Visit};

/// No system opens a longer path, though it may be reached step by step.
pub const LONGEST: usize = 4096;

/// Stands for a toolchain's or package cache's folder, whose real place only that tool knows.
pub const TOOLCHAIN: &str = "/(toolchain)";

/// `path` as seen from `folder`. A path that starts with unknown text may be absolute, so it stays as it is.
pub fn join<'a>(arena: &'a Bump, folder: Text<'a>, path: Text<'a>) -> Text<'a> {
    if path.raw().starts_with('/') || path.first_hole().is_some_and(Hole::is_opaque) {
        path
    } else if path.raw() == "." {
        folder
    } else {
        let path = path.raw().strip_prefix("./").unwrap_or(path.raw());
        let folder = folder.raw().strip_suffix('/').unwrap_or(folder.raw());
        let mut joined = String::with_capacity_in(folder.len() + 1 + path.len(), arena);
        joined.push_str(folder);
        joined.push('/');
        joined.push_str(path);
        Text::new(joined.into_bump_str())
    }
}

/// The first slash that is followed by a dot or a slash, and by text that passes `test`.
#[inline]
fn find_dot_or_gap(path: &str, test: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let bytes = path.as_bytes();
    // The byte after a block's last is not in the block, so that slash is always looked at.
    let select = |block: scan::Block| block.equal(b'/') & (block.within(b'.', b'/') >> 1 | 1 << 15);
    let confirm =
        |at, _| matches!(bytes.get(at..), Some([b'/', rest @ ..]) if matches!(rest, [b'.' | b'/', ..]) && test(rest));
    scan::find(bytes, 0, select, confirm)
}

/// The path from its first hidden, empty, `.` or `..` component on. Most paths have none.
pub fn from_first_dot(path: &str) -> Option<&str> {
    path.get(find_dot_or_gap(path, |_| true)?..)
}

/// True for most paths, and only for those that are ASCII and normal, with no NUL and no hidden component.
#[inline]
pub fn is_ordinary(path: &str) -> bool {
    let bytes = path.as_bytes();
    let (Some(firsts), Some(seconds)) = (bytes.split_last().map(|(_, firsts)| firsts), bytes.get(1..)) else {
        return false;
    };
    let is_odd = |first: scan::Block, second: scan::Block| {
        second.not_ascii() | second.equal(0) | (first.equal(b'/') & second.within(b'.', b'/'))
    };
    path.starts_with('/') && !path.ends_with('/') && !scan::may_hold_pair(firsts, seconds, is_odd)
}

/// Whether it has no empty, `.` or `..` component.
pub fn is_normal(path: &str) -> bool {
    let is_odd = |rest: &[u8]| matches!(rest, [b'/', ..] | b"." | b".." | [b'.', b'/', ..] | [b'.', b'.', b'/', ..]);
    (!path.ends_with('/') || path == "/") && find_dot_or_gap(path, is_odd).is_none()
}

/// The first component of a relative path, and what follows its slash.
#[inline]
pub fn split_first(path: &str) -> (&str, &str) {
    scan::split_once(path, b'/').unwrap_or((path, ""))
}

/// Removes empty, `.` and `..` components, with no regard to links.
pub fn normalise<'a>(arena: &'a Bump, path: &'a str) -> &'a str {
    let trimmed = path.strip_suffix('/').filter(|trimmed| !trimmed.is_empty()).unwrap_or(path);
    if is_normal(trimmed) {
        return trimmed;
    }
    let mut normal = String::with_capacity_in(path.len() + 1, arena);
    for name in components(path) {
        if name == ".." {
            normal.truncate(normal.rfind('/').unwrap_or(0));
        } else {
            normal.push('/');
            normal.push_str(name);
        }
    }
    if normal.is_empty() { "/" } else { normal.into_bump_str() }
}

pub fn components(mut path: &str) -> impl Iterator<Item = &str> + Clone {
    let names = core::iter::from_fn(move || {
        let (name, rest) = split_first(Some(path).filter(|path| !path.is_empty())?);
        path = rest;
        Some(name)
    });
    names.filter(|name| !matches!(*name, "" | "."))
}

/// The last component, as `basename` gives it.
#[inline]
pub fn name(path: &str) -> &str {
    let path = if path.ends_with('/') { path.trim_end_matches('/') } else { path };
    scan::find_last_byte(path.as_bytes(), b'/').and_then(|at| path.get(at + 1..)).unwrap_or(path)
}

/// The folder of a normal path.
pub fn parent(path: &str) -> &str {
    scan::find_last_byte(path.as_bytes(), b'/').filter(|at| *at > 0).and_then(|at| path.get(..at)).unwrap_or("/")
}

/// The rest of `path` if it is `folder` (then empty) or lies below it (then starting with a slash).
#[inline]
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let folder = folder.strip_suffix('/').unwrap_or(folder);
    if path.as_bytes().get(folder.len()).is_some_and(|next| *next != b'/') {
        return None;
    }
    path.strip_prefix(folder).map(|rest| if rest == "/" { "" } else { rest })
}

/// Splits an absolute pattern into the folder that all its matches lie in, and the rest.
pub fn split_root(pattern: &str) -> (&str, &str) {
    let mut start = 0;
    let wildcard = loop {
        match Text::new(pattern).find_hole(start) {
            None => return (pattern, ""),
            Some((at, Hole::Fresh)) => start = at + 1,
            Some((at, _)) => break at,
        }
    };
    let slash = pattern.as_bytes().get(..wildcard).and_then(|literal| scan::find_last_byte(literal, b'/')).unwrap_or(0);
    let (root, rest) = pattern.split_at_checked(slash).unwrap_or(("", pattern));
    (if root.is_empty() { "/" } else { root }, rest)
}
