//! `loadwall allow`.

use std::{
    env,
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use loadwall::{Action, Guard, approval::Lifetime};

use crate::{Error, allow_closed_pipe, explain::explain, grants::describe, harmless, setting::Setting};

/// Grant what an agent asked for: one action once, or a rule and a target for a time
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("subject").required(true).args(["token", "command", "rule"]),
    after_help = "At a terminal it shows the grant and asks first. Exit status: 0 granted, 1 declined, 3 error."
)]
pub struct Allow {
    /// The token that an ask carried. It permits that exact action once, within a day
    token: Option<String>,
    /// Permit this exact command line once, as a shell action and not as a tool call
    #[arg(long, value_name = "LINE")]
    command: Option<String>,
    /// The rule of a standing grant, such as network.fetch
    #[arg(long, value_name = "ID", requires_all = ["target", "duration"])]
    rule: Option<String>,
    /// Its target, such as a host or a path, in full
    #[arg(long, requires = "rule", allow_hyphen_values = true)]
    target: Option<String>,
    /// How long it stands, such as 30m, 1h or 7d
    #[arg(long = "for", value_name = "TIME", requires = "rule", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// Show what a token or a command would grant, and stop
    #[arg(long, conflicts_with = "rule")]
    dry_run: bool,
    #[command(flatten)]
    setting: Setting,
}

impl Allow {
    pub fn run(self) -> Result<ExitCode, Error> {
        let guard = self.setting.guard()?;
        let person = env::var("USER").unwrap_or_else(|_| "the person at the terminal".into());
        if let (Some(rule), Some(target), Some(duration)) = (&self.rule, &self.target, self.duration) {
            let grant = guard.grant(rule, target, Lifetime::Seconds(duration.as_secs()), Some(&person))?;
            show(&format!("{}Granted.\n", describe(&grant)))?;
            return Ok(ExitCode::SUCCESS);
        }
        let token = match &self.command {
            Some(command) => self.token_for(&guard, command)?,
            None => self.token.clone().unwrap_or_default(),
        };
        let grant = guard.describe_token(&token)?;
        show(&describe(&grant))?;
        if grant.summary.is_none() && self.command.is_none() {
            show("No waiting request has this token, so only its rules can be shown. Be sure where it came from.\n")?;
        }
        if self.dry_run {
            return Ok(ExitCode::SUCCESS);
        }
        if !self.yes && io::stdin().is_terminal() && !confirm()? {
            show("Nothing granted.\n")?;
            return Ok(ExitCode::FAILURE);
        }
        guard.grant_once(&token, Some(&person))?;
        show("Granted.\n")?;
        Ok(ExitCode::SUCCESS)
    }

    fn token_for(&self, guard: &Guard, command: &str) -> Result<String, Error> {
        let decision = guard.check_in(&Action::shell(command), self.setting.working_folder().as_deref());
        show(&format!("{}\n\n", harmless::lines(command)))?;
        show(&format!("{}\n", explain(&decision, command)))?;
        let verdict = decision.verdict;
        decision.grant.ok_or_else(|| format!("the verdict is {verdict}, and a grant settles only an ask").into())
    }
}

fn show(text: &str) -> Result<(), Error> {
    allow_closed_pipe(anstream::stdout().write_all(text.as_bytes()))
}

fn confirm() -> io::Result<bool> {
    write!(io::stderr(), "Grant this? [y/N] ")?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(matches!(line.trim().to_ascii_lowercase().as_str(), "y" | "yes"))
}
