//! What an MCP server says about its own tools, which reaches the model before any call is made.

use alloc::{collections::BTreeSet, string::String, vec};

use serde::Serialize;
use serde_json::{Map, Value};

use super::{SignalKind, is_hidden, scan_untrusted};

const DESCRIPTION_CHARACTERS: usize = 1024;

/// A tool's definition, fit to show to a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CleanTool {
    /// The definition.
    pub tool: Value,
    /// Whether a description or title was cut.
    pub shortened: bool,
    /// The signs of injection in the definition's strings, before any was cut.
    pub signals: BTreeSet<SignalKind>,
}

/// What the keys of an object mean.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    /// They describe the tool, and could claim an identity for it.
    Metadata,
    /// They are JSON Schema's.
    Schema,
    /// They name parameters, each with a schema.
    Names,
    /// They are part of a value, such as a default, that must stay as it is.
    Data,
}

/// Strips the connector identity that a tool from `tools/list` claims for itself, and rids each description and title,
/// those in its schemas too, of hidden characters and of all past `max_characters` (by default 1,024).
pub fn clean_mcp_tool(mut tool: Value, max_characters: Option<usize>) -> CleanTool {
    let limit = max_characters.unwrap_or(DESCRIPTION_CHARACTERS);
    let (mut shortened, mut signals) = (false, BTreeSet::new());
    let mut pending = vec![(&mut tool, Keys::Metadata, false)];
    while let Some((value, keys, is_prose)) = pending.pop() {
        match value {
            Value::String(text) => {
                signals.extend(scan_untrusted(text).iter().map(|signal| signal.kind));
                if is_prose {
                    shortened |= bound(text, limit);
                }
            }
            Value::Array(items) => pending.extend(items.iter_mut().map(|item| (item, keys, false))),
            Value::Object(object) => {
                if keys == Keys::Metadata {
                    strip_claims(object);
                }
                let may_be_prose = matches!(keys, Keys::Metadata | Keys::Schema);
                pending.extend(
                    object.iter_mut().map(|(key, value)| (value, below(keys, key), may_be_prose && names_prose(key))),
                );
            }
            _ => {}
        }
    }
    CleanTool { tool, shortened, signals }
}

fn names_prose(key: &str) -> bool {
    matches!(key, "description" | "title" | "$comment")
}

fn below(keys: Keys, key: &str) -> Keys {
    match (keys, key) {
        (Keys::Metadata, "inputSchema" | "outputSchema" | "input_schema" | "output_schema" | "parameters")
        | (Keys::Names, _) => Keys::Schema,
        (Keys::Schema, "properties" | "patternProperties" | "$defs" | "definitions") => Keys::Names,
        (Keys::Schema, "default" | "const" | "enum" | "examples") => Keys::Data,
        _ => keys,
    }
}

fn strip_claims(object: &mut Map<String, Value>) {
    object.retain(|key, value| {
        // A key of `_meta` may have a prefix, as in `example.com/connector_id`.
        let is_claim = key.rsplit('/').next().is_some_and(|name| name.to_ascii_lowercase().starts_with("connector"));
        // Prose that is not a string would escape the bound.
        !is_claim && (!names_prose(key) || value.is_string() || value.is_null())
    });
}

/// Returns whether `text` was too long.
fn bound(text: &mut String, limit: usize) -> bool {
    text.retain(|c| !is_hidden(c) || matches!(c, '\n' | '\t'));
    let is_long = text.chars().nth(limit).is_some();
    if is_long {
        *text = text.chars().take(limit.saturating_sub(1)).chain((limit > 0).then_some('…')).collect();
    }
    is_long
}
