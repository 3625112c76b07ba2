//! `loadwall.Guard`.

use std::path::PathBuf;

use loadwall::{Action, GuardBuilder, Settings};
use pyo3::{
    prelude::*,
    types::{PyBytes, PySequence, PyString},
};

use crate::{
    decision::Decision,
    protocols::{self, Reduced, value_error},
    text,
};

/// A shorter check ends long before a thread that gave up the GIL would get it back.
const RELEASE_GIL_BYTES: usize = 16 << 10;

type Object<'a, 'py> = &'a Bound<'py, PyAny>;

/// Judges actions for one workspace.
#[pyclass(frozen, module = "loadwall")]
pub struct Guard(loadwall::Guard);

#[pymethods]
impl Guard {
    #[new]
    #[pyo3(signature = (workspace=None, *, home=None, trust=None, sandboxed=None, filesystem=None))]
    fn new(
        workspace: Option<PathBuf>,
        home: Option<PathBuf>,
        trust: Option<&str>,
        sandboxed: Option<bool>,
        filesystem: Option<bool>,
    ) -> PyResult<Self> {
        let builder = loadwall::Guard::builder()
            .maybe(workspace, GuardBuilder::workspace)
            .maybe(home, GuardBuilder::home)
            .maybe(trust.map(str::parse).transpose().map_err(value_error)?, GuardBuilder::trust)
            .maybe(sandboxed, GuardBuilder::sandboxed)
            .maybe(filesystem, GuardBuilder::filesystem);
        builder.build().map(Self).map_err(value_error)
    }

    /// Judge an action in its JSON shape.
    #[pyo3(signature = (action, *, cwd=None))]
    fn check(&self, action: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide(action.py(), cwd, |cwd| {
            let json = text::from_mapping("action", action)?;
            let json = json.to_str()?;
            Ok(run(action.py(), json.len(), || self.0.check_json(json, cwd)))
        })
    }

    /// Judge a command line for bash, or a program and its arguments run with no shell.
    #[pyo3(signature = (command, *, cwd=None))]
    fn check_shell(&self, command: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide_action(command.py(), cwd, || {
            if let Ok(line) = command.cast::<PyString>() {
                let line = line.to_str()?;
                return Ok((Action::shell(line), line.len()));
            }
            if command.is_instance_of::<PyBytes>() || command.cast::<PySequence>().is_err() {
                return Err(text::wrong_type("command", "a str or a sequence of str", command));
            }
            let words = command.try_iter()?.map(|word| text::from_path("each word of command", &word?));
            let words = words.collect::<PyResult<Vec<_>>>()?;
            let size = words.iter().map(|word| word.len() + 1).sum();
            Ok((Action::argv(words), size))
        })
    }

    /// Judge a read of one file.
    #[pyo3(signature = (path, *, cwd=None))]
    fn check_read(&self, path: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide_action(path.py(), cwd, || Ok((Action::read(text::from_path("path", path)?), 0)))
    }

    /// Judge a write to one file.
    #[pyo3(signature = (path, content=None, *, cwd=None))]
    fn check_write(&self, path: Object, content: Option<Object>, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide_action(path.py(), cwd, || {
            let path = text::from_path("path", path)?.into();
            let content = content.map(|content| text::from_str("content", content)).transpose()?;
            Ok((Action::Write { path, content: content.map(Into::into) }, content.map_or(0, str::len)))
        })
    }

    /// Judge a request for a URL.
    #[pyo3(signature = (url, *, cwd=None))]
    fn check_fetch(&self, url: Object, cwd: Option<Object>) -> PyResult<Decision> {
        self.decide_action(url.py(), cwd, || Ok((Action::fetch(text::from_str("url", url)?), 0)))
    }

    #[getter]
    fn workspace(&self) -> &str {
        &self.0.settings().workspace
    }

    #[getter]
    fn home(&self) -> &str {
        &self.0.settings().home
    }

    #[getter]
    fn trust(&self) -> &str {
        self.0.settings().trust.as_str()
    }

    #[getter]
    fn sandboxed(&self) -> bool {
        self.0.settings().sandboxed
    }

    #[getter]
    fn filesystem(&self) -> bool {
        self.0.settings().filesystem
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.settings() == other.0.settings()
    }

    fn __hash__(&self) -> u64 {
        protocols::hash(&self.0.settings().workspace)
    }

    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        protocols::repr(this, &["workspace", "home", "trust", "sandboxed", "filesystem"])
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        protocols::reduce(this, protocols::to_json(this.get().0.settings())?)
    }

    #[staticmethod]
    fn _from_json(json: &str) -> PyResult<Self> {
        protocols::from_json::<Settings>(json)?.try_into().map(Self).map_err(value_error)
    }
}

impl Guard {
    /// Calls `check` with `cwd` as text. A lone surrogate in any argument gives a deny.
    fn decide(
        &self,
        py: Python,
        cwd: Option<Object>,
        check: impl FnOnce(Option<&str>) -> PyResult<loadwall::Decision>,
    ) -> PyResult<Decision> {
        match cwd.map(|cwd| text::from_path("cwd", cwd)).transpose().and_then(|cwd| check(cwd.as_deref())) {
            Err(error) if text::is_not_unicode(py, &error) => Ok(self.0.refuse_non_unicode().into()),
            outcome => outcome.map(Into::into),
        }
    }

    /// `convert` gives the action, and the size of the text in it that may take long to judge.
    fn decide_action<'a>(
        &self,
        py: Python,
        cwd: Option<Object>,
        convert: impl FnOnce() -> PyResult<(Action<'a>, usize)>,
    ) -> PyResult<Decision> {
        self.decide(py, cwd, |cwd| convert().map(|(action, size)| run(py, size, || self.0.check_in(&action, cwd))))
    }
}

fn run(py: Python, size: usize, check: impl FnOnce() -> loadwall::Decision + Send) -> loadwall::Decision {
    if size < RELEASE_GIL_BYTES { check() } else { py.detach(check) }
}
