//! Assignments, and the builtins that set variables.

use alloc::vec::Vec;

use super::{
    Analysis,
    bindings::{Binding, Key, Value},
    world::World,
};
use crate::{
    Span,
    fact::{Kind, Unknown},
    shell::syntax::{
        is_name,
        tree::{Assignment, Content, Part, Word},
    },
    text::{Arg, Hole, Text},
};

/// What a declaration does to later assignments. It is kept for the whole command, since it may hold in any world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    Integer,
    Associative,
    /// Read-only, or changes case: an assignment may not store what it says.
    Altering,
}

/// Splits a builtin's arguments into its option letters, the values of those in `valued`, and its operands.
pub fn options<'w, 'a>(mut args: &'w [Arg<'a>], valued: &str) -> (Vec<(char, Option<Arg<'a>>)>, &'w [Arg<'a>]) {
    let mut given = Vec::new();
    while let Some((word, letters, rest)) =
        args.split_first().and_then(|(word, rest)| Some((word, word.text.raw().strip_prefix('-')?, rest)))
    {
        if letters.is_empty() {
            break;
        }
        args = rest;
        if letters == "-" {
            break;
        }
        for (at, letter) in letters.char_indices() {
            let attached =
                letters.get(at + letter.len_utf8()..).filter(|rest| !rest.is_empty()).map(|rest| word.with(rest));
            if valued.contains(letter) {
                given.push((letter, attached.or_else(|| args.split_off_first().copied())));
                break;
            }
            given.push((letter, None));
        }
    }
    (given, args)
}

impl<'a> Analysis<'a> {
    pub(super) fn is_associative(&self, name: &str) -> bool {
        self.attributes.get(name) == Some(&Attribute::Associative)
    }

    pub(super) fn assign(&mut self, name: &'a str, mut value: Text<'a>, span: Span, world: &mut World<'a>) {
        self.check_setting(name, value, span, world);
        let is_integer =
            matches!(name, "RANDOM" | "SRANDOM" | "OPTIND" | "HISTCMD" | "SECONDS" | "BASHPID" | "MAILCHECK");
        match self.attributes.get(name).or(is_integer.then_some(&Attribute::Integer)) {
            Some(Attribute::Integer) if !value.is_number() => {
                self.nested(span, |this| this.evaluate(value, span, world));
                value = if value.is_opaque() { value } else { Hole::Inherited.text() };
            }
            Some(Attribute::Integer) => value = Hole::Number.text(),
            Some(Attribute::Altering) => value = value.blurred(),
            _ => {}
        }
        // It replaces only the first element of an array.
        let value = match world.value(name) {
            list @ Value::List(_) => list.either(Value::Scalar(value)),
            _ => Value::Scalar(value),
        };
        world.bind(self.arena, name, value);
    }

    /// Checks text that bash takes as a variable's name. Returns the name, and whether a subscript followed it.
    pub(super) fn variable_named(
        &mut self,
        text: Text<'a>,
        span: Span,
        world: &mut World<'a>,
    ) -> Option<(&'a str, bool)> {
        let (name, subscript) =
            text.raw().split_once('[').map_or((text.raw(), None), |(name, rest)| (name, Some(rest)));
        if let Some(subscript) = subscript {
            self.evaluate_subscript(name, Text::new(subscript), span, world);
        }
        if !Text::new(name).is_known() {
            self.unknown(Unknown::Value, span);
            return None;
        }
        Some((name, subscript.is_some()))
    }

    pub(super) fn assign_named(&mut self, name: Arg<'a>, value: Text<'a>, world: &mut World<'a>) {
        if let Some((variable, is_element)) = self.variable_named(name.text, name.span, world) {
            self.assign(variable, if is_element { value.blurred() } else { value }, name.span, world);
        }
    }

    pub(super) fn run_assignment(&mut self, assignment: &'a Assignment<'a>, world: &mut World<'a>) {
        let &Assignment { name, subscript, append, value, span } = assignment;
        if let Content::Parts([Part::Array(words)]) = value.content {
            return self.assign_array(name, words, append, span, world);
        }
        let discreet = core::mem::replace(&mut self.discreet, true);
        let mut text = self.expand_whole(&value, world);
        self.discreet = discreet;
        if append {
            text = self.concat(&[self.variable(name, world).unwrap_or_default().raw(), text.raw()]);
            self.spend_on(text.raw(), span);
        }
        if let Some(subscript) = subscript {
            let index = self.expand_text(subscript, span, world);
            self.evaluate_subscript(name, index, span, world);
            text = text.blurred().either(self.variable(name, world).unwrap_or_default().blurred());
        }
        self.assign(name, text, span, world);
    }

    /// The elements of `(...)`, or `None` if some have subscripts.
    pub(super) fn expand_array(&mut self, words: &'a [Word<'a>], world: &mut World<'a>) -> Option<&'a [Arg<'a>]> {
        let has_key = |word: &&Word<'a>| match word.content {
            Content::Parts([Part::Bare(start), ..]) => start.starts_with('['),
            _ => false,
        };
        for word in words.iter().filter(has_key) {
            let text = self.expand_whole(word, world).raw();
            let key = text.rsplit_once("]=").or_else(|| text.rsplit_once("]+=")).map_or(text, |(key, _)| key);
            self.evaluate(Text::new(key), word.span, world);
        }
        let plain: Vec<_> = words.iter().filter(|word| !has_key(word)).copied().collect();
        let items = self.expand_words(&plain, world);
        (plain.len() == words.len()).then_some(items)
    }

    #[inline(never)]
    fn assign_array(&mut self, name: &'a str, words: &'a [Word<'a>], append: bool, span: Span, world: &mut World<'a>) {
        let items = self.expand_array(words, world);
        let earlier = match world.value(name) {
            Value::List(earlier) if append => Some(earlier),
            Value::Inherited | Value::Scalar(_) if append => None,
            _ => Some([].as_slice()),
        };
        self.assign(name, items.and_then(<[_]>::first).map_or(Hole::Unknown.text(), |first| first.text), span, world);
        let value = match (earlier, items) {
            (Some(earlier), Some(items)) if !self.attributes.contains_key(name) && self.spend(earlier.len(), span) => {
                Value::List(self.arena.alloc_slice_copy(&[earlier, items].concat()))
            }
            _ => Value::Scalar(Hole::Unknown.text()),
        };
        if self.attributes.get(name) == Some(&Attribute::Integer) {
            self.unknown(Unknown::Value, span);
        }
        world.bind(self.arena, name, value);
    }

    /// Expands the words of `export` or `declare`, where those that look like assignments are not split.
    pub(super) fn expand_declaration(
        &mut self,
        words: &'a [Word<'a>],
        world: &mut World<'a>,
    ) -> bumpalo::collections::Vec<'a, Arg<'a>> {
        let mut args = bumpalo::collections::Vec::with_capacity_in(words.len(), self.arena);
        for word in words {
            let name = match word.content {
                Content::Parts([Part::Bare(start), ..]) => start.split_once('=').map(|(name, _)| name),
                _ => None,
            };
            match (name.filter(|name| is_name(name.trim_end_matches('+'))), word.content) {
                (Some(name), Content::Parts([_, Part::Array(items)])) if is_name(name) => {
                    let elements =
                        self.expand_array(items, world).map_or(Value::Scalar(Hole::Unknown.text()), Value::List);
                    // Held until the builtin has made the name local.
                    world.names.set(self.arena, Key::Shadowed(0, name), Binding::of(elements));
                    args.push(Arg::new(self.concat(&[name, "=", Hole::Listing.raw()]), word.span));
                }
                (Some(_), _) => {
                    self.discreet = true;
                    args.push(Arg::new(self.expand_whole(word, world), word.span));
                    self.discreet = false;
                }
                (None, _) => args.extend(self.expand_words(core::slice::from_ref(word), world)),
            }
        }
        args
    }

    /// `export`, `declare`, `typeset`, `local` and `readonly`.
    #[inline(never)]
    pub(super) fn declare(&mut self, builtin: Arg<'a>, args: &[Arg<'a>], world: &mut World<'a>) {
        let (given, operands) = options(args, "");
        let has = |letters: &str| given.iter().any(|(letter, _)| letters.contains(*letter));
        let command = builtin.text.raw();
        if has("fF") && command != "export" {
            return;
        } else if operands.is_empty() && command != "local" {
            return self.mark(Kind::PrintEnvironment, builtin.span);
        } else if has("p") && command != "export" && command != "readonly" {
            return operands.iter().for_each(|name| self.print_variable(*name, world));
        } else if given.iter().any(|(letter, _)| !"aAgilprtux".contains(*letter))
            || operands.iter().any(|word| word.text.raw().starts_with('+'))
        {
            self.unreadable(
                "a declaration that links, exports or hides names in a way that we do not follow",
                builtin.span,
            );
        }
        let is_local = !self.calls.is_empty() && !has("g") && !matches!(command, "export" | "readonly");
        for operand in operands {
            let (target, value) = operand
                .text
                .raw()
                .split_once('=')
                .map_or((operand.text.raw(), None), |(name, value)| (name, Some(value)));
            let (target, appends) = target.strip_suffix('+').map_or((target, false), |name| (name, true));
            let Some((name, is_element)) = self.variable_named(Text::new(target), operand.span, world) else {
                continue;
            };
            let mut declared = *world;
            if is_local {
                self.make_local(name, &mut declared);
            }
            for (letters, attribute) in
                [("A", Attribute::Associative), ("lu", Attribute::Altering), ("i", Attribute::Integer)]
            {
                if has(letters) && self.attributes.get(name) != Some(&Attribute::Integer) {
                    self.attributes.insert(name, attribute);
                }
            }
            if let Some(value) = value.map(Text::new) {
                self.declare_value(
                    name,
                    *operand,
                    if is_element || appends { value.blurred() } else { value },
                    has("aA"),
                    &mut declared,
                );
            }
            if has("r") || command == "readonly" {
                self.attributes.entry(name).or_insert(Attribute::Altering);
            }
            let binding = declared.names.get(Key::Variable(name));
            declared.names.set(
                self.arena,
                Key::Variable(name),
                Binding { exported: binding.exported || has("x") || command == "export", ..binding },
            );
            // `local` outside a function fails, and `-g` may set a variable that a local one hides.
            let may_not_apply =
                (command == "local" && self.calls.is_empty()) || (has("g") && self.locals.contains(&name));
            world.names = if may_not_apply { world.names.either(self.arena, declared.names) } else { declared.names };
        }
    }

    fn declare_value(
        &mut self,
        name: &'a str,
        operand: Arg<'a>,
        value: Text<'a>,
        is_array: bool,
        world: &mut World<'a>,
    ) {
        if value == Hole::Listing.text() {
            self.assign(name, value.blurred(), operand.span, world);
            if !self.attributes.contains_key(name) {
                world.bind(self.arena, name, world.names.get(Key::Shadowed(0, name)).value);
            }
            return;
        }
        // For an array, bash parses and expands a quoted `(...)`.
        let may_be_array = is_array || matches!(world.value(name), Value::List(_));
        if (value.raw().starts_with('(') && value.raw().contains(['$', '`', '<', '>']))
            || (may_be_array && (value.is_opaque() || value.raw().starts_with('(')))
        {
            self.unknown(Unknown::Value, operand.span);
            self.run_expansions(value, operand.span, world);
        }
        self.assign(name, value, operand.span, world);
    }

    pub(super) fn print_variable(&mut self, name: Arg<'a>, world: &World<'a>) {
        match name.text.known() {
            Some(known) => self.reveal(known, self.variable(known, world).unwrap_or_default(), name.span),
            None => self.mark(Kind::PrintEnvironment, name.span),
        }
    }

    pub(super) fn unset(&mut self, args: &[Arg<'a>], world: &mut World<'a>) {
        let (given, names) = options(args, "");
        for word in names {
            let Some((name, is_element)) = self.variable_named(word.text, word.span, world) else { continue };
            if given.iter().any(|(letter, _)| *letter == 'f') {
                world.names.set(self.arena, Key::Function(name), Binding::of(Value::Inherited));
                continue;
            }
            // With no PATH, bash looks in the working folder.
            if name == "PATH" {
                self.check_setting(name, Text::default(), word.span, world);
            }
            if given.is_empty() && world.names.get(Key::Function(name)).value != Value::Inherited {
                world.names.set(self.arena, Key::Function(name), Binding::of(Value::Unset));
            }
            // It may fail, or uncover the variable that a local one hid.
            let is_sure = !is_element
                && !self.attributes.contains_key(name)
                && self.calls.is_empty()
                && given.iter().all(|(letter, _)| *letter == 'v');
            let value = if is_sure {
                Value::Unset
            } else {
                Value::Scalar(self.variable(name, world).unwrap_or_default().blurred())
            };
            world.names.set(self.arena, Key::Variable(name), Binding::of(value));
        }
    }
}
