//! Compares a command with the one that a policy's rule names, by flags and operands instead of by text.

use alloc::{string::String, vec::Vec};

use bumpalo::{Bump, collections::Vec as ArenaVec};

use super::{Behaviour, Call, Described, Role, Tables};
use crate::{
    Span,
    paths::{self, glob},
    text::{Arg, Hole, Text},
};

/// How a command compares with a rule. `Maybe` means that it depends on a value known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    No,
    Maybe,
    Yes,
}

#[derive(Clone, Copy)]
struct Word<'a> {
    arg: Arg<'a>,
    /// It follows a flag that is not described, and so may be that flag's value.
    may_be_value: bool,
}

#[derive(Clone, Copy)]
struct Switch<'a> {
    /// Without its dashes.
    name: &'a str,
    behaviour: Behaviour,
    value: Option<Arg<'a>>,
    span: Span,
    /// How many words came before it.
    position: usize,
    /// It is one letter of a word such as `-rf`, which may as well be one long flag.
    is_guess: bool,
}

/// A command's subcommands and operands, and its flags.
pub struct Shape<'a> {
    words: ArenaVec<'a, Word<'a>>,
    switches: ArenaVec<'a, Switch<'a>>,
    /// The first word says what the program is to do, as a subcommand does.
    is_led: bool,
    has_operands: bool,
    program: Option<Described<'a>>,
}

impl<'a> Shape<'a> {
    pub fn new(arena: &'a Bump, command: &[Arg<'a>], own: &'a [Tables<'a>]) -> Self {
        let name = command.first().map_or("", |name| paths::name(name.text.raw()));
        let (args, program) = (command.get(1..).unwrap_or_default(), Described::named(name, own));
        // Words that come from one string share a span, so the call gets each word's number instead.
        let numbered = args.iter().enumerate().map(|(at, arg)| Arg { span: Span::new(at, at), ..*arg });
        let numbered = arena.alloc_slice_fill_iter(numbered);
        let call = program.map(|program| Call::new(arena, program, name, Span::default(), numbered));
        let flags = call.iter().flat_map(|call| &call.flags).filter(|flag| flag.name.starts_with('-'));
        let mut flags = flags.peekable();
        let (words, switches) = (ArenaVec::with_capacity_in(args.len(), arena), ArenaVec::new_in(arena));
        let mut shape = Self {
            words,
            switches,
            is_led: program.is_none_or(|it| it.entry.has_subcommands),
            has_operands: call.as_ref().is_some_and(|call| !call.operands.is_empty()),
            program,
        };
        let (mut may_be_value, mut has_ended) = (false, false);
        let mut args = args.iter().copied().zip(0..).peekable();
        while let Some((arg, number)) = args.next() {
            let raw = arg.text.raw();
            let follows_flag = core::mem::take(&mut may_be_value);
            if raw == "--" && !has_ended {
                has_ended = true;
            } else if has_ended || raw.len() < 2 || !raw.starts_with('-') {
                shape.words.push(Word { arg, may_be_value: follows_flag || raw.starts_with('+') });
            } else {
                let (known, position) = (shape.switches.len(), shape.words.len());
                let mut rest = raw.trim_start_matches('-');
                while let Some(flag) = flags.next_if(|flag| flag.span.start <= number) {
                    // A flag is listed once for each way in which its value can be read.
                    if flag.span.start < number || !starts(rest, flag.name) {
                        continue;
                    }
                    let name = flag.name.trim_start_matches('-');
                    let name = if name == "NUM" { rest } else { name };
                    rest = rest.get(name.len()..).unwrap_or_default();
                    let value = flag.value.and_then(|_| match core::mem::take(&mut rest) {
                        "" => args.next().map(|(next, _)| next),
                        attached => Some(arg.with(attached.strip_prefix('=').unwrap_or(attached))),
                    });
                    // A flag stays the same flag, whichever case its value fits.
                    let entries = call.iter().map(|call| call.program).chain(program);
                    let mut listed = entries.filter_map(|entry| Some(entry.flag(flag.name.as_bytes())?.1));
                    let behaviour = *listed.next().filter(|listed| listed.cases.1 != 0).unwrap_or(flag.behaviour);
                    shape.switches.push(Switch { name, behaviour, value, span: arg.span, position, is_guess: false });
                }
                if shape.switches.len() == known || !rest.is_empty() {
                    may_be_value = shape.add_undescribed(arg, args.peek().map(|(next, _)| *next));
                }
            }
        }
        shape
    }

    /// Returns whether the next word may be its value.
    fn add_undescribed(&mut self, arg: Arg<'a>, next: Option<Arg<'a>>) -> bool {
        let text = arg.text.raw().trim_start_matches('-');
        let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(arg.with(value))));
        let (value, position) = (attached.or(next.filter(|next| !next.text.raw().starts_with('-'))), self.words.len());
        let whole = Switch { name, behaviour: Behaviour::default(), value, span: arg.span, position, is_guess: false };
        self.switches.push(whole);
        if !arg.text.raw().starts_with("--") && (2..=8).contains(&name.len()) {
            let letters = (0..name.len()).filter_map(|at| name.get(at..=at));
            self.switches.extend(letters.map(|name| Switch { name, is_guess: true, ..whole }));
        }
        attached.is_none()
    }

    /// The words that a rule's first word could be matched with. `None` if any rule might match.
    pub fn index_words(&self) -> Option<impl Iterator<Item = &'a str>> {
        let leading = self.words.iter().position(|word| !word.may_be_value).map_or(self.words.len(), |at| at + 1);
        let words = self.words.get(..if self.is_led { leading } else { self.words.len() })?;
        let is_plain = words.iter().all(|word| word.arg.text.is_known());
        is_plain.then(|| words.iter().map(|word| plain(word.arg.text.raw())))
    }

    /// If `word` is a subcommand, what the other spellings of it start with.
    pub fn stem_of<'w>(&self, word: &'w str) -> Option<&'w str> {
        self.program?.subcommand(word)?;
        word.get(..if word.len() > 2 { 3 } else { 1 })
    }

    /// Whether the two are one subcommand, as `i` and `install` or `run` and `run-script` are. The data also gives one
    /// entry to subcommands that merely have the same effects.
    fn abbreviates(&self, short: &str, long: &str) -> bool {
        let entry = |word| self.program.and_then(|program| program.subcommand(word));
        long.starts_with(if short.len() > 2 { short } else { short.get(..1).unwrap_or(short) })
            && entry(short).is_some_and(|it| entry(long) == Some(it))
    }
}

fn starts(rest: &str, flag: &str) -> bool {
    !rest.is_empty() && (flag == "-NUM" || rest.starts_with(flag.trim_start_matches('-')))
}

/// A word without the spelling that makes no difference to a path.
fn plain(word: &str) -> &str {
    let trimmed = word.trim_start_matches("./").trim_end_matches('/');
    if trimmed.is_empty() { word } else { trimmed }
}

/// A word of a rule, in which `*` stands for any text.
#[derive(Debug)]
struct Pattern(String);

impl Pattern {
    fn new(word: Arg<'_>) -> Self {
        Self(plain(word.text.raw()).replace('*', Hole::AnyName.raw()))
    }

    fn compare(&self, word: Arg<'_>) -> Likeness {
        let (own, given) = (Text::new(&self.0), plain(word.text.raw()));
        if own == Hole::AnyName.text()
            || own.raw() == given
            || (!own.is_known() && glob::matches(own.raw(), given, |a, b| a == b))
        {
            Likeness::Yes
        } else if !word.text.is_known() && (!own.is_known() || glob::matches(given, own.raw(), |a, b| a == b)) {
            Likeness::Maybe
        } else {
            Likeness::No
        }
    }

    /// As `compare`, but a `*` must not let a path climb out of the folder that the rule names.
    fn accepts(&self, word: Arg<'_>) -> bool {
        let is_hidden = word.text.is_opaque() || word.text.raw().contains("..");
        self.compare(word) == Likeness::Yes
            && (!is_hidden || self.0 == Hole::AnyName.raw() || self.0 == plain(word.text.raw()))
    }
}

#[derive(Debug)]
struct WantedSwitch {
    name: String,
    behaviour: Behaviour,
    value: Option<Pattern>,
}

impl WantedSwitch {
    /// Whether the two are one flag: by name, or as short and long forms that the data describes alike.
    fn is(&self, given: &Switch<'_>) -> bool {
        let has_short_form = self.name.len() == 1 || given.name.len() == 1;
        self.name == given.name
            || (has_short_form && self.behaviour == given.behaviour && self.behaviour != Behaviour::default())
    }

    /// Also takes `-n` for `--namespace`, and `--forc` for `--force`.
    fn may_be(&self, given: &Switch<'_>) -> bool {
        let is_alike = self.behaviour == given.behaviour && !given.is_guess;
        let is_initial = |short: &str, long: &str| short.len() == 1 && long.starts_with(short) && is_alike;
        let is_cut_short =
            given.name.len() > 2 && self.name.starts_with(given.name) && given.behaviour == Behaviour::default();
        self.is(given) || is_initial(&self.name, given.name) || is_initial(given.name, &self.name) || is_cut_short
    }
}

/// What a rule asks of a command's arguments.
#[derive(Debug)]
pub struct Wanted {
    words: Vec<Pattern>,
    switches: Vec<WantedSwitch>,
    /// It says what the command works on, and not only what it does.
    pub names_operands: bool,
}

impl Wanted {
    pub fn new(rule: &Shape<'_>) -> Self {
        // A word after an undescribed flag is its value if a subcommand stands elsewhere, as in `tool deploy --env prod`.
        let has_other_word = rule.words.iter().any(|word| !word.may_be_value);
        let is_value = |word: &&Word<'_>| word.may_be_value && has_other_word && !word.arg.text.raw().starts_with('+');
        let words: Vec<_> = rule.words.iter().filter(|word| !is_value(word)).map(|word| word.arg).collect();
        let switches = rule.switches.iter().filter(|switch| !switch.is_guess).map(|switch| WantedSwitch {
            name: switch.name.into(),
            behaviour: switch.behaviour,
            value: switch.value.filter(|value| !words.contains(value)).map(Pattern::new),
        });
        Self {
            names_operands: rule.has_operands,
            switches: switches.collect(),
            words: words.into_iter().map(Pattern::new).collect(),
        }
    }

    pub fn first_word(&self) -> Option<&str> {
        Text::new(&self.words.first()?.0).known().filter(|word| word.len() > 2)
    }

    /// Whether some word of the rule looks like an address.
    pub fn names_address(&self) -> bool {
        self.words.iter().any(|word| word.0.contains(['.', ':']))
    }

    /// For a rule that objects: the command has the rule's flags, and its words in that order, among any others.
    pub fn catches(&self, shape: &Shape<'_>) -> Likeness {
        let may_hide = |word: &Word<'_>| word.arg.many && word.arg.text.is_opaque();
        let may_be_flag =
            shape.words.iter().any(|word| may_hide(word) || word.arg.text.first_hole().is_some_and(Hole::is_opaque))
                || shape.switches.iter().any(|switch| !Text::new(switch.name).is_known());
        let switches = self.switches.iter().map(|wanted| {
            let found = shape.switches.iter().filter(|given| wanted.may_be(given)).map(|given| {
                match (&wanted.value, given.value) {
                    (None, _) => Likeness::Yes,
                    (Some(wanted), given) => given.map_or(Likeness::No, |given| wanted.compare(given)),
                }
            });
            found.max().unwrap_or(Likeness::No).max(if may_be_flag { Likeness::Maybe } else { Likeness::No })
        });
        let has_words = |least: Likeness| {
            let (mut wanted, mut is_first) = (self.words.iter().peekable(), shape.is_led);
            for word in &shape.words {
                let given = word.arg.text.raw();
                let is_alias =
                    |wanted: &Pattern| shape.abbreviates(given, &wanted.0) || shape.abbreviates(&wanted.0, given);
                match wanted.next_if(|wanted| wanted.compare(word.arg) >= least || (is_first && is_alias(wanted))) {
                    _ if least == Likeness::Maybe && may_hide(word) => return true,
                    None if is_first && !word.may_be_value => break,
                    found => is_first &= found.is_none(),
                }
            }
            wanted.next().is_none()
        };
        let words = [Likeness::Yes, Likeness::Maybe].into_iter().find(|least| has_words(*least));
        words.map_or(Likeness::No, |words| switches.fold(words, Likeness::min))
    }

    /// For a rule that allows: the command starts with the rule's words and has its flags, beyond doubt.
    pub fn permits(&self, shape: &Shape<'_>) -> bool {
        let words: Vec<_> = self.own_words(shape).collect();
        // In `tool --config status destroy`, `status` may not be the subcommand.
        let is_sure =
            words.len() == self.words.len() || !words.iter().take(self.words.len()).any(|word| word.may_be_value);
        let runs_other_code = |given: &Switch<'_>| {
            let roles =
                Role::PROGRAMS | Role::Command.bit() | Role::Tool.bit() | Role::Shell.bit() | Role::RunsCode.bit();
            given.behaviour.roles & roles != 0 && given.position < self.words.len()
        };
        // A program may obey the last of two values.
        let contradicts =
            |given: &Switch<'_>| self.switches.iter().any(|wanted| wanted.value.is_some() && wanted.may_be(given));
        is_sure
            && words.len() >= self.words.len()
            && self.words.iter().zip(&words).all(|(wanted, word)| wanted.accepts(word.arg))
            && self.switches.iter().all(|wanted| shape.switches.iter().any(|given| names(wanted, given)))
            && shape.switches.iter().all(|given| self.names(given) || !(runs_other_code(given) || contradicts(given)))
    }

    /// The command's words, less the values of the rule's own flags.
    fn own_words<'s, 'a>(&'s self, shape: &'s Shape<'a>) -> impl Iterator<Item = &'s Word<'a>> {
        let with_value =
            |given: &&Switch<'a>| self.switches.iter().any(|wanted| wanted.value.is_some() && names(wanted, given));
        let taken: Vec<_> = shape.switches.iter().filter(with_value).map(|given| given.position).collect();
        let is_free = move |(at, word): &(usize, &Word<'a>)| !word.may_be_value || taken.binary_search(at).is_err();
        shape.words.iter().enumerate().filter(is_free).map(|(_, word)| word)
    }

    fn names(&self, given: &Switch<'_>) -> bool {
        self.switches.iter().any(|wanted| names(wanted, given))
    }

    /// The working folders that flags other than the rule's own give.
    pub fn other_folders<'a>(&self, shape: &Shape<'a>) -> impl Iterator<Item = Text<'a>> {
        let moves = |given: &&Switch<'a>| given.behaviour.has_role(Role::Chdir) && !self.names(given);
        shape.switches.iter().filter(moves).filter_map(|given| Some(given.value?.text))
    }

    /// Where each word ends that a permitted command has beyond the rule's own, in order.
    pub fn extra_word_ends(&self, shape: &Shape<'_>) -> Vec<u32> {
        let last = self.words.last().filter(|last| !Text::new(&last.0).is_known());
        let words = self.own_words(shape).skip(self.words.len()).map(|word| word.arg);
        let words = words.filter(|word| last.is_none_or(|last| !last.accepts(*word))).map(|word| word.span.end);
        let switches = shape.switches.iter().filter(|given| !given.is_guess && !self.names(given));
        let switches = switches.flat_map(|given| [given.span.end, given.value.map_or(given.span, |it| it.span).end]);
        let mut ends: Vec<_> = words.chain(switches).collect();
        ends.sort_unstable();
        ends
    }
}

fn names(wanted: &WantedSwitch, given: &Switch<'_>) -> bool {
    let has_value = |wanted: &Pattern| given.value.is_some_and(|value| wanted.accepts(value));
    !given.is_guess && wanted.is(given) && wanted.value.as_ref().is_none_or(has_value)
}
