//! A guard's snapshots, and checks against them.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::{
    arguments::Object,
    errors::OrRaise,
    guard::Guard,
    protocols::recast,
    records::{Report, Snapshot},
};

#[pymethods]
impl Guard {
    #[pyo3(signature = (paths, to=None))]
    fn snapshot(&self, py: Python, paths: Object, to: Option<PathBuf>) -> PyResult<Snapshot> {
        let paths: Vec<PathBuf> = match paths.extract() {
            Ok(path) => vec![path],
            Err(_) => paths.try_iter()?.map(|path| path?.extract()).collect::<PyResult<_>>()?,
        };
        recast(py.detach(|| self.inner.snapshot(paths, to.as_deref())).or_raise(py)?)
    }

    #[pyo3(signature = (snapshot, *, digest=None))]
    fn verify_snapshot(&self, py: Python, snapshot: Object, digest: Option<String>) -> PyResult<Report> {
        let (folder, digest) = snapshot_and_digest(snapshot, digest)?;
        recast(py.detach(|| self.inner.verify_snapshot(folder, digest.as_deref())).or_raise(py)?)
    }

    #[pyo3(signature = (snapshot, to=None, *, digest=None))]
    fn drill(&self, py: Python, snapshot: Object, to: Option<PathBuf>, digest: Option<String>) -> PyResult<Report> {
        let (folder, digest) = snapshot_and_digest(snapshot, digest)?;
        recast(py.detach(|| self.inner.drill(folder, to.as_deref(), digest.as_deref())).or_raise(py)?)
    }
}

/// A `Snapshot` brings its own digest.
fn snapshot_and_digest(snapshot: Object, digest: Option<String>) -> PyResult<(PathBuf, Option<String>)> {
    match snapshot.cast::<Snapshot>().map(Bound::get) {
        Ok(taken) => Ok((taken.path.clone().into(), digest.or_else(|| Some(taken.digest.clone())))),
        Err(_) => Ok((snapshot.extract()?, digest)),
    }
}
