//! A guard's settings, and their defaults for every interface.

use std::{
    env, fs, io,
    path::{self, Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Guard, Origin, Policy, PolicyError, Source, Trust, layers};

/// Linux follows this many links in one path.
const MAX_LINKS: u32 = 40;

/// What a [`Guard`] was set up with, after defaults and link resolution. `Guard::try_from` makes the same guard again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The project's root folder.
    pub workspace: String,
    /// The user's home folder.
    pub home: String,
    /// The folder that `TMPDIR` named.
    pub temp_dir: Option<String>,
    /// Where the agent's host keeps its own scratch and output files.
    #[serde(default)]
    pub host_folders: Vec<String>,
    /// How far the project's code is trusted.
    pub trust: Trust,
    /// The caller's word that actions will run contained.
    pub sandboxed: bool,
    /// Whether checks look at the real files.
    pub filesystem: bool,
    /// The layers of policy.
    #[serde(default)]
    pub layers: Vec<Source>,
}

/// Why a [`Guard`] could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// Neither the caller nor the environment names a home folder.
    #[error("cannot tell the home folder: set HOME, or name it with the home option")]
    NoHome,
    /// A folder's path cannot be used.
    #[error("cannot use {path:?} as the {role}: {cause}")]
    Folder {
        /// What the folder is for.
        role: &'static str,
        /// The path as given.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// A policy file cannot be read.
    #[error("cannot read the policy {path:?}: {cause}")]
    PolicyFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// A policy has a fault.
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

#[derive(Clone, Debug)]
enum GivenPolicy {
    File(PathBuf),
    Text(String),
    Value(serde_json::Value),
}

/// Sets up a [`Guard`]. A folder may be relative to the current one, and need not exist.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GuardBuilder {
    workspace: Option<PathBuf>,
    home: Option<PathBuf>,
    trust: Option<Trust>,
    sandboxed: Option<bool>,
    filesystem: Option<bool>,
    policy: Option<GivenPolicy>,
    host_folders: Vec<PathBuf>,
}

impl GuardBuilder {
    /// The project's root folder, which may start with `~/`. The default is the current folder.
    pub fn workspace(self, folder: impl Into<PathBuf>) -> Self {
        Self { workspace: Some(folder.into()), ..self }
    }

    /// The user's home folder. The default comes from the environment.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        Self { home: Some(folder.into()), ..self }
    }

    /// How far the project's code is trusted. The default is the policy's, or else [`Trust::Standard`].
    pub fn trust(self, trust: Trust) -> Self {
        Self { trust: Some(trust), ..self }
    }

    /// The caller's word that actions will run contained. The default is false.
    pub fn sandboxed(self, sandboxed: bool) -> Self {
        Self { sandboxed: Some(sandboxed), ..self }
    }

    /// Whether checks look at the real files, as they do by default. If not, paths are judged as written, and
    /// neither `TMPDIR` nor the managed, user and project policies count, so a verdict is the same on every machine.
    pub fn filesystem(self, filesystem: bool) -> Self {
        Self { filesystem: Some(filesystem), ..self }
    }

    /// A policy file to apply after the managed, user and project ones. It may start with `~/`.
    pub fn policy(self, file: impl Into<PathBuf>) -> Self {
        Self { policy: Some(GivenPolicy::File(file.into())), ..self }
    }

    /// [`policy`](Self::policy), given as TOML.
    pub fn policy_text(self, toml: impl Into<String>) -> Self {
        Self { policy: Some(GivenPolicy::Text(toml.into())), ..self }
    }

    /// [`policy`](Self::policy), given as a value with the same keys.
    pub fn policy_value(self, policy: serde_json::Value) -> Self {
        Self { policy: Some(GivenPolicy::Value(policy)), ..self }
    }

    /// Adds a folder in which the agent's host keeps its own scratch or output files. It may start with `~/`. It counts
    /// as a temporary folder, so secrets and protected paths inside it stay so.
    pub fn host_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.host_folders.push(folder.into());
        self
    }

    /// Calls `set` if there is a value: `builder.maybe(options.home, GuardBuilder::home)`.
    pub fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    /// Fills in the defaults, resolves the folders and loads the policy.
    pub fn build(self) -> Result<Guard, SetupError> {
        self.build_beside(None)
    }

    /// [`build`](Self::build), for a variation of the builder that made `other`, whose policy is not loaded again.
    #[doc(hidden)]
    pub fn build_beside(self, other: Option<&Guard>) -> Result<Guard, SetupError> {
        let filesystem = self.filesystem.unwrap_or(true);
        let folder = |role, path: PathBuf| {
            plain_path(&path, filesystem).map_err(|cause| SetupError::Folder { role, path, cause })
        };
        let home = folder("home folder", self.home.or_else(env::home_dir).ok_or(SetupError::NoHome)?)?;
        let expanded = |path: PathBuf| path.strip_prefix("~").map(|rest| Path::new(&home).join(rest)).unwrap_or(path);
        let workspace = folder("workspace", expanded(self.workspace.unwrap_or_else(|| ".".into())))?;

        let host_folders = self.host_folders.into_iter().map(|path| folder("host's folder", expanded(path)));
        let host_folders = host_folders.collect::<Result<_, _>>()?;

        let mut layers = if filesystem { layers::discover(&workspace, &home)? } else { Vec::new() };
        let shared = other.and_then(|other| other.settings().layers.last()).filter(|it| it.origin == Origin::Caller);
        layers.extend(match self.policy {
            Some(GivenPolicy::File(path)) => Some(match shared {
                Some(source) => source.clone(),
                None => layers::read(Origin::Caller, &expanded(path))?,
            }),
            Some(GivenPolicy::Text(toml)) => Some(Source::new(Origin::Caller, "policy", toml)),
            Some(GivenPolicy::Value(value)) => Some(Source::from_value(Origin::Caller, &value)?),
            None => None,
        });
        let policy = match other.filter(|other| other.settings().layers == layers) {
            Some(other) => other.policy().clone(),
            None => Policy::from_layers(&layers)?,
        };
        let (trust, sandboxed) = (policy.trust(self.trust), self.sandboxed.unwrap_or_default());
        let temp_dir = filesystem.then(temp_dir).flatten();
        Ok(Guard::from_parts(
            Settings { workspace, home, temp_dir, host_folders, trust, sandboxed, filesystem, layers },
            policy,
        ))
    }
}

/// An unusable `TMPDIR` is left out, which only makes verdicts stricter.
fn temp_dir() -> Option<String> {
    let path = PathBuf::from(env::var_os("TMPDIR")?);
    path.is_absolute().then(|| plain_path(&path, true).ok())?
}

/// `path` as absolute text with no `.` or `..`, and with no links if `follow_links`.
pub(crate) fn plain_path(path: &Path, follow_links: bool) -> io::Result<String> {
    let plain = walk(&path::absolute(path)?, follow_links, &mut 0)?;
    match plain.into_os_string().into_string() {
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => Err(io::Error::other("the path must be valid Unicode with no NUL")),
    }
}

/// Unlike `fs::canonicalize`, this also works where the folder, or a link's target, does not exist yet.
fn walk(path: &Path, follow_links: bool, links_followed: &mut u32) -> io::Result<PathBuf> {
    let mut walked = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            walked.pop();
            continue;
        }
        walked.push(component);
        if follow_links && let Ok(target) = fs::read_link(&walked) {
            *links_followed += 1;
            if *links_followed > MAX_LINKS {
                return Err(rustix::io::Errno::LOOP.into());
            }
            walked.pop();
            walked = walk(&walked.join(target), follow_links, links_followed)?;
        }
    }
    Ok(walked)
}
