//! Where and how an action would run, as flags or as the `context` of a batch line.

use std::{
    env,
    path::{Path, PathBuf},
};

use loadwall::{Guard, GuardBuilder, SetupError, Trust, layers::PROJECT_FILE};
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
    /// In a subfolder of a project that has a policy, takes that project for the workspace.
    pub fn in_project(self) -> Self {
        let here = env::current_dir().ok().filter(|_| self.workspace.is_none());
        let home = self.home.clone().or_else(env::home_dir).unwrap_or_default();
        let folders = here.iter().flat_map(|here| here.ancestors()).take_while(|folder| !home.starts_with(folder));
        let root = folders.map(Path::to_owned).filter(|folder| folder.join(PROJECT_FILE).exists()).last();
        let Some((root, here)) = root.zip(here).filter(|(root, here)| root != here) else { return self };
        let cwd = here.join(self.cwd.as_deref().unwrap_or(".")).to_str().map(Into::into);
        Self { workspace: cwd.is_some().then_some(root), cwd, ..self }
    }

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
