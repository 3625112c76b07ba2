//! The file system as a command would meet it: what is there now, and the links and moves that the command makes.

use alloc::{collections::VecDeque, string::String, vec, vec::Vec};
use core::cell::Cell;

use bumpalo::Bump;

use super::{below, components, glob::Matcher, normalise, parent};
use crate::{Entry, FileSystem, sparse::SparseMap, text::Text};

/// Links followed for one path. Linux gives up at 40 too.
const HOPS: usize = 40;
/// Names looked at for one pattern, and for one action.
const NAMES_PER_LOOK: usize = 10_000;
const NAMES_PER_ACTION: usize = 200_000;

pub struct View<'a> {
    arena: &'a Bump,
    pub files: Option<&'a dyn FileSystem>,
    /// Known to hold no links, which saves looking.
    workspace: &'a str,
    /// From a path to the targets of links that the command may make there.
    links: SparseMap<&'a str, Vec<Text<'a>>>,
    /// From a path to what the command may move or copy there.
    arrivals: SparseMap<&'a str, Vec<(&'a str, bool)>>,
    unseen_folders: SparseMap<&'a str, ()>,
    names_left: Cell<usize>,
}

/// What to do after a walk finds an entry.
pub enum Visit {
    Descend,
    Skip,
}

impl<'a> View<'a> {
    pub fn new(arena: &'a Bump, files: Option<&'a dyn FileSystem>, workspace: &'a str) -> Self {
        let names_left = Cell::new(NAMES_PER_ACTION);
        Self {
            arena,
            files,
            workspace,
            links: SparseMap::default(),
            arrivals: SparseMap::default(),
            unseen_folders: SparseMap::default(),
            names_left,
        }
    }

    pub fn add_link(&mut self, path: &'a str, target: Text<'a>) {
        for path in self.resolve(path, false).unwrap_or_default() {
            self.links.entry(path).or_default().push(target);
        }
    }

    pub fn add_arrival(&mut self, from: &'a str, to: &'a str, moved: bool) {
        let sources = self.resolve(from, false).unwrap_or_default();
        for to in self.resolve(to, false).unwrap_or_default() {
            self.arrivals.entry(to).or_default().extend(sources.iter().map(|from| (*from, moved)));
        }
    }

    /// Notes a folder that may come to be, or hold, a repository: it is unpacked or copied, or gets a file `HEAD`.
    pub fn add_unseen_folder(&mut self, path: &'a str) {
        let folders = self.resolve(path, true).unwrap_or_default();
        self.unseen_folders.extend(folders.into_iter().map(|folder| (folder, ())));
    }

    /// Whether the command itself may put a repository where git, started in `folder`, would find it.
    pub fn may_plant_repository(&self, mut folder: &str) -> bool {
        while !self.unseen_folders.is_empty() {
            if self.unseen_folders.contains_key(folder) {
                return true;
            } else if folder == "/" {
                break;
            }
            folder = parent(folder);
        }
        false
    }

    /// Whether every path means what it says.
    pub fn is_blank(&self) -> bool {
        self.files.is_none() && self.links.is_empty()
    }

    pub fn made_links(&self) -> impl Iterator<Item = &'a str> {
        self.links.keys().copied()
    }

    /// What the command puts at or below `folder`: where from, where to, and whether it is moved.
    pub fn arrivals_below(&self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a str, bool)> {
        let near = self.arrivals.range(folder..).take_while(move |(to, _)| to.starts_with(folder) && self.spend(1));
        let within = near.filter(move |(to, _)| below(folder, to).is_some());
        within.flat_map(|(to, sources)| sources.iter().map(|(from, moved)| (*from, *to, *moved)))
    }

    pub fn is_exhausted(&self) -> bool {
        self.names_left.get() == 0
    }

    /// Counts work against the action's allowance, and returns whether any is left.
    pub fn spend(&self, names: usize) -> bool {
        self.names_left.set(self.names_left.get().saturating_sub(names));
        !self.is_exhausted()
    }

    /// Every normal path that `path` may lead to, or `None` if we cannot tell. Wildcards are left as they are.
    pub fn resolve(&self, path: &'a str, follow_last: bool) -> Option<Vec<&'a str>> {
        if self.is_blank() {
            return Some(vec![normalise(self.arena, path)]);
        }
        let mut resolved = Vec::new();
        let mut pending = Vec::new();
        let mut next = Some(path);
        for _ in 0..=HOPS {
            let Some(path) = next else { return Some(resolved) };
            resolved.extend(self.resolve_to_first_link(path, follow_last, &mut pending)?);
            next = pending.pop();
        }
        None
    }

    /// Adds the paths that links lead to to `pending`, and returns the path itself unless a link surely diverts it.
    fn resolve_to_first_link(
        &self,
        path: &'a str,
        follow_last: bool,
        pending: &mut Vec<&'a str>,
    ) -> Option<Option<&'a str>> {
        if path.len() > super::LONGEST {
            return None;
        }
        let start = if self.links.is_empty() && self.arrivals.is_empty() { below(self.workspace, path) } else { None };
        let mut rest = start.unwrap_or(path);
        let mut current = bumpalo::collections::String::with_capacity_in(path.len() + 1, self.arena);
        current.push_str(if start.is_some() { self.workspace.trim_end_matches('/') } else { "" });
        // The length of the first prefix that is known not to be a folder, below which there is nothing to look at.
        let mut dead_end = usize::MAX;
        while !rest.is_empty() {
            let name;
            let trimmed = rest.trim_start_matches('/');
            (name, rest) = trimmed.find('/').and_then(|at| trimmed.split_at_checked(at)).unwrap_or((trimmed, ""));
            match name {
                "" | "." => continue,
                ".." => {
                    current.truncate(current.rfind('/').unwrap_or(0));
                    dead_end = if current.len() < dead_end { usize::MAX } else { dead_end };
                    continue;
                }
                _ => current.extend(["/", name]),
            }
            if rest.is_empty() && !follow_last {
                break;
            }
            let mut divert = |target: &str| {
                let folder = if target.starts_with('/') { "" } else { parent(&current) };
                pending.push(Text::concat(self.arena, &[folder, "/", target, rest]).raw());
                (!Text::new(target).is_opaque()).then_some(())
            };
            self.each_made_link(&current, 0, &mut divert)?;
            // These describe whichever process looks, so ours would mislead.
            let per_process =
                ["/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"].contains(&current.as_str());
            let Some(files) = self.files.filter(|_| current.len() < dead_end) else { continue };
            match if per_process || !Text::new(name).is_known() { Entry::Missing } else { files.entry(&current) } {
                Entry::Link => {
                    divert(&files.read_link(&current)?)?;
                    return Some(None);
                }
                Entry::Folder => {}
                Entry::Missing | Entry::File => dead_end = current.len(),
                Entry::Unreadable => return None,
            }
        }
        Some(Some(if current.is_empty() { "/" } else { current.into_bump_str() }))
    }

    /// Finds links that the command makes at `path`, or brings there inside something that it moves or copies.
    fn each_made_link(&self, path: &str, moves: usize, found: &mut dyn FnMut(&str) -> Option<()>) -> Option<()> {
        for target in self.links.get(path).into_iter().flatten() {
            self.spend(1).then_some(())?;
            found(target.raw())?;
        }
        if self.arrivals.is_empty() {
            return Some(());
        }
        let folders = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        for (folder, rest) in folders.filter_map(|at| path.split_at_checked(at)) {
            for (from, _) in self.arrivals.get(folder).into_iter().flatten() {
                self.spend(1).then_some(())?;
                let earlier = [from, rest].concat();
                if let Some(files) = self.files.filter(|files| files.entry(&earlier) == Entry::Link) {
                    found(&files.read_link(&earlier)?)?;
                }
                // Files that swap places form a cycle, so a chain cannot be longer than the number of moves.
                if moves < self.arrivals.len().min(HOPS) {
                    self.each_made_link(&earlier, moves + 1, found)?;
                }
            }
        }
        Some(())
    }

    /// Walks what is below `root` and could lead to a match, shallow first and in name order. `visit` is also told
    /// whether the entry matches. Returns false if the look was cut short.
    pub fn walk(&self, root: &str, matcher: &Matcher<'_>, visit: &mut dyn FnMut(&str, Entry, u64) -> Visit) -> bool {
        let Some(files) = self.files else { return false };
        let mut left = NAMES_PER_LOOK;
        let mut folders = VecDeque::from([(String::from(root), matcher.start())]);
        let mut entries = Vec::new();
        while let Some((folder, state)) = folders.pop_front() {
            files.list(&folder, &mut |name, entry| {
                let next = matcher.step(state, name);
                if next != 0 {
                    entries.push(([folder.trim_end_matches('/'), "/", name].concat(), entry, next));
                }
                left = left.saturating_sub(1);
                left > 0 && self.spend(1)
            });
            // Part of a listing would depend on the order in which the system gave it.
            if left == 0 || self.is_exhausted() {
                return false;
            }
            entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            for (path, entry, state) in entries.drain(..) {
                if matches!(visit(&path, entry, state), Visit::Descend) && matcher.continues(state) {
                    folders.push_back((path, state));
                }
            }
        }
        true
    }

    /// The top folder of the repository that holds `folder`, where git's own search would stop.
    pub fn repository_root<'p>(&self, mut folder: &'p str) -> Option<&'p str> {
        let files = self.files?;
        let holds =
            |folder: &str, name: &str| files.entry(&[folder.trim_end_matches('/'), name].concat()) != Entry::Missing;
        // A folder with HEAD may be a bare repository, which git obeys just the same.
        while !holds(folder, "/.git") && !holds(folder, "/HEAD") {
            components(folder).next()?;
            folder = parent(folder);
        }
        Some(folder)
    }
}
