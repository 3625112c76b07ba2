//! Walks the named paths and records what is there.

use std::{
    collections::HashSet,
    fs::{self, Metadata},
    io::{self, Read},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;
use walkdir::WalkDir;

use super::{
    EvidenceError, Result, at, database,
    manifest::{Content, Entries, Entry, Name},
    source::{self, Held},
};

/// The real paths, in order, with none inside another. A named link counts along with what it leads to.
pub fn roots(paths: impl Iterator<Item = PathBuf>) -> Result<Vec<Name>> {
    let mut roots = Vec::new();
    for path in paths {
        let real = fs::canonicalize(&path);
        if path.is_symlink()
            && let (Some(folder), Some(name)) = (path.parent(), path.file_name())
        {
            roots.push(Name(fs::canonicalize(folder).map_err(at(&path))?.join(name)));
            roots.extend(real.map(Name));
        } else {
            roots.push(Name(real.map_err(at(&path))?));
        }
    }
    roots.sort();
    roots.dedup_by(|later, earlier| later.0.starts_with(&earlier.0));
    if roots.is_empty() { Err(EvidenceError::NoPaths) } else { Ok(roots) }
}

pub struct Survey<'a> {
    pub scratch: &'a Path,
    /// Where to keep copies, if anywhere.
    pub copies: Option<&'a Path>,
    pub skipped: &'a [PathBuf],
    pub is_secret: &'a dyn Fn(&Path) -> bool,
}

impl Survey<'_> {
    pub fn run(&self, roots: &[Name]) -> Result<Entries> {
        let (mut entries, mut sidecars, held) = (Entries::new(), HashSet::new(), Held::now());
        // A root whose folder has become a link is gone, whatever lies beyond the link.
        let is_real = |folder: &Path| fs::canonicalize(folder).is_ok_and(|real| real == folder);
        for Name(root) in roots.iter().filter(|root| root.0.parent().is_none_or(is_real)) {
            // In order of name, a database comes before the files beside it.
            let mut walk = WalkDir::new(root).follow_root_links(false).sort_by_file_name().into_iter();
            while let Some(found) = walk.next() {
                let path =
                    found.as_ref().map_or_else(|error| error.path().unwrap_or(root), |found| found.path()).to_owned();
                let entry = match found.and_then(|found| found.metadata()) {
                    Ok(metadata) if metadata.is_dir() && self.is_ours(&path, root) => {
                        walk.skip_current_dir();
                        continue;
                    }
                    Ok(metadata) if metadata.is_file() && sidecars.contains(&path) => continue,
                    Ok(metadata) => self.entry(&path, &metadata, &held),
                    Err(error) => Err(error.into()),
                };
                let entry = match entry {
                    Err(error) if error.kind() == io::ErrorKind::NotFound && !path.exists() => continue,
                    entry => entry.map_err(at(&path))?,
                };
                if matches!(entry.content, Content::Database { .. }) {
                    sidecars.extend(database::SIDECARS.map(|suffix| database::beside(&path, suffix)));
                }
                entries.insert(Name(path), entry);
            }
        }
        Ok(entries)
    }

    fn is_ours(&self, folder: &Path, root: &Path) -> bool {
        folder == self.scratch || (folder != root && self.skipped.iter().any(|skipped| skipped == folder))
    }

    fn entry(&self, path: &Path, metadata: &Metadata, held: &Held) -> io::Result<Entry> {
        let content = if metadata.is_dir() {
            Content::Folder
        } else if metadata.is_symlink() {
            Content::Link { target: Name(fs::read_link(path)?) }
        } else if !metadata.is_file() {
            Content::Special
        } else if (self.is_secret)(path) {
            Content::Secret { digest: source::pour(held.open(path)?, io::sink())? }
        } else {
            self.file(path, held)?
        };
        Ok(Entry { mode: metadata.mode() & 0o7777, content })
    }

    fn file(&self, path: &Path, held: &Held) -> io::Result<Content> {
        let (mut file, mut start) = (held.open(path)?, Vec::new());
        file.by_ref().take(database::MAGIC.len() as u64).read_to_end(&mut start)?;
        if start == database::MAGIC {
            let folder = tempfile::tempdir_in(self.scratch)?;
            let copy = folder.path().join("database");
            database::copy(path, &copy, held)?;
            if let Some(summary) = database::summarise(&copy)? {
                return Ok(Content::Database { copy: self.keep(source::open(&copy)?)?, summary });
            }
        }
        Ok(Content::File { digest: self.keep(start.as_slice().chain(file))? })
    }

    /// Gives the digest, under which the copy is kept.
    fn keep(&self, content: impl Read) -> io::Result<String> {
        let Some(copies) = self.copies else { return source::pour(content, io::sink()) };
        let mut copy = NamedTempFile::new_in(copies)?;
        let digest = source::pour(content, &mut copy)?;
        copy.persist(copies.join(&digest))?;
        Ok(digest)
    }
}
