//! The dot commands of sqlite3 and duckdb.

use alloc::{format, string::String, vec::Vec};

use super::Session;
use crate::{
    fact::{Access, Kind, Unknown},
    shell::analysis::Analysis,
    sql::{Act, Found, clients::dot_words, is_among},
    text::Arg,
};

/// Commands that show the database, with their usual short forms.
const LOOKING: &str =
    "databases dbinfo fullschema indexes indices lint sch schema show tab table tables vfsinfo vfslist vfsname";
/// Commands that change how results are shown.
const DISPLAY: &str = "bail binary changes columns crlf echo eqp exit explain head header headers help maxrows maxwidth \
    mode nullvalue print q quit rows scanstats sep separator stats timeout timer version width";

impl<'a> Analysis<'a> {
    pub(super) fn dot_command(&mut self, line: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let text = line.text.raw().get(1..).unwrap_or_default();
        let name = text.split_ascii_whitespace().next().unwrap_or_default();
        if is_among(name, DISPLAY) {
            return;
        }
        let words = dot_words(text).unwrap_or_default();
        let arguments = words.get(1..).unwrap_or_default();
        // A command may be cut short, down to this many letters.
        let is =
            |command: &str, shortest: usize| name.len() >= shortest && command.starts_with(name) && !words.is_empty();
        let change = |act, subject: &str| Found::new(act, subject, line.span);
        let is_file = |word: &str| !word.starts_with('-');
        let is_pattern = |word: &&str| !word.contains(['\'', '"', ';']);
        match *arguments {
            _ if is_among(name, LOOKING) && !words.is_empty() && arguments.iter().all(is_pattern) => {
                self.note_act(Act::Inspect, line, session);
            }
            [table] if name == "dump" && table.chars().all(char::is_alphanumeric) => {
                self.note_act(Act::Read, line.with(table), session);
            }
            _ if is_among(name, "dump sha3sum") && !words.is_empty() && arguments.iter().all(is_pattern) => {
                self.note_act(Act::ReadAny, line, session);
            }
            _ if is("shell", 2) || is("system", 2) => {
                let quoted = |word: &&str| if word.contains(' ') { format!("\"{word}\"") } else { String::from(*word) };
                let command = self.plain(&arguments.iter().map(quoted).collect::<Vec<_>>().join(" "));
                self.shell_escape(Arg { text: command, ..line }, session);
            }
            [] | ["stdout"] if is("output", 2) => {}
            ["off" | "stdout" | "stderr"] if is("log", 3) || is("trace", 2) => {}
            [place] if (is("output", 2) || is("once", 2) || is("log", 3) || is("trace", 2)) && is_file(place) => {
                self.redirect_results(Access::Write, line.with(place), session);
            }
            [file] | ["main", file] if (is("backup", 3) || is("save", 3) || is("clone", 2)) && is_file(file) => {
                self.note_act(Act::ReadAny, line, session);
                self.data_file(Access::Write, line.with(file), session);
            }
            [file] | ["main", file] if is("restore", 3) => {
                self.data_file(Access::Read, line.with(file), session);
                self.apply_sql(change(Act::Destroy, "the database"), session);
            }
            [ref options @ .., file, table]
                if is("import", 3) && is_file(file) && is_file(table) && options.iter().all(is_import_option) =>
            {
                self.redirect_results(Access::Read, line.with(file), session);
                self.apply_sql(change(Act::Insert, table), session);
            }
            [source] if is("read", 3) && source.starts_with('|') => {
                let is_online = self.used_network;
                self.redirect_results(Access::Read, line.with(source), session);
                if self.used_network && !is_online {
                    self.mark(Kind::RunDownload, line.span);
                }
                self.note_act(Act::Dynamic, line, session);
            }
            [file] if is("read", 3) && is_file(file) => self.sql_file(line.with(file), session),
            [file] if is("open", 2) && is_file(file) => self.open_database(line.with(file), false, session),
            ["--readonly" | "-readonly", file] if is("open", 2) && is_file(file) => {
                self.open_database(line.with(file), true, session);
            }
            _ if is("load", 2) => self.note_act(Act::ServerProgram, line, session),
            _ => self.unknown(Unknown::Script, line.span),
        }
    }
}

fn is_import_option(word: &&str) -> bool {
    matches!(word.trim_start_matches('-'), "csv" | "ascii" | "skip" | "v") && word.starts_with('-')
        || word.bytes().all(|byte| byte.is_ascii_digit())
}
