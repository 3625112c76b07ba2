//! Results that are plain data. Each is made from the Rust value of the same name, through its JSON shape.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::protocols::{self, Reduced};

/// A field of any JSON shape. Each access gives a new copy.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Json(pub serde_json::Value);

impl<'py> IntoPyObject<'py> for Json {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        protocols::loads(py, &self.0.to_string())
    }
}

/// A frozen class that compares, prints and pickles by value.
macro_rules! record {
    ($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* } $($methods:tt)*) => {
        #[pyclass(frozen, eq, hash, get_all, module = "loadwall")]
        #[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
        pub struct $name { $($(#[$meta])* pub $field: $type),* }

        #[pymethods]
        impl $name {
            fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
                protocols::loads(py, &protocols::to_json(self)?)
            }

            fn __repr__(this: &Bound<Self>) -> PyResult<String> {
                protocols::repr(this, &[$(stringify!($field)),*])
            }

            fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
                protocols::reduce(this, protocols::to_json(this.get())?)
            }

            #[staticmethod]
            fn _from_json(json: &str) -> PyResult<Self> {
                protocols::from_json(json)
            }

            $($methods)*
        }
    };
}
pub(crate) use record;

record! { Finding { rule: String, verdict: String, span: (u32, u32), target: String, message: String, hint: String } }
record! { Effect { kind: String, target: String, span: (u32, u32) } }
record! { Listed { name: String, is_folder: bool } }

record! {
    Grant {
        id: String, once: bool, workspace: Option<String>, rules: Vec<String>, summary: Option<String>,
        effects: Vec<String>, expires: Option<u64>, by: Option<String>
    }
}
record! { Scope { rule: String, target: String } }
record! { Verified { records: u64, head: String, torn_bytes: u64 } }

record! { Untrusted { source: String, signals: Vec<String> } }
record! { Signal { kind: String, span: (u32, u32) } }
record! { Wrapped { text: String, signals: Vec<Signal> } }
record! { CleanTool { tool: Json, shortened: bool, signals: Vec<String> } }
record! {
    Envelope {
        version: u32, agent_id: String, task_id: String, role: String, request_digest: String, return_digest: String,
        value: Json
    }
}

record! { SetAside { path: String, moved_to: String } }
record! { Exported { settings: String, gaps: Vec<String> } }

record! { Snapshot { path: String, digest: String, files: usize, databases: Vec<Database>, not_copied: Vec<String> } }
record! { Database { path: String, digest: String, tables: BTreeMap<String, u64>, intact: Option<bool> } }
record! { Change { kind: String, path: String, table: Option<String>, rows: Option<(u64, u64)> } }
record! {
    Report {
        same: bool, snapshot: String, digest: String, changes: Vec<Change>, databases: Vec<Database>,
        restored: Option<String>, #[serde(default)] not_copied: Vec<String>
    }

    fn __bool__(&self) -> bool {
        self.same
    }
}
