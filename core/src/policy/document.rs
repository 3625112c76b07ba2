//! A policy file as it is written. The doc comments become the JSON Schema's descriptions.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use serde::Deserialize;
use toml::Spanned;

use super::{globs::Glob, hosts::HostPattern, sql::SqlSection, tools::ToolsSection};
use crate::{Trust, Verdict, contract::Contract, programs::compile::Entry};

/// The format that this release reads.
pub const VERSION: u32 = 1;

/// A Loadwall policy.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    /// The format's version: 1.
    #[cfg_attr(test, schemars(with = "u32", range(min = 1, max = 1)))]
    pub version: Option<Spanned<u32>>,
    /// Whether actions may change anything.
    pub mode: Mode,
    /// How far the project's own code is trusted.
    pub trust: Option<Trust>,
    /// What becomes of an ask. Use deny where nobody is there to answer.
    pub on_ask: OnAsk,
    pub paths: PathsSection,
    pub files: FilesSection,
    pub network: NetworkSection,
    /// Verdicts for commands.
    #[cfg_attr(test, schemars(with = "Vec<RuleSection>"))]
    pub rule: Vec<Spanned<RuleSection>>,
    /// Another verdict for a built-in rule, by its id in quotes.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Given>"))]
    pub verdicts: BTreeMap<Spanned<String>, Override>,
    /// What your own programs and wrappers do with their arguments.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Entry>"))]
    pub programs: BTreeMap<Spanned<String>, Entry>,
    pub sql: SqlSection,
    pub tools: ToolsSection,
    /// What each type of subagent may return.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, serde_json::Value>"))]
    pub contracts: BTreeMap<String, Contract>,
    pub audit: AuditSection,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    WorkspaceWrite,
    ReadOnly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum OnAsk {
    #[default]
    Ask,
    Deny,
}

/// TOML reads `git.force-push = "deny"`, with no quotes around the id, as a table.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a verdict must be \"allow\", \"ask\" or \"deny\"")]
pub enum Override {
    Verdict(#[serde(with = "Given")] Verdict),
    Dotted(BTreeMap<String, Override>),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Verdict"))]
#[serde(remote = "Verdict", rename_all = "lowercase")]
enum Given {
    Allow,
    Ask,
    Deny,
}

impl Override {
    /// Each rule id below `key`, with its verdict.
    pub fn flattened(self, key: String) -> Vec<(String, Verdict)> {
        match self {
            Self::Verdict(verdict) => [(key, verdict)].into(),
            Self::Dotted(inner) => {
                inner.into_iter().flat_map(|(rest, inner)| inner.flattened([&key, ".", &rest].concat())).collect()
            }
        }
    }
}

/// Classes of paths, as gitignore-style globs.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct PathsSection {
    /// May be changed and read, as the workspace may.
    pub writable: Option<Vec<Glob>>,
    /// May be read.
    pub readable: Option<Vec<Glob>>,
    /// Reading is denied, and changing asks.
    pub secret: Vec<Glob>,
    /// Changing is denied.
    pub protected: Vec<Glob>,
    /// Changing asks.
    pub review: Vec<Glob>,
}

/// Limits on reading, for file servers.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct FilesSection {
    /// The only folders and files that may be read.
    pub allow: Option<Vec<Glob>>,
    /// Deny a read whose path starts with / or ~.
    pub refuse_absolute: bool,
    /// Deny a read whose path holds a .. component.
    pub refuse_parent: bool,
    /// Deny a read whose path holds a name that starts with a dot.
    pub refuse_hidden: bool,
    /// The largest file that read_text returns. The default is 128000.
    pub max_bytes: Option<u64>,
    /// The most lines that read_text returns.
    pub max_lines: Option<u64>,
}

/// Hosts, such as example.com, *.example.com, localhost:3000 or registry:npm.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NetworkSection {
    /// May be fetched from. Sending data still asks.
    pub allow: Option<Vec<HostPattern>>,
    /// Any connection is denied.
    pub deny: Vec<HostPattern>,
    /// Deny every host that allow does not list.
    pub strict: bool,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RuleSection {
    /// A program, with any subcommands, flags and operands that it must have.
    pub command: String,
    #[serde(with = "Given")]
    #[cfg_attr(test, schemars(with = "Given"))]
    pub verdict: Verdict,
    /// What the person and the model are told.
    pub message: Option<String>,
    /// Command lines that the rule must match.
    #[serde(default, rename = "match")]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub matches: Vec<Spanned<String>>,
    /// Command lines that it must not match.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub not_match: Vec<Spanned<String>>,
}

/// The audit log.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AuditSection {
    /// The log's file: absolute, under ~/, or relative to the workspace.
    pub path: Option<String>,
    /// Record what this policy would decide, but do not enforce it.
    #[cfg_attr(test, schemars(with = "bool"))]
    pub log_only: Option<Spanned<bool>>,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_current() {
        let settings = schemars::generate::SchemaSettings::draft07();
        let schema = settings.into_generator().into_root_schema_for::<super::Document>();
        crate::generated::assert_current("policy.schema.json", &format!("{:#}\n", schema.as_value()));
    }
}
