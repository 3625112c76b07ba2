//! `loadwall hook`.

use std::process::ExitCode;

use crate::Error;

#[derive(clap::Args)]
pub struct Hook {}

impl Hook {
    pub fn run(self) -> Result<ExitCode, Error> {
        Err("this command is not built yet".into())
    }
}
