//! What a snapshot holds, and how the present differs from it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde::Serialize;

use super::manifest::{Content, Entries, Entry, Manifest, Name};

/// A snapshot that was taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// Its folder.
    pub path: String,
    /// The SHA-256 of its manifest, which covers all of it. Keep it elsewhere to detect a rewritten snapshot.
    pub digest: String,
    /// How many files and links it records.
    pub files: usize,
    /// The SQLite databases among them.
    pub databases: Vec<Database>,
    /// Secrets, pipes, sockets and devices: watched for changes, but with no copy to restore.
    pub not_copied: Vec<String>,
}

/// What a SQLite database holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Database {
    /// Its file.
    pub path: String,
    /// A digest of its schema and rows, whatever their layout.
    pub digest: String,
    /// The number of rows in each table.
    pub tables: BTreeMap<String, u64>,
    /// Whether it passed SQLite's integrity check, if a drill could run that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intact: Option<bool>,
}

/// The outcome of verifying a snapshot, or of a drill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    /// Whether there are no changes.
    pub same: bool,
    /// The snapshot's folder.
    pub snapshot: String,
    /// The digest that its manifest has now.
    pub digest: String,
    /// The differences.
    pub changes: Vec<Change>,
    /// The databases as they are now, or as restored.
    pub databases: Vec<Database>,
    /// Where a drill left the restored files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored: Option<String>,
    /// What a drill had no copy of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_copied: Vec<String>,
}

/// One difference.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// To which file, folder or link.
    pub path: String,
    /// To which table, if to a table of that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The table's number of rows before and after.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<[u64; 2]>,
}

/// The kinds of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// It is gone.
    Removed,
    /// Its content, type or permissions differ.
    Changed,
    /// The snapshot's own record or copy of it was altered.
    Tampered,
    /// The restored database does not open, or fails its integrity check.
    Corrupt,
}

impl Snapshot {
    pub(super) fn new(folder: &Path, digest: String, manifest: &Manifest) -> Self {
        let entries = manifest.entries.iter();
        let uncopied =
            entries.clone().filter(|(_, entry)| matches!(entry.content, Content::Secret { .. } | Content::Special));
        Self {
            path: Name(folder.into()).to_string(),
            digest,
            files: entries.filter(|(_, entry)| entry.content != Content::Folder).count(),
            databases: databases(&manifest.entries),
            not_copied: uncopied.map(|(name, _)| name.to_string()).collect(),
        }
    }
}

fn databases(entries: &Entries) -> Vec<Database> {
    let database = |(name, entry): (&Name, &Entry)| {
        let Content::Database { summary, .. } = &entry.content else { return None };
        let tables = summary.tables.iter().map(|(name, table)| (name.clone(), table.rows)).collect();
        Some(Database { path: name.to_string(), digest: summary.digest.clone(), tables, intact: None })
    };
    entries.iter().filter_map(database).collect()
}

/// Each key of either map, in order, with its value in both.
fn paired<'m, K: Ord, V>(
    before: &'m BTreeMap<K, V>,
    after: &'m BTreeMap<K, V>,
) -> impl Iterator<Item = (&'m K, Option<&'m V>, Option<&'m V>)> {
    let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    keys.into_iter().map(|key| (key, before.get(key), after.get(key)))
}

fn difference<V>(before: Option<&V>, after: Option<&V>, is_same: impl Fn(&V, &V) -> bool) -> Option<ChangeKind> {
    match (before, after) {
        (None, _) => Some(ChangeKind::Added),
        (_, None) => Some(ChangeKind::Removed),
        (Some(before), Some(after)) => (!is_same(before, after)).then_some(ChangeKind::Changed),
    }
}

fn is_same(before: &Entry, after: &Entry) -> bool {
    match (&before.content, &after.content) {
        (Content::Link { target: old }, Content::Link { target: new }) => old.0.as_os_str() == new.0.as_os_str(),
        _ if before.mode != after.mode => false,
        (Content::Database { summary: old, .. }, Content::Database { summary: new, .. }) => old == new,
        (old, new) => old == new,
    }
}

impl Report {
    pub(super) fn new(folder: &Path, digest: String) -> Self {
        let snapshot = Name(folder.into()).to_string();
        Self { same: true, snapshot, digest, changes: vec![], databases: vec![], restored: None, not_copied: vec![] }
    }

    pub(super) fn add(&mut self, kind: ChangeKind, name: &Name) {
        self.same = false;
        self.changes.push(Change { kind, path: name.to_string(), table: None, rows: None });
    }

    pub(super) fn compare(&mut self, before: &Entries, after: &Entries) {
        self.databases = databases(after);
        for (name, old, new) in paired(before, after) {
            let Some(kind) = difference(old, new, is_same) else { continue };
            self.add(kind, name);
            if let Some((Content::Database { summary: old, .. }, Content::Database { summary: new, .. })) =
                old.zip(new).map(|(old, new)| (&old.content, &new.content))
            {
                self.changes.extend(paired(&old.tables, &new.tables).filter_map(|(table, old, new)| {
                    let rows = Some([old, new].map(|table| table.map_or(0, |table| table.rows)));
                    let kind = difference(old, new, PartialEq::eq)?;
                    Some(Change { kind, path: name.to_string(), table: Some(table.clone()), rows })
                }));
            }
        }
    }

    pub(super) fn note_integrity(&mut self, name: &Name, intact: Option<bool>) {
        let path = name.to_string();
        if let Some(database) = self.databases.iter_mut().find(|database| database.path == path) {
            database.intact = intact;
        }
        if intact == Some(false) {
            self.add(ChangeKind::Corrupt, name);
        }
    }
}
