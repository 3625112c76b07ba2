//! Works out the text that hunks produce, where every program would agree on it.

use alloc::{string::String, vec::Vec};

use super::{Hunk, Position, Side};

/// Lines compared for one file.
const MOST_COMPARISONS: usize = 200_000;

struct File<'t> {
    lines: Vec<&'t str>,
    comparisons_left: usize,
}

impl File<'_> {
    /// Every place from `start` on where a lenient program could find `wanted`.
    fn places(&mut self, wanted: &[&str], start: usize) -> Option<Vec<usize>> {
        let mut places = Vec::new();
        for (at, window) in self.lines.windows(wanted.len().max(1)).enumerate().skip(start) {
            let same = window.iter().zip(wanted).take_while(|(a, b)| a.trim() == b.trim()).count();
            let cost =
                1 + window.iter().zip(wanted).take(same + 1).map(|(a, b)| 1 + (a.len() + b.len()) / 256).sum::<usize>();
            self.comparisons_left = self.comparisons_left.checked_sub(cost)?;
            places.extend(Some(at).filter(|_| same == wanted.len()));
        }
        Some(places)
    }

    fn holds_exactly(&self, wanted: &[&str], at: usize) -> bool {
        self.lines.get(at..at + wanted.len()) == Some(wanted)
    }

    /// Programs look for an exact match before a loose one, so among several only an exact first is certain.
    fn first(&mut self, wanted: &[&str], start: usize) -> Option<usize> {
        match *self.places(wanted, start)? {
            [only] => Some(only),
            [first, ..] if self.holds_exactly(wanted, first) => Some(first),
            _ => None,
        }
    }
}

/// The new text. With `by_number`, the hunks are known to have been made from this very file.
pub fn apply(old: &str, hunks: &[Hunk<'_>], by_number: bool) -> Option<String> {
    let mut file = File { lines: old.split_terminator('\n').collect(), comparisons_left: MOST_COMPARISONS };
    let (mut new, mut done, mut searched) = (Vec::new(), 0, 0);
    let mut appended = Vec::new();
    for hunk in hunks {
        let mut lines: Vec<_> = hunk.lines().collect();
        let mut wanted: Vec<_> = hunk.side(Side::Old).collect();
        let at = match hunk.position {
            Position::Numbered(before_old, before_new) => {
                let is_as_stated = file.holds_exactly(&wanted, before_old)
                    && before_old.checked_sub(done).map(|skipped| new.len() + skipped) == Some(before_new);
                // git puts a hunk with no context after it at the end of the file, unless told otherwise.
                let is_anchored = lines.last().is_some_and(|(side, _)| *side == Side::Both)
                    || before_old + wanted.len() == file.lines.len();
                if is_as_stated && (is_anchored || by_number) {
                    before_old
                } else {
                    let [only] = *file.places(&wanted, 0)? else { return None };
                    Some(only).filter(|_| !wanted.is_empty())?
                }
            }
            Position::Next { anchor, at_end } => {
                if !anchor.is_empty() {
                    searched = file.first(&[anchor], searched)? + 1;
                }
                if wanted.is_empty() {
                    // Codex appends these, while other readers of the format insert them after the anchor.
                    (anchor.is_empty() || lines.is_empty()).then_some(())?;
                    appended.extend(hunk.side(Side::New));
                    continue;
                }
                // A last empty line may stand for the end of the file, or only part this section from the next.
                if lines.last() == Some(&(Side::Both, "")) && file.places(&wanted, searched)?.is_empty() {
                    lines.pop();
                    wanted.pop();
                }
                let start = if at_end { file.lines.len().checked_sub(wanted.len())? } else { searched };
                file.first(&wanted, start).filter(|_| !wanted.is_empty())?
            }
        };
        new.extend(file.lines.get(done..at)?);
        done = at;
        for (side, text) in lines {
            match side {
                Side::New => new.push(text),
                Side::Both => new.push(file.lines.get(done)?),
                Side::Old => {}
            }
            if side != Side::New {
                done += 1;
            }
        }
        searched = done;
        // A line without its end would be joined to whatever follows it.
        if done < file.lines.len() && hunk.body.contains("\n\\") {
            return None;
        }
    }
    new.extend(file.lines.get(done..)?);
    Some(new.into_iter().chain(appended).flat_map(|line| [line, "\n"]).collect())
}
