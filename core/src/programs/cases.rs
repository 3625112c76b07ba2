//! Behaviours and subcommands that are chosen by pattern.

use core::ops::Range;

use super::{
    Call, Described, Doubt, Flag,
    model::{ANY_OPERAND, FIRST_OPERAND},
};
use crate::text::{Arg, Text};

/// The part of `word` that the pattern has in parentheses, or all of it, if it fits.
fn fit(pattern: &[u8], word: &[u8]) -> Option<Range<usize>> {
    let (mut next, mut at, mut part) = (0, 0, 0..word.len());
    let mut star = None;
    loop {
        match (pattern.get(next), word.get(at)) {
            (None, None) => return Some(part),
            (Some(b'('), _) => part.start = at,
            (Some(b')'), _) => part.end = at,
            (Some(b'*'), _) if next + 1 == pattern.len() => at = word.len(),
            (Some(b'*'), _) => star = Some((next, at)),
            (Some(wanted), Some(found)) if *wanted == b'?' || wanted.eq_ignore_ascii_case(found) => at += 1,
            _ => {
                let (last, from) = star.filter(|(_, from)| *from < word.len())?;
                (next, at) = (last, from + 1);
                star = Some((next, at));
            }
        }
        next += 1;
    }
}

/// Tries a list of patterns, of which those after a `!` are exceptions.
fn fit_any<'a>(patterns: &str, word: &'a str) -> Option<&'a str> {
    let (wanted, exceptions) = patterns.split_once('!').unwrap_or((patterns, ""));
    let first = |list: &str| list.split_ascii_whitespace().find_map(|pattern| fit(pattern.as_bytes(), word.as_bytes()));
    first(wanted).filter(|_| first(exceptions).is_none()).map(|part| word.get(part).unwrap_or(word))
}

/// Whether a word that is known only at run time starts as one of the patterns does.
fn may_fit(patterns: &str, word: Text<'_>) -> bool {
    let known = word.find_hole(0).map_or(0, |(at, _)| at);
    patterns.split_ascii_whitespace().take_while(|pattern| *pattern != "!").any(|pattern| {
        let fixed = pattern.bytes().filter(|byte| !b"()".contains(byte)).take_while(|byte| *byte != b'*');
        fixed
            .zip(word.raw().bytes().take(known))
            .all(|(wanted, found)| wanted == b'?' || wanted.eq_ignore_ascii_case(&found))
    })
}

impl Described<'_> {
    #[inline(never)]
    pub(super) fn patterned(self, name: &str) -> Option<Self> {
        let Self { tables, entry } = self;
        let mut cases = entry.patterned.of(tables.cases).iter();
        let case = cases.find(|case| fit_any(tables.text(case.patterns), name).is_some())?;
        let entry = tables.programs.get(usize::from(case.target))?;
        Text::new(name).is_known().then_some(Self { tables, entry })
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

    #[inline(never)]
    pub(super) fn add_operand_cases(&mut self) {
        for (name, count) in [(FIRST_OPERAND, 1), (ANY_OPERAND, self.operands.len())] {
            let Some((_, behaviour, name)) = self.program.flag(name.as_bytes()) else { continue };
            for index in 0..count {
                let Some(&word) = self.operands.get(index) else { break };
                self.add_cases(Flag { name, behaviour, value: None, span: word.span, position: index as u32 }, word);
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
            ("*a*b", "abac", None),
        ] {
            assert_eq!(fit_any(patterns, word), part, "{patterns} on {word}");
        }
    }
}
