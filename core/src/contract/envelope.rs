//! A valid return, joined to facts that the subagent cannot fill in.

use alloc::{
    format,
    string::{String, ToString},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Contract, Manifests, Refusal, RefusalKind};

/// What the orchestrator knows of a subagent's task. None of it may come from the subagent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    /// Which subagent answered.
    pub agent_id: String,
    /// Which task it was given.
    pub task_id: String,
    /// Its type, by which a policy binds contracts.
    pub role: String,
    /// The parent's request.
    pub request: String,
    /// The ids that it may cite in this task.
    #[serde(default)]
    pub manifests: Manifests,
}

/// A return that kept its contracts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Envelope {
    /// The version of this format: 1.
    pub version: u32,
    /// Which subagent answered.
    pub agent_id: String,
    /// Which task it was given.
    pub task_id: String,
    /// Its type.
    pub role: String,
    /// The SHA-256 of the parent's request.
    pub request_digest: String,
    /// The SHA-256 of `value` as compact JSON with sorted keys.
    pub return_digest: String,
    /// The return, rebuilt from what was validated. Its spacing, key order and escapes are gone.
    pub value: Value,
}

/// Puts `text` in an envelope if it keeps all of `contracts`. With no contract, nothing passes.
pub fn accept<'c>(
    contracts: impl IntoIterator<Item = &'c Contract>,
    assignment: &Assignment,
    text: &str,
) -> Result<Envelope, Refusal> {
    let Assignment { agent_id, task_id, role, request, manifests } = assignment;
    let value = contracts.into_iter().try_fold(None, |_, contract| contract.validate(text, manifests).map(Some))?;
    let value = value.ok_or_else(|| {
        Refusal::new(RefusalKind::NoContract, "$", "a contract, given by the caller or bound to the role by the policy")
    })?;
    Ok(Envelope {
        version: 1,
        agent_id: agent_id.clone(),
        task_id: task_id.clone(),
        role: role.clone(),
        request_digest: sha256(request),
        return_digest: sha256(value.to_string()),
        value,
    })
}

/// The digest that envelopes use: SHA-256, as 64 lower-case hex digits.
pub fn sha256(content: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(content))
}
