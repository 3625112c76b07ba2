//! Agreement with `bash -n`, which parses a script and runs none of it.
//!
//! `LOADWALL_CORPUS` may name files, separated as in `PATH`, whose lines are JSON objects with a `command`.

use std::{
    env, fs,
    io::Write,
    process::{Command, Stdio},
};

use super::{
    hiding::FOUND,
    outline::Outline,
    trees::{INVALID, VALID},
};

/// The first release that parses the inside of `$(...)` along with the script.
const OLDEST_BASH: (u32, u32) = (5, 2);

fn bash() -> Command {
    let mut bash = Command::new("bash");
    bash.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    bash
}

fn require_recent_bash() {
    let output = bash().args(["-c", "echo ${BASH_VERSINFO[0]} ${BASH_VERSINFO[1]}"]).output().unwrap();
    let version = String::from_utf8(output.stdout).unwrap();
    let (major, minor) = version.trim().split_once(' ').unwrap();
    let version = (major.parse().unwrap(), minor.parse().unwrap());
    assert!(version >= OLDEST_BASH, "these tests need bash {OLDEST_BASH:?} or later in PATH, not {version:?}");
}

fn bash_accepts(source: &str) -> bool {
    let mut child = bash().arg("-n").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // Bash stops reading at an error, which may break the pipe.
    let _ = child.stdin.take().unwrap().write_all(source.as_bytes());
    let output = child.wait_with_output().unwrap();
    // After an error inside `[[ ]]` it complains and stops, but exits with 0.
    output.status.success() && !String::from_utf8_lossy(&output.stderr).lines().any(|line| line.contains("expected"))
}

#[test]
fn bash_confirms_the_tables() {
    require_recent_bash();
    for source in VALID.iter().map(|(source, _)| source).chain(FOUND) {
        assert!(bash_accepts(source), "bash rejects {source:?}");
    }
    for source in INVALID {
        assert!(!bash_accepts(source), "bash accepts {source:?}");
    }
}

#[test]
fn parser_agrees_with_bash() {
    require_recent_bash();
    let Some(paths) = env::var_os("LOADWALL_CORPUS") else { return assert_agreement("samples", &samples()) };
    for path in env::split_paths(&paths) {
        let command =
            |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["command"].as_str().unwrap().to_owned();
        let corpus = fs::read_to_string(&path).unwrap();
        assert_agreement(&path.display().to_string(), &corpus.lines().map(command).collect::<Vec<_>>());
    }
}

/// The valid table's scripts cut off at each blank, which leaves every construct unfinished in several ways.
/// Bash's answer for a final backslash depends on how it gets the script, so those are left out.
fn samples() -> Vec<String> {
    let prefixes = |source: &'static str| source.match_indices([' ', '\n']).map(|(end, _)| source[..end].to_owned());
    VALID.iter().flat_map(|(source, _)| prefixes(source)).filter(|source| !source.ends_with('\\')).collect()
}

fn assert_agreement(name: &str, sources: &[String]) {
    let disputed: Vec<_> =
        sources.iter().filter(|source| Outline::of(source).error.is_none() != bash_accepts(source)).collect();
    println!("{name}: {} of {} agree", sources.len() - disputed.len(), sources.len());
    assert!(!sources.is_empty() && disputed.len() * 1000 <= sources.len(), "{name}: below 99.9%: {disputed:#?}");
}
