//! Deals with guarded paths that no mount can cover, because they do not exist yet or are links.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Permissions},
    io,
    ops::ControlFlow,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    SetAside,
    layout::Layout,
    shelf::Shelf,
    survey::{Reach, Survey},
    understudy::Understudy,
};
use crate::boundary::{Boundary, Standing};

/// A protected path that keeps coming back is as good as there, so past these counts the run is stopped.
const MAX_APPEARANCES: usize = 3;
const MAX_MOVES: usize = 100;

pub struct Watch<'w> {
    boundary: &'w Boundary<'w>,
    layout: &'w Layout,
    workspace: &'w Path,
    before: BTreeSet<&'w Path>,
    permissions: Permissions,
    started: SystemTime,
    shelf: Shelf,
    understudy: Option<Understudy>,
    seen: BTreeSet<PathBuf>,
    appearances: BTreeMap<PathBuf, usize>,
    /// The path for which the run was stopped.
    pub stopped_by: Option<PathBuf>,
}

impl<'w> Watch<'w> {
    /// `started` is a time before the layout was surveyed.
    pub fn new(boundary: &'w Boundary<'w>, layout: &'w Layout, started: SystemTime) -> io::Result<Self> {
        let (workspace, seen) = (Path::new(boundary.workspace()), BTreeSet::new());
        Ok(Self {
            boundary,
            layout,
            workspace,
            before: layout.survey.found.iter().map(|found| found.path.as_path()).collect(),
            permissions: fs::metadata(workspace)?.permissions(),
            started,
            shelf: Shelf::default(),
            understudy: (!boundary.is_understood()).then(|| Understudy::start(boundary, layout, &seen)).transpose()?,
            seen,
            appearances: BTreeMap::new(),
            stopped_by: None,
        })
    }

    /// During the run. An agent's host may obey a protected file at once, so that one cannot wait. A build may still
    /// need the others, such as a new lockfile.
    pub fn look(&mut self) -> ControlFlow<()> {
        let known = self.seen.len();
        for (path, standing) in self.intruders() {
            if standing == Standing::Protected {
                let count = *self.appearances.entry(path.clone()).and_modify(|count| *count += 1).or_insert(1);
                if count > MAX_APPEARANCES || self.shelf.moved.len() >= MAX_MOVES {
                    self.stopped_by = Some(path);
                    return ControlFlow::Break(());
                }
                // What fails now is tried again.
                let _ = self.move_aside(&path);
            }
            // The understudy knows the built-in names, and not what the policy's own patterns match.
            if (self.understudy.is_none() || self.boundary.has_own_lists()) && self.seen.len() < MAX_MOVES {
                self.seen.insert(path);
            }
        }
        if self.seen.len() > known
            && let Ok(next) = Understudy::start(self.boundary, self.layout, &self.seen)
            && let Some(last) = self.understudy.replace(next)
        {
            last.dismiss();
        }
        ControlFlow::Continue(())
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
        if let Some(understudy) = self.understudy.take() {
            understudy.dismiss();
        }
        let found = self.layout.survey.again(self.boundary, self.started).into_iter();
        // A name that was known is new all the same if the folder above it was swapped for another.
        let is_swapped = |path: &Path| {
            let born = fs::symlink_metadata(path).and_then(|status| status.created());
            !path.is_symlink() && born.is_ok_and(|born| born > self.started)
        };
        let new = found.filter(|it| it.standing.is_guarded() && (self.is_new(&it.path) || is_swapped(&it.path)));
        remaining.extend(new.map(|found| found.path));
        (self.shelf.finish(), remaining.iter().map(|path| path.to_string_lossy().into_owned()).collect())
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
        let base = path.ancestors().skip(1).find(|outer| self.layout.views.contains_key(*outer));
        self.shelf.take(self.boundary, base.ok_or(io::ErrorKind::NotFound)?, path)
    }
}
