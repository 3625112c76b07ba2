//! `loadwall allow`.

use std::process::ExitCode;

use crate::Error;

#[derive(clap::Args)]
pub struct Allow {}

impl Allow {
    pub fn run(self) -> Result<ExitCode, Error> {
        Err("this command is not built yet".into())
    }
}
