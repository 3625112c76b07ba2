//! What built-in functions do.
//!
//! The files in `functions/` list the harmless ones, in lower case and sorted, so that a look-up needs no start-up work.

use core::cmp::Ordering;

use super::{
    Act,
    Dialect::{self, Bigquery, Duckdb, Generic, Mssql, Mysql, Postgres, Snowflake, Sqlite},
    is_among,
    names::starts_with,
};

fn harmless(dialect: Dialect) -> &'static str {
    match dialect {
        Postgres => include_str!("functions/postgres.txt"),
        Mysql => include_str!("functions/mysql.txt"),
        Sqlite => include_str!("functions/sqlite.txt"),
        Mssql => include_str!("functions/mssql.txt"),
        Duckdb => include_str!("functions/duckdb.txt"),
        Bigquery => include_str!("functions/bigquery.txt"),
        Snowflake => include_str!("functions/snowflake.txt"),
        Generic => include_str!("functions/standard.txt"),
    }
}

/// What a function or procedure of `engine` is known to do. A `*` at the end stands for any rest.
pub fn act_of(engine: Dialect, name: &str) -> Option<Act> {
    let is_match = |pattern: &[u8]| match pattern {
        [start @ .., b'*'] => name.as_bytes().get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start)),
        _ => name.as_bytes().eq_ignore_ascii_case(pattern),
    };
    let is_listed = |names: &str| names.as_bytes().split(|byte| *byte == b' ').any(is_match);
    match engine {
        Postgres => first_match! { is_listed;
            "pg_read_* pg_ls_* pg_stat_file pg_file_* pg_logdir_ls lo_import lo_export" => Act::ServerFiles,
            "dblink*" => Act::OtherServer,
            "query_to_xml* cursor_to_xml* ts_stat ts_rewrite crosstab* table_to_xml* schema_to_xml* \
             database_to_xml*" => Act::Dynamic,
            "nextval" => Act::Advance,
            "setval lo_creat* lo_unlink lo_put lo_from_bytea lo_truncate* lowrite" => Act::ChangeOther,
            "set_config setseed" => Act::Setting,
            "pg_advisory_* pg_try_advisory_*" => Act::Lock,
            "pg_terminate_backend pg_cancel_backend pg_reload_conf pg_promote pg_sleep* pg_switch_wal pg_stat_reset* \
             pg_create_* pg_drop_* pg_backup_* pg_notify brin_summarize_* brin_desummarize_range \
             gin_clean_pending_list txid_current" => Act::Administer,
        },
        Mysql => first_match! { is_listed;
            "load_file" => Act::ServerFiles,
            "sys_exec sys_eval" => Act::ServerProgram,
            "nextval" => Act::Advance,
            "setval" => Act::ChangeOther,
            "get_lock release_lock release_all_locks" => Act::Lock,
            "sleep benchmark" => Act::Administer,
        },
        Sqlite => first_match! { is_listed;
            "readfile" => Act::ReadFile,
            "writefile" => Act::WriteFile,
            "fsdir zipfile" => Act::ServerFiles,
            "load_extension edit fts3_tokenizer" => Act::ServerProgram,
            "eval sha3_query" => Act::Dynamic,
        },
        Mssql => first_match! { is_listed;
            "xp_cmdshell sp_oa* sp_execute_external_script sp_addextendedproc xp_reg*" => Act::ServerProgram,
            "xp_dirtree xp_fileexist xp_subdirs xp_readerrorlog xp_delete_file* xp_copy_file* fn_dump_dblog \
             fn_xe_file_target_read_file fn_get_audit_file fn_trace_gettable dm_os_enumerate_filesystem \
             dm_os_file_exists xp_create_subdir sp_readerrorlog" => Act::ServerFiles,
            "openrowset openquery opendatasource sp_addlinkedserver" => Act::OtherServer,
        },
        Duckdb => first_match! { is_listed;
            "read_csv read_csv_auto read_parquet read_json* read_ndjson* read_text read_blob read_xlsx read_duckdb \
             sniff_csv parquet_scan parquet_schema parquet_metadata parquet_file_metadata glob" => Act::ReadFile,
            "parquet_* read_single_* sqlite_scan sqlite_attach st_read delta_scan iceberg_*" => Act::ServerFiles,
            "postgres_* mysql_*" => Act::OtherServer,
            "query query_table json_execute_serialized_sql" => Act::Dynamic,
            "nextval" => Act::Advance,
            "setval" => Act::ChangeOther,
        },
        Bigquery => is_listed("external_query").then_some(Act::OtherServer),
        Snowflake => first_match! { is_listed;
            "nextval getnextval" => Act::Advance,
            "identifier to_query" => Act::Dynamic,
            "system$*" => Act::Administer,
        },
        Generic => Dialect::ENGINES.into_iter().find_map(|engine| act_of(engine, name)),
    }
}

/// Tables and harmless functions that can show the values in other tables.
const SHOWING_ANY_ROWS: &str = "pg_stats pg_stats_ext pg_stats_ext_exprs pg_statistic pg_statistic_ext_data sqlite_dbpage \
    sqlite_dbdata sqlite_stat3 sqlite_stat4 column_stats column_statistics innodb_ft_index_table innodb_ft_index_cache \
    pragma_storage_info containstable result_scan";

/// The endings by which DuckDB takes a table's name for a file, also with a compression suffix.
const FILE_ENDINGS: &str = "csv tsv parquet json jsonl ndjson xlsx gz zst db ddb duckdb avro arrow txt";

pub fn is_harmless(dialect: Dialect, name: &str) -> bool {
    let is_listed = |dialect| is_in_sorted(harmless(dialect).as_bytes(), name);
    match dialect {
        Generic => {
            is_listed(Generic) || (Dialect::ENGINES.into_iter().any(is_listed) && act_of(dialect, name).is_none())
        }
        _ => is_listed(dialect) || is_listed(Generic),
    }
}

pub fn is_harmless_in(dialect: Dialect, schema: &str, name: &str) -> bool {
    let is_built_in = |engine, own: &str| dialect.may_be(engine) && schema.eq_ignore_ascii_case(own);
    (is_built_in(Postgres, "pg_catalog") && is_harmless(Postgres, name))
        || (is_built_in(Bigquery, "safe") && is_harmless(Bigquery, name))
        || (dialect != Generic && is_harmless(dialect, &[schema, name].join(".")))
}

/// What a harmless function has to do with tables. `Read` is of the table that its first argument names.
pub fn act_of_harmless(name: &str) -> Option<Act> {
    if !starts_with(name, "pragma_") && !is_among(name, "containstable result_scan") {
        None
    } else if is_among(name, SHOWING_ANY_ROWS) {
        Some(Act::ReadAny)
    } else {
        is_among(name, "pragma_table_info pragma_table_xinfo pragma_index_list pragma_foreign_key_list")
            .then_some(Act::Read)
    }
}

/// What reading a table does, if it is more than a read of that table.
pub fn act_of_table(dialect: Dialect, name: &str) -> Option<Act> {
    let is_system = |start| starts_with(name, start);
    if is_system("pg_") || is_system("sqlite_") || is_system("column_") || is_system("innodb_") {
        let has_files = dialect.may_be(Postgres) && is_among(name, "pg_hba_file_rules pg_ident_file_mappings");
        let has_rows = is_among(name, SHOWING_ANY_ROWS) || is_system("pg_toast_");
        return if has_files { Some(Act::ServerFiles) } else { has_rows.then_some(Act::ReadAny) };
    }
    // SQLite's table-valued functions can take their arguments from the WHERE clause, and then look like tables.
    if !dialect.may_be(Sqlite) {
        None
    } else if is_among(name, "fsdir zipfile") {
        Some(Act::ServerFiles)
    } else {
        (is_system("pragma_") && !is_harmless(Sqlite, name)).then_some(Act::UnknownFunction)
    }
}

/// What changing the rows of one of the engine's own tables amounts to.
pub fn act_of_writing(dialect: Dialect, name: &str) -> Option<Act> {
    let mut parts = name.rsplit('.');
    let (table, schema) = (parts.next()?, parts.next().unwrap_or_default());
    let is_mysql_grant = is_among(table, "global_priv tables_priv columns_priv procs_priv proxies_priv roles_mapping");
    if dialect.may_be(Mysql) && (is_among(schema, "mysql performance_schema") || is_mysql_grant) {
        return Some(Act::Privileges);
    }
    let is_own = |engine, start| dialect.may_be(engine) && starts_with(table, start);
    (is_own(Postgres, "pg_") || is_own(Sqlite, "sqlite_")).then_some(Act::Define)
}

/// The effect of `x.name`, if that is a call.
pub fn act_of_field(dialect: Dialect, name: &str) -> Option<Act> {
    if !is_suspect_field(name) {
        None
    } else if dialect.may_be(Postgres) {
        let is_unknown = starts_with(name, "pg_") && !is_harmless(Postgres, name);
        act_of(Postgres, name).or(is_unknown.then_some(Act::UnknownFunction))
    } else {
        name.eq_ignore_ascii_case("nextval").then_some(Act::Advance)
    }
}

fn is_suspect_field(name: &str) -> bool {
    let is = |start| starts_with(name, start);
    is("pg_") || is("lo_") || is("ts_") || is("brin_") || is("gin_") || is("dblink") || is("nextval") || is("setseed")
}

pub fn is_file_name(name: &str) -> bool {
    let is_ending = |ending: &str| is_among(ending, FILE_ENDINGS);
    name.contains(['/', '\\', '*', '?']) || name.split('.').skip(1).any(is_ending)
}

/// A binary search among words that single blanks separate.
fn is_in_sorted(mut words: &[u8], name: &str) -> bool {
    while !words.is_empty() {
        let middle = words.get(..words.len() / 2).unwrap_or_default();
        let start = middle.iter().rposition(u8::is_ascii_whitespace).map_or(0, |blank| blank + 1);
        let (before, rest) = words.split_at(start);
        let word = rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        words = match name.bytes().map(|byte| byte.to_ascii_lowercase()).cmp(word.iter().copied()) {
            Ordering::Equal => return true,
            Ordering::Less => before,
            Ordering::Greater => rest.get(word.len() + 1..).unwrap_or_default(),
        };
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_function_is_found_and_has_no_known_effect() {
        for dialect in Dialect::ENGINES.into_iter().chain([Generic]) {
            for name in harmless(dialect).split_ascii_whitespace() {
                assert!(is_harmless(dialect, &name.to_uppercase()), "{dialect:?} {name}");
                assert!(!is_harmless(dialect, &format!("{name}_of_mine")), "{dialect:?} {name}");
                assert_eq!(act_of(dialect, name), None, "{dialect:?} {name}");
            }
        }
    }
}
