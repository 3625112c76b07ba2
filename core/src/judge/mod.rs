//! Turns facts into findings and a verdict, by the default policy.

pub mod boundary;
mod deletion;
mod files;
mod layers;
mod names;
mod patterns;
mod places;
mod repository;
#[rustfmt::skip]
mod sensitive;
mod sql;
mod supply;
mod table;

use alloc::{borrow::Cow, format, string::String, vec::Vec};
use core::cell::OnceCell;

use bumpalo::Bump;

use crate::{
    Context, Decision, Digest, Effect, EffectKind, Finding, Policy, Span, Trust, Verdict,
    fact::{Fact, Kind, Loss, Unknown},
    limits::{self, Limit},
    paths::View,
    rules::{Rule, Waiver},
    scan,
    shell::analysis::Analysis,
    supply::Change,
    text::Text,
};

pub const DIGEST: Digest = Digest(include!(concat!(env!("OUT_DIR"), "/digest.rs")));
/// Characters of the input that a message or an effect's words may quote.
const LONGEST_QUOTE: usize = 200;

pub struct Judge<'j, 'a> {
    arena: &'a Bump,
    context: &'j Context<'a>,
    policy: &'a Policy,
    view: &'j View<'a>,
    source: &'a str,
    /// What is known of the write being judged.
    change: Option<&'a Change<'a>>,
    /// The span of the fact being judged.
    span: Span,
    /// Its command, and whether it reaches below a folder.
    command: u32,
    is_deep: bool,
    /// Whether the action is a read of a file, and not a command that reads one.
    is_direct_read: bool,
    has_layers: bool,
    covers: Vec<layers::Cover<'a>>,
    /// How many links inside patterns led to the path being judged.
    link_depth: u32,
    /// Each with whether the workspace lies inside it.
    moved_git_folders: OnceCell<Option<[(&'a str, bool); 2]>>,
    decision: Decision,
}

impl<'j, 'a> Judge<'j, 'a> {
    pub fn decide(
        arena: &'a Bump,
        context: &'j Context<'a>,
        policy: &'a Policy,
        analysis: &'j Analysis<'a>,
        source: &'a str,
        is_direct_read: bool,
    ) -> Decision {
        let Analysis { facts, view, .. } = analysis;
        let mut judge = Self {
            arena,
            context,
            policy,
            view,
            source,
            change: None,
            span: Span::default(),
            command: 0,
            is_deep: false,
            is_direct_read,
            has_layers: !policy.layers.is_empty(),
            covers: Vec::new(),
            link_depth: 0,
            moved_git_folders: OnceCell::new(),
            decision: blank(policy),
        };
        judge.decision.effects = Vec::with_capacity(facts.len().min(16));
        if let Some(commands) = &analysis.invocations {
            judge.apply_command_rules(commands, analysis.own_programs);
        }
        for fact in facts {
            (judge.span, judge.command, judge.is_deep) = (fact.span, fact.command, false);
            judge.weigh(fact);
        }
        if judge.has_layers && is_direct_read {
            judge.refuse_spelling(source);
        }
        if policy.is_read_only() {
            judge.enforce_read_only();
        }
        if view.is_exhausted() {
            judge.object(Rule::UnknownValue, "Looking at so many files");
        }
        let mut decision = judge.decision;
        if decision.findings.len() > 1 {
            decision.findings.sort_by(|a, b| {
                (b.verdict, a.span, &a.rule, &a.message).cmp(&(a.verdict, b.span, &b.rule, &b.message))
            });
            decision.findings.dedup();
        }
        if !decision.effects.is_sorted_by(|a, b| a.span < b.span) {
            decision.effects.sort_by(|a, b| (a.span, a.kind, &a.target).cmp(&(b.span, b.kind, &b.target)));
            decision.effects.dedup();
        }
        decision
    }

    fn weigh(&mut self, fact: &Fact<'a>) {
        let (effect, rule) = match fact.kind {
            Kind::File(access, sweep) => return self.file(access, fact.subject, sweep),
            Kind::Repository { changes } => return self.repository(fact.subject, changes),
            Kind::Hooks(names) => return self.hooks(fact.subject, names),
            Kind::Sql(effect) => return self.sql(effect, fact.subject),
            Kind::Supply(supply) => return self.supply(supply, fact.subject),
            Kind::Limit(limit) => return self.object(Rule::LimitExceeded, &describe(limit)),
            Kind::Invalid => return self.object(Rule::InvalidInput, fact.subject.raw()),
            Kind::Objection(rule) => {
                if matches!(rule, Rule::UnknownTool | Rule::UnknownToolInput) {
                    self.effect(EffectKind::Unknown, shortened(fact.subject.raw()));
                }
                return self.object(rule, fact.subject.raw());
            }
            Kind::GitSetting => (EffectKind::Write, Rule::ProtectedGit),
            Kind::Fetch => (EffectKind::Network, Rule::NetworkFetch),
            Kind::Send => (EffectKind::Network, Rule::NetworkSend),
            Kind::AddDependency => (EffectKind::AddDependency, Rule::AddDependency),
            Kind::RunCode => (EffectKind::RunCode, Rule::RunCode),
            Kind::RunDownload => (EffectKind::RunCode, Rule::RunDownload),
            Kind::Redefine => (EffectKind::RunCode, Rule::Redefine),
            Kind::Lose(loss) => (EffectKind::LoseWork, rule_for(loss)),
            Kind::Privilege => (EffectKind::RaisePrivileges, Rule::Privilege),
            Kind::System => (EffectKind::ChangeSystem, Rule::ChangeSystem),
            Kind::PrintEnvironment => (EffectKind::Read, Rule::SecretEnvironment),
            Kind::PrintVariable => (EffectKind::Read, Rule::SecretVariable),
            Kind::PrintCredential => (EffectKind::Read, Rule::SecretCredential),
            Kind::Unknown { what: Unknown::Syntax, .. } => (EffectKind::Unknown, Rule::UnknownSyntax),
            Kind::Unknown { what: Unknown::Program, .. } => (EffectKind::Unknown, Rule::UnknownProgram),
            Kind::Unknown { what: Unknown::Flag, .. } => (EffectKind::Unknown, Rule::UnknownFlag),
            Kind::Unknown { what: Unknown::Value, .. } => (EffectKind::Unknown, Rule::UnknownValue),
            Kind::Unknown { what: Unknown::Argument, .. } => (EffectKind::Unknown, Rule::UnknownArgument),
            Kind::Unknown { what: Unknown::Script, .. } => (EffectKind::Unknown, Rule::UnknownScript),
        };
        let subject = if fact.subject.raw().is_empty() { self.words() } else { fact.subject.raw() };
        self.effect(effect, shortened(subject));
        let waivable = !matches!(fact.kind, Kind::Unknown { risky: true, .. });
        self.find(rule, subject, waivable);
        if self.has_layers {
            self.confine(effect, rule, subject);
        }
    }

    /// The words of the fact being judged.
    fn words(&self) -> &'a str {
        shortened(self.source.get(self.span.start as usize..self.span.end as usize).unwrap_or_default())
    }

    fn effect(&mut self, kind: EffectKind, target: &str) {
        self.decision.effects.push(Effect { kind, target: Text::new(target).spelled(), span: self.span });
    }

    fn object(&mut self, rule: Rule, subject: &str) {
        self.find(rule, subject, true);
    }

    fn cannot_tell(&mut self) {
        self.effect(EffectKind::Unknown, self.words());
        self.object(Rule::UnknownValue, self.words());
    }

    fn find(&mut self, rule: Rule, subject: &str, waivable: bool) {
        let mut finding = finding(rule, subject, self.span);
        let waiver =
            if waivable && self.context.trust != Trust::Untrusted { rule.wording().waiver } else { Waiver::None };
        let (lowest, floor) =
            if self.has_layers { self.bounds(rule, subject, waivable) } else { (finding.verdict, Verdict::Allow) };
        finding.verdict = lowest.max(floor);
        if finding.verdict == Verdict::Ask && floor == Verdict::Allow {
            if waiver == Waiver::SandboxOrTrust && self.context.trust == Trust::Trusted && !self.policy.confines() {
                finding.verdict = Verdict::Allow;
            } else if waiver != Waiver::None && self.context.sandboxed {
                finding.verdict = Verdict::Allow;
                self.decision.needs_sandbox = true;
            }
        }
        self.decision.verdict = self.decision.verdict.max(finding.verdict);
        self.decision.findings.push(finding);
    }
}

pub fn blank(policy: &Policy) -> Decision {
    Decision {
        verdict: Verdict::Allow,
        needs_sandbox: false,
        policy: policy.digest(),
        findings: Vec::new(),
        effects: Vec::new(),
        suggestion: None,
        grant: None,
    }
}

/// The decision for an action that could not be judged at all.
pub fn refuse(policy: &Policy, rule: Rule, subject: &str) -> Decision {
    Decision { verdict: Verdict::Deny, findings: alloc::vec![finding(rule, subject, Span::default())], ..blank(policy) }
}

impl Decision {
    /// Adds a finding of the built-in rule `id`, for objections that arise outside the core. An id that is not a
    /// rule's counts as a fault, and so denies.
    #[doc(hidden)]
    pub fn object(&mut self, id: &str, subject: &str) {
        let finding = finding(Rule::named(id).unwrap_or(Rule::InternalFault), subject, Span::default());
        self.verdict = self.verdict.max(finding.verdict);
        self.findings.insert(self.findings.partition_point(|other| other.verdict > finding.verdict), finding);
    }
}

fn shortened(text: &str) -> &str {
    if text.len() <= LONGEST_QUOTE {
        return text;
    }
    text.char_indices().nth(LONGEST_QUOTE).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

/// Control and bidirectional characters could make a prompt show something else.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, '\\' | '\'' | '"') { shown.push(c) } else { shown.extend(c.escape_debug()) }
    }
    shown
}

fn finding(rule: Rule, subject: &str, span: Span) -> Finding {
    let wording = rule.wording();
    let quote = shortened(subject);
    let mut message = String::with_capacity(wording.before.len() + quote.len() + wording.after.len() + 4);
    message.push_str(wording.before);
    let is_unprintable = |_, byte| !matches!(byte, b' '..=b'~');
    if scan::find(quote.as_bytes(), 0, |block| block.within(b' ', b'~') ^ 0xffff, is_unprintable).is_none() {
        message.push_str(quote);
    } else {
        message.push_str(&printable(&Text::new(quote).spelled()));
    }
    message.push_str(if quote.len() < subject.len() { "…" } else { "" });
    message.push_str(wording.after);
    Finding {
        rule: Cow::Borrowed(wording.id),
        verdict: wording.verdict,
        span,
        target: Text::new(subject).spelled(),
        message,
        hint: Cow::Borrowed(wording.hint),
    }
}

fn describe(limit: Limit) -> String {
    match limit {
        Limit::Size => format!("{} MiB", limits::INPUT_BYTES >> 20),
        Limit::Memory => format!("{} MiB of working memory", limits::MEMORY_BYTES >> 20),
        Limit::ToolTasks => format!("{} commands, paths and addresses in one tool call", limits::TOOL_TASKS),
        Limit::Depth => format!("nesting depth {}", limits::DEPTH),
        Limit::Braces => format!("{} words from one brace expansion", limits::BRACE_WORDS),
        Limit::Work => {
            format!(
                "{} words, {} effects, or {} extra steps in loops and expansions",
                limits::SYNTAX_NODES,
                limits::EFFECTS,
                limits::EXTRA_STEPS
            )
        }
    }
}

fn rule_for(loss: Loss) -> Rule {
    match loss {
        Loss::Changes => Rule::DiscardChanges,
        Loss::Untracked => Rule::DeleteUntracked,
        Loss::Stash => Rule::DropStash,
        Loss::Branch => Rule::DeleteBranch,
        Loss::History => Rule::DropHistory,
        Loss::ForcePush => Rule::ForcePush,
        Loss::Remote => Rule::DestroyRemote,
        Loss::Data => Rule::DestroyData,
    }
}
