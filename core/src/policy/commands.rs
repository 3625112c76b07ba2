//! A policy's `[[rule]]`s: verdicts for commands, however they are wrapped or their flags ordered.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use core::ops::Bound;

use bumpalo::Bump;
use toml::Spanned;

use super::{document::RuleSection, error::Fault, examples};
use crate::{
    Action, Context, Policy, Span, Verdict,
    fact::Invocation,
    paths,
    programs::{
        Described, Tables,
        matching::{Likeness, Shape, Wanted},
    },
    rules::Rule,
    shell::analysis::{Analysis, environment::is_program_folder},
    text::{Arg, Text},
};

const LONGEST_MESSAGE: usize = 2000;

#[derive(Debug)]
pub struct CommandRule {
    pub command: String,
    pub verdict: Verdict,
    pub message: Option<String>,
    pub wanted: Wanted,
    /// For a rule that allows, the objections that its own words raise.
    pub raises: Vec<Rule>,
    /// As written: a name, or a path.
    program: String,
}

/// The rules for one program.
#[derive(Debug, Default)]
struct Group {
    /// By their first subcommand or operand, where that is plain text.
    by_word: BTreeMap<String, Vec<CommandRule>>,
    others: Vec<CommandRule>,
}

#[derive(Debug, Default)]
pub struct CommandRules(BTreeMap<String, Group>);

/// A program's name as the index holds it. macOS finds `RM` as `rm`, and `pip3` is `pip`.
fn key(program: &str) -> alloc::borrow::Cow<'_, str> {
    let name = paths::name(program);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_version =
        stem != name && Described::named(stem, &[]).is_some_and(|it| Described::named(name, &[]) == Some(it));
    let name = if is_version { stem } else { name };
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name.into() }
}

impl CommandRules {
    pub fn new(sections: Vec<Spanned<RuleSection>>, trial: &Policy) -> Result<Self, Fault> {
        let own = &trial.programs.iter().map(|programs| programs.tables()).collect::<Vec<_>>();
        let mut rules = Self::default();
        for section in sections {
            let rule = CommandRule::new(section.get_ref(), own, trial).map_err(|fault| Fault(section.span(), fault))?;
            let RuleSection { matches, not_match, .. } = section.get_ref();
            let examples = matches.iter().map(|line| (line, true)).chain(not_match.iter().map(|line| (line, false)));
            for (line, should_match) in examples {
                if rule.matches_line(line.get_ref(), own) != should_match {
                    let (does, list) =
                        if should_match { ("does not match", "not_match") } else { ("matches", "match") };
                    let fault = format!("the rule {:?} {does} {:?}", rule.command, line.get_ref());
                    return Err(Fault(
                        line.span(),
                        format!("{fault}; change the command, or move the example to {list}"),
                    ));
                }
            }
            let group = rules.0.entry(key(&rule.program).into()).or_default();
            match rule.wanted.first_word() {
                Some(word) => group.by_word.entry(word.into()).or_default().push(rule),
                None => group.others.push(rule),
            }
        }
        Ok(rules)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Calls `visit` with each rule that the command matches or might match.
    pub fn each_match<'s, 'a>(
        &'s self,
        command: &Invocation<'a>,
        setting: &Setting<'_, 'a>,
        mut visit: impl FnMut(&'s CommandRule, Likeness, &Shape<'a>),
    ) {
        let Some(group) = command.words.first().and_then(|name| self.0.get(&*key(name.text.raw()))) else { return };
        let shape = Shape::new(setting.arena, command.words, setting.own);
        let mut attempt = |rules: &'s Vec<CommandRule>| {
            for rule in rules {
                match rule.likeness(command, &shape, setting) {
                    Likeness::No => {}
                    likeness => visit(rule, likeness, &shape),
                }
            }
        };
        attempt(&group.others);
        let Some(words) = shape.index_words() else { return group.by_word.values().for_each(attempt) };
        for word in words {
            match shape.stem_of(word) {
                Some(stem) => {
                    let from_stem = group.by_word.range::<str, _>((Bound::Included(stem), Bound::Unbounded));
                    from_stem.take_while(|(other, _)| other.starts_with(stem)).for_each(|(_, rules)| attempt(rules));
                }
                None => group.by_word.get(word).into_iter().for_each(&mut attempt),
            }
        }
    }
}

/// What matching needs to know of the check that it is part of.
pub struct Setting<'s, 'a> {
    pub arena: &'a Bump,
    pub context: &'s Context<'a>,
    pub own: &'a [Tables<'a>],
}

impl CommandRule {
    fn new(section: &RuleSection, own: &[Tables<'_>], trial: &Policy) -> Result<Self, String> {
        let bad = |fault: &str| format!("bad command {:?}: {fault}", section.command);
        let words = shell_words::split(&section.command).map_err(|_| bad("close the quote"))?;
        let is_syntax = |word: &String| {
            word.chars().all(|c| "|&;<>".contains(c)) || word.ends_with(';') || word.starts_with(['>', '$', '`'])
        };
        let Some(program) = words.first() else { return Err(bad("name a program")) };
        if words.iter().any(|word| is_syntax(word) && !word.is_empty()) || program.contains('=') {
            return Err(bad("a rule is for one command, with no pipe, redirect or variable; write one for each"));
        } else if program.contains(['*', '?', '(']) || !Text::new(&section.command).is_known() {
            return Err(bad("write the program's name out, as in \"git push\""));
        }
        if section.message.as_ref().is_some_and(|message| message.len() > LONGEST_MESSAGE) {
            return Err(format!("the message is past the limit of {LONGEST_MESSAGE} bytes"));
        }
        let raised =
            (section.verdict == Verdict::Allow).then(|| trial.weigh(&Action::argv(&words), &examples::context()));
        let raises =
            raised.iter().flat_map(|it| &it.findings).filter_map(|finding| Rule::named(&finding.rule)).collect();
        let arena = Bump::new();
        let args: Vec<_> = words.iter().map(|word| Arg::new(Text::new(word), Span::default())).collect();
        let wanted = Wanted::new(&Shape::new(&arena, &args, own));
        let (command, message) = (section.command.clone(), section.message.clone());
        Ok(Self { command, verdict: section.verdict, message, wanted, raises, program: program.clone() })
    }

    fn matches_line(&self, line: &str, own: &[Tables<'_>]) -> bool {
        let (arena, context) = (Bump::new(), examples::context());
        let mut analysis = Analysis::new(&arena, &context, line);
        (analysis.invocations, analysis.own_programs) = (Some(Vec::new()), own);
        analysis.limit_steps(examples::STEPS);
        analysis.command_line();
        let setting = Setting { arena: &arena, context: &context, own };
        analysis.invocations.iter().flatten().any(|command| {
            command.words.first().is_some_and(|name| key(name.text.raw()) == key(&self.program))
                && self.likeness(command, &Shape::new(&arena, command.words, own), &setting) == Likeness::Yes
        })
    }

    /// A rule that objects errs towards a match, and a rule that allows errs away from one.
    fn likeness<'a>(&self, command: &Invocation<'a>, shape: &Shape<'a>, setting: &Setting<'_, 'a>) -> Likeness {
        match self.verdict {
            Verdict::Allow
                if self.is_same_program(command, setting)
                    && self.stays_in_project(command, shape, setting)
                    && self.wanted.permits(shape) =>
            {
                Likeness::Yes
            }
            Verdict::Allow => Likeness::No,
            _ => self.wanted.catches(shape),
        }
    }

    /// In another folder, `make test` is somebody else's code.
    fn stays_in_project<'a>(&self, command: &Invocation<'a>, shape: &Shape<'a>, setting: &Setting<'_, 'a>) -> bool {
        let folder = self
            .wanted
            .other_folders(shape)
            .fold(command.folder, |folder, next| paths::join(setting.arena, folder, next));
        self.program.contains('/')
            || folder.known().is_some_and(|it| {
                paths::below(setting.context.workspace, paths::normalise(setting.arena, it)).is_some()
            })
    }

    fn is_same_program<'a>(&self, command: &Invocation<'a>, setting: &Setting<'_, 'a>) -> bool {
        let Setting { arena, context, .. } = setting;
        let Some(name) = command.words.first().and_then(|name| name.text.known()) else { return false };
        match (self.program.contains('/'), name.rsplit_once('/')) {
            (false, None) => name == self.program,
            (false, Some((folder, name))) => {
                name == self.program
                    && is_program_folder(folder, context.home)
                    && paths::below(context.workspace, folder).is_none()
            }
            (true, None) => false,
            (true, Some(_)) => {
                let given = paths::join(arena, command.folder, Text::new(name)).raw();
                // `..` after a link leads somewhere else than it seems to.
                !given.contains("/../") && paths::normalise(arena, given) == super::absolute(&self.program, context)
            }
        }
    }
}
