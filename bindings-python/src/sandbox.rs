//! Running a command in the sandbox.

use loadwall::sandbox::{self, RunOptions};
use pyo3::{prelude::*, types::PyBytes};

use crate::{
    arguments::{self, Object},
    callbacks,
    decision::Decision,
    errors::OrRaise,
    guard::Guard,
    protocols::{self, recast, value_error},
    records::{Exported, SetAside},
};

#[pymethods]
impl Guard {
    #[pyo3(signature = (command, approver=None, reviewer=None, *, cwd=None, capture=false, input=None, timeout=None))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn run(
        &self,
        command: Object,
        approver: Option<Py<PyAny>>,
        reviewer: Option<Py<PyAny>>,
        cwd: Option<Object>,
        capture: bool,
        input: Option<String>,
        timeout: Option<f64>,
    ) -> PyResult<Outcome> {
        let (py, (command, _)) = (command.py(), arguments::command(command)?);
        let options = RunOptions { cwd: arguments::cwd(cwd)?, capture, input, timeout, ..RunOptions::default() };
        let outcome = callbacks::with_callbacks(py, approver, reviewer, |approver, reviewer| {
            self.inner.run(command, &options, approver, reviewer)
        })?;
        // Ctrl-C ends the sandbox too, and is then the better explanation.
        py.check_signals()?;
        Outcome::new(py, outcome.or_raise(py)?)
    }

    fn export(&self, py: Python, host: &str) -> PyResult<Exported> {
        let host = host.parse().map_err(value_error)?;
        recast(py.detach(|| self.inner.export(host)))
    }
}

/// What came of `Guard.run`.
#[pyclass(frozen, get_all, module = "loadwall")]
pub struct Outcome {
    decision: Py<Decision>,
    status: Option<i32>,
    timed_out: bool,
    stdout: Py<PyBytes>,
    stderr: Py<PyBytes>,
    truncated: bool,
    set_aside: Vec<SetAside>,
    new_protected: Vec<String>,
    refused_hosts: Vec<String>,
}

impl Outcome {
    pub fn new(py: Python, outcome: sandbox::Outcome) -> PyResult<Self> {
        Ok(Self {
            decision: Py::new(py, Decision::from(outcome.decision))?,
            status: outcome.status,
            timed_out: outcome.timed_out,
            stdout: PyBytes::new(py, &outcome.stdout).unbind(),
            stderr: PyBytes::new(py, &outcome.stderr).unbind(),
            truncated: outcome.truncated,
            set_aside: recast(outcome.set_aside)?,
            new_protected: outcome.new_protected,
            refused_hosts: outcome.refused_hosts,
        })
    }
}

#[pymethods]
impl Outcome {
    fn __bool__(&self) -> bool {
        self.status == Some(0)
    }

    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        protocols::repr(this, &["status", "timed_out", "stdout", "stderr", "decision"])
    }
}
