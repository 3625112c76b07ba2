//! Codex skips, without a word, any hook whose digest is not in its `config.toml`.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use loadwall::{contract::sha256, hook::Host};
use serde_json::json;
use toml_edit::{DocumentMut, Item, value};

use super::{
    Place,
    files::{self, Change},
    settings::{Handler, Settings},
};
use crate::Error;

pub const UNTRUSTED_PROJECT: &str = "Codex ignores this project's hooks until you trust the project";

pub fn config_file(place: &Place) -> PathBuf {
    Host::Codex.user_folder(&place.home).join("config.toml")
}

pub fn config(place: &Place) -> Result<DocumentMut, Error> {
    let path = config_file(place);
    files::parse_toml(&path, &files::read(&path)?)
}

pub fn lookup<'c>(config: &'c DocumentMut, keys: &[&str]) -> Option<&'c Item> {
    keys.iter().try_fold(config.as_item(), |item, key| item.get(key))
}

pub fn trusts_project(config: &DocumentMut, project: &Path) -> bool {
    lookup(config, &["projects", &project.to_string_lossy(), "trust_level"]).and_then(Item::as_str) == Some("trusted")
}

pub fn how_to_trust(place: &Place, project: &Path) -> String {
    let (project, file) = (toml_edit::Key::new(project.to_string_lossy()), config_file(place));
    format!(
        "start `codex` in it and agree, or put `trust_level = \"trusted\"` under `[projects.{project}]` in {file:?}."
    )
}

pub fn trusts(config: &DocumentMut, file: &Path, handler: &Handler) -> bool {
    let state = |field| lookup(config, &["hooks", "state", &key(file, handler), field]);
    state("trusted_hash").and_then(Item::as_str) == Some(&digest(handler))
        && state("enabled").and_then(Item::as_bool) != Some(false)
}

/// Trusts Loadwall's handlers in `after`. Trust goes by position, so that of any other handler moves with it.
pub fn record_trust(place: &Place, before: &Settings, after: &Settings) -> Result<Option<Change>, Error> {
    let split = |settings: &Settings| -> (Vec<_>, Vec<_>) {
        settings.handlers().into_iter().partition(|handler| handler.own_words().is_some())
    };
    let ((own_before, others_before), (own, others)) = (split(before), split(after));
    let keys = |handlers: &[Handler]| -> Vec<_> { handlers.iter().map(|handler| key(&after.path, handler)).collect() };
    let moves = keys(&others_before).into_iter().zip(keys(&others)).filter(|(old, new)| old != new);

    let (path, mut config) = (config_file(place), config(place)?);
    let unchanged = config.to_string();
    let state = files::table(config.as_table_mut(), "hooks").and_then(|hooks| files::table(hooks, "state"));
    let state = state.map_err(|error| format!("in {path:?}, {error}"))?;
    for stale in keys(&own_before).iter().filter(|key| !keys(&own).contains(key)) {
        state.remove(stale);
    }
    let moved: Vec<_> = moves.filter_map(|(old, new)| Some((new, state.remove(&old)?))).collect();
    for (key, entry) in moved {
        state.insert(&key, entry);
    }
    for handler in &own {
        let (entry, digest) = (files::table(state, &key(&after.path, handler))?, digest(handler));
        entry.remove("enabled");
        if entry.get("trusted_hash").and_then(Item::as_str) != Some(&digest) {
            entry.insert("trusted_hash", value(digest));
        }
    }
    if state.is_empty() && own_before.is_empty() || config.to_string() == unchanged {
        return Ok(None);
    }
    let summary = if own.is_empty() { "forget the trust in the hook" } else { "trust the hook" };
    Ok(Some(Change::text(&path, Some(files::print_toml(&config, &files::read(&path)?)), summary.into())))
}

fn key(file: &Path, handler: &Handler) -> String {
    // Codex resolves the links in `CODEX_HOME`, and none in its default.
    let moved = env::var_os("CODEX_HOME").filter(|folder| file.parent() == Some(Path::new(folder)));
    let file = moved.and_then(|it| fs::canonicalize(it).ok()).map_or(file.into(), |folder| folder.join("hooks.json"));
    let (group, member) = handler.position;
    format!("{}:{}:{group}:{member}", file.display(), snake_case(&handler.event))
}

/// The SHA-256 of the handler with its defaults, its matcher and its event, as compact JSON with sorted keys.
fn digest(handler: &Handler) -> String {
    let mut fields = json!({"async": false, "timeout": 600});
    for (key, value) in handler.value().as_object().into_iter().flatten() {
        fields[key] = value.clone();
    }
    let mut identity = json!({"event_name": snake_case(&handler.event), "hooks": [fields]});
    if let Some(matcher) = &handler.matcher {
        identity["matcher"] = matcher.as_str().into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", sha256(identity.to_string()))
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
