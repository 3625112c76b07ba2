//! Reads, filters and verifies a log.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Cursor, Read},
    iter,
    path::Path,
    time::SystemTime,
};

use rustix::fs::FlockOperation;
use serde::Serialize;
use serde_json::Value;

use super::{
    AuditError,
    append::{Lock, Tail, is_torn},
    chain::{Link, MAX_LINE},
};

/// One line of a log, as a JSON object.
pub type Record = serde_json::Map<String, Value>;

/// Picks records. Each part that is set must match.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The kind of record, such as `decision`.
    pub kind: Option<String>,
    /// The verdict that was given, or that log-only mode lifted.
    pub verdict: Option<String>,
    /// A rule's id, or its family, such as `network`.
    pub rule: Option<String>,
    /// A tool's name, or the kind of an action that is no tool call.
    pub tool: Option<String>,
    /// The trace id.
    pub trace: Option<String>,
    /// The earliest time.
    pub since: Option<SystemTime>,
}

impl Filter {
    /// Whether `record` is picked.
    pub fn matches(&self, record: &Record) -> bool {
        let text = |key| record.get(key).and_then(Value::as_str);
        let is = |key, wanted: &Option<String>| wanted.is_none() || text(key) == wanted.as_deref();
        let has_rule = |wanted: &String| {
            let rules = record.get("rules").and_then(Value::as_array).into_iter().flatten();
            let mut rests = rules.filter_map(|rule| rule.as_str()?.strip_prefix(wanted));
            rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let time = || humantime::parse_rfc3339(text("time")?).ok();
        is("kind", &self.kind)
            && is("tool", &self.tool)
            && is("trace", &self.trace)
            && (is("verdict", &self.verdict) || is("would_be", &self.verdict))
            && self.rule.as_ref().is_none_or(has_rule)
            && self.since.is_none_or(|since| time().is_some_and(|time| time >= since))
    }
}

/// What [`verify`] found in a sound log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// How many records it holds.
    pub records: u64,
    /// The last record's hash. Kept elsewhere, it shows later that the log was neither cut short nor rewritten.
    pub head: String,
    /// The length of an unfinished last line, which the next append drops.
    pub torn_bytes: u64,
}

/// The records in the log at `path`, oldest first. It does not verify them, and goes on after a line that is no record.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<Record, AuditError>>, AuditError> {
    let (lines, _) = lines(path).map_err(AuditError::file(path))?;
    Ok(lines.zip(1..).map(move |(line, number)| {
        let line = line.map_err(AuditError::file(path))?;
        Link::parse(&line)
            .and_then(|_| serde_json::from_slice(&line).map_err(|_| "the line is not an audit record"))
            .map_err(|fault| AuditError::Broken { path: path.into(), line: number, fault })
    }))
}

/// Checks that no record was changed, added, removed or moved, and that one has the hash `earlier_head`, if given.
pub fn verify(path: &Path, earlier_head: Option<&str>) -> Result<Verified, AuditError> {
    let (lines, torn_bytes) = lines(path).map_err(AuditError::file(path))?;
    let mut last = Link::origin();
    let mut missing_head = earlier_head.filter(|head| *head != last.hash);
    let broken = |last: &Link, fault| AuditError::Broken { path: path.into(), line: last.seq + 1, fault };
    for line in lines {
        let line = line.map_err(AuditError::file(path))?;
        let link = Link::parse(&line).map_err(|fault| broken(&last, fault))?;
        if line.ends_with(b"\r") {
            return Err(broken(&last, "the line end was changed to CRLF"));
        } else if !link.is_sealed(&line) {
            return Err(broken(&last, "the record was changed"));
        } else if link.prev != last.hash || link.seq != last.seq + 1 {
            return Err(broken(&last, "the record does not follow the one before: one was removed, moved or replaced"));
        }
        missing_head = missing_head.filter(|head| !head.eq_ignore_ascii_case(&link.hash));
        last = link;
    }
    match missing_head {
        Some(_) => Err(broken(&last, "no record has the given head: the log was cut short or rewritten")),
        None => Ok(Verified { records: last.seq, head: last.hash, torn_bytes }),
    }
}

/// The lines that the log holds now, and the length of a torn one after them.
fn lines(path: &Path) -> io::Result<(impl Iterator<Item = io::Result<Vec<u8>>> + use<>, u64)> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let file = File::open(path)?;
    // Finished lines never change, so writers need not wait while they are read.
    let lock = Lock::take(&file, FlockOperation::NonBlockingLockShared)?;
    let length = file.metadata()?.len();
    let mut unfinished = Tail::read(&file, length)?.unfinished;
    drop(lock);
    let finished = length - unfinished.len() as u64;
    let mut torn_bytes = 0;
    if Link::parse(&unfinished).is_err() && is_torn(&unfinished) {
        torn_bytes = unfinished.len() as u64;
        unfinished.clear();
    }
    let mut reader = BufReader::new(file.take(finished).chain(Cursor::new(unfinished)));
    let mut has_failed = false;
    let next = move || {
        let mut line = Vec::new();
        match (!has_failed).then(|| reader.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut line))? {
            Ok(0) => None,
            Ok(_) => {
                line.pop_if(|byte| *byte == b'\n');
                Some(Ok(line))
            }
            Err(error) => {
                has_failed = true;
                Some(Err(error))
            }
        }
    };
    Ok((iter::from_fn(next), torn_bytes))
}
