//! Matches names and paths against patterns made of [`Hole`]s.

use alloc::vec::Vec;

use bumpalo::{Bump, collections::String};

use super::components;
use crate::text::{Hole, Text};

/// Turns a glob that a program reads itself, such as that of `find -name`, into a pattern.
pub fn compile<'a>(arena: &'a Bump, glob: Text<'a>) -> Text<'a> {
    let mut pattern = String::with_capacity_in(glob.raw().len() + 8, arena);
    let mut chars = glob.raw().chars();
    while let Some(c) = chars.next() {
        match (c, Hole::of(c)) {
            ('*', _) | (_, Some(Hole::Star)) => pattern.push_str(Hole::AnyName.raw()),
            ('?', _) => pattern.push_str(Hole::Character.raw()),
            ('[', _) if split_class(chars.as_str()).is_some() => pattern.push_str(Hole::Class.raw()),
            ('\\', _) => pattern.extend(chars.next()),
            _ => pattern.push(c),
        }
    }
    Text::new(pattern.into_bump_str())
}

/// Splits the text after a `[` into the bracket expression's content and what follows its `]`.
pub fn split_class(text: &str) -> Option<(&str, &str)> {
    const LONGEST: usize = 256;
    let first = if text.starts_with(['!', '^']) { 1 } else { 0 };
    let mut named = false;
    let mut previous = 0;
    for (at, byte) in text.bytes().enumerate().take(LONGEST) {
        match byte {
            b':' if previous == b'[' => named = true,
            b']' if named && previous == b':' => named = false,
            b']' if at > first => return Some((text.get(..at)?, text.get(at + 1..)?)),
            b'/' => return None,
            _ => {}
        }
        previous = byte;
    }
    // A longer one may still close, so it counts as a class of anything.
    (text.len() > LONGEST).then_some(("!", Hole::AnyName.raw()))
}

/// Errs towards a match: the locale decides what ranges and named classes hold.
fn class_may_hold(class: &str, c: char) -> bool {
    let unsure = class.starts_with(['!', '^']) || class.contains('[') || !class.is_ascii() || !c.is_ascii();
    let cases = [c.to_ascii_lowercase() as u8, c.to_ascii_uppercase() as u8];
    let in_range = |range: &[u8]| matches!(range, [low, b'-', high] if cases.iter().any(|c| (low..=high).contains(&c)));
    unsure || class.bytes().any(|held| cases.contains(&held)) || class.as_bytes().windows(3).any(in_range)
}

/// Whether `name` could match the pattern for one component, in any letter case.
pub fn matches_name(pattern: &str, name: &str) -> bool {
    let differs = |a: Option<&u8>, b: Option<&u8>| {
        a.zip(b).is_some_and(|(a, b)| a.is_ascii_alphanumeric() && !a.eq_ignore_ascii_case(b))
    };
    if differs(pattern.as_bytes().last(), name.as_bytes().last()) && pattern.len() < 256 {
        return false;
    }
    let hides_dot = Text::new(pattern).first_hole().is_some_and(|hole| matches!(hole, Hole::Star | Hole::Name));
    !(hides_dot && name.starts_with('.')) && matches(pattern, name, |a, b| a.eq_ignore_ascii_case(&b))
}

/// Backtracks to the last star alone, so the time is at most the product of the lengths.
pub fn matches(pattern: &str, text: &str, same: impl Fn(char, char) -> bool) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut retry = None;
    loop {
        if pattern.as_str() == Hole::AnyName.raw() || pattern.as_str() == Hole::Star.raw() {
            return true;
        }
        let matched = match pattern.next().map(|c| (c, Hole::of(c))) {
            None if text.as_str().is_empty() => return true,
            None => false,
            Some((literal, None | Some(Hole::Fresh))) => text.next().is_some_and(|c| same(literal, c)),
            Some((_, Some(Hole::Character))) => text.next().is_some(),
            Some((_, Some(Hole::Class))) => match split_class(pattern.as_str()) {
                Some((class, rest)) => {
                    pattern = rest.chars();
                    text.next().is_some_and(|c| class_may_hold(class, c))
                }
                None => text.next() == Some('['),
            },
            Some((_, Some(Hole::Number))) if !text.as_str().starts_with(|c: char| c.is_ascii_digit()) => false,
            Some(_) => {
                retry = Some((pattern.clone(), text.clone()));
                true
            }
        };
        if !matched {
            let Some((after_star, start)) = &mut retry else { return false };
            if start.next().is_none() {
                return false;
            }
            (pattern, text) = (after_star.clone(), start.clone());
        }
    }
}

/// The kind of tree that this component stands for, if any.
pub fn tree(component: &str) -> Option<Hole> {
    Text::new(component).first_hole().filter(|hole| hole.is_tree())
}

/// Matches a path one name at a time. A state is the set of pattern components that the next name may match.
pub struct Matcher<'a> {
    components: Vec<&'a str>,
    /// A bit for each component that is a tree.
    trees: u64,
}

impl<'a> Matcher<'a> {
    /// `None` if the pattern has too many components for a state to hold.
    pub fn new(pattern: &'a str) -> Option<Self> {
        let components: Vec<_> = components(pattern).take(64).collect();
        let trees = components
            .iter()
            .rev()
            .fold(0, |trees, component| trees << 1 | if tree(component).is_some() { 1 } else { 0 });
        (components.len() < 64).then_some(Self { components, trees })
    }

    pub fn start(&self) -> u64 {
        self.skip_trees(1)
    }

    fn skip_trees(&self, mut state: u64) -> u64 {
        while (state & self.trees) << 1 & !state != 0 {
            state |= (state & self.trees) << 1;
        }
        state
    }

    pub fn step(&self, state: u64, name: &str) -> u64 {
        let live = self.components.iter().enumerate().filter(|(index, _)| state & 1 << index != 0);
        let next = live.fold(0, |next, (index, component)| match tree(component) {
            Some(Hole::VisibleTree) if name.starts_with('.') => next,
            Some(Hole::UnignoredTree) if name == ".git" => next,
            Some(_) => next | 1 << index,
            // With no match, the shell passes the glob on as it is.
            None if matches_name(component, name) || (name.contains('[') && Text::new(component).spelled() == name) => {
                next | 2 << index
            }
            None => next,
        });
        self.skip_trees(next)
    }

    pub fn accepts(&self, state: u64) -> bool {
        state >> self.components.len() != 0
    }

    /// Whether a longer path could still match.
    pub fn continues(&self, state: u64) -> bool {
        state & ((1 << self.components.len()) - 1) != 0
    }

    /// The patterns for what may follow.
    pub fn remainders(&self, state: u64) -> impl Iterator<Item = alloc::string::String> {
        let live = (0..self.components.len()).filter(move |index| state & 1 << index != 0);
        live.filter_map(|index| Some(self.components.get(index..)?.join("/")))
    }

    pub fn after(&self, state: u64, path: &str) -> u64 {
        components(path)
            .try_fold(state, |state, name| Some(self.step(state, name)).filter(|next| *next != 0))
            .unwrap_or(0)
    }
}
