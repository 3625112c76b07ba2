//! The rules in force, and the way from an action to its decision.

mod sql;

use bumpalo::Bump;

use crate::{
    Action, Command, Context, Decision, Span,
    fact::{Access, Kind},
    judge::{self, Judge},
    limits::{INPUT_BYTES, Limit},
    paths,
    rules::Rule,
    scan,
    shell::analysis::Analysis,
    supply::Change,
    text::Text,
};

/// The rules in force. It is immutable and can be shared between threads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Policy {
    pub(crate) sql: sql::SqlRules,
}

/// What a layer may do to the verdicts of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Authority {
    Loosens,
    /// What it permits is ignored.
    Tightens,
    /// Like `Tightens`, but where it lists what is permitted, nothing else is.
    Restricts,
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
    pub fn check(&self, action: &Action<'_>, context: &Context<'_>) -> Decision {
        let arena = Bump::with_capacity(4000);
        let Some(context) = normalised(&arena, context) else {
            return self
                .refuse_input("the workspace and the home folder must be absolute paths, and every folder plain text");
        };
        let source: &str = match action {
            Action::Shell { command: Command::Line(text) }
            | Action::Read { path: text }
            | Action::Write { path: text, .. }
            | Action::Sql { query: text, .. }
            | Action::Patch { patch: text }
            | Action::Fetch { url: text } => text,
            Action::Tool { .. } => return self.refuse_input("tools are not known"),
            Action::Shell { command: Command::Argv(words) } => arena.alloc_str(&words.join(" ")),
        };
        let mut analysis = Analysis::new(&arena, &context, source);
        let content = if let Action::Write { content: Some(content), .. } = action { content.len() } else { 0 };
        match action {
            _ if source.len().max(content) > INPUT_BYTES => {
                analysis.note(Kind::Limit(Limit::Size), Text::default(), Span::default())
            }
            _ if !is_plain_text(source) => {
                analysis.note(Kind::Invalid, Text::new("it holds a NUL or a Unicode noncharacter"), Span::default());
            }
            Action::Shell { command: Command::Line(_) } => analysis.command_line(),
            Action::Shell { command: Command::Argv(words) } => analysis.argument_list(words),
            Action::Read { .. } => analysis.file_action(Access::Read),
            Action::Sql { dialect, .. } => analysis.sql_action(dialect.as_deref()),
            Action::Patch { .. } => analysis.patch_action(),
            Action::Tool { .. } => {}
            Action::Write { content: Some(content), .. } => analysis.edit_action(arena.alloc(Change::Content(content))),
            Action::Write { .. } => analysis.file_action(Access::Write),
            Action::Fetch { .. } => analysis.fetch_action(),
        }
        Judge::decide(&arena, &context, self, &analysis.view, source, &analysis.facts)
    }

    /// A deny (`input.invalid`) for a request that could not be read as an action.
    pub fn refuse_input(&self, reason: &str) -> Decision {
        judge::refuse(Rule::InvalidInput, reason)
    }

    /// A deny (`internal.fault`) for a check that failed inside Loadwall.
    pub fn refuse_after_fault(&self) -> Decision {
        judge::refuse(Rule::InternalFault, "this action")
    }
}

/// Programs disagree on what a NUL ends, and the analysis reserves some noncharacters for itself.
fn is_plain_text(text: &str) -> bool {
    !scan::may_hold(text.as_bytes(), |block| block.equal(0) | block.equal(0xef))
        || (memchr::memchr(0, text.as_bytes()).is_none() && Text::new(text).is_known())
}

fn normalised<'a>(arena: &'a Bump, context: &Context<'a>) -> Option<Context<'a>> {
    let absolute = |path: &'a str| match path.starts_with('/') {
        true if paths::is_ordinary(path) => Some(path),
        is_absolute => (is_absolute && is_plain_text(path)).then(|| paths::normalise(arena, path)),
    };
    context.cwd.is_none_or(is_plain_text).then_some(())?;
    let (workspace, home) = (absolute(context.workspace)?, absolute(context.home)?);
    // A TMPDIR that holds the home folder must not make all of it writable.
    let temp_dir = context.temp_dir.and_then(absolute).filter(|folder| paths::below(folder, home).is_none());
    Some(Context { workspace, home, temp_dir, ..*context })
}
