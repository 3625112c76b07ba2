//! Programs that the command spells out, inline or in a file that it wrote. What they name is judged too.

use alloc::vec::Vec;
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
    text::{Arg, Hole, Text},
};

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

/// Who reads a file that is run.
#[derive(Clone, Copy)]
pub enum Runner {
    Shell,
    Interpreter(Language),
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
            (Runner::System, Some("uv")) => Some(Language::Python),
            (Runner::System, Some(name)) if !name.ends_with("sh") => Language::of_program(name),
            _ => return self.run_spelled_shell("bash", code, args, world),
        };
        if let Some(language) = language {
            self.run_inline(Inline { language, code, arguments: args, is_file: true, prints_result: false }, world);
        }
    }

    #[inline(never)]
    pub(super) fn run_inline(&mut self, program: Inline<'_, 'a>, world: &World<'a>) {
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
        let words: Vec<_> = deed.words.iter().map(word).collect();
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
                let all: Vec<_> = command.split(' ').chain(["--"]).map(|own| first.with(own)).chain(words).collect();
                let Some((name, args)) = all.split_first() else { return };
                let Some(described) = self.program_named(name.text.raw()) else { return };
                self.as_far_as_known(args, world, &mut |this| {
                    this.run_program(described, *name, args, &mut { *world })
                });
            }
        }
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

pub fn has_unknown_place(fact: &crate::fact::Fact<'_>) -> bool {
    matches!(fact.kind, Kind::File(..) | Kind::Repository { .. } | Kind::Hooks(_)) && fact.subject.is_opaque()
}
