//! Where and how an action would run, as flags or as the `context` of a batch line.

use std::path::PathBuf;

use loadwall::{Guard, GuardBuilder, SetupError, Trust};
use serde::Deserialize;

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Context")]
#[serde(deny_unknown_fields, expecting = "a context object")]
pub struct Setting {
    /// The project's root folder [default: the current folder]
    #[arg(long, value_name = "FOLDER")]
    workspace: Option<PathBuf>,
    /// The user's home folder [default: $HOME]
    #[arg(long, value_name = "FOLDER")]
    home: Option<PathBuf>,
    /// The working folder, absolute or relative to the workspace [default: the workspace]
    #[arg(long, value_name = "FOLDER")]
    pub cwd: Option<String>,
    /// How far the project's code is trusted: untrusted, standard or trusted [default: the policy's]
    #[arg(long, value_name = "LEVEL")]
    trust: Option<Trust>,
    /// Take it that the action will run in a sandbox
    #[arg(long, num_args = 0, default_missing_value = "true")]
    sandboxed: Option<bool>,
    /// A policy file to apply after the managed, user and project ones
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    policy: Option<PathBuf>,
}

impl Setting {
    /// Overrides in `builder` whatever is given here.
    pub fn apply(&self, builder: GuardBuilder) -> GuardBuilder {
        builder
            .maybe(self.workspace.as_ref(), GuardBuilder::workspace)
            .maybe(self.home.as_ref(), GuardBuilder::home)
            .maybe(self.trust, GuardBuilder::trust)
            .maybe(self.sandboxed, GuardBuilder::sandboxed)
            .maybe(self.policy.as_ref(), GuardBuilder::policy)
    }

    /// The guard that the flags describe.
    pub fn guard(&self) -> Result<Guard, SetupError> {
        self.apply(Guard::builder()).build()
    }
}
