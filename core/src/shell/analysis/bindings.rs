//! Variables and functions, as a persistent map: a copy is free, and copies share what they have in common.

use alloc::{vec, vec::Vec};

use bumpalo::Bump;

use crate::{
    shell::syntax::tree::Step,
    text::{Arg, Hole, Text},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key<'a> {
    Variable(&'a str),
    Function(&'a str),
    /// What a variable held before the function call at this depth made it local.
    Shadowed(usize, &'a str),
}

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// As the shell had it before the command.
    Inherited,
    Unset,
    Scalar(Text<'a>),
    List(&'a [Arg<'a>]),
    Function(&'a Step<'a>),
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Inherited, Self::Inherited) | (Self::Unset, Self::Unset) => true,
            (Self::Scalar(a), Self::Scalar(b)) => core::ptr::eq(a.raw(), b.raw()) || a == b,
            (Self::List(a), Self::List(b)) => core::ptr::eq(*a, *b) || a == b,
            (Self::Function(a), Self::Function(b)) => core::ptr::eq(*a, *b),
            _ => false,
        }
    }
}

impl<'a> Value<'a> {
    /// A value that covers both.
    pub fn either(self, other: Self) -> Self {
        let text = |value: Self| match value {
            Self::Scalar(text) => text,
            Self::List(items) => Text::blurred_words(items),
            _ => Hole::Unknown.text(),
        };
        match (self, other) {
            _ if self == other => self,
            // A counter that is first set inside a loop or branch stays safe in arithmetic.
            (Self::Inherited | Self::Unset, Self::Scalar(text))
            | (Self::Scalar(text), Self::Inherited | Self::Unset)
                if text.is_number() || text == Hole::Inherited.text() =>
            {
                Self::Scalar(Hole::Inherited.text())
            }
            _ => Self::Scalar(text(self).either(text(other))),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding<'a> {
    pub value: Value<'a>,
    pub exported: bool,
}

impl<'a> Binding<'a> {
    pub fn of(value: Value<'a>) -> Self {
        Self { value, exported: false }
    }

    /// A number that equal bindings share, and that is zero for one that the command has not set.
    fn weight(self) -> u64 {
        let value = match self.value {
            Value::Inherited => 0,
            Value::Unset | Value::Function(_) => 1,
            Value::List(items) => 2 + items.len() as u64,
            Value::Scalar(text) => {
                crate::programs::key(text.raw().as_bytes()).wrapping_add(text.raw().len() as u64 + 2)
            }
        };
        value.wrapping_add(if self.exported { 1 << 32 } else { 0 })
    }
}

/// A node of a digital search tree: the bits of a key's hash choose the way down.
#[derive(Clone, Copy, Debug)]
struct Node<'a> {
    key: Key<'a>,
    binding: Binding<'a>,
    children: [Bindings<'a>; 2],
    /// The sum of a number for each binding here and below, which tells most unequal trees apart at a glance.
    checksum: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bindings<'a>(Option<&'a Node<'a>>);

impl Key<'_> {
    fn hash(self) -> u64 {
        let (Self::Variable(name) | Self::Function(name) | Self::Shadowed(_, name)) = self;
        let hash = name
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

fn turns(key: Key<'_>) -> impl Iterator<Item = bool> {
    let mixed = key.hash();
    (0..).map(move |level: u32| mixed.rotate_left(level) >> 63 == 1)
}

impl<'a> Node<'a> {
    fn child(&self, right: bool) -> Bindings<'a> {
        if right { self.children[1] } else { self.children[0] }
    }
}

impl<'a> Bindings<'a> {
    #[inline]
    pub fn get(self, key: Key<'a>) -> Binding<'a> {
        let inherited = Binding::of(Value::Inherited);
        let Some(mut node) = self.0 else { return inherited };
        for right in turns(key) {
            if node.key == key {
                return node.binding;
            }
            let Some(child) = node.child(right).0 else { break };
            node = child;
        }
        inherited
    }

    pub fn set(&mut self, arena: &'a Bump, key: Key<'a>, binding: Binding<'a>) {
        let old = self.get(key);
        if old == binding {
            return;
        }
        let change = binding.weight().wrapping_sub(old.weight()).wrapping_mul(key.hash() | 1);
        let mut way = Vec::new();
        let mut at = *self;
        for right in turns(key) {
            let Some(node) = at.0.filter(|node| node.key != key) else { break };
            way.push((node, right));
            at = node.child(right);
        }
        let children = at.0.map(|node| node.children).unwrap_or_default();
        let changed = Node { key, binding, children, checksum: at.checksum().wrapping_add(change) };
        *self = way.into_iter().rev().fold(Self(Some(arena.alloc(changed))), |child, (node, right)| {
            let children = if right { [node.child(false), child] } else { [child, node.child(true)] };
            Self(Some(arena.alloc(Node { children, checksum: node.checksum.wrapping_add(change), ..*node })))
        });
    }

    /// The keys whose bindings may differ, and some that do not. Shared branches cost nothing.
    fn candidates(self, other: Self) -> impl Iterator<Item = Key<'a>> {
        let mut pending = if self.is_same(other) { Vec::new() } else { vec![(self, other)] };
        let pairs = core::iter::from_fn(move || {
            let (mine, theirs) = pending.pop()?;
            let child = |of: Self, right| of.0.map(|node| node.child(right)).unwrap_or_default();
            let children = [false, true].map(|right| (child(mine, right), child(theirs, right)));
            pending.extend(children.into_iter().filter(|(mine, theirs)| !mine.is_same(*theirs)));
            let (mine, theirs) = (mine.0.map(|node| node.key), theirs.0.map(|node| node.key));
            Some([mine, theirs.filter(|_| mine != theirs)])
        });
        pairs.flatten().flatten()
    }

    /// The keys whose bindings differ. A key may come twice.
    pub fn differences(self, other: Self) -> impl Iterator<Item = Key<'a>> {
        self.candidates(other).filter(move |key| self.get(*key) != other.get(*key))
    }

    fn checksum(self) -> u64 {
        self.0.map_or(0, |node| node.checksum)
    }

    /// Whether every key has the same binding in both.
    #[inline]
    pub fn agrees_with(self, other: Self) -> bool {
        self.is_same(other) || (self.checksum() == other.checksum() && self.differences(other).next().is_none())
    }

    #[inline]
    pub fn is_same(self, other: Self) -> bool {
        self.0.map(core::ptr::from_ref) == other.0.map(core::ptr::from_ref)
    }

    pub fn exports_any(self) -> bool {
        self.differences(Self::default()).any(|key| matches!(key, Key::Variable(name) if self.get(key).exported || ["GO", "NPM_", "npm_", "RUST"].iter().any(|start| name.starts_with(start))))
    }

    /// Bindings that cover both.
    pub fn either(self, arena: &'a Bump, other: Self) -> Self {
        let mut merged = self;
        for key in self.differences(other) {
            let (mine, theirs) = (self.get(key), other.get(key));
            merged.set(
                arena,
                key,
                Binding { value: mine.value.either(theirs.value), exported: mine.exported && theirs.exported },
            );
        }
        merged
    }
}
