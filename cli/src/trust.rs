//! `loadwall trust`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use loadwall::{Origin, Settings, layers};

use crate::{Error, allow_closed_pipe, harmless, policy::describe, setting::Setting};

/// Let the project's loadwall.toml, as it is now, loosen the policy as well as tighten it
#[derive(clap::Args)]
pub struct Trust {
    /// Take the trust back
    #[arg(long)]
    remove: bool,
    #[command(flatten)]
    setting: Setting,
}

impl Trust {
    pub fn run(self) -> Result<ExitCode, Error> {
        let guard = self.setting.guard()?;
        let Settings { workspace, home, .. } = guard.settings();
        let project = guard.policy().sources().find(|it| matches!(it.origin, Origin::Project | Origin::TrustedProject));
        let report = match project {
            _ if self.remove => {
                let was_trusted = layers::distrust(workspace, home)?;
                format!("The policy of {workspace} {} trusted.", if was_trusted { "is no longer" } else { "was not" })
            }
            None => return Err(format!("there is no {} in {workspace}", layers::PROJECT_FILE).into()),
            Some(project) => {
                layers::trust(project, workspace, home)?;
                let loosened = guard.policy().settings().into_iter().filter(|setting| setting.is_ignored);
                let lines: String =
                    loosened.map(|setting| format!("\n  now in force: {}", describe(&setting))).collect();
                format!("Trusted {} until it changes. `loadwall trust --remove` takes this back.{lines}", project.name)
            }
        };
        allow_closed_pipe(writeln!(io::stdout(), "{}", harmless::lines(&report)))?;
        Ok(ExitCode::SUCCESS)
    }
}
