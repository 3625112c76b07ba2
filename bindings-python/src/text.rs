//! Python values as text.

use pyo3::{
    exceptions::{PyTypeError, PyUnicodeEncodeError},
    prelude::*,
    sync::PyOnceLock,
    types::{IntoPyDict, PyDict, PyMapping, PyString},
};

/// Whether `error` came from a lone surrogate, which has no UTF-8 form.
pub fn is_not_unicode(py: Python<'_>, error: &PyErr) -> bool {
    error.is_instance_of::<PyUnicodeEncodeError>(py)
}

pub fn wrong_type(name: &str, expected: &str, value: &Bound<'_, PyAny>) -> PyErr {
    match value.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("{name} must be {expected}, not {found}")),
        Err(error) => error,
    }
}

pub fn from_str<'a>(name: &str, value: &'a Bound<'_, PyAny>) -> PyResult<&'a str> {
    value.cast::<PyString>().map_err(|_| wrong_type(name, "a str", value))?.to_str()
}

pub fn from_path(name: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    let fspath = pyo3::intern!(value.py(), "__fspath__");
    let is_path_like = !value.is_instance_of::<PyString>() && value.hasattr(fspath)?;
    let text = if is_path_like { &value.call_method0(fspath)? } else { value };
    let text = text.cast::<PyString>().map_err(|_| wrong_type(name, "a str or an os.PathLike", text))?;
    Ok(text.to_str()?.to_owned())
}

/// A mapping as JSON, in which paths count as strings.
pub fn from_mapping<'py>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
    static ENCODER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = value.py();
    let encoder = ENCODER.get_or_try_init(py, || {
        let options = [("default", py.import("os")?.getattr("fspath")?)].into_py_dict(py)?;
        // Escapes would join two lone surrogates into a character that the caller never gave.
        options.set_item("ensure_ascii", false)?;
        py.import("json")?.call_method("JSONEncoder", (), Some(&options)).map(Bound::unbind)
    })?;
    let fields = PyDict::new(py);
    fields.update(value.cast::<PyMapping>().map_err(|_| wrong_type(name, "a mapping", value))?)?;
    Ok(encoder.bind(py).call_method1(pyo3::intern!(py, "encode"), (fields,))?.cast_into()?)
}
