//! Where each host looks for hooks, and the entries that Loadwall needs there.

use std::path::PathBuf;

use jsonc_parser::cst::{CstInputValue, CstObject};
use loadwall::hook::Host;

use super::{
    Place, Scope,
    settings::{Handler, Settings},
};
use crate::Error;

/// Well past the hook's own deadline.
const TIMEOUT_SECONDS: u32 = 30;

pub fn file(host: Host, scope: Scope, place: &Place) -> Option<PathBuf> {
    let folder = match (scope, host) {
        (Scope::User, _) => host.user_folder(&place.home),
        (Scope::Project, Host::Copilot) => place.project.as_ref()?.join(".github"),
        (Scope::Project, _) => place.project.as_ref()?.join(format!(".{host}")),
    };
    Some(folder.join(match host {
        Host::Claude | Host::Gemini => "settings.json",
        Host::Codex => "hooks.json",
        Host::Copilot => "hooks/loadwall.json",
    }))
}

/// Each event with its matcher. The first gates tool calls, and the others enforce contracts.
pub fn events(host: Host) -> &'static [(&'static str, Option<&'static str>)] {
    match host {
        Host::Claude => &[("PreToolUse", Some("*")), ("SubagentStop", None), ("PostToolUse", Some("Agent|Task"))],
        Host::Codex => &[("PreToolUse", None), ("SubagentStop", None)],
        Host::Gemini => &[("BeforeTool", Some(".*"))],
        Host::Copilot => &[("preToolUse", None), ("subagentStop", None)],
    }
}

/// The key of a handler's time-out, and its units in a second.
pub fn timeout_key(host: Host) -> (&'static str, u32) {
    match host {
        Host::Claude | Host::Codex => ("timeout", 1),
        Host::Gemini => ("timeout", 1000),
        Host::Copilot => ("timeoutSec", 1),
    }
}

pub fn can_fail_closed(host: Host) -> bool {
    matches!(host, Host::Claude | Host::Codex)
}

/// Registers `binary` for each event, or brings an earlier entry up to date. Returns a summary.
pub fn add(settings: &Settings, binary: &str) -> Result<String, Error> {
    let (host, root) = (settings.host, settings.object());
    let misshapen = |key: &str, shape: &str| format!("in {:?}, `{key}` is not {shape}", settings.path);
    if host == Host::Copilot && root.get("version").is_none() {
        root.append("version", 1.into());
    }
    let hooks = root.object_value_or_create("hooks").ok_or_else(|| misshapen("hooks", "an object"))?;
    // Hosts expand `$NAME` in their settings before a shell sees the quotes.
    let program = shell_words::quote(binary).replace('$', "$''");
    let flags = own_handlers(settings).iter().map(flags).find(|flags| !flags.is_empty()).unwrap_or_default();
    let command = format!("{program} hook {host}{flags}");

    for &(event, matcher) in events(host) {
        let list = hooks.array_value_or_create(event).ok_or_else(|| misshapen(event, "a list"))?;
        let mut earlier = own_handlers(settings);
        earlier.retain(|handler| handler.event == event);
        let kept = earlier.iter().position(|it| it.matches_every_tool() || it.matcher.as_deref() == matcher);
        let fields = fields(host, &command);
        match kept.map(|at| earlier.remove(at)) {
            Some(handler) => update(&handler.node, fields),
            None if host == Host::Copilot => drop(list.append(object(fields))),
            None => {
                let matcher = matcher.map(|matcher| ("matcher", matcher.into()));
                let handlers = ("hooks", CstInputValue::Array(vec![object(fields)]));
                list.append(object(matcher.into_iter().chain([handlers]).collect()));
            }
        }
        earlier.into_iter().for_each(take_out);
    }
    let names: Vec<_> = events(host).iter().map(|(event, _)| *event).collect();
    Ok(format!("at {}, run {command}", names.join(", ")))
}

pub fn remove(settings: &Settings) {
    own_handlers(settings).into_iter().for_each(take_out);
}

fn own_handlers(settings: &Settings) -> Vec<Handler> {
    settings.handlers().into_iter().filter(|handler| handler.own_words().is_some()).collect()
}

/// The flags that the person added to the command, as they wrote them.
fn flags(handler: &Handler) -> String {
    let value = handler.value();
    let command = match value["command"].as_str().or(value["bash"].as_str()) {
        Some(command) if value["args"].is_null() => command.into(),
        _ => shell_words::join(handler.own_words().unwrap_or_default()),
    };
    let rest = Host::ALL.iter().find_map(|host| command.split_once(&format!(" hook {host} --")));
    rest.map(|(_, rest)| format!(" --{rest}")).unwrap_or_default()
}

type Fields = Vec<(&'static str, CstInputValue)>;

fn fields(host: Host, command: &str) -> Fields {
    let (timeout, units) = timeout_key(host);
    let mut fields: Fields = vec![
        ("type", "command".into()),
        (if host == Host::Copilot { "bash" } else { "command" }, command.into()),
        (timeout, (TIMEOUT_SECONDS * units).into()),
    ];
    fields.extend(can_fail_closed(host).then(|| ("onFailure", "block".into())));
    fields
}

fn object(fields: Fields) -> CstInputValue {
    CstInputValue::Object(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn update(handler: &CstObject, fields: Fields) {
    for (key, value) in fields {
        match handler.get(key) {
            Some(entry) => entry.set_value(value),
            None => drop(handler.append(key, value)),
        }
    }
    ["args", "async", "if"].into_iter().filter_map(|key| handler.get(key)).for_each(|entry| entry.remove());
}

/// Removes a handler, and each group, list and table that held nothing else.
fn take_out(handler: Handler) {
    let holders: Vec<_> = handler.node.ancestors().collect();
    handler.node.remove();
    let mut is_in_empty_group = false;
    for holder in holders {
        if let Some(entry) = holder.as_object_prop() {
            let value = entry.value();
            if value.as_ref().is_some_and(|value| !value.children_exclude_trivia_and_tokens().is_empty()) {
                break;
            }
            is_in_empty_group =
                value.is_some_and(|it| it.as_array().is_some()) && entry.decoded_name().as_deref() == Some("hooks");
            entry.remove();
        } else if std::mem::take(&mut is_in_empty_group) {
            holder.remove();
        }
    }
}
