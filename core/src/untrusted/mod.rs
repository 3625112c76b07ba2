//! Untrusted content.
