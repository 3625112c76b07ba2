//! Evidence of state that does not rest on a model's word: snapshots of files and databases, and checks against them.

mod database;
mod manifest;
mod report;
mod restore;
mod source;
mod survey;

use std::{
    fs::{self, DirBuilder, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
    time::SystemTime,
};

use manifest::{COPIES, Content, Manifest, Name};
pub use report::{Change, ChangeKind, Database, Report, Snapshot};
use serde_json::json;
use survey::Survey;

use crate::{Action, Guard, Verdict};

/// Why evidence could not be taken or checked. A difference is no error: it is in the [`Report`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EvidenceError {
    /// A file or folder cannot be used.
    #[error("cannot use {path:?}: {cause}")]
    Path {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// A snapshot of nothing would always verify.
    #[error("name at least one file or folder")]
    NoPaths,
    /// The audit log could not take the record.
    #[error("cannot record the check: {0}")]
    NotRecorded(String),
}

type Result<T> = std::result::Result<T, EvidenceError>;

fn at(path: &Path) -> impl Fn(io::Error) -> EvidenceError {
    |cause| EvidenceError::Path { path: path.into(), cause }
}

fn unfit<T>(path: &Path, reason: &str) -> Result<T> {
    Err(at(path)(io::Error::other(reason)))
}

impl Guard {
    /// Records `paths` in the new or empty folder `to`, by default under `~/.local/state/loadwall/evidence`. Relative
    /// paths start at the workspace. Of a file that the rules forbid reading, only a digest is kept.
    pub fn snapshot(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>, to: Option<&Path>) -> Result<Snapshot> {
        let roots = survey::roots(paths.into_iter().map(|path| self.locate(path.as_ref())))?;
        let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let scratch = self.scratch("scratch-")?;
        let folder = match to {
            Some(folder) => claim(&self.locate(folder))?,
            None => self.scratch(&(created.replace([':', '-'], "") + "-"))?.keep(),
        };
        if roots.iter().any(|root| root.0 == folder) {
            return unfit(&folder, "a snapshot cannot be of its own folder");
        }
        let copies = folder.join(COPIES);
        let taken = create_private(&copies).and_then(|()| {
            let is_secret = |path: &Path| self.forbids_reading(path);
            let skipped = [self.state_folder()?, folder.clone()];
            let survey =
                Survey { scratch: scratch.path(), copies: Some(&copies), skipped: &skipped, is_secret: &is_secret };
            let manifest = Manifest::new(created, &roots, survey.run(&roots)?);
            let snapshot = Snapshot::new(&folder, manifest.save(&folder)?, &manifest);
            self.record_state(
                json!({"check": "snapshot", "snapshot_digest": snapshot.digest, "files": snapshot.files}),
            )?;
            Ok(snapshot)
        });
        // Half a snapshot proves nothing. The first error is the one to report.
        taken.inspect_err(|_| {
            let _ = fs::remove_dir_all(&copies);
            let _ = [manifest::MANIFEST, manifest::SEAL].map(|name| fs::remove_file(folder.join(name)));
            let _ = to.is_none().then(|| fs::remove_dir(&folder));
        })
    }

    /// Compares the files as they are now with `snapshot`, and the snapshot with its own digests. With the `digest`
    /// that taking it gave, even a snapshot that was rewritten whole is found out.
    pub fn verify_snapshot(&self, snapshot: impl AsRef<Path>, digest: Option<&str>) -> Result<Report> {
        self.examine("verify", snapshot.as_ref(), digest, |manifest, folder, report| {
            let scratch = self.scratch("scratch-")?;
            let is_secret = |path: &Path| match manifest.entries.get(&Name(path.into())) {
                Some(entry) => matches!(entry.content, Content::Secret { .. }),
                None => self.forbids_reading(path),
            };
            let skipped = [self.state_folder()?, folder.into()];
            let survey = Survey { scratch: scratch.path(), copies: None, skipped: &skipped, is_secret: &is_secret };
            report.compare(&manifest.entries, &survey.run(&manifest.roots)?);
            Ok(())
        })
    }

    /// Restores `snapshot` into the new or empty folder `to`, opens the result and compares it with what was recorded.
    /// Without `to`, the copy is private and is removed afterwards. The originals are never written.
    pub fn drill(&self, snapshot: impl AsRef<Path>, to: Option<&Path>, digest: Option<&str>) -> Result<Report> {
        self.examine("drill", snapshot.as_ref(), digest, |manifest, folder, report| {
            if !report.same {
                return Ok(());
            }
            let scratch = self.scratch("scratch-")?;
            let place = match to {
                Some(to) => restore::claim_apart(&self.locate(to), manifest, folder)?,
                None => claim(&scratch.path().join("restored"))?,
            };
            report.restored = to.map(|_| Name(place.clone()).to_string());
            restore::drill(manifest, folder, &place, scratch.path(), report)
        })
    }

    fn examine(
        &self,
        check: &str,
        snapshot: &Path,
        digest: Option<&str>,
        compare: impl FnOnce(&Manifest, &Path, &mut Report) -> Result<()>,
    ) -> Result<Report> {
        let folder = fs::canonicalize(self.locate(snapshot)).map_err(at(snapshot))?;
        let (manifest, digest) = Manifest::load(&folder, digest)?;
        let mut report = Report::new(&folder, digest);
        match manifest {
            Some(manifest) => {
                manifest.tampered_copies(&folder).for_each(|name| report.add(ChangeKind::Tampered, name));
                compare(&manifest, &folder, &mut report)?;
            }
            None => report.add(ChangeKind::Tampered, &Name(folder.join(manifest::MANIFEST))),
        }
        let databases: Vec<_> = (report.databases.iter())
            .map(|database| json!({"digest": database.digest, "rows": database.tables.values().sum::<u64>()}))
            .collect();
        self.record_state(json!({
            "check": check,
            "snapshot_digest": report.digest,
            "same": report.same,
            "changes": report.changes.len(),
            "databases": databases,
        }))?;
        Ok(report)
    }

    fn record_state(&self, details: serde_json::Value) -> Result<()> {
        self.record("state", details).map_err(|error| EvidenceError::NotRecorded(error.to_string()))
    }

    fn forbids_reading(&self, path: &Path) -> bool {
        self.weigh(&Action::read(&*path.to_string_lossy()), &self.context(None)).verdict == Verdict::Deny
    }

    fn locate(&self, path: &Path) -> PathBuf {
        match path.strip_prefix("~") {
            Ok(rest) => Path::new(&self.settings().home).join(rest),
            Err(_) => Path::new(&self.settings().workspace).join(path),
        }
    }

    /// Left out of snapshots, since taking one changes it.
    fn state_folder(&self) -> Result<PathBuf> {
        let folder = Path::new(&self.settings().home).join(".local/state/loadwall");
        fs::canonicalize(&folder).map_err(at(&folder))
    }

    /// A folder that no agent can write, as it could the system's temporary one.
    fn scratch(&self, prefix: &str) -> Result<tempfile::TempDir> {
        let store = Path::new(&self.settings().home).join(".local/state/loadwall/evidence");
        create_private(&store)?;
        let store = fs::canonicalize(&store).map_err(at(&store))?;
        tempfile::Builder::new().prefix(prefix).permissions(private()).tempdir_in(&store).map_err(at(&store))
    }
}

fn private() -> Permissions {
    Permissions::from_mode(0o700)
}

fn create_private(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(at(folder))
}

/// Makes a new or empty folder private, and gives its real path.
fn claim(folder: &Path) -> Result<PathBuf> {
    create_private(folder)?;
    let real = fs::canonicalize(folder).map_err(at(folder))?;
    if fs::read_dir(&real).map_err(at(folder))?.next().is_some() {
        return unfit(folder, "the folder must be new or empty");
    }
    fs::set_permissions(&real, private()).map_err(at(folder))?;
    Ok(real)
}
