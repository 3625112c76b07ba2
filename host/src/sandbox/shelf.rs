//! Moves paths to where nothing obeys them, and tells the person.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::SystemTime,
};

use cap_primitives::{
    ambient_authority,
    fs::{self as confined, FollowSymlinks, open_ambient_dir},
};
use rustix::fs::{Mode, OFlags, mkdirat, openat};

use super::SetAside;
use crate::boundary::{Boundary, Standing};

#[derive(Default)]
pub struct Shelf {
    pub moved: Vec<SetAside>,
    notices: Vec<JoinHandle<()>>,
}

impl Shelf {
    /// The command may be swapping folders for links, so the move is confined to `base`, the mount that holds `path`.
    pub fn take(&mut self, boundary: &Boundary<'_>, base: &Path, path: &Path) -> io::Result<()> {
        let (folder, relative) =
            (open_ambient_dir(base, ambient_authority())?, path.strip_prefix(base).unwrap_or(path));
        unlock(&folder, relative)?;
        let name: String = path.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
        // A secret gets a name that keeps it one.
        let is_secret = boundary.standing(&path.to_string_lossy(), false) == Standing::Secret;
        let name = format!("{}{name}.aside", if is_secret { ".env." } else { "1-" });
        let time = humantime::format_rfc3339_nanos(SystemTime::now());
        let unique = format!("{time}-{}-{}", std::process::id(), self.moved.len()).replace(':', "");

        let put = |outer: &File, shelf: &str| {
            let handle = make_shelf(outer, shelf)?;
            confined::rename(&folder, relative, &handle, Path::new(&name)).inspect_err(|_| {
                let _ = confined::remove_file(&handle, Path::new(".gitignore"))
                    .and_then(|()| confined::remove_dir(outer, Path::new(shelf)));
            })?;
            io::Result::Ok(Path::new(shelf).join(&name))
        };
        let outer = Path::new(boundary.home()).join(".local/state/loadwall/aside");
        let in_home = || {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(&outer)?;
            io::Result::Ok(outer.join(put(&open_ambient_dir(&outer, ambient_authority())?, &unique)?))
        };
        let moved_to: PathBuf = match (!outer.starts_with(boundary.workspace())).then(in_home) {
            Some(Ok(place)) => place,
            _ => base.join(put(&folder, &format!(".loadwall-aside-{unique}"))?),
        };
        self.announce(SetAside { path: path.to_string_lossy().into(), moved_to: moved_to.to_string_lossy().into() });
        Ok(())
    }

    /// The file may be the person's own, so they hear of it at once, whatever the caller does with the outcome.
    fn announce(&mut self, moved: SetAside) {
        let notice = format!(
            "loadwall: {} may not be made without approval during a run, so it was moved to {}\n",
            moved.path.escape_debug(),
            moved.moved_to.escape_debug()
        );
        self.moved.push(moved);
        self.notices.retain(|notice| !notice.is_finished());
        // The command can fill standard error, and that must not hold up the watch.
        let writer = thread::Builder::new().spawn(move || drop(io::stderr().write_all(notice.as_bytes())));
        self.notices.extend(writer);
    }

    pub fn finish(self) -> Vec<SetAside> {
        self.notices.into_iter().for_each(|notice| drop(notice.join()));
        self.moved
    }
}

/// A new folder each time, used through its descriptor, since the command can tamper with one in the workspace.
fn make_shelf(outer: &File, name: &str) -> io::Result<File> {
    mkdirat(outer, name, Mode::RWXU)?;
    let shelf = openat(outer, name, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?;
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    // A full disk must not stop the move.
    let _ = openat(&shelf, ".gitignore", flags, Mode::RUSR | Mode::WUSR).map(|file| rustix::io::write(file, b"*\n"));
    Ok(shelf.into())
}

/// Moving needs leave to write in the folder, and in a folder that is moved, which the command may have taken.
fn unlock(folder: &File, relative: &Path) -> io::Result<()> {
    for inner in relative.ancestors().collect::<Vec<_>>().into_iter().rev() {
        let inner = Path::new(".").join(inner);
        if let Ok(status) = confined::stat(folder, &inner, FollowSymlinks::No)
            && status.is_dir()
        {
            let mode = confined::PermissionsExt::mode(&status.permissions());
            if mode & 0o700 != 0o700 {
                confined::set_permissions(folder, &inner, confined::PermissionsExt::from_mode(mode | 0o700))?;
            }
        }
    }
    Ok(())
}
