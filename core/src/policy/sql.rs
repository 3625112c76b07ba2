//! The `[sql]` section.

use serde::Deserialize;

use super::Authority;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SqlSection {}

/// The sections of all layers.
#[derive(Clone, Debug, Default)]
pub struct SqlRules {}

impl SqlRules {
    pub fn add(&mut self, _section: &SqlSection, _authority: Authority) {}
}
