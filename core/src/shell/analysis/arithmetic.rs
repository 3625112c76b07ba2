//! Arithmetic. bash evaluates a variable's value as an expression in turn, and a subscript there can run commands.

use super::{Analysis, bindings::Value, world::World};
use crate::{
    Span,
    fact::Unknown,
    shell::syntax::{
        self,
        tree::{Content, Part, Word},
    },
    text::{Arg, Hole, Text},
};

/// How many variables deep an expression is followed.
const LONGEST_CHAIN: u32 = 4;

fn is_assignment_operator(after: &str) -> bool {
    let operator = after.trim_start_matches(['+', '-', '*', '/', '%', '&', '|', '^']);
    let operator = operator.strip_prefix("<<").or_else(|| operator.strip_prefix(">>")).unwrap_or(operator);
    after.starts_with("++") || after.starts_with("--") || (operator.starts_with('=') && !operator.starts_with("=="))
}

impl<'a> Analysis<'a> {
    pub(super) fn evaluate_parts(&mut self, parts: &'a [Part<'a>], span: Span, world: &mut World<'a>) {
        let expression = self.expand_text(parts, span, world);
        self.evaluate(expression, span, world);
    }

    pub(super) fn evaluate(&mut self, expression: Text<'a>, span: Span, world: &mut World<'a>) {
        self.evaluate_at(expression, 0, span, world);
    }

    pub(super) fn evaluate_subscript(&mut self, array: &str, index: Text<'a>, span: Span, world: &mut World<'a>) {
        // A key is not arithmetic, but the declaration that makes it a key may not have run.
        if !self.is_associative(array) || !index.is_known() || index.raw().contains(['$', '`', '=']) {
            self.evaluate(index, span, world);
        }
    }

    #[inline(never)]
    fn evaluate_at(&mut self, expression: Text<'a>, chain: u32, span: Span, world: &mut World<'a>) {
        let raw = expression.raw();
        if expression.is_number() || !self.spend(1 + raw.len() / 8, span) {
            return;
        }
        let is_harmless = |hole| matches!(hole, Hole::Number | Hole::Inherited | Hole::Credential);
        if chain > LONGEST_CHAIN || !expression.holes().all(is_harmless) || raw.contains(['$', '`']) {
            self.unknown(Unknown::Value, span);
            return self.run_expansions(expression, span, world);
        }
        let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '#' | '@') || Hole::of(c).is_some();
        let mut rest = raw;
        while let Some((before, from)) = rest.find(is_word).and_then(|start| rest.split_at_checked(start)) {
            let name;
            (name, rest) = from.find(|c| !is_word(c)).and_then(|end| from.split_at_checked(end)).unwrap_or((from, ""));
            if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
                continue;
            } else if !name.is_ascii() {
                return self.unknown(Unknown::Value, span);
            }
            let after = rest.trim_start();
            let is_plain_store = after.starts_with('=') && !after.starts_with("==");
            if !is_plain_store {
                self.evaluate_variable(name, chain, span, world);
            }
            let is_stepped = before.trim_end().ends_with("++") || before.trim_end().ends_with("--");
            if is_stepped || is_assignment_operator(after) || (after.starts_with('[') && raw.contains(['=', '+', '-']))
            {
                // The store may be skipped, or cut short by an error.
                let old =
                    self.variable(name, world).filter(|old| !old.raw().is_empty() && *old != Hole::Inherited.text());
                let is_list = matches!(world.value(name), Value::List(_));
                let new = old.map_or(Hole::Number.text(), |old| {
                    if is_list { old.blurred() } else { old.either(Hole::Number.text()) }
                });
                self.assign(name, new, span, world);
            }
        }
    }

    fn evaluate_variable(&mut self, name: &'a str, chain: u32, span: Span, world: &mut World<'a>) {
        let single = [Arg::new(self.variable(name, world).unwrap_or_default(), span)];
        let values = if let Value::List(items) = world.value(name) { items } else { single.as_slice() };
        for value in values {
            self.spend(1, span);
            self.reveal(name, value.text, span);
            self.evaluate_at(value.text, chain + 1, span, world);
        }
    }

    /// Judges the substitutions in a value that bash expands a second time.
    pub(super) fn run_expansions(&mut self, text: Text<'a>, span: Span, world: &mut World<'a>) {
        let Some(code) = text.as_code(self.arena) else { return };
        self.nested(span, |this| {
            match syntax::parse_expansions(this.arena, code, this.origin(code, span), this.depth) {
                Ok(parts) => _ = this.expand_text(parts, span, world),
                Err(error) => this.report(error, span),
            }
        });
    }

    /// `[[ ... ]]`.
    #[inline(never)]
    pub(super) fn run_conditional(&mut self, words: &'a [Word<'a>], world: &mut World<'a>) {
        let literal = |index: usize| match words.get(index).map(|word| word.content) {
            Some(Content::Literal(text)) => text,
            _ => "",
        };
        let compares = |index| matches!(literal(index), "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge");
        let start = world.names;
        for (index, word) in words.iter().enumerate() {
            let previous = index.wrapping_sub(1);
            self.discreet = matches!(literal(previous), "-n" | "-z");
            let text = self.expand_whole(word, world);
            self.discreet = false;
            if compares(previous) || compares(index + 1) {
                self.evaluate(text, word.span, world);
            } else if matches!(literal(previous), "-v" | "-R") {
                self.variable_named(text, word.span, world);
            }
        }
        // `&&` and `||` may skip a word that assigns.
        world.names = start.either(self.arena, world.names);
    }
}
