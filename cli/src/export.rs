//! `loadwall export`.

use std::process::ExitCode;

use crate::Error;

#[derive(clap::Args)]
pub struct Export {}

impl Export {
    pub fn run(self) -> Result<ExitCode, Error> {
        Err("this command is not built yet".into())
    }
}
