//! A policy joined to one workspace on this machine.

use std::{
    borrow::Cow,
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use crate::{
    Action, Context, Decision, GuardBuilder, Origin, Policy, PolicyError, RealFileSystem, Settings, SetupError, Source,
    approval::Oversight,
};

/// Judges actions for one workspace. It can be shared between threads, and remembers neither verdicts nor the state
/// of files. It reads its policy files once. Making one can fail; checking cannot.
#[derive(Clone, Debug)]
pub struct Guard {
    policy: Policy,
    settings: Settings,
    pub(crate) oversight: Oversight,
}

impl TryFrom<Settings> for Guard {
    type Error = SetupError;

    fn try_from(settings: Settings) -> Result<Self, SetupError> {
        let policy = Policy::from_layers(&settings.layers)?;
        Ok(Self::from_parts(settings, policy))
    }
}

impl Guard {
    pub(crate) fn from_parts(settings: Settings, policy: Policy) -> Self {
        Self { oversight: Oversight::new(&settings, &policy), policy, settings }
    }

    /// A guard for `workspace`, with every other setting at its default.
    pub fn new(workspace: impl AsRef<Path>) -> Result<Self, SetupError> {
        Self::builder().workspace(workspace.as_ref()).build()
    }

    /// Starts from the defaults.
    pub fn builder() -> GuardBuilder {
        GuardBuilder::default()
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The rules in force.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// A guard for a subagent, which can never hold more than this one. `limits` is a policy in TOML. It can only
    /// tighten, and where it lists writable or readable paths, hosts or tools, no others are permitted.
    pub fn restrict(&self, limits: &str) -> Result<Self, PolicyError> {
        self.restrict_by(Source::new(Origin::Restriction, "restriction", limits))
    }

    /// [`restrict`](Self::restrict), with the policy as a value.
    pub fn restrict_value(&self, limits: &serde_json::Value) -> Result<Self, PolicyError> {
        self.restrict_by(Source::from_value(Origin::Restriction, limits)?)
    }

    pub(crate) fn restrict_by(&self, source: Source) -> Result<Self, PolicyError> {
        let policy = self.policy.with(source.clone())?;
        let mut settings = Settings { trust: policy.trust(Some(self.settings.trust)), ..self.settings.clone() };
        settings.layers.push(source);
        Ok(Self { policy, settings, oversight: self.oversight.for_subagent() })
    }

    /// This guard, with another word on whether actions will run contained.
    pub fn with_sandboxed(&self, sandboxed: bool) -> Self {
        let mut guard = self.clone();
        guard.settings.sandboxed = sandboxed;
        guard
    }

    /// This guard, resolving links whatever its `filesystem` setting.
    pub(crate) fn seeing_files(&self) -> Cow<'_, Self> {
        let mut guard = Cow::Borrowed(self);
        if !self.settings.filesystem {
            guard.to_mut().settings.filesystem = true;
        }
        guard
    }

    /// Judges `action` as run in the workspace's root.
    pub fn check(&self, action: &Action<'_>) -> Decision {
        self.check_in(action, None)
    }

    /// Judges `action` as run in `cwd`: absolute, or relative to the workspace, which is the default.
    pub fn check_in(&self, action: &Action<'_>, cwd: Option<&str>) -> Decision {
        self.fail_closed(|| self.settle(action, cwd, self.weigh(action, &self.context(cwd))))
    }

    /// What the rules alone say: no grant applies, and nothing is logged.
    pub(crate) fn weigh(&self, action: &Action<'_>, context: &Context<'_>) -> Decision {
        self.policy.weigh(action, context)
    }

    /// The setting of an action that runs in `cwd`.
    pub fn context<'a>(&'a self, cwd: Option<&'a str>) -> Context<'a> {
        let settings = &self.settings;
        let mut context = Context::new(&settings.workspace, &settings.home);
        context.cwd = cwd;
        context.temp_dir = settings.temp_dir.as_deref();
        context.host_folders = &settings.host_folders;
        context.trust = settings.trust;
        context.insists_on_trust = true;
        context.sandboxed = settings.sandboxed;
        context.filesystem = settings.filesystem.then_some(&RealFileSystem);
        context
    }

    /// Judges an action given as JSON, such as `{"kind": "shell", "command": "ls"}`. Any other text is denied.
    pub fn check_json(&self, action: &str, cwd: Option<&str>) -> Decision {
        match serde_json::from_str(action) {
            Ok(action) => self.check_in(&action, cwd),
            Err(error) => self.refuse_input(&error.to_string()),
        }
    }

    /// Judges a command line for bash.
    pub fn check_shell(&self, command: &str) -> Decision {
        self.check(&Action::shell(command))
    }

    /// Judges a program and its arguments, run with no shell.
    pub fn check_argv(&self, words: impl IntoIterator<Item = impl Into<String>>) -> Decision {
        self.check(&Action::argv(words))
    }

    /// Judges a read of one file.
    pub fn check_read(&self, path: impl AsRef<Path>) -> Decision {
        path.as_ref().to_str().map_or_else(|| self.refuse_non_unicode(), |path| self.check(&Action::read(path)))
    }

    /// Judges a write to one file, with unknown content.
    pub fn check_write(&self, path: impl AsRef<Path>) -> Decision {
        path.as_ref().to_str().map_or_else(|| self.refuse_non_unicode(), |path| self.check(&Action::write(path)))
    }

    /// Judges a request for a URL.
    pub fn check_fetch(&self, url: &str) -> Decision {
        self.check(&Action::fetch(url))
    }

    /// Judges SQL for the engine that `dialect` names, or for any engine.
    pub fn check_sql(&self, query: &str, dialect: Option<&str>) -> Decision {
        self.check(&Action::sql(query, dialect))
    }

    /// Judges a unified diff, or a patch in Codex's format.
    pub fn check_patch(&self, patch: &str) -> Decision {
        self.check(&Action::patch(patch))
    }

    /// Judges a call to any of an agent's tools.
    pub fn check_tool(&self, name: &str, input: &serde_json::Value) -> Decision {
        self.check(&Action::tool(name, input))
    }

    /// The deny for text that has no `str` form: invalid UTF-8, or a lone surrogate. Replacing the bad part instead
    /// would judge an action other than the one that runs.
    pub fn refuse_non_unicode(&self) -> Decision {
        self.refuse_input("the text is not valid Unicode")
    }

    /// The deny, logged, for a request that could not be read as an action.
    pub fn refuse_input(&self, reason: &str) -> Decision {
        self.settle_refusal(self.policy.refuse_input(reason))
    }

    pub(crate) fn fail_closed(&self, check: impl FnOnce() -> Decision) -> Decision {
        // A check changes no shared state, so a panic leaves nothing half done.
        panic::catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|_| self.policy.refuse_after_fault())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_deny() {
        let guard = Guard::new("/project").unwrap();
        let decision = guard.fail_closed(|| panic!("planted"));
        assert_eq!(decision, guard.policy().refuse_after_fault());
        assert_eq!(decision.verdict, crate::Verdict::Deny);
    }
}
