//! A guard as a pickle holds it. Grants for the run stay behind, which only makes the copy stricter.

use loadwall::{Guard, Settings};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    errors::OrRaise,
    protocols::{self, recast, value_error},
    records::Untrusted,
};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pickled {
    version: u32,
    settings: Settings,
    trace: Option<String>,
    untrusted: Vec<Untrusted>,
}

pub fn save(guard: &Guard) -> PyResult<String> {
    let (settings, trace) = (guard.settings().clone(), guard.trace().map(Into::into));
    protocols::to_json(&Pickled { version: VERSION, settings, trace, untrusted: recast(guard.untrusted())? })
}

pub fn load(py: Python, json: &str) -> PyResult<Guard> {
    let Pickled { version, settings, trace, untrusted } = protocols::from_json(json)?;
    if version != VERSION {
        return Err(value_error(format!("this release of Loadwall reads pickle version {VERSION}, not {version}")));
    }
    let mut guard = Guard::try_from(settings).or_raise(py)?;
    if let Some(trace) = trace {
        guard = guard.with_trace(trace);
    }
    for Untrusted { source, signals } in untrusted {
        guard.keep_mark(&source, signals);
    }
    Ok(guard)
}
