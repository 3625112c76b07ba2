//! The digests that name grants.
//!
//! A token is `once1:RULE+RULE:ID`. An id is 32 hex digits for what is granted, then 8 for the workspace.

use std::{collections::BTreeSet, path::Path};

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{UNTRUSTED_RULE, asks};
use crate::{Action, Decision, Guard};

const PREFIX: &str = "once1:";
const SUBJECT_DIGITS: usize = 32;
const WORKSPACE_DIGITS: usize = 8;

/// The parts of a token.
pub struct Token<'t> {
    pub rules: Vec<String>,
    pub id: &'t str,
}

impl<'t> Token<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        let (rules, id) = text.strip_prefix(PREFIX)?.split_once(':')?;
        let is_sound = is_id(id) && rules.split('+').all(|rule| !rule.is_empty() && rule.chars().all(is_rule_char));
        is_sound.then(|| Self { rules: rules.split('+').map(Into::into).collect(), id })
    }
}

pub fn is_id(text: &str) -> bool {
    text.len() == SUBJECT_DIGITS + WORKSPACE_DIGITS
        && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// A person pastes the token into a shell.
fn is_rule_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '-' | '_')
}

/// Each field goes in after its length, so that no two lists of fields give the same bytes.
#[derive(Default)]
struct Fields(Sha256);

impl Fields {
    fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((field.as_ref().len() as u32).to_le_bytes());
        self.0.update(field);
        self
    }

    fn hex(self, digits: usize) -> String {
        format!("{:.digits$x}", self.0.finalize())
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("actions and JSON values have a JSON form")
}

/// The SHA-256 of the action as JSON.
pub fn action_digest(action: &Action<'_>) -> String {
    format!("{:x}", Sha256::digest(json(action)))
}

impl Guard {
    /// Names this action in this folder with these objections. If a link is swapped so that the same words reach
    /// another file, the objections differ and so does the token.
    pub(super) fn token(&self, action: &Action<'_>, cwd: Option<&str>, decision: &Decision) -> String {
        let workspace = &self.settings().workspace;
        let mut fields = Fields::default();
        fields.add(PREFIX).add(workspace);
        let folder = cwd.map(|cwd| Path::new(workspace).join(cwd));
        let folder = folder.as_deref().map(|folder| folder.strip_prefix(workspace).unwrap_or(folder));
        folder
            .into_iter()
            .flat_map(Path::components)
            .for_each(|name| _ = fields.add(name.as_os_str().as_encoded_bytes()));
        fields.add("").add(match action {
            Action::Tool { .. } => {
                let mut essence = self.policy().essence(action);
                essence.sort_all_objects();
                json(&essence)
            }
            _ => json(action),
        });
        let mut rules = BTreeSet::new();
        // The mark lives in one process, and a token must be the same in the next.
        for finding in asks(decision).filter(|finding| finding.rule != UNTRUSTED_RULE) {
            rules.insert(&*finding.rule);
            // A reviewer words its reason anew each time.
            if !finding.rule.starts_with("approval.") {
                fields.add(&*finding.rule).add(&finding.target);
            }
        }
        let mut token = String::from(PREFIX);
        for (index, rule) in rules.into_iter().enumerate() {
            token.push_str(if index == 0 { "" } else { "+" });
            token.extend(rule.chars().map(|character| if is_rule_char(character) { character } else { '_' }));
        }
        token.extend([":", &fields.hex(SUBJECT_DIGITS), self.workspace_tag()]);
        token
    }

    pub(super) fn standing_id(&self, rule: &str, target: &str) -> String {
        let mut fields = Fields::default();
        fields.add("standing1:").add(&self.settings().workspace).add(rule).add(target);
        fields.hex(SUBJECT_DIGITS) + self.workspace_tag()
    }

    /// How the ids of this workspace's grants end.
    pub(super) fn workspace_tag(&self) -> &str {
        let tag = || format!("{:.WORKSPACE_DIGITS$x}", Sha256::digest(&self.settings().workspace));
        self.oversight.run.workspace_tag.get_or_init(tag)
    }
}
