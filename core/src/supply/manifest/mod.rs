//! Tells whether an edit to a manifest changes dependencies, their sources or install scripts.

mod fragment;
mod lists;
mod syntax;
mod tables;

use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec::Vec,
};

use serde_json::Value;

use super::{
    Change, Replacement,
    package::{Ecosystem, Package},
    patch, without_bom,
};
use crate::paths;

/// A longer manifest is not parsed, so any edit to it asks.
const LONGEST: usize = 1 << 20;
const MOST_REPLACEMENTS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manifest {
    PackageJson,
    Pyproject,
    Requirements,
    Cargo,
    GoMod,
}

/// The parts of a manifest that decide what is installed, and what runs when it is.
#[derive(Default)]
struct Surface {
    parts: BTreeMap<String, Value>,
    packages: BTreeSet<Package>,
}

/// How an edit changes the surface, or may.
#[derive(Default)]
pub struct Difference {
    /// Such as `scripts.postinstall`, where they are known.
    pub parts: Vec<String>,
    pub added: Vec<Package>,
}

/// What a file holds before an edit.
#[derive(Clone, Copy)]
pub enum Before<'t> {
    Text(&'t str),
    /// There is no file, or no view of it.
    Unseen,
}

impl Manifest {
    /// Which manifest a path would be, given that it is one.
    pub fn at(path: &str) -> Option<Self> {
        let name = paths::name(path);
        let named = [
            ("package.json", Self::PackageJson),
            ("pyproject.toml", Self::Pyproject),
            ("cargo.toml", Self::Cargo),
            ("go.mod", Self::GoMod),
        ];
        let is_list = name
            .rsplit_once('.')
            .is_some_and(|(_, ending)| ["txt", "in"].iter().any(|e| ending.eq_ignore_ascii_case(e)));
        let exact = named.into_iter().find(|(listed, _)| name.eq_ignore_ascii_case(listed));
        exact.map(|(_, manifest)| manifest).or(is_list.then_some(Self::Requirements))
    }

    pub fn ecosystem(self) -> Ecosystem {
        match self {
            Self::PackageJson => Ecosystem::Npm,
            Self::Pyproject | Self::Requirements => Ecosystem::Python,
            Self::Cargo => Ecosystem::Cargo,
            Self::GoMod => Ecosystem::Go,
        }
    }

    fn surface(self, text: &str) -> Option<Surface> {
        let text = without_bom(text);
        match self {
            _ if text.len() > LONGEST => None,
            _ if text.trim().is_empty() => Some(Surface::default()),
            Self::PackageJson => Some(tables::package_json(&syntax::json(text)?)),
            Self::Pyproject => Some(tables::pyproject(&syntax::toml(text)?)),
            Self::Cargo => Some(tables::cargo(&syntax::toml(text)?)),
            Self::Requirements => Some(lists::requirements(text)),
            Self::GoMod => Some(lists::go_mod(text)),
        }
    }

    /// `None` if the edit certainly leaves the surface as it is.
    pub fn difference(self, before: Before<'_>, change: &Change<'_>) -> Option<Difference> {
        let (old, new) = match (before, *change) {
            (Before::Unseen, Change::Content(new)) => ("", Some(new.into())),
            // An editing tool makes a file by replacing nothing.
            (Before::Unseen, Change::Replace([Replacement { old: "", new, .. }])) => ("", Some((*new).into())),
            (Before::Unseen, _) => return fragment::difference(self, change, true),
            (Before::Text(old), Change::Content(new)) => (old, Some(new.into())),
            (Before::Text(old), Change::Append(text)) => (old, Some([old, text].concat())),
            (Before::Text(old), Change::Replace(replacements)) => (old, replace(old, replacements)),
            (Before::Text(old), Change::Hunks { hunks, .. }) => (old, patch::apply(old, hunks, false)),
        };
        // The edit does not fit the file, so its context says nothing of where a lenient tool would put it.
        let Some(new) = new else { return fragment::difference(self, change, false) };
        let Some(new) = self.surface(&new) else { return Some(Difference::default()) };
        self.compare(&self.surface(old).unwrap_or_default(), &new)
    }

    fn compare(self, old: &Surface, new: &Surface) -> Option<Difference> {
        if old.parts == new.parts {
            return None;
        }
        let identity = |package: &Package| match package {
            Package::Named(name) => Package::Named(self.ecosystem().canonical(name)),
            other => other.clone(),
        };
        let known: BTreeSet<_> = old.packages.iter().map(identity).collect();
        let added = new.packages.iter().filter(|package| !known.contains(&identity(package))).cloned().collect();
        let mut parts = Vec::new();
        for part in old.parts.keys().chain(new.parts.keys()).collect::<BTreeSet<_>>() {
            match (old.parts.get(part), new.parts.get(part)) {
                (Some(Value::Object(old)), Some(Value::Object(new))) => {
                    let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
                    let changed = keys.filter(|key| old.get(*key) != new.get(*key));
                    parts.extend(changed.take(8).map(|key| format!("{part}.{key}")));
                }
                (old, new) if old != new && !part.is_empty() => parts.push(part.clone()),
                _ => {}
            }
        }
        Some(Difference { parts, added })
    }
}

/// What a requirements file installs, and whether its own options can bring in source builds or other indexes.
pub fn requirements(text: &str) -> (BTreeSet<Package>, bool) {
    let text = without_bom(text);
    (lists::requirements(text).packages, lists::has_options(text))
}

fn replace(old: &str, replacements: &[Replacement<'_>]) -> Option<String> {
    // Editing tools match across either kind of line end.
    let unix = |text: &str| text.replace("\r\n", "\n");
    let mut text = unix(old);
    (replacements.len() <= MOST_REPLACEMENTS).then_some(())?;
    for replacement in replacements {
        let (from, to) = (unix(replacement.old), unix(replacement.new));
        let count = text.matches(&from).count();
        let fits = count == 1 || (count > 1 && replacement.all && !from.is_empty());
        (fits && text.len() + count.saturating_mul(to.len()) <= LONGEST).then_some(())?;
        // Some tools take a line's end away with its text, which joins the next line to what came before.
        let joins = |(at, _): (usize, &str)| {
            at > 0
                && text.as_bytes().get(at - 1) != Some(&b'\n')
                && text.as_bytes().get(at + from.len()) == Some(&b'\n')
        };
        if to.is_empty() && !from.ends_with('\n') && text.match_indices(&from).any(joins) {
            return None;
        }
        text = text.replace(&from, &to);
    }
    Some(text)
}
