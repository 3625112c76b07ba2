//! `loadwall grants`.

use std::{
    io::{self, Write},
    process::ExitCode,
    time::{Duration, SystemTime},
};

use loadwall::approval::Grant;

use crate::{Error, allow_closed_pipe, harmless, setting::Setting};

/// List or revoke the stored grants of a workspace
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Grants {
    #[command(subcommand)]
    task: Option<Task>,
    #[command(flatten)]
    list: List,
}

#[derive(clap::Subcommand)]
enum Task {
    /// List the grants in force, which is also the default
    List(List),
    /// End grants
    Revoke(Revoke),
}

#[derive(clap::Args)]
struct List {
    /// Include the grants of other workspaces
    #[arg(long)]
    all: bool,
    /// Print each grant as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setting: Setting,
}

#[derive(clap::Args)]
struct Revoke {
    /// A grant's token, or six or more of the first digits of its id
    #[arg(value_name = "ID", required_unless_present = "all", conflicts_with = "all")]
    ids: Vec<String>,
    /// End every grant of the workspace
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    setting: Setting,
}

impl Grants {
    pub fn run(self) -> Result<ExitCode, Error> {
        match self.task.unwrap_or(Task::List(self.list)) {
            Task::List(list) => list.run(),
            Task::Revoke(revoke) => revoke.run(),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

impl List {
    fn run(self) -> Result<(), Error> {
        let guard = self.setting.guard()?;
        let grants = if self.all { guard.grants_everywhere() } else { guard.grants() }?;
        let output = &mut io::stdout().lock();
        allow_closed_pipe(if self.json {
            grants.iter().try_for_each(|grant| harmless::write_json_line(output, grant))
        } else if grants.is_empty() {
            writeln!(output, "No grants.")
        } else {
            write!(output, "{}", grants.iter().map(describe).collect::<Vec<_>>().join("\n"))
        })
    }
}

impl Revoke {
    fn run(self) -> Result<(), Error> {
        let guard = self.setting.guard()?;
        let ids = if self.all { guard.grants()?.into_iter().map(|grant| grant.id).collect() } else { self.ids };
        // One failure must not leave the later grants standing.
        let outcomes: Vec<_> = ids.iter().map(|id| guard.revoke(id)).collect();
        let mut revoked = outcomes.iter().flatten();
        allow_closed_pipe(revoked.try_for_each(|grant| writeln!(io::stdout(), "Revoked {}.", short_id(grant))))?;
        outcomes.into_iter().find_map(Result::err).map_or(Ok(()), |error| Err(error.into()))
    }
}

fn short_id(grant: &Grant) -> &str {
    grant.id.get(..12).unwrap_or(&grant.id)
}

/// A grant in a few lines, for a person.
pub fn describe(grant: &Grant) -> String {
    let end = grant.expires.map(|millis| SystemTime::UNIX_EPOCH + Duration::from_millis(millis));
    // Later times have no RFC 3339 form.
    let end = end.filter(|end| *end < SystemTime::UNIX_EPOCH + Duration::from_secs(253_402_300_800));
    let rows = [
        (if grant.once { "action" } else { "target" }, grant.summary.clone()),
        ("rules", Some(grant.rules.join(", "))),
        ("effects", (!grant.effects.is_empty()).then(|| grant.effects.join(", "))),
        ("workspace", Some(grant.workspace.clone().unwrap_or_else(|| "not this one".into()))),
        ("until", end.map(|end| humantime::format_rfc3339_seconds(end).to_string())),
        ("by", grant.by.clone()),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some(format!("  {name:<10}{}\n", harmless::line(&value?))));
    format!("{} {}\n{}", short_id(grant), if grant.once { "once" } else { "standing" }, rows.collect::<String>())
}
