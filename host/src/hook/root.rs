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
        Host::Copilot => variable("COPILOT_PROJECT_DIR").or_else(|| variable("CLAUDE_PROJECT_DIR")),
        Host::Codex => {
            // Codex starts hooks there, also for a session that was resumed elsewhere or keeps no transcript. It shows
            // itself by the folder of helpers that it puts on the path.
            let is_its_child = env::var("PATH").is_ok_and(|path| path.contains("/codex-arg0"));
            let current = env::current_dir().ok().filter(|_| is_its_child);
            let recorded = Transcript::of(payload).and_then(|transcript| transcript.first_folder());
            recorded.filter(|folder| current.is_none() || folder.canonicalize().ok() == current).or(current)
        }
    }
}

/// The root of the project in which a person works at `start`. Both paths are absolute and free of links.
///
/// It is the outermost folder with a policy file, or else the nearest repository, or else `start`. It is never `home`
/// or a folder above that.
pub fn project_root(start: &Path, home: &Path) -> Option<PathBuf> {
    let root = holding(PROJECT_FILE, start, home).pop().or_else(|| holding(".git", start, home).first().copied());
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

/// `start`, cut before the first link that lies in a project, since the model could have made that link.
pub fn short_of_links<'p>(start: &'p Path, home: &Path) -> &'p Path {
    let is_in_project =
        |folder: &&Path| [PROJECT_FILE, ".git"].iter().any(|name| !holding(name, folder, home).is_empty());
    let with_links = start.ancestors().filter(|folder| folder.is_symlink()).filter_map(Path::parent);
    with_links.filter(is_in_project).last().unwrap_or(start)
}

/// The folders from `start` upwards that hold `name`, short of home and of shared folders such as `/tmp`.
fn holding<'p>(name: &str, start: &'p Path, home: &Path) -> Vec<&'p Path> {
    const STICKY: u32 = 0o1000;
    let is_shared = |folder: &Path| folder.metadata().is_ok_and(|status| status.permissions().mode() & STICKY != 0);
    let folders = start.ancestors().take_while(|folder| !home.starts_with(folder));
    folders.filter(|folder| folder.join(name).symlink_metadata().is_ok() && !is_shared(folder)).collect()
}
