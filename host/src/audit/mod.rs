//! The audit log: hash-chained JSON Lines that many processes can append to. `docs/audit.md` describes the format.

mod append;
mod chain;
mod entry;
mod reading;

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Serialize;

pub(crate) use entry::Settlement;
pub use reading::{Filter, Record, Verified, read, verify};

use crate::Guard;

/// Why a log could not be written, read or verified.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// The file cannot be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// The log.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// The log is not as it was written.
    #[error("{}:{line}: {fault}", path.display())]
    Broken {
        /// The log.
        path: PathBuf,
        /// The first line that shows it, counting from 1.
        line: u64,
        /// What is wrong there.
        fault: &'static str,
    },
    /// The record cannot go in any log.
    #[error("cannot record this: {0}")]
    Unfit(&'static str),
}

impl AuditError {
    fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::File { path: path.into(), cause }
    }
}

#[derive(Serialize)]
struct Details<T> {
    details: T,
}

impl Guard {
    /// The same guard, whose records and whose subagents' records carry the trace id `id`.
    #[must_use]
    pub fn with_trace(&self, id: impl AsRef<str>) -> Guard {
        let mut guard = self.clone();
        guard.oversight.trace = Some(Arc::from(id.as_ref()));
        guard
    }

    /// The trace id that records carry.
    pub fn trace(&self) -> Option<&str> {
        self.oversight.trace.as_deref()
    }

    /// The logs that the policy names.
    pub fn audit_logs(&self) -> Vec<String> {
        self.policy().audit_logs(&self.context(None))
    }

    /// Adds a record of your own `kind` to each log; with no log it does nothing. `details` is written as it is, so
    /// give digests in place of content.
    pub fn record(&self, kind: &str, details: serde_json::Value) -> Result<(), AuditError> {
        if [entry::DECISION, entry::GRANT, entry::REVOCATION, entry::UNTRUSTED, ""].contains(&kind) {
            return Err(AuditError::Unfit("the kind is empty, or one that only Loadwall writes"));
        }
        self.note(kind, details)
    }

    fn note(&self, kind: &str, details: impl Serialize) -> Result<(), AuditError> {
        self.append(&self.audit_logs(), kind, &Details { details })
    }

    /// One log's failure does not keep the record from the others.
    fn append(&self, logs: &[String], kind: &str, fields: &impl Serialize) -> Result<(), AuditError> {
        if logs.is_empty() {
            return Ok(());
        }
        let body = chain::body(kind, self.trace(), &self.settings().workspace, fields)?;
        let mut outcome = Ok(());
        for path in logs.iter().map(Path::new) {
            outcome = outcome.and(append::append(path, &body).map_err(AuditError::file(path)));
        }
        outcome
    }
}
