//! Cuts SQL into tokens where the engine itself would. Every byte is a blank or part of a token.
//!
//! sqlparser's own tokenizer ends some comments and strings elsewhere, so it is never used.

use sqlparser::keywords::Keyword;

use super::{
    Dialect::{self, Bigquery, Duckdb, Generic, Mssql, Mysql, Postgres, Snowflake, Sqlite},
    token::{self, Kind, Token},
};

pub struct Lexer<'a> {
    text: &'a str,
    dialect: Dialect,
    at: usize,
    /// A string on the next line continues the last one: with escapes after `E'…'` for PostgreSQL but not for psql,
    /// and perhaps as part of a file's name for DuckDB.
    forbids_string: bool,
}

/// A token's kind and where it ends.
type Cut = (Kind, usize);

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let start = self.end_of(self.at, |byte| byte.is_ascii_whitespace());
        self.text.as_bytes().get(start)?;
        let (mut kind, end) = self.cut(start);
        let text = self.slice(start, end);
        self.at = end;
        if self.dialect == Mssql {
            kind = self.with_batches(kind, start, text);
        }
        if kind != Kind::Comment {
            let is_string = kind == Kind::String;
            if is_string && self.forbids_string {
                kind = Kind::Stray;
            }
            self.forbids_string = is_string && (text.starts_with(['e', 'E']) || self.dialect == Duckdb);
        }
        let keyword = if kind == Kind::Word { token::keyword(text) } else { Keyword::NoKeyword };
        Some(Token { kind, keyword, text, start: start as u32 })
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        // An editor's byte-order mark: each engine skips it, or fails on the word that it starts.
        let at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { text, dialect, at, forbids_string: false }
    }

    /// Takes the line from `start` on, for a client's own command, and goes on after it.
    pub fn take_line(&mut self, start: usize) -> &'a str {
        self.at = self.end_of(start, |byte| byte != b'\n');
        self.slice(start, self.at)
    }

    pub fn resume_at(&mut self, offset: usize) {
        self.at = offset;
    }

    /// SQL Server's tools end a batch at a line that starts with GO, and some do so even in a comment or string.
    fn with_batches(&self, kind: Kind, start: usize, text: &str) -> Kind {
        let is_go = |line: &str| {
            let mut words = line.split_ascii_whitespace();
            words.next().is_some_and(|word| word.eq_ignore_ascii_case("go"))
                && words.next().is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
        };
        match kind {
            Kind::Word if text.eq_ignore_ascii_case("go") => {
                let before = self.slice(0, start).trim_end_matches([' ', '\t']);
                if before.is_empty() || before.ends_with('\n') { Kind::Semicolon } else { kind }
            }
            Kind::Comment | Kind::String | Kind::Quoted if text.lines().skip(1).any(is_go) => Kind::Stray,
            _ => kind,
        }
    }

    /// NUL past the end; input holds none.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn slice(&self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end).unwrap_or_default()
    }

    fn rest(&self, start: usize) -> &'a str {
        self.slice(start, self.text.len())
    }

    fn end_of(&self, start: usize, wanted: impl Fn(u8) -> bool) -> usize {
        start + self.text.as_bytes().get(start..).unwrap_or_default().iter().take_while(|byte| wanted(**byte)).count()
    }

    fn unterminated(&self) -> Cut {
        (Kind::Stray, self.text.len())
    }

    fn cut(&self, at: usize) -> Cut {
        let next = self.byte(at + 1);
        match (self.byte(at), self.dialect) {
            (b'/', _) if next == b'*' => self.block_comment(at),
            (b'-' | b'#' | b'/', _) if self.opens_comment(at) => self.line_comment(at),
            (b'\'', _) | (b'"', Mysql | Bigquery) => self.string(at),
            (b'"', _) | (b'`', Sqlite | Generic) => self.quoted(Kind::Quoted, at, self.byte(at), false),
            (b'`', Mysql | Bigquery) => match self.quoted(Kind::Quoted, at, b'`', false) {
                // An escape to BigQuery and to some MySQL clients.
                (_, end) if self.slice(at, end).contains('\\') => (Kind::Stray, end),
                cut => cut,
            },
            (b'[', Mssql) => self.quoted(Kind::Quoted, at, b']', false),
            (b'[', Sqlite) => self.rest(at).find(']').map_or(self.unterminated(), |end| (Kind::Quoted, at + end + 1)),
            (b'[', Generic)
                if self.slice(0, at).ends_with([' ', '.', '\n', ',', '(']) && next.is_ascii_alphabetic() =>
            {
                // To other engines, plain words in brackets are a subscript or a list that does nothing.
                let end = self.end_of(at + 1, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b' '));
                if self.byte(end) == b']' { (Kind::Quoted, end + 1) } else { (Kind::Open, at + 1) }
            }
            (b'(' | b'[', _) | (b'{', Duckdb | Snowflake) => (Kind::Open, at + 1),
            (b')' | b']', _) | (b'}', Duckdb | Snowflake) => (Kind::Close, at + 1),
            (b',', _) => (Kind::Comma, at + 1),
            (b';', _) => (Kind::Semicolon, at + 1),
            (b'.', _) if !next.is_ascii_digit() => (Kind::Dot, at + 1),
            (b'0'..=b'9' | b'.', _) => self.number(at),
            (b'$', _) => self.dollar(at),
            (b'?', Postgres) if matches!(next, b'|' | b'&' | b'\'') || self.rest(at).starts_with("? '") => {
                self.operator(at)
            }
            (b'?', _) => self.ending_cleanly(Kind::Parameter, self.end_of(at + 1, |byte| byte.is_ascii_digit())),
            (b':', Sqlite) if next == b':' => (Kind::Operator, at + 2),
            (b':' | b'@', Sqlite) => self.named_parameter(at),
            (b'@', Mysql | Mssql | Bigquery) | (b'#', Mssql) => self.word(at),
            (b'@', Generic) if next.is_ascii_alphabetic() => self.word(at),
            // Stages, and SQLite's internal parameters.
            (b'@', Snowflake) | (b'#', Sqlite) => (Kind::Stray, at + 1),
            (byte, _) if is_word_byte(byte) => self.word(at),
            _ => self.operator(at),
        }
    }

    fn opens_comment(&self, at: usize) -> bool {
        match (self.byte(at), self.byte(at + 1)) {
            (b'-', b'-') => self.dialect != Mysql || matches!(self.byte(at + 2), 0..=b' ' | 0x7f),
            (b'/', b'*') => true,
            (b'/', b'/') => self.dialect == Snowflake,
            (b'#', _) => matches!(self.dialect, Mysql | Bigquery),
            _ => false,
        }
    }

    fn line_comment(&self, at: usize) -> Cut {
        let end = self.end_of(at, |byte| byte != b'\n' && (byte != b'\r' || matches!(self.dialect, Mysql | Sqlite)));
        // A control character after `--` makes a comment for MySQL's server, but not for its client.
        if self.dialect == Mysql
            && self.byte(at) == b'-'
            && !matches!(self.byte(at + 2), 0 | b' ' | b'\t' | b'\n' | b'\r')
        {
            return (Kind::Stray, at + 2);
        }
        let is_tested = matches!(self.dialect, Postgres | Mysql | Sqlite | Duckdb);
        let has_odd_break = || {
            self.slice(at, end).contains(['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'])
                || (self.byte(end) == b'\r' && self.byte(end + 1) != b'\n')
        };
        (if is_tested || !has_odd_break() { Kind::Comment } else { Kind::Stray }, end)
    }

    fn block_comment(&self, start: usize) -> Cut {
        let inside = self.rest(start + 2);
        if self.dialect == Mysql && (inside.starts_with('!') || inside.starts_with("M!")) {
            // Whether this runs depends on the server's make and version, so what follows is read as code.
            return (Kind::Stray, self.end_of(start + 2, |byte| matches!(byte, b'M' | b'!' | b'0'..=b'9')));
        }
        let (mut at, mut depth, mut kind) = (start + 2, 1, Kind::Comment);
        let is_hint = self.dialect.may_be(Mysql) && inside.starts_with('+');
        while depth > 0 {
            match (self.byte(at), self.byte(at + 1)) {
                _ if at >= self.text.len() => return self.unterminated(),
                (b'*', b'/') => (at, depth) = (at + 1, depth - 1),
                (b'/', b'*') if matches!(self.dialect, Postgres | Duckdb | Mssql) => (at, depth) = (at + 1, depth + 1),
                (b'/', b'*') if matches!(self.dialect, Snowflake | Generic) => kind = Kind::Stray,
                // MySQL reads quotes and settings in an optimiser hint, and MariaDB does not.
                (b'\'' | b'"' | b'`' | b'\\' | b'=' | b';', _) if is_hint => kind = Kind::Stray,
                _ => {}
            }
            at += 1;
        }
        (kind, at)
    }

    /// Text up to `close`, which stands for itself when doubled.
    fn quoted(&self, kind: Kind, open: usize, close: u8, has_escapes: bool) -> Cut {
        let mut at = open + 1;
        loop {
            at = self.end_of(at, |byte| byte != close && !(has_escapes && byte == b'\\'));
            if at >= self.text.len() {
                return self.unterminated();
            }
            if self.byte(at) == close && (self.byte(at + 1) != close || self.dialect == Bigquery) {
                return (kind, at + 1);
            }
            at += 2;
        }
    }

    fn string(&self, open: usize) -> Cut {
        let quote = self.byte(open);
        let is_triple = |at: usize| (at..at + 3).all(|at| self.byte(at) == quote);
        if self.dialect != Bigquery || !is_triple(open) {
            return self.quoted(Kind::String, open, quote, matches!(self.dialect, Mysql | Bigquery | Snowflake));
        }
        let mut at = open + 3;
        while at < self.text.len() && !is_triple(at) {
            at += if self.byte(at) == b'\\' { 2 } else { 1 };
        }
        if at < self.text.len() { (Kind::String, at + 3) } else { self.unterminated() }
    }

    fn word(&self, start: usize) -> Cut {
        let is_mssql = self.dialect == Mssql;
        let sigils = self.end_of(start, |byte| byte == b'@');
        let end = self.end_of(sigils, |byte| is_word_byte(byte) || (is_mssql && matches!(byte, b'@' | b'#')));
        let word = self.slice(start, end);
        // Engines differ on which other characters are blanks, or signs of money.
        if !word.is_ascii() && !word.chars().all(|c| c.is_ascii() || c.is_alphanumeric()) {
            return (Kind::Stray, end);
        }
        let is = |prefixes| token::is_among(word, prefixes);
        match (self.byte(end), self.dialect) {
            (b'\'' | b'"', Bigquery) if is("r b rb br") => self.string(end),
            (b'\'', Postgres | Duckdb) if is("e") => self.quoted(Kind::String, end, b'\'', true),
            (b'\'', _) if is("n") => self.string(end),
            (b'\'', Mysql) if is("_utf8 _utf8mb4 _latin1 _binary") => self.string(end),
            (b'\'', _) if is("x b") => match self.quoted(Kind::String, end, b'\'', false) {
                (kind, close) if self.end_of(end + 1, |byte| byte.is_ascii_hexdigit()) + 1 == close => (kind, close),
                (_, close) => (Kind::Stray, close),
            },
            (b'&', Postgres | Duckdb | Generic) if is("u") => match self.byte(end + 1) {
                b'\'' => self.string(end + 1),
                // Its escapes could spell any name.
                b'"' => (Kind::Stray, end + 1),
                _ => (Kind::Word, end),
            },
            _ => (Kind::Word, end),
        }
    }

    fn number(&self, start: usize) -> Cut {
        let has_groups = matches!(self.dialect, Postgres | Sqlite | Duckdb);
        let digits = |at| {
            let mut end = self.end_of(at, |byte| byte.is_ascii_digit());
            while has_groups && end > at && self.byte(end) == b'_' && self.byte(end + 1).is_ascii_digit() {
                end = self.end_of(end + 1, |byte| byte.is_ascii_digit());
            }
            end
        };
        let whole = digits(start);
        if self.rest(start).starts_with("0x") && self.byte(start + 2).is_ascii_hexdigit() {
            return self.ending_cleanly(Kind::Number, self.end_of(start + 2, |byte| byte.is_ascii_hexdigit()));
        }
        let is_in_project_name = self.dialect == Bigquery && self.byte(start.wrapping_sub(1)) == b'-';
        if is_in_project_name && whole > start && self.byte(whole) == b'.' && self.byte(whole + 1).is_ascii_alphabetic()
        {
            return (Kind::Word, whole);
        }
        let mut end = if self.byte(whole) == b'.' { digits(whole + 1) } else { whole };
        if matches!(self.byte(end), b'e' | b'E') {
            let exponent = if matches!(self.byte(end + 1), b'+' | b'-') { end + 2 } else { end + 1 };
            if self.byte(exponent).is_ascii_digit() {
                end = digits(exponent);
            }
        }
        // MySQL's names may start with digits.
        if self.dialect == Mysql && end == whole && is_word_byte(self.byte(end)) {
            return self.word(start);
        }
        self.ending_cleanly(Kind::Number, end)
    }

    /// To some engines `1into` is one name, and to others a number and a keyword.
    fn ending_cleanly(&self, kind: Kind, end: usize) -> Cut {
        (if is_word_byte(self.byte(end)) { Kind::Stray } else { kind }, end)
    }

    fn dollar(&self, start: usize) -> Cut {
        if self.byte(start + 1).is_ascii_digit() && self.dialect != Sqlite {
            let end = self.end_of(start + 1, |byte| byte.is_ascii_digit());
            return self.ending_cleanly(if self.dialect == Snowflake { Kind::Word } else { Kind::Parameter }, end);
        }
        let tag_end = self.end_of(start + 1, |byte| is_word_byte(byte) && byte != b'$');
        let takes_tag =
            matches!(self.dialect, Postgres | Duckdb) || (self.dialect == Snowflake && tag_end == start + 1);
        match self.dialect {
            _ if takes_tag && self.byte(tag_end) == b'$' => {
                let tag = self.slice(start, tag_end + 1);
                let length = self.rest(tag_end + 1).find(tag);
                length.map_or(self.unterminated(), |length| (Kind::String, tag_end + 1 + length + tag.len()))
            }
            Sqlite | Duckdb | Snowflake => self.named_parameter(start),
            _ => (Kind::Stray, start + 1),
        }
    }

    fn named_parameter(&self, start: usize) -> Cut {
        let end = self.end_of(start + 1, is_word_byte);
        // SQLite takes `$name(…)` as one token, whatever quotes it holds.
        let is_plain = end > start + 1
            && self.slice(start, end).is_ascii()
            && !matches!(self.byte(end), b'(' | b'\'')
            && (self.dialect != Sqlite || self.byte(end) != b':');
        (if is_plain { Kind::Parameter } else { Kind::Stray }, end)
    }

    fn operator(&self, start: usize) -> Cut {
        let room = (1..3).find(|length| self.opens_comment(start + length)).unwrap_or(3);
        let is_operator = |length: &usize| token::symbol(self.slice(start, start + length)).is_some();
        match (1..=room).rev().find(is_operator) {
            Some(length) if !matches!(self.byte(start), b'{' | b'}') => (Kind::Operator, start + length),
            _ => (Kind::Stray, start + 1),
        }
    }
}
