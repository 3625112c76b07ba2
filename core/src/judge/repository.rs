//! The rules for git's repository: whose it is, and whether it makes git run code.

use alloc::string::String;

use super::{
    Judge,
    places::{Place, place},
};
use crate::{
    EffectKind, Entry, FileSystem, Trust,
    fact::Access,
    paths::{self, below},
    rules::Rule,
    text::Text,
};

impl<'a> Judge<'_, 'a> {
    pub(super) fn repository(&mut self, folder: Text<'a>, changes: bool) {
        if folder.raw() == self.context.workspace && self.view.is_blank() {
            return self.repository_in(self.context.workspace, changes);
        }
        match self.view.resolve(folder.raw(), true).filter(|_| !folder.is_opaque()) {
            Some(folders) => folders.into_iter().for_each(|folder| self.repository_in(folder, changes)),
            None => self.cannot_tell(),
        }
    }

    fn repository_in(&mut self, folder: &'a str, changes: bool) {
        self.effect(if changes { EffectKind::Write } else { EffectKind::Read }, folder);
        if self.has_layers {
            self.is_deep = true;
            self.confine_path(if changes { Access::Write } else { Access::ReadTracked }, folder);
        }
        let place = place(folder, self.context);
        if self.context.trust == Trust::Untrusted {
            self.object(Rule::Untrusted, "git");
        } else if !self.is_own(folder, place) {
            self.effect(EffectKind::RunCode, folder);
            self.object(Rule::ForeignRepository, folder);
        }
        if changes && !matches!(place, Place::Workspace(_) | Place::Temporary(_)) {
            self.object(Rule::WriteOutside, folder);
        }
    }

    fn is_own(&self, folder: &'a str, place: Place<'_>) -> bool {
        let workspace = self.context.workspace;
        if folder == workspace && !self.view.may_plant_repository(folder) {
            // With no `.git` of its own, git would take the workspace itself for a bare repository.
            let at =
                |files: &dyn FileSystem, name: &str| files.entry(Text::concat(self.arena, &[workspace, name]).raw());
            return self
                .view
                .files
                .is_none_or(|files| at(files, "/HEAD") == Entry::Missing || at(files, "/.git") != Entry::Missing);
        }
        if self.view.may_plant_repository(folder) {
            return false;
        }
        let in_workspace = matches!(place, Place::Workspace(_));
        if self.view.files.is_none() || Text::new(folder).is_pattern() {
            return in_workspace && self.view.files.is_none();
        }
        let Some(root) = self.view.repository_root(folder) else { return in_workspace };
        // A worktree shares the repository's settings, and a submodule's are kept inside it.
        let own = self.view.repository_root(workspace).and_then(|root| self.git_folders(root));
        own.zip(self.git_folders(root)).is_some_and(|((_, own), (_, theirs))| below(own, theirs).is_some())
    }

    /// Whether `path` is in the workspace's git folder, where a `.git` file or link has put that under another name.
    pub(super) fn is_in_moved_git_folder(&self, path: &str) -> bool {
        let find = || {
            let dot_git = self.view.files?.entry(Text::concat(self.arena, &[self.context.workspace, "/.git"]).raw());
            let (own, shared) =
                matches!(dot_git, Entry::File | Entry::Link).then(|| self.git_folders(self.context.workspace))??;
            // A bare repository may hold its own worktrees.
            Some([own, shared].map(|folder| (folder, below(folder, self.context.workspace).is_some())))
        };
        let holds = |(folder, holds_workspace): &(&str, bool)| {
            below(folder, path).is_some() && !(*holds_workspace && below(self.context.workspace, path).is_some())
        };
        self.moved_git_folders.get_or_init(find).iter().flatten().any(holds)
    }

    /// Where the repository at `root` keeps its own state, and what it shares with its worktrees.
    fn git_folders(&self, root: &'a str) -> Option<(&'a str, &'a str)> {
        let files = self.view.files?;
        let locate = |folder: &'a str, path: &str| {
            let path = paths::join(self.arena, Text::new(folder), Text::new(self.arena.alloc_str(path.trim())));
            self.view.resolve(path.raw(), true)?.pop()
        };
        let dot_git = locate(root, ".git")?;
        let own = match files.entry(dot_git) {
            Entry::Folder => return Some((dot_git, dot_git)),
            Entry::File => locate(root, files.read_text(dot_git)?.strip_prefix("gitdir:")?)?,
            _ => return None,
        };
        let shared = files.read_text(&[own, "/commondir"].concat());
        Some((own, shared.map_or(Some(own), |shared| locate(own, &shared))?))
    }

    pub(super) fn hooks(&mut self, folder: Text<'a>, names: &str) {
        let Some(files) = self.view.files else { return };
        for folder in self.view.resolve(folder.raw(), true).unwrap_or_default() {
            let Some(root) = self.view.repository_root(folder) else { continue };
            let Some((own, shared)) = self.git_folders(root) else { continue };
            let home = self.context.home;
            let settings =
                [[home, "/.config/git/config"], [home, "/.gitconfig"], [shared, "/config"], [own, "/config.worktree"]];
            let configured = settings.iter().rev().find_map(|file| hooks_path(&files.read_text(&file.concat())?));
            let hooks = match configured.as_deref().map(|path| (path, path.strip_prefix("~/"))) {
                None => [shared, "/hooks"].concat(),
                Some((_, Some(in_home))) => [home, "/", in_home].concat(),
                Some((path, None)) if path.starts_with('/') => path.into(),
                Some((path, None)) => [root, "/", path].concat(),
            };
            let hooks = paths::normalise(self.arena, self.arena.alloc_str(&hooks));
            let mut candidates = names.split_whitespace().map(|name| [hooks, "/", name].concat());
            if let Some(hook) = candidates.find(|hook| files.entry(hook) != Entry::Missing) {
                self.effect(EffectKind::RunCode, &hook);
                self.object(Rule::GitHooks, &hook);
            }
        }
    }
}

/// The last `hooksPath` in a git settings file.
fn hooks_path(settings: &str) -> Option<String> {
    values(settings, "hookspath").next_back().map(Into::into)
}

/// The values of the keys called `name`, in any section of a git settings file.
pub fn values<'t>(settings: &'t str, name: &'t str) -> impl DoubleEndedIterator<Item = &'t str> {
    settings.lines().filter_map(move |line| {
        let (key, value) = line.split_once('=')?;
        let value = value.split(['#', ';']).next()?.trim().trim_matches('"');
        key.rsplit(']').next()?.trim().eq_ignore_ascii_case(name).then_some(value)
    })
}
