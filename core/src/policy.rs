//! The rules in force.

use alloc::{string::ToString, vec, vec::Vec};

use crate::{Action, Context, Decision, Digest, Finding, Span, Verdict};

/// The rules in force. It is immutable and can be shared between threads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Policy {}

impl Policy {
    /// Decides whether `action` may run.
    pub fn check(&self, _action: &Action<'_>, _context: &Context<'_>) -> Decision {
        self.refuse_input("no analysis is available")
    }

    /// A deny (`input.invalid`) for a request that could not be read as an action.
    pub fn refuse_input(&self, reason: &str) -> Decision {
        let finding = Finding {
            rule: "input.invalid".into(),
            verdict: Verdict::Deny,
            span: Span::default(),
            message: reason.to_string(),
            hint: "Send a valid request.".into(),
        };
        Decision { verdict: Verdict::Deny, needs_sandbox: false, policy: Digest(0), findings: vec![finding], effects: Vec::new() }
    }

    /// A deny (`internal.fault`) for a check that failed inside Loadwall.
    pub fn refuse_after_fault(&self) -> Decision {
        self.refuse_input("internal fault")
    }
}
