//! Text as the analysis knows it: literal characters, with holes for what is known only at run time.

use alloc::{string::String, vec::Vec};

use bumpalo::Bump;

use crate::{Span, scan};

/// A part of a value that is not literal. It is stored as one of Unicode's noncharacters, which exist for such
/// internal use, so joining and splitting values needs no special code. Input that holds one is never analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hole {
    /// The shell's `*`, which matches no leading dot.
    Star,
    /// The shell's `?`.
    Character,
    /// The `[` of a bracket expression; its content and `]` follow.
    Class,
    /// find's `*`, which matches a leading dot too.
    AnyName,
    /// A whole component that stands for any number of folders.
    Tree,
    /// A tree without what git ignores.
    UnignoredTree,
    /// A tree without dot files.
    VisibleTree,
    /// One word that starts with no dash, dot or slash: a hash, a user, a branch.
    Name,
    Number,
    /// mktemp's random part, which matches nothing that exists.
    Fresh,
    /// Starts a value whose lines are patterns, each of which stands for any number of paths.
    Listing,
    /// From the environment that the user set up.
    Inherited,
    /// Anything at all, perhaps chosen by an attacker.
    Unknown,
    /// From the network.
    Download,
    /// The value of a variable that is named like a credential.
    Credential,
}

impl Hole {
    const ALL: [Self; 15] = [
        Self::Star,
        Self::Character,
        Self::Class,
        Self::AnyName,
        Self::Tree,
        Self::UnignoredTree,
        Self::VisibleTree,
        Self::Name,
        Self::Number,
        Self::Fresh,
        Self::Listing,
        Self::Inherited,
        Self::Unknown,
        Self::Download,
        Self::Credential,
    ];
    const SYMBOLS: &str = "\u{fdd0}\u{fdd1}\u{fdd2}\u{fdd3}\u{fdd4}\u{fdd5}\u{fdd6}\u{fdd7}\u{fdd8}\u{fdd9}\u{fdda}\u{fddb}\u{fddc}\u{fddd}\u{fdde}";

    pub fn of(symbol: char) -> Option<Self> {
        Self::ALL.get((symbol as usize).wrapping_sub(0xfdd0)).copied()
    }

    pub fn raw(self) -> &'static str {
        Self::SYMBOLS.get(self as usize * 3..self as usize * 3 + 3).unwrap_or(Self::SYMBOLS)
    }

    pub fn text(self) -> Text<'static> {
        Text(self.raw())
    }

    /// Whether it could be any text, with slashes, dots and dashes.
    pub fn is_opaque(self) -> bool {
        self as u8 >= Self::Listing as u8
    }

    /// Whether it stands for names that exist.
    pub fn is_glob(self) -> bool {
        self as u8 <= Self::VisibleTree as u8
    }

    pub fn is_tree(self) -> bool {
        matches!(self, Self::Tree | Self::UnignoredTree | Self::VisibleTree)
    }

    fn spelling(self) -> &'static str {
        match self {
            Self::Star | Self::AnyName | Self::Name | Self::Number => "*",
            Self::Character => "?",
            Self::Class => "[",
            Self::Tree | Self::UnignoredTree | Self::VisibleTree => "**",
            Self::Fresh => "XXXXXX",
            Self::Listing => "",
            Self::Inherited | Self::Unknown | Self::Download | Self::Credential => "…",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Text<'a>(&'a str);

impl<'a> Text<'a> {
    pub const fn new(raw: &'a str) -> Self {
        Self(raw)
    }

    #[inline]
    pub fn concat(arena: &'a Bump, pieces: &[&str]) -> Self {
        let mut joined = bumpalo::collections::String::with_capacity_in(pieces.iter().map(|p| p.len()).sum(), arena);
        for piece in pieces {
            joined.push_str(piece);
        }
        Self(joined.into_bump_str())
    }

    /// The words with a blank between each two. A single word stays a slice of its source.
    pub fn of_words(arena: &'a Bump, words: &[Arg<'a>]) -> Self {
        if let [only] = words {
            return only.text;
        }
        let pieces: Vec<&str> = words.iter().flat_map(|word| [" ", word.text.raw()]).skip(1).collect();
        Self::concat(arena, &pieces)
    }

    /// Unknown text computed from any of the words.
    pub fn blurred_words(words: &[Arg<'a>]) -> Self {
        words.iter().fold(Hole::Unknown.text(), |all, word| all.either(word.text))
    }

    /// The characters, holes included.
    pub fn raw(self) -> &'a str {
        self.0
    }

    /// The first hole from byte `start` on, and where it is.
    pub fn find_hole(self, start: usize) -> Option<(usize, Hole)> {
        let bytes = self.0.as_bytes();
        let hole_at = |at: usize| match bytes.get(at..)? {
            [0xef, 0xb7, last, ..] => Hole::ALL.get(usize::from(last.wrapping_sub(0x90))).copied(),
            _ => None,
        };
        let at = scan::find(bytes, start, |block| block.equal(0xef), |at, byte| byte == 0xef && hole_at(at).is_some())?;
        Some((at, hole_at(at)?))
    }

    #[inline]
    pub fn holes(self) -> impl Iterator<Item = Hole> {
        let mut start = if scan::is_ascii(self.0) { self.0.len() } else { 0 };
        core::iter::from_fn(move || {
            let (at, hole) = (start < self.0.len()).then(|| self.find_hole(start))??;
            start = at + hole.raw().len();
            Some(hole)
        })
    }

    #[inline]
    pub fn is_known(self) -> bool {
        scan::is_ascii(self.0) || self.find_hole(0).is_none()
    }

    pub fn known(self) -> Option<&'a str> {
        self.is_known().then_some(self.0)
    }

    pub fn has(self, hole: Hole) -> bool {
        self.holes().any(|held| held == hole)
    }

    pub fn is_opaque(self) -> bool {
        self.holes().any(Hole::is_opaque)
    }

    /// Whether, as a path, it stands for a set of paths.
    pub fn is_pattern(self) -> bool {
        self.holes().any(|hole| hole != Hole::Fresh)
    }

    /// The hole that it starts with.
    pub fn first_hole(self) -> Option<Hole> {
        if self.0.as_bytes().first() == Some(&0xef) { Hole::of(self.0.chars().next()?) } else { None }
    }

    pub fn is_number(self) -> bool {
        !self.0.is_empty() && self.0.chars().all(|c| c.is_ascii_digit() || Hole::of(c) == Some(Hole::Number))
    }

    /// Unknown text computed from this, which keeps where it came from.
    pub fn blurred(self) -> Text<'static> {
        let mut source = Hole::Unknown;
        for hole in self.holes() {
            match hole {
                Hole::Download => return hole.text(),
                Hole::Credential => source = hole,
                _ => {}
            }
        }
        source.text()
    }

    /// A value that covers both.
    pub fn either(self, other: Self) -> Self {
        match (self.blurred(), other.blurred()) {
            _ if self == other => self,
            _ if self.is_number() && other.is_number() => Hole::Number.text(),
            (mine, theirs) if mine.has(Hole::Unknown) => theirs,
            (mine, _) => mine,
        }
    }

    /// The text to parse as code, if its only holes are digits and random letters, which cannot change its meaning.
    pub fn as_code(self, arena: &'a Bump) -> Option<&'a str> {
        if self.is_known() {
            return Some(self.0);
        }
        let inert = self.holes().all(|hole| matches!(hole, Hole::Number | Hole::Fresh));
        inert.then(|| &*arena.alloc_str(&self.0.replace(|c| Hole::of(c).is_some(), "1")))
    }

    /// As a person would write it. For a glob, this is also what a program gets when nothing matches.
    pub fn spelled(self) -> String {
        if scan::is_ascii(self.0) {
            return self.0.into();
        }
        let (mut spelled, mut start) = (String::with_capacity(self.0.len()), 0);
        while let Some((at, hole)) = self.find_hole(start) {
            spelled.extend([self.0.get(start..at).unwrap_or_default(), hole.spelling()]);
            start = at + hole.raw().len();
        }
        spelled.push_str(self.0.get(start..).unwrap_or_default());
        spelled
    }
}

/// One word of a command after expansion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arg<'a> {
    pub text: Text<'a>,
    pub span: Span,
    /// It may turn into several words, or none: a glob, or an unquoted unknown.
    pub many: bool,
}

impl<'a> Arg<'a> {
    pub fn new(text: Text<'a>, span: Span) -> Self {
        Self { text, span, many: false }
    }

    /// Other text from the same word.
    pub fn with(self, raw: &'a str) -> Self {
        Self { text: Text(raw), ..self }
    }
}
