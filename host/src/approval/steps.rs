//! Authorizing as steps with no callbacks, so that any language or runtime can drive it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Lifetime, Scope, Untrusted, approve, asks};
use crate::{Action, Decision, Guard, Verdict, audit::Settlement};

const UNNAMED: &str = "the approver";

/// What a reviewer or an approver is shown.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The action, not redacted.
    pub action: Action<'a>,
    /// Its working folder, if not the workspace.
    pub cwd: Option<String>,
    /// The decision so far. It is never a deny.
    pub decision: Decision,
    /// The untrusted content that the model has read, with its signs of injection.
    pub untrusted: Vec<Untrusted>,
    /// The grants that [`Answer::remember`] would issue. If there are none, a yes holds for this once alone.
    pub standing: Vec<Scope>,
}

/// A reviewer's opinion. In JSON it is `{"verdict": "deny", "reason": "…"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", content = "reason", rename_all = "lowercase", deny_unknown_fields)]
pub enum Review {
    /// No objection. An ask stays an ask.
    Allow,
    /// A person must decide, for this reason.
    Ask(String),
    /// It must not run, for this reason.
    Deny(String),
}

/// An approver's answer. In JSON it is `{"approved": true, "by": "…", "remember": "run"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Answer {
    approved: bool,
    #[serde(default)]
    by: Option<String>,
    #[serde(default)]
    remember: Option<Lifetime>,
}

impl From<bool> for Answer {
    fn from(approved: bool) -> Self {
        Self { approved, by: None, remember: None }
    }
}

impl Answer {
    /// Yes, this once.
    pub fn yes() -> Self {
        true.into()
    }

    /// No.
    pub fn no() -> Self {
        false.into()
    }

    /// Names who answered, for the log.
    pub fn by(self, name: impl Into<String>) -> Self {
        Self { by: Some(name.into()), ..self }
    }

    /// With a yes, also issues the grants in [`Request::standing`].
    pub fn remember(self, lifetime: Lifetime) -> Self {
        Self { remember: Some(lifetime), ..self }
    }

    pub(super) fn refuser(&self) -> Option<&str> {
        (!self.approved).then(|| self.by.as_deref().unwrap_or(UNNAMED))
    }
}

/// Where an authorization stands. Only `Done` can let the action go ahead.
#[derive(Debug)]
#[must_use]
pub enum Step<'a> {
    /// The reviewer's opinion is needed.
    Review(PendingReview<'a>),
    /// The approver's answer is needed.
    Approve(PendingApproval<'a>),
    /// The final decision, already logged.
    Done(Decision),
}

/// An authorization that waits for the reviewer.
#[derive(Debug)]
pub struct PendingReview<'a>(Box<Case<'a>>);

/// An authorization that waits for the approver.
#[derive(Debug)]
pub struct PendingApproval<'a>(Box<Case<'a>>);

#[derive(Debug)]
struct Case<'a> {
    guard: Guard,
    request: Request<'a>,
    settlement: Settlement,
    has_approver: bool,
}

impl Guard {
    /// Starts to authorize `action`. The steps borrow only what `action` does, so with an owned one they are `'static`.
    pub fn begin<'a>(&self, action: Action<'a>, cwd: Option<&str>, has_approver: bool, has_reviewer: bool) -> Step<'a> {
        self.fail_closed_step(|| {
            let mut settlement = Settlement::default();
            let decision = self.weigh_with_grants(&action, cwd, &mut settlement);
            if decision.verdict == Verdict::Deny || (decision.is_allowed() && !has_reviewer) {
                return Step::Done(self.deliver(&action, cwd, decision, &settlement));
            }
            let (cwd, untrusted) = (cwd.map(Into::into), self.untrusted());
            let request = Request { action, cwd, decision, untrusted, standing: Vec::new() };
            let case = Box::new(Case { guard: self.clone(), request, settlement, has_approver });
            if has_reviewer { Step::Review(PendingReview(case)) } else { case.seek_approval() }
        })
    }

    /// Like [`begin`](Self::begin), for an action given as JSON. Any other text is denied.
    pub fn begin_json(&self, action: &str, cwd: Option<&str>, has_approver: bool, has_reviewer: bool) -> Step<'static> {
        match serde_json::from_str(action) {
            Ok(action) => self.begin(action, cwd, has_approver, has_reviewer),
            Err(error) => Step::Done(self.settle_refusal(self.policy().refuse_input(&error.to_string()))),
        }
    }

    pub(super) fn refuse_for(&self, by: &str, action: &Action<'_>, cwd: Option<&str>) -> Decision {
        self.fail_closed(|| {
            let mut decision = self.weigh(action, &self.context(cwd));
            decision.object("approval.refused", by);
            self.deliver(action, cwd, decision, &Settlement { approver: Some(by.into()), ..Settlement::default() })
        })
    }

    fn weigh_with_grants(&self, action: &Action<'_>, cwd: Option<&str>, settlement: &mut Settlement) -> Decision {
        self.relax(action, cwd, self.weigh(action, &self.context(cwd)), settlement)
    }

    fn fail_closed_step<'a>(&self, step: impl FnOnce() -> Step<'a>) -> Step<'a> {
        super::callbacks::caught(step).unwrap_or_else(|_| Step::Done(self.policy().refuse_after_fault()))
    }
}

impl<'a> Case<'a> {
    fn seek_approval(mut self: Box<Self>) -> Step<'a> {
        let Self { guard, request, settlement, has_approver } = &mut *self;
        let policy = guard.policy();
        if request.decision.verdict != Verdict::Ask {
            return Step::Done(self.finish());
        }
        let token = guard.token(&request.action, request.cwd.as_deref(), &request.decision);
        if let Some(grant) = guard.spend(&token) {
            settlement.approver = grant.by.or(settlement.approver.take());
            settlement.grants.push(grant.id);
            approve(&mut request.decision);
        } else if *has_approver && !policy.refuses_asks() {
            request.standing = guard.scopes_for(&request.decision);
            request.decision.grant = Some(token);
            return Step::Approve(PendingApproval(self));
        }
        Step::Done(self.finish())
    }

    /// Files, grants and marks can change while a callback thinks. Returns the decision as it would be now, if it
    /// objects to something that the callback was not shown.
    fn changed_meanwhile(&self) -> Option<Decision> {
        let Request { action, cwd, decision: shown, .. } = &self.request;
        let now = self.guard.weigh_with_grants(action, cwd.as_deref(), &mut Settlement::default());
        let seen: BTreeSet<_> = asks(shown).map(|finding| (&finding.rule, &finding.target)).collect();
        let is_new = now.verdict == Verdict::Deny || asks(&now).any(|ask| !seen.contains(&(&ask.rule, &ask.target)));
        is_new.then_some(now)
    }

    fn finish(self) -> Decision {
        let Self { guard, request: Request { action, cwd, decision, .. }, settlement, .. } = self;
        let decision = guard.deliver(&action, cwd.as_deref(), decision, &settlement);
        guard.file_request(&action, cwd.as_deref(), &decision);
        decision
    }
}

impl<'a> PendingReview<'a> {
    /// What to show the reviewer.
    pub fn request(&self) -> &Request<'a> {
        &self.0.request
    }

    /// Goes on with the reviewer's opinion, or with why there is none, which refuses the action. The next step is
    /// never another review.
    pub fn resume(self, review: Result<Review, String>) -> Step<'a> {
        let mut case = self.0;
        case.guard.clone().fail_closed_step(|| {
            if let Some(now) = case.changed_meanwhile() {
                (case.request.decision, case.settlement) = (now, Settlement::default());
            }
            case.request.untrusted = case.guard.untrusted();
            let decision = &mut case.request.decision;
            match review {
                Ok(Review::Allow) => {}
                Ok(Review::Ask(reason)) => decision.object("approval.reviewer", &reason),
                Ok(Review::Deny(reason)) => decision.object("approval.refused", &format!("the reviewer: {reason}")),
                Err(failure) => decision.object("approval.failed", &format!("the reviewer gave no opinion: {failure}")),
            }
            case.seek_approval()
        })
    }
}

impl<'a> PendingApproval<'a> {
    /// What to show the approver.
    pub fn request(&self) -> &Request<'a> {
        &self.0.request
    }

    /// Ends with the approver's answer, or with why there is none, which refuses the action.
    pub fn resume(self, answer: Result<Answer, String>) -> Decision {
        let mut case = self.0;
        case.guard.clone().fail_closed(|| {
            match answer {
                Ok(Answer { approved, by, remember }) => {
                    let by = by.unwrap_or_else(|| UNNAMED.into());
                    if approved {
                        case.accept(&by, remember);
                    } else {
                        case.request.decision.object("approval.refused", &by);
                    }
                    case.settlement.approver = Some(by);
                }
                Err(failure) => {
                    case.request.decision.object("approval.failed", &format!("the approver gave no answer: {failure}"));
                }
            }
            case.finish()
        })
    }
}

impl Case<'_> {
    fn accept(&mut self, by: &str, remember: Option<Lifetime>) {
        if let Some(now) = self.changed_meanwhile() {
            self.request.decision = now;
            return self.request.decision.object("approval.failed", "what the action does changed in the meantime");
        }
        let Request { standing, decision, .. } = &mut self.request;
        for (scope, lifetime) in standing.iter().filter_map(|scope| Some((scope, remember?))) {
            match self.guard.grant_scope(scope, lifetime, Some(by)) {
                Ok(grant) => self.settlement.grants.push(grant.id),
                Err(error) => return decision.object("approval.failed", &error.to_string()),
            }
        }
        approve(decision);
    }
}
