//! Text that comes back from subagents and from outside: checked, marked and logged.

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use crate::{
    Action, Guard, Verdict,
    audit::AuditError,
    contract::{self, Assignment, Contract, Envelope, Refusal, sha256},
    untrusted::{self, Signal},
};

/// Untrusted text, ready for a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Wrapped {
    /// The text inside its boundary.
    pub text: String,
    /// The signs of injection, with spans in the text as it was given.
    pub signals: Vec<Signal>,
}

impl Guard {
    /// Puts a subagent's `text` in an envelope if it keeps `contract` and each contract that the policy binds to its
    /// role. The outcome is logged with digests in place of content, and a return that cannot be logged is refused.
    pub fn accept_return(
        &self,
        assignment: &Assignment,
        text: &str,
        contract: Option<&Contract>,
    ) -> Result<Envelope, Refusal> {
        let outcome = contract::accept(self.policy().contracts(&assignment.role).chain(contract), assignment, text);
        let details = json!({
            "agent_id": assignment.agent_id,
            "task_id": assignment.task_id,
            "role": assignment.role,
            "request_digest": sha256(&assignment.request),
            "text_digest": sha256(text),
            "accepted": outcome.is_ok(),
            "return_digest": outcome.as_ref().ok().map(|envelope| &envelope.return_digest),
            "refusal": outcome.as_ref().err().map(|refusal| json!({"kind": refusal.kind, "path": refusal.path})),
        });
        self.record("return", details).map_err(Refusal::not_recorded)?;
        outcome
    }

    /// Wraps and scans `text`, and marks this guard as having read untrusted content, whatever the scan finds. The
    /// mark holds even if logging it fails.
    pub fn read_untrusted(&self, source: &str, text: &str) -> Result<Wrapped, AuditError> {
        let signals = untrusted::scan_untrusted(text);
        self.mark_untrusted_with(source, signals.iter().map(|signal| signal.kind.as_str()))?;
        Ok(Wrapped { text: untrusted::wrap_untrusted(source, text), signals })
    }

    /// Whether the project's instruction `file`, such as `AGENTS.md`, may be given to a model as instructions. It may
    /// not in an untrusted project, nor if reading it needs approval, as when it links to a secret.
    pub fn may_load_instructions(&self, file: impl AsRef<Path>) -> bool {
        let is_readable =
            |file| self.fail_closed(|| self.weigh(&Action::read(file), &self.context(None))).verdict == Verdict::Allow;
        untrusted::may_load_instructions(self.settings().trust) && file.as_ref().to_str().is_some_and(is_readable)
    }
}
