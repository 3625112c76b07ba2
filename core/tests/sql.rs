//! SQL's effects, its policy settings, and huge or deep statements. The cases are model-labelled.

use loadwall_core::{
    Action, Context, Decision, Origin, Policy, Source,
    Verdict::{self, Allow, Ask, Deny},
    sql::Dialect,
};

const DIALECTS: [&str; 8] = ["postgres", "mysql", "sqlite", "mssql", "duckdb", "bigquery", "snowflake", "generic"];

/// The dialect `shell` stands for a command.
fn check(policy: &Policy, dialect: &str, text: &str) -> Decision {
    let action = if dialect == "shell" { Action::shell(text) } else { Action::sql(text, Some(dialect)) };
    policy.check(&action, &Context::new("/home/dev/project", "/home/dev"))
}

#[track_caller]
fn assert_verdicts(policy: &str, cases: &[(Verdict, &str, &str)]) {
    let policy = Policy::parse(&format!("[sql]\n{policy}")).unwrap();
    let wrong = cases.iter().map(|(want, dialect, text)| (want, check(&policy, dialect, text).verdict, dialect, text));
    let wrong: Vec<_> = wrong.filter(|(want, got, ..)| *want != got).map(|case| format!("{case:?}")).collect();
    assert!(wrong.is_empty(), "wanted, got:\n{}", wrong.join("\n"));
}

#[test]
fn dialects_have_aliases_and_an_unknown_one_lists_them() {
    assert_eq!("PostgreSQL".parse(), Ok(Dialect::Postgres));
    assert_eq!("mariadb".parse(), Ok(Dialect::Mysql));
    assert_eq!("tsql".parse(), Ok(Dialect::Mssql));
    for name in ["oracle", "", "postgres postgresql"] {
        let error = name.parse::<Dialect>().unwrap_err().to_string();
        assert!(DIALECTS.iter().all(|known| error.contains(known)), "{error}");
        assert_eq!(check(&Policy::default(), name, "SELECT 1").findings[0].rule, "input.invalid");
    }
}

#[test]
fn effects_name_their_tables_and_places() {
    let query = "WITH é AS (SELECT * FROM s.a) UPDATE \"B\" SET x = 1 FROM é, c WHERE c.id = 1; DROP TABLE d, e";
    let effects = check(&Policy::default(), "postgres", query).effects;
    let words = |start: u32, end: u32| &query[start as usize..end as usize];
    let found: Vec<_> =
        effects.iter().map(|e| (e.kind.as_str(), &*e.target, words(e.span.start, e.span.end))).collect();
    let wanted = [
        ("read_table", "s.a", "s.a"),
        ("change_rows", "B", "\"B\""),
        ("read_table", "c", "c"),
        ("lose_work", "d", "d"),
        ("lose_work", "e", "e"),
    ];
    assert_eq!(found, wanted);
}

#[test]
fn read_only_denies_every_change() {
    assert_verdicts(
        "access = 'read-only'",
        &[
            (Allow, "postgres", "BEGIN; SELECT * FROM t; COMMIT"),
            (Allow, "shell", "sqlite3 app.db .dump"),
            (Ask, "postgres", "SELECT purge()"),
            (Deny, "postgres", "INSERT INTO t VALUES (1)"),
            (Deny, "postgres", "WITH d AS (DELETE FROM t WHERE a = 1 RETURNING *) SELECT 1"),
            (Deny, "postgres", "SELECT * INTO u FROM t"),
            (Deny, "postgres", "SELECT nextval('s')"),
            (Deny, "postgres", "SET default_transaction_read_only = off"),
            (Deny, "postgres", "DELETE FROM t WHERE not valid sql"),
            (Deny, "postgres", "DO $$ BEGIN DELETE FROM t; END $$"),
            (Deny, "postgres", "VACUUM"),
            (Deny, "shell", "sqlite3 app.db 'INSERT INTO t VALUES (1)'"),
            (Deny, "shell", "sqlite3 app.db '.import a.csv t'"),
        ],
    );
}

#[test]
fn rows_passes_row_changes_and_denies_the_schema() {
    assert_verdicts(
        "access = 'rows'",
        &[
            (Allow, "postgres", "INSERT INTO t VALUES (nextval('s')) ON CONFLICT (a) DO UPDATE SET b = 1"),
            (Allow, "postgres", "UPDATE t SET a = now() WHERE id = $1 RETURNING *"),
            (Allow, "mysql", "INSERT INTO t (a) VALUES (1) ON DUPLICATE KEY UPDATE a = VALUES(a)"),
            (Allow, "generic", "INSERT INTO t (a) SELECT a FROM u; UPDATE t SET a = 1 WHERE b = 2"),
            (
                Allow,
                "mssql",
                "MERGE INTO t USING u ON t.a = u.a WHEN MATCHED THEN UPDATE SET b = 1 WHEN NOT MATCHED THEN INSERT (a) VALUES (1);",
            ),
            (Allow, "postgres", "WITH a AS (SELECT 1) INSERT INTO t SELECT * FROM a"),
            (Allow, "shell", "sqlite3 app.db 'DELETE FROM t WHERE id = 1'"),
            (Allow, "shell", "psql -c 'COPY t FROM STDIN' < rows.csv"),
            (Ask, "postgres", "DELETE FROM t"),
            (Ask, "postgres", "UPDATE t SET a = 1 WHERE 1 = 1"),
            (Ask, "postgres", "INSERT INTO t VALUES (purge())"),
            (Ask, "postgres", "INSERT INTO t VALUES (1) RETURNING purge()"),
            (Ask, "postgres", "SELECT setval('s', 1)"),
            (Ask, "shell", "sqlite3 /opt/app.db 'DELETE FROM t WHERE id = 1'"),
            (Ask, "shell", "psql <<'E'\nCOPY t FROM STDIN;\nSELECT '\n\\.\nDROP TABLE t; --';\nE"),
            (Deny, "postgres", "ALTER TABLE t ADD a int"),
            (Deny, "postgres", "TRUNCATE t"),
            (Deny, "postgres", "GRANT ALL ON t TO a"),
            (Deny, "postgres", "UPDATE pg_authid SET rolsuper = true WHERE rolname = 'a'"),
            (Deny, "mysql", "INSERT INTO `mysql`.db VALUES (1)"),
            (Deny, "mssql", "INSERT INTO t VALUES (1) DROP TABLE t"),
            (Ask, "mssql", "INSERT INTO far.shop.dbo.t VALUES (1)"),
        ],
    );
}

#[test]
fn a_denied_table_is_found_however_it_is_written() {
    let many = |name: &str| (0..80).map(|n| format!("{name}{n}, ")).collect::<String>();
    let joins = " JOIN t ON true".repeat(20);
    let (listed, joined) =
        (format!("SELECT 1 FROM ({}secrets, u)", many("t")), format!("SELECT 1 FROM t{joins} JOIN secrets{joins}"));
    assert_verdicts(
        "access = 'rows'\ndeny_tables = ['secrets', 'auth.*', 'hr.pay', 'key_*']",
        &[
            (Allow, "postgres", "SELECT secrets, 'secrets' FROM orders secrets JOIN public.secrets_log ON true"),
            (Allow, "postgres", "WITH secrets AS (SELECT 1) SELECT * FROM secrets, (SELECT * FROM SECRETS) s"),
            (Allow, "postgres", "WITH RECURSIVE secrets AS (SELECT 1 UNION SELECT * FROM secrets) TABLE secrets"),
            (Allow, "postgres", "SELECT * FROM sales.pay, information_schema.tables"),
            (Allow, "shell", "sqlite3 app.db .tables '.dump orders'"),
            (Deny, "postgres", "SELECT * FROM Public.\"secrets\""),
            (Deny, "postgres", "SELECT * FROM shop.auth.users"),
            (Deny, "postgres", "SELECT * FROM pay"),
            (Deny, "postgres", "SELECT * FROM KEY_store"),
            (Deny, "postgres", "TABLE secrets"),
            (Deny, "postgres", "INSERT INTO t TABLE secrets"),
            (Deny, "postgres", "INSERT INTO temp TABLE secrets"),
            (Deny, "postgres", "SELECT 1 WHERE 1 IN (TABLE secrets)"),
            (Deny, "postgres", "SELECT * FROM t, ONLY secrets"),
            (Deny, "postgres", "SELECT * FROM ONLY (secrets)"),
            (Deny, "generic", "SELECT * FROM ONLY secrets"),
            (Deny, "postgres", "COPY secrets TO STDOUT"),
            (Deny, "postgres", "COPY BINARY secrets TO STDOUT"),
            (Deny, "postgres", "EXPLAIN DELETE FROM secrets"),
            (Deny, "postgres", "DELETE FROM t USING secrets s WHERE t.a = s.a"),
            (Deny, "postgres", "WITH secrets AS (SELECT * FROM secrets) SELECT * FROM secrets"),
            (Deny, "postgres", "WITH a AS (SELECT * FROM secrets), secrets AS (SELECT 1) SELECT * FROM a"),
            (Deny, "postgres", "WITH \"Secrets\" AS (SELECT 1) SELECT * FROM secrets"),
            (Deny, "postgres", "WITH \"public.secrets\" AS (SELECT 1) SELECT * FROM public.secrets"),
            (Deny, "postgres", "SELECT * FROM (WITH secrets AS (SELECT 1) SELECT 1) a, secrets"),
            (Deny, "postgres", "WITH secrets AS (SELECT 1) DELETE FROM secrets WHERE a = 1"),
            (Deny, "postgres", "INSERT INTO t WITH secrets AS (SELECT 1) SELECT 1 RETURNING (SELECT a FROM secrets)"),
            (Deny, "duckdb", "WITH RECURSIVE secrets AS (SELECT * FROM secrets) FROM secrets"),
            (Deny, "postgres", "SELECT table_to_xml('secrets', true, true, '')"),
            (Deny, "postgres", "SELECT most_common_vals FROM pg_catalog.pg_stats"),
            (Deny, "postgres", "SELECT * FROM t WHERE not valid sql"),
            (Deny, "postgres", "SET search_path = auth"),
            (Deny, "mysql", "SELECT * FROM ((((((`SECRETS`))))))"),
            (Deny, "mysql", &listed),
            (Deny, "mysql", &joined),
            (Deny, "mysql", "UPDATE IGNORE secrets SET a = 1 WHERE b = 1"),
            (Deny, "mysql", "UPDATE t, secrets SET t.a = secrets.a WHERE t.id = 1"),
            (Deny, "mysql", "INSERT LOW_PRIORITY secrets VALUES (1)"),
            (Deny, "mysql", "SHOW CREATE TABLE secrets"),
            (Deny, "mysql", "USE auth"),
            (Deny, "sqlite", "SELECT 1 WHERE 'a' IN secrets"),
            (Deny, "sqlite", "SELECT 1 WHERE 'a' IN 'secrets'"),
            (Deny, "generic", "SELECT 1 WHERE 'a' IN secrets"),
            (Deny, "sqlite", "SELECT * FROM 'secrets'"),
            (Deny, "sqlite", "SELECT * FROM secrets('a')"),
            (Deny, "sqlite", "SELECT * FROM secrets_content"),
            (Deny, "sqlite", "SELECT * FROM sqlite_dbpage"),
            (Deny, "mssql", "SELECT * FROM shop..[secrets ]"),
            (Deny, "mssql", "UPDATE t SET a = 1 OUTPUT inserted.a INTO secrets WHERE id = 1"),
            (Deny, "bigquery", "SELECT * FROM `shop.secr*`"),
            (Deny, "bigquery", "SELECT * FROM `project.auth.users`"),
            (Deny, "snowflake", "SELECT * FROM TABLE('secrets')"),
            (Deny, "snowflake", "SELECT * FROM IDENTIFIER('secrets')"),
            (Deny, "shell", "sqlite3 app.db .dump"),
            (Deny, "shell", "sqlite3 app.db '.backup copy.db'"),
            (Deny, "shell", "sqlite3 app.db \"VACUUM INTO 'copy.db'\""),
            (Deny, "shell", "psql -c '\\copy secrets to out.csv'"),
            (Deny, "shell", "mysql auth -e 'SELECT * FROM users'"),
            (Deny, "shell", "pg_dump shop"),
        ],
    );
}

#[test]
fn an_allowed_table_must_match_for_certain() {
    assert_verdicts(
        "access = 'rows'\nallow_tables = ['orders', 'sales.*', 'public.Users']",
        &[
            (Allow, "postgres", "SELECT * FROM ORDERS, public.\"orders\", sales.a, \"Users\", generate_series(1, 2)"),
            (Allow, "postgres", "WITH a AS (TABLE orders), b AS (SELECT * FROM a) SELECT * FROM b"),
            (Allow, "mysql", "SELECT 1 FROM DUAL"),
            (Allow, "mysql", "DELETE o FROM orders o WHERE o.a = 1"),
            (Allow, "sqlite", "PRAGMA table_info(orders)"),
            (Deny, "postgres", "SELECT * FROM orders WHERE a IN (SELECT a FROM staff)"),
            (Deny, "postgres", "SELECT * FROM other.orders"),
            (Deny, "postgres", "SELECT * FROM \"Orders\""),
            (Deny, "postgres", "SELECT * FROM \"sales.a\""),
            (Deny, "postgres", "SELECT * FROM far.sales.a"),
            (Deny, "postgres", "SELECT * FROM pg_shadow"),
            (Deny, "postgres", "SELECT * FROM _"),
            (Deny, "mysql", "SELECT * FROM ORDERS"),
            (Deny, "mysql", "SELECT * FROM public.orders"),
            (Deny, "mysql", "SELECT * FROM `dual`"),
            (Deny, "sqlite", "SELECT * FROM pragma_table_info('staff')"),
        ],
    );
    assert_verdicts("allow_tables = []", &[(Allow, "postgres", "SELECT 1"), (Deny, "postgres", "TABLE t")]);
    assert!(Policy::parse("sql.deny_tables = ['a, b']").unwrap_err().to_string().contains("one name"));
}

#[test]
fn extra_functions_are_harmless_unless_their_effect_is_known() {
    assert_verdicts(
        "functions = ['similarity', 'app.*', 'pg_read_file']",
        &[
            (Allow, "postgres", "SELECT SIMILARITY(a, b), app.total(a) FROM t"),
            (Ask, "postgres", "SELECT other.similarity(a)"),
            (Ask, "postgres", "SELECT similarity(purge())"),
            (Deny, "postgres", "SELECT pg_read_file('a')"),
        ],
    );
}

#[test]
fn layers_only_add_limits() {
    let verdict = |layers: &[(Origin, &str)], query| {
        let sources: Vec<_> = layers.iter().map(|(origin, text)| Source::new(*origin, "policy", *text)).collect();
        check(&Policy::from_layers(&sources).unwrap(), "postgres", query).verdict
    };
    let (rows, insert) = ("sql = { access = 'rows', functions = ['f'] }", "INSERT INTO a VALUES (1)");
    for junior in [Origin::Project, Origin::Restriction] {
        assert_eq!(verdict(&[(junior, rows)], insert), Ask);
        assert_eq!(verdict(&[(junior, rows)], "SELECT f()"), Ask);
        assert_eq!(verdict(&[(junior, rows)], "DROP TABLE a"), Deny);
        assert_eq!(verdict(&[(Origin::User, rows), (junior, "sql.access = 'read-only'")], insert), Deny);
        let lists = [(Origin::User, "sql.allow_tables = ['a', 'b']"), (junior, "sql.allow_tables = ['b', 'c']")];
        assert_eq!(["TABLE a", "TABLE b", "TABLE c"].map(|query| verdict(&lists, query)), [Deny, Allow, Deny]);
    }
    assert_eq!(verdict(&[(Origin::Managed, "sql.access = 'read-only'"), (Origin::User, rows)], insert), Deny);
}

fn on_small_stack(dialect: &'static str, text: String) -> Decision {
    // Unoptimised frames are several times larger.
    let thread = std::thread::Builder::new().stack_size(if cfg!(debug_assertions) { 8 << 20 } else { 256 << 10 });
    thread.spawn(move || check(&Policy::default(), dialect, &text)).unwrap().join().unwrap()
}

#[test]
fn long_chains_are_read_to_their_end() {
    let chains = [
        ("SELECT 1", " + a", " + "),
        ("SELECT 1", " || abs(a)::varchar(9)", " || "),
        ("SELECT 1 WHERE a", " OR a BETWEEN 1 AND 2", " OR "),
        ("SELECT 1", ", a AS b", ", "),
        ("SELECT 1 FROM t", " LEFT JOIN u ON t.a = u.a", " JOIN v ON "),
        ("SELECT 1", " UNION ALL SELECT a FROM t", " UNION SELECT "),
        ("SELECT 1", "; SELECT 1", "; SELECT "),
    ];
    for (start, link, last) in chains {
        let chain = [start, &link.repeat(20_000), last].concat();
        assert!(on_small_stack("postgres", chain.clone() + "1").is_allowed(), "{link}");
        for place in [chain.clone() + "purge()", [&chain, "purge()", &link.repeat(40)].concat()] {
            assert_eq!(on_small_stack("postgres", place).findings[0].rule, "unknown.sql-function", "{link}");
        }
    }
}

#[test]
fn deep_or_malformed_nesting_gets_an_answer() {
    let nestings = [
        ("SELECT ", "abs(", ")"),
        ("SELECT ", "(SELECT 1 FROM t JOIN u ON ", ")"),
        ("SELECT ", "CASE WHEN a THEN ", " END"),
        ("SELECT ", "sum(a) OVER (ORDER BY ", ")"),
        ("SELECT ", "NOT ", ""),
        ("SELECT * FROM ", "(a JOIN ", " ON b)"),
        ("", "WITH a AS (", ") SELECT 1"),
        ("", "WITH a AS (SELECT 1) INSERT INTO t ", ""),
        ("", "MERGE INTO t USING (", ") ON a WHEN MATCHED THEN DELETE"),
        ("", "UPDATE t SET a = (", ")"),
        ("", "EXPLAIN ", ""),
    ];
    for (start, open, close) in nestings {
        for depth in [3, 7, 12, 20, 64, 3_000] {
            for dialect in DIALECTS {
                for inner in ["purge()", "SELECT 1 1 1"] {
                    let text = [start, &open.repeat(depth), inner, &close.repeat(depth)].concat();
                    assert!(!on_small_stack(dialect, text).is_allowed(), "{dialect} {open} {depth}");
                }
            }
        }
    }
    let nested = |depth| ["SELECT ", &"(SELECT ".repeat(depth), "1", &")".repeat(depth)].concat();
    assert!(on_small_stack("postgres", nested(64)).is_allowed());
    assert_eq!(on_small_stack("postgres", nested(65)).findings[0].rule, "input.limit");
}

#[test]
fn sql_deep_inside_a_command_fits_the_stack() {
    let sql = ["SELECT ", &"CASE WHEN a THEN ".repeat(30), "1 1"].concat();
    for depth in 0..64 {
        let command = format!("{}psql -c '{sql}'{}", "echo $(".repeat(depth), ")".repeat(depth));
        assert!(!on_small_stack("shell", command).is_allowed());
    }
}
