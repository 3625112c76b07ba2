mod calls;
mod doctor;
mod init;
mod places;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};

const HOSTS: [&str; 4] = ["claude", "codex", "gemini", "copilot"];

/// A home folder with a repository in it.
struct Machine {
    _folder: tempfile::TempDir,
    home: PathBuf,
    project: PathBuf,
}

impl Machine {
    fn new() -> Self {
        Self::with_home("dev")
    }

    fn with_home(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join(name);
        let machine = Self { _folder: folder, project: home.join("project"), home };
        machine.write("project/src/main.py", "");
        machine.git(&["init", "--quiet", "--template="]);
        machine
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", &self.home).env("PATH", "/usr/bin:/bin").current_dir(&self.project);
        command
    }

    fn git(&self, words: &[&str]) {
        assert!(self.command("git").args(words).status().unwrap().success());
    }

    fn loadwall(&self, words: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_loadwall"));
        command.args(words);
        command
    }

    /// The exit status and all that it printed.
    fn run(&self, words: &[&str]) -> (i32, String) {
        let Output { status, stdout, stderr } = self.loadwall(words).output().unwrap();
        (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
    }

    fn succeed(&self, words: &[&str]) -> String {
        let (status, text) = self.run(words);
        assert_eq!(status, 0, "{text}");
        text
    }

    fn write(&self, path: &str, text: impl ToString) {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.to_string()).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.join(path)).unwrap()
    }

    /// A call in the shape that the host was recorded to send.
    fn call(&self, host: &str, tool: &str, input: Value) -> Value {
        let cwd = &self.project;
        let mut payload = match host {
            "claude" => {
                json!({"hook_event_name": "PreToolUse", "permission_mode": "default", "tool_use_id": "toolu_1"})
            }
            "codex" => json!({"hook_event_name": "PreToolUse", "permission_mode": "default", "tool_use_id": "call_1",
                              "turn_id": "t1", "transcript_path": null}),
            "gemini" => json!({"hook_event_name": "BeforeTool", "timestamp": "2027-01-02T12:21:52.065Z"}),
            "copilot-nested" => json!({"hook_event_name": "PreToolUse", "timestamp": "2027-01-02T17:42:51.055Z"}),
            _ => return json!({"sessionId": "s1", "timestamp": 1, "cwd": cwd, "toolName": tool, "toolArgs": input}),
        };
        (payload["session_id"], payload["cwd"]) = ("s1".into(), json!(cwd));
        (payload["tool_name"], payload["tool_input"]) = (tool.into(), input);
        payload
    }

    fn shell(&self, host: &str, command: &str) -> Value {
        let tool = match host {
            "gemini" => "run_shell_command",
            "copilot" => "bash",
            _ => "Bash",
        };
        self.call(host, tool, json!({"command": command}))
    }

    fn reply(&self, host: &str, payload: &Value) -> Value {
        reply(&mut self.loadwall(&["hook", host]), payload)
    }

    fn verdict(&self, host: &str, payload: &Value) -> String {
        verdict(&self.reply(host, payload))
    }
}

fn send(command: &mut Command, payload: &[u8]) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A hook that fails early need not read.
    let _ = child.stdin.take().unwrap().write_all(payload);
    child.wait_with_output().unwrap()
}

/// Null for silence.
fn reply(command: &mut Command, payload: &Value) -> Value {
    let output = send(command, payload.to_string().as_bytes());
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() }
}

fn verdict(reply: &Value) -> String {
    let places = [&reply["hookSpecificOutput"]["permissionDecision"], &reply["permissionDecision"], &reply["decision"]];
    places.into_iter().find_map(Value::as_str).unwrap_or("silent").into()
}

fn with(mut payload: Value, key: &str, value: impl serde::Serialize) -> Value {
    payload[key] = json!(value);
    payload
}
