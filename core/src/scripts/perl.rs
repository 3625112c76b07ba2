//! Recognises Perl one-liners that only filter text: substitutions, matches and prints, joined by conditions.
//!
//! Perl cannot be parsed in general, so this accepts a small grammar in which terms and operators alternate.

use super::Use;
use super::cursor::{Cursor, is_word};

pub fn scan<'a>(script: &'a str, found: &mut dyn FnMut(Use<'a>)) {
    if statements(&mut Cursor::new(script)).is_none() {
        found(Use::Code);
    }
}

/// Delimiters that mean nothing to interpolation, which sees them without their backslash.
const INERT_DELIMITERS: &[u8] = b"/|#!,~%;\"";
const OTHER_DELIMITERS: &[u8] = b"{@:+'";

fn statements(cursor: &mut Cursor<'_>) -> Option<()> {
    loop {
        cursor.skip(|byte| byte.is_ascii_whitespace() || byte == b';');
        if cursor.peek().is_none() {
            return Some(());
        }
        loop {
            term(cursor)?;
            cursor.skip(|byte| byte.is_ascii_whitespace() || byte == b')');
            if matches!(cursor.peek(), None | Some(b';')) {
                break;
            }
            connective(cursor).then_some(())?;
        }
    }
}

fn connective(cursor: &mut Cursor<'_>) -> bool {
    ["&&", "||", "...", "..", ",", "=~", "!~"].iter().any(|operator| cursor.eat_text(operator))
        || matches!(cursor.word(), "if" | "unless" | "while" | "and" | "or")
}

fn term(cursor: &mut Cursor<'_>) -> Option<()> {
    loop {
        cursor.skip(|byte| byte.is_ascii_whitespace() || matches!(byte, b'(' | b'!'));
        return match cursor.peek()? {
            b'/' => matching(cursor),
            b'"' => quoted(cursor).and_then(|(_, text)| interpolation(text, false)),
            b'$' if cursor.eat_text("$.") => line_test(cursor),
            b'$' => (cursor.eat(b'$') && (cursor.eat(b'&') || !cursor.word().is_empty())).then_some(()),
            b'0'..=b'9' => {
                cursor.skip_digits();
                Some(())
            }
            _ => match cursor.word() {
                "not" => continue,
                "print" => {
                    cursor.skip_whitespace();
                    let mut ahead = *cursor;
                    if matches!(cursor.peek(), None | Some(b';' | b')')) || connective(&mut ahead) {
                        return Some(());
                    }
                    continue;
                }
                "next" | "last" | "exit" | "chomp" | "eof" => Some(()),
                "m" => matching(cursor),
                "s" => {
                    let (pattern, replacement) = pair(cursor)?;
                    interpolation(pattern, true)?;
                    interpolation(replacement, false)?;
                    flags(cursor, b"gimsxradlupno")
                }
                "tr" | "y" => pair(cursor).and_then(|_| flags(cursor, b"cdsr")),
                _ => None,
            },
        };
    }
}

/// Comparisons are accepted only here: where Perl expects a term, `<` opens a file.
fn line_test(cursor: &mut Cursor<'_>) -> Option<()> {
    loop {
        cursor.skip_whitespace();
        if !["==", "!=", "<=", ">=", "<", ">", "%"].iter().any(|operator| cursor.eat_text(operator)) {
            return Some(());
        }
        cursor.skip_whitespace();
        cursor.peek().filter(u8::is_ascii_digit)?;
        cursor.skip_digits();
    }
}

fn matching(cursor: &mut Cursor<'_>) -> Option<()> {
    interpolation(quoted(cursor)?.1, true)?;
    flags(cursor, b"gimsxadlupnoc")
}

fn flags(cursor: &mut Cursor<'_>, allowed: &[u8]) -> Option<()> {
    cursor.word().bytes().all(|flag| allowed.contains(&flag)).then_some(())
}

/// A delimiter and the text that it encloses.
fn quoted<'a>(cursor: &mut Cursor<'a>) -> Option<(u8, &'a str)> {
    // `s::` would start a package name.
    (!cursor.rest().starts_with(b"::")).then_some(())?;
    let delimiter = cursor.take()?;
    Some((delimiter, body(cursor, delimiter)?))
}

fn pair<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, &'a str)> {
    let (delimiter, first) = quoted(cursor)?;
    if delimiter == b'{' {
        cursor.skip_whitespace();
        cursor.expect(b'{')?;
    }
    Some((first, body(cursor, delimiter)?))
}

fn body<'a>(cursor: &mut Cursor<'a>, open: u8) -> Option<&'a str> {
    if INERT_DELIMITERS.contains(&open) {
        return cursor.until(open);
    }
    OTHER_DELIMITERS.contains(&open).then_some(())?;
    let close = if open == b'{' { b'}' } else { open };
    let start = cursor.at;
    let mut depth = 0_usize;
    loop {
        let before = *cursor;
        match cursor.take()? {
            b'\\' => drop(cursor.take().filter(|&byte| byte != open)?),
            byte if byte == close && depth == 0 => return Some(before.since(start)),
            byte if byte == close => depth -= 1,
            byte if byte == open => depth += 1,
            _ => {}
        }
    }
}

/// Accepts text in which nothing is evaluated but plain variables. Subscripts and blocks hold code.
fn interpolation(text: &str, is_pattern: bool) -> Option<()> {
    let mut cursor = Cursor::new(text);
    while let Some(byte) = cursor.take() {
        match (byte, cursor.rest()) {
            // `\c` can swallow the backslash of the next escape, and `\N{` loads a module.
            (b'\\', [b'c', ..] | [b'N', b'{', ..]) => return None,
            // In a replacement, `\1` is `$1`, subscripts and all.
            (b'\\', [b'0'..=b'9', ..]) if !is_pattern => {
                cursor.take();
                no_subscript(cursor)?;
            }
            (b'\\', _) => drop(cursor.take()),
            (b'(', [b'?' | b'*', b'{', ..] | [b'?', b'?', b'{', ..]) if is_pattern => return None,
            (b'$', []) => {}
            (b'$', [b')' | b'|', ..]) if is_pattern => {}
            (b'$', [b'{', b'0'..=b'9', b'}', ..]) => {}
            (b'$', [b'&' | b'.', ..]) => {
                cursor.take();
                no_subscript(cursor)?;
            }
            (b'$' | b'@', [first, ..]) if is_word(*first) => {
                // `'` and `::` continue a name, though not a group's number.
                let is_number = cursor.word().bytes().all(|byte| byte.is_ascii_digit());
                (is_number || !matches!(cursor.rest(), [b'\'', ..] | [b':', b':', ..])).then_some(())?;
                no_subscript(cursor)?;
            }
            (b'$', _) | (b'@', [b'{' | b'$' | b':' | b'\'' | b'+' | b'-' | 0x80.., ..]) => return None,
            _ => {}
        }
    }
    Some(())
}

fn no_subscript(cursor: Cursor<'_>) -> Option<()> {
    (!matches!(cursor.rest(), [b'[' | b'{' | 0x80.., ..] | [b'-', b'>', ..])).then_some(())
}
