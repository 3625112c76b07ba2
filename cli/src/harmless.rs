//! Keeps an agent's text from steering the terminal or hiding from the reader.

use std::io::{self, Write};

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};
use serde::Serialize;
use serde_json::{Serializer, ser::Formatter};

/// Controls, line separators, and what shows as nothing, which includes the bidirectional controls.
fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}')
        || (!character.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character))
}

fn escape(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) && !kept.contains(&character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// `text` on one line, with hidden characters spelt out.
pub fn line(text: &str) -> String {
    escape(text, &[])
}

/// `text` with hidden characters spelt out, other than newlines and tabs.
pub fn lines(text: &str) -> String {
    escape(text, &['\n', '\t'])
}

/// Writes compact JSON with hidden characters as `\u` escapes, which leaves its value the same.
pub fn write_json_line(output: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *output, EscapeHidden))?;
    output.write_all(b"\n")
}

struct EscapeHidden;

impl Formatter for EscapeHidden {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, output: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((offset, hidden)) = text.char_indices().find(|&(_, character)| is_hidden(character)) {
            output.write_all(&text.as_bytes()[..offset])?;
            for unit in hidden.encode_utf16(&mut [0; 2]) {
                write!(output, "\\u{unit:04x}")?;
            }
            text = &text[offset + hidden.len_utf8()..];
        }
        output.write_all(text.as_bytes())
    }
}
