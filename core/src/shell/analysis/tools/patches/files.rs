//! Turns a patch into the files that it touches.

use alloc::{vec, vec::Vec};

use crate::{
    Span,
    fact::{Access, Kind, Sweep, Unknown},
    paths,
    shell::{analysis::Analysis, syntax::Origin},
    supply::{
        self, Change,
        patch::{FilePatch, Format, Mode, Name, Operation, Patch, Reader},
    },
    text::{Arg, Hole, Text},
};

/// How a program has been told to apply a patch.
pub struct Applying<'a> {
    reader: Reader,
    folder: Text<'a>,
    /// Stands for the patch, unless its text is part of the input.
    pub span: Span,
    /// The top of the repository, where git's own diffs start, and whether that is certain.
    pub top: Option<(Text<'a>, bool)>,
    pub is_mail: bool,
    pub strip: Option<usize>,
    pub prefix: Option<Text<'a>>,
    /// The file that takes every change, whatever the headers say.
    pub only: Option<Arg<'a>>,
    pub is_reversed: bool,
    /// It reverses a patch that seems to have been applied already.
    pub may_reverse: bool,
    pub is_fuzzy: bool,
    /// The hunks do not tell what a file will hold.
    pub is_partial: bool,
    /// The patched content goes to another file.
    pub copies_out: bool,
    /// Endings of the files that it may leave beside each one that it patches.
    pub leftovers: &'static [&'static str],
}

impl<'a> Applying<'a> {
    pub fn new(reader: Reader, folder: Text<'a>, span: Span) -> Self {
        Self {
            reader,
            folder,
            span,
            top: None,
            is_mail: false,
            strip: None,
            prefix: None,
            only: None,
            is_reversed: false,
            may_reverse: false,
            is_fuzzy: false,
            is_partial: false,
            copies_out: false,
            leftovers: &[],
        }
    }

    /// The folders that a file's names may start from.
    fn bases(&self, format: Format) -> Vec<Text<'a>> {
        match self.top {
            Some((top, true)) if self.is_mail || format == Format::Git => vec![top],
            Some((top, _)) if top != self.folder => vec![top, self.folder],
            _ => vec![self.folder],
        }
    }

    /// What may be left of a name. `git_guesses` if git may settle on `-p0` for the whole patch.
    fn readings(&self, name: Name<'a>, file: &FilePatch<'a>, git_guesses: bool) -> Vec<&'a str> {
        let strips = match (self.strip.as_slice(), self.reader) {
            (given @ [_], _) => given,
            (_, Reader::Git { .. }) if git_guesses => &[0, 1],
            (_, Reader::Git { .. }) => &[1],
            // GNU keeps the last name alone, and BSD the whole path if its folders exist.
            (_, Reader::Patch) => return vec![paths::name(name.text), name.text],
            _ => file.likely_strips(),
        };
        strips.iter().filter_map(|folders| name.stripped(*folders)).collect()
    }
}

impl<'a> Analysis<'a> {
    pub(super) fn apply_patch(&mut self, text: Text<'a>, how: &Applying<'a>) {
        let patch = Patch::parse(self.arena, text.raw(), how.reader);
        let is_known = text.is_known();
        if !is_known {
            self.unknown(Unknown::Value, how.span);
        } else if let Some((problem, line)) = patch.doubt {
            self.unreadable(problem, self.span_of(line, how.span));
        }
        let is_flat = |name: &Name<'a>| !name.text.contains('/');
        let is_plain = |file: &&FilePatch<'a>| file.format == Format::Unified;
        let git_guesses = patch.files.iter().filter(is_plain).any(|file| file.old.iter().chain(&file.new).any(is_flat));
        for mut file in patch.files {
            if how.is_reversed {
                file.reverse();
            }
            let span = self.span_of(file.header, how.span);
            let (mut old, mut new) = (Vec::new(), Vec::new());
            for (names, paths) in [(&file.old, &mut old), (&file.new, &mut new)] {
                for name in names {
                    paths.extend(self.paths_named(*name, &file, how, git_guesses, span));
                }
            }
            if let Some(only) = how.only {
                let path = paths::join(self.arena, how.folder, only.text);
                if !matches!(file.operation, Operation::Rename | Operation::Copy) {
                    (old, new) = (Vec::new(), Vec::new());
                }
                old.push(path);
                new.push(path);
            }
            for paths in [&mut old, &mut new] {
                paths.sort_unstable_by_key(|path| path.raw());
                paths.dedup();
            }
            let is_one_way = file.mode == Mode::File && file.operation != Operation::Copy;
            if (old.is_empty() && new.is_empty()) || (how.may_reverse && !is_one_way) {
                self.unreadable("which file a part of the patch changes", span);
            }
            file.is_opaque |= how.is_partial || !is_known || patch.doubt.is_some();
            if !self.spend(old.len() + new.len(), span) {
                return;
            }
            self.change_file(&file, &old, &new, how, span);
        }
    }

    fn span_of(&self, line: &str, otherwise: Span) -> Span {
        match self.origin(line, otherwise) {
            Origin::At(start) => Span::new(start as usize, start as usize + line.len()),
            Origin::Within(span) => span,
        }
    }

    fn paths_named(
        &mut self,
        name: Name<'a>,
        file: &FilePatch<'a>,
        how: &Applying<'a>,
        git_guesses: bool,
        span: Span,
    ) -> Vec<Text<'a>> {
        if how.only.is_some() && !matches!(file.operation, Operation::Rename | Operation::Copy) {
            return Vec::new();
        } else if !name.is_plain() {
            self.unreadable("a file name in the patch", span);
        }
        let mut found = Vec::new();
        for reading in how.readings(name, file, git_guesses) {
            let path = match how.prefix {
                Some(prefix) if !prefix.raw().is_empty() => self.concat(&[prefix.raw(), "/", reading]),
                _ if matches!(how.reader, Reader::Codex | Reader::Unknown) => self.with_home(reading),
                _ => Text::new(reading),
            };
            found.extend(how.bases(file.format).into_iter().map(|base| paths::join(self.arena, base, path)));
        }
        // Codex takes `..` off the text of a path, while the system follows links first.
        if file.format == Format::Codex && name.text.contains("..") && !self.view.is_blank() {
            let known = found.iter().filter_map(|path| path.known());
            found.extend(known.map(|path| Text::new(paths::normalise(self.arena, path))).collect::<Vec<_>>());
        }
        found
    }

    fn change_file(
        &mut self,
        file: &FilePatch<'a>,
        old: &[Text<'a>],
        new: &[Text<'a>],
        how: &Applying<'a>,
        span: Span,
    ) {
        let mut all = [old, new].concat();
        all.sort_unstable_by_key(|path| path.raw());
        all.dedup();
        // git moves a file whose two names differ, even if no header says so.
        let is_moved = file.format == Format::Git && file.operation == Operation::Modify && old != new;
        let operation = if is_moved { Operation::Rename } else { file.operation };
        let is_transfer = matches!(operation, Operation::Rename | Operation::Copy);
        let touch = |this: &mut Self, access, path| _ = this.touch(access, how.folder, Arg::new(path, span), None);
        for path in if how.copies_out { &all } else { old }.iter().filter(|_| is_transfer || how.copies_out) {
            touch(self, Access::Read, *path);
            if operation == Operation::Rename {
                touch(self, Access::MoveAway, *path);
            }
            for to in new.iter().filter(|to| is_transfer && *to != path && !to.is_opaque() && !path.is_opaque()) {
                self.view.add_arrival(path.raw(), to.raw(), operation == Operation::Rename);
            }
        }
        let change = match operation {
            _ if file.is_opaque || is_transfer || how.copies_out => None,
            Operation::Create if !how.may_reverse => Some(Change::Content(self.arena.alloc_str(&file.new_text()))),
            Operation::Modify => {
                Some(Change::Hunks { hunks: self.arena.alloc_slice_copy(&file.hunks), fuzzy: how.is_fuzzy })
            }
            _ => None,
        };
        let change = change.map(|change| &*self.arena.alloc(change));
        for path in if is_transfer { new } else { &all }.iter().copied() {
            if operation == Operation::Delete {
                touch(self, Access::Delete, path);
            } else if file.mode != Mode::File {
                self.make_link(file, Arg::new(path, span));
            } else {
                let index = self.facts.len();
                touch(self, Access::Write, path);
                change.into_iter().for_each(|change| self.note_change(index, change));
                if let Some(Change::Content(content)) = change {
                    self.remember(path, Text::new(content));
                }
            }
            // git replaces a link that is in the way, where other programs write through it.
            if file.format != Format::Codex && !self.view.is_blank() && operation != Operation::Delete {
                self.replace_link(Arg::new(path, span));
            }
        }
        for path in &all {
            for ending in how.leftovers {
                touch(self, Access::Place, self.concat(&[path.raw(), ending]));
            }
        }
    }

    fn replace_link(&mut self, path: Arg<'a>) {
        if self.view.resolve(path.text.raw(), true) != self.view.resolve(path.text.raw(), false) {
            self.touch(Access::Place, path.text, path, None);
        }
    }

    fn make_link(&mut self, file: &FilePatch<'a>, link: Arg<'a>) {
        // Whatever is below the name comes from elsewhere.
        self.touch(Access::Place, link.text, link, Some(Sweep::EVERYTHING));
        let text = file.new_text();
        let target = text.strip_suffix('\n').filter(|target| !target.contains('\n') && !file.is_opaque);
        let target = target.map_or(Hole::Unknown.text(), |target| self.concat(&[target]));
        let folder = Text::new(paths::parent(paths::normalise(self.arena, link.text.raw())));
        let stays_inside = file.mode == Mode::Link
            && target.is_known()
            && self
                .view
                .resolve(paths::join(self.arena, folder, target).raw(), true)
                .is_some_and(|ends| ends.iter().all(|end| paths::below(self.context.workspace, end).is_some()));
        if !stays_inside {
            self.note(Kind::Supply(supply::Fact::Link), link.text, link.span);
        }
        if file.mode == Mode::Link && !link.text.is_opaque() {
            self.touch(Access::Mention, folder, Arg { text: target, ..link }, None);
            self.view.add_link(link.text.raw(), target);
        }
    }
}
