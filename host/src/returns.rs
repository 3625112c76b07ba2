//! Text that comes back from subagents and from outside: checked, marked and logged.

use std::path::Path;

use crate::{
    Action, Guard, Verdict,
    contract::{self, Assignment, Contract, Envelope, Refusal},
    untrusted,
};

impl Guard {
    /// Puts a subagent's `text` in an envelope if it keeps `contract` and each contract that the policy binds to its
    /// role.
    pub fn accept_return(
        &self,
        assignment: &Assignment,
        text: &str,
        contract: Option<&Contract>,
    ) -> Result<Envelope, Refusal> {
        contract::accept(self.policy().contracts(&assignment.role).chain(contract), assignment, text)
    }

    /// Whether the project's instruction `file`, such as `AGENTS.md`, may be given to a model as instructions. It may
    /// not in an untrusted project, nor if reading it needs approval, as when it links to a secret.
    pub fn may_load_instructions(&self, file: impl AsRef<Path>) -> bool {
        let is_readable =
            |file| self.fail_closed(|| self.weigh(&Action::read(file), &self.context(None))).verdict == Verdict::Allow;
        untrusted::may_load_instructions(self.settings().trust) && file.as_ref().to_str().is_some_and(is_readable)
    }
}
