//! Copying, moving and linking, where the path that is written depends on both source and target.

use alloc::collections::BTreeSet;

use super::{Run, network::is_remote};
use crate::{
    Entry,
    fact::{Access, Kind, Sweep, Unknown},
    paths::{self, Visit, glob},
    programs::{Modifier, Role},
    shell::analysis::Analysis,
    text::{Arg, Hole, Text},
};

const PACKED: &[&str] = &["gz", "z", "bz2", "bz", "xz", "lzma", "lz", "zst", "zstd"];

impl<'a> Analysis<'a> {
    #[inline(never)]
    pub(super) fn transfer(&mut self, role: Role, sources: &[Arg<'a>], position: usize, run: &mut Run<'_, 'a>) {
        let call = run.call;
        let into = call.values(Role::Into).last();
        let last = call.operands.get(position + sources.len()).copied();
        let Some(first) = sources.first() else { return };
        // With one operand, `ln` links into the working folder; a glob may hold both source and target.
        let alone = if first.many { *first } else { first.with(".") };
        let target = into.or(last).unwrap_or(alone);
        let is_remote = |word: &Arg<'a>| call.has(Modifier::RemotePaths) && is_remote(word.text);
        let is_tree = role == Role::Move || call.has(Modifier::Recursive);
        let extra = Some(&target).filter(|target| target.many && into.is_none() && last.is_some());
        for source in sources.iter().chain(extra) {
            let from = if is_remote(source) {
                self.connect_for(Kind::Fetch, *source, run);
                None
            } else {
                Some(self.take_source(role, *source, is_tree, run))
            };
            if is_remote(&target) {
                self.connect_for(Kind::Send, target, run);
                continue;
            }
            let folder = paths::join(self.arena, run.base, target.text);
            let raw = source.text.raw().rsplit(':').next().filter(|_| from.is_none()).unwrap_or(source.text.raw());
            let name = if source.text.is_opaque() { Hole::Unknown.raw() } else { paths::name(raw) };
            let is_content = matches!(name, "." | ".." | "") || (call.has(Modifier::Merges) && raw.ends_with('/'));
            let is_folder = into.is_some() || sources.len() > 1 || self.is_surely_folder(folder, run);
            let is_renamed = is_content || call.has(Modifier::NoTargetFolder) || !is_folder;
            let inside = self.concat(&[folder.raw(), "/", name]);
            let goes_inside = !matches!(name, "." | ".." | "")
                && !call.has(Modifier::NoTargetFolder)
                && self.may_be_folder(folder, run);
            for (to, _) in [(folder, is_renamed), (inside, goes_inside)].into_iter().filter(|(_, applies)| *applies) {
                self.arrive(role, *source, from, Arg { text: to, ..target }, is_tree, run);
            }
            if goes_inside && let Some(from) = from.filter(|_| Text::new(name).is_pattern()) {
                self.place_matches(from, Arg { text: folder, ..target });
            }
        }
    }

    /// A glob's matches keep their names, which a look at the target folder cannot show yet.
    fn place_matches(&mut self, pattern: Text<'a>, into: Arg<'a>) {
        let (root, rest) = paths::split_root(paths::normalise(self.arena, pattern.raw()));
        let Some(matcher) = glob::Matcher::new(rest).filter(|_| !pattern.is_opaque()) else { return };
        let (arena, mut names) = (self.arena, BTreeSet::new());
        self.view.walk(root, &matcher, &mut |path, _, state| {
            names.extend(matcher.accepts(state).then(|| &*arena.alloc_str(paths::name(path))));
            Visit::Descend
        });
        for name in names.into_iter().filter(|name| Text::new(name).is_known()) {
            self.touch(Access::Place, into.text, into.with(name), None);
        }
    }

    /// Archiving and then unpacking in one command is a copy.
    pub(super) fn unpack(&mut self, into: Arg<'a>, folder: Text<'a>, run: &mut Run<'_, 'a>) {
        if self.archived.is_empty() || !self.spend(self.archived.len(), into.span) {
            return;
        }
        let folder = paths::join(self.arena, folder, into.text);
        for (source, from) in self.archived.clone() {
            let name = source.text.raw().rsplit("../").next().unwrap_or_default().trim_start_matches('/');
            let to = Arg { text: paths::join(self.arena, folder, Text::new(name)), ..into };
            self.arrive(Role::Copy, source, Some(from), to, true, run);
        }
    }

    /// gzip and its like replace a file by one whose name has an extension more, or one less.
    pub(super) fn repack(&mut self, file: Arg<'a>, folder: Text<'a>, run: &Run<'_, 'a>) {
        let sweep = run.sweep_if_recursive();
        self.touch(Access::Read, folder, file, sweep);
        self.touch(Access::MoveAway, folder, file, sweep);
        // Given a name without its extension, gunzip adds one, so the name itself covers that case.
        let result = match file.text.raw().rsplit_once(['.', '-', '_']) {
            _ if sweep.is_some() => Hole::Unknown.text(),
            Some((stem, ending)) if PACKED.iter().any(|packed| glob::matches_name(ending, packed)) => Text::new(stem),
            _ => self.concat(&[file.text.raw(), ".gz"]),
        };
        self.touch(Access::Place, folder, Arg { text: result, ..file }, None);
    }

    fn take_source(&mut self, role: Role, source: Arg<'a>, is_tree: bool, run: &Run<'_, 'a>) -> Text<'a> {
        let sweep = is_tree.then_some(run.sweep);
        match role {
            Role::Link if run.call.has(Modifier::Symbolic) => return source.text,
            // A hard link is a second name through which the file can be changed, and no later check could tell.
            Role::Link => _ = self.touch(Access::Write, run.base, source, sweep),
            Role::Move => _ = self.touch(Access::MoveAway, run.base, source, sweep),
            _ => {}
        }
        self.touch(Access::Read, run.base, source, sweep)
    }

    fn arrive(
        &mut self,
        role: Role,
        source: Arg<'a>,
        from: Option<Text<'a>>,
        to: Arg<'a>,
        is_tree: bool,
        run: &Run<'_, 'a>,
    ) {
        let is_symbolic = role == Role::Link && run.call.has(Modifier::Symbolic);
        let is_file = from.is_some_and(|from| self.entry_now(from, run) == Some(Entry::File));
        let sweep = (is_symbolic || (is_tree && !is_file)).then_some(Sweep::EVERYTHING);
        // `cp` writes through a link that is in the way; `mv` and `ln` replace it.
        if role == Role::Copy {
            self.touch(Access::Write, run.base, to, None);
        }
        if role != Role::Copy || sweep.is_some() {
            self.touch(Access::Place, run.base, to, sweep);
        }
        if run.call.has(Modifier::Prunes) {
            self.touch(Access::Delete, run.base, to, Some(Sweep::EVERYTHING));
        }
        self.back_up(to, run);
        let Some(from) = from.filter(|_| !to.text.is_opaque()) else { return };
        if is_symbolic {
            // Unknown code and later commands could use a link that we did not see being made.
            let folder = Text::new(paths::parent(paths::normalise(self.arena, to.text.raw())));
            self.mention(folder, source);
            if from.is_opaque() || to.text.is_pattern() {
                self.unknown(Unknown::Value, source.span);
            }
            return self.view.add_link(to.text.raw(), from);
        }
        if sweep.is_some() && self.spend(self.new_repositories.len(), source.span) {
            let root = paths::split_root(paths::normalise(self.arena, from.raw())).0;
            if self.new_repositories.iter().any(|folder| paths::below(root, folder).is_some()) {
                self.touch(Access::Place, to.text, Arg::new(Text::new(".git"), to.span), None);
            }
        }
        // Links are followed through a move only by their exact names.
        if (from.is_pattern() || to.text.is_pattern()) && self.view.made_links().next().is_some() {
            self.unknown(Unknown::Value, source.span);
        }
        if let Some(content) = self.recall(from) {
            self.remember(to.text, content);
        }
        if (is_tree || run.call.name == "cp") && !from.is_opaque() {
            self.view.add_arrival(from.raw(), to.text.raw(), role == Role::Move);
        }
    }

    /// What is at the path, if we can see it and nothing earlier in the command may have changed that.
    fn entry_now(&self, path: Text<'a>, run: &Run<'_, 'a>) -> Option<Entry> {
        let files = self.view.files.filter(|_| path.is_known() && self.loops == 0)?;
        let [resolved] = *self.view.resolve(path.raw(), true)? else { return None };
        self.first_removal.is_none_or(|removal| removal >= run.first_fact).then(|| files.entry(resolved))
    }

    fn is_surely_folder(&self, path: Text<'a>, run: &Run<'_, 'a>) -> bool {
        let normal = paths::normalise(self.arena, path.raw());
        let roots = [self.context.workspace, self.context.home, run.world.cwd.raw(), "/tmp"];
        let is_root = !path.is_opaque() && roots.iter().any(|root| paths::below(normal, root).is_some());
        is_root
            || matches!(paths::name(path.raw()), "." | "..")
            || self.fresh_folders.contains_key(normal)
            || self.entry_now(path, run) == Some(Entry::Folder)
    }

    fn may_be_folder(&self, path: Text<'a>, run: &Run<'_, 'a>) -> bool {
        path.raw() != "/dev/null" && self.entry_now(path, run) != Some(Entry::File)
    }
}
