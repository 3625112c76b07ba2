use std::process::{Command, Stdio};

pub fn loadwall() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loadwall"));
    command.env_clear().env("HOME", "/home/dev").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// `loadwall check` in an imaginary project.
pub fn check() -> Command {
    let mut command = loadwall();
    command.args(["check", "--no-fs", "--workspace", "/home/dev/project"]);
    command
}

/// A pipe whose reader has gone.
pub fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}
