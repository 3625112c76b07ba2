//! A position in a script. Every language here has ASCII syntax, so the cursor moves by bytes.

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub fn take(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.at += 1;
        Some(byte)
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let present = self.peek() == Some(byte);
        if present {
            self.at += 1;
        }
        present
    }

    pub fn eat_text(&mut self, text: &str) -> bool {
        let present = self.rest().starts_with(text.as_bytes());
        if present {
            self.at += text.len();
        }
        present
    }

    pub fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    #[inline]
    pub fn skip(&mut self, wanted: impl Fn(u8) -> bool) {
        let (bytes, mut at) = (self.text.as_bytes(), self.at);
        while bytes.get(at).is_some_and(|byte| wanted(*byte)) {
            at += 1;
        }
        self.at = at;
    }

    /// Reads a regex up to and past `delimiter`. Languages differ only in where a `bracket` expression ends.
    pub fn regex(&mut self, delimiter: u8, bracket: impl Fn(&mut Self) -> Option<()>) -> Option<()> {
        loop {
            match self.take()? {
                byte if byte == delimiter => return Some(()),
                b'\n' => return None,
                b'\\' => drop(self.take()?),
                b'[' => bracket(self)?,
                _ => {}
            }
        }
    }

    pub fn skip_blanks(&mut self) {
        self.skip(|byte| matches!(byte, b' ' | b'\t'));
    }

    pub fn skip_whitespace(&mut self) {
        self.skip(|byte| byte.is_ascii_whitespace());
    }

    pub fn skip_digits(&mut self) {
        self.skip(|byte| byte.is_ascii_digit());
    }

    /// Skips the `e-3` of a number, if there is one.
    pub fn skip_exponent(&mut self) {
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = self.rest() {
            self.at += 2;
            self.skip_digits();
        }
    }

    /// The text from `start` to here. Both must be next to an ASCII byte or an end.
    #[inline]
    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.skip(wanted);
        self.since(start)
    }

    pub fn word(&mut self) -> &'a str {
        self.take_while(is_word)
    }

    /// The rest of the line, without its newline.
    pub fn line(&mut self) -> &'a str {
        self.up_to(b'\n')
    }

    /// The text before the next `end`, or all that is left.
    pub fn up_to(&mut self, end: u8) -> &'a str {
        let start = self.at;
        self.at = crate::scan::find_byte(self.text.as_bytes(), start, end).unwrap_or(self.text.len().max(start));
        self.since(start)
    }

    /// Moves past the next `end`, or to the end of the text.
    pub fn skip_past(&mut self, end: &str) {
        self.at += memchr::memmem::find(self.rest(), end.as_bytes()).map_or(self.rest().len(), |at| at + end.len());
    }

    /// The text before the next `end` that no backslash escapes. Consumes `end`.
    pub fn until(&mut self, end: u8) -> Option<&'a str> {
        let start = self.at;
        while self.peek()? != end {
            if self.take()? == b'\\' {
                self.take()?;
            }
        }
        let text = self.since(start);
        self.at += 1;
        Some(text)
    }

    /// Skips the rest of `[:alpha:]`, `[.a.]` or `[=a=]`, if the `[` just taken opens one. Fails on stranger
    /// content, whose end the implementations find in different places.
    pub fn skip_named_class(&mut self) -> Option<()> {
        let Some(mark @ (b':' | b'.' | b'=')) = self.peek() else { return Some(()) };
        self.at += 1;
        let name = self.take_while(|byte| is_word(byte) || matches!(byte, b'-' | b'<' | b'>'));
        (!name.is_empty() && self.eat(mark) && self.eat(b']')).then_some(())
    }
}

pub const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
