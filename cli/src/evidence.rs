//! `loadwall evidence`.

use std::{
    io::{self, Write},
    path::{self, PathBuf},
    process::ExitCode,
};

use loadwall::{
    Guard,
    evidence::{Change, Database, Report, Snapshot},
};
use serde::Serialize;

use crate::{Error, allow_closed_pipe, harmless, setting::Setting};

/// Record files and SQLite databases, and check later what became of them
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 same, 1 changed, 3 error.")]
pub struct Evidence {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Record digests and copies of files, folders and databases
    Snapshot {
        /// What to record
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        /// A new or empty folder [default: one under ~/.local/state/loadwall/evidence]
        #[arg(long, value_name = "FOLDER")]
        to: Option<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// Report what has changed since a snapshot
    Verify {
        #[command(flatten)]
        taken: Taken,
        #[command(flatten)]
        common: Common,
    },
    /// Restore a snapshot into a separate place, open the result and compare it
    Drill {
        #[command(flatten)]
        taken: Taken,
        /// A new or empty folder [default: a private one, removed afterwards]
        #[arg(long, value_name = "FOLDER")]
        to: Option<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
struct Taken {
    /// The snapshot's folder
    snapshot: PathBuf,
    /// The digest that taking the snapshot printed, to detect one that was rewritten whole
    #[arg(long, value_name = "SHA256")]
    digest: Option<String>,
}

#[derive(clap::Args)]
struct Common {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// The trace id for the audit log
    #[arg(long, value_name = "ID")]
    trace: Option<String>,
    #[command(flatten)]
    setting: Setting,
}

impl Evidence {
    pub fn run(self) -> Result<ExitCode, Error> {
        let (report, common) = match self.step {
            Step::Snapshot { paths, to, common } => {
                let paths = paths.iter().map(path::absolute).collect::<io::Result<Vec<_>>>()?;
                let snapshot = common.guard()?.snapshot(paths, to.map(path::absolute).transpose()?.as_deref())?;
                return common.print(&snapshot, snapshot_lines).map(|()| ExitCode::SUCCESS);
            }
            Step::Verify { taken, common } => {
                (common.guard()?.verify_snapshot(path::absolute(taken.snapshot)?, taken.digest.as_deref())?, common)
            }
            Step::Drill { taken, to, common } => {
                let (snapshot, to) = (path::absolute(taken.snapshot)?, to.map(path::absolute).transpose()?);
                (common.guard()?.drill(snapshot, to.as_deref(), taken.digest.as_deref())?, common)
            }
        };
        common.print(&report, report_lines)?;
        Ok(if report.same { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Common {
    fn guard(&self) -> Result<Guard, Error> {
        let guard = self.setting.guard()?;
        Ok(self.trace.as_ref().map(|id| guard.with_trace(id)).unwrap_or(guard))
    }

    fn print<T: Serialize>(&self, result: &T, lines: fn(&T) -> Vec<String>) -> Result<(), Error> {
        let mut output = io::stdout().lock();
        allow_closed_pipe(if self.json {
            harmless::write_json_line(&mut output, result)
        } else {
            lines(result).iter().try_for_each(|line| writeln!(output, "{}", harmless::line(line)))
        })
    }
}

fn snapshot_lines(snapshot: &Snapshot) -> Vec<String> {
    let Snapshot { path, digest, files, databases, not_copied, .. } = snapshot;
    let heading = [format!("snapshot: {path}"), format!("digest: {digest}"), format!("files: {files}")];
    heading.into_iter().chain(content_lines(databases, not_copied)).collect()
}

fn report_lines(report: &Report) -> Vec<String> {
    let mut lines = vec![String::from(if report.same { "same" } else { "changed" })];
    lines.extend(report.changes.iter().map(|Change { kind, path, table, rows, .. }| {
        let table =
            table.as_ref().zip(*rows).map(|(table, [old, new])| format!(", table {table} (rows: {old} to {new})"));
        format!("  {}: {path}{}", format!("{kind:?}").to_lowercase(), table.unwrap_or_default())
    }));
    lines.extend(report.restored.iter().map(|place| format!("restored: {place}")));
    lines.extend(content_lines(&report.databases, &report.not_copied));
    lines
}

fn content_lines(databases: &[Database], not_copied: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    for Database { path, tables, intact, .. } in databases {
        lines.push(format!("database: {path}{}", if *intact == Some(true) { " (integrity check passed)" } else { "" }));
        lines.extend(tables.iter().map(|(table, rows)| format!("  rows in {table}: {rows}")));
    }
    lines.extend(not_copied.iter().map(|path| format!("not copied (a secret or a special file): {path}")));
    lines
}
