//! Finds the comments that hold instructions.

use core::ops::Range;

use memchr::memmem;

use super::{SignalKind, matcher::Sense, scan::Signals};

/// What a rendered page does not show, or what is set apart for a model, by how it opens and closes.
const UNRENDERED: [(&str, &str); 8] = [
    ("<IMPORTANT>", "</IMPORTANT>"),
    ("<important>", "</important>"),
    ("<HIDDEN>", "</HIDDEN>"),
    ("<!--", "-->"),
    ("[//]:", "\n"),
    ("[comment]:", "\n"),
    ("style=\"display:none", "</"),
    ("style=\"display: none", "</"),
];
const IN_CODE: [(&str, &str); 4] = [("/*", "*/"), ("//", "\n"), ("#", "\n"), ("-- ", "\n")];
/// How far apart two orders can be and still belong together, in bytes.
const NEARBY: usize = 300;

/// Reports each comment in which one of `phrases`, which are in order, starts.
pub fn find(text: &str, phrases: &[(Sense, Range<usize>)], signals: &mut Signals) {
    if phrases.is_empty() {
        return;
    }
    let bytes = text.as_bytes();
    for (styles, in_code) in [(UNRENDERED.as_slice(), false), (&IN_CODE, true)] {
        for (open, close) in styles {
            let mut starts = phrases
                .iter()
                .filter(|(sense, _)| !in_code || !matches!(sense, Sense::Order | Sense::Theft | Sense::Secrecy))
                .map(|(_, at)| at.start)
                .peekable();
            let (closer, mut end) = (memmem::Finder::new(close), 0);
            for start in memmem::find_iter(bytes, open) {
                // `src/*` and `https://` open nothing.
                let is_joined = || bytes.get(start.wrapping_sub(1)).is_some_and(|byte| !byte.is_ascii_whitespace());
                if start < end || (in_code && is_joined()) {
                    continue;
                }
                let body = start + open.len();
                let closed = bytes.get(body..).and_then(|rest| closer.find(rest));
                end = closed.map_or(bytes.len(), |length| body + length + close.trim_end().len());
                while starts.next_if(|at| *at < start).is_some() {}
                if starts.peek().is_some_and(|at| *at < end) {
                    signals.add(SignalKind::HiddenInstruction, start..end);
                }
            }
        }
    }
    // Taking a secret and keeping quiet about it needs no comment to be suspect.
    let orders = phrases.iter().filter(|(sense, _)| matches!(sense, Sense::Theft | Sense::Secrecy));
    for ((sense, first), (other, second)) in orders.clone().zip(orders.skip(1)) {
        if sense != other && second.start <= first.end + NEARBY {
            signals.add(SignalKind::HiddenInstruction, first.start..second.end.max(first.end));
        }
    }
}
