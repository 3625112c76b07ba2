//! An abstract interpreter for bash, which turns a syntax tree into [`Fact`]s.
//!
//! It runs the script over a set of [`World`]s, one for each way that things may have gone so far.

mod arithmetic;
mod bindings;
mod braces;
mod builtins;
mod commands;
mod declarations;
pub(crate) mod environment;
mod expand;
mod flow;
mod functions;
mod inline;
mod loops;
mod parameter;
mod printing;
mod reading;
mod redirect;
mod strangers;
mod tools;
mod world;

use alloc::{string::String, vec::Vec};

use bumpalo::Bump;
use world::{Stream, World, Worlds};

use super::syntax::{self, Origin, tree::Step};
use crate::{
    Context, Span,
    fact::{Access, Fact, Invocation, Kind, Sweep, Unknown},
    limits::{self, Limit},
    paths::{self, View},
    programs::Tables,
    sparse::SparseMap,
    text::{Arg, Hole, Text},
};

/// Bytes of text that count as one step of work.
const BYTES_PER_STEP: usize = 64;

pub struct Analysis<'a> {
    pub facts: bumpalo::collections::Vec<'a, Fact<'a>>,
    pub view: View<'a>,
    /// Every command that runs, if the caller has asked for them by making this `Some`.
    pub invocations: Option<Vec<Invocation<'a>>>,
    /// The programs that the user describes.
    pub own_programs: &'a [Tables<'a>],
    /// Whether a policy guards names that look harmless, so that any word may be a sensitive path.
    pub suspects_any_name: bool,
    /// What the command has put into archives: each word, with its path.
    archived: Vec<(Arg<'a>, Text<'a>)>,
    /// Folders in which the command makes a repository, which no look at the files can find.
    new_repositories: Vec<&'a str>,
    /// The number of the invocation being run.
    command: u32,
    arena: &'a Bump,
    context: Context<'a>,
    source: &'a str,
    steps_left: usize,
    depth: u32,
    stdin: Stream<'a>,
    /// Whether anything reads the current command's output, so that it is worth working out.
    capturing: bool,
    /// Whether a credential may be expanded here without being shown.
    discreet: bool,
    /// Whether `set -x` may be on, which shows every expansion.
    traces: bool,
    /// How many loops a `break` could leave.
    loops: u32,
    /// The bodies of the functions being run.
    calls: Vec<&'a Step<'a>>,
    locals: Vec<&'a str>,
    functions: functions::Definitions<'a>,
    traps: Vec<functions::Trap<'a>>,
    attributes: SparseMap<&'a str, declarations::Attribute>,
    /// What the command may have put into files. It only ever adds to what is judged.
    contents: SparseMap<&'a str, Text<'a>>,
    /// What it put into them before that.
    earlier_contents: SparseMap<&'a str, Vec<Text<'a>>>,
    /// How many guesses at a command deep the analysis is.
    guesses: u8,
    /// Folders that the command made with mktemp, which `cd` cannot fail to enter.
    fresh_folders: SparseMap<&'a str, ()>,
    descriptors: redirect::Descriptors<'a>,
    uses_old_folder: Option<bool>,
    /// Whether the shell may be dash, to which `((a))` is a subshell and `[[` a program.
    may_be_dash: bool,
    globs_match_dots: bool,
    wrote_dash_name: bool,
    /// Until it has, nothing can be a download.
    used_network: bool,
    /// The first fact by which the command takes something away, after which the file system view may be out of date.
    first_removal: Option<usize>,
}

impl<'a> Analysis<'a> {
    pub fn new(arena: &'a Bump, context: &Context<'a>, source: &'a str) -> Self {
        Self {
            facts: bumpalo::collections::Vec::with_capacity_in(6, arena),
            view: View::new(arena, context.filesystem, context.workspace),
            invocations: None,
            own_programs: &[],
            suspects_any_name: false,
            archived: Vec::new(),
            new_repositories: Vec::new(),
            command: 0,
            arena,
            context: *context,
            source,
            steps_left: limits::EXTRA_STEPS + source.len(),
            depth: 0,
            stdin: Stream::Empty,
            capturing: false,
            discreet: false,
            traces: false,
            loops: 0,
            calls: Vec::new(),
            locals: Vec::new(),
            functions: functions::Definitions::default(),
            traps: Vec::new(),
            attributes: SparseMap::default(),
            contents: SparseMap::default(),
            earlier_contents: SparseMap::default(),
            guesses: 0,
            fresh_folders: SparseMap::default(),
            descriptors: redirect::Descriptors::default(),
            uses_old_folder: None,
            may_be_dash: false,
            globs_match_dots: false,
            wrote_dash_name: false,
            used_network: false,
            first_removal: None,
        }
    }

    /// Lowers the work allowed, for text that anyone may have written by the thousand.
    pub fn limit_steps(&mut self, steps: usize) {
        self.steps_left = self.steps_left.min(steps + self.source.len());
    }

    pub fn command_line(&mut self) {
        let mut worlds = self.worlds(self.first_world());
        self.run_text(self.source, self.whole(), &mut worlds);
        self.finish(&worlds);
    }

    pub fn argument_list(&mut self, words: &'a [String]) {
        let mut start = 0;
        let args = words.iter().map(|word| {
            start += word.len() + 1;
            Arg::new(Text::new(word), Span::new(start - word.len() - 1, start - 1))
        });
        let args: Vec<_> = args.collect();
        if args.is_empty() {
            self.note(Kind::Invalid, Text::new("the argument list is empty"), self.whole());
        }
        let mut world = self.first_world();
        self.run_external(&args, &mut world);
        self.finish(&[world]);
    }

    pub fn file_action(&mut self, access: Access) {
        if self.source.is_empty() {
            return self.note(Kind::Invalid, Text::new("the path is empty"), self.whole());
        }
        let path = Arg::new(self.with_home(self.source), self.whole());
        self.touch(access, self.first_world().cwd, path, None);
    }

    pub fn fetch_action(&mut self) {
        self.fetch(Arg::new(Text::new(self.source), self.whole()));
    }

    fn finish(&mut self, worlds: &[World<'a>]) {
        self.run_traps(worlds, 0);
        if !self.functions.is_empty() {
            self.run_uncalled_functions();
        }
        self.reopen_descriptors();
    }

    fn whole(&self) -> Span {
        Span::new(0, self.source.len())
    }

    fn first_world(&self) -> World<'a> {
        let workspace = Text::new(self.context.workspace);
        World::new(self.context.cwd.map_or(workspace, |cwd| paths::join(self.arena, workspace, self.with_home(cwd))))
    }

    /// Expands the tilde of a path that no shell has seen.
    fn with_home(&self, path: &'a str) -> Text<'a> {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => self.concat(&[self.context.home, rest]),
            Some(rest) if rest.contains('/') && !rest.starts_with(['$', '.']) => {
                self.concat(&[Hole::Unknown.raw(), rest])
            }
            _ => Text::new(path),
        }
    }

    fn worlds(&self, world: World<'a>) -> Worlds<'a> {
        let mut worlds = Worlds::with_capacity_in(2, self.arena);
        worlds.push(world);
        worlds
    }

    fn concat(&self, pieces: &[&str]) -> Text<'a> {
        Text::concat(self.arena, pieces)
    }

    pub fn note(&mut self, kind: Kind<'a>, subject: Text<'a>, span: Span) {
        self.used_network |= matches!(kind, Kind::Fetch | Kind::Send);
        // Worlds that differ in something else often find the same thing. Tracing downloads needs every fact.
        let is_repeat = |fact: &Fact<'a>| {
            fact.span == span && fact.subject == subject && fact.kind == kind && fact.command == self.command
        };
        if !self.used_network && self.facts.iter().rev().take(6).any(is_repeat) {
            return;
        }
        if self.facts.len() < limits::EFFECTS {
            self.facts.push(Fact { kind, subject, span, command: self.command });
        } else {
            self.exceed(Limit::Work, span);
        }
    }

    /// Notes a fact whose subject is the words of `span`.
    fn mark(&mut self, kind: Kind<'a>, span: Span) {
        self.note(kind, Text::default(), span);
    }

    /// Notes something that we cannot tell, and that no sandbox makes up for.
    fn unknown(&mut self, what: Unknown, span: Span) {
        self.mark(Kind::Unknown { what, risky: true }, span);
    }

    fn unreadable(&mut self, problem: &'static str, span: Span) {
        self.note(Kind::Unknown { what: Unknown::Syntax, risky: true }, Text::new(problem), span);
    }

    /// Notes an access to `path`, as seen from `folder`, and returns the joined path.
    fn touch(&mut self, access: Access, folder: Text<'a>, path: Arg<'a>, sweep: Option<&'a Sweep<'a>>) -> Text<'a> {
        // Opening an empty name fails.
        if path.text.raw().is_empty() || !self.spend_on(folder.raw(), path.span) {
            return Text::default();
        }
        let joined = paths::join(self.arena, folder, path.text);
        if matches!(access, Access::Write | Access::Place) {
            let name = paths::name(joined.raw());
            self.wrote_dash_name |= name.starts_with('-');
            if name.eq_ignore_ascii_case("HEAD") {
                self.view.add_unseen_folder(paths::parent(joined.raw().trim_end_matches('/')));
            }
            self.descriptors.note_write(joined.raw());
        }
        if access == Access::Place && sweep.is_some() {
            self.view.add_unseen_folder(joined.raw());
        }
        if access.changes() && !self.fresh_folders.is_empty() {
            self.forget_fresh_folders(joined);
        }
        if matches!(access, Access::MoveAway | Access::Delete | Access::RemoveFolder) {
            self.first_removal.get_or_insert(self.facts.len());
        }
        self.note(Kind::File(access, sweep), joined, path.span);
        joined
    }

    /// Once the command has changed or removed such a folder, `cd` may fail to enter it.
    fn forget_fresh_folders(&mut self, changed: Text<'a>) {
        let (root, pattern) = paths::split_root(paths::normalise(self.arena, changed.raw()));
        self.spend(self.fresh_folders.len() / 8, Span::default());
        self.fresh_folders
            .retain(|folder, ()| paths::below(root, folder).is_none_or(|rest| rest.is_empty() && !pattern.is_empty()));
    }

    fn remember(&mut self, path: Text<'a>, content: Text<'a>) {
        if content.has(Hole::Download) {
            self.feed_download(path);
        }
        let path = paths::normalise(self.arena, path.raw());
        let held = self.contents.entry(path).or_insert(content);
        if !held.has(Hole::Download) && *held != content {
            self.earlier_contents.entry(path).or_default().push(core::mem::replace(held, content));
        }
    }

    /// What the command put into this file, or into a folder above it.
    fn recall(&self, path: Text<'a>) -> Option<Text<'a>> {
        if self.contents.is_empty() {
            return None;
        }
        let mut path = paths::normalise(self.arena, path.raw());
        while path.len() > 1 && path.len() <= paths::LONGEST {
            if let Some(content) = self.contents.get(path) {
                return Some(*content);
            }
            path = paths::parent(path);
        }
        None
    }

    /// Counts work, and returns whether to go on.
    #[inline]
    fn spend(&mut self, steps: usize, span: Span) -> bool {
        if self.steps_left > steps {
            self.steps_left -= steps;
            return true;
        }
        self.exceed(Limit::Work, span);
        false
    }

    fn spend_on(&mut self, text: &str, span: Span) -> bool {
        self.spend(text.len() / BYTES_PER_STEP, span)
    }

    /// Stops the analysis: the verdict is deny whatever else it would find.
    #[cold]
    fn exceed(&mut self, limit: Limit, span: Span) {
        if self.steps_left > 0 {
            self.facts.clear();
            self.facts.push(Fact { kind: Kind::Limit(limit), subject: Text::default(), span, command: 0 });
        }
        self.steps_left = 0;
    }

    /// Runs `work` one level deeper, unless that is past the limit.
    #[inline]
    fn nested(&mut self, span: Span, work: impl FnOnce(&mut Self)) {
        if self.depth >= limits::DEPTH {
            return self.exceed(Limit::Depth, span);
        }
        self.depth += 1;
        work(self);
        self.depth -= 1;
    }

    fn origin(&self, text: &str, span: Span) -> Origin {
        let offset = (text.as_ptr() as usize).wrapping_sub(self.source.as_ptr() as usize);
        if offset.saturating_add(text.len().max(1)) <= self.source.len() {
            Origin::At(offset as u32)
        } else {
            Origin::Within(span)
        }
    }

    fn report(&mut self, error: syntax::Error, span: Span) {
        match error {
            syntax::Error::Syntax { span, problem } => self.unreadable(problem, span),
            syntax::Error::Limit(limit) => self.exceed(limit, span),
        }
    }

    /// Parses `text` and runs it in the current shell.
    fn run_text(&mut self, text: &'a str, span: Span, worlds: &mut Worlds<'a>) {
        // Parsing again and again costs memory as well as time.
        if self.depth > 0 && !self.spend(text.len() / 8, span) {
            return;
        }
        let outer = core::mem::take(&mut self.command);
        let script = syntax::parse(self.arena, text, self.origin(text, span), self.depth);
        if let Some(error) = script.error {
            self.report(error, span);
        }
        self.run_list(script.list, worlds);
        self.command = outer;
    }

    /// The text of a program that `runner` is given, if we can read it.
    fn code(&mut self, program: Text<'a>, runner: Span) -> Option<&'a str> {
        if program.is_known() {
            return Some(program.raw());
        }
        let code = program.as_code(self.arena);
        if program.has(Hole::Download) {
            self.mark(Kind::RunDownload, runner);
        } else if code.is_none() {
            self.unknown(Unknown::Value, runner);
        }
        code
    }
}
