//! Offers to loosen the project's policy, so that the first day is not a wall of prompts.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
    process::Command,
};

use loadwall::{Guard, Origin, Policy, Source, Trust, Verdict, layers};
use toml_edit::{Array, Value, value};

use super::{
    Place,
    files::{self, Change},
    say,
};
use crate::{Error, harmless, policy::describe};

/// Each registry, with the files that show that a project uses it.
const REGISTRIES: [(&str, &[&str]); 10] = [
    ("registry:npm", &["package.json"]),
    ("registry:pypi", &["pyproject.toml", "requirements.txt", "setup.py", "Pipfile"]),
    ("registry:crates", &["Cargo.toml"]),
    ("registry:go", &["go.mod"]),
    ("registry:rubygems", &["Gemfile"]),
    ("registry:maven", &["pom.xml", "build.gradle", "build.gradle.kts"]),
    ("registry:packagist", &["composer.json"]),
    ("registry:hex", &["mix.exs"]),
    ("registry:pub", &["pubspec.yaml"]),
    ("registry:swift", &["Package.swift"]),
];

#[derive(clap::Args)]
#[command(next_help_heading = "The project's loadwall.toml (with none of these, a terminal is asked)")]
pub struct Offers {
    /// Let the project's tests, builds and scripts run without asking
    #[arg(long)]
    trust_project: bool,
    /// Allow fetching from the project's git remotes
    #[arg(long)]
    allow_remote: bool,
    /// Allow fetching from the package registries that the project uses
    #[arg(long)]
    allow_registries: bool,
}

/// The policy with the offers that the person took.
pub struct Accepted {
    pub change: Change,
    source: Source,
    guard: Guard,
}

impl Accepted {
    pub fn pin(&self) -> Result<(), Error> {
        let settings = self.guard.settings();
        layers::trust(&self.source, &settings.workspace, &settings.home)?;
        say(&format!("Trusted {} until it changes.", self.source.name))
    }
}

impl Offers {
    fn is_given(&self) -> bool {
        self.trust_project || self.allow_remote || self.allow_registries
    }

    fn asks(&self) -> bool {
        !self.is_given() && io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    pub fn reminder(&self, place: &Place) -> Option<String> {
        let has_no_policy = !place.project.as_ref()?.join(layers::PROJECT_FILE).exists();
        let line = "For fewer prompts in this project, add --trust-project, --allow-remote or --allow-registries.";
        (has_no_policy && !self.is_given() && !self.asks()).then(|| line.into())
    }

    pub fn settle(&self, place: &Place, is_dry_run: bool) -> Result<Option<Accepted>, Error> {
        let asks = self.asks() && !is_dry_run;
        let project = match &place.project {
            Some(project) if asks || self.is_given() => project,
            None if self.is_given() => {
                return Err("there is no project here: run this in one, or give --workspace".into());
            }
            _ => return Ok(None),
        };
        let guard = Guard::builder().workspace(project).home(&place.home).build()?;
        let agrees = |flag: bool, question: String| if asks { confirm(&question) } else { Ok(flag) };

        let question = format!("Let the tests, builds and scripts in {} run without asking?", project.display());
        let trusts = guard.settings().trust != Trust::Trusted && agrees(self.trust_project, question)?;
        let mut hosts = Vec::new();
        for (flag, kind, mut names) in [
            (self.allow_remote, "git remotes", remotes(project)),
            (self.allow_registries, "registries", registries(project)),
        ] {
            if flag && names.is_empty() {
                say(&format!("Found no {kind} in {}.", project.display()))?;
            }
            names.retain(|name| guard.policy().host_verdict(name) != Verdict::Allow);
            if !names.is_empty() && agrees(flag, format!("Allow fetching from its {kind} ({})?", names.join(", ")))? {
                hosts.extend(names);
            }
        }
        if (!trusts && hosts.is_empty()) || !may_pin(&guard, trusts, &hosts, asks)? {
            return Ok(None);
        }

        let path = project.join(layers::PROJECT_FILE);
        let original = files::read(&path)?;
        let known = guard.policy().sources().find(|it| matches!(it.origin, Origin::Project | Origin::TrustedProject));
        if known.map_or("", Source::toml) != original.strip_prefix(files::BYTE_ORDER_MARK).unwrap_or(&original) {
            return Err(format!("{path:?} changed meanwhile; try again").into());
        }
        let text = loosened(&path, if known.is_some() { &original } else { "version = 1\n" }, trusts, &hosts)?;
        let source = Source::new(Origin::TrustedProject, path.to_string_lossy(), text.clone());
        Policy::default().with(source.clone())?;
        let mut summary: Vec<_> = trusts.then(|| "trust the project".to_owned()).into_iter().collect();
        summary.extend((!hosts.is_empty()).then(|| format!("allow fetching from {}", hosts.join(", "))));
        Ok(Some(Accepted { change: Change::text(&path, Some(text), summary.join("; ")), source, guard }))
    }
}

/// Trusting the file puts all of it in force, and it may have come with a clone.
fn may_pin(guard: &Guard, trusts: bool, hosts: &[String], asks: bool) -> Result<bool, Error> {
    let is_taken = |entry: &Value| hosts.iter().any(|host| entry.as_str() == Some(host));
    let is_offered = |list: Value| list.as_array().is_some_and(|list| list.iter().all(is_taken));
    let mut waiting = guard.policy().settings();
    waiting.retain(|setting| match setting.key.as_str() {
        _ if !setting.is_ignored => false,
        "trust" => !trusts,
        "network.allow" => !setting.value.parse().is_ok_and(is_offered),
        _ => true,
    });
    let Some(first) = waiting.first() else { return Ok(true) };
    let keys: String = waiting.iter().map(|setting| format!("\n  {}", describe(setting))).collect();
    let warning = format!("{} is not trusted yet, and would also put these in force:{keys}", first.file);
    if asks {
        say(&warning)?;
        return confirm("Trust all of it?");
    }
    Err(format!("{warning}\nRun `loadwall trust` if you agree, or take them out, then try again. Nothing was changed.")
        .into())
}

fn loosened(path: &Path, original: &str, trusts: bool, hosts: &[String]) -> Result<String, Error> {
    let mut policy = files::parse_toml(path, original)?;
    if let Some(level) = policy.get_mut("trust").and_then(|item| item.as_value_mut()).filter(|_| trusts) {
        let comments = level.decor().clone();
        *level = "trusted".into();
        *level.decor_mut() = comments;
    } else if trusts {
        policy.insert("trust", value("trusted"));
    }
    if !hosts.is_empty() {
        let list = files::table(policy.as_table_mut(), "network")?.entry("allow").or_insert(value(Array::new()));
        let list = list.as_array_mut().ok_or("`network.allow` is not a list")?;
        let new: Vec<_> = hosts.iter().filter(|host| !list.iter().any(|it| it.as_str() == Some(host))).collect();
        new.into_iter().for_each(|host| list.push(host));
    }
    Ok(files::print_toml(&policy, original))
}

/// The remotes' names, not their hosts: a forge's host would admit everyone else's repositories too.
fn remotes(project: &Path) -> Vec<String> {
    let listed = Command::new("git").arg("-C").arg(project).arg("remote").output().map(|output| output.stdout);
    let is_plain = |name: &&str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    let listed = String::from_utf8(listed.unwrap_or_default()).unwrap_or_default();
    let mut names: Vec<_> =
        listed.lines().filter(is_plain).filter(|name| *name != "localhost").map(String::from).collect();
    if !listed.is_empty() && !names.iter().any(|name| name == "remote") {
        // What a finding calls the remote of a command that names none.
        names.push("remote".into());
    }
    names
}

fn registries(project: &Path) -> Vec<String> {
    let used = REGISTRIES.iter().filter(|(_, files)| files.iter().any(|file| project.join(file).exists()));
    used.map(|(name, _)| (*name).into()).collect()
}

fn confirm(question: &str) -> Result<bool, Error> {
    write!(io::stdout(), "{} [y/N] ", harmless::line(question))?;
    io::stdout().flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
