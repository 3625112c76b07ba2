//! `loadwall run` in the real sandbox, and `loadwall export`. They need bubblewrap, git, perl, curl, python3 and script.
//! To try another bubblewrap, set `LOADWALL_TEST_PATH` to a `PATH` that has it first.

#![cfg(target_os = "linux")]

mod aside;
mod export;
mod files;
mod git;
mod network;
mod process;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    thread,
    time::Duration,
};

const LOADWALL: &str = env!("CARGO_BIN_EXE_loadwall");

/// A home folder with a project in it.
struct Machine {
    folder: tempfile::TempDir,
    home: PathBuf,
    project: PathBuf,
}

impl Machine {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let machine = Self { project: home.join("my projé"), home, folder };
        machine.write("README", "hello\n");
        machine
    }

    fn with_repository() -> Self {
        let machine = Self::new();
        machine.write("../.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[http]\nextraHeader = planted\n");
        machine.outside("git init -q && git add -A && git commit -qm first");
        machine
    }

    fn write(&self, path: &str, content: &str) {
        let path = path.strip_prefix("../").map_or(self.project.join(path), |path| self.home.join(path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    fn has(&self, path: &str) -> bool {
        self.project.join(path).symlink_metadata().is_ok()
    }

    fn policy(&self, text: &str) {
        self.write("../.config/loadwall/policy.toml", &format!("version = 1\n{text}"));
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var("LOADWALL_TEST_PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin".into()))
            .current_dir(&self.project);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a line with no sandbox.
    fn outside(&self, line: &str) -> String {
        succeeded(self.command("sh").args(["-c", line]).output().unwrap())
    }

    /// `loadwall run`, with no terminal.
    fn run(&self, words: &[&str]) -> Command {
        let mut command = self.command("/usr/bin/setsid");
        command.args([LOADWALL, "run", "--"]).args(words);
        command
    }

    /// Runs `script` as the project's own code, which the analysis cannot see into.
    fn script_command(&self, script: &str) -> Command {
        let file = tempfile::Builder::new().prefix("script").suffix(".sh").tempfile_in(&self.project).unwrap();
        let name = file.keep().unwrap().1;
        fs::write(&name, script).unwrap();
        self.run(&["bash", name.file_name().unwrap().to_str().unwrap()])
    }

    fn script(&self, script: &str) -> Output {
        self.script_command(script).output().unwrap()
    }

    /// Asserts that each line fails in the sandbox.
    fn assert_all_fail(&self, lines: &[&str]) {
        let script: String =
            lines.iter().enumerate().map(|(at, line)| format!("( {line} ) 2>/dev/null && echo {at}\n")).collect();
        let printed = succeeded(self.script(&format!("{script}echo end")));
        let worked: Vec<_> = printed.lines().map(|at| at.parse().map_or(at, |at: usize| lines[at])).collect();
        assert_eq!(worked, ["end"]);
    }

    /// Runs `loadwall run -- LINE` on a terminal, types `answer`, and returns the screen and the status.
    fn answer(&self, line: &str, answer: &str) -> (String, i32) {
        let mut terminal = self.command("script");
        terminal.args(["-qec", &format!("'{LOADWALL}' run -- {line}"), "/dev/null"]).env("NO_COLOR", "1");
        let mut child = terminal.stdin(Stdio::piped()).spawn().unwrap();
        let mut keyboard = child.stdin.take().unwrap();
        writeln!(keyboard, "{answer}").unwrap();
        let output = child.wait_with_output().unwrap();
        (text(&output.stdout), output.status.code().unwrap())
    }

    /// Starts `script`, and returns once it has run. It then waits for a line, and runs `then`.
    fn start(&self, script: &str, then: &str) -> Child {
        let mut command = self.script_command(&format!("{script}\necho\nread -r _\n{then}"));
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        child
    }

    fn guard(&self) -> loadwall::Guard {
        loadwall::Guard::builder().workspace(&self.project).home(&self.home).build().unwrap()
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}: {}{}", output.status, text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    assert!((0..1000).any(|_| holds() || {
        thread::sleep(Duration::from_millis(20));
        false
    }));
}

fn make_executable(path: &Path) {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}
