//! Lists the changes in a diff that alter who gets to run code.

use alloc::{string::String, vec::Vec};
use core::fmt;

use bumpalo::Bump;
use serde::Serialize;

use super::{
    manifest::Manifest,
    patch::{self, FilePatch, Format, Mode, Operation, Patch, Reader},
};
use crate::{
    Action, Context, Decision, Entry, FileSystem, Policy, Trust, Verdict,
    paths::{self, View},
    rules::Rule,
    text::{Hole, Text},
};

/// Bytes in a diff under review.
pub const DIFF_BYTES: usize = 64 << 20;
/// A file's diff is cut down to its headers past this, as a lockfile's may need to be.
const LONGEST_FILE_DIFF: usize = 2 << 20;

/// What a diff changes that a person should look at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// The version of this format.
    pub version: u32,
    /// How many files the diff changes.
    pub files: usize,
    /// In the order of the diff.
    pub changes: Vec<ReviewedChange>,
}

/// One reason to look at a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ReviewedChange {
    /// The file, as the diff names it.
    pub path: String,
    /// A stable id, as in a [`Finding`](crate::Finding).
    pub rule: String,
    /// What an agent that made this change would have been told.
    pub verdict: Verdict,
    /// A path or a package.
    pub target: String,
    /// For the person. It holds no control characters.
    pub message: String,
}

/// Why a diff could not be reviewed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReviewError {
    /// It is longer than [`DIFF_BYTES`].
    TooLong,
    /// It is UTF-16, as Windows PowerShell saves text.
    Utf16,
    /// Part of it is not a unified diff.
    Unreadable {
        /// Counting from 1.
        line: usize,
        /// What is there.
        problem: &'static str,
    },
}

impl fmt::Display for ReviewError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "the diff is longer than {} MiB", DIFF_BYTES >> 20),
            Self::Utf16 => f.write_str("the diff is UTF-16; save it as UTF-8"),
            Self::Unreadable { line, problem } => {
                write!(f, "line {line} of the diff is {problem}; give the output of a plain `git diff`")
            }
        }
    }
}

impl core::error::Error for ReviewError {}

/// Reviews a unified diff whose paths start at the top of the repository. The files may hold its new state or its old.
pub fn review(policy: &Policy, diff: &[u8], context: &Context<'_>) -> Result<Review, ReviewError> {
    if diff.len() > DIFF_BYTES {
        return Err(ReviewError::TooLong);
    } else if matches!(diff, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err(ReviewError::Utf16);
    }
    let text = plain_text(diff);
    let arena = Bump::new();
    let patch = Patch::parse(&arena, &text, Reader::Person);
    if let Some((problem, line)) = patch.doubt {
        let offset = (line.as_ptr() as usize).saturating_sub(text.as_ptr() as usize);
        let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        return Err(ReviewError::Unreadable { line, problem });
    }
    let mut context = Context { trust: Trust::Standard, ..*context };
    if context.cwd.is_none() {
        let view = View::new(&arena, context.filesystem, context.workspace);
        context.workspace = view.repository_root(context.workspace).unwrap_or(context.workspace);
    }
    let (count, mut changes) = (patch.files.len(), Vec::new());
    for file in patch.files {
        let strip = file.likely_strips().first().copied().unwrap_or_default();
        let name = file.new.iter().chain(&file.old).find_map(|name| name.stripped(strip)).unwrap_or_default();
        // git names both sides alike only when it adds no prefix, so the reading without the first folder is idle.
        let is_unprefixed = file.format == Format::Git && strip == 0 && file.old.last() == file.new.last();
        let idle =
            name.split_once('/').filter(|_| is_unprefixed).map(|(_, rest)| [context.workspace, "/", rest].concat());
        let mut decision = check(policy, &arena, file, name, &context);
        // Editing it is everyday work for an agent, but Cargo runs it on every machine that builds the package.
        if paths::name(name) == "build.rs" && !paths::components(name).any(|folder| folder == "src") {
            decision.object(Rule::ReviewAutomation.wording().id, name);
        }
        let mut findings = decision.findings;
        findings.retain(|found| Some(&found.target) != idle.as_ref());
        // Read-only mode limits the agent, and says nothing of what a change does.
        for found in
            findings.into_iter().filter(|found| found.verdict != Verdict::Allow && !found.rule.ends_with("read-only"))
        {
            let root = [context.workspace, "/"].concat();
            let (target, message) = (found.target.replacen(&root, "", 1), found.message.replacen(&root, "", 1));
            changes.push(ReviewedChange {
                path: name.into(),
                rule: found.rule.into(),
                verdict: found.verdict,
                target,
                message,
            });
        }
    }
    changes.dedup();
    Ok(Review { version: 1, files: count, changes })
}

/// The diff without colours, and without what no action may hold. Other encodings matter only inside hunks.
fn plain_text(diff: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(diff).into_owned();
    if text.contains('\0') || !Text::new(&text).is_known() {
        text = text.replace(|c| c == '\0' || Hole::of(c).is_some(), "\u{fffd}");
    }
    // In a diff without colours, no line starts with an escape.
    if !text.starts_with('\u{1b}') && !text.contains("\n\u{1b}") {
        return text;
    }
    let mut pieces = text.split("\u{1b}[");
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m') {
            Some(rest) => plain.push_str(rest),
            None => plain.extend(["\u{1b}[", piece]),
        }
    }
    plain
}

fn check(policy: &Policy, arena: &Bump, mut file: FilePatch<'_>, name: &str, context: &Context<'_>) -> Decision {
    let folder = paths::join(arena, Text::new(context.workspace), Text::new(context.cwd.unwrap_or(".")));
    let path = paths::normalise(arena, paths::join(arena, folder, Text::new(name)).raw());
    if file.text.len() > LONGEST_FILE_DIFF
        && matches!(file.operation, Operation::Modify | Operation::Create | Operation::Delete)
        && file.mode == Mode::File
    {
        return policy.weigh(&Action::write(path), context);
    }
    let text = file.text;
    let Some(files) = context.filesystem else { return policy.weigh(&Action::patch(text), context) };
    let as_it_was = |old: Option<String>, action: Action<'_>| {
        policy.weigh(&action, &Context { filesystem: Some(&Earlier { files, path, old }), ..*context })
    };
    if file.operation == Operation::Create || file.mode != Mode::File {
        return as_it_was(None, Action::patch(text));
    }
    let is_edit = file.operation == Operation::Modify
        && Manifest::at(path).is_some()
        && !file.is_opaque
        && file.old.iter().chain(&file.new).all(|other| other.text.ends_with(name));
    file.reverse();
    let new = is_edit.then(|| files.read_text(path)).flatten();
    match new.and_then(|new| Some((patch::apply(&new, &file.hunks, true)?, new))) {
        Some((old, new)) => as_it_was(Some(old), Action::Write { path: path.into(), content: Some(new.into()) }),
        None => policy.weigh(&Action::patch(text), context),
    }
}

/// The files, with one of them as it was before the diff.
struct Earlier<'f> {
    files: &'f dyn FileSystem,
    path: &'f str,
    /// `None` if it was not there.
    old: Option<String>,
}

impl FileSystem for Earlier<'_> {
    fn entry(&self, path: &str) -> Entry {
        if path == self.path && self.old.is_none() { Entry::Missing } else { self.files.entry(path) }
    }

    fn read_link(&self, path: &str) -> Option<String> {
        self.files.read_link(path)
    }

    fn list(&self, folder: &str, visit: &mut dyn FnMut(&str, Entry) -> bool) {
        if folder != self.path {
            self.files.list(folder, visit);
        }
    }

    fn read_text(&self, path: &str) -> Option<String> {
        if path == self.path { self.old.clone() } else { self.files.read_text(path) }
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.files.is_ignored(path)
    }
}
