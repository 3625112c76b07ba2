//! The records that Loadwall itself writes.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::json;

use super::AuditError;
use crate::{
    Action, Decision, Digest, Guard, Verdict,
    approval::{Grant, Untrusted, action_digest},
    redact,
};

pub const DECISION: &str = "decision";
pub const GRANT: &str = "grant";
pub const REVOCATION: &str = "revocation";
pub const UNTRUSTED: &str = "untrusted";
const MAX_GRANTS: usize = 32;

/// Who or what settled an ask.
#[derive(Debug, Default)]
pub(crate) struct Settlement {
    pub approver: Option<String>,
    pub grants: Vec<String>,
    /// The verdict that log-only mode lifted.
    pub would_be: Option<Verdict>,
}

#[derive(Serialize)]
struct Entry<'a> {
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    would_be: Option<Verdict>,
    rules: BTreeSet<&'a str>,
    policy: Digest,
    tool: Option<String>,
    arguments: Option<String>,
    summary: Option<String>,
    effects: Vec<String>,
    sandboxed: bool,
    needs_sandbox: bool,
    approver: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    grants: &'a [String],
    untrusted: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    signals: BTreeSet<String>,
}

impl Guard {
    /// Logs `decision`, and turns it into a deny if that fails.
    /// There is no action for a request that could not be read.
    pub(crate) fn log_decision(
        &self,
        action: Option<&Action<'_>>,
        cwd: Option<&str>,
        decision: &mut Decision,
        settlement: &Settlement,
    ) {
        let logs = self.audit_logs();
        if logs.is_empty() {
            return;
        }
        let context = self.context(cwd);
        let marks = self.untrusted();
        let entry = Entry {
            verdict: decision.verdict,
            would_be: settlement.would_be,
            rules: decision.findings.iter().map(|finding| &*finding.rule).collect(),
            policy: decision.policy,
            tool: action.map(tool),
            arguments: action.map(action_digest),
            summary: action.map(|action| redact::summary(action, &context)),
            effects: redact::effects(decision, &context),
            sandboxed: context.sandboxed,
            needs_sandbox: decision.needs_sandbox,
            approver: settlement.approver.as_deref(),
            grants: &settlement.grants[..settlement.grants.len().min(MAX_GRANTS)],
            untrusted: !marks.is_empty(),
            signals: marks.into_iter().flat_map(|mark| mark.signals).collect(),
        };
        if let Err(error) = self.append(&logs, DECISION, &entry) {
            decision.object("audit.unwritable", &error.to_string());
            decision.grant = None;
        }
    }

    pub(crate) fn log_grant(&self, grant: &Grant) -> Result<(), AuditError> {
        self.note(GRANT, grant)
    }

    pub(crate) fn log_revocation(&self, grant: &Grant) -> Result<(), AuditError> {
        self.note(REVOCATION, grant)
    }

    pub(crate) fn log_untrusted(&self, mark: &Untrusted) -> Result<(), AuditError> {
        self.note(UNTRUSTED, json!({"source": redact::source(&mark.source), "signals": mark.signals}))
    }
}

fn tool(action: &Action<'_>) -> String {
    let kind = match action {
        Action::Tool { name, .. } => return redact::tool(name),
        Action::Shell { .. } => "shell",
        Action::Read { .. } => "read",
        Action::Write { .. } => "write",
        Action::Fetch { .. } => "fetch",
        Action::Sql { .. } => "sql",
        Action::Patch { .. } => "patch",
        _ => "action",
    };
    kind.into()
}
