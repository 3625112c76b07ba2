//! The builtins that read standard input into variables.

use super::{
    Analysis,
    bindings::Value,
    declarations::options,
    world::{Status, Stream, World, Worlds, include},
};
use crate::text::{Arg, Text};

/// `read` tries each line in a world of its own, up to this many.
const MOST_LINES: usize = 16;

impl<'a> Analysis<'a> {
    /// `read`, `mapfile` and `readarray`.
    #[inline(never)]
    pub(super) fn read(&mut self, builtin: Arg<'a>, args: &[Arg<'a>], world: &World<'a>, out: &mut Worlds<'a>) {
        let is_read = builtin.text.raw() == "read";
        let (given, names) = options(args, if is_read { "adinNptu" } else { "dnOsuCc" });
        let is_by_line = given.iter().all(|(letter, value)| {
            *letter == 'r'
                || (*letter == 'd'
                    && value.is_some_and(|end| end.text.raw().is_empty())
                    && matches!(self.stdin, Stream::Lines(_)))
        });
        let blurred = self.stdin.blurred();
        self.stdin = if is_by_line { self.stdin.some_lines() } else { Stream::Text(blurred) };
        let default = [Arg::new(Text::new(if is_read { "REPLY" } else { "MAPFILE" }), builtin.span)];
        let array = given.iter().filter(|(letter, _)| *letter == 'a').filter_map(|(_, name)| *name);
        if given.iter().any(|(letter, _)| *letter == 'C') {
            self.unreadable("a callback", builtin.span);
        }
        let lines = match (self.stdin, names) {
            (Stream::Lines(lines), [_]) if is_read => Some(lines.raw()),
            _ => None,
        };
        // Blanks at the ends, backslashes and an odd IFS all change a line as it is read.
        let is_plain = |lines: &&str| {
            lines.lines().count() <= MOST_LINES && lines.lines().all(|line| line.trim() == line && !line.contains('\\'))
        };
        let has_plain_separators = matches!(world.value("IFS"), Value::Inherited)
            || self.variable("IFS", world).is_none_or(|ifs| ifs.raw().trim().is_empty());
        let Some(lines) = lines
            .filter(is_plain)
            .filter(|_| has_plain_separators && self.spend_on(lines.unwrap_or_default(), builtin.span))
        else {
            let mut world = world.with_status(Status::Either);
            for name in names.iter().copied().chain(array).chain(default.into_iter().filter(|_| names.is_empty())) {
                self.assign_named(name, blurred, &mut world);
            }
            return include(out, world);
        };
        let last_unended = lines
            .lines()
            .last()
            .filter(|_| !lines.ends_with('\n') || given.len() > 1)
            .map(|line| (line, Status::Failure));
        for (line, status) in lines
            .lines()
            .map(|line| (line, Status::Success))
            .chain([("", Status::Failure)])
            .chain(last_unended.filter(|(line, _)| Text::new(line).is_known()))
        {
            let mut world = world.with_status(status);
            names.iter().for_each(|name| self.assign_named(*name, Text::new(line), &mut world));
            include(out, world);
        }
    }
}
