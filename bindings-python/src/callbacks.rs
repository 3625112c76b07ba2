//! Python callables as approvers and reviewers.

use std::sync::{Mutex, OnceLock, PoisonError};

use loadwall::approval::{self, Callback, Failure, Lifetime, Step};
use pyo3::{
    exceptions::{PyException, PyRuntimeError},
    prelude::*,
    types::{PyBool, PyInt, PyString},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    arguments::{self, Object, wrong_type},
    decision::Decision,
    protocols::{self, Reduced, recast, value_error},
    records::{Json, Scope, Untrusted, record},
};

record! {
    Answer { approved: bool, by: Option<String>, remember: Option<Json> }

    #[new]
    #[pyo3(signature = (approved, *, by=None, remember=None))]
    fn new(approved: &Bound<PyBool>, by: Option<String>, remember: Option<Object>) -> PyResult<Self> {
        let remember = remember.map(|given| lifetime(given).and_then(|_| arguments::json("remember", given)));
        Ok(Self { approved: approved.is_true(), by, remember: remember.transpose()?.map(|(value, _)| Json(value)) })
    }

    fn __bool__(&self) -> bool {
        self.approved
    }
}

record! {
    Review { verdict: String, reason: String }

    #[new]
    #[pyo3(signature = (verdict, reason="no reason was given"))]
    fn new(verdict: &str, reason: &str) -> PyResult<Self> {
        let review = Self { verdict: verdict.into(), reason: reason.into() };
        review.to_rust().map(|_| review)
    }
}

impl Review {
    fn to_rust(&self) -> PyResult<approval::Review> {
        recast(if self.verdict == "allow" { json!({"verdict": "allow"}) } else { json!(self) })
    }
}

pub fn lifetime(value: Object) -> PyResult<Lifetime> {
    if value.is_exact_instance_of::<PyInt>() {
        return value.extract().map(Lifetime::Seconds).map_err(|_| value_error(approval::GrantError::BadLifetime));
    }
    let name = value.cast::<PyString>().map_err(|_| wrong_type("a lifetime", "\"run\" or an int of seconds", value))?;
    recast(name.to_str()?).map_err(|_| value_error("a lifetime must be \"run\" or an int of seconds"))
}

/// Only the very types count: a coroutine or the string "no" is truthy too.
pub fn answer(reply: Object) -> PyResult<approval::Answer> {
    if let Ok(approved) = reply.cast::<PyBool>() {
        return Ok(approved.is_true().into());
    }
    let answer = reply.cast::<Answer>().map_err(|_| wrong_type("an answer", "a bool or an Answer", reply))?.get();
    let remember = answer.remember.clone().map(|given| lifetime(&given.into_pyobject(reply.py())?)).transpose()?;
    recast(json!({"approved": answer.approved, "by": answer.by, "remember": remember}))
}

fn review(reply: Object) -> PyResult<approval::Review> {
    if let Ok(review) = reply.cast::<Review>() {
        return review.get().to_rust();
    }
    let verdict = match (reply.cast::<PyBool>(), reply.cast::<PyString>()) {
        (Ok(passes), _) if passes.is_true() => "allow",
        (Ok(_), _) => "deny",
        (_, Ok(verdict)) => verdict.to_str()?,
        _ => return Err(wrong_type("a review", "a bool, a verdict or a Review", reply)),
    };
    reply.py().get_type::<Review>().call1((verdict,))?.cast::<Review>()?.get().to_rust()
}

/// What a reviewer or an approver is shown.
#[pyclass(frozen, get_all, module = "loadwall")]
pub struct Request {
    action: Json,
    cwd: Option<String>,
    decision: Py<Decision>,
    untrusted: Vec<Untrusted>,
    standing: Vec<Scope>,
}

impl Request {
    fn new(py: Python, request: &approval::Request) -> PyResult<Self> {
        Ok(Self {
            action: recast(&request.action)?,
            cwd: request.cwd.clone(),
            decision: Py::new(py, Decision::from(request.decision.clone()))?,
            untrusted: recast(&request.untrusted)?,
            standing: recast(&request.standing)?,
        })
    }
}

#[pymethods]
impl Request {
    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        protocols::repr(this, &["action", "cwd", "decision", "untrusted", "standing"])
    }
}

/// Does `work` without the GIL, with callbacks that take it back. An exception in one refuses the action. One such as
/// `KeyboardInterrupt` is also raised afterwards.
pub fn with_callbacks<T: Send>(
    py: Python,
    approver: Option<Py<PyAny>>,
    reviewer: Option<Py<PyAny>>,
    work: impl FnOnce(Option<Callback<approval::Answer>>, Option<Callback<approval::Review>>) -> T + Send,
) -> PyResult<T> {
    let interruption = OnceLock::new();
    let result = py.detach(|| {
        let approve = approver.as_ref().map(|approver| callback(approver, answer, &interruption));
        let review = reviewer.as_ref().map(|reviewer| callback(reviewer, review, &interruption));
        work(approve.as_ref().map(|it| it as Callback<_>), review.as_ref().map(|it| it as Callback<_>))
    });
    interruption.into_inner().map_or(Ok(result), Err)
}

fn callback<T>(
    callable: &Py<PyAny>,
    read: fn(Object) -> PyResult<T>,
    interruption: &OnceLock<PyErr>,
) -> impl Fn(&approval::Request) -> Result<T, Failure> {
    move |request| {
        Python::attach(|py| {
            let reply = Request::new(py, request).and_then(|request| callable.bind(py).call1((request,)));
            reply.and_then(|reply| read(&reply)).map_err(|error| {
                let failure = error.to_string().into();
                if !error.is_instance_of::<PyException>(py) {
                    let _ = interruption.set(error);
                }
                failure
            })
        })
    }
}

/// An authorization that waits for a callback, which `loadwall/_steps.py` awaits.
#[pyclass(frozen, module = "loadwall._native", name = "_Pending")]
pub struct Pending {
    #[pyo3(get)]
    request: Py<Request>,
    #[pyo3(get)]
    is_review: bool,
    step: Mutex<Option<Step<'static>>>,
}

/// A `Decision` or a `_Pending`.
pub fn step_to_python(py: Python, step: Step<'static>) -> PyResult<Py<PyAny>> {
    let (request, is_review) = match step {
        Step::Done(decision) => return Ok(Py::new(py, Decision::from(decision))?.into_any()),
        Step::Review(ref pending) => (pending.request(), true),
        Step::Approve(ref pending) => (pending.request(), false),
    };
    let request = Py::new(py, Request::new(py, request)?)?;
    Ok(Py::new(py, Pending { request, is_review, step: Mutex::new(Some(step)) })?.into_any())
}

#[pymethods]
impl Pending {
    fn resume(&self, reply: Object) -> PyResult<Py<PyAny>> {
        self.advance(reply.py(), Ok(reply))
    }

    fn fail(&self, error: Bound<PyAny>) -> PyResult<Py<PyAny>> {
        self.advance(error.py(), Err(PyErr::from_value(error)))
    }
}

impl Pending {
    fn advance(&self, py: Python, reply: PyResult<Object>) -> PyResult<Py<PyAny>> {
        let step = self.step.lock().unwrap_or_else(PoisonError::into_inner).take();
        let next = match step {
            Some(Step::Review(pending)) => {
                let review = reply.and_then(review).map_err(|error| error.to_string());
                py.detach(|| pending.resume(review))
            }
            Some(Step::Approve(pending)) => {
                let answer = reply.and_then(answer).map_err(|error| error.to_string());
                Step::Done(py.detach(|| pending.resume(answer)))
            }
            _ => return Err(PyRuntimeError::new_err("this step was already resumed")),
        };
        step_to_python(py, next)
    }
}
