//! What Codex writes to its transcript and leaves out of its payload.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    os::unix::fs::FileExt,
    path::PathBuf,
};

use memchr::{memchr, memmem, memrchr};
use rustix::fs::{Mode, OFlags};
use serde_json::{Map, Value};

use super::{Host, payload::Payload};

/// How much of the file's end is searched: first a little, which nearly always suffices.
const WINDOWS: [u64; 4] = [16 << 10, 256 << 10, 4 << 20, 64 << 20];

pub struct Transcript(File);

/// The settings of the current turn. The default is for a turn that is not on record.
#[derive(Default)]
pub struct Turn {
    pub is_sandboxed: bool,
    /// Whether a request to leave the sandbox goes to the person, and not to another model.
    asks_the_user: bool,
}

impl Transcript {
    pub fn of(payload: &Payload) -> Option<Self> {
        let path = payload.text("transcript_path").filter(|_| payload.host == Host::Codex)?;
        let file = rustix::fs::open(path, OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK, Mode::empty()).ok()?;
        Some(Self(file.into()))
    }

    pub fn first_folder(&self) -> Option<PathBuf> {
        let mut line = Vec::new();
        BufReader::new((&self.0).take(WINDOWS[2])).read_until(b'\n', &mut line).ok()?;
        let record = serde_json::from_slice(&line).ok().filter(|record: &Value| record["type"] == "session_meta")?;
        record["payload"]["cwd"].as_str().map(PathBuf::from).filter(|folder| folder.is_absolute())
    }

    pub fn turn(&self, payload: &Payload) -> Turn {
        let settings = self.last(&WINDOWS, "\"turn_context\"", |record| record["type"] == "turn_context");
        let settings =
            settings.filter(|it| it["turn_id"].as_str().is_none_or(|id| payload.text("turn_id") == Some(id)));
        settings.map_or_else(Turn::default, |settings| Turn {
            is_sandboxed: matches!(settings["sandbox_policy"]["type"].as_str(), Some("workspace-write" | "read-only")),
            asks_the_user: settings["approvals_reviewer"].as_str().is_none_or(|reviewer| reviewer == "user"),
        })
    }

    /// The arguments of a shell call that change what it does: the shell, and a request to leave the sandbox that
    /// Codex will not itself put to the person.
    pub fn unreported_arguments(&self, payload: &Payload) -> Map<String, Value> {
        let call = payload.text("tool_use_id").filter(|id| !id.is_empty()).and_then(|id| {
            // A call from code mode is not on record, so a search for one must end soon.
            let windows = &WINDOWS[..3];
            self.last(windows, id, |it| it["payload"]["type"] == "function_call" && it["payload"]["call_id"] == id)
        });
        let arguments = call.and_then(|call| serde_json::from_str(call["arguments"].as_str()?).ok());
        let mut arguments: Map<String, Value> = arguments.unwrap_or_default();
        arguments.retain(|key, _| match key.as_str() {
            "sandbox_permissions" | "additional_permissions" => {
                let turn = self.turn(payload);
                turn.is_sandboxed && !turn.asks_the_user
            }
            key => key == "shell",
        });
        arguments
    }

    /// The payload of the last record that holds `needle` and is wanted.
    fn last(&self, windows: &[u64], needle: &str, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        let length = self.0.metadata().ok()?.len();
        for window in windows {
            let offset = length.saturating_sub(*window);
            let mut bytes = vec![0; (length - offset) as usize];
            self.0.read_exact_at(&mut bytes, offset).ok()?;
            let mut rest = bytes.as_slice();
            while let Some(found) = memmem::rfind(rest, needle.as_bytes()) {
                let Some(start) = memrchr(b'\n', &rest[..found]).or((offset == 0).then_some(0)) else { break };
                let end = memchr(b'\n', &rest[found..]).map_or(rest.len(), |end| found + end);
                if let Some(mut record) = serde_json::from_slice(&rest[start..end]).ok().filter(&is_wanted) {
                    return Some(record["payload"].take());
                }
                rest = &rest[..start];
            }
            if offset == 0 {
                break;
            }
        }
        None
    }
}
