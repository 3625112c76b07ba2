//! Lists of path names, with a filter built at compile time that turns most paths away at a glance.

use crate::rules::Rule;

/// How the first component of some listed name starts or, if it starts with a wildcard, ends.
struct Filter {
    starts: [bool; 1024],
    ends: [bool; 256],
}

const fn start_key(name: &[u8]) -> usize {
    match name {
        [a, b, c, ..] => ((*a as usize | 32) * 961 + (*b as usize | 32) * 31 + (*c as usize | 32)) % 1024,
        _ => 0,
    }
}

#[expect(clippy::indexing_slicing, reason = "it runs at compile time, where a bad index stops the build")]
impl Filter {
    const EMPTY: Self = Self { starts: [false; 1024], ends: [false; 256] };

    const fn with(mut self, mut names: &[&str]) -> Self {
        while let [name, rest @ ..] = names {
            let name = name.as_bytes();
            let mut length = 0;
            while length < name.len() && name[length] != b'/' {
                length += 1;
            }
            match name.split_at(length).0 {
                [b'*', .., last] | [_, b'*', .., last] | [_, _, b'*', .., last] => self.ends[*last as usize] = true,
                first => self.starts[start_key(first)] = true,
            }
            names = rest;
        }
        self
    }
}

impl Filter {
    #[inline]
    fn admits(&self, component: &str) -> bool {
        let last = component.bytes().last().unwrap_or(0).to_ascii_lowercase();
        self.starts.get(start_key(component.as_bytes())) == Some(&true) || self.ends.get(usize::from(last)) == Some(&true)
    }
}

/// Whether a component matches a listed one, which is lower case and may hold one `*`.
#[inline]
pub fn is_named(listed: &str, name: &str) -> bool {
    let (listed, name) = (listed.as_bytes(), name.as_bytes());
    if listed.first() != Some(&b'*') && listed.first().copied() != name.first().map(u8::to_ascii_lowercase) {
        return false;
    }
    let Some((head, [_, tail @ ..])) = listed.iter().position(|byte| *byte == b'*').map(|at| listed.split_at(at)) else {
        return listed.eq_ignore_ascii_case(name);
    };
    name.split_at_checked(head.len()).is_some_and(|(start, rest)| {
        let end = rest.get(rest.len().wrapping_sub(tail.len())..);
        start.eq_ignore_ascii_case(head) && end.is_some_and(|end| end.eq_ignore_ascii_case(tail))
    })
}

#[inline]
pub fn first_component(path: &str) -> (&str, &str) {
    let slash = path.bytes().position(|byte| byte == b'/');
    slash.and_then(|at| Some((path.get(..at)?, path.get(at + 1..)?))).unwrap_or((path, ""))
}

/// Whether the first letters leave a match possible.
#[inline]
pub fn starts_alike(listed: &str, path: &str) -> bool {
    match (listed.as_bytes(), path.as_bytes()) {
        ([b'*', ..] | [_, b'*', ..], _) => true,
        ([a, b, ..], [x, y, ..]) => *a == x.to_ascii_lowercase() && *b == y.to_ascii_lowercase(),
        _ => true,
    }
}

/// If the relative `path` starts with the listed name, what follows it.
#[inline]
pub fn strip_listed<'p>(listed: &str, path: &'p str) -> Option<&'p str> {
    if starts_alike(listed, path) { strip_components(listed, path) } else { None }
}

fn strip_components<'p>(mut listed: &str, mut path: &'p str) -> Option<&'p str> {
    let covers_below = listed.ends_with('/');
    while !listed.is_empty() {
        let (want, have);
        (want, listed) = first_component(listed);
        (have, path) = first_component(path);
        if have.is_empty() || !is_named(want, have) {
            return None;
        }
    }
    (covers_below || path.is_empty()).then_some(path)
}

pub struct List {
    names: &'static [&'static str],
    filter: Filter,
}

impl List {
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self { names, filter: Filter::EMPTY.with(names) }
    }

    /// If the relative `path`, whose first component is `first`, starts with a listed name, what follows that.
    #[inline]
    pub fn strip<'p>(&self, first: &str, path: &'p str) -> Option<&'p str> {
        if self.filter.admits(first) { self.names.iter().find_map(|listed| strip_listed(listed, path)) } else { None }
    }

    pub fn holds(&self, name: &str) -> bool {
        self.strip(name, name).is_some()
    }
}

/// Names with the rule that guards each.
pub struct Table {
    pub groups: &'static [(Rule, &'static [&'static str])],
    filter: Filter,
}

impl Table {
    pub const fn new(groups: &'static [(Rule, &'static [&'static str])]) -> Self {
        let (mut filter, mut rest) = (Filter::EMPTY, groups);
        while let [(_, names), later @ ..] = rest {
            filter = filter.with(names);
            rest = later;
        }
        Self { groups, filter }
    }

    #[inline]
    pub fn admits(&self, component: &str) -> bool {
        self.filter.admits(component)
    }

    /// The rule for the listed name that the relative `path`, whose first component is `first`, starts with.
    #[inline]
    pub fn rule(&self, first: &str, path: &str) -> Option<Rule> {
        if self.admits(first) { self.find(|listed| strip_listed(listed, path).is_some()).map(|(rule, _)| rule) } else { None }
    }

    pub fn find(&self, mut is_wanted: impl FnMut(&'static str) -> bool) -> Option<(Rule, &'static str)> {
        self.groups.iter().find_map(|(rule, names)| Some((*rule, *names.iter().find(|listed| is_wanted(listed))?)))
    }
}
