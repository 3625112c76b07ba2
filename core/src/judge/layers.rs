//! What a policy's layers change: verdicts of built-in rules, and rules of their own for commands, hosts and paths.

use alloc::{borrow::Cow, string::String, vec::Vec};

use super::{Judge, finding, printable};
use crate::{
    EffectKind, Finding, Span, Verdict,
    fact::{Access, Invocation},
    paths,
    policy::{
        PathClass,
        commands::{CommandRule, Setting},
    },
    programs::{Tables, matching::Likeness},
    rules::Rule,
};

/// A command that a layer's rule allows.
#[derive(Clone)]
pub struct Cover<'a> {
    command: u32,
    layer: usize,
    rule: &'a CommandRule,
    /// Where each word ends that the rule does not name, in order.
    extra_ends: Vec<u32>,
}

impl Cover<'_> {
    fn has_extra(&self, span: Span) -> bool {
        self.extra_ends.binary_search(&span.end).is_ok()
    }

    /// Further arguments are covered as far as they make the command do more of the same.
    fn covers(&self, objection: Rule, subject: &str, span: Span) -> bool {
        let CommandRule { wanted, raises, .. } = self.rule;
        let is_raised = raises.contains(&objection);
        let is_open = !wanted.names_operands;
        match objection {
            Rule::UnknownValue | Rule::UnknownSyntax => false,
            _ if self.extra_ends.is_empty() => true,
            Rule::RunCode | Rule::InstallScripts | Rule::GitHooks | Rule::UnknownProgram | Rule::UnknownFlag => true,
            Rule::Untrusted => true,
            Rule::NetworkSend if !is_raised => false,
            Rule::NetworkFetch | Rule::NetworkSend => {
                let has_own_host = raises.iter().any(|own| matches!(own, Rule::NetworkFetch | Rule::NetworkSend));
                let is_remote_name = subject.bytes().all(|byte| byte.is_ascii_lowercase()) && !wanted.names_address();
                !self.has_extra(span) || !has_own_host || is_remote_name
            }
            Rule::AddDependency => is_open || !self.has_extra(span),
            Rule::ReviewLockfile | Rule::ReviewManifest | Rule::ReadOutside | Rule::WriteOutside | Rule::Privilege => {
                !self.has_extra(span)
            }
            Rule::ChangeSystem => is_raised && is_open,
            _ => is_raised && is_open && !self.has_extra(span),
        }
    }
}

impl<'a> Judge<'_, 'a> {
    #[inline(never)]
    pub(super) fn apply_command_rules(&mut self, commands: &[Invocation<'a>], own: &'a [Tables<'a>]) {
        let (policy, setting) = (self.policy, Setting { arena: self.arena, context: self.context, own });
        for (invocation, command) in commands.iter().zip(1..) {
            let Some((first, last)) = invocation.words.first().zip(invocation.words.last()) else { continue };
            // `sudo make install` names the command that sudo runs as well.
            let wrapper = (command as usize).checked_sub(2).and_then(|at| commands.get(at));
            if wrapper.is_some_and(|wrapper| wrapper.words.iter().skip(1).any(|word| word == first)) {
                let outer = self.covers.iter().rev().take_while(|cover| cover.command + 1 == command);
                let inner: Vec<_> = outer.filter(|cover| !cover.has_extra(first.span)).cloned().collect();
                self.covers.extend(inner.into_iter().map(|cover| Cover { command, ..cover }));
            }
            self.span = first.span.to(last.span);
            for (layer, rules) in policy.layers.iter().map(|layer| &layer.commands).enumerate() {
                rules.each_match(invocation, &setting, |rule, likeness, shape| match (rule.verdict, likeness) {
                    (Verdict::Allow, _) => {
                        self.covers.push(Cover {
                            command,
                            layer,
                            rule,
                            extra_ends: rule.wanted.extra_word_ends(shape),
                        });
                    }
                    (verdict, Likeness::Yes) => {
                        let id = if verdict == Verdict::Deny { Rule::CommandDenied } else { Rule::CommandAsks };
                        let mut found = finding(id, &rule.command, self.span);
                        if let Some(message) = rule.message.as_deref().map(printable) {
                            found.message = [&found.message, " ", &message].concat();
                            found.hint = Cow::Owned(message);
                        }
                        // A grant for this finding must not reach other commands that the rule matches.
                        found.target = self.words().into();
                        self.add(found);
                    }
                    _ => self.add(finding(Rule::UnknownMatch, &rule.command, self.span)),
                });
            }
        }
    }

    fn add(&mut self, finding: Finding) {
        self.decision.verdict = self.decision.verdict.max(finding.verdict);
        self.decision.findings.push(finding);
    }

    /// The verdict that the layers let `rule` sink to, and the one that they hold it up to. A layer's exceptions lift
    /// its own demands, never those of another.
    #[inline(never)]
    pub(super) fn bounds(&self, rule: Rule, subject: &str, waivable: bool) -> (Verdict, Verdict) {
        let start = self.covers.partition_point(|cover| cover.command < self.command);
        let covers = self.covers.iter().skip(start).take_while(|cover| cover.command == self.command);
        let usual = rule.wording().verdict;
        // An unknown flag of a program that can lose work may be the one that loses it.
        let is_coverable =
            |cover: &Cover<'_>| cover.covers(rule, subject, self.span) && (waivable || !cover.has_extra(self.span));
        let (mut lowest, mut floor) = (usual, Verdict::Allow);
        for (index, layer) in self.policy.layers.iter().enumerate() {
            let is_excepted = usual == Verdict::Ask
                && !rule.is_fixed()
                && (layer.excepts(rule, subject, self.is_deep, self.context)
                    || covers.clone().any(|cover| cover.layer == index && is_coverable(cover)));
            if let Some(verdict) = if is_excepted { Some(Verdict::Allow) } else { layer.verdicts.get(&rule).copied() } {
                floor = floor.max(verdict);
                lowest = if layer.loosens() { lowest.min(verdict) } else { lowest };
            }
        }
        (lowest, floor)
    }

    /// Applies `mode` and the lists of hosts to something other than a file access.
    pub(super) fn confine(&mut self, effect: EffectKind, rule: Rule, subject: &str) {
        if effect == EffectKind::Network && self.policy.layers.iter().any(|layer| layer.forbids_host(subject)) {
            self.object(Rule::HostForbidden, subject);
        }
        if rule == Rule::NetworkSend && self.policy.is_read_only() {
            self.object(Rule::ReadOnly, subject);
        }
    }

    /// Denies each change among the effects.
    pub(super) fn enforce_read_only(&mut self) {
        use EffectKind::{
            AddDependency, ChangeRows, ChangeSchema, ChangeSystem, Delete, LoseWork, RaisePrivileges, Write,
        };
        let is_change = |kind| {
            matches!(
                kind,
                Write | Delete | AddDependency | LoseWork | RaisePrivileges | ChangeSystem | ChangeRows | ChangeSchema
            )
        };
        let changes = self.decision.effects.iter().filter(|effect| is_change(effect.kind));
        let findings: Vec<_> = changes.map(|effect| finding(Rule::ReadOnly, &effect.target, effect.span)).collect();
        findings.into_iter().for_each(|found| self.add(found));
    }

    /// Applies the allowlists and restrictions to a path whose links are resolved.
    pub(super) fn confine_path(&mut self, access: Access, path: &str) {
        let reads = matches!(access, Access::Read | Access::ReadTracked | Access::MoveAway);
        if reads && !self.policy.permits_read(path, self.is_deep, self.context) {
            self.object(Rule::ReadForbidden, path);
        } else if access.changes() && !self.policy.permits_write(path, self.is_deep, self.context) {
            self.object(Rule::WriteForbidden, path);
        }
        if self.is_direct_read {
            self.refuse_spelling(paths::below(self.context.workspace, path).unwrap_or(path).trim_start_matches('/'));
        }
    }

    /// Applies the `refuse_*` options of `[files]`.
    pub(super) fn refuse_spelling(&mut self, path: &str) {
        let names = || path.split('/');
        let is_refused = self.policy.layers.iter().map(|layer| &layer.files).any(|files| {
            (files.refuse_absolute && (path.starts_with('/') || names().next() == Some("~")))
                || (files.refuse_parent && names().any(|name| name == ".."))
                || (files.refuse_hidden && names().any(|name| name.starts_with('.') && !matches!(name, "." | "..")))
        });
        if is_refused {
            self.object(Rule::PathRefused, path);
        }
    }

    /// The classes that guard against this access, each with its rule, strictest first.
    pub(super) fn guarding_classes(access: Access) -> &'static [(PathClass, Rule)] {
        use PathClass::{Protected, Review, Secret};
        match access {
            Access::List | Access::Execute | Access::WorkIn => &[],
            Access::Read | Access::ReadTracked => &[(Secret, Rule::OwnSecret)],
            Access::Mention => &[(Secret, Rule::OwnSweep), (Protected, Rule::OwnSweep)],
            _ => &[(Protected, Rule::OwnProtected), (Secret, Rule::OwnReview), (Review, Rule::OwnReview)],
        }
    }

    #[inline]
    pub(super) fn has_own_guards(&self, access: Access) -> bool {
        self.has_layers
            && Self::guarding_classes(access).iter().any(|(class, _)| self.policy.lists(*class).next().is_some())
    }

    /// The rule by which a layer's lists guard this path against this access.
    #[inline(never)]
    pub(super) fn own_guard_of(&self, access: Access, path: &str) -> Option<Rule> {
        if access.changes() && self.policy.layers.iter().any(|layer| layer.own_files.holds(path, self.context)) {
            return Some(Rule::ProtectedLoadwall);
        }
        let mut classes = Self::guarding_classes(access).iter();
        classes.find(|(class, _)| self.policy.is_in(*class, path, self.context)).map(|(_, rule)| *rule)
    }

    /// A path that a layer's lists guard and that the pattern could take in, other than what a look has seen.
    pub(super) fn own_suspect(
        &self,
        access: Access,
        pattern: &str,
        has_looked: bool,
        skips: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let (root, rest) = paths::split_root(pattern);
        let matcher = paths::glob::Matcher::new(rest)?;
        let pointed: Vec<_> =
            paths::components(rest).filter(|name| name.contains(|c: char| c.is_alphanumeric())).collect();
        let classes = Self::guarding_classes(access).iter();
        classes.flat_map(|(class, _)| self.policy.globs(*class)).find_map(|glob| {
            let path = match glob.specimen(self.context) {
                (Some(base), names) => {
                    let mut path = String::new();
                    // Most globs lead elsewhere, and are left at their first name.
                    for name in [Cow::Borrowed(base)].into_iter().chain(names) {
                        path.extend([if name.is_empty() || name.starts_with('/') { "" } else { "/" }, &name]);
                        (path.is_empty() || paths::below(&path, root).or(paths::below(root, &path)).is_some())
                            .then_some(())?;
                    }
                    let state = matcher.after(matcher.start(), paths::below(root, &path)?);
                    let is_unseen = || {
                        super::deletion::is_in_bulk(paths::below(root, &path).unwrap_or_default())
                            && self.view.files.is_some_and(|files| files.entry(&path) != crate::Entry::Missing)
                    };
                    // With no file extension, it is likely a folder, and may hold what the pattern asks for.
                    let is_reached =
                        matcher.accepts(state) || (matcher.continues(state) && !paths::name(&path).contains('.'));
                    (is_reached && (!has_looked || is_unseen())).then_some(path)?
                }
                (None, _) if pointed.is_empty() || has_looked => return None,
                (None, mut names) => {
                    names.find(|name| pointed.iter().any(|part| paths::glob::matches_name(part, name)))?.into_owned()
                }
            };
            (!path.split('/').any(&skips)).then_some(path)
        })
    }
}
