//! The settings of each host that switch hooks off or weaken its sandbox.

use std::{fs, path::Path};

use loadwall::hook::Host;
use serde_json::Value;
use toml_edit::Item;

use super::Report;
use crate::init::{Place, codex, files, settings::Settings};

pub const CLAUDE_MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

pub fn check(host: Host, all: &[Settings], place: &Place, report: &mut Report) {
    match host {
        Host::Claude => check_claude(all, place, report),
        Host::Codex => check_codex(place, report),
        Host::Gemini => check_gemini(all, report),
        Host::Copilot => {
            let folder = host.user_folder(&place.home);
            // These two may hold comments, as Gemini's settings may.
            let general = ["config.json", "settings.json"].map(|name| Settings::read(Host::Gemini, &folder.join(name)));
            check_switch(&general.into_iter().flatten().collect::<Vec<_>>(), "disableAllHooks", true, report);
            for settings in all.iter().filter(|it| has_own_hook(it)) {
                check_switch(std::slice::from_ref(settings), "disableAllHooks", true, report);
            }
        }
    }
}

/// The value of a dotted key in the last file that sets it, and that file.
fn in_force<'s>(all: &'s [Settings], key: &str) -> Option<(Value, &'s Path)> {
    let pointer = format!("/{}", key.replace('.', "/"));
    all.iter().rev().find_map(|settings| Some((settings.value().pointer(&pointer)?.clone(), settings.path.as_path())))
}

fn has_own_hook(settings: &Settings) -> bool {
    settings.handlers().iter().any(|handler| handler.own_words().is_some())
}

fn check_switch(all: &[Settings], key: &str, off: bool, report: &mut Report) {
    if let Some((_, file)) = in_force(all, key).filter(|(value, _)| *value == off) {
        report.problem(format!("`{key}` is {off}, so the hook does not run."), format!("remove it from {file:?}."));
    }
}

fn check_claude(all: &[Settings], place: &Place, report: &mut Report) {
    check_switch(all, "disableAllHooks", true, report);
    if let Some(managed) = all.last().filter(|it| it.path == Path::new(CLAUDE_MANAGED) && !has_own_hook(it)) {
        check_switch(std::slice::from_ref(managed), "allowManagedHooksOnly", true, report);
    }
    if let Some((_, file)) = in_force(all, "sandbox.enabled").filter(|(value, _)| *value == true) {
        for (key, wanted, risk) in [
            ("sandbox.failIfUnavailable", true, "if the sandbox cannot start, commands run without it."),
            ("sandbox.allowUnsandboxedCommands", false, "the model can ask to run a command outside the sandbox."),
        ] {
            let set = in_force(all, key);
            if set.as_ref().is_none_or(|(value, _)| *value != wanted) {
                report.problem(risk, format!("set `{key}` to {wanted} in {:?}.", set.map_or(file, |(_, file)| file)));
            }
        }
        for settings in all {
            let excluded = &settings.value()["sandbox"]["excludedCommands"];
            if excluded.as_array().is_some_and(|commands| !commands.is_empty()) {
                let fix = format!("remove `sandbox.excludedCommands` from {:?}.", settings.path);
                report.problem(format!("{excluded} run outside the sandbox."), fix);
            }
        }
    }
    let Some((mode, file)) = in_force(all, "permissions.defaultMode") else { return };
    let limited = subagents_with_a_mode(place);
    if mode == "bypassPermissions" || ((mode == "acceptEdits" || mode == "auto") && !limited.is_empty()) {
        let whose = if limited.is_empty() { "any subagent".into() } else { limited.join(", ") };
        report.problem(
            format!("the parent's permission mode {mode} overrides the `permissionMode` of {whose}."),
            format!("remove `permissions.defaultMode` from {file:?}, or limit subagents by their `tools`."),
        );
    }
}

fn subagents_with_a_mode(place: &Place) -> Vec<String> {
    let folders = [Some(Host::Claude.user_folder(&place.home)), place.project.as_ref().map(|it| it.join(".claude"))];
    let entries = folders.iter().flatten().filter_map(|folder| fs::read_dir(folder.join("agents")).ok()).flatten();
    let has_mode =
        |file: &Path| files::read(file).is_ok_and(|it| it.lines().any(|it| it.starts_with("permissionMode:")));
    let limited = entries.flatten().map(|entry| entry.path()).filter(|file| has_mode(file));
    let mut names: Vec<_> = limited.map(|file| format!("the subagent {file:?}")).collect();
    names.sort();
    names
}

fn check_codex(place: &Place, report: &mut Report) {
    let project_file = place.project.as_ref().map(|project| project.join(".codex/config.toml"));
    for file in [codex::config_file(place)].into_iter().chain(project_file) {
        let config = match files::read(&file).and_then(|text| files::parse_toml(&file, &text)) {
            Ok(config) => config,
            Err(error) => return report.problem(error, "mend the file."),
        };
        for name in ["hooks", "codex_hooks"] {
            if codex::lookup(&config, &["features", name]).and_then(Item::as_bool) == Some(false) {
                let what = format!("`features.{name}` is false, so the hook does not run.");
                report.problem(what, format!("remove it from {file:?}."));
            }
        }
        if config.get("sandbox_mode").and_then(Item::as_str) == Some("danger-full-access") {
            report.problem(
                "with `danger-full-access` there is no sandbox, and no hook sees what is typed into a running program.",
                format!("set `sandbox_mode` to \"workspace-write\" in {file:?}."),
            );
        }
    }
}

fn check_gemini(all: &[Settings], report: &mut Report) {
    check_switch(all, "hooksConfig.enabled", false, report);
    let own = all.iter().flat_map(Settings::handlers).filter(|handler| handler.own_words().is_some());
    let names: Vec<_> = own.map(|it| it.value()).map(|it| it.get("name").unwrap_or(&it["command"]).clone()).collect();
    for settings in all {
        if settings.value()["hooksConfig"]["disabled"]
            .as_array()
            .is_some_and(|it| it.iter().any(|it| names.contains(it)))
        {
            report.problem(
                "the hook is disabled.",
                format!("take it out of `hooksConfig.disabled` in {:?}.", settings.path),
            );
        }
    }
}
