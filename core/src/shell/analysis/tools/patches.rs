//! Patches and edits: where a program gets its patch, and how it is told to read it.

mod files;

use alloc::vec::Vec;

use files::Applying;

use super::Run;
use crate::{
    Entry,
    fact::{Access, Fact, Kind, Unknown},
    paths,
    programs::{Modifier, Role},
    shell::analysis::{Analysis, bindings::Value, redirect::PatchFile, world::Stream},
    supply::{self, Change, patch::Reader},
    text::{Arg, Text},
};

impl<'a> Analysis<'a> {
    pub(crate) fn patch_action(&mut self) {
        if self.source.trim().is_empty() {
            return self.unreadable("text that holds no patch", self.whole());
        }
        self.apply_patch(Text::new(self.source), &Applying::new(Reader::Unknown, self.first_world().cwd, self.whole()));
    }

    /// A write to the path that the source names.
    pub(crate) fn edit_action(&mut self, change: &'a Change<'a>) {
        let first = self.facts.len();
        self.file_action(Access::Write);
        self.note_change(first, change);
    }

    /// Gives the write at this place among the facts its content.
    fn note_change(&mut self, index: usize, change: &'a Change<'a>) {
        if let Some(fact) = self.facts.get_mut(index).filter(|fact| fact.kind == Kind::File(Access::Write, None)) {
            fact.kind = Kind::Supply(supply::Fact::Edit(change));
        }
    }

    #[inline(never)]
    pub(super) fn patch_program(&mut self, operands: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let (call, folder) = (run.call, run.world.cwd);
        let last = |names: &[&str]| {
            call.flags.iter().rev().find(|flag| names.contains(&flag.name)).and_then(|flag| flag.value)
        };
        let reader = match call.name {
            "git" => Reader::Git { recount: call.has_flag(&["--recount"]) },
            "patch" | "gpatch" => Reader::Patch,
            _ => Reader::Codex,
        };
        let mut how = Applying::new(reader, folder, call.span);
        let mut inputs: Vec<_> = operands.into();
        if reader == Reader::Patch {
            how.only = operands.first().copied();
            inputs = operands.iter().skip(1).copied().chain(last(&["-i", "--input"])).collect();
        }
        let mut streams = Vec::new();
        for input in &inputs {
            streams.push(match input.text.raw() {
                _ if reader == Reader::Codex => (Stream::Text(input.text), input.span),
                "-" => (self.stdin, call.span),
                _ => {
                    let path = self.touch(Access::Read, folder, *input, None);
                    (self.stream_from(path), input.span)
                }
            });
        }
        // `--check`, `--dry-run` and their like write nothing.
        if call.has(Modifier::Instead) && !call.has_flag(&["--apply"]) {
            how.only.into_iter().for_each(|file| self.apply(Role::Read, file, folder, run));
            return;
        }
        if inputs.is_empty() {
            streams.push((self.stdin, call.span));
        }
        run.reads_stdin = true;
        if let Some(count) = last(&["-p", "--strip"]) {
            let Ok(count) = count.text.raw().parse() else { return self.unknown(Unknown::Value, count.span) };
            how.strip = Some(count);
        }
        how.is_reversed = call.has_flag(&["-R", "--reverse"]);
        how.may_reverse = reader == Reader::Patch && call.has_flag(&["-t", "--batch"]);
        how.is_fuzzy = reader == Reader::Patch || call.has_flag(&["-C", "--unidiff-zero"]);
        // These leave out parts of the patch, merge it, or put the result elsewhere.
        how.is_partial =
            call.has_flag(&["--no-add", "--reject", "-3", "--3way", "--merge", "--cached", "--inaccurate-eof"]);
        how.copies_out = reader == Reader::Patch && call.has_flag(&["-o", "--output"]);
        how.leftovers = match reader {
            Reader::Patch => &[".orig", ".rej"],
            _ if call.has_flag(&["--reject"]) => &[".rej"],
            _ => &[],
        };
        if matches!(reader, Reader::Git { .. }) {
            how.prefix = last(&["--directory"]).map(|prefix| prefix.text);
            how.top = self.repository_top(folder, run.first_fact);
            how.is_mail = call.subcommand == "am";
        }
        for (stream, span) in streams {
            how.span = span;
            match stream {
                Stream::Text(text) if text.first_hole().is_none() => self.apply_patch(text, &how),
                Stream::File(path) => self.apply_patch_file(path, &how, run),
                _ => self.unknown(Unknown::Script, call.span.to(span)),
            }
        }
        // The file that is named is written whatever the patch turns out to be.
        let is_unread = self.facts.iter().skip(run.first_fact).any(|fact| matches!(fact.kind, Kind::Unknown { .. }));
        if let Some(file) = how.only.filter(|_| is_unread) {
            self.touch(Access::Write, folder, file, None);
        }
    }

    /// The top of the repository, and whether that is certain.
    fn repository_top(&self, folder: Text<'a>, known_facts: usize) -> Option<(Text<'a>, bool)> {
        let [folder] = *self.view.resolve(folder.known()?, true)? else { return None };
        let workspace = self.context.workspace;
        let Some(top) = self.view.repository_root(folder) else {
            return paths::below(workspace, folder).map(|_| (Text::new(workspace), false));
        };
        // An earlier `git init` would move it.
        let is_sure = known_facts < 64 && !self.facts.iter().take(known_facts).any(changes_unseen_files);
        Some((Text::new(top), is_sure))
    }

    fn apply_patch_file(&mut self, path: Text<'a>, how: &Applying<'a>, run: &Run<'_, 'a>) {
        let name = paths::normalise(self.arena, path.raw());
        let resolved = self.view.resolve(path.raw(), true).filter(|_| !path.is_pattern());
        let files = self.view.files.filter(|_| path.is_known());
        let (written, is_sure) = match run.world.value(name) {
            Value::Scalar(text) => (text.known(), true),
            // With a view, we also see what is there if the write is skipped.
            _ => (self.recall(path).and_then(Text::known).filter(|_| files.is_some()), false),
        };
        let on_disk = match (files, resolved.as_deref()) {
            (Some(files), Some([file])) if files.entry(file) != Entry::Missing => Some(files.read_text(file)),
            _ => None,
        };
        // If the write fails, what was there before is applied.
        let texts = written.map(Some).into_iter().chain(on_disk.as_ref().map(Option::as_deref));
        let mut texts: Vec<_> = texts.collect();
        texts.dedup();
        if texts.is_empty() || texts.contains(&None) || resolved.is_none_or(|resolved| resolved.len() != 1) {
            self.unknown(Unknown::Script, run.call.span.to(how.span));
        }
        let known_facts = if self.loops > 0 { usize::MAX } else { run.first_fact };
        let entry = self.descriptors.patch_files.entry((how.span, path.raw()));
        let held = entry.or_insert(PatchFile { written, is_sure, known_facts });
        *held = PatchFile {
            written: written.filter(|_| held.written == written),
            is_sure: is_sure && held.is_sure,
            known_facts: known_facts.max(held.known_facts),
        };
        for text in texts.into_iter().flatten() {
            let text =
                if Some(text) == written { written.map(Text::new).unwrap_or_default() } else { self.concat(&[text]) };
            if self.spend_on(text.raw(), how.span) {
                self.apply_patch(text, how);
            }
        }
    }

    /// Objects to each patch file that something else in the command may change.
    pub(in crate::shell::analysis) fn check_patch_files(&mut self) {
        for ((span, path), taken) in core::mem::take(&mut *self.descriptors.patch_files) {
            if self.spend(self.facts.len(), span) && self.may_change(path, taken) {
                self.unknown(Unknown::Script, span);
            }
        }
    }

    fn may_change(&self, path: &'a str, taken: PatchFile<'a>) -> bool {
        let Some(names) = self.view.resolve(path, true) else { return true };
        let reaches = |subject: Text<'a>| {
            let root = paths::split_root(subject.raw()).0;
            let is_above = |root: &&str| names.iter().any(|name| paths::below(root, name).is_some());
            subject.is_opaque() || self.view.resolve(root, true).is_none_or(|roots| roots.iter().any(is_above))
        };
        let in_workspace = names.iter().any(|name| paths::below(self.context.workspace, name).is_some());
        let is_writer = |fact: &Fact<'a>| match fact.kind {
            Kind::Supply(supply::Fact::Edit(Change::Content(text))) if Some(*text) == taken.written => false,
            // Making a folder above it leaves it as it is.
            Kind::File(Access::Place, None) if fact.subject.raw().len() < path.len() && !fact.subject.is_pattern() => {
                self.view
                    .resolve(fact.subject.raw(), true)
                    .is_none_or(|places| places.iter().any(|place| names.contains(place)))
            }
            Kind::Supply(supply::Fact::Edit(_)) | Kind::File(Access::Write | Access::Place, _) => reaches(fact.subject),
            _ => false,
        };
        // What the command wrote is taken to stay, so only unseen changes after that write count.
        let is_own =
            |fact: &Fact<'a>| matches!(fact.kind, Kind::Supply(supply::Fact::Edit(_))) && fact.subject.raw() == path;
        let earlier = self.facts.get(..taken.known_facts).unwrap_or(&self.facts);
        let mut since = earlier.iter().rev().take_while(|fact| !(taken.is_sure && is_own(fact)));
        self.facts.iter().any(is_writer)
            || since.any(|fact| {
                changes_unseen_files(fact) && (in_workspace || !matches!(fact.kind, Kind::Repository { .. }))
            })
    }
}

fn changes_unseen_files(fact: &Fact<'_>) -> bool {
    matches!(
        fact.kind,
        Kind::RunCode
            | Kind::Repository { changes: true }
            | Kind::File(Access::Execute, _)
            | Kind::Unknown { .. }
            | Kind::Supply(supply::Fact::InstallScripts(_))
    )
}
