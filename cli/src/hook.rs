//! `loadwall hook`.

use std::{
    io::{self, Read, Write},
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    process::{self, ExitCode},
    thread,
    time::Duration,
};

use loadwall::{
    GuardBuilder, Trust,
    hook::{self, Host, MAX_PAYLOAD_BYTES, Reply},
};

use crate::harmless;

/// Hosts let a call through when its hook times out, so the hook gives up first. The log's lock waits for less.
pub const DEADLINE: Duration = Duration::from_secs(8);

/// Answer a coding agent's hook call, given on standard input. `loadwall init` registers this
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 with the host's reply, or 2, which blocks the call, for any error.")]
pub struct Hook {
    /// claude, codex, gemini or copilot
    host: Host,
    /// The project's root folder [default: found from where the agent was started]
    #[arg(long, value_name = "FOLDER")]
    workspace: Option<PathBuf>,
    /// The user's home folder [default: $HOME]
    #[arg(long, value_name = "FOLDER")]
    home: Option<PathBuf>,
    /// How far the project's code is trusted: untrusted, standard or trusted [default: the policy's]
    #[arg(long, value_name = "LEVEL")]
    trust: Option<Trust>,
    /// Take it that the agent runs in a sandbox
    #[arg(long)]
    sandboxed: bool,
    /// A policy file to apply after the managed, user and project ones
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

impl Hook {
    pub fn run(self) -> ExitCode {
        let mut hook = hook::Hook::new(self.host);
        (hook.workspace, hook.home) = (self.workspace, self.home);
        let builder = hook.builder.sandboxed(self.sandboxed);
        hook.builder = builder.maybe(self.trust, GuardBuilder::trust).maybe(self.policy, GuardBuilder::policy);
        serve(&hook)
    }
}

pub fn serve(hook: &hook::Hook) -> ExitCode {
    match panic::catch_unwind(AssertUnwindSafe(|| exchange(hook))) {
        Ok(Ok(reply)) => finish(&reply),
        Ok(Err(error)) => block(&format!("input or output failed: {error}")),
        Err(_) => block("it failed inside"),
    }
    .into()
}

fn exchange(hook: &hook::Hook) -> io::Result<Reply> {
    thread::Builder::new().stack_size(64 << 10).spawn(|| {
        thread::sleep(DEADLINE);
        let cause = format!("no answer within {DEADLINE:?}. Its input did not end, or a file could not be read.");
        process::exit(block(&cause).into())
    })?;
    let mut payload = Vec::with_capacity(8 << 10);
    io::stdin().take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut payload)?;
    let reply = hook.answer(&payload);
    io::stdout().write_all(reply.stdout.as_bytes())?;
    io::stdout().flush().map(|()| reply)
}

/// Reports a failure, and returns the status that blocks the call.
pub fn block(cause: &str) -> u8 {
    finish(&Reply::failure(cause))
}

fn finish(reply: &Reply) -> u8 {
    // With standard error gone, the status is all that is left to report with.
    let _ = io::stderr().write_all(harmless::lines(&reply.stderr).as_bytes());
    reply.status
}
