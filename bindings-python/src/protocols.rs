//! `repr`, hashing and pickling, which work the same way for every class.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use pyo3::{exceptions::PyValueError, prelude::*, sync::PyOnceLock};
use serde::{Serialize, de::DeserializeOwned};

/// What `__reduce__` returns: the class's `_from_json`, and its argument.
pub type Reduced<'py> = (Bound<'py, PyAny>, (String,));

pub fn reduce<'py>(object: &Bound<'py, PyAny>, json: String) -> PyResult<Reduced<'py>> {
    Ok((object.get_type().getattr("_from_json")?, (json,)))
}

pub fn to_json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(value_error)
}

pub fn from_json<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(value_error)
}

pub fn loads<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    LOADS.import(py, "json", "loads")?.call1((json,))
}

/// `value` as another type of the same JSON shape.
pub fn recast<T: DeserializeOwned>(value: impl Serialize) -> PyResult<T> {
    serde_json::to_value(value).and_then(serde_json::from_value).map_err(value_error)
}

pub fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// `Class(name=value, ...)` for the named attributes.
pub fn repr(object: &Bound<'_, PyAny>, names: &[&str]) -> PyResult<String> {
    let fields = names.iter().map(|&name| Ok(format!("{name}={}", object.getattr(name)?.repr()?)));
    Ok(format!("{}({})", object.get_type().name()?, fields.collect::<PyResult<Vec<_>>>()?.join(", ")))
}

pub fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}
