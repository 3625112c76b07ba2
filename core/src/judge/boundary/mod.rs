//! What a sandbox must enforce, worked out from the tables and lists that the judge uses.

mod listed;
mod opening;

use alloc::{borrow::Cow, format, string::String, vec::Vec};

pub use listed::{Listed, fixed_secrets, git_settings, listed_names, system_folders, toolchain_home, toolchains};
use opening::Opening;
pub use opening::Passage;

use super::{
    deletion::is_in_build_folder,
    names::{self, Named},
    places::{Place, place},
    sensitive::DEPENDENCY_FOLDERS,
};
pub use crate::shell::analysis::environment::is_credential;
use crate::{
    Context, Decision, Policy,
    paths::{self, below},
    policy::PathClass,
    rules::Rule,
};

/// How a path stands towards code that we cannot see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Hidden, because it is a secret.
    Secret,
    /// Hidden, because reading it would ask or is not permitted.
    Outside,
    /// Read-only, because changing it is denied.
    Protected,
    /// Read-only, because changing it would ask.
    Review,
    /// Read-only, because of where it lies.
    Readable,
    /// Open.
    Writable,
}

impl Standing {
    /// Whether it is set apart from the place that it lies in.
    pub fn is_guarded(self) -> bool {
        matches!(self, Self::Secret | Self::Protected | Self::Review)
    }
}

/// The policy as it applies to one sandbox. Paths given to it are absolute, normal and free of links.
pub struct Boundary<'a> {
    policy: &'a Policy,
    workspace: &'a str,
    home: &'a str,
    temp_dir: Option<&'a str>,
    /// Whether the policy guards or confines paths that the built-in names do not show.
    has_own_lists: bool,
    roots: Vec<(String, bool)>,
    opening: Opening,
}

impl<'a> Boundary<'a> {
    /// The boundary with nothing approved.
    pub fn new(policy: &'a Policy, context: &Context<'a>) -> Self {
        use PathClass::{Protected, Readable, Review, Secret, Writable};
        let globs =
            || [Secret, Protected, Review, Writable, Readable].into_iter().flat_map(|class| policy.globs(class));
        let is_wild = |class| policy.globs(class).any(|glob| glob.root(context).is_none_or(|(_, is_whole)| !is_whole));
        let has_exception = |class| policy.lists(class).flat_map(|globs| &globs.list).any(|glob| glob.is_exception());
        let has_own_lists = policy.confines()
            || [Secret, Protected, Review, Writable, Readable]
                .into_iter()
                .any(|class| is_wild(class) || has_exception(class));
        let roots = globs().filter_map(|glob| glob.root(context)).collect();
        let Context { workspace, home, temp_dir, .. } = *context;
        Self { policy, workspace, home, temp_dir, has_own_lists, roots, opening: Opening::default() }
    }

    /// The boundary for one run, whose `decision` was allowed or approved.
    pub fn for_run(policy: &'a Policy, context: &Context<'a>, decision: &Decision, is_program_known: bool) -> Self {
        Self { opening: Opening::new(decision, context, is_program_known), ..Self::new(policy, context) }
    }

    /// The project's root folder.
    pub fn workspace(&self) -> &'a str {
        self.workspace
    }

    /// The user's home folder.
    pub fn home(&self) -> &'a str {
        self.home
    }

    /// The folder that `TMPDIR` named.
    pub fn temp_dir(&self) -> Option<&'a str> {
        self.temp_dir
    }

    /// Whether the run's command was understood whole, so that it runs no code that we cannot see.
    pub fn is_understood(&self) -> bool {
        self.opening.is_understood
    }

    /// The ask-first paths that the run may change.
    pub fn approved(&self) -> &[String] {
        &self.opening.approved
    }

    /// What the run may use beyond the workspace.
    pub fn passages(&self) -> &[Passage] {
        &self.opening.passages
    }

    /// Where each of the policy's own globs starts, and whether it matches all that is there.
    pub fn roots(&self) -> &[(String, bool)] {
        &self.roots
    }

    /// The hosts and registries that the policy lets any command fetch from, as it spells them.
    pub fn allowed_hosts(&self) -> Vec<String> {
        let layers = self.policy.layers.iter().filter(|layer| layer.loosens());
        let hosts = layers.flat_map(|layer| layer.allowed_hosts.patterns());
        hosts.filter(|host| self.policy.host_verdict(&host.replace('*', "x")) != crate::Verdict::Deny).collect()
    }

    /// The hosts that the policy denies by name.
    pub fn denied_hosts(&self) -> Vec<String> {
        self.policy.layers.iter().flat_map(|layer| layer.denied_hosts.patterns()).collect()
    }

    /// Whether a file of any name could stand apart from its folder.
    pub fn has_own_lists(&self) -> bool {
        self.has_own_lists
    }

    /// Whether `path` is in a temporary folder.
    pub fn is_temporary(&self, path: &str) -> bool {
        matches!(place(path, &self.context()), Place::Temporary(_))
    }

    /// Whether no allowlist rules out reading `path`.
    pub fn permits_read(&self, path: &str) -> bool {
        self.policy.permits_read(path, false, &self.context())
    }

    /// False if something called `name` is sure to stand as its folder does, unless that [leads](Self::leads) on.
    #[inline]
    pub fn may_stand_apart(&self, name: &str) -> bool {
        self.has_own_lists || listed::may_start_a_name(name) || self.roots.iter().any(|(root, _)| root.ends_with(name))
    }

    /// Whether `folder` is the first part of a guarded path, as `.github` is of `.github/workflows`.
    pub fn leads(&self, folder: &str) -> bool {
        let is_above = |root: &str| below(folder, root).is_some_and(|rest| !rest.is_empty());
        listed::leads(folder, self.home) || is_above(self.home) || self.roots.iter().any(|(root, _)| is_above(root))
    }

    /// Whether `path` is build output, or somebody else's code.
    pub fn is_generated(&self, path: &str) -> bool {
        below(self.workspace, path).is_some_and(is_generated)
    }

    /// How `path` stands. A folder stands as a plainly named file in it would.
    pub fn standing(&self, path: &str, is_folder: bool) -> Standing {
        let subject = if is_folder { Cow::Owned(format!("{}/_", path.trim_end_matches('/'))) } else { path.into() };
        let (subject, context) = (&*subject, self.context());
        let is_in = |class| self.policy.is_in(class, subject, &context);
        let (named, place) = (Named::new(subject, self.home), place(subject, &context));
        let is_approved = self.opening.approves(path);
        // Packages ship all sorts of names, none of which is obeyed there, and their managers must replace them.
        let is_packaged = matches!(place, Place::Workspace(_)) && is_in_package(path, self.workspace);
        let is_secret = named.is_secret() && !(is_packaged && self.opening.opens(Rule::ReviewPrograms));
        if (is_secret || is_in(PathClass::Secret)) && !self.opening.approves_secret(path) {
            return Standing::Secret;
        }
        let is_permitted = self.policy.permits_read(subject, false, &context);
        let passage = self.opening.passage(path);
        let is_in_workspace = matches!(place, Place::Workspace(_));
        let is_open = is_in_workspace || is_in(PathClass::Writable) || passage.is_some_and(|passage| passage.writes);
        let is_readable = is_open || passage.is_some() || place == Place::Readable || is_in(PathClass::Readable);
        if !is_readable || (!is_permitted && (place != Place::Readable || is_in_workspace)) {
            return Standing::Outside;
        }
        if !is_open || self.policy.is_read_only() || !self.policy.permits_write(subject, false, &context) {
            return Standing::Readable;
        }
        let protection = named.protection().filter(|rule| !is_packaged || *rule == Rule::ProtectedLoadwall);
        if protection.is_some() || is_in(PathClass::Protected) {
            return Standing::Protected;
        }
        let in_project = match place {
            Place::Workspace(rest) => Some(rest),
            Place::Temporary(_) => None,
            _ => Some(subject),
        };
        let is_reviewed = in_project.filter(|_| !is_packaged).is_some_and(|rest| {
            names::review(rest).is_some_and(|rule| {
                let is_copy = matches!(rule, Rule::ReviewManifest | Rule::ReviewLockfile) && is_generated(rest);
                !is_copy && !self.opening.opens(rule)
            })
        });
        let is_locked = (is_reviewed || is_in(PathClass::Review)) && !is_approved && !self.opening.opens_all;
        if is_locked { Standing::Review } else { Standing::Writable }
    }

    /// Whether the run may make this guarded `path`, although it could not change one that was there.
    pub fn accepts_new(&self, path: &str) -> bool {
        let is_first_lockfile = self.opening.installs && names::review(paths::name(path)) == Some(Rule::ReviewLockfile);
        is_first_lockfile || (self.opening.opens_all && paths::name(path) == ".git")
    }

    /// A `Context` cannot be shared between threads, so it is made again on each use.
    fn context(&self) -> Context<'a> {
        Context { temp_dir: self.temp_dir, ..Context::new(self.workspace, self.home) }
    }
}

fn is_generated(relative: &str) -> bool {
    is_in_build_folder(relative) || paths::components(relative).any(|name| DEPENDENCY_FOLDERS.holds(name))
}

fn is_in_package(path: &str, workspace: &str) -> bool {
    let names = paths::components(below(workspace, path).unwrap_or_default());
    let mut inside = names.skip_while(|name| !matches!(*name, "node_modules" | "site-packages")).skip(1);
    inside.next().is_some_and(|package| package != ".bin") && inside.next().is_some()
}
