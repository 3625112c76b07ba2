//! Reads one flag, or a bundle of them, with its values.

use bumpalo::{Bump, collections::Vec};

use super::{Arity, Behaviour, Call, Doubt, Flag, Modifier, Role, call::Words};
use crate::{
    scan,
    text::{Arg, Hole},
};

impl<'a> Call<'a> {
    /// tar's old style: each letter that needs a value takes the next word.
    pub(super) fn sort_bundle_without_dash(&mut self, words: &mut Words<'_, 'a>) {
        let Some(word) = words.as_slice().first().filter(|word| !word.text.raw().starts_with('-')) else { return };
        let letters = word.text.raw().bytes();
        if letters.clone().all(|letter| self.program.flag(&[b'-', letter]).is_some()) {
            words.next();
            for (arity, behaviour, name) in
                letters.filter_map(|letter| self.program.flag(&[b'-', letter])).collect::<alloc::vec::Vec<_>>()
            {
                let value = if arity == Arity::One { words.next().copied() } else { None };
                self.add_valued(Flag { name, behaviour, value, span: word.span, position: 0 }, *word);
            }
        }
    }

    pub(super) fn sort_key(&mut self, word: Arg<'a>) -> bool {
        let raw = word.text.raw();
        let end = if raw.starts_with('+') { Some(0) } else { raw.find('=') };
        let Some((key, value)) = end.and_then(|at| raw.split_at_checked(at + 1)) else { return false };
        let Some((_, behaviour, name)) = self.program.flag(key.as_bytes()) else { return false };
        self.doubt_hidden_flags(word, false);
        self.add_valued(Flag { name, behaviour, value: Some(word.with(value)), span: word.span, position: 0 }, word);
        true
    }

    pub(super) fn sort_flag(&mut self, arena: &'a Bump, word: Arg<'a>, words: &mut Words<'_, 'a>) {
        let raw = word.text.raw();
        self.doubt_hidden_flags(word, false);
        let is_long = raw.starts_with("--");
        if is_long || self.program.entry.has_single_dash_words {
            let (name, attached) = scan::split_once(raw, b'=').map_or((raw, None), |(name, rest)| (name, Some(rest)));
            match self.program.flag(name.as_bytes()) {
                // `--dry-run=false` must not pass for `--dry-run`.
                Some((Arity::None, behaviour, _)) if attached.is_some() && *behaviour != Behaviour::default() => {
                    return self.doubts.push((Doubt::Flag, word));
                }
                Some(found) => return self.take_value(arena, found, word, attached, words),
                None if is_long || self.has(Modifier::Unbundled) => return self.doubts.push((Doubt::Flag, word)),
                None => {}
            }
        }
        for (at, letter) in raw.bytes().enumerate().skip(1) {
            let is_number = || letter.is_ascii_digit() || raw.get(at..) == Some(Hole::Number.raw());
            match self.program.flag(&[b'-', letter]).or_else(|| is_number().then(|| self.program.flag(b"-NUM"))?) {
                Some((Arity::None, behaviour, name)) if letter.is_ascii() => {
                    self.add(Flag {
                        name,
                        behaviour,
                        value: None,
                        span: word.span,
                        position: self.operands.len() as u32,
                    });
                }
                Some(found) => {
                    let rest = raw.get(at + 1..).filter(|rest| !rest.is_empty());
                    // getopt keeps the `=` of `-o=FILE` in the value, and most other parsers drop it.
                    let stripped = rest.and_then(|rest| rest.strip_prefix('=')).filter(|rest| !rest.is_empty());
                    self.take_value(arena, found, word, rest, words);
                    return stripped
                        .into_iter()
                        .for_each(|rest| self.take_value(arena, found, word, Some(rest), words));
                }
                None => return self.doubts.push((Doubt::Flag, word)),
            }
        }
    }

    fn take_value(
        &mut self,
        arena: &'a Bump,
        (arity, behaviour, name): (Arity, &'a Behaviour, &'a str),
        word: Arg<'a>,
        attached: Option<&'a str>,
        words: &mut Words<'_, 'a>,
    ) {
        let mut value = attached.map(|text| word.with(text));
        let wanted: usize = match arity {
            Arity::Two => 2,
            Arity::One => 1,
            // BSD's `sed -i ''` and `sed -i .bak`. To GNU, neither word is a script that does anything.
            Arity::Optional if name == "-i" && self.suffix_follows(behaviour, words) => 1,
            Arity::Optional | Arity::None => 0,
        };
        for next in words.take(if value.is_some() { wanted.saturating_sub(1) } else { wanted }) {
            self.doubt_hidden_flags(*next, false);
            if next.many || (!self.operands.is_empty() && *behaviour == Behaviour::default()) {
                self.doubts.push((Doubt::LateValue, *next));
            }
            value = Some(*next);
        }
        let nests = [Role::Command, Role::Tool].into_iter().find(|role| behaviour.has_role(*role));
        if let (Some(role), Some(first)) = (nests, value) {
            let command = Vec::from_iter_in([first].into_iter().chain(words.copied()), arena);
            self.nested = Some((role, command.into_bump_slice()));
        }
        self.add_valued(Flag { name, behaviour, value, span: word.span, position: self.operands.len() as u32 }, word);
    }

    fn suffix_follows(&self, behaviour: &Behaviour, words: &Words<'_, 'a>) -> bool {
        let is_suffix = |next: &str| {
            next.is_empty()
                || (next.starts_with('.') && !next.contains('/') && self.operands.is_empty() && !self.program_given)
        };
        behaviour
            .operands
            .is_some_and(|operands| operands.roles.of(self.program.tables.roles).first() == Some(&Role::Sed))
            && words.as_slice().first().and_then(|next| next.text.known()).is_some_and(is_suffix)
    }
}
