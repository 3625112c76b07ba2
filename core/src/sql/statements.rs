//! Tells a statement by its first words. Only queries and row changes need a tree.

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Dialect, Reader,
    rewrites::rewritten,
    sessions::setting,
    token::{Kind, Token, span_of},
};

/// After this many statements that do not parse, the rest are only scanned: a failing parse can take far longer.
const MOST_FAILURES: u32 = 16;

/// What a statement does whose first word says all that we need.
fn plain_verb(verb: &Token<'_>) -> Option<Act> {
    first_match! { |verbs| verb.is_any(verbs);
        "grant revoke deny reassign setuser revert" => Act::Privileges,
        "reset discard declare unset listen unlisten deallocate detach" => Act::Setting,
        "lock unlock" => Act::Lock,
        "comment rename security undrop" => Act::Define,
        "refresh updatetext writetext" => Act::ChangeOther,
        "reindex cluster checkpoint optimize repair flush kill shutdown purge notify dbcc waitfor reconfigure stop \
         change force" => Act::Administer,
        "import clone" => Act::OtherServer,
        "backup restore bulk export put get unload" => Act::ServerFiles,
        "install" => Act::ServerProgram,
    }
}

impl Reader {
    pub(super) fn statement(&mut self, tokens: &[Token<'_>]) {
        let first_found = self.found.len();
        self.clauses(tokens);
        match tokens.iter().find(|token| token.kind == Kind::Stray) {
            None => self.classify(tokens),
            Some(stray) => {
                self.mark(Act::Unreadable, &[*stray]);
                let rest: alloc::vec::Vec<_> =
                    tokens.iter().copied().filter(|token| token.kind != Kind::Stray).collect();
                self.classify(&rest);
            }
        }
        for (sql, span) in core::mem::take(&mut self.quoted) {
            self.quoted_sql(&sql, span);
        }
        for found in self.found.iter_mut().skip(first_found).filter(|found| found.span.end == 0) {
            found.span = span_of(tokens);
        }
    }

    pub(super) fn classify(&mut self, tokens: &[Token<'_>]) {
        let Some((verb, rest)) = tokens.split_first() else { return };
        let second = rest.first().unwrap_or(&Token::BLANK);
        match verb.keyword {
            _ if starts_query(verb) => return self.query(tokens),
            K::REPLACE => {
                let first_found = self.found.len();
                self.query(&[&[Token { keyword: K::INSERT, ..*verb }], rest].concat());
                return self.recast(first_found, |act| act == Act::Insert, Act::Change);
            }
            K::EXPLAIN | K::DESCRIBE | K::DESC => return self.explain(rest, tokens),
            K::ANALYZE if starts_query(second) && second.keyword != K::TABLE => return self.query(rest),
            K::CREATE | K::ALTER | K::DROP => return self.definition(verb.keyword, rest, tokens),
            K::COPY => return self.copy(rest, tokens),
            K::PIVOT | K::UNPIVOT if self.dialect == Dialect::Duckdb => return self.pivot(rest),
            _ if verb.is("summarize") => return self.explain(rest, tokens),
            K::SHOW => self.show(rest, tokens),
            K::PRAGMA => self.pragma(rest, tokens),
            K::TRUNCATE => self.name_after(Act::Destroy, rest, tokens),
            K::BEGIN | K::START | K::COMMIT | K::END | K::ROLLBACK | K::ABORT | K::SAVEPOINT | K::RELEASE => {
                self.transaction(verb.keyword, rest, tokens);
            }
            K::SET if rest.iter().take(2).any(|word| word.is_any("role authorization password")) => {
                self.mark(Act::Privileges, tokens);
            }
            K::SET if rest.iter().any(|word| word.is_any("general_log_file slow_query_log_file")) => {
                self.mark(Act::ServerFiles, tokens);
            }
            K::SET => {
                self.mark(setting(rest), tokens);
                let schemas = rest.iter().skip_while(|word| !word.is_any("search_path schema")).skip(1);
                for schema in schemas
                    .filter(|schema| schema.keyword != K::TO && (schema.is_name() || schema.kind == Kind::String))
                {
                    self.note(Act::EnterSchema, schema.content(), schema.span());
                }
            }
            K::USE if rest.len() == 1 => self.name_after(Act::Use, rest, tokens),
            K::USE => self.mark(Act::Setting, tokens),
            // DuckDB's own extensions, which are signed.
            K::INSTALL | K::LOAD if self.dialect == Dialect::Duckdb && rest.len() == 1 && second.kind == Kind::Word => {
                self.mark(Act::Administer, tokens);
            }
            K::VACUUM | K::ANALYZE => match rest.iter().position(|word| word.keyword == K::INTO) {
                Some(into) => {
                    self.mark(Act::ReadAny, tokens);
                    self.file(Act::WriteFile, rest.get(into + 1..).unwrap_or_default(), tokens);
                }
                None => self.mark(Act::Administer, tokens),
            },
            K::ATTACH => {
                let path = if second.keyword == K::DATABASE { rest.get(1..).unwrap_or_default() } else { rest };
                match path {
                    [path @ .., word, name] if word.keyword == K::AS && name.is_name() => {
                        self.file(Act::Attach, path, tokens)
                    }
                    _ => self.file(Act::Attach, path, tokens),
                }
            }
            K::LOAD if rest.iter().take(4).any(|word| word.is_any("data xml")) => self.mark(Act::ServerFiles, tokens),
            K::LOAD => self.mark(Act::ServerProgram, tokens),
            K::CALL if self.dialect == Dialect::Duckdb => {
                return self.query(&[&[Token::made_up("FROM", K::FROM)], rest].concat());
            }
            K::EXEC | K::EXECUTE if self.dialect == Dialect::Mssql && is_description(rest) => {
                self.mark(Act::Inspect, tokens)
            }
            K::IMPORT if self.dialect == Dialect::Duckdb => self.mark(Act::ServerFiles, tokens),
            _ if verb.is("checksum") && second.keyword == K::TABLE && self.dialect == Dialect::Mysql => {
                return self.query(rest);
            }
            K::EXEC | K::EXECUTE | K::PREPARE | K::CALL | K::DO => {
                self.dynamic(tokens);
                self.scan_changes(tokens);
            }
            _ => match plain_verb(verb) {
                Some(act) => self.mark(act, tokens),
                None => return self.give_up(tokens),
            },
        }
        if !matches!(verb.keyword, K::SHOW | K::PRAGMA) {
            self.scan(tokens);
        }
    }

    pub(super) fn query(&mut self, tokens: &[Token<'_>]) {
        let first_found = self.found.len();
        let is_parsed = self.failures < MOST_FAILURES
            && (self.parse(tokens)
                || rewritten(tokens, self.dialect).is_some_and(|tokens| {
                    self.found.truncate(first_found);
                    self.parse(&tokens)
                }));
        if !is_parsed {
            self.failures += 1;
            self.give_up(tokens);
        }
    }

    /// DuckDB's `PIVOT t ON a USING b` evaluates what `FROM t SELECT a, b` does.
    fn pivot(&mut self, rest: &[Token<'_>]) {
        let mut query = [&[Token::made_up("FROM", K::FROM)], rest].concat();
        for (index, word) in outside_brackets(rest) {
            let replacement = match word.keyword {
                K::ON => Token::made_up("SELECT", K::SELECT),
                K::USING => Token { kind: Kind::Comma, keyword: K::NoKeyword, ..*word },
                _ => continue,
            };
            query.get_mut(index + 1).into_iter().for_each(|token| *token = replacement);
        }
        self.query(&query);
    }

    pub(super) fn give_up(&mut self, tokens: &[Token<'_>]) {
        self.mark(Act::Unreadable, tokens);
        self.scan(tokens);
        self.scan_changes(tokens);
    }

    /// Drops some acts from what was found since `first_found`.
    pub(super) fn forget(&mut self, first_found: usize, is_meant: fn(Act) -> bool) {
        let recent = self.found.split_off(first_found);
        self.found.extend(recent.into_iter().filter(|found| !is_meant(found.act)));
    }

    pub(super) fn recast(&mut self, first_found: usize, is_meant: fn(Act) -> bool, act: Act) {
        self.found.iter_mut().skip(first_found).filter(|found| is_meant(found.act)).for_each(|found| found.act = act);
    }

    /// Notes the file that `path` names, if it is one plain string.
    fn file(&mut self, act: Act, path: &[Token<'_>], statement: &[Token<'_>]) {
        match path {
            [path] if act == Act::Attach && path.text == "':memory:'" => self.mark(Act::SessionSetting, statement),
            [path] if path.text.starts_with('\'') && path.text != "''" => self.note(act, path.content(), path.span()),
            _ => self.mark(Act::ServerFiles, statement),
        }
    }

    fn copy(&mut self, rest: &[Token<'_>], tokens: &[Token<'_>]) {
        let direction = outside_brackets(rest).find(|(_, word)| matches!(word.keyword, K::TO | K::FROM));
        let Some((source, [direction, place, options @ ..])) = direction.map(|(index, _)| rest.split_at(index)) else {
            return self.mark(Act::Unreadable, tokens);
        };
        let is_export = direction.keyword == K::TO;
        let source =
            source.get(source.iter().take(1).filter(|word| word.keyword == K::BINARY).count()..).unwrap_or_default();
        match source {
            [open, query @ .., _] if open.kind == Kind::Open => self.query(query),
            [into, ..] if into.keyword == K::INTO => return self.mark(Act::ServerFiles, tokens),
            _ if self.dialect == Dialect::Duckdb && is_export => {
                self.query(&[&[Token::made_up("FROM", K::FROM)], source].concat())
            }
            _ => self.name_after(if is_export { Act::Read } else { Act::Insert }, source, tokens),
        }
        if !is_export && place.is_any("stdin stdout") {
            self.mark(Act::ReadInput, tokens);
        }
        if !place.is_any("stdin stdout program") {
            self.file(if is_export { Act::WriteFile } else { Act::ReadFile }, &[*place], tokens);
        }
        let is_plain = |token: &Token<'_>| {
            matches!(token.kind, Kind::Number | Kind::Comma | Kind::Close)
                || token.text == "("
                || token.is_any("with as format csv text binary json parquet header delimiter null quote escape true false on off encoding compression zstd gzip snappy")
        };
        // A string straight after the path would be joined to it.
        let has_plain_options = options.first().is_none_or(is_plain)
            && options.iter().all(|token| is_plain(token) || token.kind == Kind::String);
        if place.keyword == K::PROGRAM || !has_plain_options {
            self.mark(if place.keyword == K::PROGRAM { Act::ServerProgram } else { Act::Unreadable }, tokens);
            self.scan(options);
        }
    }
}

pub fn starts_query(token: &Token<'_>) -> bool {
    token.text == "("
        || matches!(token.keyword, K::SELECT | K::WITH | K::VALUES | K::TABLE | K::FROM)
        || matches!(token.keyword, K::INSERT | K::UPDATE | K::DELETE | K::MERGE)
}

/// A call of one of SQL Server's procedures that describe the database, with plain arguments.
fn is_description(call: &[Token<'_>]) -> bool {
    let procedures = "sp_help sp_helptext sp_helpindex sp_helpconstraint sp_helpdb sp_columns sp_tables sp_pkeys \
        sp_fkeys sp_databases sp_who sp_who2";
    match call {
        [name] => name.is_any(procedures),
        [name, subject] => name.is_any(procedures) && (subject.kind == Kind::String || subject.is_name()),
        _ => false,
    }
}

pub fn outside_brackets<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    })
}
