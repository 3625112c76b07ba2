//! `loadwall check`.

use std::{
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
};

use loadwall::{Action, Verdict};

use crate::{Error, allow_closed_pipe, batch::Batch, explain::explain, harmless, setting::Setting};

/// Judge a command, a file access, a fetch, SQL or a patch, without running it
#[derive(clap::Args)]
#[command(
    override_usage = "loadwall check [OPTIONS] [--] <COMMAND>\n       \
        loadwall check [OPTIONS] <--read <PATH>|--write <PATH>|--fetch <URL>|--sql <QUERY>|--patch <TEXT>|--batch|--argv <WORD>...>",
    after_help = "Exit status: 0 allow, 1 ask, 2 deny, 3 error. With --batch: 0, or 3 for an error."
)]
pub struct Check {
    #[command(flatten)]
    subject: Subject,
    /// The engine that will run --sql, such as postgres, mysql or sqlite [default: any]
    #[arg(long, value_name = "NAME", requires = "sql")]
    dialect: Option<String>,
    /// Print the Decision as one line of JSON
    #[arg(long)]
    json: bool,
    /// Judge paths as written, and load no policy but --policy
    #[arg(long)]
    no_fs: bool,
    #[command(flatten)]
    setting: Setting,
}

/// These are not `String`s, because an action that is not valid Unicode gets a deny and not a usage error.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Subject {
    /// A command line for bash, as one argument. In a script, put -- before it
    command: Option<OsString>,
    /// Judge a program and its arguments, run with no shell. Takes all the remaining words
    #[arg(long, value_name = "WORD", num_args = 1.., allow_hyphen_values = true)]
    argv: Option<Vec<OsString>>,
    /// Judge a read of this file
    #[arg(long, value_name = "PATH")]
    read: Option<OsString>,
    /// Judge a write to this file
    #[arg(long, value_name = "PATH")]
    write: Option<OsString>,
    /// Judge a request for this URL
    #[arg(long, value_name = "URL")]
    fetch: Option<OsString>,
    /// Judge this SQL
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    sql: Option<OsString>,
    /// Judge this patch, given as text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    patch: Option<OsString>,
    /// Answer each JSON line on standard input with one Decision line
    #[arg(long)]
    batch: bool,
}

impl Subject {
    /// The action and the text that its spans count in; `None` if that is not valid Unicode.
    fn action<'a>(&'a self, dialect: Option<&'a str>) -> Option<(Action<'a>, String)> {
        if let Some(words) = &self.argv {
            let words = words.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?;
            return Some((Action::argv(words.iter().copied()), words.join(" ")));
        }
        let text = [&self.command, &self.read, &self.write, &self.fetch, &self.sql, &self.patch]
            .into_iter()
            .flatten()
            .next()?
            .to_str()?;
        let action = match self {
            Self { read: Some(_), .. } => Action::read(text),
            Self { write: Some(_), .. } => Action::write(text),
            Self { fetch: Some(_), .. } => Action::fetch(text),
            Self { sql: Some(_), .. } => Action::sql(text, dialect),
            Self { patch: Some(_), .. } => Action::patch(text),
            _ => Action::shell(text),
        };
        Some((action, text.to_owned()))
    }
}

impl Check {
    pub fn run(self) -> Result<ExitCode, Error> {
        let builder = self.setting.builder(!self.no_fs);
        let guard = builder.clone().build()?;
        // A line of a batch may name a workspace of its own.
        let cwd =
            if self.no_fs || self.subject.batch { self.setting.cwd.clone() } else { self.setting.working_folder() };
        let cwd = cwd.as_deref();
        if self.subject.batch {
            allow_closed_pipe(Batch { builder, guard, cwd }.serve(io::stdin().lock(), io::stdout().lock()))?;
            return Ok(ExitCode::SUCCESS);
        }

        let (decision, text) = match self.subject.action(self.dialect.as_deref()) {
            Some((action, text)) => (guard.check_in(&action, cwd), text),
            None => (guard.refuse_non_unicode(), String::new()),
        };
        allow_closed_pipe(if self.json {
            harmless::write_json_line(&mut io::stdout().lock(), &decision)
        } else {
            anstream::stdout().write_all(explain(&decision, &text).as_bytes())
        })?;
        Ok(ExitCode::from(match decision.verdict {
            Verdict::Allow => 0,
            Verdict::Ask => 1,
            Verdict::Deny => 2,
        }))
    }
}
