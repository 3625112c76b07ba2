//! Redirections and heredocs.

use alloc::{string::ToString, vec::Vec};

use super::{
    Analysis,
    bindings::Value,
    world::{Status, Stream, World, Worlds, include},
};
use crate::{
    Span,
    fact::{Access, Kind},
    paths,
    shell::syntax::tree::{Command, Content, Descriptor, List, Operator, Redirect, Step},
    sparse::SparseMap,
    supply::{self, Change, manifest::Manifest, patch::looks_like_patch},
    text::{Arg, Hole, Text},
};

/// What a file was taken to hold when it was applied as a patch.
#[derive(Clone, Copy)]
pub struct PatchFile<'a> {
    /// What the command itself wrote there.
    pub written: Option<&'a str>,
    /// Whether that write surely came first.
    pub is_sure: bool,
    /// The facts before this one may have happened by then.
    pub known_facts: usize,
}

/// On Linux, writing to `/dev/fd/3` opens that descriptor's file afresh, even if it was opened for reading.
#[derive(Default)]
pub struct Descriptors<'a> {
    opened_for_reading: Vec<Arg<'a>>,
    /// An input may have become standard output or error.
    rearranged: bool,
    wrote_output: bool,
    wrote_other: bool,
    /// How many process substitutions there have been, and each `>(...)` by its name.
    pipes: usize,
    sinks: SparseMap<&'a str, (List<'a>, World<'a>, Span)>,
    /// The files whose content was taken for a patch, by the span of the word that names each.
    pub(super) patch_files: SparseMap<(Span, &'a str), PatchFile<'a>>,
}

impl Descriptors<'_> {
    pub fn note_write(&mut self, path: &str) {
        if path.starts_with("/dev/") || (!paths::is_normal(path) && path.contains("/dev/")) {
            match paths::name(path) {
                "null" | "tty" => {}
                "stdout" | "stderr" | "1" | "2" => self.wrote_output = true,
                name => self.wrote_other |= !name.contains(Hole::Fresh.raw()),
            }
        }
    }
}

/// What a command's redirections do to its streams.
#[derive(Default)]
struct Plumbing<'a> {
    stdin: Option<Stream<'a>>,
    /// Standard output goes elsewhere.
    diverted: bool,
    /// The file that it goes to.
    file: Option<Text<'a>>,
    /// How many files are opened for writing, and for the last, its fact and whether it is appended to.
    outputs: usize,
    opening: Option<(usize, bool)>,
    /// Another stream joins standard output.
    mixed: bool,
    may_fail: bool,
}

type Work<'w, 'a> = dyn FnMut(&mut Analysis<'a>, &World<'a>, &mut Worlds<'a>) + 'w;

impl<'a> Analysis<'a> {
    #[inline]
    pub(super) fn with_redirects(
        &mut self,
        step: &'a Step<'a>,
        world: &World<'a>,
        out: &mut Worlds<'a>,
        work: &mut Work<'_, 'a>,
    ) {
        if step.redirects.is_empty() { work(self, world, out) } else { self.redirected(step, *world, out, work) }
    }

    #[inline(never)]
    fn redirected(&mut self, step: &'a Step<'a>, mut world: World<'a>, out: &mut Worlds<'a>, work: &mut Work<'_, 'a>) {
        let mut plumbing = Plumbing::default();
        for redirect in step.redirects {
            self.redirect(redirect, &mut plumbing, &mut world);
        }
        let (stdin, capturing) = (self.stdin, self.capturing);
        self.stdin = plumbing.stdin.unwrap_or(stdin);
        self.capturing = if plumbing.diverted { plumbing.file.is_some() } else { capturing };
        let mut ends = Worlds::with_capacity_in(2, self.arena);
        work(self, &World { output: Stream::Empty, ..world }, &mut ends);
        self.capturing = capturing;
        let lasts = matches!(step.command, Command::Simple { words: [word], .. } if matches!(word.content, Content::Literal("exec")));
        if plumbing.stdin.is_some() {
            self.stdin = if lasts { Stream::Text(self.stdin.blurred().either(stdin.blurred())) } else { stdin };
        }
        if let (Some(opening), [end]) = (plumbing.opening, ends.as_mut_slice())
            && let Stream::Text(text) = end.output
            && plumbing.outputs == 1
            && !plumbing.mixed
            && let Some(file) = plumbing.file
            && let Some(patch) = self.note_content(step, file, text, opening)
        {
            // Which worlds have been through this write is what tells whether a later command surely finds it.
            let name = paths::normalise(self.arena, file.raw());
            [end, &mut world].into_iter().for_each(|world| world.bind(self.arena, name, Value::Scalar(patch)));
        }
        for end in &ends {
            self.deliver(&plumbing, lasts, &world, end, out);
        }
        if plumbing.may_fail {
            include(out, world.with_status(Status::Failure));
        }
    }

    /// Turns the write of a manifest or a patch into an edit whose content is known. Returns the text of a patch.
    #[inline(never)]
    fn note_content(
        &mut self,
        step: &Step<'a>,
        file: Text<'a>,
        text: Text<'a>,
        (index, appends): (usize, bool),
    ) -> Option<Text<'a>> {
        let is_patch = !appends && looks_like_patch(text.raw());
        let is_printer = matches!(step.command, Command::Simple { words: [name, ..], .. }
            if matches!(name.content, Content::Literal("cat" | "echo" | "printf")));
        let is_sure = is_printer && self.functions.is_empty() && !(appends && self.loops > 0);
        let text = text.known().filter(|_| is_sure && (is_patch || Manifest::at(file.raw()).is_some()))?;
        self.facts.get(index).filter(|fact| fact.kind == Kind::File(Access::Write, None) && fact.subject == file)?;
        let write = self.facts.remove(index);
        let change = self.arena.alloc(if appends { Change::Append(text) } else { Change::Content(text) });
        self.note(Kind::Supply(supply::Fact::Edit(change)), file, write.span);
        is_patch.then_some(Text::new(text))
    }

    /// Sends what the command printed to where the redirections say.
    fn deliver(
        &mut self,
        plumbing: &Plumbing<'a>,
        lasts: bool,
        start: &World<'a>,
        end: &World<'a>,
        out: &mut Worlds<'a>,
    ) {
        let mut next = World { output: start.output, ..*end };
        if let (Some(file), Some(content)) = (plumbing.file, self.content_of(end.output)) {
            self.remember(file, content);
        }
        if plumbing.mixed || lasts {
            self.print(&mut next, Stream::Text(end.output.blurred()));
        } else if !plumbing.diverted {
            self.print(&mut next, end.output);
        }
        include(out, next);
    }

    /// What a stream holds, if that is worth remembering.
    pub(super) fn content_of(&self, stream: Stream<'a>) -> Option<Text<'a>> {
        match stream {
            Stream::Text(text) if text != Hole::Unknown.text() => Some(text),
            Stream::File(path) => self.recall(path),
            _ => None,
        }
    }

    fn redirect(&mut self, redirect: &Redirect<'a>, plumbing: &mut Plumbing<'a>, world: &mut World<'a>) {
        let word = redirect.target.get();
        let is_input = matches!(
            redirect.operator,
            Operator::Read | Operator::ReadWrite | Operator::DuplicateInput | Operator::Heredoc | Operator::HereString
        );
        let number = match redirect.descriptor {
            Descriptor::Default if is_input => 0,
            Descriptor::Default => 1,
            Descriptor::Number(number) => number,
            Descriptor::Variable(name) => {
                self.assign(name, Hole::Number.text(), word.span, world);
                u32::MAX
            }
        };
        plumbing.diverted |= number == 1;
        let mut stream = Stream::unknown();
        match redirect.operator {
            Operator::Heredoc => stream = Stream::Text(self.expand_whole(&word, world)),
            Operator::HereString => {
                let text = self.expand_whole(&word, world);
                stream = Stream::Text(self.concat(&[text.raw(), "\n"]));
            }
            Operator::DuplicateInput | Operator::DuplicateOutput
                if matches!(word.content, Content::Literal("1" | "2" | "-")) =>
            {
                plumbing.mixed |= matches!(word.content, Content::Literal("1")) || number == 1;
                plumbing.may_fail |= number > 2 || matches!(word.content, Content::Literal("-"));
            }
            operator => {
                for &target in self.expand_words(&[word], world) {
                    stream = self.open(operator, number, target, plumbing, world);
                }
            }
        }
        if number == 0 {
            plumbing.stdin = Some(stream);
        }
    }

    /// Returns what reading the target gives.
    fn open(
        &mut self,
        operator: Operator,
        number: u32,
        target: Arg<'a>,
        plumbing: &mut Plumbing<'a>,
        world: &World<'a>,
    ) -> Stream<'a> {
        let raw = target.text.raw();
        if raw == "/dev/null" {
            return Stream::Empty;
        }
        plumbing.may_fail = true;
        let duplicates = matches!(operator, Operator::DuplicateInput | Operator::DuplicateOutput);
        if duplicates && (raw == "-" || Text::new(raw.trim_end_matches('-')).is_number()) {
            self.descriptors.rearranged = true;
            plumbing.mixed = true;
            return Stream::Text(self.stdin.blurred());
        }
        if let Some(address) = raw.strip_prefix("/dev/tcp/").or_else(|| raw.strip_prefix("/dev/udp/")) {
            let host = Text::new(address.split('/').next().unwrap_or(address));
            self.note(if operator == Operator::Read { Kind::Fetch } else { Kind::Send }, host, target.span);
            return Stream::Text(Hole::Download.text());
        }
        plumbing.mixed |= raw.starts_with("/dev/") && operator != Operator::Read;
        if operator != Operator::Read {
            let index = self.facts.len();
            let path = self.touch(Access::Write, world.cwd, target, None);
            let is_plain = self.facts.len() > index && matches!(operator, Operator::Write | Operator::Append);
            plumbing.opening = is_plain.then_some((index, operator == Operator::Append));
            plumbing.outputs += 1;
            plumbing.file = plumbing.file.or(Some(path).filter(|_| number == 1));
        }
        if !matches!(operator, Operator::Read | Operator::ReadWrite) {
            return Stream::unknown();
        }
        let path = self.touch(Access::Read, world.cwd, target, None);
        self.descriptors.opened_for_reading.push(Arg { text: path, ..target });
        self.descriptors.rearranged |= number != 0;
        self.stream_from(path)
    }

    /// Runs `<(...)` or `>(...)`, and returns the name that stands for it.
    pub(super) fn substitute_process(
        &mut self,
        body: List<'a>,
        writes: bool,
        span: Span,
        world: &World<'a>,
    ) -> Text<'a> {
        self.descriptors.pipes += 1;
        let path = self.concat(&["/dev/fd/", Hole::Fresh.raw(), &self.descriptors.pipes.to_string()]);
        let stdin = self.stdin;
        if writes {
            self.stdin = Stream::Text(stdin.blurred());
            self.descriptors.sinks.insert(path.raw(), (body, *world, span));
        }
        let content = match self.capture(body, world, span) {
            Stream::Text(text) => text,
            Stream::Lines(lines) => self.concat(&[Hole::Listing.raw(), lines.raw()]),
            other => other.blurred(),
        };
        if writes {
            self.stdin = stdin;
        }
        self.contents.insert(path.raw(), content);
        path
    }

    /// Runs the `>(...)` at `path` again, now that we know that it is fed a download.
    pub(super) fn feed_download(&mut self, path: Text<'a>) {
        if let Some((body, world, span)) = self.descriptors.sinks.remove(path.raw()) {
            let stdin = core::mem::replace(&mut self.stdin, Stream::Text(Hole::Download.text()));
            self.capture(body, &world, span);
            self.stdin = stdin;
        }
    }

    /// What reading `path` gives. Only a process substitution is sure to hold what the command put there.
    pub(super) fn stream_from(&self, path: Text<'a>) -> Stream<'a> {
        match self.recall(path) {
            Some(text) if text.first_hole() == Some(Hole::Listing) && is_pipe(path) => {
                Stream::Lines(Text::new(text.raw().trim_start_matches(Hole::Listing.raw())))
            }
            Some(text) if is_pipe(path) => Stream::Text(text),
            Some(text) if text.has(Hole::Download) => Stream::Text(text.blurred()),
            _ if matches!(path.raw(), "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") => self.stdin,
            _ if path.raw().starts_with("/dev/") || path.is_opaque() => Stream::unknown(),
            _ => Stream::File(path),
        }
    }

    /// Settles what depends on everything that the command opens.
    pub(super) fn reopen_descriptors(&mut self) {
        if !self.descriptors.patch_files.is_empty() {
            self.check_patch_files();
        }
        if self.descriptors.wrote_other || (self.descriptors.wrote_output && self.descriptors.rearranged) {
            for file in core::mem::take(&mut self.descriptors.opened_for_reading) {
                self.note(Kind::File(Access::Write, None), file.text, file.span);
            }
        }
    }
}

/// Whether this is the name that a process substitution expanded to.
pub fn is_pipe(path: Text<'_>) -> bool {
    path.raw().strip_prefix("/dev/fd/").is_some_and(|rest| rest.starts_with(Hole::Fresh.raw()))
}
