//! The drill: restores a snapshot somewhere else and checks the result.

use std::{
    fs::{self, Permissions},
    io::{self, Read},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Component, Path, PathBuf},
};

use super::{
    ChangeKind, Report, Result, at, claim, create_private, database,
    manifest::{COPIES, Content, Entries, Entry, Manifest, Name},
    source,
    survey::Survey,
    unfit,
};

/// Claims `to`, unless it overlaps the originals, even ones that are gone, or the snapshot.
pub fn claim_apart(to: &Path, manifest: &Manifest, snapshot: &Path) -> Result<PathBuf> {
    let existing = to.ancestors().find(|folder| folder.symlink_metadata().is_ok()).unwrap_or(to);
    let new = to.strip_prefix(existing).unwrap_or(to);
    if new.components().any(|part| part == Component::ParentDir) {
        return unfit(to, "`..` follows a folder that does not exist");
    }
    let place = fs::canonicalize(existing).map_err(at(to))?.join(new);
    let overlaps = |other: &Path| place.starts_with(other) || other.starts_with(&place);
    if overlaps(snapshot) || manifest.roots.iter().any(|root| overlaps(&root.0)) {
        return unfit(to, "a drill needs a place apart from the originals and the snapshot");
    }
    claim(&place)
}

/// `place` is empty, and stands for the folder that holds all the roots. The report uses the originals' names.
pub fn drill(manifest: &Manifest, snapshot: &Path, place: &Path, scratch: &Path, report: &mut Report) -> Result<()> {
    let holds_all = |folder: &&Path| manifest.roots.iter().all(|root| root.0.starts_with(folder));
    let base =
        manifest.roots.iter().flat_map(|root| root.0.ancestors().skip(1)).find(holds_all).unwrap_or(Path::new("/"));
    let moved =
        |name: &Name| Name(place.join(name.0.components().skip(base.components().count()).collect::<PathBuf>()));

    let mut expected = Entries::new();
    for (name, Entry { mode, content }) in &manifest.entries {
        // Nothing is restored set-user-id, and a folder stays open to its owner so that it can be removed.
        let mode = mode & 0o777 | if *content == Content::Folder { 0o700 } else { 0 };
        match content {
            Content::Secret { .. } | Content::Special => report.not_copied.push(name.to_string()),
            _ => drop(expected.insert(name.clone(), Entry { mode, content: content.clone() })),
        }
    }
    // Every folder exists before any link does, and links come last, so nothing is written through one.
    for (name, entry) in &expected {
        let Name(path) = moved(name);
        create_private(path.parent().filter(|_| entry.content != Content::Folder).unwrap_or(&path))?;
    }
    for (name, entry) in expected.iter().filter(|(_, entry)| !matches!(entry.content, Content::Link { .. })) {
        let Name(path) = moved(name);
        if !write(&path, entry, snapshot).map_err(at(&path))? {
            report.add(ChangeKind::Corrupt, name);
        }
    }
    for (name, entry) in &expected {
        if let Content::Link { target } = &entry.content {
            let Name(path) = moved(name);
            symlink(&target.0, &path).map_err(at(&path))?;
        }
    }

    let roots: Vec<_> = manifest.roots.iter().map(moved).collect();
    let survey = Survey { scratch, copies: None, skipped: &[], is_secret: &|_| false };
    let original = |name: Name| Name(base.join(name.0.strip_prefix(place).unwrap_or(&name.0)));
    report.compare(&expected, &survey.run(&roots)?.into_iter().map(|(name, entry)| (original(name), entry)).collect());
    for (name, _) in expected.iter().filter(|(_, entry)| matches!(entry.content, Content::Database { .. })) {
        let folder = tempfile::tempdir_in(scratch).map_err(at(scratch))?;
        // Opening the restored file itself could leave files beside it.
        let copy = folder.path().join("database");
        fs::copy(moved(name).0, &copy)
            .and_then(|_| fs::set_permissions(&copy, Permissions::from_mode(0o600)))
            .map_err(at(&name.0))?;
        report.note_integrity(name, database::is_intact(&copy));
    }
    Ok(())
}

/// Returns false for a file that starts as a database does, but that SQLite could not read.
fn write(path: &Path, entry: &Entry, snapshot: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    if let Some(copy) = entry.content.copy() {
        let mut copy = source::open(&snapshot.join(COPIES).join(copy))?;
        copy.by_ref().take(database::MAGIC.len() as u64).read_to_end(&mut start)?;
        io::copy(&mut start.as_slice().chain(copy), &mut source::create(path)?)?;
    }
    fs::set_permissions(path, Permissions::from_mode(entry.mode))?;
    Ok(start != database::MAGIC || matches!(entry.content, Content::Database { .. }))
}
