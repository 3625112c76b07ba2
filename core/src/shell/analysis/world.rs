//! One possible state of the shell.

use bumpalo::Bump;

use super::bindings::{Binding, Bindings, Key, Value};
use crate::text::{Hole, Text};

/// More worlds than this are merged, and what they disagree on becomes unknown.
const MOST_WORLDS: usize = 32;
/// Output longer than this is not worth joining up.
const LONGEST_JOINED_OUTPUT: usize = 4096;

/// What flows down a pipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream<'a> {
    Empty,
    Text(Text<'a>),
    /// Any number of lines in any order, each of which matches one of these.
    Lines(Text<'a>),
    /// The content of a file.
    File(Text<'a>),
}

impl<'a> Stream<'a> {
    pub fn unknown() -> Self {
        Self::Text(Hole::Unknown.text())
    }

    /// Unknown text computed from this.
    pub fn blurred(self) -> Text<'static> {
        match self {
            Self::Text(text) | Self::Lines(text) => text.blurred(),
            Self::Empty | Self::File(_) => Hole::Unknown.text(),
        }
    }

    /// Some of its lines.
    pub fn some_lines(self) -> Self {
        match self {
            Self::Text(text) if !text.is_opaque() => Self::Lines(text),
            Self::Lines(_) | Self::Empty => self,
            _ => Self::Text(self.blurred()),
        }
    }

    fn either(self, other: Self) -> Self {
        if self == other { self } else { Self::Text(self.blurred().either(other.blurred())) }
    }

    fn then(self, arena: &'a Bump, next: Self) -> Self {
        let is_short = |a: Text<'_>, b: Text<'_>| a.raw().len() + b.raw().len() <= LONGEST_JOINED_OUTPUT;
        let join = |a: Text<'_>, b: Text<'_>| Text::concat(arena, &[a.raw(), b.raw()]);
        let are_lines =
            |a: Text<'_>, b: Text<'_>| [a, b].iter().all(|text| text.raw().ends_with('\n') && !text.is_opaque());
        match (self, next) {
            (Self::Empty, only) | (only, Self::Empty) => only,
            (Self::Text(a), Self::Text(b)) if is_short(a, b) && !a.is_opaque() && !b.is_opaque() => {
                Self::Text(join(a, b))
            }
            (Self::Text(a) | Self::Lines(a), Self::Text(b) | Self::Lines(b)) if is_short(a, b) && are_lines(a, b) => {
                let is_new = b.raw().lines().any(|line| !a.raw().lines().any(|held| held == line));
                Self::Lines(if is_new { join(a, b) } else { a })
            }
            _ => Self::Text(self.blurred().either(next.blurred())),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Normal,
    /// Leaving this many loops.
    Break(u8),
    Continue(u8),
    Return,
    Exit,
}

#[derive(Clone, Copy, Debug)]
pub struct World<'a> {
    pub cwd: Text<'a>,
    pub names: Bindings<'a>,
    /// What has been printed so far, if anything is reading it.
    pub output: Stream<'a>,
    pub status: Status,
    pub flow: Flow,
}

pub type Worlds<'a> = bumpalo::collections::Vec<'a, World<'a>>;

impl<'a> World<'a> {
    pub fn new(cwd: Text<'a>) -> Self {
        Self { cwd, names: Bindings::default(), output: Stream::Empty, status: Status::Either, flow: Flow::Normal }
    }

    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    pub fn value(&self, name: &'a str) -> Value<'a> {
        self.names.get(Key::Variable(name)).value
    }

    /// Sets a variable with none of the checks of an assignment.
    pub fn bind(&mut self, arena: &'a Bump, name: &'a str, value: Value<'a>) {
        let exported = self.names.get(Key::Variable(name)).exported;
        self.names.set(arena, Key::Variable(name), Binding { value, exported });
    }

    pub fn print(&mut self, arena: &'a Bump, stream: Stream<'a>) {
        self.output = self.output.then(arena, stream);
    }

    /// Whether they differ in their status at most.
    pub fn is_like(&self, other: &Self) -> bool {
        let same_folder = || core::ptr::eq(self.cwd.raw(), other.cwd.raw()) || self.cwd == other.cwd;
        self.flow == other.flow && self.names.agrees_with(other.names) && same_folder() && self.output == other.output
    }

    /// A world that covers both, which must have the same flow.
    pub fn either(self, arena: &'a Bump, other: Self) -> Self {
        Self {
            cwd: self.cwd.either(other.cwd),
            names: self.names.either(arena, other.names),
            output: self.output.either(other.output),
            status: if self.status == other.status { self.status } else { Status::Either },
            flow: self.flow,
        }
    }
}

/// Adds a world to a set, unless the set already covers it.
#[inline]
pub fn include<'a>(worlds: &mut Worlds<'a>, world: World<'a>) {
    if worlds.is_empty() { worlds.push(world) } else { include_among(worlds, world) }
}

fn include_among<'a>(worlds: &mut Worlds<'a>, world: World<'a>) {
    match worlds.iter_mut().find(|held| held.is_like(&world)) {
        Some(held) if held.status != world.status => held.status = Status::Either,
        Some(_) => {}
        None => worlds.push(world),
    }
    if worlds.len() > MOST_WORLDS {
        // Most commands depend on the folder and on few variables, so keep folders apart if that is enough.
        merge(worlds, |a, b| a.cwd == b.cwd);
        if worlds.len() > MOST_WORLDS / 2 {
            merge(worlds, |_, _| true);
        }
    }
}

/// Merges worlds that have the same flow and go `together`.
pub fn merge<'a>(worlds: &mut Worlds<'a>, together: impl Fn(&World<'a>, &World<'a>) -> bool) {
    let arena = worlds.bump();
    for world in core::mem::replace(worlds, Worlds::new_in(arena)) {
        match worlds.iter_mut().find(|held| held.flow == world.flow && together(held, &world)) {
            Some(held) => *held = held.either(arena, world),
            None => worlds.push(world),
        }
    }
}

/// The output of a command, whichever of these worlds it ended in.
pub fn output_of<'a>(arena: &'a Bump, worlds: &[World<'a>]) -> Stream<'a> {
    if let [only] = worlds {
        return only.output;
    }
    let either = |a: Stream<'a>, b: Stream<'a>| match a.some_lines().then(arena, b.some_lines()) {
        _ if a == b => a,
        lines @ Stream::Lines(_) => lines,
        _ => a.either(b),
    };
    worlds.iter().map(|world| world.output).reduce(either).unwrap_or(Stream::Empty)
}
