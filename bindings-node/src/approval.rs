//! The steps of an authorization, which `lib/approval.cjs` drives.

use loadwall::approval::{Answer, Review, Step};
use napi::{Either, Result};
use napi_derive::napi;
use serde::Deserialize;
use serde_json::Value;

use crate::{misuse, to_json};

/// What came of a callback: `{"value": …}`, or `{"failure": "why"}`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Value(Value),
    Failure(String),
}

fn value_of(reply: &str) -> std::result::Result<Value, String> {
    match serde_json::from_str(reply).map_err(|error| error.to_string())? {
        Reply::Value(value) => Ok(value),
        Reply::Failure(cause) => Err(cause),
    }
}

pub fn answer(reply: &str) -> std::result::Result<Answer, String> {
    match value_of(reply)? {
        Value::Bool(approved) => Ok(approved.into()),
        // serde would also take `[true]` for a yes.
        value @ Value::Object(_) => serde_json::from_value(value).map_err(|error| error.to_string()),
        _ => Err("an answer must be true, false or { approved }".into()),
    }
}

pub fn review(reply: &str) -> std::result::Result<Review, String> {
    let value = value_of(reply)?;
    let reason = value["reason"].as_str().unwrap_or("no reason was given").to_owned();
    match value.get("verdict").unwrap_or(&value).as_str() {
        Some("allow") => Ok(Review::Allow),
        Some("ask") => Ok(Review::Ask(reason)),
        Some("deny") => Ok(Review::Deny(reason)),
        _ => Err("it must return allow, ask or deny, or { verdict, reason }".into()),
    }
}

/// A step that waits for a callback.
#[napi]
pub struct Pending {
    step: Option<Step<'static>>,
}

pub fn advance(step: Step<'static>) -> Result<Either<String, Pending>> {
    match step {
        Step::Done(decision) => to_json(&decision).map(Either::A),
        step => Ok(Either::B(Pending { step: Some(step) })),
    }
}

#[napi]
impl Pending {
    /// The callback's name, and what to show it.
    #[napi(catch_unwind)]
    pub fn question(&self) -> Result<String> {
        match &self.step {
            Some(Step::Review(pending)) => to_json(&("reviewer", pending.request())),
            Some(Step::Approve(pending)) => to_json(&("approver", pending.request())),
            _ => Err(misuse("this step is over")),
        }
    }

    #[napi(catch_unwind)]
    pub fn resume(&mut self, reply: String) -> Result<Either<String, Pending>> {
        match self.step.take() {
            Some(Step::Review(pending)) => advance(pending.resume(review(&reply))),
            Some(Step::Approve(pending)) => advance(Step::Done(pending.resume(answer(&reply)))),
            _ => Err(misuse("this step is over")),
        }
    }
}
