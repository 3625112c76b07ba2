//! Finds the files and commands in a sed script, in a grammar that takes in both GNU's and BSD's.

use alloc::borrow::Cow;

use super::Use;
use super::cursor::Cursor;

/// Reports what GNU sed or BSD sed would do. Both create `w` files while parsing, so a later error undoes nothing.
pub fn scan<'a>(script: &'a str, found: &mut dyn FnMut(Use<'a>)) {
    let mut reader = Reader { cursor: Cursor::new(script), found, is_bsd: false, fork: None };
    if reader.commands().is_none() {
        (reader.found)(Use::Unreadable);
    } else if let Some(fork) = reader.fork {
        reader.cursor.at = fork;
        reader.is_bsd = true;
        // A script that only GNU accepts is still understood.
        let _ = reader.commands();
    }
}

struct Reader<'a, 'f> {
    cursor: Cursor<'a>,
    found: &'f mut dyn FnMut(Use<'a>),
    is_bsd: bool,
    /// Where BSD resumes after the first command that it ends later than GNU does.
    fork: Option<usize>,
}

impl<'a> Reader<'a, '_> {
    fn commands(&mut self) -> Option<()> {
        loop {
            self.cursor.skip(|byte| matches!(byte, b';' | b' ' | b'\t'..=b'\r'));
            if self.cursor.peek().is_none() {
                return Some(());
            }
            self.address()?;
            if self.cursor.eat(b',') {
                self.cursor.skip_blanks();
                self.address()?;
            }
            self.cursor.skip(|byte| matches!(byte, b'!' | b' ' | b'\t'));
            self.command()?;
        }
    }

    fn address(&mut self) -> Option<()> {
        match self.cursor.peek()? {
            b'/' | b'\\' => {
                self.cursor.eat(b'\\');
                let delimiter = self.delimiter()?;
                regex(&mut self.cursor, delimiter)?;
                self.cursor.skip(|byte| matches!(byte, b'I' | b'M' | b' ' | b'\t'));
            }
            _ => self.cursor.skip(|byte| matches!(byte, b'0'..=b'9' | b'$' | b'+' | b'~' | b' ' | b'\t')),
        }
        Some(())
    }

    fn command(&mut self) -> Option<()> {
        match self.cursor.take()? {
            b'{' => Some(()),
            b'}' | b'=' | b'd' | b'D' | b'F' | b'g' | b'G' | b'h' | b'H' | b'n' | b'N' | b'p' | b'P' | b'x' | b'z' => {
                self.end()
            }
            b'l' | b'L' | b'q' | b'Q' => {
                self.cursor.skip_blanks();
                self.cursor.skip_digits();
                self.end()
            }
            b'#' => {
                self.cursor.line();
                Some(())
            }
            b':' | b'b' | b't' | b'T' | b'v' => self.label(),
            b'a' | b'i' | b'c' => {
                self.text();
                Some(())
            }
            b'e' => {
                let command = self.text();
                // With no text, `e` runs the line that it has read. In text, sed rewrites escapes first.
                let is_literal = !command.is_empty() && !command.contains('\\');
                (self.found)(if is_literal { Use::Shell(command.into()) } else { Use::Computed });
                Some(())
            }
            b'r' | b'R' => self.file(Use::Read),
            b'w' | b'W' => self.file(Use::Write),
            b's' => self.substitute(),
            b'y' => self.transliterate(),
            _ => None,
        }
    }

    fn end(&mut self) -> Option<()> {
        self.cursor.skip(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
        matches!(self.cursor.peek(), None | Some(b'\n' | b';' | b'}' | b'#')).then_some(())
    }

    fn delimiter(&mut self) -> Option<u8> {
        self.cursor.take().filter(|byte| byte.is_ascii() && !matches!(byte, b'\n' | b'\\'))
    }

    /// BSD's labels run to the end of the line, so the next line starts a command whatever GNU makes of this one.
    fn label(&mut self) -> Option<()> {
        if self.is_bsd {
            self.cursor.line();
            return Some(());
        }
        self.cursor.skip_blanks();
        self.cursor.skip(|byte| !matches!(byte, b';' | b'}' | b'#' | b' ' | b'\t'..=b'\r'));
        match self.cursor.peek() {
            None | Some(b'\n') => {}
            // Versions differ on whether these are part of the label.
            Some(b'#' | 0x0b | 0x0c) => return None,
            Some(b'\r') => return matches!(self.cursor.rest(), [_] | [_, b'\n', ..]).then_some(()),
            Some(_) if self.fork.is_none() => {
                let mut bsd = self.cursor;
                bsd.line();
                self.fork = Some(bsd.at);
            }
            Some(_) => {}
        }
        Some(())
    }

    /// The argument of `a`, `i`, `c` or `e`, as written.
    fn text(&mut self) -> &'a str {
        self.cursor.skip_blanks();
        let start = self.cursor.at;
        if self.cursor.eat(b'\\') {
            // After a backslash and spaces, BSD takes the next line as text and GNU takes it as a command.
            let mut bsd = self.cursor;
            bsd.skip(|byte| matches!(byte, b' ' | b'\t' | 0x0b..=b'\r'));
            if bsd.at > self.cursor.at && bsd.eat(b'\n') {
                skip_text(&mut bsd);
                if self.is_bsd {
                    self.cursor = bsd;
                    return self.cursor.since(start);
                }
                self.fork.get_or_insert(bsd.at);
            }
            self.cursor.take();
        }
        skip_text(&mut self.cursor);
        self.cursor.since(start)
    }

    fn file(&mut self, access: fn(Cow<'a, str>) -> Use<'a>) -> Option<()> {
        self.cursor.skip_blanks();
        // BSD skips control characters here that GNU keeps in the name.
        self.cursor.peek().filter(|byte| !byte.is_ascii_control())?;
        (self.found)(access(self.cursor.line().into()));
        Some(())
    }

    fn substitute(&mut self) -> Option<()> {
        let delimiter = self.delimiter()?;
        regex(&mut self.cursor, delimiter)?;
        self.cursor.until(delimiter)?;
        loop {
            self.cursor
                .skip(|byte| matches!(byte, b'g' | b'p' | b'i' | b'I' | b'm' | b'M' | b'0'..=b'9' | b' ' | b'\t'));
            if self.cursor.eat(b'e') {
                (self.found)(Use::Computed);
            } else if self.cursor.eat(b'w') {
                return self.file(Use::Write);
            } else {
                return self.end();
            }
        }
    }

    fn transliterate(&mut self) -> Option<()> {
        let delimiter = self.delimiter()?;
        for _ in 0..2 {
            // Some BSD versions look for bracket expressions here too, so one left open could hide the delimiter.
            let mut list = Cursor::new(self.cursor.until(delimiter)?);
            while let Some(byte) = list.take() {
                if byte == b'\\' {
                    list.take();
                } else if byte == b'[' {
                    bracket(&mut list)?;
                }
            }
        }
        self.end()
    }
}

fn skip_text(cursor: &mut Cursor<'_>) {
    while let Some(byte) = cursor.peek().filter(|&byte| byte != b'\n') {
        cursor.take();
        if byte == b'\\' {
            cursor.take();
        }
    }
}

fn regex(cursor: &mut Cursor<'_>, delimiter: u8) -> Option<()> {
    cursor.regex(delimiter, bracket)
}

/// In a bracket expression, the delimiter and the backslash are plain characters.
fn bracket(cursor: &mut Cursor<'_>) -> Option<()> {
    cursor.eat(b'^');
    cursor.eat(b']');
    loop {
        match cursor.take()? {
            b']' => return Some(()),
            b'\n' => return None,
            b'[' => cursor.skip_named_class()?,
            _ => {}
        }
    }
}
