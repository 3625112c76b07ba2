//! `echo`, `printf`, `pwd` and `test`, which exist both as builtins and as programs.

use alloc::string::String;

use super::{
    Analysis,
    world::{Stream, World},
};
use crate::{
    fact::Unknown,
    text::{Arg, Hole, Text},
};

/// Longer formatted output counts as unknown.
const LONGEST_FORMATTED: usize = 1 << 16;

/// Decodes the escapes that every `echo -e` and `printf` agree on.
fn unescape(text: &str) -> Option<String> {
    let mut plain = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        plain.push(match if c == '\\' { chars.next()? } else { '\0' } {
            '\0' => c,
            'n' => '\n',
            't' => '\t',
            '\\' => '\\',
            _ => return None,
        });
    }
    Some(plain)
}

fn format(template: &str, args: &[Arg<'_>]) -> Option<String> {
    let template = unescape(template)?;
    let mut output = String::new();
    let mut values = args.iter().map(|arg| arg.text.raw());
    loop {
        let left = values.len();
        let mut chars = template.chars();
        while let Some(c) = chars.next() {
            match if c == '%' { chars.next()? } else { '\0' } {
                '\0' => output.push(c),
                '%' => output.push('%'),
                's' => output.push_str(values.next().unwrap_or_default()),
                'd' => output.push_str(values.next().map_or("0", |_| Hole::Number.raw())),
                '0' => {
                    chars = chars.as_str().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('d')?.chars();
                    values.next();
                    output.push_str(Hole::Number.raw());
                }
                _ => return None,
            }
        }
        if values.len() == 0 || values.len() == left || output.len() > LONGEST_FORMATTED {
            return (output.len() <= LONGEST_FORMATTED).then_some(output);
        }
    }
}

impl<'a> Analysis<'a> {
    /// Returns whether `name` is one of them.
    pub(super) fn run_printer(&mut self, name: Arg<'a>, args: &[Arg<'a>], world: &mut World<'a>) -> bool {
        let output = match name.text.raw() {
            ":" | "true" | "false" => return true,
            "echo" if !self.capturing => return true,
            "echo" => self.echo(args),
            "printf" => self.printf(args, world),
            "pwd" if args.is_empty() || self.view.is_blank() => Stream::Text(self.concat(&[world.cwd.raw(), "\n"])),
            "pwd" => match self.view.resolve(world.cwd.raw(), true).as_deref() {
                Some([physical]) => Stream::Text(self.concat(&[physical, "\n"])),
                _ => Stream::unknown(),
            },
            "test" | "[" => {
                self.test(args, world);
                return true;
            }
            _ => return false,
        };
        self.print(world, output);
        true
    }

    fn blurred_words(args: &[Arg<'a>]) -> Stream<'a> {
        Stream::Text(Text::blurred_words(args))
    }

    fn echo(&mut self, args: &[Arg<'a>]) -> Stream<'a> {
        let is_option = |arg: &&Arg<'a>| {
            arg.text
                .raw()
                .strip_prefix('-')
                .is_some_and(|letters| !letters.is_empty() && letters.chars().all(|c| "neE".contains(c)))
        };
        let (options, words) = args.split_at(args.iter().take_while(is_option).count());
        let has = |letter: char| options.iter().any(|option| option.text.raw().contains(letter));
        let text = self.concat(&[Text::of_words(self.arena, words).raw(), if has('n') { "" } else { "\n" }]);
        // sh and zsh decode backslashes unasked, and bash does not.
        match (words, text.raw().contains('\\')) {
            ([only], false) if only.many && !text.is_opaque() => Stream::Lines(text),
            _ if words.iter().any(|word| word.many) => Self::blurred_words(words),
            (_, false) => Stream::Text(text),
            (_, true) if has('e') && !has('E') => {
                unescape(text.raw()).map_or(Self::blurred_words(words), |plain| Stream::Text(self.concat(&[&plain])))
            }
            _ => Self::blurred_words(words),
        }
    }

    fn printf(&mut self, args: &[Arg<'a>], world: &mut World<'a>) -> Stream<'a> {
        let (options, operands) = super::declarations::options(args, "v");
        let Some((template, values)) = operands.split_first() else { return Stream::Empty };
        // A format from elsewhere could be `-v` with a subscript, or store through `%n`.
        let stores = template.text.raw().split('%').skip(1).any(|rest| {
            rest.trim_start_matches(|c: char| !c.is_alphabetic() && c != ' ' && c != '\\' || "hlLjzt".contains(c))
                .starts_with('n')
        });
        if !values.is_empty() && (stores || template.text.has(Hole::Unknown)) {
            self.unknown(Unknown::Value, template.span);
        }
        let target = options.iter().rev().find_map(|(_, name)| *name);
        if target.is_none() && !self.capturing {
            return Stream::Empty;
        }
        let is_list = values.iter().any(|value| value.many);
        let text =
            template.text.known().and_then(|template| format(template, values)).map(|text| self.concat(&[&text]));
        let output = match text.filter(|text| self.spend_on(text.raw(), template.span)) {
            Some(text) if !is_list => Stream::Text(text),
            Some(text) if template.text.raw() == "%s\\n" && !text.is_opaque() => Stream::Lines(text),
            _ => Self::blurred_words(operands),
        };
        let Some(name) = target else { return output };
        self.assign_named(name, if let Stream::Text(text) = output { text } else { output.blurred() }, world);
        Stream::Empty
    }

    /// `-v` takes a variable's name, whose subscript can run commands.
    fn test(&mut self, args: &[Arg<'a>], world: &mut World<'a>) {
        let is_foreign = |arg: &Arg<'a>| arg.text.has(Hole::Unknown) || arg.text.has(Hole::Download);
        for (arg, next) in args.iter().zip(args.iter().skip(1).map(Some).chain([None])) {
            if arg.many && is_foreign(arg) {
                self.unknown(Unknown::Value, arg.span);
            }
            let may_be_name = |next: &&Arg<'a>| is_foreign(next) || next.text.raw().contains('[');
            if let Some(name) =
                next.filter(may_be_name).filter(|_| matches!(arg.text.raw(), "-v" | "-R") || is_foreign(arg))
            {
                self.variable_named(name.text, name.span, world);
            }
        }
    }
}
