//! Paths as text: joining, normalising, matching patterns and following links.

pub mod glob;
mod view;

use bumpalo::{Bump, collections::String};

use crate::text::{Hole, Text};
pub use view::{View, Visit};

/// No system opens a longer path, though it may be reached step by step.
pub const LONGEST: usize = 4096;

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

/// Whether it has no empty, `.` or `..` component.
pub fn is_normal(path: &str) -> bool {
    let bytes = path.as_bytes();
    // Branch-free, so that it compiles to vector code; most paths have no slash before a dot or a slash.
    let pairs = bytes.iter().zip(bytes.iter().skip(1));
    let suspect = pairs.fold(false, |found, (a, b)| found | ((*a == b'/') & ((*b == b'.') | (*b == b'/'))));
    if suspect {
        !path.split('/').skip(1).any(|name| matches!(name, "" | "." | ".."))
    } else {
        !path.ends_with('/') || path == "/"
    }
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
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

/// The last component, as `basename` gives it.
pub fn name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// The folder of a normal path.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| !parent.is_empty()).unwrap_or("/")
}

/// The rest of `path` if it is `folder` (then empty) or lies below it (then starting with a slash).
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.strip_suffix('/').unwrap_or(folder))?;
    if rest == "/" { Some("") } else { (rest.is_empty() || rest.starts_with('/')).then_some(rest) }
}

/// Splits an absolute pattern into the folder that all its matches lie in, and the rest.
pub fn split_root(pattern: &str) -> (&str, &str) {
    let Some(hole) = pattern.find(|c| Hole::of(c).is_some_and(|hole| hole != Hole::Fresh)) else {
        return (pattern, "");
    };
    let slash = pattern.get(..hole).and_then(|literal| literal.rfind('/')).unwrap_or(0);
    let (root, rest) = pattern.split_at_checked(slash).unwrap_or(("", pattern));
    (if root.is_empty() { "/" } else { root }, rest)
}
