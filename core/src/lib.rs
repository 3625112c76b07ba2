//! Loadwall's parsers and judge: an [`Action`] goes in and a [`Decision`] comes out.
//!
//! The crate is `no_std`, so it cannot reach files, the network, the clock or the environment. It sees the file
//! system only through the [`FileSystem`] that a caller passes in. Most programs want the `loadwall` crate instead.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]
#![deny(missing_docs, clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
#![cfg_attr(not(test), deny(clippy::string_slice, clippy::unreachable, clippy::std_instead_of_core))]

extern crate alloc;

mod action;
pub mod contract;
mod decision;
mod fact;
mod filesystem;
#[cfg(test)]
mod generated;
mod judge;
pub mod limits;
mod nesting;
mod paths;
mod policy;
mod programs;
pub mod redact;
mod rules;
mod scan;
mod scripts;
mod shell;
mod sparse;
pub mod sql;
pub mod supply;
mod text;
mod tool;
pub mod untrusted;

pub use action::{Action, Command, Context, Trust, UnknownTrust};
pub use decision::{Decision, Digest, Effect, EffectKind, Finding, Span, Verdict};
pub use filesystem::{Entry, FileSystem};
pub use judge::boundary;
pub use policy::{Origin, Policy, PolicyError, ReadLimits, Setting, Source};
