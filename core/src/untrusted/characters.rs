//! Characters that a reader does not see.

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};

/// Controls, line separators, and what shows as nothing, which includes the bidirectional controls.
pub fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}')
        || (!character.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character))
}
