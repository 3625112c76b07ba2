//! A policy's lists of paths, in gitignore's syntax.

use alloc::{borrow::Cow, collections::BTreeMap, format, string::String, vec, vec::Vec};

use aho_corasick::AhoCorasick;
use glob::{MatchOptions, Pattern};
use serde::{Deserialize, Deserializer};

use crate::{
    Context,
    paths::{self, below},
    text::{Hole, Text},
};

/// Where a glob starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Anchor {
    Root,
    Home,
    /// The workspace, or this many folders above it.
    Workspace(usize),
    /// A bare name, which matches at any depth.
    Anywhere,
}

#[derive(Clone, Debug)]
enum Part {
    Literal(String),
    Wild(Pattern),
    /// `**`
    Tree,
}

/// A gitignore-style glob.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
pub struct Glob {
    is_exception: bool,
    anchor: Anchor,
    parts: Vec<Part>,
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::error::from_text(deserializer)
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).map_err(|fault| format!("bad glob {text:?}: {fault}"))
    }
}

impl Glob {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (is_exception, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        if text.is_empty() || text.trim() != text || text.contains(char::is_control) || !Text::new(text).is_known() {
            return Err("it is empty, or has a blank at one end, or holds a control character");
        }
        let mut names = paths::components(text).peekable();
        let anchor = match text.split('/').next().unwrap_or_default() {
            "" => Anchor::Root,
            "~" => names.next().map_or(Anchor::Home, |_| Anchor::Home),
            first if first.starts_with(['~', '$']) && text.contains('/') => {
                return Err("only ~/ is expanded; write the folder out");
            }
            "." | ".." => Anchor::Workspace(core::iter::from_fn(|| names.next_if_eq(&"..")).count()),
            "**" => Anchor::Anywhere,
            _ if text.trim_end_matches('/').contains('/') => Anchor::Workspace(0),
            _ => Anchor::Anywhere,
        };
        let mut parts = names.map(Part::parse).collect::<Result<Vec<_>, _>>()?;
        parts.dedup_by(|a, b| matches!((a, b), (Part::Tree, Part::Tree)));
        // A folder's glob covers what is below it already.
        parts.pop_if(|last| matches!(last, Part::Tree));
        if parts.len() >= 64 {
            return Err("it has more than 63 components");
        }
        Ok(Self { is_exception, anchor, parts })
    }

    /// A glob for one path and what is below it. The path may start with `~/`, or be relative to the workspace.
    pub fn literal(path: &str) -> Option<Self> {
        let escaped: String =
            path.chars().flat_map(|c| ['\\', c].into_iter().skip(if SPECIAL.contains(c) { 0 } else { 1 })).collect();
        Self::parse(&if path.starts_with('/') || path.starts_with("~/") { escaped } else { format!("./{escaped}") })
            .ok()
    }

    /// Whether it starts with `!`, and so takes paths out of its list.
    pub fn is_exception(&self) -> bool {
        self.is_exception
    }

    /// The absolute path that every match lies in, and whether that path is the only match. `None` for a bare name.
    pub fn root(&self, context: &Context<'_>) -> Option<(String, bool)> {
        let literals =
            self.parts.iter().map_while(|part| if let Part::Literal(name) = part { Some(name) } else { None });
        let is_whole = literals.clone().count() == self.parts.len();
        let root = literals.fold(String::from(self.base(context)?), |root, name| root + "/" + name);
        Some((if root.is_empty() { "/".into() } else { root }, is_whole))
    }

    /// A path that it matches, as a base folder and the rest. A bare name has no base.
    pub fn specimen<'c>(&self, context: &Context<'c>) -> (Option<&'c str>, impl Iterator<Item = Cow<'_, str>>) {
        let names = self.parts.iter().filter_map(|part| match part {
            Part::Literal(name) => Some(Cow::Borrowed(name.as_str())),
            Part::Wild(pattern) => Some(Cow::Owned(pattern.as_str().replace(['*', '?'], "x"))),
            Part::Tree => None,
        });
        (self.base(context), names)
    }

    fn base<'c>(&self, context: &Context<'c>) -> Option<&'c str> {
        let base = match self.anchor {
            Anchor::Root => "",
            Anchor::Home => context.home,
            Anchor::Workspace(up) => (0..up).fold(context.workspace, |folder, _| paths::parent(folder)),
            Anchor::Anywhere => return None,
        };
        Some(base.trim_end_matches('/'))
    }

    /// Whether it matches `path` or a folder above it. `guards` errs towards a match, as a list that forbids must.
    fn covers(&self, path: &str, context: &Context<'_>, guards: bool) -> bool {
        let rest = match self.base(context) {
            Some(base) if guards => path
                .split_at_checked(base.len())
                .filter(|(start, rest)| start.eq_ignore_ascii_case(base) && (rest.is_empty() || rest.starts_with('/')))
                .map(|(_, rest)| rest),
            Some(base) => below(base, path),
            // The folders that hold the workspace are not part of it.
            None => below(context.workspace, path).or(guards.then_some(path)),
        };
        let restart = if self.anchor == Anchor::Anywhere { 1 } else { 0 };
        let mut live: u64 = 1;
        for name in rest.into_iter().flat_map(paths::components) {
            if live >> self.parts.len() != 0 || live == 0 {
                break;
            }
            let mut next = restart;
            for (index, part) in self.parts.iter().enumerate() {
                match part {
                    _ if live & 1 << index == 0 => {}
                    Part::Tree => (live, next) = (live | 2 << index, next | 1 << index),
                    _ if part.matches(name, guards && !self.is_exception) => next |= 2 << index,
                    _ => {}
                }
            }
            live = next;
        }
        rest.is_some() && live >> self.parts.len() != 0
    }

    /// Runs of ASCII text that every match holds.
    fn clues(&self) -> impl Iterator<Item = &str> {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Literal(name) => Some(name.as_str()),
            Part::Wild(pattern) => pattern.as_str().split('[').next(),
            Part::Tree => None,
        });
        texts.flat_map(|text| text.split(|c: char| matches!(c, '*' | '?') || !c.is_ascii())).filter(|run| run.len() > 1)
    }
}

/// What a backslash can stand before.
const SPECIAL: &str = "*?[]{}!#$\\ ";

impl Part {
    fn parse(name: &str) -> Result<Self, &'static str> {
        let (mut literal, mut pattern, mut is_wild) = (String::new(), String::new(), false);
        let mut chars = name.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' => {
                    let escaped = chars.next().filter(|c| SPECIAL.contains(*c)).ok_or("separate folders with /")?;
                    literal.push(escaped);
                    pattern.push_str(&Pattern::escape(escaped.encode_utf8(&mut [0; 4])));
                }
                '{' | '}' => return Err("braces are not expanded; list each glob, or put a backslash before them"),
                '*' if pattern.ends_with('*') => {}
                '^' if pattern.ends_with('[') => pattern.push('!'),
                _ => {
                    is_wild |= matches!(c, '*' | '?' | '[');
                    literal.push(c);
                    pattern.push(c);
                }
            }
        }
        match name {
            "**" => Ok(Self::Tree),
            ".." => Err(".. can only stand at the start"),
            _ if name.contains("[[:") => Err("named classes are not read; use a range such as [0-9]"),
            _ if is_wild => {
                Pattern::new(&pattern).map(Self::Wild).or(Err("close the [ with ], or put a backslash before it"))
            }
            _ => Ok(Self::Literal(literal)),
        }
    }

    fn matches(&self, name: &str, any_case: bool) -> bool {
        match self {
            Self::Literal(own) if any_case && !own.is_ascii() => own.to_lowercase() == name.to_lowercase(),
            Self::Literal(own) => own == name || (any_case && own.eq_ignore_ascii_case(name)),
            Self::Wild(own) => {
                own.matches_with(name, MatchOptions { case_sensitive: !any_case, ..MatchOptions::new() })
            }
            Self::Tree => true,
        }
    }
}

/// One list. As in gitignore, the last glob that matches decides.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    pub list: Vec<Glob>,
    guards: bool,
    /// Finds one clue of each glob, so that a path is tried against few of them however long the list is.
    finder: Option<AhoCorasick>,
    by_clue: Vec<Vec<usize>>,
    always_tried: Vec<usize>,
}

impl Globs {
    /// Up to this many globs are tried faster than a finder is built.
    const SHORT: usize = 8;

    /// A list that forbids. It matches in any letter case, and a bare name matches outside the workspace too.
    pub fn guarding(globs: Vec<Glob>) -> Self {
        // gitignore reads `/x` as the project's own `x`, and a person may mean either.
        let both = globs.into_iter().flat_map(|glob| {
            let in_project = Glob { anchor: Anchor::Workspace(0), ..glob.clone() };
            (glob.anchor == Anchor::Root).then_some(in_project).into_iter().chain([glob])
        });
        Self::new(both.collect(), true)
    }

    /// A list that permits. A bare name with no wildcard is the one in the workspace's root.
    pub fn permitting(mut globs: Vec<Glob>) -> Self {
        for glob in globs.iter_mut().filter(|glob| glob.anchor == Anchor::Anywhere && !glob.is_exception) {
            if matches!(glob.parts.as_slice(), [] | [Part::Literal(_)]) {
                glob.anchor = Anchor::Workspace(0);
            }
        }
        Self::new(globs, false)
    }

    pub fn new(list: Vec<Glob>, guards: bool) -> Self {
        let mut counts = BTreeMap::<&str, usize>::new();
        list.iter().flat_map(Glob::clues).for_each(|clue| *counts.entry(clue).or_default() += 1);
        let (mut groups, mut always_tried) = (BTreeMap::<&str, Vec<usize>>::new(), vec![]);
        for (index, glob) in list.iter().enumerate() {
            match glob.clues().min_by_key(|clue| (counts.get(clue), usize::MAX - clue.len())) {
                Some(clue) if list.len() > Self::SHORT => groups.entry(clue).or_default().push(index),
                _ => always_tried.push(index),
            }
        }
        let build = || AhoCorasick::builder().ascii_case_insensitive(true).prefilter(false).build(groups.keys()).ok();
        let finder = (!groups.is_empty()).then(build).flatten();
        if finder.is_none() {
            always_tried = (0..list.len()).collect();
        }
        let by_clue = groups.into_values().collect();
        Self { list, guards, finder, by_clue, always_tried }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether the list holds this normal, absolute path.
    pub fn holds(&self, path: &str, context: &Context<'_>) -> bool {
        let mut last = None;
        let mut attempt = |indexes: &[usize]| {
            let covers =
                |index: &&usize| self.list.get(**index).is_some_and(|glob| glob.covers(path, context, self.guards));
            last = last.max(indexes.iter().rev().find(covers).copied());
        };
        attempt(&self.always_tried);
        for found in self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(path)) {
            attempt(self.by_clue.get(found.pattern().as_usize()).map_or(&[], Vec::as_slice));
        }
        last.and_then(|index| self.list.get(index)).is_some_and(|glob| !glob.is_exception)
    }

    /// Whether something that the list holds may lie below `folder`.
    pub fn leads_through(&self, folder: &str, context: &Context<'_>) -> bool {
        self.list.iter().filter(|glob| !glob.is_exception).any(|glob| {
            let (root, is_whole) = glob.root(context).unwrap_or_else(|| (context.workspace.into(), false));
            below(folder, &root).is_some() || (!is_whole && below(&root, folder).is_some())
        })
    }

    /// Whether the list holds all that `path` stands for: each match of a pattern and, if `is_deep`, all below it.
    pub fn holds_all(&self, path: &str, is_deep: bool, context: &Context<'_>) -> bool {
        let (root, pattern) = paths::split_root(path);
        let may_except = |glob: &Glob| {
            let overlaps = |(other, _): (String, _)| below(root, &other).is_some() || below(&other, root).is_some();
            glob.is_exception && glob.root(context).is_none_or(overlaps)
        };
        // Only a `*` can match a wildcard, which to a glob is one more character.
        let is_star = |part: &Part| !matches!(part, Part::Wild(wild) if wild.as_str().contains(['?', '[']));
        let holds_pattern = || {
            !pattern.is_empty()
                && !Text::new(pattern).holes().any(Hole::is_tree)
                && self.holds(path, context)
                && self.list.iter().all(|glob| glob.parts.iter().all(is_star))
        };
        (self.holds(root, context) || holds_pattern())
            && ((pattern.is_empty() && !is_deep) || !self.list.iter().any(may_except))
    }
}
