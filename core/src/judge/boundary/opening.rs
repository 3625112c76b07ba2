//! What one allowed or approved command may do beyond the boundary.

use alloc::{collections::BTreeSet, string::String, vec::Vec};

use crate::{
    Context, Decision, EffectKind, Entry,
    judge::{
        deletion::is_in_build_folder,
        places::{Place, place},
    },
    paths::{self, below},
    rules::Rule,
};

/// A file or folder beyond the workspace that one run may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// It need not exist yet.
    pub path: String,
    /// Whether the run may change it too.
    pub writes: bool,
}

#[derive(Default)]
pub struct Opening {
    pub is_understood: bool,
    /// The judge has seen every change that the command makes, so no ask-first path needs a lock.
    pub opens_all: bool,
    pub installs: bool,
    pub passages: Vec<Passage>,
    rules: Vec<Rule>,
    pub approved: Vec<String>,
    secrets: Vec<String>,
}

impl Opening {
    pub fn new(decision: &Decision, context: &Context<'_>, is_program_known: bool) -> Self {
        use EffectKind::{AddDependency, Delete, LoseWork, Network, Read, RunCode, Unknown, Write};
        let has = |kinds: &[EffectKind]| decision.effects.iter().any(|effect| kinds.contains(&effect.kind));
        let exists = |path: &str| context.filesystem.is_none_or(|files| files.entry(path) != Entry::Missing);
        let is_understood = is_program_known && !decision.needs_sandbox && !has(&[RunCode, Unknown]);
        let mut hosts = decision.effects.iter().filter(|effect| effect.kind == Network);
        let mut opening = Self {
            is_understood,
            opens_all: is_understood && has(&[Write, Delete, LoseWork]),
            installs: hosts.any(|host| host.target.starts_with("registry:")),
            ..Self::default()
        };

        let changes_lockfile =
            decision.findings.iter().any(|finding| finding.rule == Rule::ReviewLockfile.wording().id);
        if has(&[AddDependency]) || (opening.installs && changes_lockfile) {
            opening.rules.extend([Rule::ReviewManifest, Rule::ReviewLockfile, Rule::ReviewPrograms]);
        } else if opening.installs {
            opening.rules.push(Rule::ReviewPrograms);
        }
        for finding in decision.findings.iter().filter(|finding| finding.target.starts_with('/')) {
            let (rule, target) = (&*finding.rule, &finding.target);
            if rule.contains("review") {
                opening.approved.push(target.clone());
            }
            // Code that could write a secret could read it too.
            let changes_secret = matches!(Rule::named(rule), Some(Rule::SecretWrite | Rule::OwnReview));
            if changes_secret && (is_understood || !exists(target)) {
                opening.secrets.push(target.clone());
            }
        }

        let outside = [Rule::ReadOutside, Rule::WriteOutside].map(|rule| rule.wording().id);
        let asks = decision.findings.iter().filter(|finding| outside.contains(&&*finding.rule));
        let was_asked: BTreeSet<_> = asks.map(|finding| finding.target.as_str()).collect();
        let files = decision.effects.iter().filter(|effect| matches!(effect.kind, Read | Write | Delete));
        for effect in files.filter(|effect| effect.target.starts_with('/')) {
            let (mut path, writes) = (effect.target.as_str(), effect.kind != Read);
            match place(path, context) {
                // As with `python -m venv .venv`.
                Place::Workspace(rest) if writes && is_in_build_folder(paths::name(rest)) && !exists(path) => {
                    opening.approved.push(path.into());
                }
                Place::Workspace(_) | Place::Stream | Place::Disk => {}
                Place::Readable if !writes => {}
                _ if ["/proc", "/dev"]
                    .iter()
                    .any(|root| below(root, path).is_some() && !path.starts_with("/dev/shm/")) => {}
                // Git's reads of another repository ask no one, so they must open nothing.
                Place::Elsewhere | Place::Readable if !was_asked.contains(path) => {}
                _ if !is_understood && below(path, context.home).is_some() => {}
                _ => {
                    let is_pattern = path.contains(['*', '?', '[', '…']) && !exists(path);
                    // Making, renaming and deleting all change the folder above.
                    if is_understood && (writes || is_pattern) {
                        path = paths::parent(path);
                        while path != "/" && !exists(path) {
                            path = paths::parent(path);
                        }
                    } else if is_pattern {
                        continue;
                    }
                    opening.passages.push(Passage { path: path.into(), writes });
                }
            }
        }
        opening.passages.sort_by(|a, b| (b.writes, &a.path).cmp(&(a.writes, &b.path)));
        opening.passages.dedup();
        opening
    }

    pub fn opens(&self, rule: Rule) -> bool {
        self.rules.contains(&rule)
    }

    pub fn approves(&self, path: &str) -> bool {
        self.approved.iter().any(|approved| below(approved, path).is_some())
    }

    pub fn approves_secret(&self, path: &str) -> bool {
        self.secrets.iter().any(|secret| secret == path)
    }

    /// The widest passage that holds `path`.
    pub fn passage(&self, path: &str) -> Option<&Passage> {
        self.passages.iter().find(|passage| below(&passage.path, path).is_some())
    }
}
