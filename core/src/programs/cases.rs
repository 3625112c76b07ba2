//! Behaviours and subcommands that are chosen by pattern.

use alloc::vec::Vec;
use core::ops::Range;

use super::{
    Call, Described, Doubt, Flag,
    model::{ANY_OPERAND, FIRST_OPERAND},
};
use crate::{
    scan,
    text::{Arg, Text},
};

/// The part of `word` that the pattern has in parentheses, or all of it, if it fits.
fn fit(pattern: &[u8], word: &[u8]) -> Option<Range<usize>> {
    let (mut next, mut at, mut part) = (0, 0, 0..word.len());
    let mut star = None;
    loop {
        match (pattern.get(next), word.get(at)) {
            (None, None) => return Some(part),
            (Some(b'('), _) => part.start = at,
            (Some(b')'), _) => part.end = at,
            (Some(b'['), Some(found)) if pattern.get(next + 1..next + 3) == Some(&[*found, b']']) => {
                (next, at) = (next + 2, at + 1);
            }
            (Some(b'*'), _) if next + 1 == pattern.len() => at = word.len(),
            (Some(b'*'), _) => star = Some((next, at)),
            (Some(wanted), Some(found)) if is_alike(*wanted, *found) => at += 1,
            _ => {
                let (last, from) = star.filter(|(_, from)| *from < word.len())?;
                (next, at) = (last, next_start(pattern.get(last + 1).copied(), word, from + 1)?);
                star = Some((next, at));
            }
        }
        next += 1;
    }
}

/// The first place from `start` on where what follows a star, which begins with `wanted`, could fit.
fn next_start(wanted: Option<u8>, word: &[u8], start: usize) -> Option<usize> {
    let Some(wanted) = wanted.filter(|wanted| !b"()[*?".contains(wanted)) else { return Some(start) };
    let select =
        |block: scan::Block| block.equal(wanted.to_ascii_lowercase()) | block.equal(wanted.to_ascii_uppercase());
    scan::find(word, start, select, |_, found| is_alike(wanted, found))
}

/// The wanted patterns of a list, and the exceptions.
fn halves(patterns: &str) -> (&str, &str) {
    let bytes = patterns.as_bytes();
    let is_divider = |at: usize, _| bytes.get(at - 1..at + 2) == Some(b" ! ");
    let divider = scan::find(bytes, 1, |block| block.equal(b'!'), is_divider);
    divider.and_then(|at| patterns.get(..at - 1).zip(patterns.get(at + 2..))).unwrap_or((patterns, ""))
}

fn fit_first(patterns: &str, word: &str) -> Option<Range<usize>> {
    scan::words(patterns).find_map(|pattern| fit(pattern.as_bytes(), word.as_bytes()))
}

fn fit_any<'a>(patterns: &str, word: &'a str) -> Option<&'a str> {
    let (wanted, exceptions) = halves(patterns);
    fit_first(wanted, word).filter(|_| fit_first(exceptions, word).is_none()).map(|part| word.get(part).unwrap_or(word))
}

/// Whether a word that is known only at run time starts as one of the patterns does, and is no exception.
fn may_fit(patterns: &str, word: Text<'_>) -> bool {
    let (wanted, exceptions) = halves(patterns);
    let known = word.find_hole(0).map_or(0, |(at, _)| at);
    let starts_alike = |pattern: &str| {
        let fixed = pattern.bytes().filter(|byte| !b"()".contains(byte)).take_while(|byte| !b"*[".contains(byte));
        fixed.zip(word.raw().bytes().take(known)).all(|(wanted, found)| is_alike(wanted, found))
    };
    scan::words(wanted).any(starts_alike) && fit_first(exceptions, word.raw()).is_none()
}

fn is_alike(wanted: u8, found: u8) -> bool {
    wanted == b'?' || wanted.eq_ignore_ascii_case(&found)
}

impl Described<'_> {
    #[inline(never)]
    pub(super) fn patterned(self, name: &str) -> Option<Self> {
        let Self { tables, entry } = self;
        let mut cases = entry.patterned.of(tables.cases).iter();
        let case = cases.find(|case| fit_any(tables.text(case.patterns), name).is_some())?;
        let entry = tables.programs.get(usize::from(case.target))?;
        (Text::new(name).is_known() && !name.contains('/')).then_some(Self { tables, entry })
    }
}

impl<'a> Call<'a> {
    /// Adds a flag that was written as `word`, or the cases that its value fits.
    #[inline]
    pub(super) fn add_valued(&mut self, flag: Flag<'a>, word: Arg<'a>) {
        if flag.behaviour.cases.1 != 0 && flag.value.is_some_and(|value| self.add_cases(flag, value)) {
            return;
        }
        if flag.behaviour.needs_case {
            self.doubts.push((Doubt::Flag, word));
        }
        self.add(flag);
    }

    /// Unlike a flag, the cases for operands add to those of included entries.
    #[inline(never)]
    pub(super) fn add_operand_cases(&mut self) {
        let Described { tables, entry } = self.program;
        // The value of an unknown flag is an operand if it stands alone, so `--flag=VALUE` must count the same.
        let unknown = self.doubts.iter().filter(|(doubt, _)| *doubt == Doubt::Flag);
        let attached = unknown.filter_map(|(_, word)| Some(word.with(word.text.raw().split_once('=')?.1)));
        let words: Vec<_> = self.operands.iter().copied().chain(attached).collect();
        for owner in entry.flag_owners.of(tables.owners) {
            for (name, count) in [(FIRST_OPERAND, self.operands.len().min(1)), (ANY_OPERAND, words.len())] {
                let Some(slot) = tables.find(*owner, name.as_bytes(), true) else { continue };
                let behaviour = tables.behaviour(slot.value);
                for word in words.iter().take(count) {
                    self.add_cases(Flag { name, behaviour, value: None, span: word.span, position: 0 }, *word);
                }
            }
        }
    }

    /// Adds each case that `word` could fit, and returns whether it surely fits one.
    #[inline(never)]
    fn add_cases(&mut self, flag: Flag<'a>, word: Arg<'a>) -> bool {
        let tables = self.program.tables;
        let (is_known, is_opaque) = (word.text.is_known(), word.text.is_opaque());
        let mut fits = false;
        for case in flag.behaviour.cases.of(tables.cases) {
            let patterns = tables.text(case.patterns);
            let part = fit_any(patterns, word.text.raw());
            fits |= part.is_some();
            if let Some(part) = part.or_else(|| (is_opaque && may_fit(patterns, word.text)).then_some(word.text.raw()))
            {
                self.is_unsure |= !is_known;
                let value = Some(Arg { text: Text::new(part), ..word });
                self.add(Flag { behaviour: tables.behaviour(case.target), value, ..flag });
            }
        }
        fits && !is_opaque
    }
}

#[cfg(test)]
mod tests {
    use super::fit_any;

    #[test]
    fn patterns_pick_their_part() {
        for (patterns, word, part) in [
            ("GET HEAD", "head", Some("head")),
            ("GET", "GETS", None),
            ("describe-*", "describe-", Some("describe-")),
            ("(*):*", "./a:/b:ro", Some("./a")),
            ("*src=(*)", "id=a,src=é", Some("é")),
            ("*src=(*),* *src=(*)", "src=a,id=b", Some("a")),
            ("4???", "4755", Some("4755")),
            ("4???", "475", None),
            ("(*)/*/* ! *://*", "host/a/b", Some("host")),
            ("(*)/*/* ! *://*", "https://host/a/b", None),
            ("*[?]*", ".en?", Some(".en?")),
            ("*load[(](*)[)]", "load(a)", Some("a")),
            ("*[?]*", ".env", None),
            ("*a*b", "abac", None),
        ] {
            assert_eq!(fit_any(patterns, word), part, "{patterns} on {word}");
        }
    }
}
