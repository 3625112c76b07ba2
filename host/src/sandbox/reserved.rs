//! An agent that is running may obey a new hook at once, so moving its folder aside would come too late. For each
//! agent that the user has, an empty folder holds the place, and is mounted read-only like any other.

use std::{
    env,
    fs::{self, DirBuilder, File, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use rustix::{
    fs::{FlockOperation, Mode, OFlags, flock},
    io::Errno,
};

use super::repository::share_lock;
use crate::boundary::{Boundary, Standing};

/// Each agent's folder, in a project and in home, and the variable that moves the one in home.
const AGENTS: &[(&str, Option<&str>)] = &[
    (".claude", Some("CLAUDE_CONFIG_DIR")),
    (".codex", Some("CODEX_HOME")),
    (".cursor", None),
    (".gemini", Some("GEMINI_CLI_HOME")),
];

/// The sticky bit tells our folder from an empty one of the user's.
const MARK: u32 = 0o1000;

/// Every run holds a shared lock on the folder, and the last one removes it, unless the user has put something in it.
pub struct Reserved {
    pub path: PathBuf,
    lock: File,
}

impl Reserved {
    pub fn all(boundary: &Boundary<'_>) -> io::Result<Vec<Self>> {
        let mut held = Vec::new();
        for (name, variable) in AGENTS {
            let path = Path::new(boundary.workspace()).join(name);
            let is_needed = !boundary.is_understood()
                && (Path::new(boundary.home()).join(name).exists() || variable.and_then(env::var_os).is_some())
                && boundary.standing(&path.to_string_lossy(), true) == Standing::Protected;
            held.extend(Self::hold(path, is_needed)?);
        }
        Ok(held)
    }

    /// Another run's folder is held even if it is not needed, since it will be mounted on.
    fn hold(path: PathBuf, is_needed: bool) -> io::Result<Option<Self>> {
        use io::ErrorKind::{AlreadyExists, PermissionDenied, ReadOnlyFilesystem};
        loop {
            let is_made = match is_needed.then(|| DirBuilder::new().mode(MARK | 0o777).create(&path)) {
                Some(Err(error)) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem) => return Ok(None),
                Some(Err(error)) if error.kind() != AlreadyExists => return Err(error),
                made => matches!(made, Some(Ok(()))),
            };
            let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            let lock = match rustix::fs::open(&path, flags, Mode::empty()) {
                Ok(handle) => File::from(handle),
                Err(Errno::NOENT) if is_needed => continue,
                Err(_) => return Ok(None),
            };
            if !is_made && lock.metadata()?.mode() & MARK == 0 {
                return Ok(None);
            }
            share_lock(&lock)?;
            if lock.metadata()?.nlink() > 0 {
                return Ok(Some(Self { path, lock }));
            }
        }
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        if flock(&self.lock, FlockOperation::NonBlockingLockExclusive).is_ok()
            && fs::remove_dir(&self.path).is_err()
            && let Ok(status) = self.lock.metadata()
        {
            // It is the user's now. A mark that stays does no harm.
            let _ = self.lock.set_permissions(Permissions::from_mode(status.mode() & !MARK));
        }
    }
}
