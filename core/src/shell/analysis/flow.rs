//! Lists, pipelines, subshells and branches.

use core::mem;

use super::{
    Analysis,
    world::{Flow, Status, Stream, World, Worlds, include, output_of},
};
use crate::{
    Span,
    limits::{Limit, MEMORY_BYTES},
    shell::syntax::tree::{Arm, Branch, Command, Content, Joint, List, Step, Word},
    text::Hole,
};

impl<'a> Analysis<'a> {
    pub(super) fn run_list(&mut self, list: List<'a>, worlds: &mut Worlds<'a>) {
        if let ([Step { joint: Joint::Sequence, .. }], &[world @ World { flow: Flow::Normal, .. }]) =
            (list, worlds.as_slice())
        {
            worlds.clear();
            return self.run_pipeline(list, &world, worlds);
        }
        let mut spare = Worlds::with_capacity_in(2, self.arena);
        for chain in list.split_inclusive(|step| matches!(step.joint, Joint::Sequence | Joint::Background)) {
            match chain.last() {
                Some(last) if last.joint == Joint::Background => self.run_in_background(chain, worlds),
                _ => self.run_chain(chain, worlds, &mut spare),
            }
        }
    }

    #[inline(never)]
    fn run_in_background(&mut self, chain: List<'a>, worlds: &mut Worlds<'a>) {
        for world in worlds.iter_mut() {
            let output =
                self.in_subshell(*world, |this, inner| this.run_chain(chain, inner, &mut Worlds::new_in(this.arena)));
            // It arrives at any time, perhaps in the middle of other output.
            self.print(world, Stream::Text(output.blurred()));
            world.status = Status::Either;
        }
    }

    /// Runs pipelines joined by `&&` and `||`.
    fn run_chain(&mut self, chain: List<'a>, worlds: &mut Worlds<'a>, next: &mut Worlds<'a>) {
        let mut skipped_on = None;
        for pipeline in chain.split_inclusive(|step| step.joint != Joint::Pipe) {
            let mut ran = false;
            for world in worlds.iter() {
                if world.flow != Flow::Normal || Some(world.status) == skipped_on {
                    include(next, *world);
                    continue;
                }
                ran = true;
                self.run_pipeline(pipeline, world, next);
                if let Some(status) = skipped_on.filter(|_| world.status == Status::Either) {
                    include(next, world.with_status(status));
                }
            }
            if !ran {
                self.run_unreachable(pipeline, worlds);
            }
            mem::swap(worlds, next);
            next.clear();
            skipped_on =
                pipeline.last().map(|step| if step.joint == Joint::And { Status::Failure } else { Status::Success });
        }
    }

    /// Code that seems dead is judged all the same, so that no verdict rests on its being dead.
    #[inline(never)]
    fn run_unreachable(&mut self, pipeline: List<'a>, worlds: &[World<'a>]) {
        if let Some(world) = worlds.first() {
            self.run_pipeline(pipeline, &World { flow: Flow::Normal, ..*world }, &mut Worlds::new_in(self.arena));
        }
    }

    #[inline]
    fn run_pipeline(&mut self, pipeline: List<'a>, world: &World<'a>, out: &mut Worlds<'a>) {
        match pipeline {
            [step] if !step.negated => self.run_step(step, world, out),
            _ => self.run_piped(pipeline, world, out),
        }
    }

    #[inline(never)]
    fn run_piped(&mut self, pipeline: List<'a>, world: &World<'a>, out: &mut Worlds<'a>) {
        let Some((last, earlier)) = pipeline.split_last() else { return };
        let mut ends = Worlds::with_capacity_in(2, self.arena);
        let (mut outer_stdin, capturing, traps) = (None, self.capturing, self.traps.len());
        for step in earlier {
            self.capturing = true;
            self.run_step(step, &World { output: Stream::Empty, ..*world }, &mut ends);
            self.run_traps(&ends, traps);
            outer_stdin = outer_stdin.or(Some(self.stdin));
            self.stdin = match output_of(self.arena, &ends) {
                Stream::Empty => Stream::Text(Default::default()),
                output => output,
            };
            ends.clear();
        }
        self.capturing = capturing;
        self.run_step(last, world, &mut ends);
        self.stdin = outer_stdin.unwrap_or(self.stdin);
        for end in &ends {
            let is_unchanged = end.flow == Flow::Normal
                && end.names.is_same(world.names)
                && core::ptr::eq(end.cwd.raw(), world.cwd.raw());
            if !earlier.is_empty() && !is_unchanged {
                // bash runs the last command in a subshell; zsh, and bash with lastpipe, do not.
                include(out, World { output: end.output, status: Status::Either, ..*world });
            }
            let status = match end.status {
                _ if !earlier.is_empty() => Status::Either,
                Status::Success => Status::Failure,
                Status::Failure => Status::Success,
                Status::Either => Status::Either,
            };
            include(out, end.with_status(status));
        }
    }

    #[inline]
    pub(super) fn run_step(&mut self, step: &'a Step<'a>, world: &World<'a>, out: &mut Worlds<'a>) {
        if self.arena.allocated_bytes() > MEMORY_BYTES {
            self.exceed(Limit::Memory, step.span);
        }
        if !self.spend(1, step.span) {
            return;
        }
        match step.command {
            Command::Simple { assignments, words } => self.run_simple(step, assignments, words, world, out),
            _ => self.nested(step.span, |this| {
                this.with_redirects(step, world, out, &mut |this, world, out| this.run_compound(step, world, out));
            }),
        }
    }

    fn run_compound(&mut self, step: &'a Step<'a>, world: &World<'a>, out: &mut Worlds<'a>) {
        let mut worlds = self.worlds(world.with_status(Status::Either));
        match step.command {
            Command::Group(body) => self.run_list(body, &mut worlds),
            Command::If { branches, otherwise } => self.run_if(branches, otherwise, &mut worlds),
            Command::Case { subject, arms } => self.run_case(subject, arms, &mut worlds),
            Command::While { until, branch } => self.run_while(until, branch, step.span, &mut worlds),
            Command::For(header) => self.run_for(header, step.span, &mut worlds),
            Command::ArithmeticFor { header, body } => self.run_counted(header, body, step.span, &mut worlds),
            _ => worlds.iter_mut().for_each(|world| self.run_in_place(step, world)),
        }
        worlds.iter().for_each(|world| include(out, *world));
    }

    /// Runs the compound commands that leave one world.
    #[inline(never)]
    fn run_in_place(&mut self, step: &'a Step<'a>, world: &mut World<'a>) {
        let is_operator =
            |word: &Word<'a>| matches!(word.content, Content::Literal("<" | ">" | "||" | "&&" | "(" | "=~"));
        let splits_in_dash = matches!(step.command, Command::Test(words) if words.iter().any(is_operator));
        if self.may_be_dash && (splits_in_dash || matches!(step.command, Command::Arithmetic(_))) {
            self.unreadable("syntax that sh may read differently from bash", step.span);
        }
        match step.command {
            Command::Subshell(body) => {
                let output = self.in_subshell(*world, |this, inner| this.run_list(body, inner));
                self.print(world, output);
            }
            Command::Function { name, body } => self.define_function(name, body, world),
            Command::Arithmetic(parts) => self.evaluate_parts(parts, step.span, world),
            Command::Test(words) => self.run_conditional(words, world),
            Command::Coprocess { name, body } => {
                let stdin = mem::replace(&mut self.stdin, Stream::unknown());
                self.run_step(body, world, &mut Worlds::new_in(self.arena));
                self.stdin = stdin;
                self.assign(name.unwrap_or("COPROC"), Hole::Number.text(), step.span, world);
            }
            _ => {}
        }
    }

    /// Runs `work` on a copy of the world, and returns what it printed.
    pub(super) fn in_subshell(
        &mut self,
        world: World<'a>,
        work: impl FnOnce(&mut Self, &mut Worlds<'a>),
    ) -> Stream<'a> {
        let mut inner =
            self.worlds(World { output: Stream::Empty, status: Status::Either, flow: Flow::Normal, ..world });
        let outer = (mem::take(&mut self.traps), mem::take(&mut self.loops), mem::take(&mut self.discreet));
        work(self, &mut inner);
        let had_traps = !self.traps.is_empty();
        self.run_traps(&inner, 0);
        (self.traps, self.loops, self.discreet) = outer;
        let output = output_of(self.arena, &inner);
        if had_traps { Stream::Text(output.blurred()) } else { output }
    }

    /// Runs a substitution, and returns what it printed.
    pub(super) fn capture(&mut self, body: List<'a>, world: &World<'a>, span: Span) -> Stream<'a> {
        let capturing = mem::replace(&mut self.capturing, true);
        let mut output = Stream::unknown();
        self.nested(span, |this| output = this.in_subshell(*world, |this, inner| this.run_list(body, inner)));
        self.capturing = capturing;
        output
    }

    #[inline]
    pub(super) fn print(&self, world: &mut World<'a>, stream: Stream<'a>) {
        if self.capturing {
            world.print(self.arena, stream);
        }
    }

    /// Keeps the worlds in which the last command may have ended with `wanted`, and adds the others to `rest`.
    pub(super) fn keep(&self, wanted: Status, worlds: &mut Worlds<'a>, rest: &mut Worlds<'a>) {
        for world in worlds.iter().filter(|world| world.flow != Flow::Normal || world.status != wanted) {
            include(rest, world.with_status(Status::Either));
        }
        let fallback = worlds.first().map(|world| World { flow: Flow::Exit, ..*world });
        worlds.retain(|world| world.flow == Flow::Normal && (world.status == wanted || world.status == Status::Either));
        if worlds.is_empty() {
            worlds.extend(fallback);
        }
    }

    #[inline(never)]
    fn run_if(&mut self, branches: &'a [Branch<'a>], otherwise: List<'a>, worlds: &mut Worlds<'a>) {
        let mut ends = Worlds::new_in(self.arena);
        for branch in branches {
            self.run_list(branch.condition, worlds);
            let mut taken = mem::replace(worlds, Worlds::new_in(self.arena));
            let fallback = taken.first().map(|world| World { flow: Flow::Exit, ..*world });
            self.keep(Status::Success, &mut taken, worlds);
            worlds.extend(fallback.filter(|_| worlds.is_empty()));
            self.run_list(branch.body, &mut taken);
            taken.iter().for_each(|world| include(&mut ends, *world));
        }
        self.run_list(otherwise, worlds);
        ends.iter().for_each(|world| include(worlds, *world));
    }

    #[inline(never)]
    fn run_case(&mut self, subject: &'a Word<'a>, arms: &'a [Arm<'a>], worlds: &mut Worlds<'a>) {
        let Some(mut start) = worlds.first().copied() else { return };
        self.expand_whole(subject, &mut start);
        let mut carried = Worlds::new_in(self.arena);
        include(worlds, start);
        for arm in arms {
            for pattern in arm.patterns {
                self.expand_whole(pattern, &mut start);
            }
            let mut taken = carried.clone();
            include(&mut taken, start);
            self.run_list(arm.body, &mut taken);
            for world in &taken {
                include(worlds, *world);
                if arm.falls_through {
                    include(&mut carried, *world);
                }
            }
        }
    }
}
