//! Calls that list files. Each gives one element: a pattern that stands for all of them.

use alloc::vec::Vec;

use super::{Api, Arguments, Language, Reader, Value};
use crate::{
    paths::glob,
    text::{Hole, Text},
};

/// How far after a listing a condition is taken to be about its names.
const NEARBY: usize = 512;
const CONDITIONS: &[&[u8]] = &[b"if", b"unless", b"filter", b"select", b"reject", b"grep", b"test", b"endsWith"];

impl<'a> Reader<'_, 'a> {
    #[inline(never)]
    pub(super) fn listing(&mut self, api: Api, arguments: Arguments<'_, 'a>) -> Value<'a> {
        let language = self.start.language;
        let first = arguments.get(0, &["pathname", "path", "top"]);
        let Some(text) = first.text().filter(|_| self.spend(NEARBY / 16)) else { return Value::Unknown };
        let found = match api {
            Api::Walk => self.list(&[first.item(), Value::Unknown.item(), Value::Unknown.item()]),
            Api::GlobIn(between) => {
                let has_pattern = arguments.0.len() > 1;
                let given = if has_pattern { self.spelled(arguments.get(1, &["pattern"])) } else { Text::new("*") };
                let below = self.concat(&[between, given.raw()]);
                let below = self.pattern(below, true);
                Value::Path(self.concat(&[text.raw(), below.raw()]))
            }
            // Perl's also serves to expand `~` in one name.
            _ if language == Language::Perl => {
                let text = self.expand_user(text);
                return Value::Text(self.pattern(text, false));
            }
            // The names are then relative to another folder.
            _ if arguments.option(&["root_dir", "cwd", "base"]).is_some() => return Value::Unknown,
            _ => Value::Text(self.pattern(text, arguments.is_set(&["include_hidden", "dot"]))),
        };
        self.list(&[found.item()])
    }

    /// Where the program goes on to pick among the names, a bare wildcard says nothing about which it takes.
    fn pattern(&mut self, written: Text<'a>, has_dot_files: bool) -> Text<'a> {
        let rest = self.tokens.cursor.rest();
        let mut words = rest.get(..NEARBY).unwrap_or(rest).split(|byte| !byte.is_ascii_alphanumeric());
        let picks = words.any(|word| CONDITIONS.contains(&word));
        let (star, tree) = if has_dot_files { (Hole::AnyName, Hole::Tree) } else { (Hole::Star, Hole::VisibleTree) };
        if !self.spend(written.raw().len()) {
            return Hole::Unknown.text();
        }
        let names = written.raw().split('/').map(|name| match name {
            "*" | "**" | "*.*" if picks => Hole::Unknown.text(),
            "**" => tree.text(),
            _ if name.contains('{') => Hole::Unknown.text(),
            _ => self
                .concat(&[&glob::compile(self.arena, Text::new(name)).raw().replace(Hole::AnyName.raw(), star.raw())]),
        });
        let mut names: Vec<_> = names.collect();
        if names.last() == Some(&tree.text()) {
            names.push(star.text());
        }
        self.glue(&names, "/")
    }
}
