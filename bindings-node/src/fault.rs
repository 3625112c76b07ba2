//! Errors, as the JSON from which `lib/errors.cjs` makes its classes.

use std::fmt::Display;

use loadwall::{
    PolicyError, ReadError, SetupError, approval::GrantError, audit::AuditError, contract::Refusal,
    evidence::EvidenceError, sandbox::RunError,
};
use napi::{Error, Status};
use serde_json::{Value, json};

pub trait Fault: Display + Sized {
    /// The name of the JavaScript class, and the properties besides `message`.
    fn class(&self) -> (&'static str, Value);

    fn to_json(&self) -> String {
        let (class, properties) = self.class();
        json!({"class": class, "message": self.to_string(), "properties": properties}).to_string()
    }

    /// `Status::InvalidArg` sets it apart from a panic, whose message is not JSON.
    fn thrown(self) -> Error {
        Error::new(Status::InvalidArg, self.to_json())
    }
}

/// A bad argument.
pub fn misuse(cause: impl Display) -> Error {
    Error::new(Status::InvalidArg, json!({"class": "TypeError", "message": cause.to_string()}).to_string())
}

impl Fault for PolicyError {
    fn class(&self) -> (&'static str, Value) {
        ("PolicyError", json!({"code": "policy", "file": self.file, "line": self.line}))
    }
}

impl Fault for SetupError {
    fn class(&self) -> (&'static str, Value) {
        match self {
            Self::Policy(error) => error.class(),
            Self::PolicyFile { path, .. } => {
                ("PolicyError", json!({"code": "policy", "file": path.to_string_lossy(), "line": null}))
            }
            _ => ("SetupError", json!({"code": "setup"})),
        }
    }
}

impl Fault for ReadError {
    fn class(&self) -> (&'static str, Value) {
        match self {
            Self::Denied(decision) => ("DeniedError", json!({"code": "denied", "decision": decision})),
            Self::TooLarge { limit } => ("TooLargeError", json!({"code": "too_large", "limit": limit})),
            Self::NotFound => ("NotFoundError", json!({"code": "not_found"})),
            _ => ("UnreadableError", json!({"code": "unreadable"})),
        }
    }
}

impl Fault for GrantError {
    fn class(&self) -> (&'static str, Value) {
        ("GrantError", json!({"code": "grant"}))
    }
}

impl Fault for AuditError {
    fn class(&self) -> (&'static str, Value) {
        let line = if let Self::Broken { line, .. } = self { Some(line) } else { None };
        ("AuditError", json!({"code": if line.is_some() { "audit_broken" } else { "audit" }, "line": line}))
    }
}

impl Fault for Refusal {
    fn class(&self) -> (&'static str, Value) {
        let Self { kind, path, .. } = self;
        ("Refusal", json!({"code": "refused", "kind": kind, "path": path, "canRetry": kind.can_retry()}))
    }
}

impl Fault for EvidenceError {
    fn class(&self) -> (&'static str, Value) {
        ("EvidenceError", json!({"code": "evidence"}))
    }
}

impl Fault for RunError {
    fn class(&self) -> (&'static str, Value) {
        let properties = match self {
            Self::NoProgram(_) => json!({"code": "no_program"}),
            Self::Afterwards { outcome, .. } => json!({"code": "afterwards", "outcome": outcome}),
            _ => json!({"code": "unavailable"}),
        };
        ("RunError", properties)
    }
}
