//! Brace expansion, which happens before any other and sees only unquoted text.

use alloc::{format, string::String, vec, vec::Vec};

use super::Analysis;
use crate::{
    Span,
    limits::{BRACE_WORDS, Limit},
    shell::syntax::tree::Part,
    text::Hole,
};

/// A brace group: where it opens, its commas, and where it closes.
struct Group {
    cuts: Vec<usize>,
    sequence: Option<Sequence>,
}

#[derive(Clone, Copy)]
struct Sequence {
    first: i64,
    last: i64,
    step: u64,
    /// Digits to pad to; `None` for letters.
    width: Option<usize>,
}

impl Sequence {
    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split("..");
        let (first, last) = (fields.next()?, fields.next()?);
        let step = fields.next().map_or(Some(1), |step| step.parse::<i64>().ok())?.unsigned_abs().max(1);
        fields.next().is_none().then_some(())?;
        if let ([a], [b]) = (first.as_bytes(), last.as_bytes())
            && a.is_ascii_alphabetic()
            && b.is_ascii_alphabetic()
        {
            return Some(Self { first: i64::from(*a), last: i64::from(*b), step, width: None });
        }
        let is_padded = [first, last]
            .iter()
            .map(|end| end.trim_start_matches('-'))
            .any(|end| end.len() > 1 && end.starts_with('0'));
        let width = Some(if is_padded { first.len().max(last.len()) } else { 0 });
        Some(Self { first: first.parse().ok()?, last: last.parse().ok()?, step, width })
    }

    fn items(self) -> impl Iterator<Item = String> {
        let direction = if self.first <= self.last { 1 } else { -1 };
        (0..=self.first.abs_diff(self.last) / self.step).map(move |index| {
            let value = i128::from(self.first) + direction * i128::from(index) * i128::from(self.step);
            match self.width {
                Some(width) => format!("{value:0width$}"),
                None if (value as u8).is_ascii_alphabetic() => char::from(value as u8).into(),
                // Between `Z` and `a` lie a backslash and a backquote, which bash goes on to interpret.
                None => Hole::Unknown.raw().into(),
            }
        })
    }
}

/// The group that opens first.
fn first_group(atoms: &[Part<'_>]) -> Option<Group> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Group> = None;
    for (at, atom) in atoms.iter().enumerate() {
        match atom {
            Part::Bare("{") => open.push(vec![at]),
            Part::Bare(",") => open.last_mut().into_iter().for_each(|cuts| cuts.push(at)),
            Part::Bare("}") => {
                let Some(mut cuts) = open.pop() else { continue };
                let sequence = match atoms.get(cuts.first()? + 1..at) {
                    Some([Part::Bare(text)]) => Sequence::parse(text),
                    _ => None,
                };
                if cuts.len() == 1 && sequence.is_none() {
                    // bash looks on for a later `}`, so `{a},b}` is a group; a leading `{}` never opens one.
                    if open.is_empty() && at > 1 {
                        open.push(cuts);
                    }
                    continue;
                }
                cuts.push(at);
                if first.as_ref().is_none_or(|first| first.cuts.first() > cuts.first()) {
                    first = Some(Group { cuts, sequence });
                }
                if open.is_empty() {
                    break;
                }
            }
            _ => {}
        }
    }
    first
}

impl<'a> Analysis<'a> {
    /// The words that `parts` become, in order.
    #[inline(never)]
    pub(super) fn expand_braces(&mut self, parts: &'a [Part<'a>], span: Span) -> Vec<&'a [Part<'a>]> {
        let mut atoms = Vec::new();
        for part in parts {
            let Part::Bare(text) = part else {
                atoms.push(*part);
                continue;
            };
            if !self.spend(text.len() * 4, span) {
                return Vec::new();
            }
            for piece in text.split_inclusive(['{', ',', '}']) {
                let cut = piece.strip_suffix(['{', ',', '}']).unwrap_or(piece).len();
                let (text, mark) = piece.split_at_checked(cut).unwrap_or((piece, ""));
                atoms.extend([text, mark].into_iter().filter(|text| !text.is_empty()).map(Part::Bare));
            }
        }
        let mut words = Vec::new();
        let mut pending = vec![atoms];
        while let Some(atoms) = pending.pop() {
            let Some(Group { cuts, sequence }) = first_group(&atoms) else {
                words.push(self.join_atoms(&atoms, span));
                continue;
            };
            let before = cuts.first().and_then(|open| atoms.get(..*open)).unwrap_or_default();
            let after = cuts.last().and_then(|close| atoms.get(close + 1..)).unwrap_or_default();
            let room = BRACE_WORDS.saturating_sub(words.len() + pending.len());
            let choices: Vec<Vec<Part<'a>>> = match sequence {
                Some(sequence) => {
                    sequence.items().take(room + 1).map(|item| vec![Part::Bare(self.arena.alloc_str(&item))]).collect()
                }
                None => cuts
                    .iter()
                    .zip(cuts.iter().skip(1))
                    .filter_map(|(a, b)| Some(atoms.get(a + 1..*b)?.to_vec()))
                    .collect(),
            };
            if choices.len() > room {
                self.exceed(Limit::Braces, span);
            }
            if !self.spend(choices.len() * (before.len() + after.len()) / 4 + atoms.len() / 4 + 1, span) {
                return Vec::new();
            }
            pending.extend(choices.iter().rev().map(|choice| [before, choice, after].concat()));
        }
        words
    }

    /// Rejoins bare text, so that tildes and bracket expressions are seen whole.
    fn join_atoms(&mut self, atoms: &[Part<'a>], span: Span) -> &'a [Part<'a>] {
        let mut parts = bumpalo::collections::Vec::new_in(self.arena);
        for run in atoms.chunk_by(|a, b| matches!((a, b), (Part::Bare(_), Part::Bare(_)))) {
            let texts: Vec<&str> =
                run.iter().filter_map(|atom| if let Part::Bare(text) = atom { Some(*text) } else { None }).collect();
            let text = self.concat(&texts).raw();
            self.spend_on(text, span);
            // `{$,}HOME` and `$x{a,b}` name other variables than they seem to.
            let extends_name = matches!(parts.last(), Some(Part::Parameter { quoted: false, .. }))
                && text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && self
                    .source
                    .get(span.start as usize..span.end as usize)
                    .is_none_or(|word| !word.contains("${") || word.matches('$').count() > 1);
            if extends_name || texts.iter().rev().skip(1).any(|text| text.ends_with('$')) {
                self.unreadable("braces that build a variable's name", span);
            }
            if texts.is_empty() { parts.extend_from_slice(run) } else { parts.push(Part::Bare(text)) }
        }
        parts.into_bump_slice()
    }
}
