//! Host files that stand in for others during a run.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use cap_primitives::{
    ambient_authority,
    fs::{FollowSymlinks, open_ambient_dir, rename, stat},
};
use tempfile::TempDir;

use super::layout::{Layout, View};
use crate::boundary::{Boundary, Standing};

/// An approved path that does not exist yet could become a file or a folder, and its own folder must stay closed. So
/// the sandbox gets an empty folder in that one's place, and the approved path alone is moved out afterwards.
#[derive(Default)]
pub struct Staging {
    /// Each real folder, its stand-in, and the approved paths relative to it.
    stages: Vec<(PathBuf, TempDir, Vec<PathBuf>)>,
    doubles: Option<TempDir>,
}

impl Staging {
    pub fn new(boundary: &Boundary<'_>, layout: &mut Layout) -> io::Result<Self> {
        let mut staging = Self::default();
        for passage in boundary.passages().iter().filter(|passage| passage.writes) {
            let path = Path::new(&passage.path);
            if path.symlink_metadata().is_ok()
                || layout.view(path).is_writable()
                || boundary.standing(&passage.path, false) != Standing::Writable
            {
                continue;
            }
            let Some(folder) = path.ancestors().find(|outer| outer.is_dir()) else { continue };
            if layout.view(folder).is_shown() || folder.parent().is_none() {
                // The folder's content is needed, so this can only be a file.
                fs::create_dir_all(path.parent().unwrap_or(folder))?;
                File::create_new(path)?;
                layout.views.insert(path.into(), View::Writable);
                continue;
            }
            let relative = path.strip_prefix(folder).unwrap_or(path).to_owned();
            match staging.stages.iter_mut().find(|(real, ..)| real == folder) {
                Some((.., approved)) => approved.push(relative),
                None => {
                    let private = fs::Permissions::from_mode(0o700);
                    let stage =
                        tempfile::Builder::new().prefix(".loadwall-").permissions(private).tempdir_in(folder)?;
                    layout
                        .views
                        .insert(folder.into(), View::Substitute { source: stage.path().into(), writable: true });
                    staging.stages.push((folder.into(), stage, vec![relative]));
                }
            }
        }
        Ok(staging)
    }

    /// An unreadable file with the size and time of `path`, which git takes to be unchanged.
    pub fn double(&mut self, path: &Path) -> io::Result<PathBuf> {
        let status = fs::metadata(path)?;
        let folder = match &mut self.doubles {
            Some(folder) => folder,
            none => none.insert(tempfile::Builder::new().prefix(".loadwall-").tempdir()?),
        };
        let double = fs::canonicalize(folder.path())?.join(std::os::unix::fs::MetadataExt::ino(&status).to_string());
        if !double.exists() {
            let file =
                File::options().write(true).create_new(true).mode(status.permissions().mode() & 0o100).open(&double)?;
            file.set_len(status.len())?;
            file.set_modified(status.modified()?)?;
        }
        Ok(double)
    }

    /// Moves what the run made at the approved paths into place.
    pub fn deliver(self) -> io::Result<()> {
        for (real, stage, approved) in self.stages {
            // The command may have left links in there.
            let (from, to) =
                (open_ambient_dir(stage.path(), ambient_authority())?, open_ambient_dir(&real, ambient_authority())?);
            let is_made =
                |path: &&PathBuf| stat(&from, path, FollowSymlinks::No).is_ok_and(|it| it.is_file() || it.is_dir());
            for relative in approved.iter().filter(is_made) {
                let target = real.join(relative);
                let moved = match target.symlink_metadata() {
                    Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
                    Err(_) => fs::create_dir_all(target.parent().unwrap_or(&real))
                        .and_then(|()| rename(&from, relative, &to, relative)),
                };
                if let Err(error) = moved {
                    let kept = stage.keep().join(relative);
                    return Err(io::Error::other(format!(
                        "{target:?} could not be put in place ({error}); it is at {kept:?}"
                    )));
                }
            }
        }
        Ok(())
    }
}
