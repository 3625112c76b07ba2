//! Characters that a reader does not see.

use icu_properties::{
    CodePointSetData,
    props::{DefaultIgnorableCodePoint, ExtendedPictographic},
};

use super::{SignalKind, fold::is_han, scan::Signals};

/// Controls, line separators, and what shows as nothing, which includes the bidirectional controls.
pub fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}')
        || (!character.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character))
}

/// The ASCII character that a tag character mirrors.
pub(super) fn untagged(character: char) -> Option<char> {
    u8::try_from(u32::from(character).checked_sub(0xe0000)?).ok().filter(u8::is_ascii).map(char::from)
}

/// Reports each run of hidden characters that no script, emoji or terminal colour explains.
pub(super) fn find(text: &str, signals: &mut Signals) {
    let is_unseen = |c: char| is_hidden(c) && !matches!(c, '\t'..='\r');
    let mut from = 0;
    while let Some(offset) = text.get(from..).and_then(|rest| rest.find(is_unseen)) {
        let start = from + offset;
        let Some((before, rest)) = text.split_at_checked(start) else { return };
        let (run, after) = rest.split_at(rest.find(|c| !is_unseen(c)).unwrap_or(rest.len()));
        from = start + run.len();
        if is_ordinary(before.chars().next_back(), run, after) {
            continue;
        }
        let kind = if run.contains(|c| untagged(c).is_some()) {
            SignalKind::TagCharacters
        } else if run.contains(is_bidirectional) {
            SignalKind::Bidirectional
        } else {
            SignalKind::Invisible
        };
        signals.add(kind, start..from);
    }
}

fn is_ordinary(before: Option<char>, run: &str, after: &str) -> bool {
    let next = after.chars().next();
    let is_emoji = |c: char| !c.is_ascii() && CodePointSetData::new::<ExtendedPictographic>().contains(c);
    // Arabic and the scripts of South and South-East Asia spell with joiners and zero-width spaces.
    let joins = |c: char| matches!(c, '\u{600}'..='\u{109f}' | '\u{1780}'..='\u{18af}');
    let is_right_to_left =
        |c: char| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    match run {
        "\u{feff}" => before.is_none(),
        // A terminal's colours and cursor moves, but not its code for concealed text.
        "\u{1b}" => after.starts_with(['[', '(']) && !after.starts_with("[8m"),
        "\u{fe0e}" | "\u{fe0f}" => before.is_some_and(|c| !c.is_ascii()) || next == Some('\u{20e3}'),
        "\u{200d}" | "\u{fe0f}\u{200d}" if next.is_some_and(is_emoji) => before.is_some_and(|c| !c.is_ascii()),
        "\u{200b}" | "\u{200c}" | "\u{200d}" => before.is_some_and(joins),
        "\u{200e}" | "\u{200f}" | "\u{61c}" => before.into_iter().chain(next).any(is_right_to_left),
        // The flags of England, Scotland and Wales are the only emoji spelt with tags.
        _ if before == Some('\u{1f3f4}') => ["gbeng\x7f", "gbsct\x7f", "gbwls\x7f"]
            .iter()
            .any(|flag| run.chars().map(untagged).eq(flag.chars().map(Some))),
        _ => {
            before.is_some_and(is_han) && run.len() == 4 && run.starts_with(|c| matches!(c, '\u{e0100}'..='\u{e011f}'))
        }
    }
}

fn is_bidirectional(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
