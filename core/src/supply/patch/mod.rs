//! Reads patches into the changes that they make to each file.

mod apply;
mod codex;
mod names;
mod unified;

use alloc::{string::String, vec::Vec};

pub use apply::apply;
use bumpalo::Bump;
pub use names::Name;

/// Who reads the patch. Programs differ in what they make of text around the changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// `recount` if it disregards the line counts of hunks.
    Git {
        recount: bool,
    },
    /// GNU or BSD `patch`.
    Patch,
    Codex,
    /// Any of the above.
    Unknown,
    /// A person, who must hear of every change that the diff mentions.
    Person,
}

#[derive(Default)]
pub struct Patch<'a> {
    pub files: Vec<FilePatch<'a>>,
    /// The first thing that could not be read with certainty, and its line.
    pub doubt: Option<(&'static str, &'a str)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Operation {
    #[default]
    Modify,
    Create,
    Delete,
    Rename,
    Copy,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    File,
    Link,
    Submodule,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Unified,
    Git,
    Codex,
}

#[derive(Default)]
pub struct FilePatch<'a> {
    /// The line that starts it.
    pub header: &'a str,
    /// All of its text, in a unified diff.
    pub text: &'a str,
    pub format: Format,
    pub operation: Operation,
    pub mode: Mode,
    /// Every name that some program may take for the file before the change, and after it.
    pub old: Vec<Name<'a>>,
    pub new: Vec<Name<'a>>,
    pub hunks: Vec<Hunk<'a>>,
    /// The hunks do not show the change, as for a binary file.
    pub is_opaque: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hunk<'a> {
    /// Lines that start with a blank, `+`, `-` or `\`, or are empty.
    pub body: &'a str,
    pub position: Position<'a>,
    pub is_reversed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position<'a> {
    /// How many lines come before it, in the old file and in the new.
    Numbered(usize, usize),
    /// The first match after the previous hunk, and after the line `anchor` unless that is empty.
    Next { anchor: &'a str, at_end: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Both,
    Old,
    New,
}

impl<'a> Hunk<'a> {
    pub fn lines(&self) -> impl Iterator<Item = (Side, &'a str)> + Clone + use<'a> {
        let (minus, plus) = if self.is_reversed { (Side::New, Side::Old) } else { (Side::Old, Side::New) };
        self.body.split_terminator('\n').filter_map(move |line| match line.split_at_checked(1) {
            Some(("\\", _)) => None,
            Some(("-", text)) => Some((minus, text)),
            Some(("+", text)) => Some((plus, text)),
            Some((" ", text)) => Some((Side::Both, text)),
            _ => Some((Side::Both, line)),
        })
    }

    /// The lines of the old or the new text.
    pub fn side(&self, wanted: Side) -> impl Iterator<Item = &'a str> + use<'a> {
        self.lines().filter(move |(side, _)| *side == wanted || *side == Side::Both).map(|(_, text)| text)
    }
}

impl FilePatch<'_> {
    pub fn reverse(&mut self) {
        core::mem::swap(&mut self.old, &mut self.new);
        self.operation = match self.operation {
            Operation::Create => Operation::Delete,
            Operation::Delete => Operation::Create,
            other => other,
        };
        for hunk in &mut self.hunks {
            hunk.is_reversed = !hunk.is_reversed;
            if let Position::Numbered(old, new) = hunk.position {
                hunk.position = Position::Numbered(new, old);
            }
        }
    }

    /// The new side of every hunk, which for a new file or a link is its content.
    pub fn new_text(&self) -> String {
        self.hunks.iter().flat_map(|hunk| hunk.side(Side::New)).flat_map(|line| [line, "\n"]).collect()
    }

    /// How many leading folders a program that was not told may take off the names.
    pub fn likely_strips(&self) -> &'static [usize] {
        let (old, new) = (names::prefix(&self.old), names::prefix(&self.new));
        match (self.format, old, new) {
            (Format::Codex, ..) => &[0],
            (_, Some("a"), Some("b")) | (_, Some("b"), Some("a")) => &[1],
            (_, Some("a"), None) if self.new.is_empty() => &[1],
            (_, None, Some("b")) if self.old.is_empty() => &[1],
            // git's mnemonic prefixes.
            (Format::Git, Some("c" | "i" | "o"), Some("i" | "w")) if old != new => &[1],
            _ => &[0, 1],
        }
    }
}

impl<'a> Patch<'a> {
    pub fn parse(arena: &'a Bump, text: &'a str, reader: Reader) -> Self {
        let text = super::without_bom(text);
        let is_codex = reader == Reader::Codex || (reader == Reader::Unknown && codex::is_meant(text));
        let mut patch = if is_codex { codex::parse(text) } else { unified::parse(arena, text, reader) };
        if patch.files.is_empty() && !text.trim().is_empty() {
            patch.doubt("text that holds no patch", text.lines().next().unwrap_or(text));
        }
        patch
    }

    fn doubt(&mut self, problem: &'static str, line: &'a str) {
        self.doubt.get_or_insert((problem, line));
    }
}

/// Whether text starts as patches do.
pub fn looks_like_patch(text: &str) -> bool {
    let text = text.trim_start();
    ["diff ", "--- ", "*** Begin Patch", "From ", "From: ", "Index: "].iter().any(|start| text.starts_with(start))
}

/// The unread part of a patch.
#[derive(Clone, Copy)]
struct Lines<'a>(&'a str);

impl<'a> Lines<'a> {
    fn peek(mut self) -> Option<&'a str> {
        self.next()
    }

    /// What has been read since `earlier`.
    fn since(self, earlier: Self) -> &'a str {
        earlier.0.get(..earlier.0.len() - self.0.len()).unwrap_or_default()
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = Some(self.0).filter(|text| !text.is_empty())?;
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        self.0 = rest;
        Some(line.strip_suffix('\r').unwrap_or(line))
    }
}
