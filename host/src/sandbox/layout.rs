//! Which paths a sandbox shows, and how.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use super::survey::{Found, Reach, Survey};
use crate::{
    boundary::{self, Boundary, Standing},
    settings::plain_path,
};

/// How a path, and what is below it, appears.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum View {
    Writable,
    ReadOnly,
    /// Writable, and a mount of its own so that it cannot be renamed.
    Pinned,
    /// An empty folder, or a file that cannot be opened.
    Hidden {
        is_folder: bool,
    },
    /// An empty, writable folder that ends with the run.
    Scratch,
    /// Another file or folder in its place.
    Substitute {
        source: PathBuf,
        writable: bool,
    },
    Link(PathBuf),
}

impl View {
    pub fn is_writable(&self) -> bool {
        matches!(self, Self::Writable | Self::Pinned)
    }

    pub fn is_shown(&self) -> bool {
        matches!(self, Self::Writable | Self::Pinned | Self::ReadOnly)
    }

    fn of(standing: Standing, is_folder: bool) -> Self {
        match standing {
            Standing::Secret | Standing::Outside => Self::Hidden { is_folder },
            Standing::Protected | Standing::Review | Standing::Readable => Self::ReadOnly,
            Standing::Writable => Self::Writable,
        }
    }
}

/// Starts from nothing: a path that no entry covers is hidden.
#[derive(Default)]
pub struct Layout {
    pub views: BTreeMap<PathBuf, View>,
    /// Links with guarded names, and their targets. A link cannot be mounted on.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Paths that must not come to be, beyond those that their names guard.
    pub absent: Vec<PathBuf>,
    pub survey: Survey,
}

impl Layout {
    /// `extra_roots` are further folders of the project, each with how it appears.
    pub fn new(boundary: &Boundary<'_>, extra_roots: &[(PathBuf, View)]) -> Self {
        let mut layout = Self::default();
        layout.show_system(boundary);
        let mut surveyed = vec![PathBuf::from(boundary.workspace())];
        let named = boundary.roots().iter().map(|(root, is_whole)| (root.as_str(), true, *is_whole));
        // The judge has already looked into the folders that an understood command uses.
        let passages = boundary.passages().iter().map(|it| (it.path.as_str(), !boundary.is_understood(), true));
        let mut roots: Vec<_> = named.chain(passages).chain([(boundary.workspace(), true, true)]).collect();
        roots.sort_unstable();
        for (root, is_surveyed, is_whole) in roots {
            let Ok(real) = fs::canonicalize(root) else { continue };
            let (is_folder, is_inner) = (real.is_dir(), real.starts_with(boundary.workspace()));
            let standing = boundary.standing(root, is_folder);
            if is_inner && real != Path::new(boundary.workspace()) {
                continue;
            }
            // A mount that changes nothing would still keep its path from being moved or deleted.
            let view = View::of(standing, is_folder);
            if is_inner || (standing != Standing::Outside && (*layout.view(&real) != view || real != Path::new(root))) {
                layout.place(Path::new(root), &real, view);
            }
            let is_system = boundary::system_folders().any(|folder| real.starts_with(folder));
            let may_hold_more = !is_whole || (layout.view(&real).is_shown() && !is_system);
            if is_folder && is_surveyed && may_hold_more && !surveyed.iter().any(|outer| real.starts_with(outer)) {
                surveyed.retain(|inner| !inner.starts_with(&real));
                surveyed.push(real);
            }
        }
        layout.views.extend(extra_roots.iter().cloned());
        layout.survey = Survey::of(boundary, &surveyed, Reach::Everywhere);
        let mut found = layout.survey.found.clone();
        // Links come last, so that what they lead to has its own view by then.
        found.sort_by(|a, b| (a.kind.is_symlink(), &a.path).cmp(&(b.kind.is_symlink(), &b.path)));
        found.iter().for_each(|found| layout.take(boundary, found));
        layout.hide_fixed_secrets(boundary);
        layout
    }

    /// How `path` appears.
    pub fn view(&self, path: &Path) -> &View {
        path.ancestors().find_map(|outer| self.views.get(outer)).unwrap_or(&View::Hidden { is_folder: true })
    }

    /// Shows `path` read-only, if it exists and is not shown yet.
    pub fn show(&mut self, boundary: &Boundary<'_>, path: &Path) {
        if self.view(path).is_shown() || !path.is_absolute() || !path.exists() {
            return;
        }
        let Ok(real) = fs::canonicalize(path) else { return };
        let holds_own =
            [boundary.home(), boundary.workspace(), "/tmp"].iter().any(|own| Path::new(own).starts_with(&real));
        let is_secret = boundary.standing(&real.to_string_lossy(), real.is_dir()) == Standing::Secret;
        // A link that the project made must not choose what is shown.
        let is_projects = [path, &real].iter().any(|path| path.starts_with(boundary.workspace()));
        if !holds_own && !is_secret && !is_projects {
            let view = if self.view(&real).is_shown() { self.view(&real).clone() } else { View::ReadOnly };
            self.place(path, &real, view);
        }
    }

    /// Makes `path` read-only where it would be writable, along with what it or the links in it lead to.
    pub fn lock(&mut self, path: &Path) {
        let Some(real) = self.follow(path) else { return };
        if self.view(&real).is_writable() {
            self.views.insert(real.clone(), View::ReadOnly);
            self.lock_links_in(&real);
        }
    }

    /// Keeps the folders above `path` from being renamed, for as long as `matters` says so.
    pub fn pin_above(&mut self, path: &Path, matters: impl Fn(&Path) -> bool) {
        for folder in path.ancestors().skip(1).take_while(|folder| matters(folder)) {
            if self.view(folder).is_writable() {
                self.views.entry(folder.into()).or_insert(View::Pinned);
            }
        }
    }

    /// Gives the other names of a hidden or locked file the same view.
    pub fn cover_hard_links(&mut self, boundary: &Boundary<'_>) {
        let mut shared = HashMap::new();
        let inner = self.views.iter().filter(|(path, view)| {
            !view.is_writable()
                && path.starts_with(boundary.workspace())
                && !boundary.is_generated(&path.to_string_lossy())
        });
        for (path, view) in inner {
            let standing = if view.is_shown() { Standing::Protected } else { Standing::Secret };
            let inside = fs::read_dir(path).into_iter().flatten().flatten().take(256).map(|entry| entry.metadata());
            let files = inside.chain([fs::symlink_metadata(path)]).flatten();
            shared.extend(files.filter(|it| it.is_file() && it.nlink() > 1).map(|it| (it.ino(), standing)));
        }
        if shared.is_empty() {
            return;
        }
        for found in Survey::of(boundary, &[boundary.workspace().into()], Reach::Inodes(&shared)).found {
            let is_shared = fs::symlink_metadata(&found.path).is_ok_and(|status| shared.contains_key(&status.ino()));
            if is_shared && self.view(&found.path).is_shown() {
                self.views.insert(found.path, View::of(found.standing, false));
            }
        }
    }

    /// The entries that change anything, outermost first.
    pub fn entries(&self) -> impl Iterator<Item = (&Path, &View)> {
        self.views.iter().map(|(path, view)| (path.as_path(), view)).filter(|(path, view)| {
            let outer = path.parent().map_or(&View::Hidden { is_folder: true }, |parent| self.view(parent));
            match view {
                View::ReadOnly => *outer != View::ReadOnly,
                View::Hidden { is_folder } => outer.is_shown() || (*is_folder && *outer == View::Scratch),
                View::Link(_) => !outer.is_shown() && !matches!(outer, View::Link(_)),
                _ => true,
            }
        })
    }

    fn place(&mut self, written: &Path, real: &Path, view: View) {
        if written != real && view.is_shown() && written.components().all(|part| part.as_os_str() != "..") {
            // The link itself is made again, wherever in the path it is.
            let link = written.ancestors().filter(|outer| outer.is_symlink()).last();
            if let Some((link, Ok(target))) = link.map(|link| (link, fs::canonicalize(link))) {
                self.views.entry(link.into()).or_insert(View::Link(target));
            }
        }
        self.views.insert(real.into(), view);
    }

    fn take(&mut self, boundary: &Boundary<'_>, found: &Found) {
        let Found { path, kind, standing } = found;
        if kind.is_symlink() {
            match standing {
                Standing::Secret => {
                    // A name must not be able to hide a folder that is needed, as `.env -> /usr` would.
                    if let Some(real) = self.follow(path).filter(|real| real.is_file() || self.view(real).is_writable())
                    {
                        self.views.insert(real.clone(), View::Hidden { is_folder: real.is_dir() });
                    }
                }
                Standing::Protected | Standing::Review => self.lock(path),
                _ => {}
            }
            return;
        }
        let holds_approved = boundary.approved().iter().any(|approved| Path::new(approved).starts_with(path));
        if *standing == Standing::Review && kind.is_dir() && holds_approved {
            // The approved file must be made or replaced, so the others are locked one by one.
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                let (path, Ok(status)) = (entry.path(), entry.metadata()) else { continue };
                let standing = boundary.standing(&path.to_string_lossy(), status.is_dir());
                if standing == Standing::Review {
                    self.take(
                        boundary,
                        &Found { path, kind: rustix::fs::FileType::from_raw_mode(status.mode() as _), standing },
                    );
                }
            }
            return;
        }
        if *standing == Standing::Writable && path.parent().is_some_and(|parent| self.view(parent).is_writable()) {
            return;
        }
        self.views.insert(path.clone(), View::of(*standing, kind.is_dir()));
        match standing {
            Standing::Secret | Standing::Protected => self.pin_above(path, |_| true),
            Standing::Review => self.pin_above(path, |folder| {
                let folder = folder.to_string_lossy();
                boundary.leads(&folder) && !boundary.is_generated(&folder)
            }),
            _ => {}
        }
        let is_locked = matches!(standing, Standing::Protected | Standing::Review);
        if kind.is_dir() && is_locked && !boundary.is_generated(&path.to_string_lossy()) {
            self.lock_links_in(path);
        }
    }

    pub fn lock_links_in(&mut self, folder: &Path) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for link in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
            self.lock(&link.path());
        }
    }

    /// Where `path` leads, if that exists. Notes the link and a missing target, which no mount can guard.
    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        if let Ok(target) = fs::read_link(path)
            && self.view(path).is_writable()
        {
            self.links.push((path.into(), target));
        }
        let real = PathBuf::from(plain_path(path, true).ok()?);
        if !real.exists() && self.view(&real).is_writable() {
            self.absent.push(real.clone());
        }
        real.exists().then_some(real)
    }
}
