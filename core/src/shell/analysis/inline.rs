//! Programs that the command spells out, inline or in a file that it wrote. What they name is judged too.

use alloc::{collections::BTreeSet, vec::Vec};
use core::mem;

use super::{
    Analysis,
    world::{Stream, World},
};
use crate::{
    Span,
    fact::{Access, Kind, Sweep, Unknown},
    paths,
    scripts::inline::{self, Act, Deed, Language, Start},
    shell::syntax::Origin,
    sql,
    text::{Arg, Hole, Text},
};

/// Stands for a computed name. No rule and no file matches it, so the rest of the path decides.
const SOME_NAME: &str = "…";

/// One run of a program's text.
#[derive(Clone, Copy)]
pub struct Inline<'p, 'a> {
    pub language: Language,
    pub code: Arg<'a>,
    pub arguments: &'p [Arg<'a>],
    /// It is a file or standard input, not the value of a flag.
    pub is_file: bool,
    pub prints_result: bool,
}

/// The name of the program that a `#!` line starts, past `env` and its flags.
fn interpreter(script: &str) -> Option<&str> {
    let words = script.lines().next()?.strip_prefix("#!")?.split_ascii_whitespace();
    words.filter(|word| !word.starts_with('-') && !word.contains('=')).map(paths::name).find(|name| *name != "env")
}

/// The modules that the import statements in Python code may load, each in two parts.
fn imported(code: &str) -> impl Iterator<Item = [&str; 2]> {
    code.split(['\n', ';']).flat_map(|statement| {
        let (start, names) = statement.split_once("import ").unwrap_or(("", ""));
        let package = if start.trim().is_empty() { Some("") } else { start.trim().strip_prefix("from ") };
        let names = names.split(',').filter_map(|name| name.split_ascii_whitespace().next());
        names.chain([""]).filter_map(move |name| Some([package?, name]).filter(|parts| *parts != ["", ""]))
    })
}

/// Who reads a file that is run.
#[derive(Clone, Copy)]
pub enum Runner {
    Shell,
    Interpreter(Language),
    /// Python, for an `import`. The module's own imports are not followed, so they cannot form a cycle.
    Import,
    /// Its `#!` line says, or else it is a shell script.
    System,
}

impl<'a> Analysis<'a> {
    /// Judges what the command itself put into a file that it now runs.
    pub(super) fn run_written_script(
        &mut self,
        path: Text<'a>,
        runner: Runner,
        script: Arg<'a>,
        args: &[Arg<'a>],
        world: &World<'a>,
    ) {
        let Some(last) = self.recall(path) else { return };
        if last.has(Hole::Download) {
            return self.mark(Kind::RunDownload, script.span);
        }
        // A write may have added to the file, or not have happened, so every one counts.
        let earlier = self.earlier_contents.get(paths::normalise(self.arena, path.raw()));
        let pieces = earlier.into_iter().flatten().chain([&last]).flat_map(|piece| ["\n", piece.raw()]);
        let pieces: Vec<_> = pieces.skip(1).collect();
        if !self.spend(pieces.iter().map(|piece| 1 + piece.len() / 64).sum(), script.span) {
            return;
        }
        let code = Arg { text: if pieces.len() == 1 { last } else { self.concat(&pieces) }, ..script };
        let language = match (runner, interpreter(code.text.raw())) {
            (Runner::Interpreter(language), _) => Some(language),
            (Runner::Import, _) | (Runner::System, Some("uv")) => Some(Language::Python),
            (Runner::System, Some(name)) if !name.ends_with("sh") => Language::of_program(name),
            _ => return self.run_spelled_shell("bash", code, args, world),
        };
        if let Some(language) = language {
            self.read_inline(Inline { language, code, arguments: args, is_file: true, prints_result: false }, world);
        }
        if language == Some(Language::Python) && !matches!(runner, Runner::Import) {
            self.run_written_imports(code, Text::new(paths::parent(path.raw())), world);
        }
    }

    #[inline(never)]
    pub(super) fn run_inline(&mut self, program: Inline<'_, 'a>, world: &World<'a>) {
        self.read_inline(program, world);
        if program.language != Language::Python || self.contents.is_empty() {
            return;
        }
        let code = program.code;
        // `python -m` gives a module's name as its code.
        if !program.is_file && code.text.raw().chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) {
            for ending in [".py", "/__main__.py"] {
                let file = self.concat(&[&code.text.raw().replace('.', "/"), ending]);
                self.run_written_module(file, world.cwd, Runner::Interpreter(Language::Python), code, world);
            }
        } else {
            self.run_written_imports(code, world.cwd, world);
        }
    }

    fn run_written_imports(&mut self, code: Arg<'a>, folder: Text<'a>, world: &World<'a>) {
        let mut seen = BTreeSet::new();
        for parts in imported(code.text.raw()) {
            if !self
                .spend(1 + (parts.iter().map(|part| part.len()).sum::<usize>() + folder.raw().len()) / 16, code.span)
            {
                return;
            }
            let module = parts.join("/").replace('.', "/");
            for ending in [".py", "/__init__.py"] {
                let file = self.concat(&[module.trim_matches('/'), ending]);
                if seen.insert(file.raw()) {
                    self.run_written_module(file, folder, Runner::Import, code, world);
                }
            }
        }
    }

    /// A module may as well be installed, so only a file that was written under this very name counts.
    fn run_written_module(
        &mut self,
        file: Text<'a>,
        folder: Text<'a>,
        runner: Runner,
        code: Arg<'a>,
        world: &World<'a>,
    ) {
        let path = paths::join(self.arena, folder, file);
        if self.contents.get(paths::normalise(self.arena, path.raw())).is_some() {
            self.run_written_script(path, runner, code, &[], world);
        }
    }

    #[inline(never)]
    fn read_inline(&mut self, program: Inline<'_, 'a>, world: &World<'a>) {
        let Inline { language, code, .. } = program;
        // Python does nothing without a call.
        let is_idle = language == Language::Python && !code.text.raw().contains('(');
        if is_idle || !self.spend(code.text.raw().len() / 8, code.span) {
            return;
        }
        let own_names = match language {
            Language::JavaScript if program.is_file => 2,
            Language::Python | Language::JavaScript => 1,
            Language::Perl | Language::Ruby => 0,
        };
        let given = program.arguments.iter().take_while(|word| !word.many).map(|word| word.text);
        let arguments: Vec<_> = core::iter::repeat_n(Hole::Unknown.text(), own_names).chain(given).collect();
        let start = Start {
            language,
            folder: world.cwd,
            arguments: &arguments,
            input: self.stdin.blurred(),
            prints_result: program.prints_result,
            variable: &|name| self.variable(name, world).unwrap_or(Hole::Unknown.text()),
            is_download: &|path| self.recall(path).is_some_and(|content| content.has(Hole::Download)),
        };
        let reading = inline::read(self.arena, code.text.raw(), &start);
        if !reading.is_complete {
            self.unknown(Unknown::Script, code.span);
        }
        let stdin = mem::replace(&mut self.stdin, Stream::Empty);
        self.spend(reading.work / 64, code.span);
        for deed in &reading.deeds {
            if self.spend(1, code.span) {
                self.apply_deed(deed, program, &World { cwd: deed.folder, ..*world });
            }
        }
        self.stdin = stdin;
    }

    fn apply_deed(&mut self, deed: &Deed<'a>, program: Inline<'_, 'a>, world: &World<'a>) {
        let word = |text: &Text<'a>| match self.origin(text.raw(), program.code.span) {
            Origin::At(start) => Arg::new(*text, Span::new(start as usize, start as usize + text.raw().len())),
            Origin::Within(span) => Arg::new(*text, span),
        };
        let mut words: Vec<_> = deed.words.iter().map(word).collect();
        let is_sql = matches!(deed.act, Act::Like("sqlite3 --" | "psql -c" | "mysql -e"));
        if !is_sql && matches!(deed.act, Act::File(_) | Act::Tree(_) | Act::Save | Act::Like(_)) {
            words.iter_mut().filter(|path| path.text.is_opaque()).for_each(|path| path.text = self.rooted(path.text));
        }
        let Some(&first) = words.first() else {
            if deed.act == Act::Reveal {
                self.mark(Kind::PrintEnvironment, program.code.span);
            }
            return;
        };
        let is_computed = |path: Text<'a>| path.is_opaque() || (world.cwd.is_opaque() && !path.raw().starts_with('/'));
        match deed.act {
            Act::File(_) | Act::Tree(_) | Act::Save if is_computed(first.text) => {}
            Act::File(access) => _ = self.touch(access, world.cwd, first, None),
            // A computed name may as well be that of a build folder.
            Act::Tree(access) if first.text.raw().contains(SOME_NAME) => _ = self.touch(access, world.cwd, first, None),
            Act::Tree(access) => _ = self.touch(access, world.cwd, first, Some(Sweep::EVERYTHING)),
            Act::Save => {
                let path = self.touch(Access::Write, world.cwd, first, None);
                self.remember(path, Hole::Download.text());
            }
            Act::Fetch | Act::Send if first.text.first_hole().is_some() => {}
            Act::Fetch => self.connect(Kind::Fetch, first),
            Act::Send => self.connect(Kind::Send, first),
            Act::Reveal => self.note(Kind::PrintVariable, first.text, first.span),
            Act::Shell | Act::Spawn | Act::Evaluate if first.text.first_hole() == Some(Hole::Download) => {
                self.mark(Kind::RunDownload, program.code.span);
            }
            Act::Evaluate => {
                let inner = Inline { code: first, prints_result: false, ..program };
                self.nested(first.span, |this| this.nested(first.span, |this| this.run_inline(inner, world)));
            }
            Act::Shell => self.nested(first.span, |this| this.run_spelled_shell("sh", first, &[], world)),
            Act::Spawn => self.as_far_as_known(&words, world, &mut |this| {
                this.nested(first.span, |this| {
                    this.nested(first.span, |this| this.run_external(&words, &mut { *world }))
                });
            }),
            Act::Like(command) => {
                let own = command.split(' ').chain((!is_sql).then_some("--"));
                let all: Vec<_> = own.map(|own| first.with(own)).chain(words).collect();
                let Some((name, args)) = all.split_first() else { return };
                let Some(described) = self.program_named(name.text.raw()) else { return };
                let mut run = |this: &mut Self| this.run_program(described, *name, args, &mut { *world });
                if is_sql { self.keeping(&mut run, &loses_data) } else { self.as_far_as_known(args, world, &mut run) }
            }
        }
    }

    /// A path that starts with a literal folder lies in that folder, whatever names are computed after it.
    fn rooted(&self, path: Text<'a>) -> Text<'a> {
        let is_computed = |c| Hole::of(c).is_some_and(Hole::is_opaque);
        let start = path.raw().split(is_computed).next().unwrap_or_default();
        // A parameter is judged where its function is called, and a descriptor's number says nothing of its file.
        if path.has(Hole::Listing) || start == "/dev/fd/" || !start.trim_start_matches('/').contains('/') {
            return path;
        }
        self.concat(&[&path.raw().replace(is_computed, SOME_NAME)])
    }

    /// Runs shell text in which each computed part stands for some unknown value.
    pub(super) fn run_spelled_shell(&mut self, shell: &str, script: Arg<'a>, args: &[Arg<'a>], world: &World<'a>) {
        let mut text = script.text;
        if text.as_code(self.arena).is_none() {
            // What lies between two `Listing`s names a function's parameter.
            let parts: Vec<_> = text.raw().split(Hole::Listing.raw()).step_by(2).collect();
            text = self.concat(&[&parts.join("${_}").replace(|c| Hole::of(c).is_some(), "${_}")]);
        }
        self.as_far_as_known(&[script], world, &mut |this| {
            this.run_in_shell(shell, Arg { text, ..script }, args, &mut { *world });
        });
    }

    /// Does `work`. If part of it is computed, what then cannot be told is dropped: the run counts as code already.
    fn as_far_as_known(&mut self, words: &[Arg<'a>], world: &World<'a>, work: &mut dyn FnMut(&mut Self)) {
        if world.cwd.is_opaque() || words.iter().any(|word| !word.text.is_known()) {
            self.keeping(work, &|fact| !matches!(fact.kind, Kind::Unknown { .. }) && !has_unknown_place(fact));
        } else {
            work(self);
        }
    }
}

/// Drivers take placeholders and functions that no database shell does, so only a plain loss counts.
fn loses_data(fact: &crate::fact::Fact<'_>) -> bool {
    matches!(fact.kind, Kind::Sql(sql::Effect { act: sql::Act::Destroy | sql::Act::ChangeAll, .. }))
}

pub fn has_unknown_place(fact: &crate::fact::Fact<'_>) -> bool {
    matches!(fact.kind, Kind::File(..) | Kind::Repository { .. } | Kind::Hooks(_)) && fact.subject.is_opaque()
}
