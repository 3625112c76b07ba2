//! The dot commands of sqlite3 and duckdb.

use alloc::{format, string::String, vec::Vec};

use super::Session;
use crate::{
    fact::{Access, Kind, Unknown},
    shell::analysis::Analysis,
    sql::{Act, Found, clients::dot_words},
    text::Arg,
};

/// Commands that show the database or change how it is shown, with their usual short forms.
const HARMLESS: &str = "bail changes columns databases dbinfo dump echo eqp exit explain fullschema head header headers \
    help indexes indices lint maxrows maxwidth mode nullvalue print prompt q quit rows scanstats sch schema separator \
    sha3sum show stats tab table tables timeout timer version vfsinfo vfslist vfsname width";

impl<'a> Analysis<'a> {
    pub(super) fn dot_command(&mut self, line: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let text = line.text.raw().get(1..).unwrap_or_default();
        let name = text.split_ascii_whitespace().next().unwrap_or_default();
        if HARMLESS.split(' ').any(|harmless| harmless == name) {
            return self.note_act(
                if matches!(name, "dump" | "sha3sum") { Act::ReadAny } else { Act::Inspect },
                line,
                session,
            );
        }
        let words = dot_words(text).unwrap_or_default();
        let arguments = words.get(1..).unwrap_or_default();
        // A command may be cut short, down to this many letters.
        let is =
            |command: &str, shortest: usize| name.len() >= shortest && command.starts_with(name) && !words.is_empty();
        let change = |act, subject: &str| Found::new(act, subject, line.span);
        let is_file = |word: &str| !word.starts_with('-');
        match *arguments {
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
