//! `loadwall.Guard`: its settings, checks and reads. Each other feature adds its methods in its own file.

use std::path::PathBuf;

use loadwall::{Action, GuardBuilder, ReadError, sql::Dialect};
use pyo3::{
    prelude::*,
    types::{PyDict, PyMapping},
};

use crate::{
    arguments::{self, Object},
    decision::Decision,
    errors::OrRaise,
    pickling,
    protocols::{self, Reduced, recast, value_error},
    records::Listed,
};

/// A shorter check ends long before a thread that gave up the GIL would get it back.
const RELEASE_GIL_BYTES: usize = 16 << 10;

/// Judges actions for one workspace.
#[pyclass(frozen, module = "loadwall")]
pub struct Guard {
    pub inner: loadwall::Guard,
    /// Whether a check may have to wait for the audit log's lock.
    logs: bool,
}

impl From<loadwall::Guard> for Guard {
    fn from(inner: loadwall::Guard) -> Self {
        Self { logs: !inner.audit_logs().is_empty(), inner }
    }
}

#[pymethods]
impl Guard {
    #[new]
    #[pyo3(signature = (workspace=None, *, policy=None, home=None, trust=None, sandboxed=None, filesystem=None, host_folders=None))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        py: Python,
        workspace: Option<PathBuf>,
        policy: Option<Object>,
        home: Option<PathBuf>,
        trust: Option<&str>,
        sandboxed: Option<bool>,
        filesystem: Option<bool>,
        host_folders: Option<Vec<PathBuf>>,
    ) -> PyResult<Self> {
        let builder = loadwall::Guard::builder()
            .maybe(workspace, GuardBuilder::workspace)
            .maybe(home, GuardBuilder::home)
            .maybe(trust.map(str::parse).transpose().map_err(value_error)?, GuardBuilder::trust)
            .maybe(sandboxed, GuardBuilder::sandboxed)
            .maybe(filesystem, GuardBuilder::filesystem);
        let builder = host_folders.into_iter().flatten().fold(builder, GuardBuilder::host_folder);
        let builder = match policy {
            Some(keys) if keys.cast::<PyMapping>().is_ok() => builder.policy_value(arguments::mapping("policy", keys)?),
            Some(file) => builder.policy(
                file.extract::<PathBuf>().map_err(|_| arguments::wrong_type("policy", "a path or a mapping", file))?,
            ),
            None => builder,
        };
        py.detach(|| builder.build()).map(Into::into).or_raise(py)
    }

    #[pyo3(signature = (limits=None, /, **sections))]
    fn restrict(&self, py: Python, limits: Option<Object>, sections: Option<&Bound<PyDict>>) -> PyResult<Self> {
        // Even with no limits, a subagent's guard has a mark of its own.
        if limits.is_none() && sections.is_none() {
            return self.inner.restrict("").map(Into::into).or_raise(py);
        }
        // With both, both hold: a section must not replace a stricter one.
        let restricted =
            limits.into_iter().chain(sections.map(Bound::as_any)).try_fold(self.inner.clone(), |guard, limits| {
                guard.restrict_value(&arguments::mapping("limits", limits)?).or_raise(py)
            });
        restricted.map(Into::into)
    }

    fn with_trace(&self, id: &str) -> Self {
        self.inner.with_trace(id).into()
    }

    fn with_sandboxed(&self, sandboxed: bool) -> Self {
        self.inner.with_sandboxed(sandboxed).into()
    }

    #[pyo3(signature = (action, *, cwd=None))]
    fn check(&self, action: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide(action.py(), cwd, || arguments::action(action))
    }

    #[pyo3(signature = (command, *, cwd=None))]
    fn check_shell(&self, command: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide(command.py(), cwd, || {
            arguments::command(command).map(|(command, size)| (Action::Shell { command }, size))
        })
    }

    #[pyo3(signature = (path, *, cwd=None))]
    fn check_read(&self, path: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide(path.py(), cwd, || Ok((Action::read(arguments::path("path", path)?), 0)))
    }

    #[pyo3(signature = (path, content=None, *, cwd=None))]
    fn check_write(&self, path: Object, content: Option<Object>, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide(path.py(), cwd, || {
            let path = arguments::path("path", path)?.into();
            let content = content.map(|content| arguments::text("content", content)).transpose()?;
            Ok((Action::Write { path, content: content.map(Into::into) }, content.map_or(0, str::len)))
        })
    }

    #[pyo3(signature = (url, *, cwd=None))]
    fn check_fetch(&self, url: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide(url.py(), cwd, || arguments::text("url", url).map(|url| (Action::fetch(url), url.len())))
    }

    #[pyo3(signature = (query, dialect=None, *, cwd=None))]
    fn check_sql(&self, query: Object, dialect: Option<&str>, cwd: Option<Object>) -> PyResult<Decision> {
        dialect.map(str::parse::<Dialect>).transpose().map_err(value_error)?;
        self.decide(query.py(), cwd, || arguments::text("query", query).map(|it| (Action::sql(it, dialect), it.len())))
    }

    #[pyo3(signature = (patch, *, cwd=None))]
    fn check_patch(&self, patch: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide(patch.py(), cwd, || arguments::text("patch", patch).map(|it| (Action::patch(it), it.len())))
    }

    #[pyo3(signature = (name, input=None, *, cwd=None))]
    fn check_tool(&self, name: Object, input: Option<Object>, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide(name.py(), cwd, || {
            let (input, size) = input.map(|input| arguments::json("input", input)).transpose()?.unwrap_or_default();
            let name = arguments::text("name", name)?.into();
            Ok((Action::Tool { name, input: std::borrow::Cow::Owned(input) }, size))
        })
    }

    #[pyo3(signature = (path, max_lines=None))]
    fn read_text(&self, path: Object, max_lines: Option<u64>) -> PyResult<String> {
        self.read(path, |path| self.inner.read_text(path, max_lines))
    }

    #[pyo3(signature = (path=None))]
    fn list_dir(&self, py: Python, path: Option<Object>) -> PyResult<Vec<Listed>> {
        recast(self.read(path.unwrap_or(pyo3::intern!(py, ".")), |path| self.inner.list_dir(path))?)
    }

    /// Whether an allow for this tool may stand in for a host's own prompt.
    fn _may_skip_prompt(&self, tool: &str) -> bool {
        !self.inner.policy().is_bookkeeping(tool) && !self.inner.policy().is_log_only()
    }

    #[getter]
    fn workspace(&self) -> &str {
        &self.inner.settings().workspace
    }

    #[getter]
    fn home(&self) -> &str {
        &self.inner.settings().home
    }

    #[getter]
    fn trust(&self) -> &str {
        self.inner.settings().trust.as_str()
    }

    #[getter]
    fn sandboxed(&self) -> bool {
        self.inner.settings().sandboxed
    }

    #[getter]
    fn filesystem(&self) -> bool {
        self.inner.settings().filesystem
    }

    #[getter]
    fn trace(&self) -> Option<&str> {
        self.inner.trace()
    }

    #[getter]
    fn audit_logs(&self) -> Vec<String> {
        self.inner.audit_logs()
    }

    fn __eq__(&self, other: &Self) -> bool {
        let [this, other] =
            [&self.inner, &other.inner].map(|it| (it.settings(), it.trace(), it.untrusted().is_empty()));
        this == other
    }

    fn __hash__(&self) -> u64 {
        protocols::hash(&self.inner.settings().workspace)
    }

    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        protocols::repr(this, &["workspace", "home", "trust", "sandboxed", "filesystem"])
    }

    /// A true copy would miss a later mark or revocation.
    fn __copy__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(this: Py<Self>, _memo: Object) -> Py<Self> {
        this
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        protocols::reduce(this, pickling::save(&this.get().inner)?)
    }

    #[staticmethod]
    fn _from_json(py: Python, json: &str) -> PyResult<Self> {
        pickling::load(py, json).map(Into::into)
    }
}

impl Guard {
    /// `convert` gives the action, and the size of the text in it that may take long to judge.
    fn decide<'a>(
        &self,
        py: Python,
        cwd: Option<Object>,
        convert: impl FnOnce() -> PyResult<(Action<'a>, usize)>,
    ) -> PyResult<Decision> {
        let decision = arguments::cwd(cwd).and_then(|cwd| {
            let (action, size) = convert()?;
            let check = || self.inner.check_in(&action, cwd.as_deref());
            Ok(if size < RELEASE_GIL_BYTES && !self.logs { check() } else { py.detach(check) })
        });
        decision.or_else(|error| arguments::refusal(py, &self.inner, error)).map(Into::into)
    }

    fn read<T: Send>(&self, path: Object, read: impl FnOnce(&str) -> Result<T, ReadError> + Send) -> PyResult<T> {
        let py = path.py();
        match arguments::path("path", path) {
            Ok(path) => py.detach(|| read(&path)),
            Err(error) => Err(ReadError::Denied(arguments::refusal(py, &self.inner, error)?.into())),
        }
        .or_raise(py)
    }
}
