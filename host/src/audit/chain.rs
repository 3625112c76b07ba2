//! One line of the log, and how it is tied to the line before.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::AuditError;

const VERSION: u32 = 1;
/// How every line of this version starts.
pub const OPENING: &str = r#"{"version":1,"seq":"#;
const MAX_BODY: usize = 1 << 20;
pub const MAX_LINE: usize = MAX_BODY + 1024;
/// `,"hash":"`, 64 digits and `"}`.
const SEAL_BYTES: usize = 75;

/// A record's place in the chain.
#[derive(Deserialize)]
pub struct Link {
    version: u32,
    pub seq: u64,
    pub prev: String,
    pub hash: String,
}

impl Link {
    /// What comes before the first record.
    pub fn origin() -> Self {
        Self { version: VERSION, seq: 0, prev: String::new(), hash: "0".repeat(64) }
    }

    /// Reads a line without its newline, taking its hash on trust.
    pub fn parse(line: &[u8]) -> Result<Self, &'static str> {
        match serde_json::from_slice::<Self>(line) {
            Ok(link) if link.version == VERSION && link.hash.len() == 64 => Ok(link),
            Ok(link) if link.version != VERSION => {
                Err("the record has a format version that this Loadwall cannot read")
            }
            _ => Err("the line is not an audit record"),
        }
    }

    pub fn is_sealed(&self, line: &[u8]) -> bool {
        let (sealed, seal) = line.split_at(line.len().saturating_sub(SEAL_BYTES));
        seal == seal_of(sealed).as_bytes()
    }

    /// The line that follows this one, with its newline. `torn_bytes` were cut from the log to make way for it.
    pub fn next_line(&self, body: &str, torn_bytes: u64) -> String {
        let time = humantime::format_rfc3339_millis(SystemTime::now());
        let torn = if torn_bytes == 0 { String::new() } else { format!(r#","torn_bytes":{torn_bytes}"#) };
        let (seq, prev) = (self.seq.saturating_add(1), serde_json::Value::from(self.hash.as_str()));
        let sealed = format!(r#"{OPENING}{seq},"time":"{time}",{body}{torn},"prev":{prev}"#);
        format!("{sealed}{}\n", seal_of(sealed.as_bytes()))
    }
}

fn seal_of(sealed: &[u8]) -> String {
    format!(r#","hash":"{:x}"}}"#, Sha256::digest(sealed))
}

/// The members of a record that do not depend on its place, as JSON without the braces.
pub fn body(kind: &str, trace: Option<&str>, workspace: &str, fields: &impl Serialize) -> Result<String, AuditError> {
    #[derive(Serialize)]
    struct Body<'a, T> {
        kind: &'a str,
        trace: Option<&'a str>,
        workspace: &'a str,
        #[serde(flatten)]
        fields: T,
    }
    let json = serde_json::to_string(&Body { kind, trace, workspace, fields })
        .map_err(|_| AuditError::Unfit("it has no JSON form"))?;
    if json.len() > MAX_BODY {
        return Err(AuditError::Unfit("it is larger than 1 MiB"));
    }
    if serde_json::from_str::<serde_json::Value>(&json).is_err() {
        return Err(AuditError::Unfit("it is nested too deeply to be read back"));
    }
    Ok(json[1..json.len() - 1].to_owned())
}
