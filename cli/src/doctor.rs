//! `loadwall doctor`.

mod hosts;
mod probe;

use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use loadwall::{Guard, hook::Host};

use crate::{
    Error, hook,
    init::{
        Place, PlaceFlags, Scope, codex, registration, say,
        settings::{Handler, Settings},
    },
};

/// Probe each installed hook, and report set-ups that look guarded but are not
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if there is no problem, 1 if there is, 3 for an error.")]
pub struct Doctor {
    /// claude, codex, gemini or copilot [default: each one that has settings here]
    host: Option<Host>,
    #[command(flatten)]
    place: PlaceFlags,
}

#[derive(Default)]
struct Report {
    subject: &'static str,
    lines: Vec<String>,
    has_problem: bool,
}

impl Report {
    fn add(&mut self, kind: &str, text: impl Display) {
        let line = format!("{kind:7} {}: {text}", self.subject);
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    fn problem(&mut self, what: impl Display, fix: impl Display) {
        self.has_problem = true;
        self.add("problem", format!("{what}\n        fix: {fix}"));
    }
}

impl Doctor {
    pub fn run(self) -> Result<ExitCode, Error> {
        let place = self.place.find()?;
        let mut report = Report { subject: "policy", ..Report::default() };
        let has_contracts = check_policy(&place, &mut report);
        let is_used = |host: &Host| {
            host.user_folder(&place.home).exists() || settings_files(*host, &place).iter().any(|file| file.exists())
        };
        let hosts = self.host.map_or_else(|| Host::ALL.into_iter().filter(is_used).collect(), |host| vec![host]);
        if hosts.is_empty() {
            report.subject = "agents";
            report.problem("no hook is installed.", "run `loadwall init HOST` for claude, codex, gemini or copilot.");
        }
        for host in hosts {
            report.subject = host.as_str();
            check_host(host, &place, has_contracts, &mut report);
        }
        say(&report.lines.join("\n"))?;
        Ok(if report.has_problem { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// Returns whether the policy has contracts.
fn check_policy(place: &Place, report: &mut Report) -> bool {
    let guard =
        match Guard::builder().home(&place.home).workspace(place.project.as_ref().unwrap_or(&place.home)).build() {
            Ok(guard) => guard,
            Err(error) => {
                report.problem(error, "mend the file. Until then every call is blocked.");
                return false;
            }
        };
    if guard.policy().is_log_only() {
        report.problem("it is only tried out, so calls are logged and not stopped.", "remove `audit.log_only`.");
    }
    let settings = guard.policy().settings();
    if let Some(waiting) = settings.iter().find(|setting| setting.is_ignored) {
        report.add("note", format!("what {} permits is ignored until you run `loadwall trust`.", waiting.file));
    }
    settings.iter().any(|setting| setting.key.starts_with("contracts"))
}

/// The files that may hold hooks, those that override others last.
fn settings_files(host: Host, place: &Place) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        [Scope::User, Scope::Project].iter().filter_map(|it| registration::file(host, *it, place)).collect();
    match host {
        Host::Claude => {
            files.extend(place.project.iter().map(|project| project.join(".claude/settings.local.json")));
            files.push(hosts::CLAUDE_MANAGED.into());
        }
        Host::Copilot => {
            let folders = files.iter().filter_map(|file| fs::read_dir(file.parent()?).ok());
            files = folders.flatten().flatten().map(|entry| entry.path()).collect();
            files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
            files.sort();
        }
        Host::Codex | Host::Gemini => {}
    }
    files
}

fn check_host(host: Host, place: &Place, has_contracts: bool, report: &mut Report) {
    let mut all = Vec::new();
    for file in settings_files(host, place) {
        match Settings::read(host, &file) {
            Ok(settings) if settings.has_fatal_mark() => {
                report.problem(format!("{file:?} starts with a byte-order mark."), "save it without one.");
            }
            Ok(settings) => all.push(settings),
            Err(error) => report.problem(error, "mend the file. Until then no hook in it runs."),
        }
    }
    for (index, (event, _)) in registration::events(host).iter().enumerate() {
        let is_gate = index == 0;
        let handlers = all.iter().flat_map(|settings| settings.handlers().into_iter().map(move |it| (settings, it)));
        let own: Vec<_> =
            handlers.filter(|(_, it)| it.event.eq_ignore_ascii_case(event) && it.own_words().is_some()).collect();
        if own.is_empty() && (is_gate || has_contracts) {
            let loss = if is_gate { "no call is checked" } else { "contracts are not enforced there" };
            let what = format!("the hook is missing: nothing at {event} runs `loadwall hook` directly, so {loss}.");
            report.problem(what, format!("run `loadwall init {host}`."));
        }
        for (settings, handler) in own.iter().filter(|_| is_gate || has_contracts) {
            let is_in_project = !settings.path.starts_with(host.user_folder(&place.home))
                && place.project.as_ref().is_some_and(|project| settings.path.starts_with(project));
            let fix = format!("run `loadwall init {host}{}`.", if is_in_project { " --scope project" } else { "" });
            if host == Host::Codex {
                check_codex_trust(place, &settings.path, handler, is_in_project, &fix, report);
            }
            if is_gate {
                check_gate(settings, handler, place, &fix, report);
            }
        }
    }
    hosts::check(host, &all, place, report);
}

fn check_codex_trust(
    place: &Place,
    file: &Path,
    handler: &Handler,
    is_in_project: bool,
    fix: &str,
    report: &mut Report,
) {
    let config = codex::config(place).unwrap_or_default();
    if !codex::trusts(&config, file, handler) {
        report.problem(
            format!("the {} hook in {file:?} is untrusted or disabled, so Codex skips it.", handler.event),
            fix,
        );
    }
    if let Some(project) = place.project.as_ref().filter(|it| is_in_project && !codex::trusts_project(&config, it)) {
        report.problem(format!("{}.", codex::UNTRUSTED_PROJECT), codex::how_to_trust(place, project));
    }
}

fn check_gate(settings: &Settings, handler: &Handler, place: &Place, fix: &str, report: &mut Report) {
    let (host, fields) = (settings.host, handler.value());
    let (timeout, units) = registration::timeout_key(host);
    let is_hasty =
        fields[timeout].as_f64().is_some_and(|limit| limit / f64::from(units) <= hook::DEADLINE.as_secs_f64());
    let is_open = fields["onFailure"] != "block" || !registration::can_fail_closed(host);
    let faults = [
        (!handler.matches_every_tool() || !fields["if"].is_null(), "is limited to some tools, so others go unchecked"),
        (fields["async"] == true, "runs in the background, so it cannot block"),
        (
            is_open && registration::can_fail_closed(host),
            "lacks `\"onFailure\": \"block\"`, so a crash lets a call through",
        ),
        (is_open && is_hasty, "has so short a time-out that a slow check lets a call through"),
    ];
    let subject = format!("the hook in {:?}", settings.path);
    for (_, fault) in faults.iter().filter(|(is_there, _)| *is_there) {
        report.problem(format!("{subject} {fault}."), fix);
    }
    match probe::run(host, &handler.own_words().unwrap_or_default(), place) {
        Ok(()) => report.add("ok", format!("{subject} blocked the probe.")),
        Err(probe::Fault::Program(fault)) => report.problem(format!("{subject} {fault}"), fix),
        Err(probe::Fault::Answer(fault)) => {
            report.problem(format!("{subject} {fault}"), format!("check its flags and the policy, or {fix}"));
        }
    }
    if !registration::can_fail_closed(host) {
        report.add("note", "it has no fail-closed option, so a hook that is killed or times out lets a call through.");
    }
}
