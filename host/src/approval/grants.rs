//! Issuing, finding, listing and revoking grants.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
    sync::{MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{asks, store::Store, token::Token};
use crate::{Action, Decision, Finding, Guard, audit::AuditError, redact};

/// How long a once-grant, or the ask behind a token, waits to be used.
const ONCE_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_LIFETIME: Duration = Duration::from_secs(366 * 24 * 60 * 60);
const SHORTEST_ID: usize = 6;

/// A person's permission. It holds digests and redacted text alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Grant {
    /// A digest of what is granted.
    pub id: String,
    /// True for one exact action, once; false for a rule and a target.
    pub once: bool,
    /// The workspace that it holds in. A bare token from another workspace does not tell.
    pub workspace: Option<String>,
    /// The rules that it settles.
    pub rules: Vec<String>,
    /// The action or the target, redacted. A token that no `authorize` call left a request for does not tell.
    pub summary: Option<String>,
    /// What the action would do, redacted.
    pub effects: Vec<String>,
    /// When it ends, in milliseconds since 1970. With none, it ends with the run.
    pub expires: Option<u64>,
    /// Who gave it.
    pub by: Option<String>,
}

impl Grant {
    pub(super) fn is_live(&self) -> bool {
        self.expires.is_none_or(|expires| after(Duration::ZERO) < expires)
    }
}

fn after(wait: Duration) -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(u64::MAX, |now| (now + wait).as_millis() as u64)
}

/// What a standing grant covers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    /// A rule's id.
    pub rule: String,
    /// A finding's target, whole. It is not a pattern.
    pub target: String,
}

/// How long a standing grant lasts. In JSON it is `"run"` or `{"seconds": 3600}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lifetime {
    /// In memory, for this guard and all that share its run.
    Run,
    /// Stored, for every process that guards the workspace.
    Seconds(u64),
}

/// Why a grant could not be issued, listed or revoked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GrantError {
    /// The text is not a token.
    #[error("that is not a grant token: copy the whole word, which starts with once1:")]
    BadToken,
    /// The rule and target would let through more than they say, or nothing.
    #[error(
        "{0} cannot be granted for that target. A standing grant needs a rule that asks about one path, host, \
         package, table or project command, and that target in full; approve anything else once, by its token"
    )]
    NotGrantable(String),
    /// The time is zero or too long.
    #[error("a grant must last between a second and a year")]
    BadLifetime,
    /// No grant has the id, or several start with it.
    #[error("{0:?} does not name exactly one grant")]
    NotFound(String),
    /// The guard was made with `filesystem(false)`.
    #[error("a guard that looks at no files cannot store a grant")]
    NoStore,
    /// The folder of grants cannot be used.
    #[error("cannot use {}: {cause}", folder.display())]
    Store {
        /// The folder.
        folder: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// The change could not be logged.
    #[error("cannot write the audit log: {0}")]
    Audit(#[from] AuditError),
}

impl Guard {
    /// What [`grant_once`](Self::grant_once) would issue, to show a person first.
    pub fn describe_token(&self, token: &str) -> Result<Grant, GrantError> {
        let Token { rules, id } = Token::parse(token.trim()).ok_or(GrantError::BadToken)?;
        let request = Store::requests(self.settings()).and_then(|requests| requests.get(id));
        let expires = Some(after(ONCE_LIFETIME));
        match request {
            Some(request) if request.rules != rules => Err(GrantError::BadToken),
            Some(request) => Ok(Grant { expires, ..request }),
            None => {
                let workspace = id.ends_with(self.workspace_tag()).then(|| self.settings().workspace.clone());
                let effects = Vec::new();
                Ok(Grant { id: id.into(), once: true, workspace, rules, summary: None, effects, expires, by: None })
            }
        }
    }

    /// Issues the grant that an ask carried. The next `authorize` of that exact action, within a day, spends it.
    pub fn grant_once(&self, token: &str, by: Option<&str>) -> Result<Grant, GrantError> {
        let grant = Grant { by: by.map(Into::into), ..self.describe_token(token)? };
        let store = Store::grants(self.settings()).ok_or(GrantError::NoStore)?;
        self.log_grant(&grant)?;
        store.put(&grant)?;
        Ok(grant)
    }

    /// Issues a standing grant. A path may be relative to the workspace or start with `~/`.
    pub fn grant(&self, rule: &str, target: &str, lifetime: Lifetime, by: Option<&str>) -> Result<Grant, GrantError> {
        let settings = self.settings();
        let target = if Finding::targets_paths(rule) && !target.is_empty() {
            let path = match Path::new(target).strip_prefix("~") {
                Ok(rest) => Path::new(&settings.home).join(rest),
                Err(_) => Path::new(&settings.workspace).join(target),
            };
            path.components().collect::<PathBuf>().to_string_lossy().into_owned()
        } else if rule.starts_with("network.") {
            target.trim_end_matches('.').to_lowercase()
        } else {
            target.into()
        };
        // A finding names a host, so a grant for a whole URL would never apply.
        if rule.starts_with("network.") && target.contains("://") {
            return Err(GrantError::NotGrantable(rule.into()));
        }
        self.grant_scope(&Scope { rule: rule.into(), target }, lifetime, by)
    }

    pub(super) fn grant_scope(&self, scope: &Scope, lifetime: Lifetime, by: Option<&str>) -> Result<Grant, GrantError> {
        let Scope { rule, target } = scope;
        if !Finding::can_stand(rule, target) {
            return Err(GrantError::NotGrantable(rule.clone()));
        }
        let expires = match lifetime {
            Lifetime::Run => None,
            Lifetime::Seconds(seconds) if (1..=MAX_LIFETIME.as_secs()).contains(&seconds) => {
                Some(after(Duration::from_secs(seconds)))
            }
            Lifetime::Seconds(_) => return Err(GrantError::BadLifetime),
        };
        let grant = Grant {
            id: self.standing_id(rule, target),
            once: false,
            workspace: Some(self.settings().workspace.clone()),
            rules: vec![rule.clone()],
            summary: Some(redact::target(rule, target, &self.context(None))),
            effects: Vec::new(),
            expires,
            by: by.map(Into::into),
        };
        self.log_grant(&grant)?;
        match Store::grants(self.settings()).filter(|_| expires.is_some()) {
            Some(store) => store.put(&grant)?,
            None => {
                let mut grants = self.run_grants();
                grants.retain(|other| other.id != grant.id && other.is_live());
                grants.push(grant.clone());
            }
        }
        Ok(grant)
    }

    /// The grants in force in this workspace, those that end first coming first.
    pub fn grants(&self) -> Result<Vec<Grant>, GrantError> {
        let mut grants = self.grants_everywhere()?;
        grants.retain(|grant| grant.id.ends_with(self.workspace_tag()));
        Ok(grants)
    }

    /// Like [`grants`](Self::grants), with the stored grants of the user's other workspaces.
    pub fn grants_everywhere(&self) -> Result<Vec<Grant>, GrantError> {
        let mut grants = Store::grants(self.settings()).map_or(Ok(Vec::new()), |store| store.list())?;
        grants.extend(self.run_grants().iter().filter(|grant| grant.is_live()).cloned());
        grants.sort_by(|a, b| (a.expires, &a.id).cmp(&(b.expires, &b.id)));
        Ok(grants)
    }

    /// Ends the grant that has this token, or whose id starts with these six or more digits. It ends even if logging
    /// that fails.
    pub fn revoke(&self, id: &str) -> Result<Grant, GrantError> {
        let start = Token::parse(id).map_or(id, |token| token.id);
        let mut named = self.grants_everywhere()?.into_iter().filter(|grant| grant.id.starts_with(start));
        let grant = named.next().filter(|first| start.len() >= SHORTEST_ID && named.all(|other| other.id == first.id));
        let grant = grant.ok_or_else(|| GrantError::NotFound(id.into()))?;
        self.run_grants().retain(|other| other.id != grant.id);
        Store::grants(self.settings()).map(|store| store.remove(&grant.id)).transpose()?;
        self.log_revocation(&grant)?;
        Ok(grant)
    }

    fn run_grants(&self) -> MutexGuard<'_, Vec<Grant>> {
        self.oversight.run.grants.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A grant for each finding that asks, if each has one.
    pub(super) fn standing_grants_for(&self, decision: &Decision) -> Option<Vec<Grant>> {
        if !self.settings().filesystem && self.run_grants().is_empty() {
            return None;
        }
        let (mut seen, mut grants) = (BTreeSet::new(), Vec::new());
        for Finding { rule, target, .. } in asks(decision) {
            if seen.insert((rule, target)) {
                Finding::can_stand(rule, target).then_some(())?;
                let id = self.standing_id(rule, target);
                let in_run = self.run_grants().iter().find(|grant| grant.id == id && grant.is_live()).cloned();
                grants.push(in_run.or_else(|| Store::grants(self.settings())?.get(&id)).filter(|grant| !grant.once)?);
            }
        }
        (!grants.is_empty()).then_some(grants)
    }

    /// The standing grants that would settle `decision`; none if no set of them would.
    pub(super) fn scopes_for(&self, decision: &Decision) -> Vec<Scope> {
        let can_stand = asks(decision).all(|finding| Finding::can_stand(&finding.rule, &finding.target));
        if !can_stand || self.withheld_destination(decision).is_some() {
            return Vec::new();
        }
        let scope = |finding: &Finding| Scope { rule: finding.rule.to_string(), target: finding.target.clone() };
        asks(decision).map(scope).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Takes the once-grant for `token`, unless another process does first.
    pub(super) fn spend(&self, token: &str) -> Option<Grant> {
        let (store, token) = (Store::grants(self.settings())?, Token::parse(token)?);
        // The rules are what the person saw, so a token with other rules written into it settles nothing.
        let grant = store.get(token.id).filter(|grant| grant.once && grant.rules == token.rules)?;
        store.remove(token.id).ok()?.then_some(grant)
    }

    /// Leaves a redacted note of an ask for `loadwall allow` to show. The token works without it.
    pub(super) fn file_request(&self, action: &Action<'_>, cwd: Option<&str>, decision: &Decision) {
        let token = decision.grant.as_deref().and_then(Token::parse);
        let Some((requests, Token { rules, id })) = Store::requests(self.settings()).zip(token) else { return };
        let context = self.context(cwd);
        let _ = requests.put(&Grant {
            id: id.into(),
            once: true,
            workspace: Some(self.settings().workspace.clone()),
            rules,
            summary: Some(redact::summary(action, &context)),
            effects: redact::effects(decision, &context),
            expires: Some(after(ONCE_LIFETIME)),
            by: None,
        });
        // Clearing out old notes reads them all, so only one ask in 256 does it.
        if id.starts_with("00") {
            let _ = requests.list();
        }
    }
}
