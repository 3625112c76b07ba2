//! `$name` and `${name...}`.

use alloc::vec::Vec;

use super::{Analysis, bindings::Value, environment, expand::Fields, world::World};
use crate::{
    Span,
    fact::{Kind, Unknown},
    paths::glob,
    shell::syntax::tree::{Fallback, Operation, Parameter, Part},
    text::{Arg, Hole, Text},
};

/// Trimming tries every cut, so it is followed only for values up to this long.
const LONGEST_TRIMMED: usize = 512;

impl<'a> Analysis<'a> {
    /// The value of `$name`; `None` if it is known to be unset.
    pub(super) fn variable(&self, name: &'a str, world: &World<'a>) -> Option<Text<'a>> {
        if let Some(hole) = environment::set_by_shell(name) {
            return Some(hole.text());
        }
        if let Some(index) = name.parse::<usize>().ok().and_then(|position| position.checked_sub(1)) {
            return element(world.value("@"), index);
        }
        match world.value(name) {
            Value::Inherited => Some(self.inherited(name, world)),
            value => element(value, 0),
        }
    }

    pub(super) fn reveal(&mut self, name: &'a str, value: Text<'a>, span: Span) {
        if (!self.discreet || self.traces) && value.has(Hole::Credential) {
            self.note(Kind::PrintVariable, Text::new(name), span);
        }
    }

    pub(super) fn expand_parameter(
        &mut self,
        parameter: &'a Parameter<'a>,
        quoted: bool,
        fields: &mut Fields<'a>,
        world: &mut World<'a>,
    ) {
        let span = fields.span;
        let every = match (parameter.name, parameter.subscript) {
            (all @ ("@" | "*"), _) => Some(("@", all)),
            (name, Some([Part::Bare(all @ ("@" | "*"))])) => Some((name, *all)),
            _ => None,
        };
        if let (Some((name, all)), Operation::Value, false) = (every, parameter.operation, parameter.indirect) {
            return self.expand_all(name, all == "*" && quoted, quoted, fields, world);
        }
        let mut value = Some(Hole::Unknown.text());
        self.nested(span, |this| {
            value = match every {
                Some((name, _)) => Some(this.variable(name, world).unwrap_or_default().blurred()),
                None => this.look_up(parameter, span, world),
            };
            value = this.operate(parameter, value, quoted, fields, world);
        });
        if let Some(value) = value {
            self.reveal(parameter.name, value, span);
            // Even in quotes, a list that we lost track of is several words.
            self.add_value(value, quoted && every.is_none(), fields, world);
        }
    }

    #[inline(never)]
    fn expand_all(&mut self, name: &'a str, joined: bool, quoted: bool, fields: &mut Fields<'a>, world: &World<'a>) {
        let span = fields.span;
        let unknown = [Arg { text: self.variable(name, world).unwrap_or_default().blurred(), span, many: true }];
        let items = match world.value(name) {
            Value::List(items) => items,
            Value::Unset => &[],
            _ => unknown.as_slice(),
        };
        items.iter().for_each(|item| self.reveal(name, item.text, span));
        if !joined {
            return self.add_list(items, quoted, fields, world);
        }
        let is_plain = world.value("IFS") == Value::Inherited;
        for (index, item) in items.iter().enumerate() {
            self.spend(1, span);
            self.add_value(Text::new(if index == 0 { "" } else { " " }), true, fields, world);
            self.add_value(if is_plain && !item.many { item.text } else { item.text.blurred() }, true, fields, world);
        }
    }

    #[inline(never)]
    fn look_up(&mut self, parameter: &'a Parameter<'a>, span: Span, world: &mut World<'a>) -> Option<Text<'a>> {
        let mut value = self.variable(parameter.name, world);
        if let Some(subscript) = parameter.subscript {
            let index = self.expand_text(subscript, span, world);
            self.evaluate_subscript(parameter.name, index, span, world);
            value = match (world.value(parameter.name), index.raw().parse()) {
                (list @ Value::List(_), Ok(index)) if !subscript.is_empty() && !self.is_associative(parameter.name) => {
                    element(list, index)
                }
                (Value::List(items), _) => Some(
                    items
                        .iter()
                        .map(|item| item.text)
                        .reduce(Text::either)
                        .map_or(Hole::Unknown.text(), |any| if any.is_number() { any } else { any.blurred() }),
                ),
                _ => value.map(|value| if value == Hole::Number.text() { value } else { value.blurred() }),
            };
        }
        if !parameter.indirect || matches!(parameter.operation, Operation::Names) {
            return value;
        }
        match self.variable_named(value.unwrap_or_default(), span, world) {
            Some((name, false)) => self.variable(name, world),
            Some((name, true)) => self.variable(name, world).map(Text::blurred),
            None => Some(Hole::Unknown.text()),
        }
    }

    /// Applies the operator. Returns the result, unless it has been added to `fields` already.
    fn operate(
        &mut self,
        parameter: &'a Parameter<'a>,
        value: Option<Text<'a>>,
        quoted: bool,
        fields: &mut Fields<'a>,
        world: &mut World<'a>,
    ) -> Option<Text<'a>> {
        let (span, text) = (fields.span, value.unwrap_or_default());
        match parameter.operation {
            Operation::Value => Some(text),
            Operation::Length => Some(Hole::Number.text()),
            Operation::Names if parameter.subscript.is_some() && !self.is_associative(parameter.name) => {
                Some(Hole::Number.text())
            }
            Operation::Names => Some(Hole::Unknown.text()),
            Operation::Fallback { kind, or_empty, word } => {
                let mut tried = *world;
                let word = self.expand_text(word, span, &mut tried);
                world.names = world.names.either(self.arena, tried.names);
                Some(self.fall_back(
                    parameter,
                    kind,
                    or_empty,
                    value,
                    word,
                    quoted || !word.raw().contains([' ', '\t', '\n', '*', '?', '[']),
                    span,
                    world,
                ))
            }
            operation => Some(self.transform(operation, text, span, world)),
        }
    }

    #[inline(never)]
    #[expect(clippy::too_many_arguments, reason = "they are the pieces of one `${name:-word}`")]
    fn fall_back(
        &mut self,
        parameter: &Parameter<'a>,
        kind: Fallback,
        or_empty: bool,
        value: Option<Text<'a>>,
        word: Text<'a>,
        is_one_word: bool,
        span: Span,
        world: &mut World<'a>,
    ) -> Text<'a> {
        let name = parameter.name;
        let text = value.unwrap_or_default();
        let is_missing = value.is_none() || (or_empty && text.raw().is_empty());
        let is_sure = is_missing || !text.is_opaque();
        // We no longer know which of its characters were quoted.
        let word = if is_one_word { word } else { word.blurred() };
        let result = match kind {
            Fallback::Fail => text,
            Fallback::Alternative if is_missing => Text::default(),
            Fallback::Alternative if is_sure => word,
            Fallback::Alternative => word.blurred(),
            _ if is_missing => word,
            _ if is_sure => text,
            // Wherever TMPDIR points, it is a temporary folder like the fallback.
            _ if name == "TMPDIR" && text == Hole::Inherited.text() && word.raw().trim_end_matches('/') == "/tmp" => {
                word
            }
            _ if text == Hole::Inherited.text() && (word.is_number() || word.raw().is_empty()) => text,
            _ => text.blurred().either(word.blurred()),
        };
        if kind == Fallback::Assign && result != text {
            if parameter.indirect {
                self.unknown(Unknown::Value, span);
            }
            self.assign(name, if parameter.subscript.is_some() { result.blurred() } else { result }, span, world);
        }
        result
    }

    #[inline(never)]
    fn transform(&mut self, operation: Operation<'a>, text: Text<'a>, span: Span, world: &mut World<'a>) -> Text<'a> {
        let result = match operation {
            Operation::Trim { suffix, longest, pattern } => {
                let pattern = self.expand_pattern(pattern, span, world);
                self.spend(text.raw().len().min(LONGEST_TRIMMED) * (1 + pattern.raw().len() / 16) / 8, span);
                trim(text, pattern, suffix, longest)
            }
            Operation::Replace { all, pattern, replacement } => {
                let (pattern, with) =
                    (self.expand_pattern(pattern, span, world), self.expand_text(replacement, span, world));
                let is_plain = !pattern.raw().is_empty()
                    && !pattern.raw().starts_with(['#', '%'])
                    && !with.raw().contains(['&', '~', '\\']);
                let is_small = text.raw().len().max(with.raw().len()) <= LONGEST_TRIMMED;
                match (text.known(), pattern.known(), with.known()) {
                    (Some(text), Some(pattern), Some(with)) if is_plain && is_small => {
                        Some(self.concat(&[&text.replacen(pattern, with, if all { usize::MAX } else { 1 })]))
                    }
                    _ => Some(text.blurred().either(with.blurred())),
                }
            }
            Operation::Slice(parts) => {
                self.evaluate_parts(parts, span, world);
                let is_start = matches!(parts, [Part::Bare(range) | Part::Quoted(range)] if range.starts_with("0:"));
                Some(text).filter(|text| is_start && *text == Hole::Name.text())
            }
            Operation::ChangeCase(parts) => {
                self.expand_text(parts, span, world);
                None
            }
            Operation::Transform(b'P') => {
                self.unreadable("a value expanded as a prompt", span);
                self.run_expansions(text, span, world);
                None
            }
            _ => None,
        };
        result.unwrap_or(text.blurred())
    }

    /// Expands a pattern, in which only unquoted wildcards are live.
    fn expand_pattern(&mut self, parts: &'a [Part<'a>], span: Span, world: &mut World<'a>) -> Text<'a> {
        let mut pieces = Vec::new();
        for part in parts {
            let text = self.expand_text(core::slice::from_ref(part), span, world);
            let is_quoted = matches!(
                part,
                Part::Quoted(_) | Part::Parameter { quoted: true, .. } | Part::Command { quoted: true, .. }
            );
            // Bracket expressions are matched loosely, which would make a wrong cut look certain.
            let is_exact = text.is_known() && (is_quoted || !text.raw().contains(['[', '(']));
            pieces.push(
                if !is_exact {
                    text.blurred()
                } else if is_quoted {
                    text
                } else {
                    glob::compile(self.arena, text)
                }
                .raw(),
            );
        }
        self.concat(&pieces)
    }
}

fn element(value: Value<'_>, index: usize) -> Option<Text<'_>> {
    match value {
        Value::Unset => None,
        Value::Scalar(text) if index == 0 => Some(text),
        Value::Scalar(text) => Some(text.blurred()),
        Value::List(items) => match items.iter().take(index.saturating_add(1)).position(|item| item.many) {
            None => items.get(index).map(|item| item.text),
            Some(_) => Some(Text::blurred_words(items)),
        },
        Value::Inherited | Value::Function(_) => Some(Hole::Unknown.text()),
    }
}

/// `${text#pattern}` and its kin, if the cut does not depend on what a hole stands for.
fn trim<'a>(text: Text<'a>, pattern: Text<'_>, suffix: bool, longest: bool) -> Option<Text<'a>> {
    let raw = text.raw();
    if text.is_opaque() || pattern.is_opaque() || raw.len() > LONGEST_TRIMMED {
        return None;
    }
    let cuts = (0..=raw.len()).filter_map(|at| raw.split_at_checked(at));
    let mut cuts = cuts.map(|(start, end)| if suffix { (end, start) } else { (start, end) });
    let is_match = |(removed, _): &(&str, &str)| glob::matches(pattern.raw(), removed, |a, b| a == b);
    let cut = if suffix == longest { cuts.find(is_match) } else { cuts.rfind(is_match) };
    let Some((removed, kept)) = cut else { return Some(text).filter(|text| text.is_known()) };
    let is_by_slash = pattern.raw().trim_matches(|c| Hole::of(c) == Some(Hole::AnyName)) == "/";
    let undecided = Text::new(if longest { kept } else { removed });
    let is_sure = undecided.is_known()
        || !pattern.is_pattern()
        || (is_by_slash && undecided.holes().all(|hole| !hole.is_tree() && hole != Hole::Name));
    is_sure.then_some(Text::new(kept))
}
