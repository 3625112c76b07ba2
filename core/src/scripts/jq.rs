//! Finds where a jq or gojq filter reads the environment or loads a module. It has no other way out.

use super::Use;
use super::cursor::{Cursor, is_word};

const MAX_DEPTH: usize = 64;

pub fn scan<'a>(script: &'a str, found: &mut dyn FnMut(Use<'a>)) {
    let cursor = Cursor::new(script);
    let mut reader = Reader { cursor, found, open: [0; MAX_DEPTH], depth: 0, previous: 0, has_loose_commas: false };
    if reader.tokens().is_none() {
        (reader.found)(Use::Unreadable);
    }
}

struct Reader<'a, 'f> {
    cursor: Cursor<'a>,
    found: &'f mut dyn FnMut(Use<'a>),
    /// The open brackets, with `"` for an interpolation.
    open: [u8; MAX_DEPTH],
    depth: usize,
    /// The first byte of the last token.
    previous: u8,
    /// Whether a keyword has been seen under which a comma in an object may not start a new key.
    has_loose_commas: bool,
}

impl<'a> Reader<'a, '_> {
    fn tokens(&mut self) -> Option<()> {
        loop {
            self.cursor.skip_whitespace();
            let Some(byte) = self.cursor.peek() else { return (self.depth == 0).then_some(()) };
            match byte {
                b'#' => {
                    // Versions differ on whether a backslash continues a comment and a carriage return ends it.
                    let comment = self.cursor.line().trim_end_matches('\r');
                    (!comment.ends_with('\\') && !comment.contains('\r')).then_some(())?;
                    continue;
                }
                b'0'..=b'9' => {
                    self.cursor.skip(|byte| byte.is_ascii_digit() || byte == b'.');
                    self.cursor.skip_exponent();
                }
                _ if is_word(byte) => self.word(),
                _ => {
                    self.cursor.take();
                    self.symbol(byte)?;
                }
            }
            self.previous = byte;
        }
    }

    fn symbol(&mut self, byte: u8) -> Option<()> {
        match byte {
            b'"' => self.string()?,
            b'(' | b'[' | b'{' => self.push(byte)?,
            b')' | b']' | b'}' => {
                let opener = self.innermost()?;
                self.depth -= 1;
                match (opener, byte) {
                    (b'"', b')') => self.string()?,
                    (b'(', b')') | (b'[', b']') | (b'{', b'}') => {}
                    _ => return None,
                }
            }
            b'.' if !self.cursor.eat(b'.') && !self.cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) => {
                self.cursor.word();
            }
            _ => {}
        }
        Some(())
    }

    fn push(&mut self, opener: u8) -> Option<()> {
        *self.open.get_mut(self.depth)? = opener;
        self.depth += 1;
        Some(())
    }

    fn innermost(&self) -> Option<u8> {
        self.open.get(self.depth.checked_sub(1)?).copied()
    }

    /// Skips to the end of a string or the start of its next interpolation.
    fn string(&mut self) -> Option<()> {
        loop {
            match self.cursor.take()? {
                b'"' => return Some(()),
                b'\\' if self.cursor.take()? == b'(' => return self.push(b'"'),
                _ => {}
            }
        }
    }

    fn word(&mut self) {
        match (self.previous == b'$', self.cursor.word()) {
            (true, "ENV") => self.environment(),
            (false, "env") if !self.is_key() => self.environment(),
            (false, "import" | "include" | "modulemeta") if !self.is_key() => (self.found)(Use::Code),
            (false, "if" | "def" | "as" | "label") => self.has_loose_commas = true,
            _ => {}
        }
    }

    /// Whether the word just read is a key of an object, as in `{env: 1}` or `{name, env}`.
    fn is_key(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.skip_whitespace();
        self.innermost() == Some(b'{')
            && match self.previous {
                b'{' => true,
                b',' => !self.has_loose_commas || ahead.peek() == Some(b':'),
                _ => false,
            }
    }

    fn environment(&mut self) {
        (self.found)(literal_key(self.cursor).map_or(Use::Environment, |name| Use::Variable(name.into())));
    }
}

/// The name in `.NAME`, `."NAME"` or `["NAME"]`.
fn literal_key(mut cursor: Cursor<'_>) -> Option<&str> {
    let end = if cursor.eat_text("[\"") {
        "\"]"
    } else if cursor.eat_text(".\"") {
        "\""
    } else {
        cursor.expect(b'.')?;
        ""
    };
    let name = cursor.word();
    (!name.is_empty() && cursor.eat_text(end)).then_some(name)
}
