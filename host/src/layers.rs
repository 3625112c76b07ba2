//! Finds the policy files of a workspace, and keeps the user's trust in a project's own.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use rustix::{
    fs::{Mode, OFlags},
    io::Errno,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Origin, Policy, SetupError, Source};

/// The name of a project's policy, in the workspace's root.
pub const PROJECT_FILE: &str = "loadwall.toml";
/// The user's policy, in the home folder. No variable moves it, since a project's settings can set variables.
pub const USER_FILE: &str = ".config/loadwall/policy.toml";
/// The administrator's policy.
pub const MANAGED_FILE: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/Loadwall/policy.toml"
} else {
    "/etc/loadwall/policy.toml"
};
const MAX_KIB: u64 = 4096;
/// Anyone can write a project's file, and every hook call reads it.
const MAX_PROJECT_KIB: u64 = 256;
const PIN_VERSION: u32 = 1;

/// The content of a project's policy that the user has trusted.
#[derive(PartialEq, Serialize, Deserialize)]
struct Pin {
    version: u32,
    file: String,
    sha256: String,
}

impl Pin {
    fn of(source: &Source) -> Self {
        Self { version: PIN_VERSION, file: source.name.clone(), sha256: source.digest() }
    }

    fn path(home: &str, workspace: &str) -> PathBuf {
        Path::new(home).join(format!(".local/state/loadwall/trusted/{:x}.json", Sha256::digest(workspace)))
    }
}

/// The managed, user and project layers, where they exist.
pub(crate) fn discover(workspace: &str, home: &str) -> Result<Vec<Source>, SetupError> {
    let managed = read_if_there(Origin::Managed, Path::new(MANAGED_FILE))?;
    let user = read_if_there(Origin::User, &Path::new(home).join(USER_FILE))?;
    let mut project = read_if_there(Origin::Project, &Path::new(workspace).join(PROJECT_FILE))?;
    if let Some(project) = &mut project {
        // A pin that cannot be read trusts nothing.
        let pin = fs::read(Pin::path(home, workspace)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        if pin == Some(Pin::of(project)) {
            project.origin = Origin::TrustedProject;
        }
    }
    Ok([managed, user, project].into_iter().flatten().collect())
}

fn read_if_there(origin: Origin, path: &Path) -> Result<Option<Source>, SetupError> {
    match read(origin, path) {
        // A link that leads nowhere stood for a policy, which must not vanish unnoticed.
        Err(SetupError::PolicyFile { cause, .. })
            if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) && !path.is_symlink() =>
        {
            Ok(None)
        }
        source => source.map(Some),
    }
}

pub(crate) fn read(origin: Origin, path: &Path) -> Result<Source, SetupError> {
    let source = read_text(origin, path).and_then(|text| {
        // The file that a link leads to is the one to protect. A pipe has none.
        let name = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        Ok(Source::new(origin, name.to_string_lossy(), text))
    });
    source.map_err(|cause| SetupError::PolicyFile { path: path.into(), cause })
}

fn read_text(origin: Origin, path: &Path) -> io::Result<String> {
    // A cloned link could have errors quote a secret, and a FIFO would hang the hook, which hosts take for a pass.
    let wary = if origin == Origin::Project { OFlags::NOFOLLOW | OFlags::NONBLOCK } else { OFlags::empty() };
    let file = match rustix::fs::open(path, OFlags::RDONLY | OFlags::CLOEXEC | wary, Mode::empty()) {
        Err(Errno::LOOP) if origin == Origin::Project => Err(io::Error::other("it is a link; make it a plain file")),
        file => Ok(File::from(file?)),
    }?;
    let mut bytes = Vec::with_capacity(4096);
    let limit = if origin == Origin::Project { MAX_PROJECT_KIB } else { MAX_KIB };
    if file.take(limit * 1024 + 1).read_to_end(&mut bytes)? as u64 > limit * 1024 {
        return Err(io::Error::other(format!("it is past the limit of {limit} KiB")));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8; save it in that encoding"))
}

/// Lets a project's policy loosen as well as tighten, for as long as its file holds the text of `project`.
///
/// Take `project` from [`Policy::sources`], so that what is trusted is what the person was shown.
pub fn trust(project: &Source, workspace: &str, home: &str) -> io::Result<()> {
    Policy::default().with(project.clone()).map_err(io::Error::other)?;
    let path = Pin::path(home, workspace);
    let folder = path.parent().unwrap_or(&path);
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec(&Pin::of(project))?)?;
    file.persist(&path)?;
    Ok(())
}

/// Takes that trust back, and returns whether there was any.
pub fn distrust(workspace: &str, home: &str) -> io::Result<bool> {
    match fs::remove_file(Pin::path(home, workspace)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true),
    }
}
