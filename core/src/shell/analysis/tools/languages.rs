//! Programs given as scripts: those that we read (sed, awk, jq, simple Perl) and those that we cannot.

use alloc::{borrow::Cow, vec::Vec};

use super::Run;
use crate::{
    fact::{Access, Kind, Unknown},
    paths,
    programs::{Flag, Role},
    scripts::{self, Use, inline::Language},
    shell::analysis::{
        Analysis,
        inline::{Inline, Runner},
        redirect::is_pipe,
        world::Stream,
    },
    text::{Arg, Hole, Text},
};

fn language_of(run: &Run<'_, '_>) -> Option<Language> {
    if run.call.name == "uv" { Some(Language::Python) } else { Language::of_program(run.call.name) }
}

/// The operands, less the first if that is the program itself.
fn arguments_after<'r, 'a>(program: &str, run: &Run<'r, 'a>) -> &'r [Arg<'a>] {
    match run.call.operands.as_slice() {
        [first, rest @ ..] if first.text.raw() == program => rest,
        all => all,
    }
}

impl<'a> Analysis<'a> {
    pub(super) fn run_language(&mut self, role: Role, word: Arg<'a>, folder: Text<'a>, run: &mut Run<'_, 'a>) {
        run.has_program = true;
        let runner = run.call.span;
        match role {
            Role::Script if matches!(word.text.raw(), "-" | "/dev/stdin") => self.interpret_stdin(run),
            Role::Script => {
                let path = self.touch(Access::Read, folder, word, None);
                match self.stream_from(path) {
                    Stream::Text(text) if is_pipe(path) || text.has(Hole::Download) => {
                        self.run_opaque(Arg { text, ..word }, true, run)
                    }
                    _ => {
                        self.run_file(path, runner.to(word.span));
                        self.run_written_program(word, run);
                    }
                }
            }
            Role::Code => self.run_opaque(word, false, run),
            Role::Sed | Role::Awk | Role::Perl if run.call.mentions(role) => {}
            Role::Sed => {
                self.read_script(role, word, run);
                // BSD's `-i` always takes the next word as its suffix, so the word after that is the script.
                if let [_, script, _, ..] = run.call.operands.as_slice()
                    && run.call.flags.iter().any(|flag| flag.name == "-i" && flag.value.is_none())
                    && !matches!(script.text.raw().as_bytes(), [first, second, ..] if first.is_ascii_alphabetic() && second.is_ascii_alphabetic())
                {
                    self.read_as_bsd_sed(*script, run);
                }
            }
            // `.[0]` is a glob to the shell, but hardly ever matches a file.
            Role::Jq if word.many && word.text.holes().all(|hole| matches!(hole, Hole::Class | Hole::Character)) => {
                self.read_script(role, Arg { text: self.concat(&[&word.text.spelled()]), ..word }, run);
            }
            _ => self.read_script(role, word, run),
        }
    }

    /// A program that we cannot prove harmless. It is the project's code only if the command spells it out.
    fn run_opaque(&mut self, code: Arg<'a>, is_file: bool, run: &Run<'_, 'a>) {
        let (program, runner) = (code.text, run.call.span);
        if program.has(Hole::Download) {
            return self.mark(Kind::RunDownload, runner);
        }
        if program.raw().trim().chars().all(|c| Hole::of(c).is_some()) && program.is_opaque() {
            self.unknown(Unknown::Value, runner);
        }
        // The name after Python's `-m` runs as a tool, which speaks for itself.
        if run.call.nested.is_none_or(|(_, tool)| tool.first() != Some(&code)) {
            self.mark(Kind::RunCode, runner);
        }
        if let Some(language) = language_of(run) {
            let arguments = arguments_after(if is_file { "-" } else { program.raw() }, run);
            let prints_result = language == Language::JavaScript && run.call.has_flag(&["-p", "--print", "-pe"]);
            self.run_inline(Inline { language, code, arguments, is_file, prints_result }, &run.world);
        }
    }

    /// Judges the script that a program is given, if the command wrote it.
    pub(super) fn run_written_program(&mut self, script: Arg<'a>, run: &Run<'_, 'a>) {
        if !self.contents.is_empty()
            && let Some(language) = language_of(run).or_else(|| Language::of_file(script.text.raw()))
        {
            let path = paths::join(self.arena, run.world.cwd, script.text);
            let arguments = arguments_after(script.text.raw(), run);
            self.run_written_script(path, Runner::Interpreter(language), script, arguments, &run.world);
        }
    }

    pub(super) fn interpret_stdin(&mut self, run: &mut Run<'_, 'a>) {
        run.reads_stdin = true;
        let span = run.call.span;
        match self.stdin {
            Stream::Text(text) | Stream::Lines(text) => self.run_opaque(Arg::new(text, span), true, run),
            Stream::File(path) => {
                self.mark(Kind::RunCode, span);
                self.run_written_program(Arg::new(path, span), run);
            }
            Stream::Empty => {
                self.mark(Kind::RunCode, span);
                // A prompt runs whatever is typed into it later.
                let is_prompt =
                    run.call.flags.iter().all(|flag| {
                        matches!(flag.name, "" | "-i" | "-q" | "-u" | "-B" | "-E" | "-I" | "-O" | "-s" | "-S")
                    });
                if is_prompt && run.call.operands.is_empty() && run.call.doubts.is_empty() {
                    self.unknown(Unknown::Value, span);
                }
            }
        }
    }

    /// Several `-e` make up one script.
    pub(super) fn read_script_flags(&mut self, run: &mut Run<'_, 'a>) {
        let call = run.call;
        for role in [Role::Sed, Role::Awk, Role::Perl].into_iter().filter(|role| call.mentions(*role)) {
            let Some(span) = call.values(role).map(|piece| piece.span).reduce(crate::Span::to) else { continue };
            let lines: Vec<&str> = call.values(role).flat_map(|piece| [piece.text.raw(), "\n"]).collect();
            self.read_script(role, Arg::new(self.concat(&lines), span), run);
        }
        // BSD's flags end at the first operand, which is then the script.
        let is_late = |flag: &&Flag<'a>| flag.behaviour.has_role(Role::Sed) && flag.position > 0;
        if let Some(script) = call.flags.iter().find(is_late).and(call.operands.first()) {
            self.read_as_bsd_sed(*script, run);
        }
    }

    /// Judges a word that is a file to GNU sed but the script to BSD's.
    fn read_as_bsd_sed(&mut self, script: Arg<'a>, run: &Run<'_, 'a>) {
        scripts::sed::scan(script.text.raw(), &mut |found| {
            if matches!(found, Use::Write(_) | Use::Read(_)) {
                self.apply_use(found, script, run);
            }
        });
    }

    fn read_script(&mut self, role: Role, script: Arg<'a>, run: &mut Run<'_, 'a>) {
        let Some(code) = self.code(script.text, script.span) else { return };
        if !self.spend_on(code, script.span) {
            return;
        }
        let scan = match role {
            Role::Sed => scripts::sed::scan,
            Role::Awk => scripts::awk::scan,
            Role::Jq => scripts::jq::scan,
            _ => scripts::perl::scan,
        };
        scan(code, &mut |found| self.apply_use(found, script, run));
        if role == Role::Perl {
            // `-p` and `-n` open their operands with a call that takes `cmd|` and `>file` too.
            let is_magic = |file: &&Arg<'a>| {
                file.text.raw().contains(['|', '>', '<']) || file.text.raw().trim() != file.text.raw()
            };
            // A blank ends the suffix of `-i`, and more flags may follow it.
            let suffixes: Vec<_> =
                run.call.values(Role::Suffix).filter(|suffix| suffix.text.raw().contains(' ')).collect();
            run.call
                .operands
                .iter()
                .filter(is_magic)
                .chain(&suffixes)
                .for_each(|word| self.unknown(Unknown::Script, word.span));
        }
    }

    fn apply_use(&mut self, found: Use<'a>, script: Arg<'a>, run: &Run<'_, 'a>) {
        let arena = self.arena;
        let word = |text: Cow<'a, str>| match text {
            Cow::Borrowed(text) => script.with(text),
            Cow::Owned(text) if text.contains('\0') || !Text::new(&text).is_known() => script.with(Hole::Unknown.raw()),
            Cow::Owned(text) => script.with(arena.alloc_str(&text)),
        };
        match found {
            Use::Read(path) => _ = self.touch(Access::Read, run.world.cwd, word(path), None),
            Use::Write(path) => _ = self.touch(Access::Write, run.world.cwd, word(path), None),
            Use::Shell(command) => {
                self.mark(Kind::RunCode, run.call.span.to(script.span));
                let blurred = Stream::Text(self.stdin.blurred());
                let stdin = core::mem::replace(&mut self.stdin, blurred);
                self.run_shell(word(command), &[], &mut { run.world });
                self.stdin = stdin;
            }
            Use::Variable(name) => self.print_variable(word(name), &run.world),
            Use::Environment => self.mark(Kind::PrintEnvironment, script.span),
            Use::Code if language_of(run).is_some() => self.run_opaque(script, false, run),
            Use::Code => self.mark(Kind::RunCode, run.call.span),
            Use::Computed | Use::Unreadable => self.unknown(Unknown::Script, script.span),
        }
    }
}
