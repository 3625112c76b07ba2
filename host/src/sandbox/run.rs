//! One run, from the question to the record.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::{Duration, Instant, SystemTime},
};

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{
    Outcome, RunError, RunOptions,
    bubblewrap::{Arguments, Network},
    destinations::{Destinations, SCRIPTS_OFF},
    environment,
    git_settings::GitSettings,
    layout::Layout,
    needs, process, programs,
    proxy::Proxy,
    repository,
    reserved::Reserved,
    staging::Staging,
    watch::Watch,
};
use crate::{
    Action, Command, Decision, EffectKind, Guard, Verdict,
    approval::{Answer, Callback, Request, Review, action_digest},
    boundary::Boundary,
};

struct Run<'r> {
    guard: &'r Guard,
    options: &'r RunOptions,
    words: Vec<String>,
    cwd: PathBuf,
    bubblewrap: PathBuf,
    timeout: Option<Duration>,
}

/// How the network could be opened for a command.
struct Plan {
    destinations: Destinations,
    /// Opens the proxy's listener inside the sandbox.
    perl: Option<PathBuf>,
    /// Whether the approver was told that the whole network would be open.
    is_unfiltered: bool,
}

pub fn run(
    guard: &Guard,
    command: Command<'_>,
    options: &RunOptions,
    approver: Option<Callback<'_, Answer>>,
    reviewer: Option<Callback<'_, Review>>,
) -> Result<Outcome, RunError> {
    let cwd = options.cwd.as_deref();
    let boundary = Boundary::new(guard.policy(), &guard.context(cwd));
    let run = Run::new(guard, &boundary, &command, options)?;
    let action = Action::Shell { command };
    let plan = OnceLock::new();
    let ask = |request: &Request<'_>| {
        let mut request = request.clone();
        let made = run.plan(&boundary, &request.decision, true);
        plan.get_or_init(|| made).disclose(&mut request.decision);
        approver.map_or(Ok(Answer::no()), |approver| approver(&request))
    };
    let mut decision = guard.authorize(&action, cwd, approver.map(|_| &ask as Callback<'_, Answer>), reviewer);
    if decision.verdict == Verdict::Deny {
        return Ok(Outcome::new(decision));
    }
    let plan = plan.into_inner().unwrap_or_else(|| run.plan(&boundary, &decision, false));
    plan.name_hosts(&mut decision);
    if let Some(host) = plan.destinations.forbidden(guard.policy()) {
        decision.object("policy.host", host);
    }
    if !decision.is_allowed() {
        return Ok(Outcome::new(decision));
    }
    let started = Instant::now();
    let result = run.contain(decision, &plan);
    let outcome = match &result {
        Ok(outcome) => Some(outcome),
        Err(RunError::Afterwards { outcome, .. }) => Some(&**outcome),
        Err(_) => None,
    };
    match (record(guard, &action, outcome, options.capture, started.elapsed()), result) {
        (Err(error), Ok(outcome)) => Err(outcome.failed_afterwards(error)),
        (_, result) => result,
    }
}

impl Plan {
    fn name_hosts(&self, decision: &mut Decision) {
        for (name, hosts) in &self.destinations.meanings {
            for finding in
                decision.findings.iter_mut().filter(|it| it.target == *name && it.rule.starts_with("network."))
            {
                finding.message += &format!(" Here that means {}.", hosts.join(", ").escape_debug());
            }
        }
    }

    fn disclose(&self, decision: &mut Decision) {
        self.name_hosts(decision);
        if self.is_unfiltered {
            let cause = self.destinations.unfilterable.join(", ");
            let cause = if cause.is_empty() { "named hosts without perl" } else { &cause };
            decision.object("network.unfiltered", cause);
        }
    }
}

impl<'r> Run<'r> {
    fn new(
        guard: &'r Guard,
        boundary: &Boundary<'_>,
        command: &Command<'_>,
        options: &'r RunOptions,
    ) -> Result<Self, RunError> {
        let unavailable = |cause: String| RunError::Unavailable(cause);
        let bubblewrap = programs::find(boundary, "bwrap")
            .map_err(|error| unavailable(format!("{error}; it comes with the bubblewrap package")))?;
        let workspace = Path::new(boundary.workspace());
        if workspace.parent().is_none() || !fs::canonicalize(workspace).is_ok_and(|real| real == workspace) {
            return Err(unavailable(format!(
                "the workspace {workspace:?} must be an existing folder below the root, with no links"
            )));
        }
        let cwd = workspace.join(options.cwd.as_deref().unwrap_or_default());
        let cwd = fs::canonicalize(&cwd).map_err(|error| unavailable(format!("cannot work in {cwd:?}: {error}")))?;
        let timeout = options.timeout.map(Duration::try_from_secs_f64).transpose();
        let timeout =
            timeout.map_err(|_| unavailable("the time limit must be a number of seconds, not below 0".into()))?;
        let words = match command {
            Command::Line(line) => vec!["bash".into(), "-c".into(), "--".into(), line.to_string()],
            Command::Argv(words) => words.clone(),
        };
        Ok(Self { guard, options, words, cwd, bubblewrap, timeout })
    }

    fn plan(&self, boundary: &Boundary<'_>, decision: &Decision, is_shown: bool) -> Plan {
        let destinations = Destinations::of(decision, boundary, &self.cwd, &self.words);
        let has_names = !destinations.named.is_empty();
        let perl =
            (has_names || self.has_standing_hosts(boundary)).then(|| programs::find(boundary, "perl").ok()).flatten();
        let needs_all = !destinations.unfilterable.is_empty() || (has_names && perl.is_none());
        // A policy that rules any host out cannot be kept without the filter.
        let may_open_all =
            || boundary.denied_hosts().is_empty() && self.guard.policy().host_verdict("any.invalid") != Verdict::Deny;
        Plan { is_unfiltered: is_shown && needs_all && may_open_all(), destinations, perl }
    }

    /// After untrusted content was read, only hosts that the command names are open.
    fn has_standing_hosts(&self, boundary: &Boundary<'_>) -> bool {
        !boundary.allowed_hosts().is_empty() && self.guard.untrusted().is_empty()
    }

    fn contain(&self, decision: Decision, plan: &Plan) -> Result<Outcome, RunError> {
        let (policy, context) = (self.guard.policy(), self.guard.context(self.options.cwd.as_deref()));
        let is_program_known = programs::is_search_path_sound(&Boundary::new(policy, &context));
        let boundary = &Boundary::for_run(policy, &context, &decision, is_program_known);
        let git_settings = GitSettings::start(boundary, &self.cwd);
        let reserved = Reserved::all(boundary)?;
        let started = SystemTime::now();

        let (repositories, outer_roots) = needs::repositories(boundary, &decision, &self.words, &self.cwd);
        let mut layout = Layout::new(boundary, &outer_roots);
        let mut placeholders = Vec::new();
        // Even `git status` writes to the index.
        let only_reads = boundary.is_understood()
            && decision.effects.iter().all(|effect| effect.kind == EffectKind::Read)
            && !repository::is_mentioned(&self.words);
        for repository in &repositories {
            placeholders.push(repository.open(boundary, &mut layout, only_reads)?);
        }
        needs::show_program(boundary, &mut layout, &self.words, &self.cwd)?;
        needs::open_caches(
            boundary,
            &mut layout,
            if policy.is_read_only() { &[] } else { &plan.destinations.registries },
        );
        layout.cover_hard_links(boundary);
        let mut staging = Staging::new(boundary, &mut layout)?;
        let git_files = git_settings.finish(boundary, &mut layout, repositories.first(), &reserved, &mut staging)?;

        let mut variables = environment::variables(boundary, &layout, &plan.destinations);
        let has_standing = self.has_standing_hosts(boundary);
        let proxy = Proxy::new(boundary, policy, &plan.destinations.named, has_standing);
        let network = match &plan.perl {
            _ if plan.is_unfiltered => {
                variables.extend(SCRIPTS_OFF.iter().map(|(name, value)| (name.into(), value.into())));
                layout.show(boundary, &fs::canonicalize("/etc/resolv.conf").unwrap_or_default());
                Network::Open
            }
            Some(perl) => {
                let is_named = plan.destinations.named.iter().any(|it| is_loopback(&it.host));
                let is_allowed =
                    has_standing && boundary.allowed_hosts().iter().any(|it| it == "*" || it.starts_with("localhost"));
                environment::use_proxy(&mut variables, super::proxy::PORT, is_named || is_allowed);
                Network::Filtered(perl, &proxy)
            }
            None => Network::Closed,
        };
        let mut arguments = Arguments::new(&layout, &variables, &git_files, &self.cwd, &network)?;
        arguments.command(&self.words);

        let mut watch = Watch::new(boundary, &layout, started)?;
        let mut outcome = Outcome::new(decision);
        let ended =
            process::run(&self.bubblewrap, arguments, &network, self.options, self.timeout, &mut outcome, &mut || {
                watch.look()
            });
        let stopped_by = watch.stopped_by.take();
        (outcome.set_aside, outcome.new_protected) = watch.finish();
        drop((placeholders, reserved));
        ended?;
        outcome.refused_hosts = proxy.refused();
        match network {
            Network::Open => {}
            Network::Filtered(..) => outcome.refused_hosts.extend(plan.destinations.unfilterable.iter().cloned()),
            Network::Closed => {
                let named = plan.destinations.named.iter().map(|destination| &destination.host);
                outcome.refused_hosts.extend(named.chain(&plan.destinations.unfilterable).cloned());
            }
        }
        let stopped =
            stopped_by.map(|path| format!("was stopped because protected paths kept appearing, last {path:?}"));
        match staging.deliver().err().map(|error| error.to_string()).or(stopped) {
            None => Ok(outcome),
            Some(cause) => Err(RunError::Afterwards { cause, outcome: Box::new(outcome) }),
        }
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.starts_with("127.") || matches!(host, "[::1]" | "0.0.0.0")
}

fn record(
    guard: &Guard,
    action: &Action<'_>,
    outcome: Option<&Outcome>,
    is_captured: bool,
    time: Duration,
) -> Result<(), crate::audit::AuditError> {
    if guard.audit_logs().is_empty() {
        return Ok(());
    }
    let digest = |bytes: &[u8]| is_captured.then(|| format!("{:x}", Sha256::digest(bytes)));
    let mut details = json!({ "action_digest": action_digest(action), "started": outcome.is_some(), "milliseconds": time.as_millis() });
    if let Some(outcome) = outcome {
        details["status"] = json!(outcome.status);
        details["timed_out"] = json!(outcome.timed_out);
        details["stdout_digest"] = json!(digest(&outcome.stdout));
        details["stderr_digest"] = json!(digest(&outcome.stderr));
        details["set_aside"] = json!(outcome.set_aside);
        details["new_protected"] = json!(outcome.new_protected.iter().take(100).collect::<Vec<_>>());
        details["refused_hosts"] = json!(outcome.refused_hosts);
    }
    guard.record("run", details)
}
