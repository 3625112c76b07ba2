//! One policy file, checked and made ready for judging.

use alloc::{collections::BTreeMap, format, string::String, sync::Arc, vec::Vec};

use serde::Deserialize;
use toml::Spanned;

use super::{
    Authority, PolicyError, Source,
    commands::CommandRules,
    document::{Document, FilesSection, Mode, OnAsk, Override, VERSION},
    error::{Fault, suggest},
    examples,
    globs::{Glob, Globs},
    hosts::Hosts,
    sql::SqlSection,
    tools::ToolsSection,
};
use crate::{
    Context, Trust, Verdict,
    contract::Contract,
    programs::compile::{Compiled, Entries, Entry, compile},
    rules::Rule,
};

#[derive(Debug)]
pub struct Layer {
    pub source: Source,
    pub authority: Authority,
    pub is_read_only: bool,
    pub trust: Option<Trust>,
    pub refuses_asks: bool,
    pub writable: Globs,
    pub readable: Globs,
    pub secret: Globs,
    pub protected: Globs,
    pub review: Globs,
    /// The policy file itself, and its log.
    pub own_files: Globs,
    /// Each must hold all that is read.
    pub read_limits: Vec<Globs>,
    pub limits_writes: bool,
    pub files: FilesSection,
    pub allowed_hosts: Hosts,
    pub denied_hosts: Hosts,
    pub limits_hosts: bool,
    pub commands: CommandRules,
    pub verdicts: BTreeMap<Rule, Verdict>,
    pub programs: Option<Arc<Compiled>>,
    pub sql: SqlSection,
    pub tools: ToolsSection,
    pub contracts: BTreeMap<String, Contract>,
    pub log: Option<String>,
    pub is_log_only: bool,
}

impl Layer {
    pub fn parse(source: Source, earlier: &[Arc<Compiled>]) -> Result<Self, PolicyError> {
        let layer = read(source.toml()).and_then(|document| Self::new(source.clone(), document, earlier));
        layer.map_err(|fault| fault.located(&source))
    }

    fn new(source: Source, mut document: Document, earlier: &[Arc<Compiled>]) -> Result<Self, Fault> {
        let authority = source.origin.authority();
        let (loosens, restricts) = (authority == Authority::Loosens, authority == Authority::Restricts);
        let log_only = document.audit.log_only.filter(|log_only| *log_only.get_ref());
        if let Some(log_only) = log_only.as_ref().filter(|_| document.audit.path.is_none()) {
            return Err(Fault(log_only.span(), "log_only needs a log: set `path` under [audit]".into()));
        }
        let log = document.audit.path.filter(|_| loosens);
        let own_files = Some(&source.name).filter(|name| name.starts_with('/')).into_iter().chain(&log);
        let own_files = Globs::new(own_files.filter_map(|path| Glob::literal(path)).collect(), true);

        let (paths, network) = (document.paths, document.network);
        let limits_writes = restricts && paths.writable.is_some();
        let writable = paths.writable.unwrap_or_default();
        let read_limit = paths.readable.as_ref().filter(|_| restricts).map(|readable| [&*writable, readable].concat());
        document.tools.strict |= restricts && document.tools.allow.is_some();

        let programs = programs(document.programs)?;
        let trial = examples::policy(earlier.iter().chain(&programs).cloned().collect());
        Ok(Self {
            authority,
            is_read_only: document.mode == Mode::ReadOnly,
            trust: document.trust,
            refuses_asks: document.on_ask == OnAsk::Deny,
            writable: Globs::permitting(writable),
            readable: Globs::permitting(paths.readable.unwrap_or_default()),
            secret: Globs::guarding(paths.secret),
            protected: Globs::guarding(paths.protected),
            review: Globs::guarding(paths.review),
            own_files,
            read_limits: read_limit.into_iter().chain(document.files.allow.take()).map(Globs::permitting).collect(),
            limits_writes,
            files: document.files,
            limits_hosts: network.strict || (restricts && network.allow.is_some()),
            allowed_hosts: Hosts::new(network.allow.unwrap_or_default()),
            denied_hosts: Hosts::new(network.deny),
            commands: CommandRules::new(document.rule, &trial)?,
            verdicts: verdicts(document.verdicts)?,
            programs,
            sql: document.sql,
            tools: document.tools,
            contracts: document.contracts,
            log,
            is_log_only: loosens && log_only.is_some(),
            source,
        })
    }

    pub fn loosens(&self) -> bool {
        self.authority == Authority::Loosens
    }

    /// Whether it insists on an objection by `rule`, so that no later layer may explain that objection away.
    pub fn insists_on(&self, rule: Rule) -> bool {
        self.verdicts.get(&rule).is_some_and(|verdict| *verdict > Verdict::Allow)
    }

    pub fn forbids_host(&self, host: &str) -> bool {
        self.denied_hosts.holds(host) || (self.limits_hosts && !self.allowed_hosts.holds(host))
    }

    /// Whether its own lists make an exception of this objection.
    pub fn excepts(&self, rule: Rule, subject: &str, is_deep: bool, context: &Context<'_>) -> bool {
        let holds = |globs: &Globs| globs.holds_all(subject, is_deep, context);
        match rule {
            Rule::WriteOutside => holds(&self.writable),
            Rule::ReadOutside => holds(&self.readable) || holds(&self.writable),
            Rule::NetworkFetch => self.allowed_hosts.holds(subject),
            Rule::UnknownTool => self.tools.knows(subject),
            _ => false,
        }
    }
}

fn read(text: &str) -> Result<Document, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<Spanned<u32>>,
    }
    // A contract may nest 16 levels, each an object with its fields.
    if let Some(at) = crate::nesting::too_deep_at(text, 34) {
        return Err(Fault(at..at, "it is nested too deeply".into()));
    }
    let document = toml::from_str::<Document>(text);
    // A later format may have keys that this one lacks, and its version is the fault to name.
    let version = match &document {
        Ok(document) => document.version.clone(),
        Err(_) => toml::from_str::<Versioned>(text).ok().and_then(|versioned| versioned.version),
    };
    match version.filter(|version| *version.get_ref() != VERSION) {
        Some(version) => Err(Fault::newer_version(version.span(), *version.get_ref())),
        None => Ok(document?),
    }
}

fn verdicts(overrides: BTreeMap<Spanned<String>, Override>) -> Result<BTreeMap<Rule, Verdict>, Fault> {
    let mut verdicts = BTreeMap::new();
    for (key, given) in overrides {
        for (id, verdict) in given.flattened(key.get_ref().clone()) {
            let Some(rule) = Rule::named(&id) else {
                let near = suggest(&id, Rule::ALL.iter().map(|rule| rule.wording().id));
                return Err(Fault(key.span(), format!("there is no rule `{id}`{near}")));
            };
            if rule.is_fixed() && verdict < rule.wording().verdict {
                return Err(Fault(key.span(), format!("`{id}` cannot be loosened; remove this line")));
            }
            let held = verdicts.entry(rule).or_insert(verdict);
            *held = verdict.max(*held);
        }
    }
    Ok(verdicts)
}

fn programs(described: BTreeMap<Spanned<String>, Entry>) -> Result<Option<Arc<Compiled>>, Fault> {
    if described.is_empty() {
        return Ok(None);
    }
    let entries: Entries = described.iter().map(|(name, entry)| (name.get_ref().clone(), entry.clone())).collect();
    let compiled = compile(&entries).map_err(|faults| faults.into_iter().next().unwrap_or_default());
    let (name, fault) = match compiled.and_then(|compiled| examples::check(&entries, Arc::new(compiled))) {
        Ok(compiled) => return Ok(Some(compiled)),
        Err(fault) => fault,
    };
    let span = described.keys().find(|key| key.get_ref() == name).map(Spanned::span).unwrap_or_default();
    Err(Fault(span, format!("in the program `{name}`: {fault}")))
}
