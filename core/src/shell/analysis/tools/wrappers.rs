//! Programs that run another command: `sudo` and its like, `env`, `xargs` and the shells.

use alloc::vec::Vec;
use core::mem;

use super::Run;
use crate::{
    Entry,
    fact::{Access, Kind, Unknown},
    paths,
    programs::{Modifier, Role},
    scripts::inline::Language,
    shell::analysis::{
        Analysis,
        bindings::{Binding, Key},
        builtins::{is_harmless_letter, is_harmless_option},
        inline::Runner,
        redirect::is_pipe,
        world::{Stream, World},
    },
    shell::syntax::is_name,
    text::{Arg, Hole, Text},
};

impl<'a> Analysis<'a> {
    pub(super) fn run_nested(&mut self, role: Role, command: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let Some((name, args)) = command.split_first() else { return };
        run.has_program = true;
        if role == Role::Tool {
            if name.text.raw() == "-" {
                self.interpret_stdin(run);
            } else if Language::of_file(name.text.raw()).is_some() {
                self.run_written_program(*name, run);
            }
        }
        let is_projects = role == Role::Tool
            && name.text.is_known()
            && !name.text.raw().contains('/')
            && self.program_named(name.text.raw()).is_none();
        if is_projects {
            self.run_script_as_tool(command, &mut { run.world });
            self.mark(Kind::RunCode, run.call.span.to(name.span));
            self.hand_over(args, &mut run.world);
            // Any version of Loadwall can grant, and so can its modules.
            if name.text.raw().split(['@', '=', '<', '>', '~', '!', '[', '.']).next() == Some("loadwall") {
                let command = [&[name.with("loadwall")], args].concat();
                self.nested(name.span, |this| this.run_external(&command, &mut run.world));
            }
        } else {
            self.nested(name.span, |this| this.run_external(command, &mut run.world));
        }
        run.output = Some(run.world.output);
    }

    /// Whether `npx` or its like will find the tool in the project, and so download nothing.
    pub(super) fn has_local_tool(&self, run: &Run<'_, 'a>) -> bool {
        let Some(files) =
            self.view.files.filter(|_| run.call.has(Modifier::PrefersLocal) && self.first_removal.is_none())
        else {
            return false;
        };
        let tool = run
            .call
            .operands
            .first()
            .and_then(|tool| tool.text.known())
            .filter(|tool| !tool.contains(['/', '@']) && !tool.starts_with('.'));
        let (Some(tool), Some(folder)) = (tool, run.world.cwd.known()) else { return false };
        let folders = core::iter::successors(Some(paths::normalise(self.arena, folder)), |folder| {
            (*folder != "/").then(|| paths::parent(folder))
        });
        let mut in_workspace = folders.take_while(|folder| paths::below(self.context.workspace, folder).is_some());
        in_workspace.any(|folder| {
            matches!(files.entry(&[folder, "/node_modules/.bin/", tool].concat()), Entry::File | Entry::Link)
        })
    }

    /// Runs words that a program joins and gives to `sh -c`.
    pub(super) fn run_joined(&mut self, words: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let Some(span) = words.iter().map(|word| word.span).reduce(crate::Span::to) else { return };
        let text = Text::of_words(self.arena, words);
        // What it is fed, and what arguments are added, is up to the program.
        let blurred = Stream::Text(self.stdin.blurred());
        let stdin = mem::replace(&mut self.stdin, blurred);
        self.run_shell(Arg::new(text, span), &[], &mut { run.world });
        self.stdin = stdin;
    }

    fn export(&mut self, word: Arg<'a>, world: &mut World<'a>) {
        let Some((name, value)) =
            word.text.raw().split_once('=').filter(|(name, _)| Text::new(name).is_known() && !word.many)
        else {
            return self.unknown(Unknown::Value, word.span);
        };
        self.assign(name, Text::new(value), word.span, world);
        world.names.set(
            self.arena,
            Key::Variable(name),
            Binding { exported: true, ..world.names.get(Key::Variable(name)) },
        );
    }

    /// `NAME=VALUE... COMMAND...`, as `env` and `sudo` take it.
    #[inline(never)]
    pub(super) fn env(&mut self, words: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let mut all = Vec::new();
        if let Some(text) = run.call.values(Role::Placeholder).last() {
            // `env -S` has escapes and variables of its own.
            let split = text
                .text
                .known()
                .filter(|text| !text.contains(['\\', '$', '#']))
                .and_then(|text| shell_words::split(text).ok());
            let Some(split) = split.filter(|_| run.call.values(Role::Placeholder).count() == 1) else {
                return self.unknown(Unknown::Value, text.span);
            };
            // Flags after it go to the command, so `env` starts afresh on what it split.
            all.push(text.with("env"));
            all.extend(split.iter().map(|word| text.with(self.arena.alloc_str(word))));
            all.extend_from_slice(words);
            return self.run_nested(Role::Command, &all, run);
        }
        let words = words.split_first().filter(|(first, _)| first.text.raw() == "-").map_or(words, |(_, rest)| rest);
        let is_assignment = |word: &&Arg<'a>| word.text.raw().contains('=');
        let (assignments, command) = words.split_at(words.iter().take_while(is_assignment).count());
        if run.call.mentions(Role::Delimiter) || run.call.name != "env" || run.call.operands.len() > words.len() {
            // Variables are removed, so what they held is no guide.
            for key in run
                .world
                .names
                .differences(Default::default())
                .filter(|key| matches!(key, Key::Variable(name) if is_name(name)))
            {
                self.spend(1, run.call.span);
                run.world.names.set(self.arena, key, Binding { exported: false, ..run.world.names.get(key) });
            }
        }
        assignments.iter().for_each(|word| self.export(*word, &mut run.world));
        if command.is_empty() && run.call.name == "env" && !run.call.has(Modifier::Instead) {
            self.mark(Kind::PrintEnvironment, run.call.span);
        }
        self.run_nested(Role::Command, command, run);
    }

    /// The items that `xargs` reads.
    fn items(&mut self, run: &Run<'_, 'a>, by_line: bool) -> Vec<Arg<'a>> {
        let span = run.call.span;
        let unknown = alloc::vec![Arg { text: self.stdin.blurred(), span, many: true }];
        let (text, many) = match self.stdin {
            Stream::Text(text) => (text, false),
            Stream::Lines(lines) => (lines, true),
            Stream::Empty | Stream::File(_) => return unknown,
        };
        let has_own_input = run.call.has_flag(&["-a", "--arg-file"]);
        let is_quoted = text.raw().contains(['"', '\'', '\\']);
        let is_delimited = run.call.has_flag(&["-0", "--null"]) || run.call.mentions(Role::Delimiter);
        let splits_oddly =
            run.call.values(Role::Delimiter).any(|delimiter| !matches!(delimiter.text.raw(), "\n" | "\\n" | "\\0"));
        if has_own_input || is_quoted || splits_oddly || text.is_opaque() || !self.spend(text.raw().len() / 2, span) {
            return unknown;
        }
        let items = text.raw().split(|c| c == '\n' || (!by_line && !is_delimited && matches!(c, ' ' | '\t')));
        items
            .map(str::trim_start)
            .filter(|item| !item.is_empty())
            .map(|item| Arg { text: Text::new(item), span, many })
            .collect()
    }

    #[inline(never)]
    pub(super) fn xargs(&mut self, words: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let call = run.call;
        let echo = [Arg::new(Text::new("echo"), call.span)];
        let command = if words.is_empty() { echo.as_slice() } else { words };
        let placeholder = call.values(Role::Placeholder).last().map(|given| given.text.raw());
        let placeholder = placeholder.or_else(|| call.has_flag(&["-i", "--replace"]).then_some("{}"));
        let items = self.items(run, placeholder.is_some());
        let stdin = mem::replace(
            &mut self.stdin,
            if call.has_flag(&["-a", "--arg-file"]) { Stream::unknown() } else { Stream::Empty },
        );
        let is_batched = call.has_flag(&["-n", "--max-args", "-L", "-l", "--max-lines", "-s", "--max-chars"]);
        let mut output = Stream::Empty;
        if placeholder.is_none() || is_batched {
            self.run_nested(Role::Command, &[command, &items].concat(), run);
            output = run.world.output;
        }
        for item in items.iter().filter(|_| placeholder.is_some() || is_batched) {
            let filled = match placeholder {
                Some(placeholder) => self.fill(command, placeholder, *item),
                None => [command, &[*item]].concat(),
            };
            self.run_nested(Role::Command, &filled, run);
            output = run.world.output.some_lines();
        }
        if is_batched && items.len() > 2 && !call.values(Role::Text).all(|size| size.text.raw() == "1") {
            // Which item comes last in a batch, as the target of `cp`, is not followed.
            let all: Vec<_> = items.iter().map(|item| Arg { many: true, ..*item }).collect();
            all.iter().for_each(|last| self.run_nested(Role::Command, &[command, &all, &[*last]].concat(), run));
        }
        self.stdin = stdin;
        run.reads_stdin = true;
        run.output = Some(if matches!(output, Stream::Lines(_)) { output } else { Stream::Text(output.blurred()) });
    }

    /// Puts `item` wherever `placeholder` stands.
    pub(super) fn fill(&mut self, command: &[Arg<'a>], placeholder: &str, item: Arg<'a>) -> Vec<Arg<'a>> {
        let filled = command.iter().map(|word| {
            let uses = if placeholder.is_empty() { 0 } else { word.text.raw().matches(placeholder).count() };
            if !self.spend(1 + (word.text.raw().len() + uses * item.text.raw().len()) / 64, word.span) || uses == 0 {
                return *word;
            }
            Arg { text: self.concat(&[&word.text.raw().replace(placeholder, item.text.raw())]), ..*word }
        });
        filled.collect()
    }

    /// The arguments of `bash`, `sh` and the like.
    #[inline(never)]
    pub(super) fn bash(&mut self, mut words: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let mut letters = alloc::string::String::new();
        while let Some((word, rest)) = words.split_first().filter(|(word, _)| word.text.raw().starts_with(['-', '+'])) {
            words = rest;
            match word.text.raw() {
                "-" | "--" => break,
                "--version" | "--help" if letters.is_empty() => return,
                "--login" | "--noprofile" | "--norc" | "--posix" | "--noediting" | "--verbose" => {}
                flag => {
                    for letter in flag.chars().skip(1) {
                        let option = if matches!(letter, 'o' | 'O') { words.split_off_first() } else { None };
                        self.traces |= letter == 'x' || option.is_some_and(|name| name.text.raw() == "xtrace");
                        let is_mode = "csnl".contains(letter) && flag.starts_with('-');
                        if !option
                            .map_or(is_mode || is_harmless_letter(letter), |name| is_harmless_option(name.text.raw()))
                        {
                            self.unknown(Unknown::Flag, word.span);
                            letters.retain(|letter| letter != 'n');
                        }
                        letters.extend(Some(letter).filter(|_| is_mode));
                    }
                }
            }
        }
        match words {
            [script, rest @ ..] if letters.contains('c') => {
                // A word that may be several hides which is `$0`.
                let args =
                    if rest.first().is_some_and(|name| name.many) { rest } else { rest.get(1..).unwrap_or_default() };
                let script =
                    if script.text.has(Hole::Download) { Arg { span: run.call.span, ..*script } } else { *script };
                self.run_in_shell(run.call.name, script, args, &mut run.world);
                run.output = Some(run.world.output);
            }
            [file, ..] if letters.contains('n') && !letters.contains('s') => {
                _ = self.touch(Access::Read, run.world.cwd, *file, None)
            }
            [file, args @ ..] if !letters.contains('s') => {
                let path = self.touch(Access::Read, run.world.cwd, *file, None);
                let stream = self.stream_from(path);
                self.run_script_as_tool(words, &mut { run.world });
                let is_piped = is_pipe(path) || path.raw().starts_with("/dev/");
                self.run_stream(
                    if is_piped { stream } else { Stream::File(path) },
                    Arg { span: run.call.span.to(file.span), ..*file },
                    args,
                    run,
                );
            }
            args => self.run_stream(self.stdin, Arg::new(Text::default(), run.call.span), args, run),
        }
    }

    fn run_stream(&mut self, program: Stream<'a>, shell: Arg<'a>, args: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        run.reads_stdin = true;
        match program {
            Stream::File(path) => {
                self.run_file(path, shell.span);
                self.run_written_script(path, Runner::Shell, shell, args, &run.world);
                self.hand_over(args, &mut run.world);
            }
            // It will run whatever is typed into it later.
            Stream::Empty => self.unknown(Unknown::Value, shell.span),
            Stream::Text(_) | Stream::Lines(_) => {
                let text = if let Stream::Text(text) = program { text } else { program.blurred() };
                let stdin = mem::replace(&mut self.stdin, Stream::Text(program.blurred()));
                self.run_in_shell(run.call.name, Arg { text, ..shell }, args, &mut run.world);
                self.stdin = stdin;
            }
        }
    }
}
