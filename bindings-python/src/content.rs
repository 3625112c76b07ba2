//! Contracts, untrusted content and the audit log.

use std::path::PathBuf;

use loadwall::{
    audit,
    contract::{self, Manifests, Refusal},
    untrusted,
};
use pyo3::{prelude::*, types::PyString};
use serde::{Deserialize, Serialize};

use crate::{
    arguments::{self, Object, wrong_type},
    errors::OrRaise,
    guard::Guard,
    protocols::{self, Reduced, recast},
    records::{CleanTool, Envelope, Json, Signal, Untrusted, Verified, Wrapped, record},
};

record! {
    Assignment { agent_id: String, task_id: String, role: String, request: String, manifests: Manifests }

    #[new]
    #[pyo3(signature = (*, agent_id, task_id, role, request, manifests=None))]
    fn new(agent_id: String, task_id: String, role: String, request: String, manifests: Option<Object>) -> PyResult<Self> {
        Ok(Self { agent_id, task_id, role, request, manifests: to_manifests(manifests)? })
    }
}

/// What a subagent may return.
#[pyclass(frozen, eq, module = "loadwall")]
#[derive(PartialEq)]
pub struct Contract(pub contract::Contract);

#[pymethods]
impl Contract {
    #[new]
    fn new(terms: Object) -> PyResult<Self> {
        recast(arguments::mapping("terms", terms)?).map(Self)
    }

    #[pyo3(signature = (text, manifests=None))]
    fn validate(&self, py: Python, text: &Bound<PyString>, manifests: Option<Object>) -> PyResult<Json> {
        let (text, manifests) = (returned(text)?, to_manifests(manifests)?);
        py.detach(|| self.0.validate(text, &manifests)).map(Json).or_raise(py)
    }

    fn accept(&self, py: Python, assignment: &Assignment, text: &Bound<PyString>) -> PyResult<Envelope> {
        let (text, assignment) = (returned(text)?, recast(assignment)?);
        recast(py.detach(|| contract::accept([&self.0], &assignment, text)).or_raise(py)?)
    }

    #[pyo3(signature = (manifests=None))]
    fn describe(&self, manifests: Option<Object>) -> PyResult<String> {
        Ok(self.0.describe(&to_manifests(manifests)?))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        protocols::reduce(this, protocols::to_json(&this.get().0)?)
    }

    #[staticmethod]
    fn _from_json(json: &str) -> PyResult<Self> {
        protocols::from_json(json).map(Self)
    }
}

#[pymethods]
impl Guard {
    #[pyo3(signature = (source, signals=None))]
    fn mark_untrusted(&self, py: Python, source: &Bound<PyString>, signals: Option<Vec<String>>) -> PyResult<()> {
        let source = source.to_string_lossy();
        py.detach(|| self.inner.mark_untrusted_with(&source, signals.unwrap_or_default())).or_raise(py)
    }

    fn read_untrusted(&self, py: Python, source: &Bound<PyString>, text: &Bound<PyString>) -> PyResult<Wrapped> {
        let (source, text) = (source.to_string_lossy(), text.to_string_lossy());
        recast(py.detach(|| self.inner.read_untrusted(&source, &text)).or_raise(py)?)
    }

    fn untrusted(&self) -> PyResult<Vec<Untrusted>> {
        recast(self.inner.untrusted())
    }

    fn may_load_instructions(&self, file: PathBuf) -> bool {
        self.inner.may_load_instructions(file)
    }

    #[pyo3(signature = (assignment, text, contract=None))]
    fn accept_return(
        &self,
        assignment: &Assignment,
        text: &Bound<PyString>,
        contract: Option<&Contract>,
    ) -> PyResult<Envelope> {
        let (py, text, assignment) = (text.py(), returned(text)?, recast(assignment)?);
        recast(py.detach(|| self.inner.accept_return(&assignment, text, contract.map(|it| &it.0))).or_raise(py)?)
    }

    fn record(&self, py: Python, kind: &str, details: Object) -> PyResult<()> {
        let details = arguments::mapping("details", details)?;
        py.detach(|| self.inner.record(kind, details)).or_raise(py)
    }
}

fn returned<'a>(text: &'a Bound<PyString>) -> PyResult<&'a str> {
    text.to_str().map_err(|_| Refusal::not_unicode()).or_raise(text.py())
}

fn to_manifests(given: Option<Object>) -> PyResult<Manifests> {
    let Some(given) = given else { return Ok(Manifests::new()) };
    let manifests = arguments::as_mapping("manifests", given)?.items()?.into_iter().map(|item| {
        let (name, ids): (String, Bound<PyAny>) = item.extract()?;
        // Each letter of a string would become an id.
        if ids.is_instance_of::<PyString>() {
            return Err(wrong_type("a manifest", "a collection of str", &ids));
        }
        Ok((name, ids.try_iter()?.map(|id| arguments::path("each id", &id?)).collect::<PyResult<_>>()?))
    });
    manifests.collect()
}

/// The text between tags that name its source and mark it as data.
#[pyfunction]
pub fn wrap_untrusted(py: Python, source: &Bound<PyString>, text: &Bound<PyString>) -> String {
    let (source, text) = (source.to_string_lossy(), text.to_string_lossy());
    py.detach(|| untrusted::wrap_untrusted(&source, &text))
}

/// The signs of injection in the text.
#[pyfunction]
pub fn scan_untrusted(py: Python, text: &Bound<PyString>) -> PyResult<Vec<Signal>> {
    let text = text.to_string_lossy();
    recast(py.detach(|| untrusted::scan_untrusted(&text)))
}

/// One tool from `tools/list`, fit to show to a model.
#[pyfunction]
#[pyo3(signature = (tool, max_characters=None))]
pub fn clean_mcp_tool(py: Python, tool: Object, max_characters: Option<usize>) -> PyResult<CleanTool> {
    let tool = arguments::mapping("tool", tool)?;
    recast(py.detach(|| untrusted::clean_mcp_tool(tool, max_characters)))
}

/// The records of an audit log that match every filter, oldest first.
#[pyfunction]
#[pyo3(signature = (path, *, kind=None, verdict=None, rule=None, tool=None, trace=None, since=None))]
pub fn read_log(
    path: Object,
    kind: Option<String>,
    verdict: Option<String>,
    rule: Option<String>,
    tool: Option<String>,
    trace: Option<String>,
    since: Option<std::time::SystemTime>,
) -> PyResult<Json> {
    let (py, path) = (path.py(), path.extract::<PathBuf>()?);
    let filter = audit::Filter { kind, verdict, rule, tool, trace, since };
    let is_wanted = |record: &Result<_, _>| record.as_ref().map_or(true, |record| filter.matches(record));
    py.detach(|| audit::read(&path)?.filter(is_wanted).collect::<Result<_, _>>()).map(Json).or_raise(py)
}

/// Checks an audit log's chain of hashes.
#[pyfunction]
#[pyo3(signature = (path, head=None))]
pub fn verify_log(py: Python, path: PathBuf, head: Option<&str>) -> PyResult<Verified> {
    recast(py.detach(|| audit::verify(&path, head)).or_raise(py)?)
}
