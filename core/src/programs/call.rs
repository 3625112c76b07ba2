//! Sorts a command's words into subcommands, flags and operands.

use bumpalo::{Bump, collections::Vec};

use super::{Behaviour, Described, Modifier, Modifiers, Operands, Prints, Role};
use crate::{
    Span,
    text::{Arg, Hole, Text},
};

#[derive(Clone, Copy)]
pub struct Flag<'a> {
    /// As the data spells it; empty for an entry's own directives.
    pub name: &'a str,
    pub behaviour: &'a Behaviour,
    pub value: Option<Arg<'a>>,
    pub span: Span,
    /// How many operands came before it.
    pub position: u32,
}

/// Why a word could not be sorted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Flag,
    Subcommand,
    /// Known only at run time, and might be a flag that matters.
    Value,
    /// A glob whose matches would be flags if their names began with a dash.
    Glob,
    /// A flag's value to GNU, but an operand to BSD, whose flags end at the first operand.
    LateValue,
    /// It follows an unknown subcommand.
    Unsorted,
}

pub struct Call<'a> {
    /// The program's name and subcommands.
    pub span: Span,
    pub name: &'a str,
    /// The last subcommand, as written.
    pub subcommand: &'a str,
    /// The flags given, and the `always` and `does` of the entry as flags with no name.
    pub flags: Vec<'a, Flag<'a>>,
    pub operands: Vec<'a, Arg<'a>>,
    /// How many operands came before `--`, if it was given.
    pub separator: Option<usize>,
    /// A command that began in a flag's value, as after `python -m`.
    pub nested: Option<(Role, &'a [Arg<'a>])>,
    pub doubts: Vec<'a, (Doubt, Arg<'a>)>,
    pub(super) own_prints: Option<Prints>,
    /// A flag gave the pattern or program, so no operand does.
    pub program_given: bool,
    pub program: Described<'a>,
    pub(super) modifiers: Modifiers,
    /// A bit for each role among the flags' directives.
    pub(super) roles_mentioned: u128,
    /// The latest operand roles that a flag gave.
    pub(super) replaced: Option<Operands>,
    /// A case was taken for a word that may turn out not to fit it.
    pub(super) is_unsure: bool,
    /// A subcommand that may really be the value of an unknown flag before it.
    pub(super) guessed: Option<Arg<'a>>,
}

pub(super) type Words<'w, 'a> = core::slice::Iter<'w, Arg<'a>>;

/// Whether a word that matched no subcommand could still become one. None has a slash.
fn may_be_subcommand(word: Text<'_>) -> bool {
    word.find_hole(0).is_some_and(|(at, _)| !word.raw().get(..at).unwrap_or_default().contains('/'))
}

impl<'a> Call<'a> {
    pub fn new(arena: &'a Bump, program: Described<'a>, name: &'a str, span: Span, args: &[Arg<'a>]) -> Self {
        let mut call = Self::blank(arena, program, name, span, args.len());
        call.read(arena, args);
        call
    }

    /// A call with room for its words. Letting it [`read`](Self::read) them where it stands saves moving it.
    #[inline(always)]
    pub fn blank(arena: &'a Bump, program: Described<'a>, name: &'a str, span: Span, words: usize) -> Self {
        Self {
            span,
            name,
            subcommand: "",
            roles_mentioned: 0,
            flags: Vec::with_capacity_in(4, arena),
            operands: Vec::with_capacity_in(words, arena),
            separator: None,
            nested: None,
            doubts: Vec::new_in(arena),
            own_prints: None,
            program_given: false,
            program,
            modifiers: Modifiers(0),
            replaced: None,
            is_unsure: false,
            guessed: None,
        }
    }

    #[inline(never)]
    pub fn read(&mut self, arena: &'a Bump, args: &[Arg<'a>]) {
        self.enter(self.program);
        self.sort(arena, &mut args.iter());
        self.settle();
    }

    pub fn has(&self, modifier: Modifier) -> bool {
        self.modifiers.has(modifier)
    }

    pub fn mentions(&self, role: Role) -> bool {
        self.roles_mentioned & role.bit() != 0
    }

    /// The role of the operands that there may be any number of.
    pub fn repeated_role(&self) -> Option<Role> {
        let (roles, repeated) = self.slots(self.replaced.unwrap_or(self.program.entry.operands));
        roles.get(repeated?).copied()
    }

    pub fn mentions_any(&self) -> bool {
        self.roles_mentioned != 0
    }

    pub fn has_flag(&self, names: &[&str]) -> bool {
        self.flags.iter().any(|flag| names.contains(&flag.name))
    }

    /// Each role that a flag has, with its fixed target.
    #[inline]
    pub fn directives(&self, flag: &Flag<'a>) -> impl Iterator<Item = (Role, Option<&'a str>)> + use<'a> {
        let tables = self.program.tables;
        let (has_host, modifiers) = (self.mentions(Role::Host), self.modifiers);
        flag.behaviour.directives.of(tables.directives).iter().filter_map(move |directive| {
            let fixed = Some(tables.text(directive.fixed)).filter(|text| !text.is_empty());
            match directive.role {
                Role::Network | Role::Send if has_host && fixed.is_some() => None,
                Role::Network if modifiers.has(Modifier::Sends) => Some((Role::Send, fixed)),
                Role::Skip | Role::SkipFolder if modifiers.has(Modifier::Unskips) => None,
                role => Some((role, fixed)),
            }
        })
    }

    #[inline]
    pub fn has_unknown_subcommand(&self) -> bool {
        self.doubts.iter().any(|(doubt, _)| *doubt == Doubt::Subcommand)
    }

    /// The values that flags gave for `role`.
    pub fn values(&self, role: Role) -> impl Iterator<Item = Arg<'a>> {
        self.flags.iter().filter_map(move |flag| {
            let (_, target) = self.directives(flag).find(|(other, _)| *other == role)?;
            target.map(|fixed| Arg::new(Text::new(fixed), flag.span)).or(flag.value)
        })
    }

    #[inline(always)]
    fn enter(&mut self, program: Described<'a>) {
        self.program = program;
        self.add_own(program.entry.always);
        // These decide how the words are sorted, so they cannot wait for `settle`.
        let sorting = [Modifier::Ordered, Modifier::Bundled, Modifier::Open, Modifier::Interpreter];
        if !program.entry.has_subcommands {
            let mask = sorting.iter().fold(0, |mask, modifier| mask | 1 << *modifier as u32);
            self.modifiers.0 |= self.program.tables.behaviour(program.entry.does).modifiers.0 & mask;
        }
    }

    #[inline]
    pub(super) fn add_own(&mut self, behaviour: u16) {
        if behaviour == 0 {
            return;
        }
        let behaviour = self.program.tables.behaviour(behaviour);
        self.own_prints = behaviour.prints.or(self.own_prints);
        self.modifiers.0 |= behaviour.modifiers.0;
        if behaviour.roles != 0 || behaviour.operands.is_some() {
            self.add(Flag { name: "", behaviour, value: None, span: self.span, position: 0 });
        }
    }

    #[inline]
    pub(super) fn add(&mut self, flag: Flag<'a>) {
        // bsdtar takes a flag that follows an operand for a file, so it cannot call off what tar does.
        let is_late = flag.position > 0 && (self.has(Modifier::Bundled) || self.has(Modifier::ModesFirst));
        self.modifiers.0 |= flag.behaviour.modifiers.0 & !if is_late { 1 << Modifier::Instead as u32 } else { 0 };
        if flag.behaviour.operands.is_some() {
            self.replaced = flag.behaviour.operands;
        }
        self.roles_mentioned |= flag.behaviour.roles;
        self.program_given = self.roles_mentioned & Role::PROGRAMS != 0;
        self.flags.push(flag);
    }

    fn sort(&mut self, arena: &'a Bump, words: &mut Words<'_, 'a>) {
        if self.has(Modifier::Bundled) {
            self.sort_bundle_without_dash(words);
        }
        let has_own_grammar = self.next_role_is(Role::has_own_grammar);
        while let Some(&word) = words.as_slice().first().filter(|_| !has_own_grammar) {
            words.next();
            let raw = word.text.raw();
            if raw == "--" && self.program.entry.has_subcommands && self.roles().is_empty() {
                continue;
            } else if raw == "--" {
                self.separator = Some(self.operands.len());
                break;
            }
            if raw.len() > 1 && raw.starts_with('-') && !self.is_dashed_subcommand(raw) {
                self.sort_flag(arena, word, words);
                continue;
            }
            if self.program.entry.has_keys && self.sort_key(word) {
                continue;
            }
            if self.program.entry.has_subcommands && self.operands.is_empty() {
                if let Some(subcommand) = self.program.subcommand(raw) {
                    self.span = self.span.to(word.span);
                    if subcommand != self.program {
                        self.subcommand = raw;
                        self.guessed = self.guessed.or(self.may_await_value().then_some(word));
                        self.enter(subcommand);
                    }
                    continue;
                }
                if self.roles().is_empty() || may_be_subcommand(word.text) {
                    self.doubts.push((Doubt::Subcommand, word));
                    self.doubts.extend(words.map(|word| (Doubt::Unsorted, *word)));
                    return;
                }
            }
            self.doubt_hidden_flags(word, true);
            let last = words.len() == 0 || self.has(Modifier::Ordered) || self.next_role_is(Role::takes_the_rest);
            self.operands.push(word);
            if last {
                break;
            }
        }
        if words.len() > 0 {
            self.operands.extend_from_slice_copy(words.as_slice());
        }
    }

    #[inline]
    fn is_dashed_subcommand(&self, word: &str) -> bool {
        self.program.entry.has_dashed_subcommands
            && self.flags.iter().all(|flag| flag.name.is_empty())
            && self.operands.is_empty()
            && self.program.subcommand(word).is_some()
    }

    fn may_await_value(&self) -> bool {
        self.doubts.iter().any(|(doubt, word)| *doubt == Doubt::Flag && !word.text.raw().contains('='))
    }

    #[inline]
    pub(super) fn doubt_hidden_flags(&mut self, word: Arg<'a>, is_operand: bool) {
        if self.program.entry.has_potent_flags && (word.many || word.text.first_hole().is_some()) {
            self.doubt_unknown_word(word, is_operand);
        }
    }

    #[inline(never)]
    fn doubt_unknown_word(&mut self, word: Arg<'a>, is_operand: bool) {
        let first = word.text.first_hole();
        if (word.many && word.text.is_opaque()) || (is_operand && first.is_some_and(Hole::is_opaque)) {
            self.doubts.push((Doubt::Value, word));
        } else if is_operand && first.is_some_and(Hole::is_glob) {
            self.doubts.push((Doubt::Glob, word));
        }
    }

    fn roles(&self) -> &'a [Role] {
        self.replaced.unwrap_or(self.program.entry.operands).roles.of(self.program.tables.roles)
    }

    #[inline(always)]
    fn next_role_is(&self, cuts_short: fn(Role) -> bool) -> bool {
        let operands = self.replaced.as_ref().unwrap_or(&self.program.entry.operands);
        operands.cuts_short && {
            let (roles, repeated) = self.slots(*operands);
            roles.get(self.operands.len().min(repeated.unwrap_or(usize::MAX))).copied().is_some_and(cuts_short)
        }
    }

    #[inline(always)]
    pub(super) fn slots(&self, operands: Operands) -> (&'a [Role], Option<usize>) {
        let repeated = operands.repeated.map(usize::from);
        match operands.roles.of(self.program.tables.roles) {
            [first, rest @ ..] if self.program_given && first.is_program() && repeated != Some(0) => {
                (rest, repeated.map(|index| index - 1))
            }
            roles => (roles, repeated),
        }
    }
}
