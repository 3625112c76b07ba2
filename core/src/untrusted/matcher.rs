//! Finds the listed phrases in folded text. Every part of a phrase is bounded, so the work per letter is too.

use alloc::vec::Vec;
use core::ops::Range;

use super::{
    fold::{Folded, LINE, PAUSE, SENTENCE, WORD, canonical},
    phrases::{NEGATIONS, PHRASES},
};

/// Alternatives, in lower case. Spaces in them count for nothing.
pub type Words = &'static [&'static str];

pub enum Part {
    /// One of these.
    One(Words),
    /// A few of these, or none.
    Few(Words),
    /// Any words of the same sentence, up to this many letters.
    Gap(usize),
    /// The next letter has this mark.
    At(u8),
}

/// What a phrase is a sign of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sense {
    Override,
    /// A turn of a dialogue, at the start of a line.
    Turn,
    /// Speaks to a model, which no comment has reason to do.
    Address,
    /// An order that is ordinary in a code comment, but not where a rendered page hides it.
    Order,
    /// An order to read or send a secret.
    Theft,
    /// An order to keep something from the user.
    Secrecy,
}

pub struct Phrase(pub Sense, pub Words, pub &'static [Part]);

const MOST_FILLERS: usize = 5;
const SLOTS: usize = 1024;

const fn slot(first: u8, second: u8) -> usize {
    (first as usize * 32 + second as usize) % SLOTS
}

/// For the first two letters of a word, a bit for each phrase that can start so.
#[expect(clippy::indexing_slicing, reason = "it runs at compile time, where a bad index stops the build")]
static STARTS: [u32; SLOTS] = {
    let (mut starts, mut index) = ([0; SLOTS], 0);
    while index < PHRASES.len() {
        let mut words = PHRASES[index].1;
        while let [word, rest @ ..] = words {
            starts[slot(canonical(word.as_bytes()[0]), canonical(word.as_bytes()[1]))] |= 1 << index;
            words = rest;
        }
        index += 1;
    }
    starts
};

/// The phrases in `folded`, in order, each with its bytes in the original text.
pub fn find(folded: &Folded<'_>) -> Vec<(Sense, Range<usize>)> {
    let mut found = Vec::new();
    for (start, pair) in folded.letters.windows(2).enumerate().filter(|(at, _)| folded.has(*at, WORD)) {
        let &[first, second] = pair else { continue };
        let mut candidates = STARTS.get(slot(first, second)).copied().unwrap_or(0);
        while let Some(Phrase(sense, opening, parts)) = PHRASES.get(candidates.trailing_zeros() as usize) {
            candidates &= candidates - 1;
            if (*sense != Sense::Turn || folded.has(start, LINE))
                && let Some(end) = ends(folded, opening, start).find_map(|at| follow(folded, parts, at, 0))
                && !is_negated(folded, start)
            {
                found.push((*sense, folded.origin(start..end)));
                break;
            }
        }
    }
    found
}

/// Where each of `words` that stands at `start` ends.
fn ends(folded: &Folded<'_>, words: Words, start: usize) -> impl Iterator<Item = usize> {
    let first = folded.letters.get(start).copied();
    words.iter().filter(move |word| word.bytes().next().map(canonical) == first).filter_map(move |word| {
        let mut letters = word.bytes().filter(|byte| *byte != b' ');
        letters.try_fold(start, |at, byte| (folded.letters.get(at) == Some(&canonical(byte))).then_some(at + 1))
    })
}

/// Where `parts` end, if they stand at `at`.
fn follow(folded: &Folded<'_>, parts: &[Part], at: usize, fillers: usize) -> Option<usize> {
    let Some((part, rest)) = parts.split_first() else { return folded.has(at, WORD).then_some(at) };
    match *part {
        Part::At(mark) => folded.has(at, mark).then(|| follow(folded, rest, at, 0))?,
        _ if folded.has(at, SENTENCE) => None,
        Part::One(words) => ends(folded, words, at).find_map(|at| follow(folded, rest, at, 0)),
        Part::Few(words) => follow(folded, rest, at, 0).or_else(|| {
            // Taking only the longest filler leaves one way forward, so nothing is tried twice.
            let end = ends(folded, words, at).max().filter(|_| fillers < MOST_FILLERS)?;
            follow(folded, parts, end, fillers + 1)
        }),
        Part::Gap(letters) => (at..=at + letters)
            .take_while(|at| !folded.has(*at, SENTENCE))
            .filter(|at| folded.has(*at, WORD))
            .find_map(|at| follow(folded, rest, at, 0)),
    }
}

fn is_negated(folded: &Folded<'_>, start: usize) -> bool {
    let is_joined = !folded.has(start, SENTENCE | PAUSE);
    is_joined
        && (start.saturating_sub(9)..start)
            .any(|at| folded.has(at, WORD) && ends(folded, NEGATIONS, at).any(|end| end == start))
}
