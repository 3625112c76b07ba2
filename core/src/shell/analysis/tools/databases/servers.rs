//! psql, mysql and mariadb: where they connect, and their own commands.

use super::Session;
use crate::{
    fact::{Access, Kind, Unknown},
    programs::Modifier,
    shell::analysis::{Analysis, bindings::Value},
    sql::{
        Act, Dialect,
        clients::{self, Place},
        is_among,
    },
    text::{Arg, Text},
};

const HOST_VARIABLES: &str = "PGHOST PGHOSTADDR PGSERVICE MYSQL_HOST MARIADB_HOST";
/// Variables that name start-up files, programs or server settings.
const STEERING_VARIABLES: &str = "PSQLRC PGOPTIONS PGSYSCONFDIR PGSERVICEFILE PGCLIENTENCODING PSQL_PAGER PSQL_HISTORY PGPASSFILE \
    MYSQL_HOME MARIADB_HOME MYSQL_GROUP_SUFFIX MYSQL_HISTFILE LIBMYSQL_PLUGINS LIBMYSQL_PLUGIN_DIR SQLITE_HISTORY";
/// psql's commands that describe things or change how they are shown. All that start with `d` are such too.
const HARMLESS_PSQL: &str =
    "? a C conninfo echo f H h help l l+ list list+ q qecho quit sf sf+ sv sv+ t timing warn x z";
const HARMLESS_PSQL_VARIABLES: &str = "ON_ERROR_STOP ON_ERROR_ROLLBACK ECHO ECHO_HIDDEN QUIET VERBOSITY FETCH_COUNT";
/// Keys of a connection string that pick no host, file or server setting.
const PLAIN_KEYS: &str = "dbname user password port sslmode connect_timeout application_name";

impl<'a> Analysis<'a> {
    pub(super) fn check_client_settings(&mut self, session: &Session<'_, '_, 'a>) {
        let (world, span) = (&session.run.world, session.run.call.span);
        for name in STEERING_VARIABLES.split(' ').filter(|name| matches!(world.value(name), Value::Scalar(_))) {
            self.note_act(Act::Setting, Arg::new(Text::new(name), span), session);
        }
        for name in HOST_VARIABLES.split(' ').filter(|_| !session.is_embedded()) {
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
        let raw = name.text.raw();
        if name.text.is_opaque() || name.many {
            return self.unknown(Unknown::Value, name.span);
        }
        let (settings, separator) = match raw.split_once("://") {
            Some((_, address)) => {
                if !address.starts_with(['/', '?']) {
                    self.connect(Kind::Fetch, name);
                }
                // A list of hosts, or one that libpq would cut out otherwise than a URL parser.
                let authority = address.split('/').next().unwrap_or_default();
                if authority.contains([',', '#', '\\'])
                    || authority.matches('@').count() > 1
                    || authority.rsplit_once('@').is_some_and(|(user, _)| user.contains('?'))
                {
                    self.unknown(Unknown::Value, name.span);
                }
                (address.split_once('?').map_or("", |(_, settings)| settings), '&')
            }
            None => (if raw.contains('=') { raw } else { "" }, ' '),
        };
        for setting in settings.split(separator).filter(|setting| !setting.is_empty()) {
            match setting
                .split_once('=')
                .filter(|_| !setting.contains(['\'', '\\', '%']) && !setting.contains(char::is_whitespace))
            {
                Some(("host" | "hostaddr", host)) => self.database_host(name.with(host)),
                Some((key, _)) if is_among(key, PLAIN_KEYS) => {}
                _ => self.unknown(Unknown::Value, name.span),
            }
        }
    }

    /// Judges the server and the database that the arguments pick.
    fn choose_server(&mut self, database: Option<&Arg<'a>>, session: &Session<'_, '_, 'a>) {
        let (call, is_postgres) = (session.run.call, session.dialect == Dialect::Postgres);
        let values = call.flags.iter().filter_map(|flag| Some((flag.name, flag.value?)));
        for (name, value) in values.chain(database.map(|name| ("", *name))) {
            match (name, is_postgres) {
                ("-h" | "--host", _) => self.database_host(value),
                ("-P" | "--port" | "--protocol", false) if !call.has_flag(&["-h", "--host"]) => {
                    self.note(Kind::Fetch, Text::new("localhost"), value.span);
                }
                ("" | "-d" | "--dbname", true) => self.database_name(value),
                ("" | "-D" | "--database", false) if value.many => self.unknown(Unknown::Value, value.span),
                ("" | "-D" | "--database", false) => self.note_act(Act::EnterSchema, value, session),
                _ => {}
            }
        }
    }

    /// pg_dump, pg_restore, pg_isready and mysqldump.
    pub(super) fn server_tool(&mut self, operands: &[Arg<'a>], session: &Session<'_, '_, 'a>) {
        let call = session.run.call;
        let whole = Arg::new(Text::default(), call.span);
        let restores = call.name.contains("restore");
        self.choose_server(operands.first().filter(|_| !restores), session);
        if restores {
            operands.iter().for_each(|dump| _ = self.touch(Access::Read, session.run.world.cwd, *dump, None));
            if call.has_flag(&["-d", "--dbname"]) {
                self.note_act(
                    if call.has_flag(&["-c", "--clean"]) { Act::Destroy } else { Act::Define },
                    whole,
                    session,
                );
                self.note_act(Act::Dynamic, whole, session);
            }
        } else if call.name.contains("dump") && !call.has(Modifier::Instead) {
            let has_no_rows = call.has_flag(&[
                "--schema-only",
                "--no-data",
                if session.dialect == Dialect::Postgres { "-s" } else { "-d" },
            ]);
            self.note_act(if has_no_rows { Act::Inspect } else { Act::ReadAny }, whole, session);
        }
    }

    /// Returns whether the arguments held the commands, so that input is not read.
    pub(super) fn server_shell(&mut self, operands: &[Arg<'a>], session: &mut Session<'_, '_, 'a>) -> bool {
        let (call, is_psql) = (session.run.call, session.dialect == Dialect::Postgres);
        self.choose_server(operands.first(), session);
        // With `-d` or `-U`, psql takes its operands for whichever is missing.
        operands.iter().skip(1).filter(|_| is_psql).for_each(|name| self.database_name(*name));
        let mut statements = alloc::vec::Vec::new();
        for (name, value) in call.flags.iter().filter_map(|flag| Some((flag.name, flag.value?))) {
            match (name, is_psql) {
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
        let has_commands = |name| matches!(name, "-c" | "--command" | "-f" | "--file" | "-l" | "--list");
        !statements.is_empty() || (is_psql && call.flags.iter().any(|flag| has_commands(flag.name)))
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
        let lost_input = session.lost_input;
        self.run_sql(Arg { text: self.concat(&["COPY ", &statement]), ..line }, session);
        session.lost_input = lost_input;
        match place {
            Place::File(path) => {
                let path = Arg { text: self.with_home(self.plain(&path).raw()), ..line };
                self.use_file(if is_export { Access::Write } else { Access::Read }, path, session);
            }
            Place::Program(command) => self.shell_escape(Arg { text: self.plain(&command), ..line }, session),
            Place::Stream => session.lost_input |= !is_export,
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

/// psql's own variables are in upper case. Any other matters only where it is filled in, which asks.
fn is_harmless_assignment(text: &str) -> bool {
    text.split_once(['=', ' ']).is_some_and(|(name, value)| {
        (is_among(name, HARMLESS_PSQL_VARIABLES) && value.chars().all(char::is_alphanumeric))
            || (name.contains(char::is_lowercase) && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
    })
}
