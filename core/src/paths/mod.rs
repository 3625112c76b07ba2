//! Paths as text: joining, normalising, matching patterns and following links.

pub mod glob;
mod view;

use bumpalo::{Bump, collections::String};

use crate::text::{Hole, Text};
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
        Text::concat(arena, &[folder.raw(), if folder.raw().ends_with('/') { "" } else { "/" }, path.raw()])
    }
}

/// Whether a slash comes before a dot or another slash. Most paths have neither, and need no closer look.
#[inline]
pub fn has_dot_or_gap(path: &str) -> bool {
    any_pair(path.as_bytes(), |a, b| (a == b'/') & ((b == b'.') | (b == b'/')))
}

/// Tests each byte with the one after it. The blocks overlap and have no branches, so this compiles to vector code.
#[inline]
pub fn any_pair(bytes: &[u8], test: impl Fn(u8, u8) -> bool) -> bool {
    let in_block = |block: &[u8; 17]| block.iter().zip(&block[1..]).fold(false, |found, (a, b)| found | test(*a, *b));
    let Some(last) = bytes.last_chunk() else {
        return bytes.iter().zip(bytes.iter().skip(1)).any(|(a, b)| test(*a, *b));
    };
    let mut rest = bytes;
    while let Some((block, later)) = rest.first_chunk().zip(rest.get(16..)) {
        if in_block(block) {
            return true;
        }
        rest = later;
    }
    in_block(last)
}

/// Whether it has no empty, `.` or `..` component.
#[inline]
pub fn is_normal(path: &str) -> bool {
    let is_odd = |rest: &[u8]| matches!(rest, [b'/', b'/', ..] | [b'/', b'.'] | [b'/', b'.', b'/', ..] | [b'/', b'.', b'.'] | [b'/', b'.', b'.', b'/', ..]);
    let has_odd = || (0..path.len()).any(|at| path.as_bytes().get(at..).is_some_and(is_odd));
    (!path.ends_with('/') || path == "/") && !(has_dot_or_gap(path) && has_odd())
}

/// Removes empty, `.` and `..` components, with no regard to links.
pub fn normalise<'a>(arena: &'a Bump, path: &'a str) -> &'a str {
    if is_normal(path) {
        return path;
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

pub fn components(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    // On short names a predicate beats the searcher that a plain `'/'` sets up.
    #[expect(clippy::manual_pattern_char_comparison, reason = "see above")]
    path.split(|c| c == '/').filter(|name| !matches!(*name, "" | "."))
}

/// The last component, as `basename` gives it.
#[inline]
pub fn name(path: &str) -> &str {
    let path = if path.ends_with('/') { path.trim_end_matches('/') } else { path };
    path.bytes().rposition(|byte| byte == b'/').and_then(|at| path.get(at + 1..)).unwrap_or(path)
}

/// The folder of a normal path.
pub fn parent(path: &str) -> &str {
    path.bytes().rposition(|byte| byte == b'/').filter(|at| *at > 0).and_then(|at| path.get(..at)).unwrap_or("/")
}

/// The rest of `path` if it is `folder` (then empty) or lies below it (then starting with a slash).
#[inline]
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.strip_suffix('/').unwrap_or(folder))?;
    if rest == "/" { Some("") } else { (rest.is_empty() || rest.starts_with('/')).then_some(rest) }
}

/// Splits an absolute pattern into the folder that all its matches lie in, and the rest.
pub fn split_root(pattern: &str) -> (&str, &str) {
    if pattern.is_ascii() {
        return (pattern, "");
    }
    let Some(hole) = pattern.find(|c| Hole::of(c).is_some_and(|hole| hole != Hole::Fresh)) else {
        return (pattern, "");
    };
    let slash = pattern.get(..hole).and_then(|literal| literal.rfind('/')).unwrap_or(0);
    let (root, rest) = pattern.split_at_checked(slash).unwrap_or(("", pattern));
    (if root.is_empty() { "/" } else { root }, rest)
}
