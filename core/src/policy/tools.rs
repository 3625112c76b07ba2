//! The `[tools]` section.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use serde::Deserialize;

use crate::{paths::glob, text::Hole, tool::Binding};

/// Tools by name. A * in a name stands for any text.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ToolsSection {
    /// Tools that need no mapping. One that has a mapping, or is built in, is still judged by what it does.
    pub allow: Option<Vec<String>>,
    /// Tools that are denied.
    pub deny: Vec<String>,
    /// Deny every tool that allow does not list.
    pub strict: bool,
    /// For each tool, what its arguments are, such as query = "sql:postgres" or path = "read".
    #[cfg_attr(test, schemars(with = "BTreeMap<String, BTreeMap<String, String>>"))]
    map: BTreeMap<String, BTreeMap<String, Binding>>,
}

fn matches(pattern: &str, name: &str, same: fn(char, char) -> bool) -> bool {
    glob::matches(&pattern.replace('*', Hole::AnyName.raw()), name, same)
}

impl ToolsSection {
    fn allows(&self, name: &str) -> bool {
        self.allow.iter().flatten().any(|pattern| matches(pattern, name, |a, b| a == b))
    }

    pub fn forbids(&self, name: &str) -> bool {
        // Hosts spell a server's `my-db` as it is, or as `my_db`.
        let same = |a: char, b: char| a.eq_ignore_ascii_case(&b) || ("-_.".contains(a) && "-_.".contains(b));
        self.deny.iter().any(|pattern| matches(pattern, name, same)) || (self.strict && !self.allows(name))
    }

    pub fn knows(&self, name: &str) -> bool {
        self.allows(name) || self.mappings(name).next().is_some()
    }

    pub fn mappings(&self, name: &str) -> impl Iterator<Item = &BTreeMap<String, Binding>> {
        self.map.iter().filter(move |(pattern, _)| matches(pattern, name, |a, b| a == b)).map(|(_, mapping)| mapping)
    }
}
