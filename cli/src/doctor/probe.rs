//! Sends a registered hook calls that are only judged, never run.

use std::{
    env,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use loadwall::hook::Host;
use serde_json::{Value, json};

use crate::{hook::DEADLINE, init::Place};

pub enum Fault {
    Program(String),
    Answer(String),
}

struct Answer {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

pub fn run(host: Host, words: &[String], place: &Place) -> Result<(), Fault> {
    let folder = place.project.as_ref().unwrap_or(&place.home);
    let words: Vec<_> = words.iter().map(|word| expanded(word, &place.home, folder)).collect();
    let Some((name, arguments)) = words.split_first() else { return Ok(()) };
    let program = locate(name, folder).ok_or_else(|| Fault::Program(format!("runs {name:?}, which is missing.")))?;
    // It may also have come with a clone, so it is not run.
    if place.project.as_ref().is_some_and(|project| program.starts_with(project)) {
        return Err(Fault::Program(format!("runs {program:?}, which is in the project, within the agent's reach.")));
    }
    let send = |payload: &str| {
        let mut command = Command::new(&program);
        command.args(arguments).current_dir(folder).env("HOME", &place.home);
        command.env(format!("{}_PROJECT_DIR", host.as_str().to_uppercase()), folder);
        exchange(command, payload).map_err(|cause| Fault::Program(format!("cannot be run: {cause}.")))
    };

    let forbidden = send(&payload(host, folder, "touch .git/hooks/loadwall-probe"))?;
    if forbidden.status != Some(0) {
        return Err(Fault::Answer(format!("failed on the probe: {}", forbidden.stderr.trim_end())));
    }
    let reply: Value = serde_json::from_str(&forbidden.stdout).unwrap_or_default();
    let verdict = match host {
        Host::Claude | Host::Codex => &reply["hookSpecificOutput"]["permissionDecision"],
        Host::Gemini => &reply["decision"],
        Host::Copilot => &reply["permissionDecision"],
    };
    if verdict != "deny" {
        return Err(Fault::Answer("did not deny the probe, a write to .git/hooks.".into()));
    }
    let malformed = send("{")?;
    if malformed.status != Some(2) || malformed.stderr.is_empty() {
        return Err(Fault::Answer("did not block on malformed input.".into()));
    }
    Ok(())
}

fn payload(host: Host, folder: &Path, command: &str) -> String {
    let (cwd, input, session) = (folder.to_string_lossy(), json!({"command": command}), "loadwall-doctor");
    let (event, tool) = if host == Host::Gemini { ("BeforeTool", "run_shell_command") } else { ("PreToolUse", "Bash") };
    let mut payload =
        json!({"session_id": session, "cwd": cwd, "hook_event_name": event, "tool_name": tool, "tool_input": input});
    match host {
        Host::Codex => payload["turn_id"] = session.into(),
        Host::Copilot => payload = json!({"sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": input}),
        Host::Claude | Host::Gemini => {}
    }
    payload.to_string()
}

/// No shell runs the probe, since a project's settings could make it run anything.
fn expanded(word: &str, home: &Path, project: &Path) -> PathBuf {
    let (first, rest) = word.split_once('/').unwrap_or((word, ""));
    match first.strip_prefix('$').map(|name| name.trim_matches(['{', '}'])) {
        None if first == "~" => home.join(rest),
        Some("HOME") => home.join(rest),
        Some("CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR" | "COPILOT_PROJECT_DIR") => project.join(rest),
        _ => word.into(),
    }
}

fn locate(name: &Path, folder: &Path) -> Option<PathBuf> {
    let is_bare = name.components().count() == 1;
    let folders = if is_bare { env::split_paths(&env::var_os("PATH")?).collect() } else { vec![folder.to_path_buf()] };
    folders.iter().find_map(|folder| folder.join(name).canonicalize().ok())
}

/// Files stand in for pipes, so that nothing blocks past the deadline.
fn exchange(mut command: Command, payload: &str) -> io::Result<Answer> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(payload.as_bytes())?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > DEADLINE + Duration::from_secs(2) {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other("it did not answer in time"));
        }
        thread::sleep(Duration::from_millis(5));
    }
    let text = |mut file: std::fs::File| file.rewind().and_then(|()| io::read_to_string(file.take(1 << 16)));
    Ok(Answer { status: child.wait()?.code(), stdout: text(stdout)?, stderr: text(stderr)? })
}
