//! `find`: which paths reach each action, as a root plus a pattern.

use alloc::{vec, vec::Vec};

use super::Run;
use crate::{
    fact::{Access, Kind, Unknown},
    limits::{DEPTH, Limit},
    paths::{self, glob},
    programs::Role,
    shell::analysis::{
        Analysis,
        world::{Stream, World},
    },
    text::{Arg, Hole, Text},
};

/// More alternatives than this count as any name.
const MOST_NAMES: usize = 32;

/// How many values a test or option takes, if it does nothing that we judge.
fn inert_arity(word: &str) -> Option<usize> {
    Some(match word {
        "-true"
        | "-false"
        | "-readable"
        | "-writable"
        | "-executable"
        | "-nouser"
        | "-nogroup"
        | "-prune"
        | "-quit"
        | "-depth"
        | "-d"
        | "-xdev"
        | "-mount"
        | "-noleaf"
        | "-daystart"
        | "-warn"
        | "-nowarn"
        | "-ignore_readdir_race"
        | "-noignore_readdir_race"
        | "-acl"
        | "-xattr"
        | "-sparse"
        | "-a"
        | "-and"
        | "--help"
        | "--version" => 0,
        "-maxdepth" | "-mindepth" | "-regex" | "-iregex" | "-regextype" | "-lname" | "-ilname" | "-xtype" | "-size"
        | "-perm" | "-user" | "-group" | "-uid" | "-gid" | "-links" | "-inum" | "-samefile" | "-fstype" | "-used"
        | "-flags" | "-xattrname" | "-context" | "-atime" | "-ctime" | "-mtime" | "-Btime" | "-amin" | "-cmin"
        | "-mmin" | "-Bmin" | "-anewer" | "-cnewer" | "-mnewer" | "-Bnewer" | "-type" => 1,
        _ if word.starts_with("-newer") && word.len() <= 8 => 1,
        _ => return None,
    })
}

/// What is known of the files that pass the tests so far. It may take in too many, never too few.
#[derive(Clone, Default)]
struct Passing<'a> {
    /// Patterns for the last components of the path, one of which matches; empty for any.
    names: Vec<Text<'a>>,
    only_empty: bool,
    /// The root itself has been ruled out.
    below_root: bool,
}

impl Passing<'_> {
    fn or(mut self, other: Self) -> Self {
        let is_any =
            self.names.is_empty() || other.names.is_empty() || self.names.len() + other.names.len() > MOST_NAMES;
        self.names.extend(other.names);
        self.names.truncate(if is_any { 0 } else { MOST_NAMES });
        Self {
            names: self.names,
            only_empty: self.only_empty && other.only_empty,
            below_root: self.below_root && other.below_root,
        }
    }
}

/// A parenthesised part of the expression.
#[derive(Default)]
struct Group<'a> {
    entry: Passing<'a>,
    alternatives: Option<Passing<'a>>,
    negated: bool,
}

struct Search<'a> {
    roots: Vec<Arg<'a>>,
    /// `-maxdepth 0` or `1`.
    depth: Option<u8>,
    follows_links: bool,
    printed: Vec<Arg<'a>>,
    prints_other: bool,
    has_action: bool,
}

impl<'a> Analysis<'a> {
    #[inline(never)]
    pub(super) fn find(&mut self, words: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let is_option = |word: &&Arg<'a>| {
            matches!(
                word.text.raw(),
                "-H" | "-L" | "-P" | "-E" | "-X" | "-d" | "-s" | "-x" | "-O1" | "-O2" | "-O3" | "--"
            )
        };
        let (options, words) = words.split_at(words.iter().take_while(is_option).count());
        let is_root = |word: &&Arg<'a>| !word.text.raw().starts_with('-') && !matches!(word.text.raw(), "(" | "!");
        let (roots, expression) = words.split_at(words.iter().take_while(is_root).count());
        let mut search = Search {
            roots: if roots.is_empty() { vec![Arg::new(Text::new("."), run.call.span)] } else { roots.to_vec() },
            depth: None,
            follows_links: options.iter().any(|option| option.text.raw() == "-L")
                || expression.iter().any(|word| word.text.raw() == "-follow"),
            printed: Vec::new(),
            prints_other: false,
            has_action: false,
        };
        let mut depths = expression
            .windows(2)
            .filter_map(|pair| pair.first().filter(|word| word.text.raw() == "-maxdepth").and(pair.last()));
        let is_leading = expression.first().is_some_and(|word| matches!(word.text.raw(), "-maxdepth" | "-mindepth"));
        search.depth = depths
            .next()
            .filter(|_| is_leading && depths.next().is_none())
            .and_then(|depth| depth.text.raw().parse().ok())
            .filter(|depth| *depth < 2);
        for root in roots {
            self.touch(Access::List, run.world.cwd, *root, None);
            // It could be an action, such as `-delete`.
            if root.text.first_hole().is_some_and(Hole::is_opaque) || (root.many && root.text.is_opaque()) {
                self.unknown(Unknown::Value, root.span);
            } else if root.text.first_hole().is_some_and(Hole::is_glob) {
                self.doubt_glob(*root, run.world.cwd);
            }
        }
        let passing = self.find_expression(expression, &mut search, run);
        if self.capturing {
            if !search.has_action {
                search.printed = self.found(&search, &passing);
            }
            let lines: Vec<&str> = search.printed.iter().flat_map(|path| [path.text.raw(), "\n"]).collect();
            let lines = self.concat(&lines);
            run.output =
                Some(if search.prints_other || lines.is_opaque() { Stream::unknown() } else { Stream::Lines(lines) });
        }
    }

    fn find_expression(
        &mut self,
        mut words: &[Arg<'a>],
        search: &mut Search<'a>,
        run: &mut Run<'_, 'a>,
    ) -> Passing<'a> {
        let (mut outer, mut group) = (Vec::new(), Group::default());
        let (mut passing, mut negated) = (Passing::default(), false);
        while let Some(word) = words.split_off_first() {
            let is_negated = core::mem::take(&mut negated);
            match word.text.raw() {
                "!" | "-not" => negated = !is_negated,
                "(" if outer.len() >= DEPTH as usize => self.exceed(Limit::Depth, word.span),
                "(" => outer.push(core::mem::replace(
                    &mut group,
                    Group { entry: passing.clone(), alternatives: None, negated: is_negated },
                )),
                ")" => {
                    let closed = core::mem::replace(&mut group, outer.pop().unwrap_or_default());
                    passing = if closed.negated {
                        closed.entry
                    } else {
                        closed.alternatives.into_iter().fold(passing, Passing::or)
                    };
                }
                "-o" | "-or" | "," => {
                    let left = core::mem::replace(&mut passing, group.entry.clone());
                    group.alternatives = Some(group.alternatives.take().into_iter().fold(left, Passing::or));
                }
                "-empty" => passing.only_empty |= !is_negated,
                "-follow" => {}
                test @ ("-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename") => {
                    let pattern = self.find_value(&mut words).filter(|_| !is_negated && passing.names.is_empty());
                    passing.names.extend(pattern.and_then(|pattern| {
                        self.name_pattern(test.ends_with("name") && !test.contains("whole"), pattern.text)
                    }));
                }
                test => match inert_arity(test) {
                    Some(0) => {
                        words = words
                            .split_first()
                            .filter(|(next, _)| test == "-depth" && next.text.is_number())
                            .map_or(words, |(_, rest)| rest)
                    }
                    Some(_) => {
                        let value = self.find_value(&mut words).map_or("", |value| value.text.raw());
                        passing.below_root |= test == "-mindepth" && value.parse::<u32>().is_ok_and(|depth| depth > 0);
                    }
                    None => self.find_action(*word, &mut words, &passing, search, run),
                },
            }
        }
        group.alternatives.into_iter().fold(passing, Passing::or)
    }

    fn find_value(&mut self, words: &mut &[Arg<'a>]) -> Option<Arg<'a>> {
        let value = *words.split_off_first()?;
        if value.many && value.text.is_opaque() {
            self.unknown(Unknown::Value, value.span);
        }
        Some(value)
    }

    /// The last components that a `-name` or `-path` pattern requires, if it narrows anything.
    fn name_pattern(&self, is_name: bool, pattern: Text<'a>) -> Option<Text<'a>> {
        let compiled = glob::compile(
            self.arena,
            Some(pattern).filter(|pattern| !pattern.is_opaque() && pattern.raw().len() < 256)?,
        );
        if is_name {
            return Some(compiled).filter(|name| !matches!(name.raw(), "" | "." | "..") && !name.raw().contains('/'));
        }
        // In `-path`, a star crosses folders, so only a folder named in full and a final ending are kept.
        let (folders, last) = compiled.raw().rsplit_once('/').unwrap_or(("", compiled.raw()));
        let folder = folders
            .split('/')
            .rfind(|name| Text::new(name).is_known() && !matches!(*name, "" | "." | ".."))
            .filter(|_| pattern.raw().starts_with("*/"));
        let ending =
            last.rsplit_once(Hole::AnyName.raw()).map(|(_, ending)| self.concat(&[Hole::AnyName.raw(), ending]));
        let name = ending.unwrap_or(Text::new(last));
        let is_exact = !name.has(Hole::Class)
            && !name.has(Hole::Character)
            && !last.contains(']')
            && !matches!(last, "" | "." | "..");
        is_exact.then(|| folder.map_or(name, |folder| self.concat(&[folder, "/", Hole::Tree.raw(), "/", name.raw()])))
    }

    /// The paths that pass, as find would spell them.
    fn found(&mut self, search: &Search<'a>, passing: &Passing<'a>) -> Vec<Arg<'a>> {
        let any = [Hole::AnyName.text()];
        let names = if passing.names.is_empty() { any.as_slice() } else { &passing.names };
        let mut paths = Vec::new();
        for root in &search.roots {
            if !self.spend(names.len() * (1 + root.text.raw().len() / 64), root.span) {
                break;
            }
            let own_name = paths::name(root.text.raw());
            let may_be_root =
                |name: &Text<'a>| !root.text.is_known() || glob::matches_name(paths::name(name.raw()), own_name);
            let is_everything = passing.names.is_empty() && search.depth != Some(0);
            // With no name test, everything below the root says all that the root itself would, unless it is a file.
            if !passing.below_root
                && names.iter().any(may_be_root)
                && !(is_everything && matches!(own_name, "." | ".."))
            {
                paths.push(Arg { many: true, ..*root });
            }
            for name in names.iter().filter(|_| search.depth != Some(0)) {
                let start = root.text.raw().trim_end_matches('/');
                let tree = if search.depth.is_none() { [Hole::Tree.raw(), "/"] } else { ["", ""] };
                let name = if search.depth.is_none() { name.raw() } else { paths::name(name.raw()) };
                paths.push(Arg { text: self.concat(&[start, "/", tree[0], tree[1], name]), many: true, ..*root });
            }
            // Links may lead anywhere, and only a view of the files could show where.
            if search.follows_links && !self.view.is_blank() {
                paths.push(Arg { text: Hole::Unknown.text(), many: true, ..*root });
            }
        }
        paths
    }

    fn find_action(
        &mut self,
        action: Arg<'a>,
        words: &mut &[Arg<'a>],
        passing: &Passing<'a>,
        search: &mut Search<'a>,
        run: &mut Run<'_, 'a>,
    ) {
        let folder = run.world.cwd;
        search.has_action = true;
        match action.text.raw() {
            "-print" | "-print0" if self.capturing => {
                let found = self.found(search, passing);
                search.printed.extend(found);
            }
            "-print" | "-print0" => {}
            "-ls" | "-printf" => {
                search.prints_other = true;
                if action.text.raw() == "-printf" {
                    self.find_value(words);
                }
            }
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                self.find_value(words).into_iter().for_each(|file| _ = self.touch(Access::Write, folder, file, None));
                if action.text.raw() == "-fprintf" {
                    self.find_value(words);
                }
            }
            "-delete" => {
                let access = if passing.only_empty { Access::RemoveFolder } else { Access::Delete };
                for path in self.found(search, passing) {
                    self.touch(access, folder, Arg { span: path.span.to(action.span), ..path }, None);
                }
            }
            "-exec" | "-ok" | "-execdir" | "-okdir" => self.find_exec(action, words, passing, search, run),
            _ if action.text.is_opaque() => self.unknown(Unknown::Value, action.span),
            _ => {
                search.prints_other = true;
                self.mark(Kind::Unknown { what: Unknown::Flag, risky: true }, action.span);
            }
        }
    }

    fn find_exec(
        &mut self,
        action: Arg<'a>,
        words: &mut &[Arg<'a>],
        passing: &Passing<'a>,
        search: &mut Search<'a>,
        run: &mut Run<'_, 'a>,
    ) {
        let ends_at = |index: usize| {
            let word = |index: usize| words.get(index).map_or("", |word| word.text.raw());
            word(index) == ";" || (word(index) == "+" && word(index.wrapping_sub(1)) == "{}")
        };
        let length = (0..words.len()).find(|index| ends_at(*index)).unwrap_or(words.len());
        let (command, rest) = words.split_at(length);
        let is_batch = rest.first().is_some_and(|end| end.text.raw() == "+");
        *words = rest.get(1..).unwrap_or_default();
        // An unknown word could be the `;`, with more actions after it.
        let before_last_flag =
            command.iter().take(command.iter().rposition(|word| word.text.raw().starts_with('-')).unwrap_or(0));
        for word in before_last_flag.filter(|word| word.text.first_hole().is_some_and(Hole::is_opaque)) {
            self.unknown(Unknown::Value, word.span);
        }
        let start = run.world;
        for path in self.found(search, passing) {
            let mut item = path;
            run.world = World { output: Stream::Empty, ..start };
            if action.text.raw().ends_with("dir") {
                let whole = paths::join(self.arena, start.cwd, path.text).raw();
                run.world.cwd = Text::new(whole.rsplit_once('/').map_or(whole, |(folder, _)| folder));
                item.text = self.concat(&["./", paths::name(whole)]);
            }
            let mut filled = self.fill(command, "{}", item);
            filled.last_mut().into_iter().for_each(|last| last.many |= is_batch);
            self.run_nested(Role::Command, &filled, run);
            match run.world.output {
                Stream::Empty => {}
                Stream::Lines(lines) => search.printed.extend(lines.raw().lines().map(|line| path.with(line))),
                _ => search.prints_other = true,
            }
        }
        run.world = start;
    }
}
