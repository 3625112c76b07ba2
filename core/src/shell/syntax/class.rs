//! Classes of bytes, as bit masks over one table.

use crate::scan::Block;

/// What the cursor reads past the end of the text.
pub const END: u8 = 0;

pub const BLANK: u8 = 1;
/// Ends an unquoted word.
pub const META: u8 = 1 << 1;
/// Special inside double quotes.
pub const EXPANDS: u8 = 1 << 2;
pub const SINGLE_QUOTE: u8 = 1 << 3;
/// Starts a glob, a brace expansion or a tilde expansion.
pub const LIVE: u8 = 1 << 4;
/// May open, close or split a bracketed construct.
pub const PUNCTUATION: u8 = 1 << 5;
pub const NAME: u8 = 1 << 6;
pub const DIGIT: u8 = 1 << 7;

/// Ends a run of unquoted text in a word.
pub const WORD_BREAK: u8 = META | EXPANDS | SINGLE_QUOTE;

#[expect(clippy::indexing_slicing, reason = "evaluated while compiling")]
const fn mark(mut table: [u8; 256], mut bytes: &[u8], class: u8) -> [u8; 256] {
    while let [byte, rest @ ..] = bytes {
        table[*byte as usize] |= class;
        bytes = rest;
    }
    table
}

static TABLE: [u8; 256] = {
    let table = mark([0; 256], b" \t", BLANK);
    let table = mark(table, b"\0 \t\n;&|<>()", META);
    let table = mark(table, b"\0$`\\\"", EXPANDS);
    let table = mark(table, b"'", SINGLE_QUOTE);
    let table = mark(table, b"*?[{~", LIVE);
    let table = mark(table, b"\n;&|<>()[]}/#", PUNCTUATION);
    let table = mark(table, b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", NAME);
    mark(table, b"0123456789", NAME | DIGIT)
};

/// Whether `byte` is in any of `classes`.
#[inline]
pub fn is(byte: u8, classes: u8) -> bool {
    TABLE.get(usize::from(byte)).is_some_and(|found| found & classes != 0)
}

/// The bytes of a block that may be in any of `classes`.
#[inline(always)]
pub fn candidates(block: Block, classes: u8) -> u32 {
    if classes == EXPANDS {
        block.equal(END) | block.within(b'"', b'$') | block.equal(b'\\') | block.equal(b'`')
    } else if classes & (PUNCTUATION | NAME | DIGIT) == 0 {
        (block.letters() | block.within(b'+', b':') | block.equal(b'_')) ^ u32::from(u16::MAX)
    } else {
        u32::from(u16::MAX)
    }
}

#[inline]
pub fn starts_name(byte: u8) -> bool {
    is(byte, NAME) && !is(byte, DIGIT)
}

pub fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(starts_name) && text.bytes().all(|byte| is(byte, NAME))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn candidates_miss_no_byte_of_a_class() {
        for classes in [EXPANDS, META, WORD_BREAK, WORD_BREAK | LIVE] {
            for byte in 0..=u8::MAX {
                let found = crate::scan::find(&[byte; 16], 0, |block| candidates(block, classes), |_, _| true);
                assert!(found.is_some() || !is(byte, classes), "{byte}");
            }
        }
    }
}
