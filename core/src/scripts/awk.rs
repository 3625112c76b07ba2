//! Finds the files, commands and variables in a program for gawk, mawk or BSD awk, from its tokens alone.

use alloc::borrow::Cow;
use alloc::string::String;

use super::Use;
use super::cursor::{Cursor, is_word};

pub fn scan<'a>(script: &'a str, found: &mut dyn FnMut(Use<'a>)) {
    let mut reader = Reader {
        cursor: Cursor::new(script),
        found,
        previous: Token::Start,
        expression: 0,
        depth: 0,
        print: None,
        getline: None,
        condition: None,
        runs_command: false,
        uses_environment: false,
    };
    if reader.tokens().is_none() {
        (reader.found)(Use::Unreadable);
    } else if reader.runs_command && reader.uses_environment {
        // gawk passes changes to ENVIRON, such as a new PATH, on to commands.
        (reader.found)(Use::Computed);
    }
}

/// What matters of a token to the one after it.
#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    /// A whole expression may start here.
    Start,
    Operator,
    /// An operator that ends in `=`.
    Equals,
    Dollar,
    Print,
    /// The end of something that can be assigned to.
    Variable,
    Value,
    /// `++` or `--`, after which mawk starts a regex and the others divide.
    Increment,
    /// A string that starts an expression.
    Literal(&'a str),
    /// A word after which the awks disagree on whether `/` divides.
    Disputed,
    /// The parenthesis that closes the head of `if`, `for` or `while`. They disagree here too.
    Head,
}

struct Reader<'a, 'f> {
    cursor: Cursor<'a>,
    found: &'f mut dyn FnMut(Use<'a>),
    previous: Token<'a>,
    /// Where the latest expression starts, subscripts aside.
    expression: usize,
    /// Open parentheses and square brackets.
    depth: usize,
    /// The depth of the current `print`, at which `>` redirects.
    print: Option<usize>,
    /// The depth of the current `getline`, at which `<` redirects.
    getline: Option<usize>,
    /// The depth of the current `if`, `for` or `while`.
    condition: Option<usize>,
    runs_command: bool,
    uses_environment: bool,
}

const STATEMENT_ENDS: &[u8] = b";}\n#";

impl<'a> Reader<'a, '_> {
    fn tokens(&mut self) -> Option<()> {
        while let Some(byte) = self.cursor.peek() {
            self.previous = match byte {
                b'0'..=b'9' | b'.' => self.number()?,
                _ if is_word(byte) => self.word()?,
                _ => {
                    self.cursor.take();
                    self.symbol(byte)?
                }
            };
            if matches!(self.previous, Token::Start | Token::Head) && byte != b'[' {
                self.expression = self.cursor.at;
            }
        }
        (self.depth == 0).then_some(())
    }

    fn symbol(&mut self, byte: u8) -> Option<Token<'a>> {
        Some(match byte {
            b' ' | b'\t' | b'\r' => self.previous,
            b'\\' => {
                self.cursor.eat(b'\r');
                self.cursor.expect(b'\n')?;
                self.previous
            }
            b'#' => {
                self.cursor.line();
                self.previous
            }
            b'\n' if matches!(self.previous, Token::Start | Token::Operator | Token::Equals) => self.previous,
            b'\n' | b';' | b'{' | b'}' => {
                (self.print, self.getline) = (None, None);
                Token::Start
            }
            b'"' => {
                let text = self.cursor.until(b'"')?;
                if matches!(self.previous, Token::Start | Token::Head) { Token::Literal(text) } else { Token::Value }
            }
            b'/' => self.slash()?,
            b'(' | b'[' => {
                self.depth += 1;
                Token::Start
            }
            b')' | b']' => self.close(byte)?,
            b'&' | b'|' if self.cursor.eat(byte) => {
                self.getline.take_if(|depth| *depth == self.depth);
                Token::Start
            }
            b'|' => self.pipe(),
            b'<' | b'>' if self.cursor.eat(b'=') => Token::Equals,
            b'>' if self.print == Some(self.depth) => {
                self.cursor.eat(b'>');
                self.file(Use::Write, STATEMENT_ENDS)
            }
            b'<' if self.getline == Some(self.depth) => {
                self.getline = None;
                self.file(Use::Read, b";}\n#)>=")
            }
            b'+' | b'-' if self.cursor.eat(byte) => Token::Increment,
            b'=' => Token::Equals,
            b'$' => Token::Dollar,
            b'@' => self.directive(),
            b'<' | b'>' | b'+' | b'-' | b'*' | b'%' | b'^' | b'!' | b'~' | b'?' | b':' | b',' => Token::Operator,
            _ => return None,
        })
    }

    fn close(&mut self, byte: u8) -> Option<Token<'a>> {
        self.depth = self.depth.checked_sub(1)?;
        self.print.take_if(|depth| *depth > self.depth);
        self.getline.take_if(|depth| *depth > self.depth);
        Some(match self.condition.take_if(|depth| *depth == self.depth) {
            Some(_) => Token::Head,
            None if byte == b']' => Token::Variable,
            None => Token::Value,
        })
    }

    fn number(&mut self) -> Option<Token<'a>> {
        if self.cursor.eat_text("0x") || self.cursor.eat_text("0X") {
            // Only some awks read hexadecimal, so they would split a name that follows in different places.
            self.cursor.word().bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(())?;
        } else {
            self.cursor.skip_digits();
            self.cursor.eat(b'.');
            self.cursor.skip_digits();
            self.cursor.skip_exponent();
        }
        Some(if self.previous == Token::Dollar { Token::Variable } else { Token::Value })
    }

    fn word(&mut self) -> Option<Token<'a>> {
        Some(match self.cursor.word() {
            "print" | "printf" => {
                self.print = Some(self.depth);
                Token::Print
            }
            "getline" => self.getline.replace(self.depth).is_none().then_some(Token::Disputed)?,
            "if" | "for" | "while" => {
                self.condition = Some(self.depth);
                Token::Operator
            }
            "else" | "do" | "return" | "exit" => Token::Start,
            "in" | "delete" => Token::Operator,
            "length" | "case" => Token::Disputed,
            "system" => {
                let command = self.enclosed_string(b'(', b')');
                self.command(command);
                Token::Value
            }
            "ENVIRON" => {
                self.uses_environment = true;
                let name = self.enclosed_string(b'[', b']').and_then(unescape);
                (self.found)(name.map_or(Use::Environment, Use::Variable));
                Token::Variable
            }
            // awk opens whatever names the program leaves in ARGV.
            "ARGV" if !self.only_reads_element() => {
                (self.found)(Use::Computed);
                Token::Variable
            }
            "SYMTAB" => {
                (self.found)(Use::Environment);
                (self.found)(Use::Computed);
                Token::Variable
            }
            "extension" if self.cursor.peek() == Some(b'(') => {
                (self.found)(Use::Code);
                Token::Value
            }
            _ => Token::Variable,
        })
    }

    fn slash(&mut self) -> Option<Token<'a>> {
        let is_disputed = match self.previous {
            Token::Disputed | Token::Head | Token::Increment => true,
            // gawk starts a regex at `/=` when there is nothing to assign to.
            Token::Variable | Token::Value | Token::Literal(_) => {
                self.cursor.peek() == Some(b'=') && !self.follows_lone_variable()
            }
            _ => return regex(&mut self.cursor).map(|()| Token::Value),
        };
        // With no slash to end it, there is no regex.
        (!is_disputed || !self.cursor.rest().contains(&b'/')).then_some(Token::Operator)
    }

    /// Whether the expression before the slash just taken is only `name`, `name[key]`, `$name` or `$1`.
    fn follows_lone_variable(&mut self) -> bool {
        let mut behind = self.cursor;
        behind.at = core::mem::replace(&mut self.expression, self.cursor.at);
        let is_field = behind.eat(b'$');
        if behind.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            behind.skip(|byte| is_field && byte.is_ascii_digit());
        } else if !behind.word().is_empty() && behind.eat(b'[') {
            behind.skip(|byte| is_word(byte) || byte == b'$');
            behind.eat(b']');
        }
        behind.skip_blanks();
        self.previous == Token::Variable && behind.at + 1 == self.cursor.at
    }

    fn pipe(&mut self) -> Token<'a> {
        self.cursor.eat(b'&');
        let mut ahead = self.cursor;
        ahead.skip_blanks();
        let command = match (ahead.word(), self.previous) {
            ("getline", Token::Literal(text)) if self.print.is_none() => Some(text),
            _ if self.print == Some(self.depth) => self.string_before(STATEMENT_ENDS),
            _ => None,
        };
        self.command(command);
        Token::Operator
    }

    /// What follows gawk's `@`: a typed regex, a directive or an indirect call, which can reach `system`.
    fn directive(&mut self) -> Token<'a> {
        if self.cursor.peek() != Some(b'/') {
            let mut ahead = self.cursor;
            ahead.skip_blanks();
            (self.found)(if matches!(ahead.word(), "include" | "load") { Use::Code } else { Use::Computed });
        }
        Token::Operator
    }

    fn command(&mut self, text: Option<&'a str>) {
        self.runs_command = true;
        (self.found)(text.and_then(target).map_or(Use::Computed, Use::Shell));
    }

    fn file(&mut self, access: fn(Cow<'a, str>) -> Use<'a>, ends: &[u8]) -> Token<'a> {
        let name = self.string_before(ends).and_then(target);
        (self.found)(name.map_or(Use::Computed, access));
        Token::Operator
    }

    /// Looks ahead for a string that is a whole expression, since one of `ends` or the program's end follows it.
    fn string_before(&self, ends: &[u8]) -> Option<&'a str> {
        lone_string(self.cursor, ends)
    }

    fn enclosed_string(&self, open: u8, close: u8) -> Option<&'a str> {
        let mut ahead = self.cursor;
        ahead.skip_blanks();
        ahead.expect(open)?;
        lone_string(ahead, &[close])
    }

    /// Whether a simple subscript follows, in a place where the element cannot be assigned: `FILENAME == ARGV[1]`.
    fn only_reads_element(&self) -> bool {
        let mut ahead = self.cursor;
        let is_simple = ahead.eat(b'[') && !ahead.word().is_empty() && ahead.eat(b']');
        ahead.skip_blanks();
        is_simple
            && match self.previous {
                Token::Equals | Token::Print => ahead.peek().is_none_or(|byte| b"){};,&|?\n".contains(&byte)),
                Token::Start => ahead.eat_text("==") || ahead.eat_text("!="),
                _ => false,
            }
    }
}

fn lone_string<'a>(mut cursor: Cursor<'a>, ends: &[u8]) -> Option<&'a str> {
    cursor.skip_blanks();
    cursor.expect(b'"')?;
    let text = cursor.until(b'"')?;
    cursor.skip_blanks();
    cursor.peek().is_none_or(|byte| ends.contains(&byte)).then_some(text)
}

/// A file name or command, unless gawk would open it as a socket.
fn target(text: &str) -> Option<Cow<'_, str>> {
    unescape(text).filter(|name| !name.starts_with("/inet"))
}

/// A string's value, if every awk gives it the same one.
fn unescape(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains('\\') {
        return Some(text.into());
    }
    let mut value = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        value.push(match character {
            '\\' => match characters.next()? {
                'n' => '\n',
                't' => '\t',
                escaped @ ('"' | '\\') => escaped,
                _ => return None,
            },
            _ => character,
        });
    }
    Some(value.into())
}

fn regex(cursor: &mut Cursor<'_>) -> Option<()> {
    cursor.regex(b'/', bracket)
}

/// An awk that ends a regex at a slash in brackets then rejects it for the open bracket. That holds only while all
/// agree that the bracket is open, which they may not after a literal `[` or `]`.
fn bracket(cursor: &mut Cursor<'_>) -> Option<()> {
    cursor.eat(b'^');
    let mut is_disputed = cursor.eat(b']');
    loop {
        match cursor.take()? {
            b']' => return Some(()),
            b'\n' => return None,
            b'/' if is_disputed => return None,
            b'\\' => is_disputed |= cursor.take()? == b']',
            b'[' => {
                is_disputed |= cursor.peek() != Some(b':');
                cursor.skip_named_class()?;
            }
            _ => {}
        }
    }
}
