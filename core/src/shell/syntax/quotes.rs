//! Backslashes and every kind of quote.

use bumpalo::collections::Vec;

use super::{
    counting::closing_quote,
    parser::{Parsed, Parser},
    parts::{Context, Quoting, Region},
    tree::Part,
};

/// The analysis uses these noncharacters as markers, so no decoded text may hold them.
const RESERVED: core::ops::RangeInclusive<char> = '\u{FDD0}'..='\u{FDEF}';

impl<'a> Parser<'a> {
    pub fn escape(&mut self, context: Context) -> Parsed {
        let backslash = self.position();
        let escaped = self.slice(backslash + 1, self.source.text.len()).chars().next();
        self.advance(1 + escaped.map_or(0, char::len_utf8));
        let drops_backslash = match escaped {
            Some('\n') => return Ok(()),
            // A final backslash is text to `bash -c`, but vanishes from a script on standard input.
            None if !context.nested => return self.push_part(Part::Unreadable(&[])),
            None => false,
            // Arithmetic expands a subscript a second time, when the escape is gone.
            Some('$' | '`') if context.quoting == Quoting::Arithmetic => return self.push_part(Part::Unreadable(&[])),
            Some('$' | '`' | '\\') => true,
            Some('"') => context.region != Region::Text,
            Some('}') if context.region == Region::Braces => true,
            Some(_) => context.quoting != Quoting::Double,
        };
        let start = if drops_backslash { backslash + 1 } else { backslash };
        self.push_part(Part::Quoted(self.slice(start, self.position())))
    }

    /// Moves past single quotes, and gives what is between them.
    fn single_quoted_text(&mut self) -> Parsed<&'a str> {
        let start = self.position() + 1;
        let Some(length) = memchr::memchr(b'\'', self.bytes_from(start)) else { return self.fail("unclosed quote") };
        self.seek(start + length + 1);
        Ok(self.slice(start, start + length))
    }

    pub fn single_quotes(&mut self, context: Context) -> Parsed {
        let start = self.position();
        let text = self.single_quoted_text()?;
        // In `"${name/a/'b'}"` they are quotes to bash 5.2, but ordinary characters to older shells.
        if context.quoting == Quoting::Reset && (text.contains(['}', '`']) || text.contains("$(")) {
            self.doubt_from(start);
        }
        self.push_part(Part::Quoted(text))
    }

    /// Reads single quotes that hide a closing bracket from bash but do not stop it from expanding what they hold.
    pub fn weak_quotes(&mut self, context: Context) -> Parsed {
        self.enter_weak_quotes(context)?;
        self.expand_text()?;
        self.push_weak_quote(context)
    }

    fn enter_weak_quotes(&mut self, context: Context) -> Parsed {
        let start = self.position();
        let text = self.single_quoted_text()?;
        // Dash, and bash in POSIX mode, see no quotes here, so they may close the construct inside them.
        let closers: &[char] = match context.region {
            Region::Parentheses | Region::LoopClause => &['(', ')', '"'],
            _ => &['}', '"'],
        };
        if text.contains(closers) {
            self.doubt_from(start);
        }
        self.push_weak_quote(context)?;
        self.enter_text(start + 1, self.position() - 1, None)
    }

    fn push_weak_quote(&mut self, context: Context) -> Parsed {
        if context.quoting == Quoting::Double { self.push_part(Part::Quoted("'")) } else { Ok(()) }
    }

    pub fn double_quotes(&mut self, context: Context) -> Parsed {
        let start = self.position();
        let mark = self.parts.mark();
        self.advance(1);
        self.parts(Context { region: Region::DoubleQuotes, quoting: Quoting::Double, ..context })?;
        self.finish_double_quotes(context, start, mark)
    }

    fn finish_double_quotes(&mut self, context: Context, start: usize, mark: usize) -> Parsed {
        if !self.eat(b'"') {
            return self.fail_from(start, "unclosed quote");
        }
        if context.is_quoted() && self.rejoins_without_quotes(mark) {
            return self.wrap_unreadable(mark);
        }
        if self.parts.mark() == mark { self.push_part(Part::Quoted("")) } else { Ok(()) }
    }

    /// Bash strips the inner quotes of `"${a:-"$"(b)}"` before it expands the word, which makes a substitution.
    fn rejoins_without_quotes(&self, mark: usize) -> bool {
        self.parts.above(mark).iter().any(|part| matches!(part, Part::Quoted("$" | "`")))
    }

    /// Reads `$'...'`; the cursor is on the quote and the `$` at `start`.
    pub fn ansi_c_quotes(&mut self, context: Context, start: usize) -> Parsed {
        let quote = self.position();
        let Some(length) = closing_quote(self.bytes_from(quote + 1), b'\'') else { return self.fail("unclosed quote") };
        let raw = self.slice(quote + 1, quote + 1 + length);
        self.advance(length + 2);
        if raw.contains('\'') {
            self.check_escaped_quote(quote, context)?;
        }
        let text = self.decode_ansi_c(raw);
        // Within another expansion, bash may splice the decoded text in unquoted and read it again.
        let is_syntax = |text: &str| text.contains(['$', '`', '\\', '\'', '"', '(', ')', '{', '}', '[', ']', '<', '>']);
        if context.nested && text.is_none_or(is_syntax) {
            self.doubt_from(start);
        }
        self.push_part(text.map_or(Part::Unreadable(&[]), Part::Quoted))
    }

    fn decode_ansi_c(&self, raw: &str) -> Option<&'a str> {
        let mut decoded = Vec::with_capacity_in(raw.len(), self.arena);
        let mut rest = raw.as_bytes();
        while let [byte, tail @ ..] = rest {
            rest = tail;
            if *byte == b'\\' {
                decode_escape(&mut rest, &mut decoded)?;
            } else {
                decoded.push(*byte);
            }
        }
        let text = core::str::from_utf8(decoded.into_bump_slice()).ok()?;
        let is_reserved = |character| character == '\0' || RESERVED.contains(&character);
        (memchr::memchr2(0, 0xef, text.as_bytes()).is_none() || !text.contains(is_reserved)).then_some(text)
    }
}

/// Decodes the escape whose backslash precedes `rest`. Gives `None` for one whose value we cannot be sure of.
fn decode_escape(rest: &mut &[u8], decoded: &mut Vec<'_, u8>) -> Option<()> {
    if let Some(value) = digits(rest, 8, 3) {
        decoded.push(value as u8);
        return Some(());
    }
    let letter = *rest.split_off_first()?;
    let byte = match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' | b'E' => 0x1b,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        b'\\' | b'\'' | b'"' | b'?' => letter,
        b'c' => match *rest.split_off_first()? {
            b'?' => 0x7f,
            control if control.is_ascii() && control != b'\\' => control & 0x1f,
            _ => return None,
        },
        b'x' if rest.starts_with(b"{") => return None,
        b'x' if rest.first().is_some_and(u8::is_ascii_hexdigit) => digits(rest, 16, 2)? as u8,
        b'u' | b'U' if rest.first().is_some_and(u8::is_ascii_hexdigit) => {
            let character = char::from_u32(digits(rest, 16, if letter == b'u' { 4 } else { 8 })?)?;
            decoded.extend_from_slice_copy(character.encode_utf8(&mut [0; 4]).as_bytes());
            return Some(());
        }
        _ => {
            decoded.push(b'\\');
            letter
        }
    };
    decoded.push(byte);
    Some(())
}

/// Reads a number of at most `most` digits.
fn digits(rest: &mut &[u8], radix: u32, most: usize) -> Option<u32> {
    let mut value = None;
    for _ in 0..most {
        let Some(digit) = rest.first().and_then(|&byte| char::from(byte).to_digit(radix)) else { break };
        value = Some(value.unwrap_or(0) * radix + digit);
        rest.split_off_first();
    }
    value
}
