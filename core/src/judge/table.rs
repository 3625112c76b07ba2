//! Lists of path names, with a filter built at compile time that turns most paths away at a glance.

use crate::{paths::split_first, rules::Rule, scan};

/// A longer list stops the build.
const MOST_NAMES: usize = 256;
/// The mark of a name that can start in many ways.
const ANY_MARK: u8 = 0;

/// A set of sketches of the listed names' first components: a few letters, and the length if it is fixed.
struct Filter {
    sketches: [u64; 128],
    /// A bit for each letter that a name can start with.
    initials: [u64; 2],
    /// Each name's [`mark`], in order.
    marks: [u8; MOST_NAMES],
    count: usize,
}

/// A digest of the first component's first three letters.
const fn mark(path: &[u8]) -> u8 {
    let letters = match path {
        [] | [b'/', ..] => [0; 4],
        [a] | [a, b'/', ..] => [*a, 0, 0, 0],
        [a, b] | [a, b, b'/', ..] => [*a, *b, 0, 0],
        [a, b, c, ..] => [*a, *b, *c, 0],
    };
    (sketch(letters, 0) >> 5) as u8 | 1
}

const fn sketch(letters: [u8; 4], length: usize) -> usize {
    let mixed =
        (u32::from_le_bytes(letters) | 0x2020_2020).wrapping_add((length as u32) << 3).wrapping_mul(0x9e37_79b1);
    (mixed >> 19) as usize
}

/// Sketches of the whole name, its start, its end and its last letter.
const fn sketches(name: &[u8]) -> [usize; 4] {
    match (name, name) {
        ([a, b, c, ..], [.., x, y, z]) => [
            sketch([*a, *b, *c, *z], name.len()),
            sketch([*a, *b, *c, 0], 0),
            sketch([0, *x, *y, *z], 0),
            sketch([0, 0, 0, *z], 0),
        ],
        (_, [.., z]) => [sketch([0, 0, 0, *z], name.len()), 0, 0, sketch([0, 0, 0, *z], 0)],
        _ => [0; 4],
    }
}

impl Filter {
    const EMPTY: Self = Self { sketches: [0; 128], initials: [0; 2], marks: [ANY_MARK; MOST_NAMES], count: 0 };

    #[expect(clippy::indexing_slicing, reason = "it runs at compile time, where a bad index stops the build")]
    const fn with(mut self, mut names: &[&str]) -> Self {
        while let [name, rest @ ..] = names {
            let name = name.as_bytes();
            let (mut length, mut star) = (0, None);
            while length < name.len() && name[length] != b'/' {
                if name[length] == b'*' {
                    star = Some(length);
                }
                length += 1;
            }
            let [whole, start, end, last] = sketches(name.split_at(length).0);
            let bit = match star {
                None => whole,
                Some(3..) => start,
                Some(at) if length - at > 3 => end,
                Some(_) => last,
            };
            self.sketches[bit / 64] |= 1 << (bit % 64);
            let initials: u128 =
                if name[0] == b'*' { u128::MAX } else { 1 << name[0] | 1 << name[0].to_ascii_uppercase() };
            self.initials = [self.initials[0] | initials as u64, self.initials[1] | (initials >> 64) as u64];
            self.marks[self.count] =
                if matches!(name, [b'*', ..] | [_, b'*', ..] | [_, _, b'*', ..]) { ANY_MARK } else { mark(name) };
            self.count += 1;
            names = rest;
        }
        self
    }

    /// The numbers of the names that the relative `path` could start with, in order.
    fn candidates(&self, path: &str) -> impl Iterator<Item = usize> {
        let (marks, wanted) = (self.marks.get(..self.count.max(16)).unwrap_or_default(), mark(path.as_bytes()));
        let select = move |block: scan::Block| block.equal(wanted) | block.equal(ANY_MARK);
        let mut start = 0;
        core::iter::from_fn(move || {
            let found = scan::find(marks, start, select, |_, _| true).filter(|at| *at < self.count)?;
            start = found + 1;
            Some(found)
        })
    }

    #[inline(always)]
    fn admits_initial(&self, path: &str) -> bool {
        let bit = |initial: u8| self.initials.get(usize::from(initial / 64 % 2)).unwrap_or(&0) >> (initial % 64);
        path.bytes().next().is_some_and(|initial| bit(initial) & 1 != 0)
    }

    #[inline]
    fn admits(&self, component: &str) -> bool {
        let bit = |bit: usize| self.sketches.get(bit / 64).unwrap_or(&0) >> (bit % 64);
        self.admits_initial(component)
            && sketches(component.as_bytes()).into_iter().fold(0, |found, sketch| found | bit(sketch)) & 1 != 0
    }
}

/// Whether a component matches a listed one, which is lower case and may hold one `*`.
#[inline]
pub fn is_named(listed: &str, name: &str) -> bool {
    let (listed, name) = (listed.as_bytes(), name.as_bytes());
    if listed.first() != Some(&b'*') && listed.first().copied() != name.first().map(u8::to_ascii_lowercase) {
        return false;
    }
    let Some((head, [_, tail @ ..])) = listed.iter().position(|byte| *byte == b'*').map(|at| listed.split_at(at))
    else {
        return listed.eq_ignore_ascii_case(name);
    };
    name.split_at_checked(head.len()).is_some_and(|(start, rest)| {
        let end = rest.get(rest.len().wrapping_sub(tail.len())..);
        start.eq_ignore_ascii_case(head) && end.is_some_and(|end| end.eq_ignore_ascii_case(tail))
    })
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
        (want, listed) = split_first(listed);
        (have, path) = split_first(path);
        if have.is_empty() || !is_named(want, have) {
            return None;
        }
    }
    (covers_below || path.is_empty()).then_some(path)
}

pub struct List {
    pub names: &'static [&'static str],
    filter: Filter,
}

impl List {
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self { names, filter: Filter::EMPTY.with(names) }
    }

    /// If the relative `path`, whose first component is `first`, starts with a listed name, what follows that.
    #[inline]
    pub fn strip<'p>(&self, first: &str, path: &'p str) -> Option<&'p str> {
        if self.filter.admits(first) { self.strip_admitted(path) } else { None }
    }

    #[inline(never)]
    fn strip_admitted<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.filter.candidates(path).find_map(|number| strip_listed(self.names.get(number)?, path))
    }

    #[inline]
    pub fn admits(&self, name: &str) -> bool {
        self.filter.admits(name)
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

    /// The rule for the listed name that the relative `path` starts with.
    #[inline(always)]
    pub fn rule_at_start(&self, path: &str) -> Option<Rule> {
        if self.filter.admits_initial(path) { self.rule(split_first(path).0, path) } else { None }
    }

    /// The rule for the listed name that the relative `path`, whose first component is `first`, starts with.
    #[inline]
    pub fn rule(&self, first: &str, path: &str) -> Option<Rule> {
        if self.admits(first) {
            self.find_for(path, &|listed| strip_listed(listed, path).is_some()).map(|(rule, _)| rule)
        } else {
            None
        }
    }

    /// [`find`](Self::find) among the names whose first component could be that of the relative `path`.
    #[inline(never)]
    pub fn find_for(&self, path: &str, is_wanted: &dyn Fn(&str) -> bool) -> Option<(Rule, &'static str)> {
        self.filter.candidates(path).filter_map(|number| self.numbered(number)).find(|(_, listed)| is_wanted(listed))
    }

    fn numbered(&self, mut number: usize) -> Option<(Rule, &'static str)> {
        for (rule, names) in self.groups {
            match names.get(number) {
                Some(name) => return Some((*rule, name)),
                None => number -= names.len(),
            }
        }
        None
    }

    #[inline(never)]
    pub fn find(&self, mut is_wanted: impl FnMut(&'static str) -> bool) -> Option<(Rule, &'static str)> {
        self.groups.iter().find_map(|(rule, names)| Some((*rule, *names.iter().find(|listed| is_wanted(listed))?)))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::sensitive, strip_listed};

    #[test]
    fn the_filter_hides_no_listed_name() {
        for table in [&sensitive::SECRETS, &sensitive::SECRETS_IN_HOME, &sensitive::PROTECTED, &sensitive::REVIEWED] {
            for listed in table.groups.iter().flat_map(|(_, names)| *names) {
                for path in [listed.replace('*', "x"), listed.replace('*', "longer").to_ascii_uppercase()] {
                    let unfiltered = table.find(|listed| strip_listed(listed, &path).is_some());
                    assert!(unfiltered.is_some(), "{path}");
                    assert_eq!(table.rule_at_start(&path), unfiltered.map(|(rule, _)| rule), "{path}");
                }
            }
        }
    }
}
