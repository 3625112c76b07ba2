//! The way from an action to its decision.

use alloc::{string::String, vec::Vec};

use bumpalo::Bump;

use super::{PathClass, Policy, examples};
use crate::{
    Action, Command, Context, Decision, Finding, Span, Trust, Verdict,
    fact::{Access, Kind, Sweep},
    judge::{self, Judge},
    limits::{INPUT_BYTES, Limit},
    paths::{self, glob},
    rules::Rule,
    scan,
    shell::analysis::Analysis,
    supply::{Change, suggestion},
    text::{Hole, Text},
};

/// What to take a text for. An action is one task, and a tool call may be several.
#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    Line,
    /// A command line that is about to be suggested.
    Trial,
    Argv(&'a [String]),
    File(Access, Option<&'a Sweep<'a>>),
    /// A read of the files that a glob matches.
    Matches,
    Edit(Change<'a>),
    Fetch,
    Send,
    Sql(Option<&'a str>),
    Patch,
    /// The text is the subject of this fact.
    Fact(Kind<'static>),
}

impl Policy {
    /// Decides whether `action` may run.
    ///
    /// ```
    /// use loadwall_core::{Action, Context, Policy, Verdict};
    ///
    /// let context = Context::new("/home/dev/project", "/home/dev");
    /// let decision = Policy::default().check(&Action::shell("cat .env"), &context);
    /// assert_eq!(decision.verdict, Verdict::Deny);
    /// ```
    #[inline]
    pub fn check(&self, action: &Action<'_>, context: &Context<'_>) -> Decision {
        let decision = self.weigh(action, context);
        if self.layers.is_empty() { decision } else { self.conclude(action, context, decision) }
    }

    /// The first half of [`check`](Self::check): the decision before `on_ask` and log-only mode apply.
    pub fn weigh(&self, action: &Action<'_>, context: &Context<'_>) -> Decision {
        let arena = Bump::with_capacity(4000);
        let Some(mut context) = normalised(&arena, context) else {
            return self
                .refuse_input("the workspace and the home folder must be absolute paths, and every folder plain text");
        };
        if !self.layers.is_empty() {
            context.trust =
                self.trust(Some(context.trust).filter(|trust| context.insists_on_trust || *trust != Trust::Standard));
        }
        let (source, task): (&str, _) = match action {
            Action::Shell { command: Command::Line(line) } => (line, Task::Line),
            Action::Shell { command: Command::Argv(words) } => (arena.alloc_str(&words.join(" ")), Task::Argv(words)),
            Action::Read { path } => (path, Task::File(Access::Read, None)),
            Action::Write { path, content: None } => (path, Task::File(Access::Write, None)),
            Action::Write { path, content: Some(content) } => (path, Task::Edit(Change::Content(content))),
            Action::Fetch { url } => (url, Task::Fetch),
            Action::Sql { query, dialect } => (query, Task::Sql(dialect.as_deref())),
            Action::Patch { patch } => (patch, Task::Patch),
            Action::Tool { name, input } => return self.weigh_tool(&arena, &context, name, input),
        };
        self.weigh_task(&arena, &context, source, task)
    }

    #[inline]
    pub(crate) fn weigh_task<'a>(
        &'a self,
        arena: &'a Bump,
        context: &Context<'a>,
        source: &'a str,
        task: Task<'a>,
    ) -> Decision {
        let mut analysis = Analysis::new(arena, context, source);
        if !self.programs.is_empty() {
            analysis.own_programs = arena.alloc_slice_fill_iter(self.programs.iter().map(|programs| programs.tables()));
        }
        if self.layers.iter().any(|layer| !layer.commands.is_empty()) {
            analysis.invocations = Some(Vec::with_capacity(8));
        }
        if !self.layers.is_empty() {
            let classes = [PathClass::Secret, PathClass::Protected];
            analysis.suspects_any_name = classes.into_iter().any(|class| self.lists(class).next().is_some());
        }
        if self.is_for_examples {
            analysis.limit_steps(examples::STEPS);
        }
        match task {
            _ if source.len().max(task.content_bytes()) > INPUT_BYTES => {
                analysis.note(Kind::Limit(Limit::Size), Text::default(), Span::default())
            }
            _ if !is_plain_text(source) => {
                analysis.note(Kind::Invalid, Text::new("it holds a NUL or a Unicode noncharacter"), Span::default());
            }
            Task::Line => analysis.command_line(),
            _ => analyse(arena, &mut analysis, source, task),
        }
        let is_direct_read = matches!(task, Task::File(Access::Read | Access::List, _) | Task::Matches);
        let mut decision = Judge::decide(arena, context, self, &analysis, source, is_direct_read);
        // Only a layer can allow a registry.
        if !self.layers.is_empty() && matches!(task, Task::Line | Task::Argv(_)) {
            let words = if let Task::Argv(words) = task { Some(words) } else { None };
            let check = |line: &str| self.weigh_task(arena, context, arena.alloc_str(line), Task::Trial);
            suggestion::offer(&mut decision, source, words, &analysis.facts, check);
        }
        decision
    }

    /// [`weigh`](Self::weigh) for showing a name in a listing. A folder on the way to one that may be read is shown too.
    pub fn weigh_listing(&self, path: &str, is_folder: bool, context: &Context<'_>) -> Decision {
        let mut decision = self.weigh(&Action::read(path), context);
        let leads_on = |folder: &str| {
            let mut limits = self.layers.iter().flat_map(|layer| &layer.read_limits);
            limits.all(|limit| limit.holds(folder, context) || limit.leads_through(folder, context))
        };
        if is_folder && decision.effects.iter().all(|effect| leads_on(&effect.target)) {
            decision.findings.retain(|finding| finding.rule != Rule::ReadForbidden.wording().id);
            decision.verdict = decision.findings.first().map_or(Verdict::Allow, |first| first.verdict);
        }
        decision
    }

    /// Whether a host's own prompt or sandbox may answer this ask: nothing is wrong with the action but that it runs
    /// an unknown program or the project's code, and a sandbox would settle that.
    pub fn may_leave_to_host(&self, action: &Action<'_>, context: &Context<'_>, decision: &Decision) -> bool {
        const UNSEEN: [Rule; 5] =
            [Rule::UnknownProgram, Rule::RunCode, Rule::GitHooks, Rule::ForeignRepository, Rule::InstallScripts];
        let is_unseen = |finding: &Finding| UNSEEN.iter().any(|rule| rule.wording().id == finding.rule);
        let objections = |decision: &Decision| -> Vec<bool> {
            decision.findings.iter().filter(|finding| finding.verdict != Verdict::Allow).map(is_unseen).collect()
        };
        decision.verdict == Verdict::Ask
            && !self.confines()
            && !objections(decision).contains(&false)
            && !objections(&self.weigh(action, &Context { sandboxed: true, ..*context })).contains(&true)
    }

    /// The second half of [`check`](Self::check), for callers that settle asks in between.
    pub fn conclude(&self, action: &Action<'_>, context: &Context<'_>, mut decision: Decision) -> Decision {
        if decision.verdict == Verdict::Ask && self.refuses_asks() {
            decision.verdict = Verdict::Deny;
            let asks = decision.findings.iter_mut().filter(|finding| finding.verdict == Verdict::Ask);
            asks.for_each(|finding| finding.verdict = Verdict::Deny);
        }
        match &self.enforced {
            None => decision,
            Some(enforced) if enforced.layers.is_empty() => self.lifted(decision, context),
            Some(enforced) => {
                let binding = Decision { policy: decision.policy, ..enforced.check(action, context) };
                let least = self.lifted(decision.clone(), context);
                match binding.verdict {
                    verdict if verdict < least.verdict => least,
                    verdict if verdict < decision.verdict => binding,
                    _ => decision,
                }
            }
        }
    }

    /// A decision with only those objections left that keep the log and the policy whole.
    fn lifted(&self, mut decision: Decision, context: &Context<'_>) -> Decision {
        for finding in &mut decision.findings {
            let is_kept = match Rule::named(&finding.rule) {
                Some(Rule::ProtectedLoadwall | Rule::InternalFault | Rule::InvalidInput | Rule::LimitExceeded) => true,
                Some(Rule::OwnSweep) => self.layers.iter().any(|layer| layer.own_files.holds(&finding.target, context)),
                _ => false,
            };
            finding.verdict = if is_kept { finding.verdict } else { Verdict::Allow };
        }
        decision.findings.sort_by_key(|finding| core::cmp::Reverse(finding.verdict));
        let verdict = decision.findings.first().map_or(Verdict::Allow, |first| first.verdict);
        Decision { verdict, grant: None, ..decision }
    }

    /// A deny (`input.invalid`) for a request that could not be read as an action.
    pub fn refuse_input(&self, reason: &str) -> Decision {
        judge::refuse(self, Rule::InvalidInput, reason)
    }

    /// A deny (`internal.fault`) for a check that failed inside Loadwall.
    pub fn refuse_after_fault(&self) -> Decision {
        judge::refuse(self, Rule::InternalFault, "this action")
    }
}

impl Task<'_> {
    pub fn content_bytes(&self) -> usize {
        match self {
            Self::Edit(Change::Content(content)) => content.len(),
            Self::Edit(Change::Replace(all)) => all.iter().map(|one| one.old.len() + one.new.len()).sum(),
            _ => 0,
        }
    }
}

#[inline(never)]
fn analyse<'a>(arena: &'a Bump, analysis: &mut Analysis<'a>, source: &'a str, task: Task<'a>) {
    match task {
        Task::Line | Task::Trial => analysis.command_line(),
        Task::Argv(words) => analysis.argument_list(words),
        Task::File(access, _) => analysis.file_action(access),
        Task::Matches => analysis.file_action(Access::Read),
        Task::Edit(change) => analysis.edit_action(arena.alloc(change)),
        Task::Fetch | Task::Send => analysis.fetch_action(),
        Task::Sql(dialect) => analysis.sql_action(dialect),
        Task::Patch => analysis.patch_action(),
        Task::Fact(kind) => analysis.note(kind, Text::new(source), Span::default()),
    }
    for fact in &mut analysis.facts {
        match (task, fact.kind) {
            (Task::File(_, sweep), Kind::File(access, _)) => fact.kind = Kind::File(access, sweep),
            (Task::Matches, Kind::File(access, _)) => {
                let names =
                    fact.subject.raw().split('/').map(|name| if name == "**" { Hole::Tree.raw() } else { name });
                fact.subject = glob::compile(arena, Text::new(arena.alloc_str(&names.collect::<Vec<_>>().join("/"))));
                fact.kind = Kind::File(access, Some(Sweep::EVERYTHING));
            }
            (Task::Send, Kind::Fetch) => fact.kind = Kind::Send,
            _ => {}
        }
    }
}

/// Programs disagree on what a NUL ends, and the analysis reserves some noncharacters for itself.
pub(crate) fn is_plain_text(text: &str) -> bool {
    !scan::may_hold(text.as_bytes(), |block| block.equal(0) | block.equal(0xef))
        || (memchr::memchr(0, text.as_bytes()).is_none() && Text::new(text).is_known())
}

fn normalised<'a>(arena: &'a Bump, context: &Context<'a>) -> Option<Context<'a>> {
    let absolute = |path: &'a str| match path.starts_with('/') {
        true if paths::is_ordinary(path) => Some(path),
        is_absolute => (is_absolute && is_plain_text(path)).then(|| paths::normalise(arena, path)),
    };
    context.cwd.is_none_or(is_plain_text).then_some(())?;
    context
        .host_folders
        .iter()
        .all(|folder| folder.starts_with('/') && paths::below(folder, context.home).is_none())
        .then_some(())?;
    let (workspace, home) = (absolute(context.workspace)?, absolute(context.home)?);
    // A TMPDIR that holds the home folder must not make all of it writable.
    let temp_dir = context.temp_dir.and_then(absolute).filter(|folder| paths::below(folder, home).is_none());
    Some(Context { workspace, home, temp_dir, ..*context })
}
