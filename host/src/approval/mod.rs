//! Approvals and grants: how an ask becomes a yes or a no. `docs/approvals.md` is the manual.

mod callbacks;
mod grants;
mod marks;
mod steps;
mod store;
mod token;

use std::sync::{Arc, Mutex, OnceLock};

pub use callbacks::{AsyncCallback, Callback, Failure, Reply};
pub use grants::{Grant, GrantError, Lifetime, Scope};
pub use marks::Untrusted;
pub use steps::{Answer, PendingApproval, PendingReview, Request, Review, Step};
pub(crate) use token::action_digest;

use crate::{Action, Decision, EffectKind, Finding, Guard, Policy, Settings, Verdict, audit::Settlement};

/// What a guard and its subagents' guards remember between checks.
#[derive(Clone, Debug)]
pub(crate) struct Oversight {
    pub(crate) trace: Option<Arc<str>>,
    run: Arc<Run>,
    marks: Arc<marks::Marks>,
}

/// One for a guard and all its subagents, so that none of them holds a grant that its parent lacks.
#[derive(Debug, Default)]
struct Run {
    grants: Mutex<Vec<Grant>>,
    workspace_tag: OnceLock<String>,
}

impl Oversight {
    pub(crate) fn new(_settings: &Settings, _policy: &Policy) -> Self {
        Self { trace: None, run: Arc::default(), marks: Arc::default() }
    }

    pub(crate) fn for_subagent(&self) -> Self {
        Self { marks: Arc::new(marks::Marks::below(&self.marks)), ..self.clone() }
    }
}

impl Guard {
    /// Takes the rules' decision to the one that the caller gets.
    pub(crate) fn settle(&self, action: &Action<'_>, cwd: Option<&str>, decision: Decision) -> Decision {
        let mut settlement = Settlement::default();
        let decision = self.relax(action, cwd, decision, &mut settlement);
        self.deliver(action, cwd, decision, &settlement)
    }

    /// Applies standing grants and log-only mode. They come before any callback, whose refusal nothing may lift.
    fn relax(&self, action: &Action<'_>, cwd: Option<&str>, mut decision: Decision, how: &mut Settlement) -> Decision {
        self.apply_standing_grants(&mut decision, how);
        let (policy, tried) = (self.policy(), decision.verdict);
        if tried != Verdict::Allow && policy.is_log_only() {
            decision = policy.conclude(action, &self.context(cwd), decision);
            // The layers that are enforced may still ask.
            if !asks(&decision).any(|finding| finding.rule == UNTRUSTED_RULE) {
                self.apply_standing_grants(&mut decision, how);
            }
            let would_be = if policy.refuses_asks() { Verdict::Deny } else { tried };
            how.would_be = (decision.verdict < would_be).then_some(would_be);
        }
        decision
    }

    /// Logs the deny for a request that could not be judged.
    pub(crate) fn settle_refusal(&self, mut decision: Decision) -> Decision {
        self.log_decision(None, None, &mut decision, &Settlement::default());
        decision
    }

    /// Grants settle all of an ask or none of it, so the first finding without one ends the search.
    fn apply_standing_grants(&self, decision: &mut Decision, settlement: &mut Settlement) {
        if decision.verdict != Verdict::Ask {
            return;
        }
        let Some(grants) = self.standing_grants_for(decision) else { return };
        if let Some(destination) = self.withheld_destination(decision).map(str::to_owned) {
            return decision.object(UNTRUSTED_RULE, &destination);
        }
        settlement.approver = grants.iter().find_map(|grant| grant.by.clone());
        settlement.grants = grants.into_iter().map(|grant| grant.id).collect();
        approve(decision);
    }

    /// Where the action connects to, if untrusted content was read. Even a fetch carries data out, in its URL.
    fn withheld_destination<'d>(&self, decision: &'d Decision) -> Option<&'d str> {
        let connection = decision.effects.iter().find(|effect| effect.kind == EffectKind::Network)?;
        self.is_marked_untrusted().then_some(&connection.target)
    }

    /// Applies `on_ask`, gives an ask its token, and writes the log.
    fn deliver(&self, action: &Action<'_>, cwd: Option<&str>, mut decision: Decision, how: &Settlement) -> Decision {
        if decision.verdict == Verdict::Ask && !self.policy().is_log_only() {
            decision = self.policy().conclude(action, &self.context(cwd), decision);
        }
        decision.grant = (decision.verdict == Verdict::Ask).then(|| self.token(action, cwd, &decision));
        self.log_decision(Some(action), cwd, &mut decision, how);
        decision
    }
}

const UNTRUSTED_RULE: &str = "approval.untrusted-content";

fn asks(decision: &Decision) -> impl Iterator<Item = &Finding> {
    decision.findings.iter().filter(|finding| finding.verdict == Verdict::Ask)
}

/// Turns an ask into an allow. The findings stay, to say what was approved.
fn approve(decision: &mut Decision) {
    if decision.verdict == Verdict::Ask {
        decision.verdict = Verdict::Allow;
        decision.findings.iter_mut().for_each(|finding| finding.verdict = Verdict::Allow);
        decision.findings.sort_by_key(|finding| finding.span);
    }
}
