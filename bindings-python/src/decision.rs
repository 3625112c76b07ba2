//! `loadwall.Decision`. Most callers read only the verdict, so the rest is converted on demand.

use std::borrow::Cow;

use loadwall::Verdict;
use pyo3::{
    intern,
    prelude::*,
    sync::PyOnceLock,
    types::{PyList, PyString},
};
use serde::Deserialize;

use crate::{
    protocols::{self, Reduced},
    records::{Effect, Finding},
};

/// The answer to an action. It is true for allow alone.
#[pyclass(frozen, module = "loadwall")]
pub struct Decision {
    verdict: Verdict,
    #[pyo3(get)]
    needs_sandbox: bool,
    source: Source,
    details: PyOnceLock<Details>,
}

enum Source {
    Checked(loadwall::Decision),
    /// Only a check can make the core's Decision, so one from a pickle stays JSON.
    Unpickled(String),
}

struct Details {
    policy: String,
    findings: Vec<Py<Finding>>,
    effects: Vec<Py<Effect>>,
    suggestion: Option<String>,
    grant: Option<String>,
}

#[derive(Deserialize)]
struct Fields {
    verdict: String,
    needs_sandbox: bool,
    policy: String,
    findings: Vec<Finding>,
    effects: Vec<Effect>,
    suggestion: Option<String>,
    grant: Option<String>,
}

impl From<loadwall::Decision> for Decision {
    fn from(decision: loadwall::Decision) -> Self {
        let loadwall::Decision { verdict, needs_sandbox, .. } = decision;
        Self { verdict, needs_sandbox, source: Source::Checked(decision), details: PyOnceLock::new() }
    }
}

impl Decision {
    fn json(&self) -> PyResult<Cow<'_, str>> {
        match &self.source {
            Source::Checked(decision) => protocols::to_json(decision).map(Cow::Owned),
            Source::Unpickled(json) => Ok(Cow::Borrowed(json)),
        }
    }

    fn details(&self, py: Python) -> PyResult<&Details> {
        self.details.get_or_try_init(py, || {
            let Fields { policy, findings, effects, suggestion, grant, .. } = protocols::from_json(&self.json()?)?;
            let findings = findings.into_iter().map(|finding| Py::new(py, finding)).collect::<PyResult<_>>()?;
            let effects = effects.into_iter().map(|effect| Py::new(py, effect)).collect::<PyResult<_>>()?;
            Ok(Details { policy, findings, effects, suggestion, grant })
        })
    }
}

#[pymethods]
impl Decision {
    #[getter]
    fn verdict<'py>(&self, py: Python<'py>) -> &Bound<'py, PyString> {
        match self.verdict {
            Verdict::Allow => intern!(py, "allow"),
            Verdict::Ask => intern!(py, "ask"),
            Verdict::Deny => intern!(py, "deny"),
        }
    }

    #[getter]
    fn policy(&self, py: Python) -> PyResult<&str> {
        Ok(&self.details(py)?.policy)
    }

    #[getter]
    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, &self.details(py)?.findings)
    }

    #[getter]
    fn effects<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, &self.details(py)?.effects)
    }

    #[getter]
    fn suggestion(&self, py: Python) -> PyResult<Option<&str>> {
        Ok(self.details(py)?.suggestion.as_deref())
    }

    #[getter]
    fn grant(&self, py: Python) -> PyResult<Option<&str>> {
        Ok(self.details(py)?.grant.as_deref())
    }

    /// What `loadwall check --json` prints.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        protocols::loads(py, &self.json()?)
    }

    fn __bool__(&self) -> bool {
        self.verdict == Verdict::Allow
    }

    fn __eq__(&self, other: &Self) -> PyResult<bool> {
        Ok(self.json()? == other.json()?)
    }

    fn __hash__(&self) -> PyResult<u64> {
        Ok(protocols::hash(&self.json()?))
    }

    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        protocols::repr(this, &["verdict", "needs_sandbox", "findings", "effects"])
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        protocols::reduce(this, this.get().json()?.into_owned())
    }

    #[staticmethod]
    fn _from_json(json: String) -> PyResult<Self> {
        let Fields { verdict, needs_sandbox, .. } = protocols::from_json(&json)?;
        let named = [Verdict::Allow, Verdict::Ask, Verdict::Deny].into_iter().find(|known| known.as_str() == verdict);
        let verdict = named.ok_or_else(|| protocols::value_error(format!("unknown verdict {verdict:?}")))?;
        Ok(Self { verdict, needs_sandbox, source: Source::Unpickled(json), details: PyOnceLock::new() })
    }
}
