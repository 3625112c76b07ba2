//! Untrusted content.

mod characters;

pub use characters::is_hidden;
