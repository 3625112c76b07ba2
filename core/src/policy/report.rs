//! What is in force, and where each part comes from.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use serde::Serialize;
use toml::{Table, Value};

use super::{Authority, Origin, Policy};

/// One key of one layer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// Who wrote the layer.
    pub origin: Origin,
    /// The layer's file, or another name for it.
    pub file: String,
    /// Such as `network.allow`.
    pub key: String,
    /// In TOML.
    pub value: String,
    /// Whether it would loosen the policy, from a layer that may not.
    pub is_ignored: bool,
}

impl Policy {
    /// Every key that a layer sets.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::new();
        for layer in &self.layers {
            let mut add = |key: String, value: &Value| {
                let is_ignored = layer.authority == Authority::Tightens && loosens(&key, value);
                let (origin, file) = (layer.source.origin, layer.source.name.clone());
                settings.push(Setting { origin, file, key, value: value.to_string(), is_ignored });
            };
            for (key, value) in &layer.source.toml().parse::<Table>().unwrap_or_default() {
                match value {
                    Value::Table(section) => {
                        section.iter().for_each(|(name, value)| add(format!("{key}.{name}"), value))
                    }
                    Value::Array(rules) => rules.iter().for_each(|rule| add(key.clone(), rule)),
                    _ if key == "version" => {}
                    _ => add(key.clone(), value),
                }
            }
        }
        settings
    }
}

fn loosens(key: &str, value: &Value) -> bool {
    match key.split_once('.').unwrap_or((key, "")) {
        ("trust", _) => value.as_str() == Some("trusted"),
        ("rule", _) => value.get("verdict").and_then(Value::as_str) == Some("allow"),
        ("verdicts", id) => match value {
            Value::Table(dotted) => dotted.iter().any(|(rest, value)| loosens(&format!("{key}.{rest}"), value)),
            _ => {
                crate::rules::Rule::named(id).is_some_and(|rule| value.as_str() < Some(rule.wording().verdict.as_str()))
            }
        },
        ("programs" | "audit", _) => true,
        other => matches!(
            other,
            ("paths", "writable" | "readable")
                | ("network", "allow")
                | ("tools", "allow" | "map")
                | ("sql", "functions")
        ),
    }
}
