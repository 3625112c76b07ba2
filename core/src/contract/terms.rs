//! A contract as it is written, and what makes one sound.

use alloc::{
    boxed::Box,
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
};

use serde::{Deserialize, Serialize};

/// Levels of lists and objects. It also bounds the recursion of reading a return.
const DEPTH: u32 = 16;

/// Trusted sets of ids, by name.
pub type Manifests = BTreeMap<String, BTreeSet<String>>;

pub(super) type Fields = BTreeMap<String, Shape>;

/// What a subagent may return: one JSON object with exactly these keys.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a contract: a table of `fields` and, optionally, `manifests`")]
pub(super) struct Terms {
    /// Each key, with what its value may be.
    pub fields: Fields,
    /// Trusted lists of ids, by name. One that is not listed here must be given when a return is validated.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub manifests: Manifests,
}

/// What one value may be.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
#[serde(expecting = "a table with a `type`: enum, id, boolean, integer, number, text, list or object")]
pub(super) enum Shape {
    /// One of a fixed set of strings.
    Enum {
        /// The strings.
        values: BTreeSet<String>,
        /// Whether the key may be left out.
        #[serde(default)]
        optional: bool,
    },
    /// A string from a trusted manifest.
    Id {
        /// The manifest's name.
        manifest: String,
        /// Whether the key may be left out.
        #[serde(default)]
        optional: bool,
    },
    /// True or false.
    Boolean {
        /// Whether the key may be left out.
        #[serde(default)]
        optional: bool,
    },
    /// A number written with no fraction or exponent.
    Integer {
        /// The least value.
        min: i64,
        /// The greatest value.
        max: i64,
        /// Whether the key may be left out.
        #[serde(default)]
        optional: bool,
    },
    /// Any number within bounds.
    Number {
        /// The least value.
        min: f64,
        /// The greatest value.
        max: f64,
        /// Whether the key may be left out.
        #[serde(default)]
        optional: bool,
    },
    /// One line of free text, with no control or invisible characters. It can carry an injection.
    Text {
        /// The fewest characters.
        #[serde(default)]
        min: usize,
        /// The most characters.
        max: usize,
        /// Whether the key may be left out.
        #[serde(default)]
        optional: bool,
    },
    /// A list of values of one kind.
    List {
        /// What each item may be.
        items: Box<Shape>,
        /// The fewest items.
        #[serde(default)]
        min: usize,
        /// The most items.
        max: usize,
        /// Whether the key may be left out.
        #[serde(default)]
        optional: bool,
    },
    /// An object with exactly these keys.
    Object {
        /// Each key, with what its value may be.
        fields: Fields,
        /// Whether the key may be left out.
        #[serde(default)]
        optional: bool,
    },
}

impl Shape {
    pub fn is_optional(&self) -> bool {
        match *self {
            Self::Enum { optional, .. }
            | Self::Id { optional, .. }
            | Self::Boolean { optional }
            | Self::Integer { optional, .. }
            | Self::Number { optional, .. }
            | Self::Text { optional, .. }
            | Self::List { optional, .. }
            | Self::Object { optional, .. } => optional,
        }
    }

    fn flaw(&self) -> Option<&'static str> {
        const REVERSED: &str = "`min` is above `max`";
        match self {
            Self::Enum { values, .. } if values.is_empty() => Some("`values` is empty"),
            Self::Number { min, max, .. } if !min.is_finite() || !max.is_finite() => Some("the bounds must be finite"),
            Self::Number { min, max, .. } if min > max => Some(REVERSED),
            Self::Integer { min, max, .. } if min > max => Some(REVERSED),
            Self::Text { min, max, .. } | Self::List { min, max, .. } if min > max => Some(REVERSED),
            Self::List { items, .. } if items.is_optional() => Some("`optional` belongs on the list, not its `items`"),
            _ => None,
        }
    }

    /// Visits this shape and those inside it, each with its path and depth, until the visitor fails.
    fn walk<E>(
        &self,
        path: &str,
        depth: u32,
        visit: &mut impl FnMut(&Self, &str, u32) -> Result<(), E>,
    ) -> Result<(), E> {
        visit(self, path, depth)?;
        match self {
            Self::List { items, .. } => items.walk(&format!("{path}[]"), depth + 1, visit),
            Self::Object { fields, .. } => {
                fields.iter().try_for_each(|(key, shape)| shape.walk(&format!("{path}.{key}"), depth + 1, visit))
            }
            _ => Ok(()),
        }
    }
}

impl Terms {
    /// Visits every shape with its path and depth, until the visitor fails.
    pub fn walk<E>(&self, mut visit: impl FnMut(&Shape, &str, u32) -> Result<(), E>) -> Result<(), E> {
        self.fields.iter().try_for_each(|(key, shape)| shape.walk(&format!("$.{key}"), 1, &mut visit))
    }

    pub fn check(&self) -> Result<(), String> {
        self.walk(|shape, path, depth| match shape.flaw() {
            Some(flaw) => Err(format!("bad contract at {path}: {flaw}")),
            None if depth > DEPTH => Err(format!("bad contract at {path}: it nests more than {DEPTH} levels deep")),
            None => Ok(()),
        })
    }
}
