//! Rust's errors as the exceptions of `loadwall/_errors.py`.

use loadwall::{
    PolicyError, ReadError, SetupError, approval::GrantError, audit::AuditError, contract::Refusal,
    evidence::EvidenceError, sandbox::RunError,
};
use pyo3::{IntoPyObjectExt, prelude::*};

use crate::{
    decision::Decision,
    protocols::{recast, value_error},
    sandbox::Outcome,
};

pub trait Raise {
    fn exception(self, py: Python) -> PyResult<PyErr>;
}

pub trait OrRaise<T> {
    fn or_raise(self, py: Python) -> PyResult<T>;
}

impl<T, E: Raise> OrRaise<T> for Result<T, E> {
    fn or_raise(self, py: Python) -> PyResult<T> {
        self.or_else(|error| Err(error.exception(py)?))
    }
}

macro_rules! exception {
    ($py:ident, $class:literal, $message:expr $(, $name:ident = $value:expr)*) => {{
        let exception = $py.import("loadwall._errors")?.call_method1($class, ($message.to_string(),))?;
        $(exception.setattr(stringify!($name), $value.into_py_any($py)?)?;)*
        Ok(PyErr::from_value(exception))
    }};
}

impl Raise for PolicyError {
    fn exception(self, py: Python) -> PyResult<PyErr> {
        exception!(py, "PolicyError", self, file = self.file, line = self.line)
    }
}

impl Raise for SetupError {
    fn exception(self, py: Python) -> PyResult<PyErr> {
        match self {
            Self::Policy(error) => error.exception(py),
            Self::PolicyFile { ref path, .. } => exception!(py, "PolicyError", self, file = path.as_os_str()),
            _ => Ok(value_error(self)),
        }
    }
}

impl Raise for ReadError {
    fn exception(self, py: Python) -> PyResult<PyErr> {
        let message = self.to_string();
        match self {
            Self::Denied(decision) => exception!(py, "DeniedError", message, decision = Decision::from(*decision)),
            Self::TooLarge { limit } => exception!(py, "TooLargeError", message, limit = limit),
            Self::NotFound => exception!(py, "NotFoundError", message),
            _ => exception!(py, "ReadError", message),
        }
    }
}

impl Raise for AuditError {
    fn exception(self, py: Python) -> PyResult<PyErr> {
        match self {
            Self::Broken { line, .. } => exception!(py, "AuditError", self, line = line),
            _ => exception!(py, "AuditError", self),
        }
    }
}

impl Raise for GrantError {
    fn exception(self, py: Python) -> PyResult<PyErr> {
        exception!(py, "GrantError", self)
    }
}

impl Raise for EvidenceError {
    fn exception(self, py: Python) -> PyResult<PyErr> {
        exception!(py, "EvidenceError", self)
    }
}

impl Raise for RunError {
    fn exception(self, py: Python) -> PyResult<PyErr> {
        let message = self.to_string();
        match self {
            Self::Afterwards { outcome, .. } => {
                exception!(py, "RunError", message, outcome = Outcome::new(py, *outcome)?)
            }
            _ => exception!(py, "RunError", message),
        }
    }
}

impl Raise for Refusal {
    fn exception(self, py: Python) -> PyResult<PyErr> {
        let kind: String = recast(self.kind)?;
        exception!(py, "RefusalError", self, kind = kind, path = self.path, can_retry = self.kind.can_retry())
    }
}
