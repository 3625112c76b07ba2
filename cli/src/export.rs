//! `loadwall export`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use loadwall::sandbox::Host;

use crate::{Error, allow_closed_pipe, harmless, setting::Setting};

/// Print the policy as settings for another sandbox, and on standard error what that one cannot express
#[derive(clap::Args)]
pub struct Export {
    /// claude, codex, codex-profile or srt
    host: Host,
    #[command(flatten)]
    setting: Setting,
}

impl Export {
    pub fn run(self) -> Result<ExitCode, Error> {
        let exported = self.setting.guard()?.export(self.host);
        allow_closed_pipe(io::stdout().write_all(exported.settings.as_bytes()))?;
        for gap in &exported.gaps {
            allow_closed_pipe(writeln!(io::stderr(), "not expressed: {}", harmless::line(gap)))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
