//! Edits to a manifest that we cannot see. Only what plainly cannot touch the surface passes.

use alloc::{format, string::String, vec::Vec};

use super::{Difference, LONGEST, Manifest, Surface};
use crate::supply::{
    Change, Replacement,
    patch::{Position, Side},
};

/// Lines of one edit that are looked at, each of which is parsed on its own.
const MOST_LINES: usize = 300;
const LONGEST_HEADER: usize = 200;

/// A run of lines, with those that the edit takes out and puts in.
struct Fragment<'t> {
    lines: Vec<(Side, &'t str)>,
    /// The lines around the change are surely in the file, from this one on.
    trusted_from: usize,
    /// Nothing follows it in the file.
    at_end: bool,
}

/// Where a line lies.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Scope<'t> {
    /// The line that opens the table or object.
    table: Option<&'t str>,
    /// The line that opens a TOML array.
    array: Option<&'t str>,
}

pub fn difference(manifest: Manifest, change: &Change<'_>, fits: bool) -> Option<Difference> {
    let trusted_from = |first: usize| if fits { first } else { usize::MAX };
    let fragments: Vec<Fragment<'_>> = match *change {
        Change::Content(_) => return Some(Difference::default()),
        // The first line may be joined to a comment, if the file's last line has no end.
        Change::Append(text) => {
            let lines = text.split('\n').map(|line| (Side::New, line)).collect();
            alloc::vec![Fragment { lines, trusted_from: 1, at_end: true }]
        }
        Change::Hunks { hunks, fuzzy } => hunks
            .iter()
            .map(|hunk| Fragment {
                lines: hunk.lines().collect(),
                trusted_from: if fuzzy { usize::MAX } else { trusted_from(0) },
                at_end: matches!(hunk.position, Position::Next { at_end: true, .. }),
            })
            .collect(),
        Change::Replace(replacements) => replacements
            .iter()
            .map(|replacement| Fragment { lines: lines_of(replacement), trusted_from: trusted_from(1), at_end: false })
            .collect(),
    };
    let lines = || fragments.iter().flat_map(|fragment| &fragment.lines);
    if lines().count() > MOST_LINES || lines().map(|(_, line)| line.len()).sum::<usize>() > LONGEST {
        return Some(Difference::default());
    }
    let (mut old, mut new) = (Surface::default(), Surface::default());
    let mut is_plain = match change {
        Change::Replace(replacements) => replacements.iter().all(|replacement| keeps_its_edges(manifest, replacement)),
        _ => true,
    };
    for fragment in &fragments {
        is_plain &= match manifest {
            Manifest::Requirements | Manifest::GoMod => fragment.is_plain_list(manifest, &mut old, &mut new),
            _ => fragment.is_plain_table(manifest, &mut old, &mut new),
        };
    }
    (!is_plain).then(|| manifest.compare(&old, &new).unwrap_or_default())
}

fn lines_of<'t>(replacement: &Replacement<'t>) -> Vec<(Side, &'t str)> {
    let (old, new): (Vec<_>, Vec<_>) = (replacement.old.split('\n').collect(), replacement.new.split('\n').collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old.iter().skip(head).rev().zip(new.iter().skip(head).rev()).take_while(|(a, b)| a == b).count();
    let parts = [
        (Side::Both, old.get(..head)),
        (Side::Old, old.get(head..old.len() - tail)),
        (Side::New, new.get(head..new.len() - tail)),
        (Side::Both, old.get(old.len() - tail..)),
    ];
    parts.into_iter().flat_map(|(side, lines)| lines.into_iter().flatten().map(move |line| (side, *line))).collect()
}

/// A replacement may start or end in the middle of a line, whose other part must keep its meaning.
fn keeps_its_edges(manifest: Manifest, replacement: &Replacement<'_>) -> bool {
    let is_comment = |line: &str| ["# ", "// "].iter().any(|mark| line.trim_start().starts_with(mark));
    let is_pair = |line: &str| pair(manifest, line).is_some_and(|(_, value)| value.ends_with(['"', ']']));
    let (old, new) = (replacement.old.split('\n'), replacement.new.split('\n'));
    let (firsts, lasts) = (old.clone().zip(new.clone()).next(), old.rev().zip(new.rev()).next());
    let are_pairs = |(old, new): (&str, &str)| is_pair(old) && is_pair(new);
    // The end of a comment may be out of sight, and a new line in the middle would let that out.
    let is_last_sound = |(old, new): (&str, &str)| {
        let is_one_line = !replacement.old.contains('\n') && !replacement.new.contains('\n');
        let are_comments = is_comment(old) && is_comment(new);
        are_comments || are_pairs((old, new)) || (old == new && (is_one_line || replacement.old.contains('\n')))
    };
    firsts.is_some_and(|(old, new)| old == new || (is_comment(old) && is_comment(new)) || are_pairs((old, new)))
        && lasts.is_some_and(is_last_sound)
}

/// The key and value of a line that holds one entry.
fn pair(manifest: Manifest, line: &str) -> Option<(&str, &str)> {
    let line = line.trim().trim_end_matches(',');
    let (key, value) = match manifest {
        Manifest::PackageJson => line.strip_prefix('"')?.split_once("\":")?,
        Manifest::Pyproject | Manifest::Cargo => line.split_once('=')?,
        Manifest::Requirements | Manifest::GoMod => return None,
    };
    Some((key.trim(), value.trim()))
}

/// Whether the value is words, such as a description or a command, which no version or source can be.
fn is_prose(value: &str) -> bool {
    let Some(text) = value.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else { return false };
    // npm picks a version range out from among other words.
    let is_range = |word: &str| {
        let word = word.trim_start_matches(['v', '=', '^', '~', '<', '>']);
        word.is_empty()
            || word.starts_with(|c: char| c.is_ascii_digit() || c == '*')
            || matches!(word.split('.').next(), Some("x" | "X"))
    };
    let starts_with_word =
        text.split_once(' ').is_some_and(|(first, _)| first.chars().all(|c| c.is_alphanumeric() || c == '-'));
    starts_with_word
        && !text.contains(['"', '\\', '@', '|'])
        && !text.contains("://")
        && !text.split_whitespace().any(is_range)
}

fn is_version(value: &str) -> bool {
    let text = value.trim_matches('"');
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c))
}

impl Surface {
    fn absorb(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.packages.extend(other.packages);
    }
}

impl<'t> Fragment<'t> {
    fn is_plain_list(&self, manifest: Manifest, old: &mut Surface, new: &mut Surface) -> bool {
        let changed = |wanted: Side| self.lines.iter().filter(move |(side, _)| *side == wanted).map(|(_, line)| *line);
        let mut is_plain = true;
        for (side, surface) in [(Side::Old, old), (Side::New, new)] {
            let text: String = changed(side).flat_map(|line| [line, "\n"]).collect();
            let found = manifest.surface(&text).unwrap_or_default();
            let opens_block = manifest == Manifest::GoMod
                && changed(side).any(|line| line.split("//").next().is_some_and(|code| code.contains(['(', ')'])));
            is_plain &= found.parts.is_empty() && !opens_block;
            surface.absorb(found);
        }
        is_plain
    }

    fn is_plain_table(&self, manifest: Manifest, old: &mut Surface, new: &mut Surface) -> bool {
        let (mut before, mut after) = (Scope::default(), Scope::default());
        let mut is_plain = true;
        for (index, (side, line)) in self.lines.iter().enumerate() {
            let line = line.trim();
            let is_trusted = index >= self.trusted_from;
            if line.is_empty() || (line.starts_with('#') && manifest != Manifest::PackageJson) {
                // Inside a string of several lines, a comment could end it.
                is_plain &= *side == Side::Both || !has_long_quotes(line);
                continue;
            }
            if *side == Side::Both {
                let is_header = line.starts_with('[') && before.array.is_none() && after.array.is_none();
                is_plain &= before == after || (is_header && is_trusted);
                before = if is_trusted { before.after(manifest, line) } else { Scope::default() };
                after = before;
                continue;
            }
            let (scope, surface) = if *side == Side::Old { (&mut before, &mut *old) } else { (&mut after, &mut *new) };
            let found = scope.surface(manifest, line).filter(|_| !has_long_quotes(line));
            let is_placed = scope.table.is_some() || (line.starts_with('[') && is_trusted);
            is_plain &= found.as_ref().is_some_and(|found| found.parts.is_empty())
                && (is_placed || self.is_harmless_anywhere(manifest, line));
            let guessed = (!is_placed).then(|| scope.guess(manifest, line)).flatten();
            found.into_iter().chain(guessed).for_each(|found| surface.absorb(found));
            *scope = scope.after(manifest, line);
        }
        is_plain && (before == after || self.at_end)
    }

    /// For a line whose table is out of sight.
    fn is_harmless_anywhere(&self, manifest: Manifest, line: &str) -> bool {
        let Some((key, value)) = pair(manifest, line) else { return false };
        if manifest != Manifest::PackageJson {
            return key == "description" && is_prose(value);
        }
        let is_script = Scope { table: Some("\"scripts\": {"), array: None }.surface(manifest, line);
        let replaces_version = |wanted: Side| {
            let mut pairs =
                self.lines.iter().filter(|(side, _)| *side == wanted).filter_map(|(_, line)| pair(manifest, line));
            pairs.any(|(key, value)| key == "version" && is_version(value))
        };
        let is_release =
            key == "version" && is_version(value) && replaces_version(Side::Old) && replaces_version(Side::New);
        is_script.is_some_and(|found| found.parts.is_empty()) && (is_prose(value) || is_release)
    }
}

fn has_long_quotes(line: &str) -> bool {
    line.contains("\"\"\"") || line.contains("'''")
}

impl<'t> Scope<'t> {
    /// The scope of the next line.
    fn after(self, manifest: Manifest, line: &'t str) -> Self {
        let value = pair(manifest, line).map(|(_, value)| value);
        let is_whole = || Self::default().surface(manifest, line).is_some();
        match manifest {
            _ if line.len() > LONGEST_HEADER && !is_whole() => Self::default(),
            Manifest::PackageJson if value == Some("{") => {
                // Other keys may be packages inside `overrides`.
                let is_known = ["\"scripts\"", "ependencies\"", "\"overrides\"", "\"resolutions\""]
                    .iter()
                    .any(|key| line.contains(key));
                Self { table: Some(line).filter(|_| is_known && self.table.is_none()), array: None }
            }
            Manifest::PackageJson if is_whole() => self,
            Manifest::PackageJson => Self::default(),
            _ if has_long_quotes(line) => Self::default(),
            _ if self.array.is_some() && line.starts_with(']') => Self { array: None, ..self },
            _ if self.array.is_some() && self.surface(manifest, line).is_some() => self,
            _ if self.array.is_some() => Self::default(),
            _ if line.starts_with('[') && is_whole() => {
                Self { table: Some(line).filter(|_| line.len() <= LONGEST_HEADER), array: None }
            }
            _ if value == Some("[") => Self { array: Some(line), ..self },
            // Only the package's own table has these, and neither is a version.
            _ if self.table.is_none()
                && is_whole()
                && pair(manifest, line).is_some_and(|(key, value)| {
                    (key == "description" && is_prose(value))
                        || (key == "name" && value.trim_start_matches('"').starts_with(char::is_alphabetic))
                })
                && manifest == Manifest::Cargo =>
            {
                Self { table: Some("[package]"), array: None }
            }
            _ if is_whole() => self,
            _ => Self::default(),
        }
    }

    /// The surface of a manifest that holds this line alone.
    fn surface(self, manifest: Manifest, line: &str) -> Option<Surface> {
        let table = self.table.unwrap_or_default();
        let entry = line.trim_end_matches(',');
        manifest.surface(&match (manifest, self.array) {
            (Manifest::PackageJson, _) => {
                // Without its brace, a line must be one entry, and not close its object to open another.
                manifest.surface(&format!("{{{entry}}}"))?;
                if table.is_empty() { format!("{{{entry}}}") } else { format!("{{{table}{entry}}}}}") }
            }
            (_, Some(array)) if line == "]" => format!("{table}\n{array}]"),
            (_, Some(array)) => format!("{table}\n{array}\n{line}\n]"),
            (_, None) if line.starts_with('[') => line.into(),
            (_, None) if line.ends_with('[') => format!("{table}\n{line}]"),
            (_, None) => format!("{table}\n{line}"),
        })
    }

    /// The package that a line of an unseen table seems to add, so that the finding can name it.
    fn guess(self, manifest: Manifest, line: &str) -> Option<Surface> {
        let is_range = |(key, value): (&str, &str)| {
            !matches!(key, "version" | "edition" | "rust-version" | "requires-python" | "node")
                && (value.contains("version =")
                    || value.trim_start_matches(['"', '^', '~', '>', '=']).starts_with(|c: char| c.is_ascii_digit()))
        };
        let (table, array) = match manifest {
            Manifest::Pyproject if line.starts_with('"') && !line.contains("::") => {
                ("[project]", Some("dependencies = ["))
            }
            _ if !pair(manifest, line).is_some_and(is_range) => return None,
            Manifest::PackageJson => ("\"dependencies\": {", None),
            Manifest::Cargo => ("[dependencies]", None),
            _ => return None,
        };
        let is_likely = self.array.is_none_or(|array| array.contains("dependencies"));
        Scope { table: Some(table), array }.surface(manifest, line).filter(|_| is_likely)
    }
}
