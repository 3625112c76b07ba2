//! The native half of the Python package. `python/loadwall/_native.pyi` documents it.

mod approval;
mod arguments;
mod callbacks;
mod content;
mod decision;
mod errors;
mod evidence;
mod guard;
mod pickling;
mod protocols;
mod records;
mod sandbox;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        callbacks::{Answer, Pending, Request, Review},
        content::{Assignment, Contract, clean_mcp_tool, read_log, scan_untrusted, verify_log, wrap_untrusted},
        decision::Decision,
        guard::Guard,
        records::{
            Change, CleanTool, Database, Effect, Envelope, Exported, Finding, Grant, Listed, Report, Scope, SetAside,
            Signal, Snapshot, Untrusted, Verified, Wrapped,
        },
        sandbox::Outcome,
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
