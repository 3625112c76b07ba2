//! The file names in a diff's headers, which git and `patch` do not always read alike.

use alloc::{string::String, vec, vec::Vec};

use bumpalo::Bump;

use crate::{paths, text::Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name<'a> {
    pub text: &'a str,
    /// It is written without the `a/` or `b/`, as after `rename to`.
    pub is_bare: bool,
}

impl<'a> Name<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, is_bare: false }
    }

    /// What `-pN` leaves of it.
    pub fn stripped(self, folders: usize) -> Option<&'a str> {
        let folders = if self.is_bare { folders.saturating_sub(1) } else { folders };
        self.text.splitn(folders.saturating_add(1), '/').nth(folders).filter(|rest| !rest.is_empty())
    }

    /// Programs differ on what ends a name, and on whether `//` counts as one slash.
    pub fn is_plain(self) -> bool {
        Text::new(self.text).is_known()
            && self.text.len() <= paths::LONGEST
            && !self.text.contains("//")
            && !self.text.starts_with(' ')
            && !self.text.contains(|c: char| (c.is_control() && c != '\t') || c == char::REPLACEMENT_CHARACTER)
    }
}

/// The first folder, if all the names share it.
pub(super) fn prefix<'a>(names: &[Name<'a>]) -> Option<&'a str> {
    let mut firsts = names.iter().filter(|name| !name.is_bare).map(|name| Some(name.text.split_once('/')?.0));
    let first = firsts.next()??;
    firsts.all(|other| other == Some(first)).then_some(first)
}

/// Reads a name in C's quotes, and returns what follows it too.
fn unquote<'a>(arena: &'a Bump, text: &'a str) -> Option<(&'a str, &'a str)> {
    let mut rest = text.strip_prefix('"')?.bytes();
    let mut name = Vec::new();
    loop {
        name.push(match rest.next()? {
            b'"' => break,
            b'\\' => match rest.next()? {
                b't' => b'\t',
                b'n' => b'\n',
                b'r' => b'\r',
                quoted @ (b'"' | b'\\') => quoted,
                first @ b'0'..=b'3' => {
                    u8::from_str_radix(core::str::from_utf8(&[first, rest.next()?, rest.next()?]).ok()?, 8).ok()?
                }
                _ => return None,
            },
            byte => byte,
        });
    }
    Some((arena.alloc_str(&String::from_utf8_lossy(&name)), text.get(text.len() - rest.len()..)?))
}

/// A name that fills the rest of its line.
pub(super) fn whole<'a>(arena: &'a Bump, text: &'a str) -> Option<&'a str> {
    if text.starts_with('"') { unquote(arena, text).map(|(name, _)| name) } else { Some(text) }
}

/// Each reading of what follows `---` or `+++`. There is none for `/dev/null`.
pub(super) fn before_timestamp<'a>(arena: &'a Bump, text: &'a str) -> Option<Vec<Name<'a>>> {
    let mut readings = match text.split_once('\t') {
        _ if text.starts_with('"') => vec![unquote(arena, text)?.0],
        // git takes a tab for part of the name if a timestamp comes later.
        Some((_, rest)) if rest.contains('/') => return None,
        Some((name, _)) => vec![name, name.trim_end()],
        // `patch` stops at the first blank, and git at a timestamp or at the end.
        None => {
            let is_time = |c: char| c.is_ascii_digit() || " :+-.".contains(c);
            let stem = text.trim_end_matches(is_time).len();
            let time = text.get(stem..)?.match_indices(' ').map(|(at, _)| stem + at).take(4);
            let ends = text.find(' ').into_iter().chain(time).chain([text.len()]);
            ends.filter_map(|end| text.get(..end)).collect()
        }
    };
    readings.dedup();
    if readings.first() == Some(&"/dev/null") {
        readings.clear();
    }
    Some(readings.into_iter().map(Name::new).collect())
}

/// The two names after `diff --git`. Blanks are not quoted there, so a rename needs its new name to tell them apart.
pub(super) fn pair<'a>(arena: &'a Bump, text: &'a str, renamed_to: Option<&str>) -> Option<(&'a str, &'a str)> {
    if text.starts_with('"') {
        let (old, rest) = unquote(arena, text)?;
        return Some((old, whole(arena, rest.strip_prefix(' ')?)?));
    }
    if let Some(at) = text.find(" \"") {
        return Some((text.get(..at)?, whole(arena, text.get(at + 1..)?)?));
    }
    let mut splits = text.match_indices(' ').filter_map(|(at, _)| Some((text.get(..at)?, text.get(at + 1..)?)));
    if splits.clone().nth(1).is_none() {
        return splits.next();
    }
    let tail = |name: &'a str| name.split_once('/').map(|(_, tail)| tail);
    let mut fitting = splits.take(64).filter(|(old, new)| match renamed_to {
        Some(to) => *new == to || tail(new) == Some(to),
        None => old == new || (tail(old).is_some() && tail(old) == tail(new)),
    });
    // `x b/new` also ends in the new name, so the shortest fit with a prefix is the one.
    let first = fitting.next()?;
    Some(fitting.filter(|(_, new)| Some(*new) != renamed_to).last().unwrap_or(first))
}
