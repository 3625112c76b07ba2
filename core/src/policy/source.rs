//! The text of one layer of policy, and where it comes from.

use alloc::{
    format,
    string::{String, ToString},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Authority, PolicyError};

/// Who wrote a layer. That decides whether it may loosen the policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// The machine's administrator.
    Managed,
    /// The user.
    User,
    /// The project, whose file can only tighten.
    Project,
    /// The project, in a file that the user has read and trusted.
    TrustedProject,
    /// The embedding program, or the command line.
    Caller,
    /// The limits of a subagent. It can only tighten, and where it lists what is permitted, nothing else is.
    Restriction,
}

impl Origin {
    pub(super) fn authority(self) -> Authority {
        match self {
            Self::Managed | Self::User | Self::TrustedProject | Self::Caller => Authority::Loosens,
            Self::Project => Authority::Tightens,
            Self::Restriction => Authority::Restricts,
        }
    }
}

/// One layer of policy, before it is parsed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Who wrote it.
    pub origin: Origin,
    /// What errors call it. If this is an absolute path, that file is protected.
    pub name: String,
    text: String,
    pub(super) is_converted: bool,
}

impl Source {
    /// A policy in TOML.
    pub fn new(origin: Origin, name: impl Into<String>, toml: impl Into<String>) -> Self {
        Self { origin, name: name.into(), text: toml.into(), is_converted: false }
    }

    /// A policy with the same keys as the TOML, such as a Python dict.
    pub fn from_value(origin: Origin, policy: &serde_json::Value) -> Result<Self, PolicyError> {
        let text = toml::to_string(policy).map_err(|_| PolicyError {
            file: "policy".into(),
            line: None,
            message: "it must be an object with no null in it; leave such keys out".to_string(),
        })?;
        Ok(Self { is_converted: true, ..Self::new(origin, "policy", text) })
    }

    /// The text, without a byte-order mark.
    pub fn toml(&self) -> &str {
        self.text.strip_prefix('\u{feff}').unwrap_or(&self.text)
    }

    /// The SHA-256 of the text in hex, whatever its line ends.
    pub fn digest(&self) -> String {
        let digest = self.toml().lines().fold(Sha256::new(), |hash, line| hash.chain_update(line).chain_update("\n"));
        format!("{:x}", digest.finalize())
    }
}
