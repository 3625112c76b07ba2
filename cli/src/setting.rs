//! Where and how an action would run, as flags or as the `context` of a batch line.

use std::{env, path::PathBuf};

use loadwall::{Guard, GuardBuilder, SetupError, Trust, hook::project_root, layers::PROJECT_FILE};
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
    /// In a subfolder of a project that has a policy, that project's root.
    fn project(&self) -> Option<PathBuf> {
        let here = env::current_dir().ok().filter(|_| self.workspace.is_none())?;
        let root = project_root(&here, &self.home.clone().or_else(env::home_dir)?)?;
        (root != here && root.join(PROJECT_FILE).exists()).then_some(root)
    }

    pub fn names_workspace(&self) -> bool {
        self.workspace.is_some()
    }

    /// `--cwd`, or else the current folder if the workspace was found above it.
    pub fn working_folder(&self) -> Option<String> {
        self.cwd.clone().or_else(|| self.project().and(env::current_dir().ok())?.into_os_string().into_string().ok())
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

    /// The builder that the flags describe.
    pub fn builder(&self, filesystem: bool) -> GuardBuilder {
        let project = filesystem.then(|| self.project()).flatten();
        self.apply(Guard::builder().filesystem(filesystem).maybe(project, GuardBuilder::workspace))
    }

    pub fn guard(&self) -> Result<Guard, SetupError> {
        self.builder(true).build()
    }
}
