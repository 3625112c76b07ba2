//! Grants on disk, one file each. A file appears by a rename and is spent by an unlink, so no lock is needed.

use std::{
    fs::{self, DirBuilder},
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{Grant, GrantError, token::is_id};
use crate::Settings;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<G> {
    version: u32,
    grant: G,
}

pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// The grants in force. There is no store for a guard that looks at no files.
    pub fn grants(settings: &Settings) -> Option<Self> {
        Self::named(settings, "grants")
    }

    /// Asks that went unanswered, kept to show a person what a token stands for.
    pub fn requests(settings: &Settings) -> Option<Self> {
        Self::named(settings, "requests")
    }

    fn named(settings: &Settings, name: &str) -> Option<Self> {
        settings.filesystem.then(|| Self { folder: Path::new(&settings.home).join(".local/state/loadwall").join(name) })
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn failed(&self) -> impl Fn(io::Error) -> GrantError {
        |cause| GrantError::Store { folder: self.folder.clone(), cause }
    }

    /// A file that is damaged, or of another version, grants nothing.
    fn load(&self, id: &str) -> Option<Grant> {
        let Stored::<Grant> { version, grant } = serde_json::from_slice(&fs::read(self.path(id)).ok()?).ok()?;
        (version == VERSION && grant.id == id && grant.expires.is_some()).then_some(grant)
    }

    pub fn get(&self, id: &str) -> Option<Grant> {
        self.load(id).filter(Grant::is_live)
    }

    pub fn put(&self, grant: &Grant) -> Result<(), GrantError> {
        let write = || -> io::Result<()> {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            let mut file = NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec(&Stored { version: VERSION, grant })?)?;
            file.persist(self.path(&grant.id))?;
            Ok(())
        };
        write().map_err(self.failed())
    }

    /// True for exactly one of any number of callers.
    pub fn remove(&self, id: &str) -> Result<bool, GrantError> {
        match fs::remove_file(self.path(id)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(self.failed()),
        }
    }

    /// The live grants of every workspace. Expired ones are removed on the way.
    pub fn list(&self) -> Result<Vec<Grant>, GrantError> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(self.failed())?,
        };
        let mut live = Vec::new();
        for entry in entries {
            let name = entry.map_err(self.failed())?.file_name();
            let id = name.to_str().and_then(|name| name.strip_suffix(".json")).filter(|id| is_id(id));
            match id.and_then(|id| self.load(id)) {
                Some(grant) if grant.is_live() => live.push(grant),
                Some(expired) => _ = self.remove(&expired.id),
                None => {}
            }
        }
        Ok(live)
    }
}
