//! Every call that is not a check. Each arrives as `{"name": {arguments}}`.

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use loadwall::{
    Guard, ReadError,
    approval::Lifetime,
    audit::{self, Filter},
    contract::{Assignment, Contract, Manifests, Refusal},
    sandbox::Host,
    untrusted,
};
use napi::Result;
use napi_derive::napi;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Fault, from_json, misuse, to_json};

/// Where a path or a return is optional here, `None` stands for text with a lone surrogate.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Method {
    ReadText { path: Option<String>, max_lines: Option<u64> },
    ListDir { path: Option<String> },
    Grant { rule: String, target: String, lifetime: Lifetime, by: Option<String> },
    GrantOnce { token: String, by: Option<String> },
    Grants {},
    Revoke { id: String },
    MarkUntrusted { source: String, signals: Vec<String> },
    Untrusted {},
    ReadUntrusted { source: String, text: String },
    MayLoadInstructions { file: PathBuf },
    AuditLogs {},
    Record { kind: String, details: Value },
    AcceptReturn { assignment: Assignment, text: Option<String>, contract: Option<Contract> },
    Snapshot { paths: Vec<PathBuf>, to: Option<PathBuf> },
    VerifySnapshot { snapshot: PathBuf, digest: Option<String> },
    Drill { snapshot: PathBuf, to: Option<PathBuf>, digest: Option<String> },
    Export { host: String },
    MaySkipPrompt { tool: String },
}

impl Method {
    pub fn on(self, guard: &Guard) -> Result<String> {
        let readable = |path: Option<String>| path.ok_or_else(|| ReadError::Denied(guard.refuse_non_unicode().into()));
        match self {
            Self::ReadText { path, max_lines } => reply(readable(path).and_then(|it| guard.read_text(&it, max_lines))),
            Self::ListDir { path } => reply(readable(path).and_then(|path| guard.list_dir(&path))),
            Self::Grant { rule, target, lifetime, by } => reply(guard.grant(&rule, &target, lifetime, by.as_deref())),
            Self::GrantOnce { token, by } => reply(guard.grant_once(&token, by.as_deref())),
            Self::Grants {} => reply(guard.grants()),
            Self::Revoke { id } => reply(guard.revoke(&id)),
            Self::MarkUntrusted { source, signals } => reply(guard.mark_untrusted_with(&source, signals)),
            Self::Untrusted {} => to_json(&guard.untrusted()),
            Self::ReadUntrusted { source, text } => reply(guard.read_untrusted(&source, &text)),
            Self::MayLoadInstructions { file } => to_json(&guard.may_load_instructions(file)),
            Self::AuditLogs {} => to_json(&guard.audit_logs()),
            Self::Record { kind, details } => reply(guard.record(&kind, details)),
            Self::AcceptReturn { assignment, text, contract } => {
                let text = text.ok_or_else(Refusal::not_unicode);
                reply(text.and_then(|text| guard.accept_return(&assignment, &text, contract.as_ref())))
            }
            Self::Snapshot { paths, to } => reply(guard.snapshot(paths, to.as_deref())),
            Self::VerifySnapshot { snapshot, digest } => reply(guard.verify_snapshot(snapshot, digest.as_deref())),
            Self::Drill { snapshot, to, digest } => reply(guard.drill(snapshot, to.as_deref(), digest.as_deref())),
            Self::MaySkipPrompt { tool } => {
                to_json(&!(guard.policy().is_bookkeeping(&tool) || guard.policy().is_log_only()))
            }
            Self::Export { host } => to_json(&guard.export(host.parse::<Host>().map_err(misuse)?)),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Function {
    Validate { contract: Contract, text: Option<String>, manifests: Manifests },
    Describe { contract: Contract, manifests: Manifests },
    WrapUntrusted { source: String, text: String },
    ScanUntrusted { text: String },
    CleanMcpTool { tool: Value, max_characters: Option<usize> },
    VerifyAudit { path: PathBuf, head: Option<String> },
    ReadAudit { path: PathBuf, filter: Picked },
}

#[derive(Deserialize)]
struct Picked {
    kind: Option<String>,
    verdict: Option<String>,
    rule: Option<String>,
    tool: Option<String>,
    trace: Option<String>,
    /// In milliseconds since 1970.
    since: Option<u64>,
}

#[napi(catch_unwind)]
#[allow(dead_code, reason = "napi registers it, except in a test build")]
pub fn call(call: String) -> Result<String> {
    match from_json(&call)? {
        Function::Validate { contract, text, manifests } => {
            reply(text.ok_or_else(Refusal::not_unicode).and_then(|text| contract.validate(&text, &manifests)))
        }
        Function::Describe { contract, manifests } => to_json(&contract.describe(&manifests)),
        Function::WrapUntrusted { source, text } => to_json(&untrusted::wrap_untrusted(&source, &text)),
        Function::ScanUntrusted { text } => to_json(&untrusted::scan_untrusted(&text)),
        Function::CleanMcpTool { tool, max_characters } => to_json(&untrusted::clean_mcp_tool(tool, max_characters)),
        Function::VerifyAudit { path, head } => reply(audit::verify(&path, head.as_deref())),
        Function::ReadAudit { path, filter: Picked { kind, verdict, rule, tool, trace, since } } => {
            let since = since.map(|since| SystemTime::UNIX_EPOCH + Duration::from_millis(since));
            let filter = Filter { kind, verdict, rule, tool, trace, since };
            let records = audit::read(&path).map_err(Fault::thrown)?;
            let picked = records.filter(|record| record.as_ref().map_or(true, |record| filter.matches(record)));
            reply(picked.collect::<std::result::Result<Vec<_>, _>>())
        }
    }
}

fn reply(result: std::result::Result<impl Serialize, impl Fault>) -> Result<String> {
    to_json(&result.map_err(Fault::thrown)?)
}
