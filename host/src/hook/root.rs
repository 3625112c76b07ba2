//! Finds the project's root without following a folder that the model picked.

use std::{
    env,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use super::{Host, payload::Payload, transcript::Transcript, variable};
use crate::layers::PROJECT_FILE;

/// The workspace of a session that has no project. It is protected, so nothing is writable for being in it.
pub const NO_PROJECT: &str = ".local/state/loadwall/no-project";
const SYSTEM: [&str; 12] =
    ["/bin", "/boot", "/dev", "/etc", "/lib", "/opt", "/proc", "/sbin", "/sys", "/usr", "/var/lib", "/private/etc"];

/// Where the person started the session, by the host's own word.
pub fn session_folder(payload: &Payload) -> Option<PathBuf> {
    match payload.host {
        Host::Claude => variable("CLAUDE_PROJECT_DIR"),
        Host::Gemini => variable("GEMINI_PROJECT_DIR"),
        Host::Copilot => variable("COPILOT_PROJECT_DIR"),
        // Codex starts hooks there, also for a session that was resumed elsewhere or keeps no transcript. It shows
        // itself by the folder of helpers that it puts on the path.
        Host::Codex if env::var("PATH").is_ok_and(|path| path.contains("/codex-arg0")) => env::current_dir().ok(),
        Host::Codex => Transcript::of(payload)?.first_folder(),
    }
}

/// The root of the project in which a person works at `start`. Both paths are absolute and free of links.
///
/// It is the nearest repository with a policy file, or else the outermost folder with one, or else the nearest
/// repository, or else `start`. It is never `home` or a folder above that.
pub fn project_root(start: &Path, home: &Path) -> Option<PathBuf> {
    let with_policy = holding(PROJECT_FILE, start, home);
    let root = with_policy.iter().find(|folder| folder.join(".git").exists()).or(with_policy.last()).copied();
    let root = root.or_else(|| holding(".git", start, home).first().copied());
    root.or(Some(start).filter(|start| !home.starts_with(start))).map(Path::to_path_buf)
}

/// The root for a working folder that the model may have picked, or have made a repository of: the outermost.
pub fn around(cwd: &Path, home: &Path) -> Option<PathBuf> {
    let is_hidden = |rest: &Path| rest.to_string_lossy().starts_with('.');
    let could_be_project = match cwd.strip_prefix(home) {
        _ if home.starts_with(cwd) => false,
        Ok(rest) => !is_hidden(rest),
        Err(_) => !SYSTEM.iter().any(|folder| cwd.starts_with(folder)),
    };
    let root = [PROJECT_FILE, ".git"].into_iter().find_map(|name| holding(name, cwd, home).pop());
    root.or(could_be_project.then_some(cwd)).map(Path::to_path_buf)
}

/// The folders from `start` upwards that hold `name`, short of home and of shared folders such as `/tmp`.
fn holding<'p>(name: &str, start: &'p Path, home: &Path) -> Vec<&'p Path> {
    const STICKY: u32 = 0o1000;
    let is_shared = |folder: &Path| folder.metadata().is_ok_and(|status| status.permissions().mode() & STICKY != 0);
    let folders = start.ancestors().take_while(|folder| !home.starts_with(folder));
    folders.filter(|folder| folder.join(name).symlink_metadata().is_ok() && !is_shared(folder)).collect()
}
