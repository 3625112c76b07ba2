//! Drives the steps of an authorization with Rust callbacks.

use std::{
    future::poll_fn,
    panic::{self, AssertUnwindSafe},
    pin::Pin,
    task::Poll,
};

use super::{Answer, Request, Review, Step};
use crate::{Action, Decision, Guard};

/// Why a callback has no answer.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;
/// An approver, which gives an [`Answer`], or a reviewer, which gives a [`Review`].
pub type Callback<'c, T> = &'c dyn Fn(&Request<'_>) -> Result<T, Failure>;
/// What an async callback returns: `Box::pin(async move { … })`.
pub type Reply<'a, T> = Pin<Box<dyn Future<Output = Result<T, Failure>> + Send + 'a>>;
/// An async approver or reviewer.
pub type AsyncCallback<'c, T> = &'c (dyn for<'r> Fn(&'r Request<'r>) -> Reply<'r, T> + Sync);

impl Guard {
    /// Decides whether `action` may run now, turning an ask into the approver's yes or no. A once-grant for the
    /// action is spent first; with neither that nor an approver, the ask is returned. A deny reaches no callback.
    /// The reviewer can only tighten. If either callback fails or panics, the action is refused.
    ///
    /// ```
    /// use loadwall::{Action, Guard, approval::Answer};
    ///
    /// let guard = Guard::builder().workspace("/home/dev/project").filesystem(false).build()?;
    /// let decision = guard.authorize(&Action::shell("git push"), None, Some(&|_| Ok(Answer::yes())), None);
    /// assert!(decision.is_allowed());
    /// # Ok::<(), loadwall::SetupError>(())
    /// ```
    pub fn authorize(
        &self,
        action: &Action<'_>,
        cwd: Option<&str>,
        approver: Option<Callback<'_, Answer>>,
        reviewer: Option<Callback<'_, Review>>,
    ) -> Decision {
        let mut step = self.begin(action.clone(), cwd, approver.is_some(), reviewer.is_some());
        loop {
            step = match step {
                Step::Done(decision) => return decision,
                Step::Review(pending) => {
                    let review = call(reviewer, pending.request());
                    pending.resume(review)
                }
                Step::Approve(pending) => {
                    let answer = call(approver, pending.request());
                    return pending.resume(answer);
                }
            }
        }
    }

    /// [`authorize`](Self::authorize) with async callbacks, on any runtime.
    pub async fn authorize_async(
        &self,
        action: &Action<'_>,
        cwd: Option<&str>,
        approver: Option<AsyncCallback<'_, Answer>>,
        reviewer: Option<AsyncCallback<'_, Review>>,
    ) -> Decision {
        let mut step = self.begin(action.clone(), cwd, approver.is_some(), reviewer.is_some());
        loop {
            step = match step {
                Step::Done(decision) => return decision,
                Step::Review(pending) => {
                    let review = call_async(reviewer, pending.request()).await;
                    pending.resume(review)
                }
                Step::Approve(pending) => {
                    let answer = call_async(approver, pending.request()).await;
                    return pending.resume(answer);
                }
            }
        }
    }

    /// Authorizes an action that a person has already answered for, as in a framework's own approval flow. A deny
    /// stays a deny, and a no holds even if the action has come to be allowed meanwhile.
    pub fn authorize_answered(&self, action: &Action<'_>, cwd: Option<&str>, answer: Answer) -> Decision {
        match answer.refuser() {
            Some(by) => self.refuse_for(by, action, cwd),
            None => self.authorize(action, cwd, Some(&|_| Ok(answer.clone())), None),
        }
    }
}

pub(super) fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| "it panicked".into())
}

fn call<T>(callback: Option<Callback<'_, T>>, request: &Request<'_>) -> Result<T, String> {
    let callback = callback.ok_or("there is none")?;
    caught(|| callback(request).map_err(|failure| failure.to_string()))?
}

async fn call_async<T>(callback: Option<AsyncCallback<'_, T>>, request: &Request<'_>) -> Result<T, String> {
    let callback = callback.ok_or("there is none")?;
    let mut reply = caught(|| callback(request))?;
    poll_fn(|context| {
        caught(|| reply.as_mut().poll(context).map_err(|failure| failure.to_string()))
            .unwrap_or_else(|panic| Poll::Ready(Err(panic)))
    })
    .await
}
