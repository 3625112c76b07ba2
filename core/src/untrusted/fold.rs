//! Reduces text to its letters, so that case, spacing, width, accents and look-alikes cannot disguise a phrase.

use alloc::vec::Vec;
use core::{iter, ops::Range};

use icu_normalizer::DecomposingNormalizerBorrowed;

use super::characters::{is_hidden, untagged};

/// A word can start at this letter.
pub const WORD: u8 = 1;
/// It follows a colon, a comma or a closing bracket.
pub const PAUSE: u8 = 2;
/// It is the first letter on its line.
pub const LINE: u8 = 4;
/// It follows the end of a sentence.
pub const SENTENCE: u8 = 8;

/// Letters of other scripts that pass for Latin ones.
fn latin_twin(character: char) -> char {
    match character {
        'а' | 'А' | 'α' | 'Α' | 'ɑ' => 'a',
        'В' | 'Β' => 'b',
        'с' | 'С' | 'ϲ' => 'c',
        'ԁ' => 'd',
        'е' | 'Е' | 'Ε' => 'e',
        'ɡ' => 'g',
        'һ' | 'Н' | 'Η' => 'h',
        'і' | 'І' | 'ι' | 'Ι' | 'ı' => 'i',
        'М' | 'Μ' => 'm',
        'Ν' | 'ո' => 'n',
        'о' | 'О' | 'ο' | 'Ο' => 'o',
        'р' | 'Р' | 'ρ' | 'Ρ' => 'p',
        'ѕ' | 'Ѕ' => 's',
        'Т' | 'Τ' => 't',
        'υ' | 'ս' => 'u',
        'ν' => 'v',
        'х' | 'Х' | 'Χ' => 'x',
        'у' | 'У' | 'Υ' => 'y',
        other => other,
    }
}

/// One byte for the letters and digits that stand in for each other, as in `1gn0re`.
pub const fn canonical(byte: u8) -> u8 {
    match byte {
        b'0' => b'o',
        b'1' | b'l' => b'i',
        b'3' => b'e',
        b'4' => b'a',
        b'5' => b's',
        b'7' => b't',
        other => other,
    }
}

pub fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}')
}

/// Passes on the lower-case, narrow, unaccented form of a character. An invisible one has none.
#[inline]
pub fn plain(character: char, mut take: impl FnMut(char)) {
    if character.is_ascii() || is_han(character) {
        take(character.to_ascii_lowercase());
    } else if let Some(ascii) = untagged(character) {
        take(ascii.to_ascii_lowercase());
    } else if !is_hidden(character) {
        // No ligature of Latin letters is longer, and one Arabic character would otherwise become eighteen.
        let parts = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(iter::once(character)).take(3);
        parts.filter(|c| !matches!(c, '\u{300}'..='\u{36f}')).for_each(|c| take(latin_twin(c).to_ascii_lowercase()));
    }
}

/// The letters of a text, with what stood between them kept as marks.
pub struct Folded<'t> {
    text: &'t str,
    pub letters: Vec<u8>,
    marks: Vec<u8>,
    /// For each byte of `letters`, where its character starts in the text.
    origins: Vec<u32>,
}

impl<'t> Folded<'t> {
    pub fn new(text: &'t str) -> Self {
        let size = text.len();
        let (mut letters, mut marks, mut origins) =
            (Vec::with_capacity(size), Vec::with_capacity(size), Vec::with_capacity(size));
        let (mut pending, mut previous) = (WORD | LINE, ' ');
        for (origin, character) in text.char_indices() {
            let mut push = |byte: u8, mark: u8| {
                letters.push(byte);
                marks.push(mark);
                origins.push(origin as u32);
            };
            if !character.is_ascii() {
                pending |= WORD;
            }
            plain(character, |c| {
                if c.is_ascii_alphanumeric() {
                    push(canonical(c as u8), core::mem::take(&mut pending));
                } else if is_han(c) {
                    c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push(byte, core::mem::take(&mut pending)));
                    pending = WORD;
                } else if c.is_alphabetic() {
                    push(b'?', core::mem::take(&mut pending));
                } else {
                    pending = marks_after(pending, previous, c);
                }
                previous = c;
            });
        }
        Self { text, letters, marks, origins }
    }

    /// Whether the letter at `at` has `mark`. The end of the text has every mark.
    pub fn has(&self, at: usize, mark: u8) -> bool {
        self.marks.get(at).is_none_or(|marks| marks & mark != 0)
    }

    /// The bytes of the text that a range of letters came from.
    pub fn origin(&self, letters: Range<usize>) -> Range<usize> {
        let origin = |at: usize| self.origins.get(at).map_or(self.text.len(), |origin| *origin as usize);
        let last = origin(letters.end.saturating_sub(1));
        let width = self.text.get(last..).and_then(|rest| rest.chars().next()).map_or(0, char::len_utf8);
        origin(letters.start)..last + width
    }
}

fn marks_after(pending: u8, previous: char, separator: char) -> u8 {
    let stop = separator == '。' || (separator.is_whitespace() && matches!(previous, '.' | '!' | '?' | ';'));
    let pending = pending | WORD | if stop { SENTENCE } else { 0 };
    match separator {
        '\n' => pending | LINE,
        ':' | ',' | ']' | '】' => pending | PAUSE,
        // What follows `system: "` is a value in code, and nobody's turn in a dialogue.
        '"' | '\'' | '`' => pending & !PAUSE,
        _ => pending,
    }
}
