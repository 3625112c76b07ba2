//! `loadwall review`.

use std::{
    io::{self, IsTerminal, Read, Write},
    process::ExitCode,
};

use loadwall::supply;

use crate::{Error, allow_closed_pipe, harmless, setting::Setting};

/// List the changes in a diff that alter who gets to run code
#[derive(clap::Args)]
#[command(
    override_usage = "git diff main | loadwall review [OPTIONS]",
    after_help = "Exit status: 0 nothing to review, 1 changes to review, 3 error."
)]
pub struct Review {
    /// Print the review as one line of JSON
    #[arg(long)]
    json: bool,
    /// Judge the diff alone, without looking at any file
    #[arg(long)]
    no_fs: bool,
    #[command(flatten)]
    setting: Setting,
}

impl Review {
    pub fn run(self) -> Result<ExitCode, Error> {
        if io::stdin().is_terminal() {
            return Err("give a diff on standard input, as in: git diff main | loadwall review".into());
        }
        let guard = self.setting.builder(!self.no_fs).build()?;
        let mut diff = Vec::new();
        let input = io::stdin().lock().take(supply::DIFF_BYTES as u64 + 1).read_to_end(&mut diff);
        input.map_err(|error| format!("cannot read the diff: {error}"))?;
        let review = supply::review(guard.policy(), &diff, &guard.context(self.setting.cwd.as_deref()))?;
        let mut output = io::BufWriter::new(io::stdout().lock());
        let written =
            if self.json { harmless::write_json_line(&mut output, &review) } else { list(&mut output, &review) };
        allow_closed_pipe(written.and_then(|()| output.flush()))?;
        Ok(if review.changes.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(1) })
    }
}

fn list(output: &mut impl Write, review: &supply::Review) -> io::Result<()> {
    let mut count = 0;
    for changes in review.changes.chunk_by(|a, b| a.path == b.path) {
        count += 1;
        writeln!(output, "{}", harmless::line(&changes[0].path))?;
        for change in changes {
            writeln!(output, "  {}: {}", harmless::line(&change.rule), harmless::line(&change.message))?;
        }
    }
    writeln!(output, "Changed files to review: {count} of {}.", review.files)
}
