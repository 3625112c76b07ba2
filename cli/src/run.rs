//! `loadwall run`.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use loadwall::{
    Command, Decision,
    approval::{Answer, Callback, Request},
    sandbox::{Outcome, RunError, RunOptions},
};
use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM},
    flag,
};

use crate::{Error, explain::explain, harmless, setting::Setting};

/// As with `timeout` and `env`, so that they stand apart from the command's own.
const TIMED_OUT: u8 = 124;
const UNAVAILABLE: u8 = 125;
const REFUSED: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Check a command as sandboxed, then run it under bubblewrap
#[derive(clap::Args)]
#[command(after_help = "Exit status: the command's own, or 124 out of time, 125 the sandbox failed, 126 refused, \
    127 no such program.")]
pub struct Run {
    /// The program and its arguments
    #[arg(value_name = "WORD", required = true, trailing_var_arg = true)]
    words: Vec<String>,
    /// Kill the command after this long, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    setting: Setting,
}

impl Run {
    pub fn run(self) -> Result<ExitCode, Error> {
        let text = self.words.join(" ");
        let status = match self.contain(&text) {
            Ok(outcome) => report(&outcome, &text),
            Err(error) => {
                let status = match error.downcast_ref() {
                    Some(RunError::NoProgram(_)) => NOT_FOUND,
                    Some(RunError::Afterwards { outcome, .. }) => {
                        report(outcome, &text);
                        UNAVAILABLE
                    }
                    _ => UNAVAILABLE,
                };
                say(&error.to_string());
                status
            }
        };
        Ok(ExitCode::from(status))
    }

    fn contain(self, text: &str) -> Result<Outcome, Error> {
        let guard = self.setting.guard()?;
        if !self.setting.names_workspace() && Path::new(&guard.settings().home).starts_with(&guard.settings().workspace)
        {
            return Err("the current folder holds your home folder; run this in a project, or give --workspace".into());
        }
        // Signals go to the command, so that we live to look the workspace over. At a prompt they end us as usual.
        let (signal, is_asking) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
        for number in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            flag::register_conditional_default(number, is_asking.clone())?;
            flag::register_usize(number, signal.clone(), number.unsigned_abs() as usize)?;
        }
        let here = || std::env::current_dir().ok().filter(|here| here.starts_with(&guard.settings().workspace));
        let cwd =
            self.setting.cwd.clone().or_else(|| {
                here()?.into_os_string().into_string().ok().filter(|here| *here != guard.settings().workspace)
            });
        let timeout = self.timeout.map(|timeout| timeout.as_secs_f64());
        let options = RunOptions { cwd, timeout, signal: Some(signal), ..RunOptions::default() };
        let terminal = File::options().read(true).write(true).open("/dev/tty").ok();
        let approver = terminal.map(|terminal| {
            move |request: &Request<'_>| {
                is_asking.store(true, Ordering::Relaxed);
                let answer = ask(&terminal, request, text);
                is_asking.store(false, Ordering::Relaxed);
                Ok(answer?)
            }
        });
        let approver = approver.as_ref().map(|approver| approver as Callback<'_, Answer>);
        Ok(guard.run(Command::Argv(self.words), &options, approver, None)?)
    }
}

fn ask(terminal: &File, request: &Request<'_>, text: &str) -> io::Result<Answer> {
    let mut screen = anstream::AutoStream::auto(terminal.try_clone()?);
    write!(screen, "{}", reasons(&request.decision, text))?;
    for mark in &request.untrusted {
        writeln!(screen, "The agent has read untrusted content from {}.", harmless::line(&mark.source))?;
    }
    write!(screen, "Run it in the sandbox? [y/N] ")?;
    let mut line = String::new();
    BufReader::new(terminal).read_line(&mut line)?;
    Ok(Answer::from(matches!(line.trim().to_ascii_lowercase().as_str(), "y" | "yes")).by("the person at the terminal"))
}

/// The explanation without the grant, which is of no use at a prompt.
fn reasons(decision: &Decision, text: &str) -> String {
    let mut decision = decision.clone();
    decision.grant = None;
    explain(&decision, text)
}

/// Says what the command's own output does not show, and returns the exit status.
fn report(outcome: &Outcome, text: &str) -> u8 {
    let Some(status) = outcome.status else {
        let _ = anstream::stderr().write_all(reasons(&outcome.decision, text).as_bytes());
        say("the command did not run");
        if let Some(token) = &outcome.decision.grant {
            say(&format!("to let it run once, a person can type: loadwall allow {token}"));
        }
        return REFUSED;
    };
    for path in &outcome.new_protected {
        say(&format!("look at the new protected or ask-first path {path}"));
    }
    for host in &outcome.refused_hosts {
        say(&format!("the network was not open to {host}"));
    }
    if outcome.timed_out {
        say("the command ran out of time and was killed");
        return TIMED_OUT;
    }
    u8::try_from(status).unwrap_or(UNAVAILABLE)
}

fn say(message: &str) {
    // With standard error gone, the status is all that is left to report with.
    let _ = writeln!(io::stderr(), "loadwall: {}", harmless::line(message));
}
