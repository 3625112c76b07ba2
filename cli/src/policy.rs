//! `loadwall policy show`.

use std::{
    fmt::Write as _,
    io::{self, Write},
    process::ExitCode,
};

use loadwall::{Guard, Origin};
use serde_json::json;

use crate::{Error, allow_closed_pipe, harmless, setting::Setting};

/// Inspect the policy
#[derive(clap::Args)]
pub struct Policy {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Print what is in force, and where each part comes from
    Show {
        /// Print it as one line of JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        setting: Setting,
    },
}

impl Policy {
    pub fn run(self) -> Result<ExitCode, Error> {
        let Task::Show { json, setting } = self.task;
        let guard = setting.guard()?;
        let policy = guard.policy();
        let summary = json!({
            "policy": policy.digest(),
            "mode": if policy.is_read_only() { "read-only" } else { "workspace-write" },
            "trust": guard.settings().trust,
            "on_ask": if policy.refuses_asks() { "deny" } else { "ask" },
            "log_only": policy.is_log_only(),
        });
        let mut output = io::stdout().lock();
        allow_closed_pipe(if json {
            harmless::write_json_line(&mut output, &json!({"in_force": summary, "settings": policy.settings()}))
        } else {
            let summary = summary.as_object().into_iter().flatten().map(|(key, value)| format!("  {key} = {value}\n"));
            let text = format!("In force, over the built-in rules\n{}{}", summary.collect::<String>(), layers(&guard));
            output.write_all(harmless::lines(&text).as_bytes())
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn layers(guard: &Guard) -> String {
    let (mut text, settings) = (String::new(), guard.policy().settings());
    for source in guard.policy().sources() {
        let origin = match source.origin {
            Origin::Managed => "Managed",
            Origin::User => "User",
            Origin::Project => "Project, not trusted",
            Origin::TrustedProject => "Project, trusted",
            _ => "Given",
        };
        let _ = writeln!(text, "\n{origin}: {}", source.name.escape_debug());
        for setting in settings.iter().filter(|setting| setting.origin == source.origin) {
            let note = if setting.is_ignored { "  # ignored until you run `loadwall trust`" } else { "" };
            let _ = writeln!(text, "  {}{note}", describe(setting));
        }
    }
    text
}

/// One line, whatever the key and the value hold.
pub fn describe(setting: &loadwall::Setting) -> String {
    format!("{} = {}", setting.key, setting.value).replace('\n', "\\n")
}
