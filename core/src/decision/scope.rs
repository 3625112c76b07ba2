//! Which findings a standing grant may settle. A grant must be no wider than its rule and target look.

use alloc::vec::Vec;

use bumpalo::Bump;

use super::{Finding, Span};
use crate::{
    paths,
    programs::{Call, Described, Modifier},
    rules::Rule,
    text::{Arg, Text},
};

/// The judge cuts a target that is not a path to this many characters.
const LONGEST_TARGET: usize = 200;

impl Finding {
    /// Whether the targets of `rule` are absolute paths.
    pub fn targets_paths(rule: &str) -> bool {
        match Rule::named(rule) {
            // A sweep names only the first thing that it might reach.
            Some(Rule::ReviewSweep) | None => false,
            Some(Rule::ReadOutside | Rule::WriteOutside | Rule::SecretWrite | Rule::DeleteTree) => true,
            Some(Rule::GitHooks | Rule::ForeignRepository | Rule::OwnReview) => true,
            Some(_) => rule.starts_with("review."),
        }
    }

    /// Whether `rule` and `target` together say all that a standing grant for them would let through. They do not
    /// for `git.force-push` and `-f`, for `code.run` and `python`, or for anything that we could not tell.
    pub fn can_stand(rule: &str, target: &str) -> bool {
        if target.is_empty() || target.contains('…') {
            return false;
        }
        if Self::targets_paths(rule) {
            return target.starts_with('/');
        }
        let is_literal = target.chars().nth(LONGEST_TARGET - 1).is_none()
            && !target.contains(|c: char| c.is_control() || "$`*?<>(){}|;&".contains(c));
        is_literal
            && match Rule::named(rule) {
                Some(Rule::NetworkFetch | Rule::NetworkSend | Rule::AddDependency | Rule::Lookalike) => true,
                Some(Rule::SqlInsert | Rule::SqlChange | Rule::SqlChangeAll | Rule::SqlDestroy) => true,
                Some(Rule::SecretVariable | Rule::Untrusted) => true,
                // What the module after Python's `-m` runs is a finding of its own.
                Some(Rule::RunCode) if target == "-m" => true,
                Some(Rule::RunCode | Rule::InstallScripts) => !target.starts_with('-') && !takes_any_code(target),
                Some(Rule::CommandAsks) => true,
                _ => false,
            }
    }
}

/// Whether the words are an interpreter and no script, and so stand for whatever code it is given.
fn takes_any_code(words: &str) -> bool {
    let Ok(words) = shell_words::split(words) else { return true };
    let Some((name, rest)) = words.split_first() else { return true };
    let Some(program) = Described::named(paths::name(name), &[]) else { return false };
    let arena = Bump::new();
    let args: Vec<_> = rest.iter().map(|word| Arg::new(Text::new(word), Span::default())).collect();
    let call = Call::new(&arena, program, name, Span::default(), &args);
    let has_code_role = call.has(Modifier::Interpreter)
        || matches!(paths::name(name), "awk" | "gawk" | "mawk" | "sed" | "perl" | "sh" | "bash" | "dash" | "zsh");
    (has_code_role && call.operands.is_empty() && call.nested.is_none()) || call.subcommand == "eval"
}
