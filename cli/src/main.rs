//! The `loadwall` command.

#![forbid(unsafe_code)]

mod batch;
mod check;
mod explain;
mod harmless;
mod setting;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};

/// Statuses 0 to 2 are verdicts, so clap's own 2 for a usage error will not do.
const ERROR_STATUS: u8 = 3;

/// Decides whether an AI agent's tool call may run: allow, ask or deny.
#[derive(Parser)]
#[command(name = "loadwall", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    Check(check::Check),
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Setup(#[from] loadwall::SetupError),
    #[error("input or output failed: {0}")]
    Io(#[from] io::Error),
}

fn main() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(Arguments { task: Task::Check(check) }) => check.run(),
        Err(usage) if usage.use_stderr() => return fail(usage.to_string().trim_end()),
        Err(help) => allow_closed_pipe(help.print()).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| fail(&format!("error: {error}")))
}

fn fail(message: &str) -> ExitCode {
    // With standard error gone too, the status is all that is left to report with.
    let _ = writeln!(io::stderr(), "{}", harmless::lines(message));
    ExitCode::from(ERROR_STATUS)
}

/// A reader that stops early, such as `head`, is no fault of ours.
fn allow_closed_pipe(outcome: io::Result<()>) -> Result<(), Error> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
