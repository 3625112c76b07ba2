//! Evidence of state.
