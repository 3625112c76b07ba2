//! Why a return was refused.

use alloc::{format, string::String};
use core::fmt;

use serde::Serialize;

/// Why a return was refused. It holds nothing from the return, so it is safe to show to any model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The kind of fault.
    pub kind: RefusalKind,
    /// The place in the contract, such as `$.findings[].id`. `$` is the whole return.
    pub path: String,
    /// The fault, the place and what was expected there.
    pub message: String,
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RefusalKind {
    /// The text is not JSON, or has something around it.
    NotJson,
    /// The text is past a limit.
    TooLarge,
    /// An object has a key that the contract does not list.
    ExtraKey,
    /// An object lacks a key.
    MissingKey,
    /// An object has a key twice.
    DuplicateKey,
    /// A value is of another JSON type.
    WrongType,
    /// A string is not among an enum's values.
    UnknownValue,
    /// A string is not in the manifest.
    UnknownId,
    /// A number or a length is outside its bounds.
    OutOfBounds,
    /// Text holds a control or invisible character.
    HiddenCharacter,
    /// The contract names a manifest that nobody gave. A retry cannot help.
    NoManifest,
    /// No contract applies. A retry cannot help.
    NoContract,
    /// The return could not be written to the audit log. A retry cannot help.
    NotRecorded,
}

impl RefusalKind {
    /// Whether the fault is the subagent's, so that another answer could pass.
    pub fn can_retry(self) -> bool {
        !matches!(self, Self::NoManifest | Self::NoContract | Self::NotRecorded)
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::NotJson => "not plain JSON",
            Self::TooLarge => "too large",
            Self::ExtraKey => "extra key",
            Self::MissingKey => "missing key",
            Self::DuplicateKey => "duplicate key",
            Self::WrongType => "wrong type",
            Self::UnknownValue => "unknown value",
            Self::UnknownId => "unknown id",
            Self::OutOfBounds => "out of bounds",
            Self::HiddenCharacter => "hidden character",
            Self::NoManifest => "no manifest",
            Self::NoContract => "no contract",
            Self::NotRecorded => "not recorded",
        }
    }
}

impl Refusal {
    pub(super) fn new(kind: RefusalKind, path: &str, expected: impl fmt::Display) -> Self {
        Self { kind, path: path.into(), message: format!("{} at {path}: expected {expected}", kind.in_words()) }
    }

    /// For a return that has no `str` form: invalid UTF-8, or a lone surrogate.
    pub fn not_unicode() -> Self {
        Self::new(RefusalKind::NotJson, "$", "valid Unicode")
    }

    /// For a return that the audit log could not take.
    pub fn not_recorded(cause: impl fmt::Display) -> Self {
        Self::new(RefusalKind::NotRecorded, "$", format_args!("an audit log that can be written ({cause})"))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for Refusal {}
