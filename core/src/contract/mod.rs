//! Return contracts: a subagent's answer is data of a fixed shape, never authority.

mod describe;
mod envelope;
mod reader;
mod refusal;
mod terms;

use alloc::{format, string::String};

pub use envelope::{Assignment, Envelope, accept, sha256};
pub use refusal::{Refusal, RefusalKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use terms::Manifests;
use terms::{Shape, Terms};

/// What a subagent may return: one JSON object with exactly these keys.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "Terms", into = "Terms")]
pub struct Contract(Terms);

impl TryFrom<Terms> for Contract {
    type Error = String;

    fn try_from(terms: Terms) -> Result<Self, String> {
        terms.check().map(|()| Self(terms))
    }
}

impl From<Contract> for Terms {
    fn from(contract: Contract) -> Self {
        contract.0
    }
}

impl Contract {
    /// The value that `text` holds, if it keeps the contract. Where both the contract and `manifests` have a manifest
    /// of one name, an id must be in both.
    pub fn validate(&self, text: &str, manifests: &Manifests) -> Result<Value, Refusal> {
        let ids = self.ids(manifests);
        self.0.walk(|shape, path, _| match shape {
            Shape::Id { manifest, .. } if ids.sets(manifest).next().is_none() => {
                let expected = format!("the manifest {manifest:?}, listed in the contract or given by the caller");
                Err(Refusal::new(RefusalKind::NoManifest, path, expected))
            }
            _ => Ok(()),
        })?;
        reader::read(&self.0.fields, ids, text)
    }

    /// The contract in words, for a subagent's prompt or its retry.
    pub fn describe(&self, manifests: &Manifests) -> String {
        describe::contract(&self.0, self.ids(manifests))
    }

    fn ids<'a>(&'a self, given: &'a Manifests) -> Ids<'a> {
        Ids([&self.0.manifests, given])
    }
}

/// The contract's manifests and the caller's.
#[derive(Clone, Copy)]
struct Ids<'a>([&'a Manifests; 2]);

impl<'a> Ids<'a> {
    fn sets(self, manifest: &str) -> impl Iterator<Item = &'a alloc::collections::BTreeSet<String>> {
        self.0.into_iter().filter_map(move |manifests| manifests.get(manifest))
    }

    fn holds(self, manifest: &str, id: &str) -> bool {
        self.sets(manifest).map(|set| set.contains(id)).reduce(|a, b| a && b) == Some(true)
    }
}
