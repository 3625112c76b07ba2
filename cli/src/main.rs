//! The `loadwall` command.

#![forbid(unsafe_code)]

mod allow;
mod batch;
mod check;
mod doctor;
mod evidence;
mod explain;
mod export;
mod grants;
mod harmless;
mod hook;
mod init;
mod log;
mod policy;
mod review;
mod run;
mod setting;
mod trust;

use std::{
    env,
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
    Allow(allow::Allow),
    Evidence(evidence::Evidence),
    Export(export::Export),
    Grants(grants::Grants),
    Log(log::Log),
    Hook(hook::Hook),
    Init(init::Init),
    Doctor(doctor::Doctor),
    Policy(policy::Policy),
    Trust(trust::Trust),
    Review(review::Review),
    Run(run::Run),
}

impl Task {
    fn run(self) -> Result<ExitCode, Error> {
        match self {
            Self::Check(task) => task.run(),
            Self::Allow(task) => task.run(),
            Self::Evidence(task) => task.run(),
            Self::Export(task) => task.run(),
            Self::Grants(task) => task.run(),
            Self::Log(task) => task.run(),
            Self::Hook(task) => Ok(task.run()),
            Self::Init(task) => task.run(),
            Self::Doctor(task) => task.run(),
            Self::Policy(task) => task.run(),
            Self::Trust(task) => task.run(),
            Self::Review(task) => task.run(),
            Self::Run(task) => task.run(),
        }
    }
}

type Error = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    let words: Vec<_> = env::args_os().collect();
    // An agent runs this before every call, so it does not wait for the parser to be built.
    if let [_, task, host] = words.as_slice()
        && task == "hook"
        && let Some(host) = host.to_str().and_then(|name| name.parse().ok())
    {
        return hook::serve(&loadwall::hook::Hook::new(host));
    }
    let is_hook =
        words.iter().skip(1).find(|word| !word.as_encoded_bytes().starts_with(b"-")).is_some_and(|it| it == "hook");
    let outcome = match Arguments::try_parse_from(words) {
        Ok(Arguments { task }) => task.run(),
        Err(usage) if usage.use_stderr() && is_hook => return hook::block(usage.to_string().trim_end()).into(),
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
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("input or output failed: {error}").into())
        }
        _ => Ok(()),
    }
}
