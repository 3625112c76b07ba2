//! Lets git keep its books in a sandbox, while what makes git run code stays locked.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use rustix::fs::{FlockOperation, flock};

use super::layout::{Layout, View};
use crate::{
    FileSystem, RealFileSystem,
    boundary::{Boundary, git_settings},
};

/// Files that would redirect git, each with content that changes nothing and that nobody else would write.
const COMMON_FOLDER: (&str, &str) = ("commondir", "./././\n");
const WORKTREE_SETTINGS: (&str, &str) = ("config.worktree", "# Holds this place during a Loadwall run.\n");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    /// The top of the working tree.
    pub root: PathBuf,
    /// Where it keeps its own state.
    pub own: PathBuf,
    /// What it shares with its worktrees.
    pub shared: PathBuf,
}

pub fn read_text(path: &Path) -> Option<String> {
    RealFileSystem.read_text(path.to_str()?)
}

/// Whether a command may run git.
pub fn is_mentioned(words: &[String]) -> bool {
    words.iter().flat_map(|word| word.split(|c: char| !c.is_alphanumeric() && c != '.')).any(|word| word == "git")
}

impl Repository {
    /// The repository that holds `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        let root = folder.ancestors().find(|outer| outer.join(".git").exists())?;
        let own = match read_text(&root.join(".git")) {
            Some(pointer) => root.join(pointer.strip_prefix("gitdir:")?.trim()),
            None => root.join(".git"),
        };
        let own = fs::canonicalize(own).ok()?;
        let shared = match read_text(&own.join(COMMON_FOLDER.0)) {
            Some(pointer) => fs::canonicalize(own.join(pointer.trim())).ok()?,
            None => own.clone(),
        };
        // The project may have written the pointer itself, so a folder elsewhere must name this one in return.
        let points_back = |file: &str, pick: fn(&str) -> Option<&str>, to: &Path| {
            let back = read_text(&own.join(file)).and_then(|text| fs::canonicalize(own.join(pick(&text)?)).ok());
            back.is_some_and(|back| back == to)
        };
        let is_ours = (own.starts_with(root) && shared.starts_with(root))
            || (own.starts_with(&shared) && points_back("gitdir", |text| Some(text.trim()), &root.join(".git")))
            || (own == shared && points_back("config", |text| git_settings(text, "worktree").pop(), root))
            || (own == shared && !own.ends_with(".git") && !own.join("gitdir").exists() && is_separate(&own));
        (is_ours && own.join("HEAD").exists() && shared.join("objects").is_dir()).then(|| Self {
            root: root.into(),
            own,
            shared,
        })
    }

    /// The settings and hooks, whether or not they exist.
    pub fn controls(&self) -> Vec<PathBuf> {
        let shared = ["config", "hooks", "info"].map(|name| self.shared.join(name));
        let own = [COMMON_FOLDER.0, WORKTREE_SETTINGS.0].map(|name| self.own.join(name));
        let mut paths = [&shared[..], &own].concat();
        if self.own != self.shared {
            paths.extend([
                self.own.join("gitdir"),
                self.shared.join(COMMON_FOLDER.0),
                self.shared.join(WORKTREE_SETTINGS.0),
            ]);
        }
        let settings = read_text(&self.shared.join("config")).unwrap_or_default();
        for (key, base) in [("hookspath", &self.root), ("fsmonitor", &self.root), ("path", &self.shared)] {
            let values = git_settings(&settings, key).into_iter();
            paths.extend(
                values.filter(|value| !matches!(*value, "" | "." | "true" | "false")).map(|value| base.join(value)),
            );
        }
        paths
    }

    /// Opens the git folder for commits, unless the command `only_reads`. The placeholders last as long as what is returned.
    pub fn open(
        &self,
        boundary: &Boundary<'_>,
        layout: &mut Layout,
        only_reads: bool,
    ) -> io::Result<Vec<Placeholders>> {
        if only_reads || !layout.view(&self.root).is_writable() {
            layout.views.insert(self.shared.clone(), View::ReadOnly);
            if only_reads {
                self.controls().iter().for_each(|path| layout.lock(path));
                layout.lock_links_in(&self.shared.join("hooks"));
                self.guard_surroundings(layout);
            }
            return Ok(Vec::new());
        }
        let settings = read_text(&self.shared.join("config")).unwrap_or_default();
        let has_worktree_settings = !git_settings(&settings, "worktreeconfig").is_empty();
        let mut folders = vec![&self.shared, &self.own];
        folders.dedup();
        let mut held = Vec::new();
        for folder in folders {
            layout.views.insert(folder.clone(), View::Writable);
            held.push(Placeholders::hold(folder, has_worktree_settings)?);
        }
        for folder in ["hooks", "info"].map(|name| self.shared.join(name)) {
            if fs::symlink_metadata(&folder).is_err() {
                fs::create_dir_all(folder)?;
            }
        }
        self.controls().iter().for_each(|path| layout.lock(path));
        if !boundary.is_understood() {
            ["modules", "worktrees"].iter().for_each(|name| layout.lock(&self.shared.join(name)));
        }
        self.guard_surroundings(layout);
        Ok(held)
    }

    fn guard_surroundings(&self, layout: &mut Layout) {
        layout.pin_above(&self.shared, |_| true);
        layout.pin_above(&self.own, |_| true);
        // With a broken `.git/HEAD`, git would take a root that has its own for a bare repository.
        if fs::symlink_metadata(self.root.join("HEAD")).is_err() {
            layout.absent.push(self.root.join("HEAD"));
        }
        // Git's daemon for watching files listens in here.
        let socket = self.own.join("fsmonitor--daemon.ipc");
        if socket.exists() {
            layout.views.insert(socket, View::Hidden { is_folder: false });
        }
    }
}

/// Whether `git init --separate-git-dir` could have made `folder`: it is not bare, and names no working tree.
fn is_separate(folder: &Path) -> bool {
    read_text(&folder.join("config"))
        .is_some_and(|text| git_settings(&text, "bare") == ["false"] && git_settings(&text, "worktree").is_empty())
}

/// Waits a little for a run that is clearing up.
pub fn share_lock(lock: &File) -> io::Result<()> {
    let mut tries = 0;
    while let Err(error) = flock(lock, FlockOperation::NonBlockingLockShared) {
        tries += 1;
        if error != rustix::io::Errno::WOULDBLOCK || tries > 2000 {
            return Err(error.into());
        }
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// Gives a sandbox something to mount on. Every run holds a shared lock on the folder, and the last one clears up,
/// because removing a file would lift the mount from the runs that go on.
pub struct Placeholders {
    folder: PathBuf,
    lock: File,
}

impl Placeholders {
    fn hold(folder: &Path, has_worktree_settings: bool) -> io::Result<Self> {
        let lock = File::open(folder)?;
        share_lock(&lock)?;
        let held = Self { folder: folder.into(), lock };
        for (name, content) in [COMMON_FOLDER].into_iter().chain(has_worktree_settings.then_some(WORKTREE_SETTINGS)) {
            if fs::symlink_metadata(folder.join(name)).is_err() {
                // Git must never see it empty.
                let readable = std::os::unix::fs::PermissionsExt::from_mode(0o644);
                let mut file = tempfile::Builder::new().permissions(readable).tempfile_in(folder)?;
                file.write_all(content.as_bytes())?;
                match file.persist_noclobber(folder.join(name)) {
                    Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => return Err(failure.error),
                    _ => {}
                }
            }
        }
        Ok(held)
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        if flock(&self.lock, FlockOperation::NonBlockingLockExclusive).is_ok() {
            for (name, content) in [COMMON_FOLDER, WORKTREE_SETTINGS] {
                if read_text(&self.folder.join(name)).as_deref() == Some(content) {
                    // One that stays does no harm, and the next run removes it.
                    let _ = fs::remove_file(self.folder.join(name));
                }
            }
        }
    }
}
