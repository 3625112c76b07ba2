//! Finds the programs that Loadwall itself runs, where a sandboxed command cannot have planted them.

use std::{
    env, fs, io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::boundary::{Boundary, Standing};

pub fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into())).collect()
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|status| status.is_file() && status.permissions().mode() & 0o111 != 0)
}

fn is_projects(boundary: &Boundary<'_>, path: &Path) -> bool {
    path.starts_with(boundary.workspace()) || !path.is_absolute()
}

/// The first `name` on `PATH` outside the workspace. It is an error if an agent may write there without asking.
pub fn find(boundary: &Boundary<'_>, name: &str) -> io::Result<PathBuf> {
    for path in search_path().iter().map(|folder| folder.join(name)).filter(|path| is_executable(path)) {
        let real = fs::canonicalize(&path)?;
        if is_projects(boundary, &path) || is_projects(boundary, &real) {
            continue;
        }
        let text = real.to_string_lossy();
        if boundary.is_temporary(&text) || boundary.standing(&text, false) == Standing::Writable {
            return Err(io::Error::other(format!("{text} lies where an agent may write, so it is not trusted")));
        }
        return Ok(path);
    }
    Err(io::Error::new(io::ErrorKind::NotFound, format!("{name} is not on PATH")))
}

/// One of the user's tools, set to run outside the sandbox and away from the project's files.
pub fn tool(boundary: &Boundary<'_>, name: &str) -> Option<Command> {
    let mut command = Command::new(find(boundary, name).ok()?);
    let folders = search_path().into_iter().filter(|folder| !is_projects(boundary, folder));
    command.env("PATH", env::join_paths(folders).ok()?).env("HOME", boundary.home()).current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    Some(command)
}

/// What a tool prints, if it succeeds.
pub fn output(command: &mut Command) -> Option<String> {
    command
        .output()
        .ok()
        .filter(|output| output.status.success())
        .and_then(|output| String::from_utf8(output.stdout).ok())
}

/// Whether a well-known name is sure to mean the well-known program.
pub fn is_search_path_sound(boundary: &Boundary<'_>) -> bool {
    search_path()
        .iter()
        .all(|folder| folder.is_absolute() && boundary.standing(&folder.to_string_lossy(), true) != Standing::Writable)
}
