//! The policy as settings for other hosts' own sandboxes.

mod formats;
mod lists;

use std::str::FromStr;

use lists::Lists;
use serde::{Deserialize, Serialize};

use crate::{Guard, boundary::Boundary};

/// A sandbox that takes its own settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    /// Claude Code's `settings.json`.
    Claude,
    /// Codex's `config.toml`.
    Codex,
    /// The same file, with a permission profile. That says more than a sandbox mode can, but is in beta.
    CodexProfile,
    /// Anthropic's sandbox-runtime.
    Srt,
}

/// A name that is not a [`Host`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown host {0:?}: use claude, codex, codex-profile or srt")]
pub struct UnknownHost(String);

impl FromStr for Host {
    type Err = UnknownHost;

    fn from_str(name: &str) -> Result<Self, UnknownHost> {
        serde_json::from_value(name.into()).map_err(|_| UnknownHost(name.into()))
    }
}

/// What [`Guard::export`] gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The settings file's text.
    pub settings: String,
    /// What the host cannot express, one sentence each.
    pub gaps: Vec<String>,
}

impl Guard {
    /// Writes this guard's boundary as fail-closed settings for `host`. They describe this machine as it is now.
    pub fn export(&self, host: Host) -> Exported {
        let guard = self.seeing_files();
        let boundary = Boundary::new(guard.policy(), &guard.context(None));
        let mut lists = Lists::of(&boundary);
        let settings = match host {
            Host::Claude => format!("{:#}\n", lists.for_claude(&boundary)),
            Host::Srt => format!("{:#}\n", lists.for_srt()),
            Host::CodexProfile => lists.for_codex_profile(&boundary),
            Host::Codex => lists.for_codex(&boundary),
        };
        lists.gaps.push(
            "Rules about commands, SQL and tools are not part of any sandbox; Loadwall's hook applies them.".into(),
        );
        Exported { settings, gaps: lists.gaps }
    }
}
