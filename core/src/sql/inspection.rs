//! EXPLAIN, SHOW and PRAGMA: statements that mostly look, and sometimes act.

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Dialect, Reader,
    clauses::split_name,
    names::Name,
    statements::starts_query,
    token::{Kind, Token},
};

const EXPLAIN_OPTIONS: &str =
    "analyze analyse verbose query plan extended partitions format json tree traditional using text tabular";
/// Pragmas whose argument says what to look at.
const LOOKING_PRAGMAS: &str = "table_info table_xinfo table_list index_info index_xinfo index_list foreign_key_list \
    foreign_key_check integrity_check quick_check storage_info show";
/// Pragmas that only report when they have no argument.
const REPORTING_PRAGMAS: &str = "analysis_limit application_id auto_vacuum automatic_index busy_timeout cache_size \
    cache_spill cell_size_check checkpoint_fullfsync collation_list compile_options data_version database_list \
    defer_foreign_keys encoding foreign_keys freelist_count fullfsync function_list hard_heap_limit \
    ignore_check_constraints journal_mode journal_size_limit legacy_alter_table locking_mode max_page_count mmap_size \
    module_list page_count page_size pragma_list query_only read_uncommitted recursive_triggers \
    reverse_unordered_selects schema_version secure_delete soft_heap_limit synchronous temp_store threads \
    trusted_schema user_version wal_autocheckpoint writable_schema collations database_size functions metadata_info \
    platform show_databases show_tables show_tables_expanded user_agent version";

impl Reader {
    /// EXPLAIN, DESCRIBE and SUMMARIZE.
    pub(super) fn explain(&mut self, rest: &[Token<'_>], tokens: &[Token<'_>]) {
        let is_option = |token: &Token<'_>| token.is_any(EXPLAIN_OPTIONS) || token.text == "=";
        let mut length = rest.iter().take_while(|token| is_option(token)).count();
        if matches!(rest.get(length..length + 2), Some([open, first]) if open.text == "(" && !starts_query(first)) {
            length = rest.iter().position(|token| token.kind == Kind::Close).map_or(length, |close| close + 1);
        }
        let (options, subject) = rest.split_at(length);
        if options.iter().filter(|token| token.kind == Kind::Open).count() > 1 {
            return self.mark(Act::Unreadable, tokens);
        }
        let (table, after) = split_name(subject);
        let describes = tokens.first().is_some_and(|verb| verb.keyword != K::EXPLAIN || self.dialect == Dialect::Mysql);
        match subject.first() {
            Some(first) if starts_query(first) => {
                let first_found = self.found.len();
                self.query(subject);
                let runs = options.iter().any(|option| option.content().to_lowercase().starts_with("analy"));
                // Planning may still call functions, so those stay. MariaDB counts even a planned change as a write.
                if !runs
                    && matches!(
                        self.dialect,
                        Dialect::Postgres | Dialect::Sqlite | Dialect::Duckdb | Dialect::Snowflake
                    )
                {
                    self.only_plan(first_found, subject);
                }
            }
            Some(first) if describes && (!table.is_empty() || first.kind == Kind::String) && after.len() <= 1 => {
                let name = if table.is_empty() { subject } else { table };
                self.query(&[&[Token::made_up("TABLE", K::TABLE)], name].concat());
            }
            Some(first) if !first.is_any("explain describe desc summarize") => self.classify(subject),
            _ => self.mark(Act::Unreadable, tokens),
        }
    }

    fn only_plan(&mut self, first_found: usize, query: &[Token<'_>]) {
        let calls_sequence = query.iter().any(|token| token.is_any("nextval setval"));
        if !calls_sequence {
            self.recast(first_found, Act::changes_rows, Act::Read);
        }
    }

    pub(super) fn show(&mut self, rest: &[Token<'_>], tokens: &[Token<'_>]) {
        let (what, filter) = rest.split_at(rest.iter().position(|word| word.keyword == K::WHERE).unwrap_or(rest.len()));
        if self.dialect == Dialect::Duckdb
            && !what.first().is_some_and(|word| word.is_any("tables all databases schemas"))
        {
            // To DuckDB it is DESCRIBE.
            return self.explain(rest, tokens);
        }
        let is_plain = |token: &Token<'_>| {
            token.is_name() || matches!(token.kind, Kind::String | Kind::Number | Kind::Dot | Kind::Comma)
        };
        let plain_part = match what {
            [plain @ .., user, open, close] if user.is("current_user") && (open.text, close.text) == ("(", ")") => {
                plain
            }
            [count, _, star, _, plain @ ..] if count.keyword == K::COUNT && star.text == "*" => plain,
            _ => what,
        };
        let is_understood = !plain_part.is_empty() && plain_part.iter().all(is_plain) && self.dialect != Dialect::Mssql;
        self.mark(if is_understood { Act::Inspect } else { Act::Unreadable }, tokens);
        match what {
            [create, kind, name @ ..] if create.keyword == K::CREATE && kind.is_any("table view") => {
                self.name_after(Act::Mention, name, tokens);
            }
            [kind, _, name @ ..] | [_, kind, _, name @ ..] if kind.is_any("columns fields index indexes keys") => {
                self.name_after(Act::Mention, name, tokens);
            }
            _ => {}
        }
        if let Some((_, condition)) = filter.split_first() {
            self.query(&[&[Token::made_up("SELECT", K::SELECT)], condition].concat());
        }
    }

    pub(super) fn pragma(&mut self, rest: &[Token<'_>], tokens: &[Token<'_>]) {
        let (name, argument) = split_name(rest);
        let is = |names| name.last().is_some_and(|name| name.is_any(names));
        let is_value = |value: &[Token<'_>]| {
            split_name(value).1.is_empty()
                || matches!(value, [only] if matches!(only.kind, Kind::String | Kind::Number))
        };
        let looks = match argument {
            [] => is(LOOKING_PRAGMAS) || is(REPORTING_PRAGMAS),
            [open, value @ .., close] if open.text == "(" && close.text == ")" => {
                is(LOOKING_PRAGMAS) && is_value(value)
            }
            [equals, value @ ..] => equals.text == "=" && is(LOOKING_PRAGMAS) && is_value(value),
        };
        if let [_, table, ..] = argument
            && looks
            && is("table_info table_xinfo index_list foreign_key_list show")
        {
            self.note_name(Act::Mention, Name::of_tokens(self.dialect, &[*table]));
        }
        let is_session = matches!(argument, [equals, value] if equals.text == "=" && (
            (is("foreign_keys query_only") && (value.is_any("on true") || value.text == "1"))
                || (is("busy_timeout cache_size threads") && value.kind == Kind::Number)
        ));
        let act = match looks {
            true if is("storage_info") => Act::ReadAny,
            true => Act::Inspect,
            false if is_session => Act::SessionSetting,
            false if is("import_database temp_store_directory data_store_directory") => Act::ServerFiles,
            false if is("optimize wal_checkpoint incremental_vacuum shrink_memory") => Act::Administer,
            false => Act::Setting,
        };
        self.mark(act, tokens);
    }
}
