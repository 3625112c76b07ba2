//! A guard's approvals and grants.

use loadwall::{
    Action,
    approval::{Lifetime, Step},
};
use pyo3::prelude::*;

use crate::{
    arguments::{self, Object},
    callbacks,
    decision::Decision,
    errors::OrRaise,
    guard::Guard,
    protocols::recast,
    records::Grant,
};

#[pymethods]
impl Guard {
    #[pyo3(signature = (action, approver=None, reviewer=None, *, cwd=None))]
    fn authorize(
        &self,
        action: Object,
        approver: Option<Py<PyAny>>,
        reviewer: Option<Py<PyAny>>,
        cwd: Option<Object>,
    ) -> PyResult<Decision> {
        let py = action.py();
        let decision = self.with_action(action, cwd, |action, cwd| {
            callbacks::with_callbacks(py, approver, reviewer, |approver, reviewer| {
                self.inner.authorize(&action, cwd, approver, reviewer)
            })
        });
        decision.map(Into::into)
    }

    #[pyo3(signature = (action, approver=None, reviewer=None, *, cwd=None))]
    fn authorize_async<'py>(
        this: &Bound<'py, Self>,
        action: Object,
        approver: Option<Object>,
        reviewer: Option<Object>,
        cwd: Option<Object>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, this) = (this.py(), this.as_unbound());
        let [approver, reviewer, cwd] = [approver, reviewer, cwd].map(|it| it.map(Bound::as_unbound));
        py.import("loadwall._steps")?.call_method1("authorize", (this, action.as_unbound(), approver, reviewer, cwd))
    }

    fn _begin(&self, action: Object, cwd: Option<Object>, approver: bool, reviewer: bool) -> PyResult<Py<PyAny>> {
        let py = action.py();
        let step = match arguments::action(action).and_then(|(action, _)| Ok((action, arguments::cwd(cwd)?))) {
            Ok((action, cwd)) => py.detach(|| self.inner.begin(action, cwd.as_deref(), approver, reviewer)),
            Err(error) => Step::Done(arguments::refusal(py, &self.inner, error)?),
        };
        callbacks::step_to_python(py, step)
    }

    #[pyo3(signature = (action, answer, *, cwd=None))]
    fn authorize_answered(&self, action: Object, answer: Object, cwd: Option<Object>) -> PyResult<Decision> {
        let (py, answer) = (action.py(), callbacks::answer(answer)?);
        self.with_action(action, cwd, |action, cwd| {
            Ok(py.detach(|| self.inner.authorize_answered(&action, cwd, answer)))
        })
        .map(Into::into)
    }

    #[pyo3(signature = (rule, target, lifetime=None, *, by=None))]
    fn grant(&self, rule: &str, target: Object, lifetime: Option<Object>, by: Option<&str>) -> PyResult<Grant> {
        let (py, target) = (target.py(), arguments::path("target", target)?);
        let lifetime = lifetime.map_or(Ok(Lifetime::Run), callbacks::lifetime)?;
        recast(py.detach(|| self.inner.grant(rule, &target, lifetime, by)).or_raise(py)?)
    }

    #[pyo3(signature = (token, *, by=None))]
    fn grant_once(&self, py: Python, token: &str, by: Option<&str>) -> PyResult<Grant> {
        recast(py.detach(|| self.inner.grant_once(token, by)).or_raise(py)?)
    }

    fn grants(&self, py: Python) -> PyResult<Vec<Grant>> {
        recast(py.detach(|| self.inner.grants()).or_raise(py)?)
    }

    fn revoke(&self, py: Python, id: &str) -> PyResult<Grant> {
        recast(py.detach(|| self.inner.revoke(id)).or_raise(py)?)
    }
}

impl Guard {
    fn with_action(
        &self,
        action: Object,
        cwd: Option<Object>,
        authorize: impl FnOnce(Action<'static>, Option<&str>) -> PyResult<loadwall::Decision>,
    ) -> PyResult<loadwall::Decision> {
        let decision = arguments::cwd(cwd).and_then(|cwd| authorize(arguments::action(action)?.0, cwd.as_deref()));
        decision.or_else(|error| arguments::refusal(action.py(), &self.inner, error))
    }
}
