//! Approvals and grants.

use crate::{Action, Decision, Guard, Policy, Settings};

/// What a guard and its subagents' guards remember between checks.
#[derive(Clone, Debug)]
pub(crate) struct Oversight {}

impl Oversight {
    pub(crate) fn new(_settings: &Settings, _policy: &Policy) -> Self {
        Self {}
    }

    pub(crate) fn for_subagent(&self) -> Self {
        self.clone()
    }
}

impl Guard {
    /// Takes the rules' decision to the one that the caller gets.
    pub(crate) fn settle(&self, _action: &Action<'_>, _cwd: Option<&str>, decision: Decision) -> Decision {
        decision
    }
}
