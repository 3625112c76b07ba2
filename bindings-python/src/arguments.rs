//! Python values as text, JSON and actions.

use loadwall::{Action, Command, limits};
use pyo3::{
    exceptions::{PyTypeError, PyUnicodeEncodeError, PyValueError},
    intern,
    prelude::*,
    types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PySequence, PyString, PyTuple},
};
use serde::Deserialize;
use serde_json::{Map, Number, Value};

/// As deep as `serde_json` reads. It also ends a value that holds itself.
const MAX_DEPTH: usize = 128;

pub type Object<'a, 'py> = &'a Bound<'py, PyAny>;

pyo3::create_exception!(loadwall, InputError, PyValueError, "A value of the right type that has no JSON form.");

/// The deny for input that `error` says cannot be read. Any other error is the caller's, and is raised.
pub fn refusal(py: Python, guard: &loadwall::Guard, error: PyErr) -> PyResult<loadwall::Decision> {
    if error.is_instance_of::<PyUnicodeEncodeError>(py) {
        Ok(py.detach(|| guard.refuse_non_unicode()))
    } else if error.is_instance_of::<InputError>(py) {
        let reason = error.value(py).to_string();
        Ok(py.detach(|| guard.refuse_input(&reason)))
    } else {
        Err(error)
    }
}

pub fn wrong_type(name: &str, expected: &str, value: Object) -> PyErr {
    match value.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("{name} must be {expected}, not {found}")),
        Err(error) => error,
    }
}

pub fn text<'a>(name: &str, value: Object<'a, '_>) -> PyResult<&'a str> {
    value.cast::<PyString>().map_err(|_| wrong_type(name, "a str", value))?.to_str()
}

pub fn path(name: &str, value: Object) -> PyResult<String> {
    let fspath = intern!(value.py(), "__fspath__");
    let is_path_like = !value.is_instance_of::<PyString>() && value.hasattr(fspath)?;
    let text = if is_path_like { &value.call_method0(fspath)? } else { value };
    let text = text.cast::<PyString>().map_err(|_| wrong_type(name, "a str or an os.PathLike", text))?;
    Ok(text.to_str()?.to_owned())
}

pub fn cwd(value: Option<Object>) -> PyResult<Option<String>> {
    value.map(|cwd| path("cwd", cwd)).transpose()
}

/// The command, and its size in bytes.
pub fn command<'a>(value: Object<'a, '_>) -> PyResult<(Command<'a>, usize)> {
    if let Ok(line) = value.cast::<PyString>() {
        let line = line.to_str()?;
        return Ok((Command::Line(line.into()), line.len()));
    }
    if value.is_instance_of::<PyBytes>() || value.cast::<PySequence>().is_err() {
        return Err(wrong_type("command", "a str or a sequence of str", value));
    }
    let words = value.try_iter()?.map(|word| path("each word of command", &word?)).collect::<PyResult<Vec<_>>>()?;
    let size = words.iter().map(|word| word.len() + 1).sum();
    Ok((Command::Argv(words), size))
}

/// The action, and roughly its size in bytes.
pub fn action(value: Object) -> PyResult<(Action<'static>, usize)> {
    let (value, size) = json("action", as_mapping("action", value)?)?;
    Ok((Action::deserialize(value).map_err(|error| InputError::new_err(error.to_string()))?, size))
}

pub fn mapping(name: &str, value: Object) -> PyResult<Value> {
    Ok(json(name, as_mapping(name, value)?)?.0)
}

pub fn as_mapping<'a, 'py>(name: &str, value: Object<'a, 'py>) -> PyResult<&'a Bound<'py, PyMapping>> {
    value.cast::<PyMapping>().map_err(|_| wrong_type(name, "a mapping", value))
}

/// The value as JSON, in which paths count as strings, and roughly its size in bytes.
pub fn json(name: &str, value: Object) -> PyResult<(Value, usize)> {
    let mut reader = JsonReader { name, values: 0, bytes: 0 };
    Ok((reader.read(value, 0)?, reader.bytes + reader.values))
}

struct JsonReader<'n> {
    name: &'n str,
    values: usize,
    bytes: usize,
}

impl JsonReader<'_> {
    fn read(&mut self, value: Object, depth: usize) -> PyResult<Value> {
        self.values += 1;
        if depth > MAX_DEPTH {
            return Err(self.unfit(&format!("more than {MAX_DEPTH} levels")));
        } else if self.values > limits::SYNTAX_NODES {
            return Err(self.unfit(&format!("more than {} values", limits::SYNTAX_NODES)));
        }
        Ok(if let Ok(text) = value.cast::<PyString>() {
            self.keep(text.to_str()?)?.into()
        } else if let Ok(dict) = value.cast_exact::<PyDict>() {
            // A copy, since `__fspath__` or another thread could change the original meanwhile.
            self.object(&dict.copy()?, depth)?
        } else if value.is_none() {
            Value::Null
        } else if let Ok(flag) = value.cast::<PyBool>() {
            flag.is_true().into()
        } else if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() {
            let whole = value.is_instance_of::<PyInt>().then(|| Number::from_i128(value.extract().ok()?)).flatten();
            let number = whole.or_else(|| Number::from_f64(value.extract().ok()?));
            number.ok_or_else(|| self.unfit("a number that is not finite"))?.into()
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            value.try_iter()?.map(|item| self.read(&item?, depth + 1)).collect::<PyResult<_>>()?
        } else if let Ok(mapping) = value.cast::<PyMapping>() {
            self.object(&PyDict::from_sequence(mapping.items()?.as_any())?, depth)?
        } else if value.hasattr(intern!(value.py(), "__fspath__"))? {
            self.keep(&path(self.name, value)?)?.into()
        } else {
            return Err(wrong_type(&format!("each value in {}", self.name), "JSON data or a path", value));
        })
    }

    fn object(&mut self, dict: &Bound<PyDict>, depth: usize) -> PyResult<Value> {
        let fields = dict.iter().map(|(key, value)| {
            let key = key.cast::<PyString>().map_err(|_| self.unfit("a key that is not a str"))?;
            Ok((self.keep(key.to_str()?)?, self.read(&value, depth + 1)?))
        });
        fields.collect::<PyResult<Map<_, _>>>().map(Value::Object)
    }

    /// One string can be in a list a million times at little cost to Python, but not to us.
    fn keep(&mut self, text: &str) -> PyResult<String> {
        const MAX_BYTES: usize = 8 * limits::INPUT_BYTES;
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            Err(self.unfit(&format!("more than {} MiB", MAX_BYTES >> 20)))
        } else {
            Ok(text.into())
        }
    }

    fn unfit(&self, fault: &str) -> PyErr {
        InputError::new_err(format!("{} has {fault}", self.name))
    }
}
