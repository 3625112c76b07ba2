//! The builtins that change the shell's own state. Those that do not are described in `data/builtins.toml`.

use alloc::vec::Vec;

use super::{
    Analysis,
    bindings::Value,
    declarations::options,
    redirect::is_pipe,
    world::{Flow, Status, Stream, World, Worlds, include},
};
use crate::{
    Span,
    fact::{Access, Kind, Unknown},
    paths,
    shell::syntax::tree::Word,
    text::{Arg, Hole, Text},
};

/// Holds `pushd`'s stack; no script can name it.
const FOLDER_STACK: &str = "folder stack";

/// Options of `set -o` and `shopt` that change nothing that the analysis relies on.
const HARMLESS_OPTIONS: &[&str] = &[
    "errexit",
    "nounset",
    "pipefail",
    "xtrace",
    "verbose",
    "noclobber",
    "errtrace",
    "functrace",
    "hashall",
    "monitor",
    "notify",
    "ignoreeof",
    "nullglob",
    "failglob",
    "globstar",
    "extglob",
    "nocaseglob",
    "lastpipe",
    "inherit_errexit",
    "checkwinsize",
    "histappend",
    "huponexit",
];

#[inline]
fn is_printer(name: &str) -> bool {
    matches!(name, "echo" | "printf" | "test" | "[" | "pwd" | ":" | "true" | "false")
}

pub fn is_harmless_option(name: &str) -> bool {
    HARMLESS_OPTIONS.contains(&name)
}

pub fn is_harmless_letter(letter: char) -> bool {
    "euxvCEThmb".contains(letter)
}

impl<'a> Analysis<'a> {
    pub(super) fn run_builtin_or_program(&mut self, args: &[Arg<'a>], world: &World<'a>, out: &mut Worlds<'a>) {
        let Some((&name, rest)) = args.split_first() else { return include(out, *world) };
        let mut world = world.with_status(Status::Either);
        // A builtin's facts stay the shell's own, so no rule that allows a command covers them.
        if self.invocations.is_some() && (self.program_named(name.text.raw()).is_none() || is_printer(name.text.raw()))
        {
            self.command = self.invoke(args, &world);
        }
        match name.text.raw() {
            "cd" | "pushd" | "popd" => return self.change_folder(name, rest, &world, out),
            "eval" | "source" | "." | "command" | "builtin" | "exec" => {
                return self.run_indirectly(name, rest, &world, out);
            }
            "read" | "mapfile" | "readarray" => return self.read(name, rest, &world, out),
            "exit" | "return" | "break" | "continue" => return self.jump(name, rest, &world, out),
            "export" | "declare" | "typeset" | "local" | "readonly" => {
                self.declare(name, rest, &mut world);
                self.print(&mut world, Stream::unknown());
            }
            "set" | "shopt" | "shift" | "unset" | "let" | "getopts" | "trap" | "alias" => {
                self.change_settings(name, rest, &mut world)
            }
            builtin if is_printer(builtin) => _ = self.run_printer(name, rest, &mut world),
            _ => self.run_external(args, &mut world),
        }
        include(out, world);
    }

    #[inline(never)]
    fn change_settings(&mut self, name: Arg<'a>, args: &[Arg<'a>], world: &mut World<'a>) {
        match name.text.raw() {
            "set" => self.set(name.span, args, world),
            "shopt" => self.shopt(args),
            "unset" => self.unset(args, world),
            "trap" => self.set_trap(args),
            "let" => args.iter().for_each(|arg| self.evaluate(arg.text, arg.span, world)),
            "getopts" => {
                args.iter().skip(1).take(1).for_each(|name| self.assign_named(*name, Hole::Unknown.text(), world))
            }
            "shift" => {
                let count = args.first().map_or(Some(1), |count| count.text.raw().parse::<usize>().ok());
                let value = match (world.value("@"), count) {
                    (Value::List(items), Some(count)) if items.iter().take(count).all(|item| !item.many) => {
                        Value::List(items.get(count..).unwrap_or(items))
                    }
                    (value, _) => value.either(Value::Unset),
                };
                world.bind(self.arena, "@", value);
            }
            _ => {
                for definition in args.iter().filter(|arg| arg.text.raw().contains('=') || !arg.text.is_known()) {
                    self.unreadable("an alias, which changes how later commands are read", definition.span);
                    let command = definition.text.raw().split_once('=').map_or("", |(_, command)| command);
                    self.run_shell(definition.with(command), &[], &mut { *world });
                }
            }
        }
        if !matches!(name.text.raw(), "shift" | "unset" | "let") {
            self.print(world, Stream::unknown());
        }
    }

    fn set(&mut self, span: Span, args: &[Arg<'a>], world: &mut World<'a>) {
        if args.is_empty() {
            self.mark(Kind::PrintEnvironment, span);
        }
        let mut rest = args;
        while let Some((word, after)) = rest.split_first() {
            let Some(letters) = word.text.raw().strip_prefix(['-', '+']) else { break };
            rest = after;
            if matches!(letters, "-" | "") {
                return world.bind(self.arena, "@", Value::List(self.arena.alloc_slice_copy(rest)));
            }
            for letter in letters.chars() {
                let option = if letter == 'o' { rest.split_off_first().map(|name| name.text.raw()) } else { None };
                self.traces |= letter == 'x' || option == Some("xtrace");
                if !option.map_or(letter == 'o' || letter == 'a' || is_harmless_letter(letter), |name| {
                    is_harmless_option(name) || name == "allexport"
                }) {
                    self.unreadable("a shell option that changes how commands are read", word.span);
                }
            }
        }
        if let Some(first) = rest.first() {
            if first.text.first_hole().is_some_and(Hole::is_opaque) {
                self.unknown(Unknown::Value, first.span);
            }
            world.bind(self.arena, "@", Value::List(self.arena.alloc_slice_copy(rest)));
        }
    }

    fn shopt(&mut self, args: &[Arg<'a>]) {
        let (given, names) = options(args, "");
        let changes = given.iter().any(|(letter, _)| !"qpo".contains(*letter));
        for name in names.iter().filter(|name| changes || !name.text.is_known()) {
            self.globs_match_dots |= name.text.raw() == "dotglob";
            self.traces |= name.text.raw() == "xtrace";
            // In a loop, the commands before it were judged without it.
            if !is_harmless_option(name.text.raw()) && (name.text.raw() != "dotglob" || self.loops > 0) {
                self.unreadable("a shell option that changes how commands are read", name.span);
            }
        }
    }

    fn jump(&mut self, name: Arg<'a>, args: &[Arg<'a>], world: &World<'a>, out: &mut Worlds<'a>) {
        let levels =
            args.first().map_or(Some(1), |levels| levels.text.raw().parse::<u32>().ok().filter(|levels| *levels > 0));
        let deepest = self.loops.min(u32::from(u8::MAX));
        let range = levels.map_or(1..=deepest, |levels| levels.min(deepest).max(1)..=levels.min(deepest));
        let is_sure = args.len() <= 1 && args.iter().all(|arg| arg.text.is_number());
        let flows: Vec<Flow> = match name.text.raw() {
            "exit" => alloc::vec![Flow::Exit],
            "return" => (!self.calls.is_empty()).then_some(Flow::Return).into_iter().collect(),
            "break" => range.map(|levels| Flow::Break(levels as u8)).collect(),
            _ => range
                .flat_map(|levels| {
                    [Flow::Continue(levels as u8), Flow::Break(levels as u8)].into_iter().take(if is_sure {
                        1
                    } else {
                        2
                    })
                })
                .collect(),
        };
        if flows.is_empty() || !is_sure {
            include(out, *world);
        }
        flows.into_iter().for_each(|flow| include(out, World { flow, ..*world }));
    }

    #[inline(never)]
    fn run_indirectly(&mut self, name: Arg<'a>, args: &[Arg<'a>], world: &World<'a>, out: &mut Worlds<'a>) {
        let builtin = name.text.raw();
        let (given, operands) = options(args, "a");
        let mut ends = Worlds::new_in(self.arena);
        self.nested(name.span, |this| match (builtin, operands) {
            ("eval", _) => {
                let text = Text::of_words(this.arena, operands);
                ends.push(*world);
                this.evaluate_code(text, operands.iter().fold(name.span, |span, word| span.to(word.span)), &mut ends);
            }
            ("source" | ".", [file, args @ ..]) => {
                this.command = this.invoke(operands, world);
                this.source(name, *file, args, world, &mut ends)
            }
            ("command", _) if given.iter().any(|(letter, _)| matches!(letter, 'v' | 'V')) => {
                ends.push(*world);
                ends.iter_mut().for_each(|world| this.print(world, Stream::unknown()));
            }
            ("exec", [_, ..]) => {
                ends.push(*world);
                // A program such as busybox acts on the name that it is given.
                given.iter().filter_map(|(_, name)| *name).for_each(|name| this.unknown(Unknown::Flag, name.span));
                ends.iter_mut().for_each(|world| this.run_external(operands, world));
            }
            _ => this.run_builtin_or_program(operands, world, &mut ends),
        });
        ends.iter().for_each(|world| include(out, *world));
    }

    fn evaluate_code(&mut self, text: Text<'a>, span: Span, worlds: &mut Worlds<'a>) {
        match self.code(text, span) {
            Some(code) => self.run_text(code, span, worlds),
            None => worlds.iter_mut().for_each(|world| self.print(world, Stream::unknown())),
        }
    }

    fn source(&mut self, name: Arg<'a>, file: Arg<'a>, args: &[Arg<'a>], world: &World<'a>, ends: &mut Worlds<'a>) {
        let span = name.span.to(file.span);
        let path = self.touch(Access::Read, world.cwd, file, None);
        ends.push(*world);
        if !args.is_empty() {
            ends.iter_mut().for_each(|world| world.bind(self.arena, "@", Value::Scalar(Hole::Unknown.text())));
        }
        match self.stream_from(path) {
            Stream::Text(text) if is_pipe(path) || text.has(Hole::Download) || path.raw().starts_with("/dev/") => {
                self.evaluate_code(text, span, ends)
            }
            _ => {
                let outer = self.invoke(&[name, file], world);
                self.mark(Kind::RunCode, span);
                self.command = outer;
                if let Some(text) = self.recall(path).filter(|text| text.is_known()) {
                    self.evaluate_code(text, span, ends);
                }
            }
        }
        // It may be missing, or end early with `return`.
        let mut skipped = *world;
        self.hand_over(args, &mut skipped);
        include(ends, skipped);
    }

    #[inline(never)]
    fn change_folder(&mut self, name: Arg<'a>, args: &[Arg<'a>], world: &World<'a>, out: &mut Worlds<'a>) {
        let (given, operands) = options(args, "");
        let builtin = name.text.raw();
        let mut moved = world.with_status(Status::Success);
        let unknown = Hole::Unknown.text();
        let stack = if let Value::List(stack) = world.value(FOLDER_STACK) { stack } else { &[] };
        let target = match (builtin, operands) {
            _ if builtin != "cd" && !given.is_empty() => unknown,
            ("popd", []) => stack.last().map_or(unknown, |top| top.text),
            ("cd", []) => self.variable("HOME", world).unwrap_or(unknown),
            ("cd", [only]) if only.text.raw() == "-" => self.variable("OLDPWD", world).unwrap_or(unknown),
            // With no match or no output, `cd` would get no operand and go home.
            ("cd" | "pushd", [only]) if !only.text.raw().starts_with(['+', '-']) && !only.many => only.text,
            _ => unknown,
        };
        if builtin != "cd" && self.spend(stack.len(), name.span) {
            let stack = match builtin {
                _ if target == unknown => Vec::new(),
                "pushd" => [stack, &[Arg::new(world.cwd, Span::default())]].concat(),
                _ => stack.split_last().map_or(stack, |(_, rest)| rest).to_vec(),
            };
            moved.bind(self.arena, FOLDER_STACK, Value::List(self.arena.alloc_slice_copy(&stack)));
        }
        if builtin != "cd" || operands.first().is_some_and(|only| only.text.raw() == "-") {
            self.print(&mut moved, Stream::unknown());
        }
        let joined = paths::join(self.arena, world.cwd, target);
        self.spend_on(joined.raw(), name.span);
        let is_lexical = !joined.is_pattern() && joined.raw().len() <= paths::LONGEST;
        moved.cwd = if is_lexical {
            Text::new(paths::normalise(self.arena, joined.raw()))
        } else if joined.is_opaque() || joined.raw().len() > paths::LONGEST {
            unknown
        } else {
            joined
        };
        moved.bind(self.arena, "PWD", Value::Inherited);
        // Recording it always would keep apart worlds that differ in nothing else.
        let old = if self.recalls_old_folder() { Value::Scalar(world.cwd) } else { Value::Inherited };
        moved.bind(self.arena, "OLDPWD", old);
        let is_certain = (moved.cwd == world.cwd && is_lexical)
            || self.fresh_folders.contains_key(moved.cwd.raw())
            || (builtin == "popd" && is_lexical);
        include(out, moved);
        if !is_certain || !given.is_empty() {
            include(out, world.with_status(Status::Failure));
        }
        // bash falls back on the physical path, as `-P` asks it to.
        if is_lexical && !self.view.is_blank() && (!given.is_empty() || joined.raw().contains("..")) {
            for folder in self.view.resolve(joined.raw(), true).unwrap_or_else(|| alloc::vec![unknown.raw()]) {
                include(out, World { cwd: Text::new(folder), ..moved });
            }
        }
    }

    /// Whether the command may use `cd -` or `$OLDPWD`. If not, that variable stays unknown, which is safe.
    fn recalls_old_folder(&mut self) -> bool {
        *self.uses_old_folder.get_or_insert_with(|| self.source.contains("cd -") || self.source.contains("OLDPWD"))
    }

    /// Expands the words of `test`, where `-n "$TOKEN"` shows nothing.
    pub(super) fn expand_test(
        &mut self,
        words: &'a [Word<'a>],
        world: &mut World<'a>,
    ) -> bumpalo::collections::Vec<'a, Arg<'a>> {
        let mut args = bumpalo::collections::Vec::with_capacity_in(words.len(), self.arena);
        for word in words {
            self.discreet = args.last().is_some_and(|last: &Arg<'a>| matches!(last.text.raw(), "-n" | "-z"));
            args = self.expand_word(args, word, world);
        }
        self.discreet = false;
        args
    }
}
