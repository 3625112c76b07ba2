//! Deals with guarded paths that no mount can cover, because they do not exist yet or are links.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::{
        fs::{DirBuilderExt, symlink},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::SystemTime,
};

use cap_primitives::{
    ambient_authority,
    fs::{self as confined, FollowSymlinks, open_ambient_dir},
};

use super::{
    SetAside,
    layout::Layout,
    survey::{Reach, Survey},
};
use crate::boundary::{Boundary, Standing};

/// Waits to be told that the run ended properly. If this process dies first, the sandbox dies too, and it moves `$1`.
const UNDERSTUDY: &str =
    r#"read -r _ && exit; sleep 0.1; [ "$(realpath "${1%/*}")" = "${1%/*}" ] && mv -T -- "$1" "$2""#;

pub struct Watch<'w> {
    boundary: &'w Boundary<'w>,
    layout: &'w Layout,
    workspace: &'w Path,
    before: BTreeSet<&'w Path>,
    permissions: Permissions,
    started: SystemTime,
    shelf: Option<PathBuf>,
    shelved: usize,
    understudies: BTreeMap<PathBuf, Option<Child>>,
    set_aside: Vec<SetAside>,
}

impl<'w> Watch<'w> {
    /// `started` is a time before the layout was surveyed.
    pub fn new(boundary: &'w Boundary<'w>, layout: &'w Layout, started: SystemTime) -> io::Result<Self> {
        let workspace = Path::new(boundary.workspace());
        Ok(Self {
            boundary,
            layout,
            workspace,
            before: layout.survey.found.iter().map(|found| found.path.as_path()).collect(),
            permissions: fs::metadata(workspace)?.permissions(),
            started,
            shelf: None,
            shelved: 0,
            understudies: BTreeMap::new(),
            set_aside: Vec::new(),
        })
    }

    /// During the run. An agent's host may obey a protected file at once, so that one cannot wait. A build may still
    /// need the others, such as a new lockfile.
    pub fn look(&mut self) {
        for (path, standing) in self.intruders() {
            if !self.understudies.contains_key(&path) {
                let understudy = self.understudy(&path).ok();
                self.understudies.insert(path.clone(), understudy);
            }
            if standing == Standing::Protected && self.set_aside.len() < 100 {
                // What fails now is tried again at the end.
                let _ = self.move_aside(&path);
            }
        }
    }

    /// After every process of the run has ended. Returns what was set aside, and the new guarded paths that remain.
    pub fn finish(mut self) -> (Vec<SetAside>, Vec<String>) {
        if fs::metadata(self.workspace).is_ok_and(|now| now.permissions() != self.permissions) {
            // If this fails, so do the moves, and the paths are reported as remaining.
            let _ = fs::set_permissions(self.workspace, self.permissions.clone());
        }
        let mut remaining = BTreeSet::new();
        for (path, _) in self.intruders() {
            if self.move_aside(&path).is_err() {
                remaining.insert(path);
            }
        }
        for (link, target) in &self.layout.links {
            let is_in_place =
                link.parent().is_some_and(|parent| fs::canonicalize(parent).is_ok_and(|real| real == parent));
            if is_in_place && fs::symlink_metadata(link).is_err() && symlink(target, link).is_err() {
                remaining.insert(link.clone());
            }
        }
        for mut understudy in std::mem::take(&mut self.understudies).into_values().flatten() {
            let _ = understudy.stdin.take().map(|mut input| input.write_all(b"\n"));
            let _ = understudy.wait();
        }
        if let Some(shelf) = self.shelf.as_ref().filter(|_| self.set_aside.is_empty()) {
            let _ = fs::remove_file(shelf.join(".gitignore")).and_then(|()| fs::remove_dir(shelf));
        }
        let found = self.layout.survey.again(self.boundary, self.started).into_iter();
        // A name that was known is new all the same if the folder above it was swapped for another.
        let is_swapped = |path: &Path| {
            let born = fs::symlink_metadata(path).and_then(|status| status.created());
            !path.is_symlink() && born.is_ok_and(|born| born > self.started)
        };
        let new = found.filter(|it| it.standing.is_guarded() && (self.is_new(&it.path) || is_swapped(&it.path)));
        remaining.extend(new.map(|found| found.path));
        (self.set_aside, remaining.iter().map(|path| path.to_string_lossy().into_owned()).collect())
    }

    fn is_new(&self, path: &Path) -> bool {
        !self.before.contains(path) && !self.boundary.accepts_new(&path.to_string_lossy())
    }

    fn intruders(&self) -> Vec<(PathBuf, Standing)> {
        let at_root = Survey::of(self.boundary, &[self.workspace.into()], Reach::Leads).found.into_iter();
        let mut intruders: Vec<_> = at_root
            // A folder that cannot be listed may hold anything.
            .filter(|it| it.standing.is_guarded() || (it.standing == Standing::Outside && it.kind.is_dir()))
            .filter(|it| self.is_new(&it.path) && self.layout.view(&it.path).is_writable())
            .map(|found| (found.path, found.standing))
            .filter(|(path, _)| path != self.workspace)
            .collect();
        let changed =
            self.layout.links.iter().filter(|(link, target)| fs::read_link(link).ok().as_ref() != Some(target));
        let others = self.layout.absent.iter().chain(changed.map(|(link, _)| link));
        intruders.extend(
            others.filter(|path| fs::symlink_metadata(path).is_ok()).map(|path| (path.clone(), Standing::Protected)),
        );
        intruders.sort_by(|a, b| a.0.cmp(&b.0));
        intruders.dedup_by(|a, b| a.0 == b.0);
        intruders
    }

    fn move_aside(&mut self, path: &Path) -> io::Result<()> {
        // The command may be swapping folders for links, so the move is confined to the mount that holds the path.
        let base = path.ancestors().skip(1).find(|outer| self.layout.views.contains_key(*outer));
        let base = base.ok_or(io::ErrorKind::NotFound)?;
        let (folder, relative) =
            (open_ambient_dir(base, ambient_authority())?, path.strip_prefix(base).unwrap_or(path));
        // Moving needs leave to write in the folder, and in a folder that is moved, which the command may have taken.
        for inner in relative.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let inner = Path::new(".").join(inner);
            if let Ok(status) = confined::stat(&folder, &inner, FollowSymlinks::No)
                && status.is_dir()
            {
                let mode = confined::PermissionsExt::mode(&status.permissions());
                if mode & 0o700 != 0o700 {
                    confined::set_permissions(&folder, &inner, confined::PermissionsExt::from_mode(mode | 0o700))?;
                }
            }
        }
        let (shelf, name) = self.place_for(path)?;
        match confined::rename(&folder, relative, &open_ambient_dir(&shelf, ambient_authority())?, Path::new(&name)) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                let beside =
                    relative.with_file_name(format!(".loadwall-aside-{}", unique_name(self.started, self.shelved)));
                confined::rename(&folder, relative, &folder, &beside)?;
                self.note(path, &base.join(beside));
            }
            outcome => outcome.map(|()| self.note(path, &shelf.join(name)))?,
        }
        Ok(())
    }

    fn note(&mut self, path: &Path, moved_to: &Path) {
        self.set_aside
            .push(SetAside { path: path.to_string_lossy().into(), moved_to: moved_to.to_string_lossy().into() });
    }

    /// A folder on the workspace's file system, and an unused name in it that nothing obeys.
    fn place_for(&mut self, path: &Path) -> io::Result<(PathBuf, String)> {
        if self.shelf.is_none() {
            let name = unique_name(self.started, 0);
            let make =
                |folder: PathBuf| fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).map(|()| folder);
            let device = |path: &Path| rustix::fs::stat(path).map(|status| status.st_dev).ok();
            let home = Path::new(self.boundary.home());
            let in_home = (device(home) == device(self.workspace))
                .then(|| make(home.join(".local/state/loadwall/aside").join(&name)));
            let shelf = match in_home {
                Some(Ok(shelf)) => shelf,
                _ => tempfile::Builder::new().prefix(".loadwall-aside-").tempdir_in(self.workspace)?.keep(),
            };
            fs::File::create_new(shelf.join(".gitignore"))?.write_all(b"*\n")?;
            self.shelf = Some(shelf);
        }
        self.shelved += 1;
        let name: String = path.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
        // A secret keeps its name, so that it stays one.
        let is_secret = self.boundary.standing(&path.to_string_lossy(), false) == Standing::Secret;
        let name = if is_secret {
            format!(".env.{}-{name}.aside", self.shelved)
        } else {
            format!("{}-{name}.aside", self.shelved)
        };
        Ok((self.shelf.clone().unwrap_or_default(), name))
    }

    fn understudy(&mut self, path: &Path) -> io::Result<Child> {
        if self.understudies.len() >= 32 {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        let (shelf, name) = self.place_for(path)?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", UNDERSTUDY, "sh"]).arg(path).arg(shelf.join(name)).env_clear().env("PATH", "/usr/bin:/bin");
        shell
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    }
}

fn unique_name(time: SystemTime, count: usize) -> String {
    format!("{}-{}-{count}", humantime::format_rfc3339_nanos(time), std::process::id()).replace(':', "")
}
