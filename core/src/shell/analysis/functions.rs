//! Code that runs later than it is written: functions and traps.

use alloc::vec::Vec;
use core::mem;

use super::{
    Analysis,
    bindings::{Binding, Key, Value},
    declarations::options,
    world::{Flow, Status, World, Worlds, include},
};
use crate::{
    Span,
    shell::syntax::tree::Step,
    sparse::SparseMap,
    text::{Arg, Hole},
};

/// Each function by the address of its body, with the world that defined it until it is called.
#[derive(Default)]
pub struct Definitions<'a> {
    order: Vec<&'a Step<'a>>,
    uncalled: SparseMap<*const Step<'a>, Option<World<'a>>>,
}

impl Definitions<'_> {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }
}

pub struct Trap<'a> {
    code: &'a str,
    span: Span,
    /// The script does not go on after it.
    is_final: bool,
    last_run_in: Option<World<'a>>,
}

impl<'a> Analysis<'a> {
    pub(super) fn define_function(&mut self, name: &'a str, body: &'a Step<'a>, world: &mut World<'a>) {
        world.names.set(self.arena, Key::Function(name), Binding::of(Value::Function(body)));
        self.functions.uncalled.entry(body).or_insert_with(|| {
            self.functions.order.push(body);
            Some(*world)
        });
        // The shell calls this one by itself, with whatever state it has then.
        if name.starts_with("command_not_found_handle") {
            self.unreadable("a handler for missing commands", body.span);
        }
    }

    #[inline(never)]
    pub(super) fn call_function(
        &mut self,
        body: &'a Step<'a>,
        args: &[Arg<'a>],
        span: Span,
        world: &World<'a>,
        out: &mut Worlds<'a>,
    ) {
        if self.calls.iter().any(|running| core::ptr::eq(*running, body)) {
            self.unreadable("a function that calls itself", span);
            return include(out, world.with_status(Status::Either));
        }
        self.functions.uncalled.insert(body, None);
        let mut inner = *world;
        inner.bind(self.arena, "@", Value::List(self.arena.alloc_slice_copy(args)));
        let (loops, outer_locals) = (mem::take(&mut self.loops), self.locals.len());
        self.calls.push(body);
        let mut ends = Worlds::new_in(self.arena);
        self.run_step(body, &inner, &mut ends);
        for end in &mut ends {
            if !self.spend((self.locals.len() - outer_locals) * 32, span) {
                break;
            }
            for name in self.locals.iter().skip(outer_locals) {
                let shadowed = Key::Shadowed(self.calls.len(), name);
                // The flag marks a saved value, which may itself be "inherited".
                let Binding { value, exported: true } = end.names.get(shadowed) else { continue };
                end.names.set(self.arena, Key::Variable(name), Binding::of(value));
                end.names.set(self.arena, shadowed, Binding::of(Value::Inherited));
            }
            end.bind(self.arena, "@", world.value("@"));
            end.flow = if end.flow == Flow::Return { Flow::Normal } else { end.flow };
            include(out, *end);
        }
        self.calls.pop();
        self.locals.truncate(outer_locals);
        self.loops = loops;
    }

    pub(super) fn make_local(&mut self, name: &'a str, world: &mut World<'a>) {
        let shadowed = Key::Shadowed(self.calls.len(), name);
        if !world.names.get(shadowed).exported {
            world.names.set(self.arena, shadowed, Binding { value: world.value(name), exported: true });
            world.bind(self.arena, name, Value::Unset);
            self.locals.push(name);
        }
    }

    /// A shell may outlive the command, and a function named `ls` would then run unchecked.
    pub(super) fn run_uncalled_functions(&mut self) {
        let mut next = 0;
        while let Some(&body) = self.functions.order.get(next).filter(|_| self.steps_left > 0) {
            if let Some(Some(world)) = self.functions.uncalled.get(&core::ptr::from_ref(body)).copied() {
                let any = Arg { text: Hole::Unknown.text(), span: body.span, many: true };
                self.call_function(body, &[any], body.span, &world, &mut Worlds::new_in(self.arena));
            }
            next += 1;
        }
    }

    pub(super) fn set_trap(&mut self, args: &[Arg<'a>]) {
        let ([action, signals @ ..], false) = (options(args, "").1, args.len() < 2 && args.iter().all(|arg| !arg.many))
        else {
            return;
        };
        if let Some(code) = self.code(action.text, action.span).filter(|code| !matches!(*code, "" | "-")) {
            let is_final = signals.iter().all(|signal| matches!(signal.text.raw(), "EXIT" | "0"));
            self.traps.push(Trap { code, span: action.span, is_final, last_run_in: None });
        }
    }

    /// A trap may fire before any command, so it is judged in each state that the script passes through.
    #[inline(never)]
    pub(super) fn try_traps(&mut self, world: &World<'a>) {
        let (mut traps, fresh_folders) = (mem::take(&mut self.traps), self.fresh_folders.clone());
        let world = World { flow: Flow::Normal, ..*world };
        for trap in traps.iter_mut().filter(|trap| trap.last_run_in.is_none_or(|last| !last.is_like(&world))) {
            trap.last_run_in = Some(world);
            let mut ends = self.worlds(world);
            self.nested(trap.span, |this| this.run_text(trap.code, trap.span, &mut ends));
            if !trap.is_final && ends.iter().any(|end| end.flow != Flow::Exit && !end.is_like(&world)) {
                self.unreadable("a trap that changes the shell's state", trap.span);
            }
        }
        if let Some(inner) = self.traps.first() {
            self.unreadable("a trap that sets another", inner.span);
        }
        // The usual trap removes the temporary folder, but only at the end.
        if traps.iter().all(|trap| trap.is_final) {
            *self.fresh_folders = fresh_folders;
        }
        self.spend(traps.len() + self.fresh_folders.len(), Span::default());
        self.traps = traps;
    }

    /// Runs and forgets the traps after the first `kept`, as their shell ends.
    #[inline]
    pub(super) fn run_traps(&mut self, worlds: &[World<'a>], kept: usize) {
        if self.traps.len() > kept {
            worlds.iter().for_each(|world| self.try_traps(world));
            self.traps.truncate(kept);
        }
    }
}
