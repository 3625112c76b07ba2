//! Finds, below some folders, the paths that stand apart from the folder that holds them.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, SystemTime},
};

use rustix::fs::{AtFlags, FileType, Mode, OFlags};

use crate::{
    boundary::{Boundary, Standing},
    filesystem::for_each_name,
};

/// Fewer folders than this are not worth a thread.
const FOLDERS_PER_THREAD: usize = 24;
/// Small, so that a thread that gets less of a core, or larger folders, holds nobody up.
const FOLDERS_PER_BATCH: usize = 8;

#[derive(Clone, Debug)]
pub struct Found {
    pub path: PathBuf,
    pub kind: FileType,
    pub standing: Standing,
}

#[derive(Clone)]
struct Folder {
    path: PathBuf,
    standing: Standing,
    leads: bool,
    /// 0 if it could not be listed.
    inode: u64,
}

#[derive(Default)]
pub struct Survey {
    pub found: Vec<Found>,
    folders: Vec<Folder>,
}

/// Which folders a survey enters, and what else it looks for.
#[derive(Clone, Copy)]
pub enum Reach<'r> {
    Everywhere,
    /// Only folders such as `.github`, which lead to a guarded path.
    Leads,
    /// Everywhere, for other names of these inodes.
    Inodes(&'r HashMap<u64, Standing>),
}

impl Survey {
    pub fn of(boundary: &Boundary<'_>, roots: &[PathBuf], reach: Reach<'_>) -> Self {
        let folder = |path: &PathBuf| {
            let standing = boundary.standing(&path.to_string_lossy(), true);
            Folder { path: path.clone(), standing, leads: true, inode: 0 }
        };
        Self::from_folders(boundary, roots.iter().map(folder).collect(), reach, &HashSet::new())
    }

    /// What stands apart in the folders that have changed `since`, or are new.
    pub fn again(&self, boundary: &Boundary<'_>, since: SystemTime) -> Vec<Found> {
        let has_changed = |folder: &Folder| {
            fs::symlink_metadata(&folder.path).is_ok_and(|status| {
                // A file system's clock runs behind by up to a tick, and some count whole seconds.
                let slack = Duration::from_millis(if status.ctime_nsec() == 0 { 2000 } else { 20 });
                let changed = Duration::new(status.ctime().unsigned_abs(), status.ctime_nsec().unsigned_abs() as u32);
                status.is_dir() && (status.ino() != folder.inode || SystemTime::UNIX_EPOCH + changed + slack >= since)
            })
        };
        let changed =
            share(&self.folders, |part| part.iter().filter(|it| has_changed(it)).cloned().collect::<Vec<_>>());
        let changed = changed.concat();
        if changed.is_empty() {
            return Vec::new();
        }
        let known = self.folders.iter().map(|folder| folder.path.as_os_str()).collect();
        Self::from_folders(boundary, changed, Reach::Everywhere, &known).found
    }

    fn from_folders(
        boundary: &Boundary<'_>,
        mut level: Vec<Folder>,
        reach: Reach<'_>,
        known: &HashSet<&OsStr>,
    ) -> Self {
        let mut survey = Self::default();
        while !level.is_empty() {
            let parts = share(&level, |part| {
                let mut inside = Self::default();
                let inodes: Vec<_> = part.iter().map(|folder| inside.list(boundary, folder, reach)).collect();
                (inside, inodes)
            });
            let mut listed = std::mem::take(&mut level).into_iter();
            for (inside, inodes) in parts {
                survey.folders.extend(inodes.into_iter().zip(&mut listed).map(|(inode, it)| Folder { inode, ..it }));
                survey.found.extend(inside.found);
                level.extend(inside.folders.into_iter().filter(|folder| !known.contains(folder.path.as_os_str())));
            }
        }
        survey
    }

    /// Takes in what `folder` holds, and returns its inode.
    fn list(&mut self, boundary: &Boundary<'_>, folder: &Folder, reach: Reach<'_>) -> u64 {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let Ok(handle) = rustix::fs::open(&folder.path, flags, Mode::empty()) else {
            // A command could give itself leave to enter, and find what we could not.
            self.found.push(Found {
                path: folder.path.clone(),
                kind: FileType::Directory,
                standing: Standing::Outside,
            });
            return 0;
        };
        let mut own_inode = 0;
        for_each_name(&handle, |name, mut kind, inode| {
            match name.to_bytes() {
                b"." => own_inode = inode,
                b".." => {}
                bytes => {
                    if kind == FileType::Unknown {
                        let status = rustix::fs::statat(&handle, name, AtFlags::SYMLINK_NOFOLLOW);
                        kind = status.map_or(kind, |status| FileType::from_raw_mode(status.st_mode));
                    }
                    self.take(boundary, folder, OsStr::from_bytes(bytes), (kind, inode), reach);
                }
            }
            true
        });
        own_inode
    }

    #[inline]
    fn take(
        &mut self,
        boundary: &Boundary<'_>,
        folder: &Folder,
        name: &OsStr,
        entry: (FileType, u64),
        reach: Reach<'_>,
    ) {
        let (kind, inode) = entry;
        if let Reach::Inodes(inodes) = reach
            && let Some(&standing) = inodes.get(&inode).filter(|_| kind.is_file())
        {
            return self.found.push(Found { path: folder.path.join(name), kind, standing });
        }
        let may_differ = folder.leads || name.to_str().is_none_or(|name| boundary.may_stand_apart(name));
        if !may_differ && (kind.is_file() || kind.is_symlink()) {
            return;
        }
        let path = folder.path.join(name);
        let (mut standing, mut leads) = (folder.standing, false);
        if may_differ {
            let text = path.to_string_lossy();
            standing = boundary.standing(&text, kind.is_dir());
            leads = !kind.is_file() && boundary.leads(&text);
            if kind.is_symlink() && !standing.is_guarded() {
                standing = link_standing(boundary, &path, leads);
            }
        }
        // A socket or a pipe leads to a process outside.
        if !kind.is_file() && !kind.is_dir() && !kind.is_symlink() {
            standing = Standing::Outside;
        }
        let is_entered = kind.is_dir() && standing != Standing::Secret && name != ".git";
        if is_entered && (!matches!(reach, Reach::Leads) || (leads && !standing.is_guarded())) {
            self.folders.push(Folder { path: path.clone(), standing, leads, inode: 0 });
        }
        if standing != folder.standing {
            self.found.push(Found { path, kind, standing });
        }
    }
}

/// A link can stand for a folder, and one named `.github` for all that is guarded in there.
fn link_standing(boundary: &Boundary<'_>, path: &Path, leads: bool) -> Standing {
    let text = path.to_string_lossy();
    let is_plainly_named = path.file_name().is_some_and(|name| !name.as_bytes().starts_with(b"."));
    let is_above_own = || boundary.roots().iter().any(|(root, _)| Path::new(root).starts_with(path));
    match boundary.standing(&text, true) {
        Standing::Writable if leads && !boundary.is_generated(&text) && (!is_plainly_named || is_above_own()) => {
            Standing::Review
        }
        standing => standing,
    }
}

/// Has several threads take batches of `folders` until none is left, and returns the results in order.
fn share<T: Send>(folders: &[Folder], work: impl Fn(&[Folder]) -> T + Sync) -> Vec<T> {
    let wanted = (folders.len() / FOLDERS_PER_THREAD).min(8);
    if wanted < 2 {
        return vec![work(folders)];
    }
    let threads = wanted.min(thread::available_parallelism().map_or(1, usize::from));
    let next = AtomicUsize::new(0);
    let take_batches = || {
        let batches = std::iter::from_fn(|| {
            let at = next.fetch_add(1, Ordering::Relaxed);
            Some((at, work(folders.chunks(FOLDERS_PER_BATCH).nth(at)?)))
        });
        batches.collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(take_batches)).collect();
        let mut results = take_batches();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
