//! Untrusted content: marking it for a model, and noticing signs of injection in it.
//!
//! Nothing here gives a verdict. An attacker can always reword, so a scan informs a person and the log, and the
//! permissions do the protecting.

mod characters;
mod comments;
mod fold;
mod matcher;
#[rustfmt::skip]
mod phrases;
mod roles;
mod scan;
mod tool;
mod wrap;

pub use characters::is_hidden;
pub use scan::{Signal, SignalKind, scan_untrusted};
pub use tool::{CleanTool, clean_mcp_tool};
pub use wrap::wrap_untrusted;

use crate::Trust;

/// Whether a project's instruction files, such as `AGENTS.md`, may be given to a model as instructions.
pub fn may_load_instructions(trust: Trust) -> bool {
    trust != Trust::Untrusted
}
