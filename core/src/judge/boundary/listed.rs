//! The judge's tables, as a sandbox or another host's settings need them.

use alloc::{format, string::String, vec::Vec};

use super::Standing;
use crate::{
    judge::{
        places::{SYSTEM, TOOLCHAINS_IN_HOME},
        repository,
        sensitive::{INSTALLED, PROTECTED, PROTECTED_IN_HOME, REVIEWED, SECRETS, SECRETS_IN_HOME, SECRETS_ON_SYSTEM},
        table::{Table, is_named},
    },
    paths::{self, below},
    rules::Rule,
};

/// A built-in name that is guarded at any depth and in any letter case.
#[derive(Clone, Copy, Debug)]
pub struct Listed {
    /// In lower case. One that ends in `/` is a folder, and `*` matches within a component.
    pub name: &'static str,
    /// Secret, protected or review.
    pub standing: Standing,
    /// Whether CI runs it.
    pub is_workflow: bool,
}

fn names(table: &Table) -> impl Iterator<Item = &'static str> {
    table.groups.iter().flat_map(|(_, names)| names.iter().copied())
}

/// Every built-in name that counts at any depth.
pub fn listed_names() -> impl Iterator<Item = Listed> {
    let tables = [(&SECRETS, Standing::Secret), (&PROTECTED, Standing::Protected), (&REVIEWED, Standing::Review)];
    tables.into_iter().flat_map(|(table, standing)| {
        table.groups.iter().flat_map(move |(rule, names)| {
            names.iter().map(move |name| Listed { name, standing, is_workflow: *rule == Rule::ReviewWorkflow })
        })
    })
}

/// The secrets that have a fixed place, as absolute paths in which `*` matches within a component.
pub fn fixed_secrets(home: &str) -> impl Iterator<Item = String> {
    let in_home = names(&SECRETS).chain(names(&SECRETS_IN_HOME)).map(|name| (home.trim_end_matches('/'), name));
    let all = in_home.chain(names(&SECRETS_ON_SYSTEM).map(|name| ("", name)));
    all.map(|(folder, name)| format!("{folder}/{}", name.trim_end_matches('/')))
}

/// The system's folders, which any command may read.
pub fn system_folders() -> impl Iterator<Item = &'static str> {
    SYSTEM.iter().copied().filter(|folder| *folder != paths::TOOLCHAIN)
}

/// The toolchains and package caches that any command may read, each as the part after the home folder.
pub fn toolchains() -> impl Iterator<Item = &'static str> {
    TOOLCHAINS_IN_HOME.iter().copied()
}

/// The home folder whose toolchain holds this folder of programs.
pub fn toolchain_home(folder: &str) -> Option<&str> {
    let mut splits = folder.match_indices('/').skip(1).filter_map(|(at, _)| folder.split_at_checked(at));
    splits.find(|(_, rest)| toolchains().any(|toolchain| below(toolchain, rest).is_some())).map(|(home, _)| home)
}

/// The values that a git settings file gives to keys of this name, in any section.
pub fn git_settings<'t>(settings: &'t str, name: &'t str) -> Vec<&'t str> {
    repository::values(settings, name).collect()
}

#[inline]
pub fn may_start_a_name(name: &str) -> bool {
    !name.is_ascii()
        || REVIEWED.admits(name)
        || PROTECTED.admits(name)
        || SECRETS.admits(name)
        || INSTALLED.admits(name)
}

/// Whether a listed name goes on below `folder`.
pub fn leads(folder: &str, home: &str) -> bool {
    let goes_on = |listed: &str, tail: &str| {
        let mut wanted = paths::components(listed);
        paths::components(tail).all(|name| wanted.next().is_some_and(|want| is_named(want, name)))
            && wanted.next().is_some()
    };
    let anywhere =
        || [&SECRETS, &PROTECTED, &REVIEWED].into_iter().flat_map(names).chain(INSTALLED.names.iter().copied());
    let mut tails = folder.rmatch_indices('/').take(3).filter_map(|(at, _)| folder.get(at + 1..));
    let may_start = |tail: &str| paths::components(tail).next().is_some_and(may_start_a_name);
    tails.any(|tail| may_start(tail) && anywhere().any(|listed| goes_on(listed, tail)))
        || below(home, folder).is_some_and(|rest| {
            names(&SECRETS_IN_HOME).chain(names(&PROTECTED_IN_HOME)).any(|listed| goes_on(listed, rest))
        })
}
