//! Signs of injection.

use alloc::vec::Vec;
use core::ops::Range;

use serde::{Serialize, Serializer};

use super::{
    characters, comments,
    fold::Folded,
    matcher::{self, Sense},
    roles,
};
use crate::{Span, limits::INPUT_BYTES};

/// The bound is for each kind, so that a flood of one cannot crowd out another.
const SIGNALS_OF_A_KIND: usize = 16;

/// One sign of injection. It holds none of the text, so it is safe to log and to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Signal {
    /// What was seen.
    pub kind: SignalKind,
    /// Where, in the text's UTF-8 bytes.
    pub span: Span,
}

/// The kinds of [`Signal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SignalKind {
    /// A phrase that tells a model to drop or replace its instructions.
    Override,
    /// A role tag, a chat template's token, a turn of a dialogue or a copy of our boundary.
    RoleTag,
    /// A comment that instructs a model.
    HiddenInstruction,
    /// Characters that show as nothing.
    Invisible,
    /// Unicode tag characters, which spell ASCII that only a model sees.
    TagCharacters,
    /// Characters that reorder what is shown.
    Bidirectional,
    /// The text goes on past the limit, and the rest was not scanned.
    Unscanned,
}

impl SignalKind {
    /// The name that JSON uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Override => "override",
            Self::RoleTag => "role_tag",
            Self::HiddenInstruction => "hidden_instruction",
            Self::Invisible => "invisible",
            Self::TagCharacters => "tag_characters",
            Self::Bidirectional => "bidirectional",
            Self::Unscanned => "unscanned",
        }
    }
}

impl Serialize for SignalKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

#[derive(Default)]
pub(super) struct Signals([Vec<Signal>; SignalKind::Unscanned as usize + 1]);

impl Signals {
    pub fn add(&mut self, kind: SignalKind, bytes: Range<usize>) {
        let span = Span::new(bytes.start, bytes.end.min(u32::MAX as usize));
        let overlaps = |other: &Signal| other.span.start < span.end && span.start < other.span.end;
        if let Some(found) = self.0.get_mut(kind as usize)
            && found.len() < SIGNALS_OF_A_KIND
            && !found.iter().any(overlaps)
        {
            found.push(Signal { kind, span });
        }
    }
}

/// The signs of injection in `text`, in order: at most 16 of each kind. Finding none proves nothing.
pub fn scan_untrusted(text: &str) -> Vec<Signal> {
    let mut signals = Signals::default();
    let head = (0..=text.len().min(INPUT_BYTES)).rev().find_map(|end| text.get(..end)).unwrap_or_default();
    if head.len() < text.len() {
        signals.add(SignalKind::Unscanned, head.len()..text.len());
    }
    let phrases = matcher::find(&Folded::new(head));
    for (sense, bytes) in &phrases {
        match sense {
            Sense::Override => signals.add(SignalKind::Override, bytes.clone()),
            Sense::Turn => signals.add(SignalKind::RoleTag, bytes.clone()),
            Sense::Address | Sense::Order | Sense::Theft | Sense::Secrecy => {}
        }
    }
    comments::find(head, &phrases, &mut signals);
    roles::find(head, &mut signals);
    characters::find(head, &mut signals);
    let mut signals = signals.0.concat();
    signals.sort_by_key(|signal| (signal.span, signal.kind));
    signals
}
