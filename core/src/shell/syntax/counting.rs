//! Models of the scanners in shells that know quotes and parentheses but no grammar.

use alloc::vec::Vec;

use super::class::{self, BLANK, EXPANDS, PUNCTUATION, SINGLE_QUOTE};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// The length up to and including the closing parenthesis.
    After(usize),
    Never,
    /// The text has quoting on which such scanners differ among themselves.
    Unsure,
}

/// Where a parenthesis that was opened before `text` closes.
pub fn counted_end(text: &[u8], knows_comments: bool) -> End {
    count(text, knows_comments).unwrap_or(End::Never)
}

fn count(text: &[u8], knows_comments: bool) -> Option<End> {
    // The depth at which each enclosing pair of double quotes was opened.
    let mut enclosing = Vec::new();
    let mut quoted = false;
    let mut depth = 0_usize;
    let mut position = 0;
    loop {
        let is_special = |&byte: &u8| class::is(byte, EXPANDS | SINGLE_QUOTE | PUNCTUATION);
        position += text.get(position..)?.iter().position(is_special)?;
        let (byte, rest) = text.get(position..)?.split_first()?;
        position += 1;
        match (byte, rest) {
            (b'\\', _) => position += 1,
            (b'"', _) => quoted = !quoted,
            (b'`', _) => position += closing_quote(rest, b'`')? + 1,
            (b'$', [b'\\', b'\n', ..]) => return Some(End::Unsure),
            (b'$', [b'(', ..]) if quoted => {
                enclosing.push(core::mem::take(&mut depth));
                quoted = false;
                position += 1;
            }
            (b'$', [b'{' | b'[', inner @ ..]) if quoted => match unquoted_length(rest, inner) {
                Some(length) => position += length,
                None => return Some(End::Unsure),
            },
            _ if quoted => {}
            (b'$', [b'\'', inner @ ..]) if closing_quote(inner, b'\'') != memchr::memchr(b'\'', inner) => {
                return Some(End::Unsure);
            }
            (b'\'', _) => position += memchr::memchr(b'\'', rest)? + 1,
            (b'#', _) if knows_comments && starts_word(text, position - 1) => position += memchr::memchr(b'\n', rest)?,
            (b'(', _) => depth += 1,
            (b')', _) if depth > 0 => depth -= 1,
            (b')', _) => match enclosing.pop() {
                Some(outer) => (depth, quoted) = (outer, true),
                None => return Some(End::After(position)),
            },
            _ => {}
        }
    }
}

/// The length of the `{...}` or `[...]` that starts `text` and goes on as `inner`, if nothing nests in it.
fn unquoted_length(text: &[u8], inner: &[u8]) -> Option<usize> {
    let (opener, closer) = if text.starts_with(b"{") { (b'{', b'}') } else { (b'[', b']') };
    let length = inner.iter().position(|byte| [opener, closer, b'\\', b'\'', b'"', b'`', b'('].contains(byte))?;
    (inner.get(length) == Some(&closer)).then_some(length + 2)
}

fn starts_word(text: &[u8], position: usize) -> bool {
    text.get(position.wrapping_sub(1)).is_none_or(|&before| before == b'\n' || class::is(before, BLANK))
}

/// The position of the first `quote` that no backslash escapes.
pub fn closing_quote(text: &[u8], quote: u8) -> Option<usize> {
    let mut position = 0;
    loop {
        position += memchr::memchr2(quote, b'\\', text.get(position..)?)?;
        if text.get(position) == Some(&quote) {
            return Some(position);
        }
        position += 2;
    }
}

/// Whether a POSIX shell surely reaches the end of `text` inside quotes and on its first line, and so runs none of it.
pub fn leaves_quote_open(mut text: &[u8]) -> bool {
    let mut open = None;
    while let Some(&byte) = text.split_off_first() {
        match (open, byte) {
            (Some(quote), _) if quote == byte => open = None,
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(text.split_off_first()),
            (_, b'`') | (None, b'\n' | b'#') => return false,
            (_, b'$') if matches!(text.first(), Some(b'(' | b'{' | b'\\')) => return false,
            (None, b'\'' | b'"') => open = Some(byte),
            _ => {}
        }
    }
    open.is_some()
}
