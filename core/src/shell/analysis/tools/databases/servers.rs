//! psql, mysql and mariadb: where they connect, and their own commands.

use super::Session;
use crate::{
    fact::{Access, Kind, Unknown},
    shell::analysis::{Analysis, bindings::Value},
    sql::{
        Act, Dialect,
        clients::{self, Place},
    },
    text::{Arg, Text},
};

const HOST_VARIABLES: [&str; 4] = ["PGHOST", "PGHOSTADDR", "PGSERVICE", "MYSQL_HOST"];
/// Variables that name start-up files, programs or server settings.
const STEERING_VARIABLES: &str = "PSQLRC PGOPTIONS PGSYSCONFDIR PGSERVICEFILE PGCLIENTENCODING PSQL_PAGER PSQL_HISTORY \
    MYSQL_HOME MARIADB_HOME MYSQL_GROUP_SUFFIX MYSQL_HISTFILE LIBMYSQL_PLUGINS LIBMYSQL_PLUGIN_DIR SQLITE_HISTORY";
/// psql's commands that describe things or change how they are shown. All that start with `d` are such too.
const HARMLESS_PSQL: &str =
    "? a C conninfo echo f H h help l l+ list list+ q qecho quit sf sf+ sv sv+ t timing warn x z";
const HARMLESS_PSQL_VARIABLES: [&str; 6] =
    ["ON_ERROR_STOP", "ON_ERROR_ROLLBACK", "ECHO", "QUIET", "VERBOSITY", "FETCH_COUNT"];

impl<'a> Analysis<'a> {
    pub(super) fn check_client_settings(&mut self, session: &Session<'_, '_, 'a>) {
        let (world, span) = (&session.run.world, session.run.call.span);
        for name in STEERING_VARIABLES.split(' ').filter(|name| matches!(world.value(name), Value::Scalar(_))) {
            self.note_act(Act::Setting, Arg::new(Text::new(name), span), session);
        }
        for name in HOST_VARIABLES.into_iter().filter(|_| !session.is_embedded()) {
            if let Value::Scalar(host) = world.value(name) {
                self.database_host(Arg::new(host, span));
            }
        }
    }

    /// A host that starts with a slash is the folder of a local socket.
    fn database_host(&mut self, host: Arg<'a>) {
        if !host.text.raw().starts_with('/') || host.text.raw().contains(',') || !host.text.is_known() {
            self.connect(Kind::Fetch, host);
        }
    }

    /// psql takes a whole connection string for a database's name.
    fn database_name(&mut self, name: Arg<'a>) {
        if name.text.raw().contains("://") {
            self.connect(Kind::Fetch, name);
        } else if name.text.raw().contains('=') || name.text.is_opaque() || name.many {
            let host = name.text.raw().split(' ').find_map(|setting| setting.strip_prefix("host="));
            self.note(Kind::Fetch, Text::new(host.unwrap_or("a database server")), name.span);
        }
    }

    /// Returns whether the arguments held the commands, so that input is not read.
    pub(super) fn server_shell(&mut self, operands: &[Arg<'a>], session: &mut Session<'_, '_, 'a>) -> bool {
        let (call, is_psql) = (session.run.call, session.dialect == Dialect::Postgres);
        operands.iter().for_each(|name| self.database_name(*name));
        let mut statements = alloc::vec::Vec::new();
        for (name, value) in call.flags.iter().filter_map(|flag| Some((flag.name, flag.value?))) {
            match (name, is_psql) {
                ("-h" | "--host", _) => self.database_host(value),
                ("-P" | "--port" | "--protocol", false) if !call.has_flag(&["-h", "--host"]) => {
                    self.note(Kind::Fetch, Text::new("localhost"), value.span);
                }
                ("-d" | "--dbname", true) => self.database_name(value),
                ("-c" | "--command", true) => self.sql_argument(value, session),
                ("-f" | "--file", true) => self.sql_file(value, session),
                ("-o" | "--output", true) => self.redirect_results(Access::Write, value, session),
                ("-v" | "--set" | "--variable", true) if !is_harmless_assignment(value.text.raw()) => {
                    self.unknown(Unknown::Script, value.span);
                }
                ("-e" | "--execute", false) => statements.push(value),
                _ => {}
            }
        }
        // mysql joins them with blanks, so a string or a statement may run on from one to the next.
        if let [first, rest @ ..] = statements.as_slice() {
            let joined = rest.iter().fold(*first, |all, next| {
                Arg::new(self.concat(&[all.text.raw(), " ", next.text.raw()]), all.span.to(next.span))
            });
            self.sql_script(joined, session);
        }
        let flags: &[&str] =
            if is_psql { &["-c", "--command", "-f", "--file", "-l", "--list"] } else { &["-e", "--execute"] };
        call.has_flag(flags)
    }

    pub(super) fn psql_command(&mut self, line: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let text = line.text.raw().get(1..).unwrap_or_default();
        let (name, rest) = text.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((text, ""));
        let rest = rest.trim_ascii();
        let is_word = |word: &str| !word.contains([' ', '\t', '\n', '\'', '"']);
        match name {
            "!" => self.shell_escape(line.with(rest), session),
            _ if name.eq_ignore_ascii_case("copy") => self.psql_copy(line, rest, session),
            "o" | "out" | "g" | "gx" | "w" | "write" if rest.starts_with('|') => {
                self.redirect_results(Access::Write, line.with(rest), session);
            }
            // Backquotes run a command, a backslash starts another, and a colon names a variable.
            _ if text.contains(['`', '\\', ':']) => {
                text.split('`').skip(1).step_by(2).for_each(|command| self.shell_escape(line.with(command), session));
                if let Some((_, command)) = text.split_once("\\! ") {
                    self.shell_escape(line.with(command), session);
                }
                self.unknown(Unknown::Script, line.span);
            }
            "o" | "out" | "g" | "gx" | "w" | "write" if is_word(rest) && !rest.starts_with('(') => {
                self.redirect_results(Access::Write, line.with(rest), session);
            }
            "i" | "include" if is_word(rest) => self.sql_file(Arg { text: self.with_home(rest), ..line }, session),
            "c" | "connect" if rest.chars().all(|c| c.is_alphanumeric() || c == '_') => {}
            "set" if is_harmless_assignment(rest) => {}
            "pset" if !rest.contains("pager") || rest == "pager off" => {}
            _ if name.starts_with('d') || HARMLESS_PSQL.split(' ').any(|harmless| harmless == name) => {
                self.note_act(Act::Inspect, line, session);
            }
            _ => self.unknown(Unknown::Script, line.span),
        }
    }

    fn psql_copy(&mut self, line: Arg<'a>, arguments: &str, session: &mut Session<'_, '_, 'a>) {
        let Some((statement, place, is_export)) = clients::copy(arguments) else {
            return self.unknown(Unknown::Script, line.span);
        };
        self.run_sql(Arg { text: self.concat(&["COPY ", &statement]), ..line }, session);
        match place {
            Place::File(path) => {
                let path = Arg { text: self.with_home(self.plain(&path).raw()), ..line };
                self.touch(if is_export { Access::Write } else { Access::Read }, session.run.world.cwd, path, None);
            }
            Place::Program(command) => self.shell_escape(Arg { text: self.plain(&command), ..line }, session),
            Place::Stream => {}
        }
    }

    pub(super) fn mysql_command(&mut self, line: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let text = line.text.raw().trim_ascii_end();
        let length = if text.starts_with('\\') { 2 } else { text.find([' ', '\t', ';']).unwrap_or(text.len()) };
        let (name, rest) = text.split_at_checked(length).unwrap_or((text, ""));
        // Whether a semicolon ends the command or belongs to it depends on where it stands.
        let (argument, after) = rest.split_once(';').unwrap_or((rest, ""));
        if !after.trim_ascii().is_empty() || argument.contains(['\\', '\'', '"', '`', '#']) {
            self.unknown(Unknown::Script, line.span);
        }
        let argument = Arg { text: self.with_home(argument.trim_ascii()), ..line };
        match if name.starts_with('\\') { name.into() } else { name.to_ascii_lowercase() }.as_str() {
            "\\!" | "system" => self.shell_escape(line.with(rest), session),
            "\\." | "source" => self.sql_file(argument, session),
            "\\T" | "tee" if !argument.text.raw().contains(' ') => {
                _ = self.touch(Access::Write, session.run.world.cwd, argument, None)
            }
            "\\q" | "exit" | "quit" | "\\s" | "status" | "notee" | "nopager" if argument.text.raw().is_empty() => {}
            _ => self.unknown(Unknown::Script, line.span),
        }
    }
}

fn is_harmless_assignment(text: &str) -> bool {
    text.split_once(['=', ' ']).is_some_and(|(name, value)| {
        HARMLESS_PSQL_VARIABLES.contains(&name) && value.chars().all(char::is_alphanumeric)
    })
}
