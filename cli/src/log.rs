//! `loadwall log`.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
    time::SystemTime,
};

use loadwall::audit::{self, AuditError, Filter, Record};
use serde_json::{Value, json};

use crate::{Error, allow_closed_pipe, harmless, setting::Setting};

/// Show or verify the audit log
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, after_help = "Exit status: 0 sound, 1 damaged or edited, 3 error.")]
pub struct Log {
    #[command(subcommand)]
    task: Option<Task>,
    /// Only records of this kind, such as decision, grant or run
    #[arg(long)]
    kind: Option<String>,
    /// Only this verdict, given or lifted by log-only mode
    #[arg(long, value_parser = ["allow", "ask", "deny"])]
    verdict: Option<String>,
    /// Only this rule, or this family of rules, such as network
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only this tool, or this kind of action, such as shell
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only this trace
    #[arg(long, value_name = "ID")]
    trace: Option<String>,
    /// Only from this long ago, such as 2h, or from this date or time in UTC
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<SystemTime>,
    #[command(flatten)]
    source: Source,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Check the hash chain, and print its head
    Verify {
        /// A head that was printed earlier, which must still be in the chain
        #[arg(long, value_name = "HASH")]
        head: Option<String>,
        #[command(flatten)]
        source: Source,
    },
}

#[derive(clap::Args)]
struct Source {
    /// The logs [default: those that the policy names]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setting: Setting,
}

impl Source {
    fn logs(&self) -> Result<Vec<PathBuf>, Error> {
        if !self.files.is_empty() {
            return Ok(self.files.clone());
        }
        let logs = self.setting.guard()?.audit_logs();
        if logs.is_empty() {
            return Err("the policy names no log: set `path` under [audit], or name a file".into());
        }
        Ok(logs.into_iter().map(PathBuf::from).collect())
    }
}

fn moment(text: &str) -> Result<SystemTime, &'static str> {
    let ago = humantime::parse_duration(text).ok().and_then(|ago| SystemTime::now().checked_sub(ago));
    ago.or_else(|| humantime::parse_rfc3339_weak(text).ok())
        .or_else(|| humantime::parse_rfc3339_weak(&format!("{text} 00:00:00")).ok())
        .ok_or("give a span such as 2h, a date such as 2027-01-31, or a time such as 2027-01-31T09:00:00Z")
}

impl Log {
    pub fn run(self) -> Result<ExitCode, Error> {
        let Self { task, kind, verdict, rule, tool, trace, since, source } = self;
        let is_sound = match task {
            Some(Task::Verify { head, source }) => verify(&source, head.as_deref()),
            None => show(&source, &Filter { kind, verdict, rule, tool, trace, since }),
        }?;
        Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn show(source: &Source, filter: &Filter) -> Result<bool, Error> {
    let (mut output, mut is_sound) = (BufWriter::new(io::stdout().lock()), true);
    // A log that the policy names does not exist until its first record.
    for log in source.logs()?.iter().filter(|log| !source.files.is_empty() || !matches!(log.try_exists(), Ok(false))) {
        for record in audit::read(log)? {
            let written = match record {
                Ok(record) if !filter.matches(&record) => Ok(()),
                Ok(record) if source.json => harmless::write_json_line(&mut output, &record),
                Ok(record) => writeln!(output, "{}", harmless::line(&in_words(&record))),
                Err(damage @ AuditError::Broken { .. }) => {
                    is_sound = false;
                    writeln!(io::stderr(), "{}", harmless::line(&damage.to_string()))
                }
                Err(error) => return Err(error.into()),
            };
            if written.is_err() {
                return allow_closed_pipe(written).map(|()| is_sound);
            }
        }
    }
    allow_closed_pipe(output.flush()).map(|()| is_sound)
}

fn in_words(record: &Record) -> String {
    let text = |key| record.get(key).and_then(Value::as_str);
    let rules = record.get("rules").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let rules = rules.collect::<Vec<_>>().join(", ");
    let parts = [
        text("time").map(Into::into),
        text("verdict").or(text("kind")).map(|word| format!("{word:<5}")),
        text("would_be").map(|verdict| format!("(would be {verdict})")),
        text("summary").map(Into::into),
        record.get("details").map(Value::to_string),
        (!rules.is_empty()).then(|| format!("[{rules}]")),
        text("approver").map(|name| format!("answered by {name}")),
        text("trace").map(|id| format!("trace {id}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

fn verify(source: &Source, head: Option<&str>) -> Result<bool, Error> {
    let logs = source.logs()?;
    if head.is_some() && logs.len() > 1 {
        return Err("a head belongs to one log: name its file".into());
    }
    let (output, mut is_sound) = (&mut io::stdout().lock(), true);
    for log in &logs {
        let path = log.to_string_lossy();
        let (words, value) = match audit::verify(log, head) {
            Ok(audit::Verified { records, head, torn_bytes, .. }) => {
                let torn = if torn_bytes > 0 { ", then an unfinished line" } else { "" };
                let words = format!("{path}: ok, {records} records{torn}, head {head}");
                (words, json!({"path": path, "ok": true, "records": records, "head": head, "torn_bytes": torn_bytes}))
            }
            Err(ref damage @ AuditError::Broken { line, fault, .. }) => {
                is_sound = false;
                (damage.to_string(), json!({"path": path, "ok": false, "line": line, "fault": fault}))
            }
            Err(error) => return Err(error.into()),
        };
        allow_closed_pipe(if source.json {
            harmless::write_json_line(output, &value)
        } else {
            writeln!(output, "{}", harmless::line(&words))
        })?;
    }
    Ok(is_sound)
}
