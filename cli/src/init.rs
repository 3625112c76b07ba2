//! `loadwall init`.

pub mod codex;
pub mod files;
mod offers;
pub mod registration;
pub mod settings;

use std::{
    env, fs,
    io::{self, Write},
    path::{self, PathBuf},
    process::ExitCode,
};

use loadwall::hook::{Host, project_root};

use crate::{Error, allow_closed_pipe, harmless};
use files::Change;
use offers::Offers;
use settings::Settings;

/// Out of the agent's reach, unlike `node_modules` and `.venv`.
const BINARY: &str = ".local/share/loadwall/bin/loadwall";

/// Register Loadwall's hook with a coding agent
#[derive(clap::Args)]
pub struct Init {
    /// claude, codex, gemini or copilot
    host: Host,
    /// Whose settings to change
    #[arg(long, value_enum, default_value = "user")]
    scope: Scope,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the hook out again
    #[arg(long, conflicts_with = "Offers")]
    remove: bool,
    #[command(flatten)]
    place: PlaceFlags,
    #[command(flatten)]
    offers: Offers,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Scope {
    /// Yours, for every project
    User,
    /// This project's
    Project,
}

#[derive(clap::Args)]
pub struct PlaceFlags {
    /// The project's root folder [default: found from the current folder]
    #[arg(long, value_name = "FOLDER")]
    workspace: Option<PathBuf>,
    /// The user's home folder [default: $HOME]
    #[arg(long, value_name = "FOLDER")]
    home: Option<PathBuf>,
}

pub struct Place {
    /// As the hosts spell it, with any links.
    pub home: PathBuf,
    pub project: Option<PathBuf>,
}

impl PlaceFlags {
    pub fn find(&self) -> Result<Place, Error> {
        let home = path::absolute(self.home.clone().or_else(env::home_dir).ok_or(loadwall::SetupError::NoHome)?)?;
        let real_home = fs::canonicalize(&home).unwrap_or_else(|_| home.clone());
        let project = match &self.workspace {
            Some(given) => Some(fs::canonicalize(given).map_err(|cause| format!("cannot use {given:?}: {cause}"))?),
            None => project_root(&env::current_dir()?, &real_home),
        };
        Ok(Place { home, project: project.filter(|project| !real_home.starts_with(project)) })
    }
}

impl Init {
    pub fn run(self) -> Result<ExitCode, Error> {
        let (host, place) = (self.host, self.place.find()?);
        let path = registration::file(host, self.scope, &place)
            .ok_or("this is the home folder, or above it: run this in a project, or give --workspace")?;
        let binary = place.home.join(BINARY);
        let before = Settings::read(host, &path)?;
        let after = Settings::read(host, &path)?;

        // Nothing is written until every file is known to be in order.
        let mut changes = Vec::new();
        let summary = if self.remove {
            registration::remove(&after);
            "take out the hook".into()
        } else {
            let own = env::current_exe().and_then(fs::read).map_err(|cause| format!("cannot read itself: {cause}"))?;
            changes.push(Change::program(&binary, own));
            registration::add(&after, binary.to_str().ok_or("the home folder's path must be valid Unicode")?)?
        };
        if host == Host::Codex {
            changes.extend(codex::record_trust(&place, &before, &after)?);
        }
        changes.extend(after.change(summary));
        let accepted = if self.remove { None } else { self.offers.settle(&place, self.dry_run)? };
        changes.extend(accepted.iter().map(|accepted| accepted.change.clone()));
        changes.retain(Change::is_needed);

        for change in &changes {
            if !self.dry_run {
                change.apply()?;
            }
            say(&change.describe(self.dry_run))?;
        }
        if let Some(accepted) = accepted.filter(|_| !self.dry_run) {
            accepted.pin()?;
        } else if changes.is_empty() {
            let state = if self.remove { "has no Loadwall hook" } else { "has the hook already" };
            say(&format!("Nothing to change: {} {state}.", path.display()))?;
        }
        if !self.remove {
            self.advice(&place)?.iter().try_for_each(|line| say(line))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn advice(&self, place: &Place) -> Result<Vec<String>, Error> {
        let mut lines = Vec::new();
        if let Some(project) = place.project.as_ref().filter(|_| self.scope == Scope::Project) {
            lines.push("The hook names a path in your home folder, so keep it out of version control.".into());
            if self.host == Host::Codex && !codex::trusts_project(&codex::config(place)?, project) {
                lines.push(format!("{}: {}", codex::UNTRUSTED_PROJECT, codex::how_to_trust(place, project)));
            }
        }
        lines.extend(self.offers.reminder(place));
        if !self.dry_run {
            lines.push(format!("Restart {}. `loadwall doctor` checks the set-up.", self.host));
        }
        Ok(lines)
    }
}

pub fn say(text: &str) -> Result<(), Error> {
    allow_closed_pipe(writeln!(io::stdout(), "{}", harmless::lines(text)))
}
