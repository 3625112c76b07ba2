//! Database shells, and the SQL that they are given.

mod dot_commands;
mod servers;

use alloc::{string::ToString, vec::Vec};

use super::Run;
use crate::{
    Span,
    fact::{Access, Kind, Unknown},
    limits::{self, Limit},
    paths::glob,
    programs::Modifier,
    shell::{
        analysis::{Analysis, world::Stream},
        syntax::Origin,
    },
    sql::{self, Act, Dialect, Effect, Found, clients::Part, is_among},
    text::{Arg, Hole, Text},
};

/// Below this many nested commands there is no stack left for the SQL parser.
const DEEPEST_SQL: u32 = 8;

const REMOTE_SCHEMES: &str = "http https s3 gs gcs r2 az azure hf";

/// One run of a database shell.
struct Session<'s, 'r, 'a> {
    run: &'s mut Run<'r, 'a>,
    dialect: Dialect,
    /// The database files that it has opened for writing.
    files: Vec<Arg<'a>>,
    /// Whether it has opened nothing but memory and read-only files, so that changes are lost or refused.
    keeps_nothing: bool,
    has_written: bool,
    /// Whether something has taken part of the input, so that the rest of a script may be cut anywhere.
    lost_input: bool,
}

impl Session<'_, '_, '_> {
    /// Whether the engine runs inside the shell, on this machine's files.
    fn is_embedded(&self) -> bool {
        matches!(self.dialect, Dialect::Sqlite | Dialect::Duckdb)
    }
}

impl<'a> Analysis<'a> {
    pub(crate) fn sql_action(&mut self, dialect: Option<&str>) {
        let dialect = match dialect.map_or(Ok(Dialect::Generic), str::parse) {
            Ok(dialect) => dialect,
            Err(error) => return self.note(Kind::Invalid, self.plain(&error.to_string()), self.whole()),
        };
        let all = sql::read(self.source, dialect);
        if all.len() > limits::EFFECTS {
            return self.exceed(Limit::Work, self.whole());
        }
        for mut found in all {
            let is_remote =
                || found.subject.split_once("://").is_some_and(|(scheme, _)| is_among(scheme, REMOTE_SCHEMES));
            if matches!(found.act, Act::ReadFile | Act::Attach) && dialect == Dialect::Duckdb && is_remote() {
                found.act = Act::OtherServer;
            }
            self.note_sql(&found, dialect);
        }
    }

    fn plain(&self, text: &str) -> Text<'a> {
        self.concat(&[text])
    }

    fn note_sql(&mut self, found: &Found, dialect: Dialect) {
        if found.act == Act::TooDeep {
            return self.exceed(Limit::Depth, found.span);
        }
        let effect = Effect { act: found.act, dialect, is_exact: found.is_exact };
        self.note(Kind::Sql(effect), self.plain(&found.subject), found.span);
    }

    /// Notes something that the shell itself does.
    fn note_act(&mut self, act: Act, subject: Arg<'a>, session: &Session<'_, '_, 'a>) {
        self.note(Kind::Sql(Effect { act, dialect: session.dialect, is_exact: false }), subject.text, subject.span);
    }

    #[inline(never)]
    pub(super) fn database_shell(&mut self, operands: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let call = run.call;
        let dialect = match call.name {
            name if name.contains("sqlite") => Dialect::Sqlite,
            name if name.contains("duckdb") => Dialect::Duckdb,
            name if name.contains("psql") || name.contains("pg_") => Dialect::Postgres,
            _ => Dialect::Mysql,
        };
        let keeps_nothing = matches!(dialect, Dialect::Sqlite | Dialect::Duckdb);
        let mut session =
            Session { run, dialect, files: Vec::new(), keeps_nothing, has_written: false, lost_input: false };
        self.check_client_settings(&session);
        let is_done = if session.is_embedded() {
            self.embedded_shell(operands, &mut session)
        } else if call.name.contains("dump") || call.name.contains("pg_") {
            return self.server_tool(operands, &session);
        } else {
            self.server_shell(operands, &mut session)
        };
        if !is_done && !call.has(Modifier::Instead) {
            session.run.reads_stdin = true;
            self.sql_stream(self.stdin, call.span, &mut session);
        }
    }

    /// sqlite3 and duckdb. Returns whether the arguments held the commands, so that input is not read.
    fn embedded_shell(&mut self, operands: &[Arg<'a>], session: &mut Session<'_, '_, 'a>) -> bool {
        let call = session.run.call;
        let commands = operands.get(1..).unwrap_or_default();
        if let Some(file) = operands.first() {
            self.open_database(*file, call.has_flag(&["-readonly", "--readonly"]), session);
        }
        for (name, value) in call.flags.iter().filter_map(|flag| Some((flag.name, flag.value?))) {
            match name.trim_start_matches('-') {
                "init" | "f" => self.sql_file(value, session),
                "cmd" | "c" | "s" => self.sql_argument(value, session),
                _ => {}
            }
        }
        commands.iter().for_each(|command| self.sql_argument(*command, session));
        !commands.is_empty() || call.has_flag(&["-c", "-s", "-f", "-no-stdin"])
    }

    fn open_database(&mut self, name: Arg<'a>, mut is_read_only: bool, session: &mut Session<'_, '_, 'a>) {
        let mut path = name.text.raw();
        if name.many {
            // The words after the first would be commands.
            self.unknown(Unknown::Value, name.span);
        }
        if let Some(address) = path.strip_prefix("file:").filter(|_| session.dialect == Dialect::Sqlite) {
            let (file, options) = address.split_once('?').unwrap_or((address, ""));
            let is_plain = |option| matches!(option, "" | "mode=ro" | "immutable=1" | "cache=shared");
            let has_host = file.starts_with("//") && !file.starts_with("///");
            if has_host || file.contains(['%', '#']) || !options.split('&').all(is_plain) {
                self.unknown(Unknown::Value, name.span);
            }
            (path, is_read_only) = (file, is_read_only || options.contains("mode=ro"));
        }
        if matches!(path, "" | ":memory:") {
            return;
        }
        let file = self.data_file(Access::Read, name.with(path), session);
        if !is_read_only {
            // Opening it may create it.
            self.touch(Access::Mention, session.run.world.cwd, file, None);
            session.files.push(file);
            (session.keeps_nothing, session.has_written) = (false, false);
        }
    }

    /// Notes an access to a file that an embedded engine opens, and returns its path.
    fn data_file(&mut self, access: Access, name: Arg<'a>, session: &mut Session<'_, '_, 'a>) -> Arg<'a> {
        let mut path = name;
        if session.dialect == Dialect::Duckdb {
            let raw = name.text.raw();
            if raw.contains(':') {
                self.connect(if access.changes() { Kind::Send } else { Kind::Fetch }, name);
            }
            path.text = match raw {
                _ if raw.contains("**") || raw.contains('\\') => Hole::Unknown.text(),
                _ if raw.starts_with('~') && raw != "~" && !raw.starts_with("~/") => Hole::Unknown.text(),
                _ => glob::compile(self.arena, self.with_home(raw)),
            };
        } else if name.text.raw().starts_with("file:") || name.text.raw().starts_with('~') {
            path.text = Hole::Unknown.text();
        }
        self.use_file(access, path, session);
        path
    }

    fn use_file(&mut self, access: Access, path: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let path = self.touch(access, session.run.world.cwd, path, None);
        let is_stream = |part| matches!(part, "stdin" | "fd");
        session.lost_input |= access == Access::Read && path.raw().split('/').any(is_stream);
    }

    /// An argument that is either one of the shell's commands or SQL alone.
    fn sql_argument(&mut self, argument: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let Some(text) = self.code(argument.text, argument.span) else { return };
        match (session.dialect, text.as_bytes().first()) {
            (Dialect::Postgres, Some(b'\\')) => self.psql_command(argument.with(text), session),
            (Dialect::Sqlite | Dialect::Duckdb, Some(b'.')) => {
                // Versions differ on whether an argument can hold several lines.
                if text.trim_ascii_end().contains('\n') {
                    self.sql_script(argument.with(text), session);
                }
                self.dot_command(argument.with(text), session);
            }
            _ => self.run_sql(argument.with(text), session),
        }
    }

    fn sql_file(&mut self, file: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let stream = match file.text.raw() {
            "-" => self.stdin,
            "/dev/null" => return,
            _ => {
                let path = self.touch(Access::Read, session.run.world.cwd, file, None);
                self.stream_from(path)
            }
        };
        self.nested(file.span, |this| this.sql_stream(stream, file.span, session));
    }

    fn sql_stream(&mut self, stream: Stream<'a>, span: Span, session: &mut Session<'_, '_, 'a>) {
        match stream {
            Stream::Text(text) => {
                let stdin = core::mem::replace(&mut self.stdin, Stream::Text(text.blurred()));
                self.sql_script(Arg::new(text, span), session);
                self.stdin = stdin;
            }
            Stream::Lines(lines) => _ = self.code(lines.blurred(), span),
            Stream::File(path) => self.note_act(Act::Dynamic, Arg::new(path, span), session),
            // It will run whatever is typed into it later.
            Stream::Empty => self.unknown(Unknown::Value, span),
        }
    }

    /// Text in which SQL and the shell's commands take turns.
    fn sql_script(&mut self, script: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let Some(text) = self.code(script.text, script.span) else { return };
        session.lost_input = false;
        for part in sql::clients::parts(text, session.dialect) {
            let (Part::Sql(words) | Part::Command(words) | Part::Unclear(words)) = part;
            let word = Arg::new(Text::new(words), self.place(words, Span::new(0, words.len()), script.span));
            if session.lost_input && !words.trim_ascii().is_empty() {
                self.unknown(Unknown::Script, word.span);
            }
            match (part, session.dialect) {
                (Part::Sql(_), _) => {
                    self.run_sql(word, session);
                    if session.lost_input && words.trim_ascii().trim_end_matches(';').contains(';') {
                        self.unknown(Unknown::Script, word.span);
                    }
                }
                (Part::Unclear(_), _) => self.note_act(Act::Unreadable, word, session),
                (Part::Command(_), Dialect::Postgres) => self.psql_command(word, session),
                (Part::Command(_), Dialect::Mysql) => self.mysql_command(word, session),
                (Part::Command(_), _) => self.dot_command(word, session),
            }
        }
    }

    /// Where `inner`, a span of `text`, is in the input; `outer` if the text is not there as it stands.
    fn place(&self, text: &str, inner: Span, outer: Span) -> Span {
        match self.origin(text, outer) {
            Origin::At(offset) => Span { start: offset + inner.start, end: offset + inner.end },
            Origin::Within(span) => span,
        }
    }

    fn run_sql(&mut self, sql: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        let text = sql.text.raw();
        if self.depth > DEEPEST_SQL {
            return self.note_act(Act::Unreadable, sql, session);
        }
        if !self.spend(text.len() / 2, sql.span) {
            return;
        }
        let all = sql::read(text, session.dialect);
        if all.len() > limits::EFFECTS {
            return self.exceed(Limit::Work, sql.span);
        }
        for mut found in all {
            if found.subject.is_empty() && !found.act.is_on_table() {
                found.subject = text.get(found.span.start as usize..found.span.end as usize).unwrap_or(text).into();
            }
            found.span = self.place(text, found.span, sql.span);
            self.apply_sql(found, session);
        }
    }

    fn apply_sql(&mut self, mut found: Found, session: &mut Session<'_, '_, 'a>) {
        let file = Arg::new(self.plain(&found.subject), found.span);
        match found.act {
            // The connection is the shell's own.
            Act::EndTransaction => found.act = Act::Transaction,
            Act::SessionSetting => return,
            Act::ReadInput => return session.lost_input = true,
            Act::Use => found.act = Act::EnterSchema,
            _ if !session.is_embedded() => {}
            Act::ReadFile | Act::WriteFile => {
                self.data_file(if found.act == Act::ReadFile { Access::Read } else { Access::Write }, file, session);
                return;
            }
            Act::Attach => return self.open_database(file, false, session),
            Act::Lock => found.act = Act::Transaction,
            Act::Insert | Act::Change | Act::ChangeAll | Act::Schema | Act::Destroy if session.keeps_nothing => {
                found.act = Act::Mention
            }
            Act::Read | Act::ReadAny | Act::Inspect | Act::Mention | Act::Transaction => {}
            Act::Unreadable | Act::UnknownFunction => {}
            act => {
                if !core::mem::replace(&mut session.has_written, true) && self.spend(session.files.len(), found.span) {
                    session
                        .files
                        .iter()
                        .for_each(|file| _ = self.touch(Access::Write, session.run.world.cwd, *file, None));
                }
                if act == Act::Insert {
                    found.act = Act::InsertInFile;
                }
            }
        }
        self.note_sql(&found, session.dialect);
    }

    /// Runs a command for the shell, which feeds it data that we cannot know.
    fn shell_escape(&mut self, command: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        // These two never read their input.
        let is_plain =
            command.text.raw().bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -_./=:".contains(&byte));
        let program = command.text.raw().split_ascii_whitespace().next().unwrap_or_default();
        session.lost_input |= !(is_plain && matches!(program, "echo" | "ls"));
        if command.text.raw().trim().is_empty() {
            return self.unknown(Unknown::Value, command.span);
        }
        let blurred = Stream::Text(self.stdin.blurred());
        let stdin = core::mem::replace(&mut self.stdin, blurred);
        self.run_shell(command, &[], &mut { session.run.world });
        self.stdin = stdin;
    }

    /// A file, or a command after `|`.
    fn redirect_results(&mut self, access: Access, place: Arg<'a>, session: &mut Session<'_, '_, 'a>) {
        if let Some(command) = place.text.raw().strip_prefix('|') {
            let lost_input = session.lost_input;
            self.shell_escape(place.with(command), session);
            // A command that takes the results has those for its input.
            session.lost_input &= lost_input || access == Access::Read;
            return;
        }
        let path = Arg { text: self.with_home(place.text.raw()), ..place };
        self.use_file(access, path, session);
        // Only some commands expand a tilde.
        if path != place {
            self.use_file(access, place, session);
        }
    }
}
