//! The native half of the Python package. `python/loadwall/_native.pyi` documents it.

mod decision;
mod guard;
mod protocols;
mod text;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        decision::{Decision, Effect, Finding},
        guard::Guard,
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
