//! Splits what a database shell is given into SQL and the shell's own commands.

use alloc::{string::String, vec::Vec};

use super::{
    Dialect,
    lexer::Lexer,
    token::{Kind, Token},
};

#[derive(Debug, PartialEq, Eq)]
pub enum Part<'a> {
    Sql(&'a str),
    /// A line for the shell itself, with its dot or backslash.
    Command(&'a str),
    /// Text that the shell may cut or fill in otherwise than the engine would.
    Unclear(&'a str),
}

const MYSQL_COMMANDS: &str = "system source tee notee pager nopager delimiter connect edit charset status exit quit";

/// The parts of a script for the usual shell of `dialect`.
pub fn parts(script: &str, dialect: Dialect) -> Vec<Part<'_>> {
    let slice = |start: usize, end: usize| script.get(start..end).unwrap_or_default();
    let has_dot_commands = matches!(dialect, Dialect::Sqlite | Dialect::Duckdb);
    let mut lexer = Lexer::new(script, dialect);
    let mut parts = Vec::new();
    // Where the SQL that is not yet in a part starts, and where its unfinished statement does.
    let (mut sql_start, mut statement) = (0, None);
    while let Some(token) = lexer.next() {
        let start = token.start as usize;
        let starts_line = start == 0 || slice(start - 1, start) == "\n";
        let is_command = match dialect {
            _ if has_dot_commands => statement.is_none() && starts_line && token.text.starts_with(['.', '#']),
            Dialect::Mysql if statement.is_none() && token.is_any(MYSQL_COMMANDS) => true,
            _ => token.text == "\\",
        };
        if is_command {
            parts.push(Part::Sql(slice(sql_start, start)));
            let is_terminator = dialect == Dialect::Mysql && matches!(slice(start, start + 2), "\\g" | "\\G");
            if is_terminator {
                sql_start = start + 2;
                lexer.resume_at(sql_start);
            } else {
                let line = lexer.take_line(start);
                sql_start = start + line.len();
                // The statement would go on after the command.
                let interrupts = statement.is_some() && !matches!(line.split_whitespace().next(), Some("\\g" | "\\gx"));
                parts.extend(interrupts.then_some(Part::Unclear(line)));
                parts.extend((!line.starts_with('#')).then_some(Part::Command(line)));
            }
            statement = None;
            continue;
        }
        if is_unclear(&token, dialect, script) {
            parts.push(Part::Unclear(token.text));
        }
        match token.kind {
            Kind::Semicolon => statement = None,
            Kind::Comment => {}
            _ => statement = statement.or(Some(start)),
        }
    }
    parts.push(Part::Sql(slice(sql_start, script.len())));
    parts
}

fn is_unclear(token: &Token<'_>, dialect: Dialect, script: &str) -> bool {
    let after = script.get(token.end()..).unwrap_or_default();
    match dialect {
        // psql puts a variable's value in place of `:name`.
        Dialect::Postgres => token.text == ":" && !after.starts_with(|c: char| c.is_ascii_digit() || " ]".contains(c)),
        // Its shell has a simpler idea of where strings and comments end.
        Dialect::Duckdb if token.text.contains('\n') && token.text.contains(';') => true,
        Dialect::Sqlite | Dialect::Duckdb if token.text == "/" || token.is("go") => {
            // Alone on a line, these end a statement.
            let before = script.get(..token.start as usize).unwrap_or_default();
            let is_blank = |c: char| c.is_whitespace() && c != '\n';
            let after = after.trim_start_matches(is_blank);
            before.trim_end_matches(is_blank).ends_with('\n')
                && (after.is_empty() || after.starts_with(['\n', '-', '/']))
        }
        _ => false,
    }
}

/// The words of a dot command, unless they hold escapes, which versions of the shell read differently.
pub fn dot_words(line: &str) -> Option<Vec<&str>> {
    let mut words = Vec::new();
    let mut rest = line.trim_ascii();
    while let Some(first) = rest.chars().next() {
        let (word, after) = match first {
            '\'' | '"' => rest.get(1..)?.split_once(first)?,
            _ => rest.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((rest, "")),
        };
        words.push(word);
        rest = after.trim_ascii_start();
    }
    (!line.contains(['\\', '\u{b}'])).then_some(words)
}

/// Where psql's `\copy` puts its data, or takes it from.
pub enum Place {
    File(String),
    Program(String),
    Stream,
}

/// For what follows `\copy`: the statement that the server gets, the place, and whether data goes to that place.
pub fn copy(arguments: &str) -> Option<(String, Place, bool)> {
    let mut depth = 0;
    let direction = Lexer::new(arguments, Dialect::Postgres).find(|token| {
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close => depth -= 1,
            _ => {}
        }
        depth == 0 && token.is_any("to from")
    })?;
    let (head, rest) = arguments.split_at_checked(direction.end())?;
    let mut words = Lexer::new(rest, Dialect::Postgres);
    let first = words.next()?;
    let (place, end) = match first {
        _ if first.is_any("stdin stdout pstdin pstdout")
            && !rest.get(first.end()..)?.starts_with(|c| c != ' ' && c != ';') =>
        {
            (Place::Stream, first.end())
        }
        _ if first.is("program") => words
            .next()
            .filter(|command| command.text.starts_with('\''))
            .map(|command| (Place::Program(command.content()), command.end()))?,
        _ if first.text.starts_with('\'') => (Place::File(first.content()), first.end()),
        _ => {
            let name =
                rest.trim_ascii_start().split([' ', '\t', ';']).next().filter(|name| !name.contains(['\'', '"']))?;
            (Place::File(name.into()), first.start as usize + name.len())
        }
    };
    // psql looks for the direction with a simpler lexer, which knows no comments or dollar quotes.
    let is_plain = !["--", "/*", "$", "\\"].iter().any(|sign| head.contains(sign));
    is_plain.then_some(([head, " STDOUT ", rest.get(end..)?].concat(), place, direction.is("to")))
}
