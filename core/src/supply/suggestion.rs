//! Offers the same command with install scripts off.

use alloc::{collections::BTreeSet, string::String, vec::Vec};

use super::Fact;
use crate::{
    Decision, Span, Verdict,
    fact::{self, Kind},
    rules::Rule,
};

const MOST_INSTALLS: usize = 64;

/// How to turn scripts off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    pub flag: &'a str,
    /// All the words of the command.
    pub command: Span,
}

/// Where a switch goes, given the text of the span that names the command and the last word of that name.
type Placing = fn(&str, &str) -> Option<usize>;

/// The second is for a script inside a string, where the span is the whole string.
const PLACINGS: [Placing; 2] = [
    |text, _| Some(text.len()),
    |text, word| {
        let is_apart = |c: Option<char>| c.is_none_or(|c| c.is_whitespace() || "'\";&|()".contains(c));
        let is_word = |at: &usize| {
            let (before, after) =
                (text.get(..*at).unwrap_or_default(), text.get(at + word.len()..).unwrap_or_default());
            is_apart(before.chars().next_back()) && is_apart(after.chars().next())
        };
        let mut places = text.match_indices(word).map(|(at, _)| at).filter(is_word);
        places.next().filter(|_| places.next().is_none()).map(|at| at + word.len())
    },
];

/// Fills in the suggestion, if the registry is allowed and nothing contains the scripts. `words` is the argument list
/// that `source` was joined from, if it was. `check` judges a command line, and must not offer a suggestion itself.
#[inline(never)]
pub fn offer(
    decision: &mut Decision,
    source: &str,
    words: Option<&[String]>,
    facts: &[fact::Fact<'_>],
    check: impl Fn(&str) -> Decision,
) {
    let is = |id: &str, rule: Rule| id == rule.wording().id;
    if decision.verdict != Verdict::Ask || decision.needs_sandbox {
        return;
    }
    let mut installs = Vec::new();
    for fact in facts {
        match fact.kind {
            Kind::Supply(Fact::InstallScripts(Some(switch))) => installs.push((fact.span, fact.subject.raw(), *switch)),
            Kind::Supply(Fact::InstallScripts(None)) => return,
            _ => {}
        }
    }
    installs.sort_unstable_by_key(|(span, ..)| span.end);
    installs.dedup();
    let is_refused = |found: &crate::Finding| {
        let is_within = |span: Span| span.start <= found.span.start && found.span.end <= span.end;
        is(&found.rule, Rule::NetworkFetch)
            && found.verdict != Verdict::Allow
            && installs.iter().any(|(.., switch)| is_within(switch.command))
    };
    if installs.is_empty() || installs.len() > MOST_INSTALLS || decision.findings.iter().any(is_refused) {
        return;
    }
    let rules: BTreeSet<_> = decision.findings.iter().map(|found| &found.rule).collect();
    let is_better = |command: &String| {
        let findings = check(command).findings;
        findings.iter().all(|found| !is(&found.rule, Rule::InstallScripts) && rules.contains(&found.rule))
    };
    let mut candidates = PLACINGS.iter().filter_map(|placing| rewrite(source, words, &installs, *placing));
    decision.suggestion = candidates.find(is_better);
}

fn rewrite(
    source: &str,
    words: Option<&[String]>,
    installs: &[(Span, &str, Switch<'_>)],
    placing: Placing,
) -> Option<String> {
    let mut places = Vec::new();
    for (span, word, switch) in installs {
        let start = span.start as usize;
        places.push((start + placing(source.get(start..span.end as usize)?, word)?, switch.flag));
    }
    places.sort_unstable();
    let Some(words) = words else { return insert(source, 0, &places) };
    let (mut rewritten, mut start, mut places) = (Vec::new(), 0, places.as_slice());
    for word in words {
        let end = start + word.len();
        let here;
        (here, places) = places.split_at(places.iter().take_while(|(at, _)| *at <= end).count());
        // A word with blanks is a script for a shell; after any other, the switch is a word of its own.
        if word.contains(' ') {
            rewritten.push(insert(word, start, here)?);
        } else {
            rewritten.push(word.clone());
            rewritten.extend(here.iter().map(|(_, switch)| String::from(*switch)));
        }
        start = end + 1;
    }
    Some(shell_words::join(rewritten))
}

/// Puts the switches into `text`, which starts at `offset` in the source.
fn insert(text: &str, offset: usize, places: &[(usize, &str)]) -> Option<String> {
    let (mut rewritten, mut done) = (String::new(), 0);
    for (at, switch) in places {
        let at = at.checked_sub(offset)?;
        rewritten.extend([text.get(done..at)?, " ", switch]);
        done = at;
    }
    rewritten.push_str(text.get(done..)?);
    Some(rewritten)
}
