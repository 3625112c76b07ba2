//! Loops. One over known words is unrolled; any other is repeated until it reaches no new state.

use super::{
    Analysis,
    bindings::Value,
    world::{Flow, Status, Worlds, include, merge},
};
use crate::{
    Span,
    shell::syntax::tree::{Branch, For, List, Part},
    text::{Arg, Hole, Text},
};

/// Rounds that keep every world apart, before differences are blurred to make the loop settle.
const EXACT_ROUNDS: usize = 3;
/// A loop over more numbers than this is run once for any number.
const MOST_UNROLLED_NUMBERS: usize = 32;

/// Runs one round. It leaves in the first set the worlds that go round again, and adds the others to the second.
type Round<'r, 'a> = dyn FnMut(&mut Analysis<'a>, &mut Worlds<'a>, &mut Worlds<'a>) + 'r;

impl<'a> Analysis<'a> {
    /// Leaves in `worlds` every state in which a round may start.
    fn repeat(&mut self, span: Span, worlds: &mut Worlds<'a>, left: &mut Worlds<'a>, round: &mut Round<'_, 'a>) {
        let mut fresh = worlds.clone();
        for count in 1.. {
            let stdin = self.stdin;
            round(self, &mut fresh, left);
            fresh.retain(|world| !worlds.iter().any(|seen| seen.is_like(world)));
            if (fresh.is_empty() && stdin == self.stdin) || !self.spend(worlds.len(), span) {
                return;
            }
            let before = worlds.clone();
            fresh.iter().for_each(|world| include(worlds, *world));
            if count >= EXACT_ROUNDS {
                merge(worlds, |_, _| true);
                if count > EXACT_ROUNDS
                    && stdin == self.stdin
                    && worlds.iter().all(|world| before.iter().any(|seen| seen.is_like(world)))
                {
                    return;
                }
            }
            if count >= EXACT_ROUNDS || stdin != self.stdin {
                fresh = worlds.clone();
            }
        }
    }

    fn run_body(&mut self, body: List<'a>, worlds: &mut Worlds<'a>, left: &mut Worlds<'a>) {
        self.loops += 1;
        self.run_list(body, worlds);
        self.loops -= 1;
        self.sort_out_jumps(worlds, left);
    }

    fn sort_out_jumps(&self, worlds: &mut Worlds<'a>, left: &mut Worlds<'a>) {
        for mut world in core::mem::replace(worlds, Worlds::new_in(self.arena)) {
            let goes_on = matches!(world.flow, Flow::Normal | Flow::Continue(1));
            world.status = Status::Either;
            world.flow = match world.flow {
                Flow::Break(1) | Flow::Continue(1) => Flow::Normal,
                Flow::Break(levels) => Flow::Break(levels - 1),
                Flow::Continue(levels) => Flow::Continue(levels - 1),
                other => other,
            };
            include(if goes_on { worlds } else { left }, world);
        }
    }

    #[inline(never)]
    pub(super) fn run_while(&mut self, until: bool, branch: &'a Branch<'a>, span: Span, worlds: &mut Worlds<'a>) {
        let mut left = Worlds::new_in(self.arena);
        self.repeat(span, worlds, &mut left, &mut |this, worlds, left| {
            this.loops += 1;
            this.run_list(branch.condition, worlds);
            this.loops -= 1;
            let mut others = Worlds::new_in(this.arena);
            this.keep(if until { Status::Failure } else { Status::Success }, worlds, &mut others);
            for world in &others {
                include(if world.flow == Flow::Normal { left } else { worlds }, *world);
            }
            this.run_body(branch.body, worlds, left);
        });
        if !left.is_empty() {
            *worlds = left;
        }
    }

    #[inline(never)]
    pub(super) fn run_counted(
        &mut self,
        header: &'a [&'a [Part<'a>]; 3],
        body: List<'a>,
        span: Span,
        worlds: &mut Worlds<'a>,
    ) {
        let [start, condition, step] = *header;
        let mut left = Worlds::new_in(self.arena);
        worlds.iter_mut().for_each(|world| self.evaluate_parts(start, span, world));
        self.repeat(span, worlds, &mut left, &mut |this, worlds, left| {
            for world in worlds.iter_mut() {
                this.evaluate_parts(condition, span, world);
                include(left, *world);
            }
            this.run_body(body, worlds, left);
            worlds.iter_mut().for_each(|world| this.evaluate_parts(step, span, world));
        });
        *worlds = left;
    }

    #[inline(never)]
    pub(super) fn run_for(&mut self, header: &'a For<'a>, span: Span, worlds: &mut Worlds<'a>) {
        let items = self.loop_items(header, span, worlds);
        let mut left = Worlds::new_in(self.arena);
        let assign_and_run = |this: &mut Self, value: Text<'a>, worlds: &mut Worlds<'a>, left: &mut Worlds<'a>| {
            worlds.iter_mut().for_each(|world| this.assign(header.name, value, span, world));
            this.run_body(header.body, worlds, left);
        };
        for item in items {
            let before = worlds.first().copied();
            if item.many {
                self.repeat(span, worlds, &mut left, &mut |this, worlds, left| {
                    assign_and_run(this, item.text, worlds, left)
                });
            } else {
                assign_and_run(self, item.text, worlds, &mut left);
            }
            // The remaining words are judged even if every world has left.
            worlds.extend(before.filter(|_| worlds.is_empty()));
        }
        left.iter().for_each(|world| include(worlds, *world));
    }

    fn loop_items(&mut self, header: &'a For<'a>, span: Span, worlds: &mut Worlds<'a>) -> &'a [Arg<'a>] {
        let any = |arena: &'a bumpalo::Bump, hole: Hole| &*arena.alloc([Arg { text: hole.text(), span, many: true }]);
        let Some(world) = worlds.first_mut() else { return &[] };
        let items = match (header.words, world.value("@")) {
            (Some(words), _) => self.expand_words(words, world),
            (None, Value::List(items)) => items,
            (None, _) => &[],
        };
        if items.is_empty() || header.select {
            any(self.arena, Hole::Unknown)
        } else if items.len() > MOST_UNROLLED_NUMBERS && items.iter().all(|item| item.text.is_number()) {
            any(self.arena, Hole::Number)
        } else {
            items
        }
    }
}
