//! The rules in force: the built-in ones, and layers of policy on top of them.

pub(crate) mod commands;
pub(crate) mod deciding;
mod document;
mod error;
mod examples;
pub(crate) mod globs;
mod hosts;
pub(crate) mod layer;
mod report;
mod source;
mod sql;
mod tools;

use alloc::{format, string::String, sync::Arc, vec::Vec};

use bumpalo::Bump;
use sha2::{Digest as _, Sha256};

use crate::{
    Context, Digest, Trust, Verdict,
    contract::Contract,
    judge,
    paths::{self},
    programs::compile::Compiled,
    rules::Rule,
    text::Text,
};
pub use error::PolicyError;
use globs::{Glob, Globs};
use layer::Layer;
pub use report::Setting;
pub use source::{Origin, Source};

/// The rules in force. It is immutable, cheap to clone and can be shared between threads.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub(crate) layers: Vec<Arc<Layer>>,
    pub(crate) programs: Vec<Arc<Compiled>>,
    pub(crate) sql: sql::SqlRules,
    digest: Option<Digest>,
    is_for_examples: bool,
    /// In log-only mode, the layers that still bind.
    enforced: Option<Arc<Policy>>,
}

/// What a layer may do to the verdicts of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Authority {
    Loosens,
    /// What it permits is ignored.
    Tightens,
    /// Like `Tightens`, but where it lists what is permitted, nothing else is.
    Restricts,
}

/// The lists under `[paths]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PathClass {
    Secret,
    Protected,
    Review,
    Writable,
    Readable,
}

/// What `[files]` says of `read_text`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadLimits {
    /// The largest file.
    pub max_bytes: u64,
    /// The most lines to return.
    pub max_lines: Option<u64>,
}

impl Policy {
    /// The built-in rules with one policy, in TOML, on top.
    ///
    /// ```
    /// use loadwall_core::{Action, Context, Policy};
    ///
    /// let policy = Policy::parse("network.allow = ['example.com']")?;
    /// let context = Context::new("/home/dev/project", "/home/dev");
    /// assert!(policy.check(&Action::shell("curl https://example.com"), &context).is_allowed());
    /// # Ok::<(), loadwall_core::PolicyError>(())
    /// ```
    pub fn parse(toml: &str) -> Result<Self, PolicyError> {
        Self::default().with(Source::new(Origin::Caller, "policy", toml))
    }

    /// The built-in rules with these layers on top, the most senior first.
    pub fn from_layers(layers: &[Source]) -> Result<Self, PolicyError> {
        layers.iter().try_fold(Self::default(), |policy, source| policy.with(source.clone()))
    }

    /// This policy with one more layer. What an earlier layer forbids stays forbidden.
    pub fn with(&self, source: Source) -> Result<Self, PolicyError> {
        Ok(self.clone().push(Arc::new(Layer::parse(source, &self.programs)?)))
    }

    fn push(mut self, layer: Arc<Layer>) -> Self {
        self.enforced = match self.enforced.take() {
            None if layer.is_log_only => Some(Arc::new(self.clone())),
            Some(enforced) if layer.authority == Authority::Restricts => {
                Some(Arc::new(Arc::unwrap_or_clone(enforced).push(layer.clone())))
            }
            enforced => enforced,
        };
        if layer.loosens() && !self.insists_on(Rule::UnknownProgram) && !self.insists_on(Rule::UnknownFlag) {
            self.programs.extend(layer.programs.clone());
        }
        self.sql.add(&layer.sql, layer.authority);
        let digest = Sha256::digest(format!("{} {:?} {}", self.digest(), layer.authority, layer.source.digest()));
        self.digest = digest.first_chunk().map(|start| Digest(u64::from_be_bytes(*start)));
        self.layers.push(layer);
        self
    }

    /// The layers, in the order in which they were added.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.layers.iter().map(|layer| &layer.source)
    }

    /// Identifies these rules.
    pub fn digest(&self) -> Digest {
        self.digest.unwrap_or(judge::DIGEST)
    }

    /// The trust that applies, given what the caller asked for.
    pub fn trust(&self, asked: Option<Trust>) -> Trust {
        let chosen = self.layers.iter().rev().find_map(|layer| layer.trust.filter(|_| layer.loosens()));
        // The user's own `standard` is a default, which a trusted project or the caller may raise.
        let is_ceiling = |layer: &Layer| {
            layer.source.origin == Origin::Managed || !layer.loosens() || layer.trust == Some(Trust::Untrusted)
        };
        let ceilings = self.layers.iter().filter_map(|layer| layer.trust.filter(|_| is_ceiling(layer)));
        ceilings.fold(asked.or(chosen).unwrap_or_default(), Trust::min)
    }

    /// Whether `mode` is `read-only`.
    pub fn is_read_only(&self) -> bool {
        self.layers.iter().any(|layer| layer.is_read_only)
    }

    /// Whether `on_ask` is `deny`.
    pub fn refuses_asks(&self) -> bool {
        self.layers.iter().any(|layer| layer.refuses_asks)
    }

    /// Whether some layer is only tried out.
    pub fn is_log_only(&self) -> bool {
        self.enforced.is_some()
    }

    /// The absolute path of each audit log.
    pub fn audit_logs(&self, context: &Context<'_>) -> Vec<String> {
        let paths = self.layers.iter().filter_map(|layer| layer.log.as_deref());
        let mut logs: Vec<_> = paths.map(|path| absolute(path, context)).collect();
        logs.sort();
        logs.dedup();
        logs
    }

    /// The contracts that a subagent of this type must meet.
    pub fn contracts<'p>(&'p self, agent_type: &'p str) -> impl Iterator<Item = &'p Contract> {
        self.layers.iter().filter_map(move |layer| layer.contracts.get(agent_type))
    }

    /// The limits of `read_text`.
    pub fn read_limits(&self) -> ReadLimits {
        const DEFAULT_BYTES: u64 = 128_000;
        let bytes = |loosens| self.layers.iter().filter(move |layer| layer.loosens() == loosens);
        let least = |loosens| bytes(loosens).filter_map(|layer| layer.files.max_bytes).min();
        ReadLimits {
            max_bytes: least(true).unwrap_or(DEFAULT_BYTES).min(least(false).unwrap_or(u64::MAX)),
            max_lines: self.layers.iter().filter_map(|layer| layer.files.max_lines).min(),
        }
    }

    /// What the network lists say of fetching from `host` or `host:port`.
    pub fn host_verdict(&self, host: &str) -> Verdict {
        match self.layers.iter().any(|layer| layer.loosens() && layer.allowed_hosts.holds(host)) {
            _ if self.layers.iter().any(|layer| layer.forbids_host(host)) => Verdict::Deny,
            true => Verdict::Allow,
            false => Verdict::Ask,
        }
    }

    /// The lists of this class that are in force. The policy's own files count as protected.
    pub(crate) fn lists(&self, class: PathClass) -> impl Iterator<Item = &Globs> {
        let lists = self.layers.iter().flat_map(move |layer| match class {
            PathClass::Secret => [Some(&layer.secret), None],
            PathClass::Protected => [Some(&layer.own_files), Some(&layer.protected)],
            PathClass::Review => [Some(&layer.review), None],
            PathClass::Writable => [layer.loosens().then_some(&layer.writable), None],
            PathClass::Readable => [layer.loosens().then_some(&layer.readable), None],
        });
        lists.flatten().filter(|globs| !globs.is_empty())
    }

    pub(crate) fn globs(&self, class: PathClass) -> impl Iterator<Item = &Glob> {
        self.lists(class).flat_map(|globs| &globs.list).filter(|glob| !glob.is_exception())
    }

    pub(crate) fn is_in(&self, class: PathClass, path: &str, context: &Context<'_>) -> bool {
        self.lists(class).any(|globs| globs.holds(path, context))
    }

    /// Whether no allowlist or restriction rules out reading `path` and, if `is_deep`, what is below it.
    pub(crate) fn permits_read(&self, path: &str, is_deep: bool, context: &Context<'_>) -> bool {
        self.layers.iter().flat_map(|layer| &layer.read_limits).all(|limit| limit.holds_all(path, is_deep, context))
    }

    /// Whether no restriction rules out changing `path` and, if `is_deep`, what is below it.
    pub(crate) fn permits_write(&self, path: &str, is_deep: bool, context: &Context<'_>) -> bool {
        self.layers.iter().all(|layer| !layer.limits_writes || layer.writable.holds_all(path, is_deep, context))
    }

    /// Whether a layer demands an objection by `rule`, so that no setting may explain it away.
    pub(crate) fn insists_on(&self, rule: Rule) -> bool {
        self.layers.iter().any(|layer| layer.insists_on(rule))
    }

    /// Whether it confines reads or writes, which code that we cannot see would not respect.
    pub(crate) fn confines(&self) -> bool {
        self.layers.iter().any(|layer| layer.is_read_only || layer.limits_writes || !layer.read_limits.is_empty())
    }
}

/// A path from a policy: absolute, under `~/`, or relative to the workspace.
fn absolute(path: &str, context: &Context<'_>) -> String {
    let arena = Bump::new();
    let (folder, rest) = path.strip_prefix("~/").map_or((context.workspace, path), |rest| (context.home, rest));
    paths::normalise(&arena, paths::join(&arena, Text::new(folder), Text::new(rest)).raw()).into()
}
