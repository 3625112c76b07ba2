//! What follows from a call's words once all of them are sorted.

use alloc::vec::Vec;

use super::{
    Call, Doubt, Flag, Modifier, Prints, Role,
    model::{FETCHES, SENDS},
};
use crate::text::Arg;

impl<'a> Call<'a> {
    /// Adds the entry's own directives, now that the flags are known.
    #[inline]
    pub(super) fn settle(&mut self) {
        if self.program.entry.has_operand_cases {
            self.add_operand_cases();
        }
        // A flag that we do not know may take `--help` or `--dry-run` as its value.
        if self.is_unsure || self.doubts.iter().any(|(doubt, _)| matches!(doubt, Doubt::Flag | Doubt::Value)) {
            self.modifiers.remove(Modifier::Instead);
        }
        if !self.has(Modifier::Instead) && !self.has_unknown_subcommand() {
            self.add_own(self.program.entry.does);
            let fixed = || self.slots(self.replaced.unwrap_or(self.program.entry.operands)).1.unwrap_or(0);
            if self.program.entry.bare != 0 && self.operands.len() <= fixed() && self.nested.is_none() {
                self.add_own(self.program.entry.bare);
            }
        }
        if self.has(Modifier::PrintsContent) {
            self.modifiers.remove(Modifier::NamesOnly);
        }
        // `open` excuses unknown flags, but not being wrong about the subcommand.
        if let Some(word) = self.guessed.filter(|_| self.has(Modifier::Open)) {
            self.doubts.push((Doubt::Subcommand, word));
        }
        if self.mentions(Role::Host)
            || [Modifier::Sends, Modifier::Posts, Modifier::Carries].iter().any(|m| self.has(*m))
        {
            self.settle_connections();
        }
    }

    /// Decides whether the call fetches or sends, and where to.
    #[inline(never)]
    fn settle_connections(&mut self) {
        let mut words = self.flags.iter().filter_map(|flag| flag.value).chain(self.operands.iter().copied());
        if (self.has(Modifier::Posts) && !self.has(Modifier::Gets))
            || (self.has(Modifier::Carries) && words.any(|word| word.text.is_opaque()))
        {
            self.modifiers.insert(Modifier::Sends);
        }
        let mut ends: Vec<(u16, Arg<'a>)> = Vec::new();
        if self.mentions(Role::Send) || self.mentions(Role::Network) {
            let behaviour = if self.mentions(Role::Send) { SENDS } else { FETCHES };
            ends.extend(self.values(Role::Host).map(|host| (behaviour, host)));
        }
        if self.has(Modifier::Sends) {
            self.each_operand_group(|role, words, _| {
                let is_address = |word: &&Arg<'a>| match role {
                    Some(Role::Network | Role::Download) => true,
                    Some(Role::Move) => self.has(Modifier::RemotePaths) && word.text.raw().contains(':'),
                    _ => false,
                };
                ends.extend(words.iter().filter(is_address).map(|word| (SENDS, *word)));
            });
        }
        for (behaviour, end) in ends {
            let behaviour = self.program.tables.behaviour(behaviour);
            self.add(Flag { name: "host", behaviour, value: Some(end), span: end.span, position: 0 });
        }
    }

    pub fn prints(&self) -> Prints {
        let mut given = self.flags.iter().filter(|flag| !flag.name.is_empty()).filter_map(|flag| flag.behaviour.prints);
        let from_flags = given.next().map(|first| if given.all(|other| other == first) { first } else { Prints::Text });
        let is_sure = self.doubts.iter().all(|(doubt, _)| matches!(doubt, Doubt::Glob | Doubt::LateValue));
        from_flags.or(self.own_prints).filter(|_| is_sure).unwrap_or(Prints::Text)
    }
}
