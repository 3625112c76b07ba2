//! A host's JSON settings, read as the host reads them and edited in place.

use std::path::{Path, PathBuf};

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstObject, CstRootNode},
};
use loadwall::hook::Host;
use serde_json::{Value, json};

use super::files::{self, BYTE_ORDER_MARK, Change};
use crate::Error;

pub struct Settings {
    pub host: Host,
    pub path: PathBuf,
    has_mark: bool,
    original: Value,
    root: CstRootNode,
}

/// One command that a host runs at an event.
pub struct Handler {
    pub event: String,
    /// The position of its group in the event's list, and its own in the group.
    pub position: (usize, usize),
    pub matcher: Option<String>,
    pub node: CstObject,
}

impl Settings {
    pub fn read(host: Host, path: &Path) -> Result<Self, Error> {
        let text = files::read(path)?;
        let (has_mark, text) = text.strip_prefix(BYTE_ORDER_MARK).map_or((false, text.as_str()), |rest| (true, rest));
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let options = ParseOptions {
            allow_comments: host == Host::Gemini,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let root = CstRootNode::parse(text, &options)
            .map_err(|error| format!("{path:?} is not JSON that {host} can read: {error}"))?;
        let original =
            root.to_serde_value().filter(Value::is_object).ok_or(format!("{path:?} is not a JSON object"))?;
        let settings = Self { host, path: path.into(), has_mark, original, root };
        // An edit would go to the first of two such keys, and the host would read the second.
        for object in [Some(settings.object()), settings.object().object_value("hooks")].into_iter().flatten() {
            let names: Vec<_> = object.properties().iter().filter_map(|it| it.decoded_name()).collect();
            if let Some((_, name)) = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name)) {
                return Err(format!("{path:?} has the key {name:?} twice").into());
            }
        }
        Ok(settings)
    }

    pub fn object(&self) -> CstObject {
        self.root.object_value_or_set()
    }

    pub fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    /// Whether a byte-order mark keeps the host from reading the file.
    pub fn has_fatal_mark(&self) -> bool {
        self.has_mark && self.host != Host::Claude
    }

    pub fn handlers(&self) -> Vec<Handler> {
        let objects = |list: Option<CstArray>| {
            let items = list.map(|list| list.elements()).unwrap_or_default();
            items.into_iter().enumerate().filter_map(|(at, item)| Some((at, item.as_object()?)))
        };
        let mut handlers = Vec::new();
        for entry in self.object().object_value("hooks").map(|hooks| hooks.properties()).unwrap_or_default() {
            let event = entry.decoded_name().unwrap_or_default();
            for (outer, group) in objects(entry.array_value()) {
                let matcher = group.to_serde_value().and_then(|group| Some(group["matcher"].as_str()?.to_owned()));
                // Copilot lists its handlers with no groups around them.
                let members = match group.array_value("hooks") {
                    None if self.host == Host::Copilot => vec![(0, group)],
                    members => objects(members).collect(),
                };
                for (inner, node) in members {
                    handlers.push(Handler {
                        event: event.clone(),
                        position: (outer, inner),
                        matcher: matcher.clone(),
                        node,
                    });
                }
            }
        }
        handlers
    }

    /// The edits so far, if they matter.
    pub fn change(&self, mut summary: String) -> Option<Change> {
        let value = self.value();
        if value == self.original && !self.has_fatal_mark() {
            return None;
        }
        if self.has_fatal_mark() {
            summary += &format!("\n  and drop the byte-order mark, which {} cannot read", self.host);
        }
        let mark = if self.has_mark && !self.has_fatal_mark() { BYTE_ORDER_MARK } else { "" };
        let is_left_over = self.host == Host::Copilot && value == json!({"version": 1}) && !self.path.is_symlink();
        Some(Change::text(&self.path, (!is_left_over).then(|| format!("{mark}{}", self.root)), summary))
    }
}

impl Handler {
    pub fn value(&self) -> Value {
        self.node.to_serde_value().unwrap_or_default()
    }

    pub fn matches_every_tool(&self) -> bool {
        matches!(self.matcher.as_deref(), None | Some("" | "*" | ".*"))
    }

    /// The program and its arguments, if it runs `loadwall hook` and nothing else.
    pub fn own_words(&self) -> Option<Vec<String>> {
        let value = self.value();
        let command = value["command"].as_str().or(value["bash"].as_str())?;
        let words: Vec<String> = match value["args"].as_array() {
            Some(arguments) => {
                [command].into_iter().chain(arguments.iter().filter_map(Value::as_str)).map(Into::into).collect()
            }
            None => shell_words::split(command).ok()?,
        };
        let [program, task, rest @ ..] = words.as_slice() else { return None };
        let is_alone = !rest.iter().any(|word| word.contains([';', '&', '|', '<', '>', '`']));
        (Path::new(program).ends_with("loadwall") && task == "hook" && is_alone).then_some(words)
    }
}
