//! Simple commands: finding out what a name refers to, and starting other shells.

use super::{
    Analysis,
    bindings::{Binding, Bindings, Key, Value},
    environment::is_program_folder,
    inline::Runner,
    world::{Status, Stream, World, Worlds, include},
};
use crate::{
    Span,
    fact::{Access, Invocation, Kind, Unknown},
    paths,
    programs::Described,
    shell::syntax::tree::{Assignment, Content, Operator, Step, Word},
    text::{Arg, Hole, Text},
};

impl<'a> Analysis<'a> {
    pub(super) fn run_simple(
        &mut self,
        step: &'a Step<'a>,
        assignments: &'a [Assignment<'a>],
        words: &'a [Word<'a>],
        world: &World<'a>,
        out: &mut Worlds<'a>,
    ) {
        if !self.traps.is_empty() && !words.is_empty() {
            self.try_traps(world);
        }
        let mut world = *world;
        let args = match words.first().map(|word| word.content) {
            Some(Content::Literal("export" | "declare" | "typeset" | "local" | "readonly")) => {
                self.expand_declaration(words, &mut world).into_bump_slice()
            }
            Some(Content::Literal("test" | "[")) => self.expand_test(words, &mut world).into_bump_slice(),
            _ => self.expand_words(words, &mut world),
        };
        if args.is_empty() {
            return self.run_without_command(step, assignments, world, out);
        }
        self.with_redirects(step, &world, out, &mut |this, world, out| {
            if assignments.is_empty() {
                this.run_command(args, world, out)
            } else {
                this.run_with_assignments(assignments, args, world, out)
            }
        });
    }

    #[inline(never)]
    fn run_without_command(
        &mut self,
        step: &'a Step<'a>,
        assignments: &'a [Assignment<'a>],
        mut world: World<'a>,
        out: &mut Worlds<'a>,
    ) {
        let before = world;
        assignments.iter().for_each(|assignment| self.run_assignment(assignment, &mut world));
        // An assignment fails only if a substitution in it does, and mktemp is taken to succeed.
        let is_sure = |assignment: &Assignment<'a>| {
            matches!(assignment.value.content, Content::Literal(_))
                || self
                    .variable(assignment.name, &world)
                    .is_some_and(|value| self.fresh_folders.contains_key(value.raw()))
        };
        world.status =
            if !assignments.is_empty() && assignments.iter().all(is_sure) { Status::Success } else { Status::Either };
        // Shells differ on whether the redirections see the new values.
        if !step.redirects.is_empty() && !assignments.is_empty() {
            self.with_redirects(step, &before, out, &mut |_, _, _| {});
        }
        let reads = step.redirects.iter().any(|redirect| redirect.operator == Operator::Read);
        self.with_redirects(step, &world, out, &mut |this, world, out| {
            let mut world = *world;
            if reads {
                // `$(< file)`
                this.print(&mut world, this.stdin);
            }
            include(out, world);
        });
    }

    #[inline(never)]
    fn run_with_assignments(
        &mut self,
        assignments: &'a [Assignment<'a>],
        args: &[Arg<'a>],
        world: &World<'a>,
        out: &mut Worlds<'a>,
    ) {
        let mut inner = *world;
        for assignment in assignments {
            self.run_assignment(assignment, &mut inner);
            let key = Key::Variable(assignment.name);
            inner.names.set(self.arena, key, Binding { exported: true, ..inner.names.get(key) });
        }
        // In POSIX mode, assignments before a special builtin or a function outlast it.
        let name = args.first().map_or("", |name| name.text.raw());
        let is_special = matches!(
            name,
            ":" | "."
                | "source"
                | "eval"
                | "exec"
                | "export"
                | "readonly"
                | "declare"
                | "typeset"
                | "local"
                | "set"
                | "shift"
                | "trap"
                | "unset"
                | "times"
                | "break"
                | "continue"
                | "return"
        );
        let may_last = is_special || world.names.get(Key::Function(name)).value != Value::Inherited;
        let mut ends = Worlds::with_capacity_in(2, self.arena);
        self.run_command(args, &inner, &mut ends);
        for end in &mut ends {
            self.spend(assignments.len(), args.first().map(|name| name.span).unwrap_or_default());
            for key in assignments.iter().map(|assignment| Key::Variable(assignment.name)) {
                let (old, new) = (world.names.get(key), end.names.get(key));
                let is_kept = may_last || new != inner.names.get(key);
                end.names.set(self.arena, key, if is_kept { Binding::of(old.value.either(new.value)) } else { old });
            }
            include(out, *end);
        }
    }

    #[inline(always)]
    pub(super) fn run_command(&mut self, args: &[Arg<'a>], world: &World<'a>, out: &mut Worlds<'a>) {
        let Some((name, rest)) = args.split_first() else { return include(out, *world) };
        match world.names.get(Key::Function(name.text.raw())).value {
            Value::Inherited => self.run_builtin_or_program(args, world, out),
            Value::Function(body) => self.call_function(body, rest, name.span, world, out),
            _ => {
                self.unknown(Unknown::Value, name.span);
                self.run_builtin_or_program(args, world, out);
            }
        }
    }

    /// Runs a program, as `exec` would find it.
    #[inline]
    pub(super) fn run_external(&mut self, args: &[Arg<'a>], world: &mut World<'a>) {
        let Some((&first, rest)) = args.split_first() else { return };
        let outer = self.invoke(args, world);
        match self.program_named(first.text.raw()).filter(|_| !first.many) {
            Some(program) => self.run_program(program, first, rest, world),
            None => self.run_undescribed(first, rest, world),
        }
        self.command = outer;
    }

    #[inline]
    pub(super) fn program_named(&self, name: &str) -> Option<Described<'a>> {
        Described::named(name, self.own_programs)
    }

    /// Makes later facts belong to this command, and returns the number of the one that they belonged to.
    #[inline]
    pub(super) fn invoke(&mut self, words: &[Arg<'a>], world: &World<'a>) -> u32 {
        let outer = self.command;
        if let Some(invocations) = &mut self.invocations {
            invocations.push(Invocation { words: self.arena.alloc_slice_copy(words), folder: world.cwd });
            self.command = invocations.len() as u32;
        }
        outer
    }

    #[inline(never)]
    fn run_undescribed(&mut self, mut name: Arg<'a>, args: &[Arg<'a>], world: &mut World<'a>) {
        if name.many || !name.text.is_known() || name.text.raw().bytes().any(|byte| byte == b'/') {
            let Some(plain) = self.run_by_path(name, args, world) else { return };
            name = name.with(plain);
            if let Some(program) = self.program_named(plain) {
                return self.run_program(program, name, args, world);
            }
        }
        if !self.run_printer(name, args, world) {
            self.run_unknown(name, args, world);
        }
    }

    /// A script that is a copy of a tool does what the tool does: `python manage.py`, `ruby bin/rails`.
    pub(super) fn run_script_as_tool(&mut self, words: &[Arg<'a>], world: &mut World<'a>) {
        let Some((script, args)) = words.split_first() else { return };
        // A rule that objects to the script must see it, whatever runs it.
        self.command = self.invoke(words, world);
        let (folder, name) = script.text.raw().rsplit_once('/').unwrap_or(("", script.text.raw()));
        if (is_tool_folder(folder) || is_launcher(name))
            && let Some(program) = self.program_named(name)
        {
            self.nested(script.span, |this| this.run_program(program, script.with(name), args, world));
        }
    }

    /// Returns the program's name if what we know of that name applies.
    #[inline(never)]
    fn run_by_path(&mut self, program: Arg<'a>, args: &[Arg<'a>], world: &mut World<'a>) -> Option<&'a str> {
        let raw = program.text.raw();
        let (folder, name) = raw.rsplit_once('/').unwrap_or(("", raw));
        if !program.many
            && is_program_folder(folder, self.context.home)
            && paths::below(self.context.workspace, folder).is_none()
            && Text::new(name).is_known()
            && self.view.made_links().next().is_none()
        {
            return Some(name);
        }
        if program.text.has(Hole::Download) {
            self.mark(Kind::RunDownload, program.span);
        } else if folder.is_empty() && !raw.starts_with('/') {
            self.unknown(Unknown::Value, program.span);
        } else {
            let path = self.touch(Access::Execute, world.cwd, program, None);
            self.run_written_script(path, Runner::System, program, args, world);
            // Another copy of a tool does what the tool does.
            let is_elsewhere = raw.starts_with('/') && paths::below(self.context.workspace, raw).is_none();
            let is_installed = is_elsewhere || is_tool_folder(folder);
            if (is_installed || is_launcher(name)) && self.program_named(name).is_some() {
                return Some(name);
            } else if is_installed {
                self.guess_wrapped(args, world);
            }
        }
        self.hand_over(args, world);
        None
    }

    /// Notes a file that an interpreter runs. One from outside the workspace is judged as a program there would be.
    pub(super) fn run_file(&mut self, path: Text<'a>, span: Span) {
        match paths::below(self.context.workspace, path.raw()) {
            None if path.is_known() && path.raw().starts_with('/') => {
                self.note(Kind::File(Access::Execute, None), path, span)
            }
            _ => self.mark(Kind::RunCode, span),
        }
    }

    /// Runs text as `sh -c` does.
    pub(super) fn run_shell(&mut self, script: Arg<'a>, args: &[Arg<'a>], world: &mut World<'a>) {
        self.run_in_shell("sh", script, args, world);
    }

    /// Runs text in a new shell, which sees only exported variables.
    #[inline(never)]
    pub(super) fn run_in_shell(&mut self, shell: &str, script: Arg<'a>, args: &[Arg<'a>], world: &mut World<'a>) {
        let Some(code) = self.code(script.text, script.span) else { return self.print(world, Stream::unknown()) };
        let mut child = World::new(world.cwd);
        for key in world.names.differences(Bindings::default()) {
            let binding = world.names.get(key);
            if self.spend(1, script.span) && matches!(key, Key::Variable(name) if name != "IFS" && name != "PWD") {
                // The user's environment may have exported it already.
                let hidden = Binding::of(Value::Scalar(if let Value::Scalar(text) = binding.value {
                    text.blurred()
                } else {
                    Hole::Unknown.text()
                }));
                child.names.set(
                    self.arena,
                    key,
                    if binding.exported && !matches!(binding.value, Value::List(_)) { binding } else { hidden },
                );
            }
        }
        child.bind(self.arena, "@", Value::List(self.arena.alloc_slice_copy(args)));
        let calls = core::mem::take(&mut self.calls);
        let may_be_dash = core::mem::replace(&mut self.may_be_dash, !matches!(shell, "bash" | "zsh" | "ksh"));
        let mut output = Stream::unknown();
        // The way from one shell to the next takes twice the stack of any other level.
        self.nested(script.span, |this| {
            this.nested(script.span, |this| {
                output = this.in_subshell(child, |this, inner| this.run_text(code, script.span, inner))
            });
        });
        (self.calls, self.may_be_dash) = (calls, may_be_dash);
        self.print(world, output);
    }
}

fn is_tool_folder(folder: &str) -> bool {
    matches!(paths::name(folder), "bin" | ".bin" | "sbin")
}

/// A script that a tool or framework puts in every project, or Loadwall, of which any copy can grant.
fn is_launcher(name: &str) -> bool {
    matches!(name, "gradlew" | "mvnw" | "manage.py" | "setup.py" | "artisan" | "composer.phar" | "loadwall")
}
