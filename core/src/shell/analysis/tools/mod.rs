//! Programs that the data describes: turns each role of a [`Call`] into facts.

mod address;
mod databases;
mod filters;
mod find;
mod git;
mod languages;
mod network;
mod output;
mod packages;
mod patches;
mod roles;
mod transfer;
mod wrappers;

use core::mem::ManuallyDrop;

pub(super) use address::is_address;

use super::{
    Analysis,
    world::{Stream, World},
};
use crate::{
    Span,
    fact::{Access, Kind, Loss, Sweep, Unknown},
    paths::{self, glob},
    programs::{Call, Described, Doubt, Modifier, Role},
    text::{Arg, Hole, Text},
};

/// Modifiers that change what a recursive operation reaches.
const NARROWING: [Modifier; 4] =
    [Modifier::Follows, Modifier::SkipsHidden, Modifier::SkipsIgnored, Modifier::NamesOnly];

/// One run of a described program.
pub struct Run<'r, 'a> {
    call: &'r Call<'a>,
    /// The program's own folder and environment.
    world: World<'a>,
    /// The folder that operands and fixed targets are relative to.
    base: Text<'a>,
    sweep: &'a Sweep<'a>,
    /// What it prints, where code has worked that out.
    output: Option<Stream<'a>>,
    /// The files that it reads, and the last of them.
    inputs: usize,
    input: Text<'a>,
    reads_stdin: bool,
    has_program: bool,
    first_fact: usize,
}

impl<'a> Run<'_, 'a> {
    fn sweep_if_recursive(&self) -> Option<&'a Sweep<'a>> {
        self.call.has(Modifier::Recursive).then_some(self.sweep)
    }
}

/// The fact behind a role that needs no word.
fn act(role: Role) -> Option<Kind<'static>> {
    Some(match role {
        Role::RunsCode => Kind::RunCode,
        Role::Privilege => Kind::Privilege,
        Role::System => Kind::System,
        Role::Environment => Kind::PrintEnvironment,
        Role::Credential => Kind::PrintCredential,
        Role::Redefines => Kind::Redefine,
        Role::Unknown => Kind::Unknown { what: Unknown::Script, risky: true },
        Role::LoseChanges => Kind::Lose(Loss::Changes),
        Role::LoseUntracked => Kind::Lose(Loss::Untracked),
        Role::LoseStash => Kind::Lose(Loss::Stash),
        Role::LoseBranch => Kind::Lose(Loss::Branch),
        Role::LoseHistory => Kind::Lose(Loss::History),
        Role::LoseForcePush => Kind::Lose(Loss::ForcePush),
        Role::LoseRemote => Kind::Lose(Loss::Remote),
        Role::LoseData => Kind::Lose(Loss::Data),
        _ => return None,
    })
}

impl<'a> Analysis<'a> {
    pub(super) fn run_program(
        &mut self,
        program: Described<'a>,
        name: Arg<'a>,
        args: &[Arg<'a>],
        world: &mut World<'a>,
    ) {
        // The arena frees it.
        let mut call = ManuallyDrop::new(Call::blank(self.arena, program, name.text.raw(), name.span, args.len()));
        call.read(self.arena, args);
        if call.has_unknown_subcommand()
            && let Some(own) =
                core::iter::successors(Some(program), |it| it.next_description(call.name, self.own_programs))
                    .skip(1)
                    .find(|own| !Call::new(self.arena, *own, call.name, name.span, args).subcommand.is_empty())
        {
            return self.run_program(own, name, args, world);
        }
        // Some roles look through every flag for each operand.
        if !self.spend(args.len() / 4 + call.flags.len() / 64 * args.len() / 4, name.span) {
            return;
        }
        let mut run = Run {
            call: &call,
            world: World { output: Stream::Empty, ..*world },
            base: world.cwd,
            sweep: Sweep::EVERYTHING,
            output: None,
            inputs: 0,
            input: Text::default(),
            reads_stdin: false,
            has_program: false,
            first_fact: self.facts.len(),
        };
        if call.mentions_any() || NARROWING.into_iter().any(|modifier| call.has(modifier)) {
            self.prepare(&mut run);
            self.apply_flags(&mut run);
        }
        for (doubt, word) in &call.doubts {
            self.doubt(*doubt, *word, &mut run);
        }
        call.each_operand_group(|role, words, position| self.apply_operands(role, words, position, &mut run));
        if let Some((role, command)) = call.nested {
            self.run_nested(role, command, &mut run);
        }
        if self.capturing
            || self.used_network
            || !matches!(self.stdin, Stream::Empty)
            || call.has(Modifier::Interpreter)
        {
            self.conclude(&mut run, world);
        }
    }

    /// Settles what other roles depend on: the working folder and the reach of recursion.
    #[inline]
    fn prepare(&mut self, run: &mut Run<'_, 'a>) {
        let call = run.call;
        if call.mentions(Role::Chdir) || call.mentions(Role::Base) {
            self.prepare_folders(run);
        }
        if NARROWING.into_iter().any(|modifier| call.has(modifier))
            || [Role::Only, Role::Skip, Role::SkipFolder].into_iter().any(|role| call.mentions(role))
        {
            run.sweep = self.sweep_for(call);
        }
    }

    #[inline(never)]
    fn prepare_folders(&mut self, run: &mut Run<'_, 'a>) {
        let call = run.call;
        if call.mentions(Role::Chdir) {
            for folder in call.values(Role::Chdir) {
                run.world.cwd = paths::join(self.arena, run.world.cwd, folder.text);
                self.spend_on(run.world.cwd.raw(), folder.span);
            }
            run.base = run.world.cwd;
        }
        if call.mentions(Role::Base) {
            let mut bases = call.values(Role::Base);
            // Each applies to the operands between it and the next, which we do not follow.
            let base = bases.next().map(|base| if bases.next().is_some() { Hole::Unknown.text() } else { base.text });
            run.base = base.map_or(run.base, |base| paths::join(self.arena, run.world.cwd, base));
        }
    }

    #[inline(never)]
    fn apply_flags(&mut self, run: &mut Run<'_, 'a>) {
        let call = run.call;
        for flag in call.flags.iter().filter(|flag| flag.behaviour.roles != 0) {
            for (role, target) in call.directives(flag) {
                let span = if flag.name.is_empty() { call.span } else { flag.span };
                match (act(role), target, flag.value) {
                    (Some(Kind::RunCode), ..)
                        if flag.name.is_empty() && run.world.cwd.raw() != self.context.workspace =>
                    {
                        // Trust covers this project alone, and such tools write where they work.
                        self.note(Kind::File(Access::WorkIn, None), run.world.cwd, span);
                        self.mark(Kind::RunCode, span);
                    }
                    (Some(kind), ..) => self.mark(kind, span),
                    (None, Some(names), _) if role == Role::Hooks => self.note(Kind::Hooks(names), run.world.cwd, span),
                    (None, Some(fixed), _) => self.apply_fixed(role, Arg::new(self.with_home(fixed), span), run),
                    (None, None, _) if matches!(role, Role::Repository | Role::ChangesRepository) => {
                        self.use_repository(role, run)
                    }
                    (None, None, Some(value)) => self.apply(role, value, run.world.cwd, run),
                    (None, None, None) => self.apply_without_word(role, span),
                }
            }
        }
        if call.program_given {
            self.read_script_flags(run);
        }
    }

    fn apply_fixed(&mut self, role: Role, target: Arg<'a>, run: &mut Run<'_, 'a>) {
        match role {
            Role::Operand => {
                run.call.repeated_role().into_iter().for_each(|role| self.apply(role, target, run.base, run))
            }
            Role::Network if target.span == run.call.span && self.has_local_tool(run) => {}
            Role::Network => self.note(Kind::Fetch, target.text, target.span),
            Role::Send => self.note(Kind::Send, target.text, target.span),
            _ => self.apply(role, target, run.base, run),
        }
    }

    fn apply_without_word(&mut self, role: Role, span: Span) {
        match role {
            Role::Network => self.note(Kind::Fetch, Text::new("the network"), span),
            Role::Send => self.note(Kind::Send, Text::new("the network"), span),
            Role::Package => self.mark(Kind::AddDependency, span),
            _ => {}
        }
    }

    #[inline(never)]
    fn doubt(&mut self, doubt: Doubt, word: Arg<'a>, run: &mut Run<'_, 'a>) {
        let (call, folder) = (run.call, run.world.cwd);
        let risky = call.has(Modifier::Risky);
        match doubt {
            Doubt::Flag | Doubt::Value | Doubt::Glob if call.has(Modifier::Open) => {}
            Doubt::Flag => self.mark(Kind::Unknown { what: Unknown::Flag, risky }, word.span),
            Doubt::Subcommand if word.text.is_known() => {
                self.mark(Kind::Unknown { what: Unknown::Program, risky }, call.span.to(word.span))
            }
            Doubt::Subcommand | Doubt::Value => self.unknown(Unknown::Value, word.span),
            Doubt::Glob => return self.doubt_glob(word, folder),
            Doubt::Unsorted => {}
            Doubt::LateValue => {
                let is_path = word.text.raw().starts_with('.')
                    || word.text.raw().contains("/.")
                    || word.text.raw().starts_with('/');
                match call.repeated_role() {
                    Some(role @ (Role::Read | Role::Write | Role::Edit | Role::Delete | Role::Copy | Role::Move))
                        if word.many =>
                    {
                        self.apply(
                            if matches!(role, Role::Copy | Role::Move) { Role::Edit } else { role },
                            word,
                            folder,
                            run,
                        );
                    }
                    Some(Role::Read) if is_path => _ = self.touch(Access::ReadTracked, folder, word, None),
                    _ => {}
                }
                return;
            }
        }
        self.mention(folder, word);
    }

    /// A file named `--output=x` becomes a flag when `*` matches it.
    fn doubt_glob(&mut self, word: Arg<'a>, folder: Text<'a>) {
        let mut found = self.wrote_dash_name;
        let first = paths::components(word.text.raw()).next().unwrap_or_default();
        if let Some((files, folder)) = self.view.files.zip(folder.known()) {
            files.list(paths::normalise(self.arena, folder), &mut |name, _| {
                found |= name.starts_with('-') && glob::matches_name(first, name);
                !found && self.view.spend(1)
            });
        }
        if found {
            self.unknown(Unknown::Value, word.span);
        }
    }

    /// Deals with the program's streams.
    #[inline(never)]
    fn conclude(&mut self, run: &mut Run<'_, 'a>, world: &mut World<'a>) {
        if run.call.has(Modifier::Interpreter) && !run.has_program && !run.call.has(Modifier::Instead) {
            self.interpret_stdin(run);
        }
        let is_online = (self.used_network || run.call.name == "tee") && self.trace_downloads(run);
        if self.capturing {
            let output = if is_online { Stream::Text(Hole::Download.text()) } else { self.output(run) };
            world.print(self.arena, output);
        }
        // It may have taken any part of the input that later commands share.
        if !matches!(self.stdin, Stream::Empty) && self.stdin != Stream::unknown() {
            let takes_bytes = run.reads_stdin || run.call.name == "dd" || run.input.raw().starts_with("/dev/");
            self.stdin = if takes_bytes { Stream::Text(self.stdin.blurred()) } else { self.stdin.some_lines() };
        }
    }
}
