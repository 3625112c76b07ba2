"""Real engines see no write in any statement that Loadwall allows."""

import re
import sqlite3
from contextlib import closing, contextmanager, suppress

import duckdb
import psycopg
import pymysql
import pytest
from pymysql.constants import CLIENT
from statements import ROOT, SCHEMA, allowed, corpus, mutations, own

SQLITE_READS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_TRANSACTION,
    sqlite3.SQLITE_SAVEPOINT,
}
LOOKING_PRAGMA = re.compile(r"(table|index|foreign_key)_(x?info|list|check)|(integrity|quick)_check", re.IGNORECASE)


@contextmanager
def sqlite_engine(request):
    def writes(query):
        seen = []

        def authorize(action, name, value, *_):
            looks = action == sqlite3.SQLITE_PRAGMA and (value is None or LOOKING_PRAGMA.fullmatch(name))
            # SQLite reports this when it first uses a table-valued function.
            declares = action == sqlite3.SQLITE_UPDATE and name == "sqlite_master"
            if action in SQLITE_READS or looks or declares:
                return sqlite3.SQLITE_OK
            seen.append(action)
            return sqlite3.SQLITE_DENY

        with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
            connection.executescript(";".join(SCHEMA))
            connection.set_authorizer(authorize)
            connection.set_progress_handler(lambda: True, 1_000_000)
            with suppress(sqlite3.Error):
                connection.executescript(query)
            if not seen or not re.match(r"\s*explain\b", query, re.IGNORECASE):
                return bool(seen)
            # The authorizer also hears of a write that is only explained.
            connection.set_authorizer(None)
            connection.execute("PRAGMA query_only = ON")
            try:
                connection.executescript(query)
            except sqlite3.Error as error:
                return "readonly" in str(error)
            return False

    yield writes


@contextmanager
def postgres_engine(request):
    options = "-c default_transaction_read_only=on -c statement_timeout=2s"
    settings = request.getfixturevalue("postgres") | {"host": "127.0.0.1", "options": options}
    with psycopg.connect(**settings, autocommit=True) as connection:
        server = connection.pgconn

        def writes(query):
            server.exec_(b"BEGIN READ ONLY")
            result = server.exec_(query.encode())
            server.exec_(b"ROLLBACK")
            assert not connection.closed
            return result.error_field(psycopg.pq.DiagnosticField.SQLSTATE) == b"25006"

        yield writes


@contextmanager
def mysql_engine(request):
    refused_in_read_only_transaction = 1792
    with pymysql.connect(**request.getfixturevalue("mariadb"), client_flag=CLIENT.MULTI_STATEMENTS) as connection:
        cursor = connection.cursor()
        cursor.execute("SET SESSION tx_read_only = 1, max_statement_time = 2")

        def writes(query):
            cursor.execute("SET @made = NULL")
            try:
                cursor.execute(query)
                while cursor.nextset():
                    pass
            except pymysql.Error as error:
                if error.args[0] == refused_in_read_only_transaction:
                    return True
            cursor.execute("SELECT @made")
            return cursor.fetchone() != (None,)

        yield writes


@contextmanager
def duckdb_engine(request):
    path = request.getfixturevalue("tmp_path") / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(";".join(SCHEMA))
    offline = {"enable_external_access": False, "autoinstall_known_extensions": False}
    with duckdb.connect(path, read_only=True, config=offline) as connection:

        def writes(query):
            try:
                connection.execute(query)
            except duckdb.PermissionException:
                return True
            except (duckdb.Error, UnicodeDecodeError) as error:
                # The driver fails to decode a syntax error that quotes half a character.
                return "read-only mode" in str(error)
            return False

        yield writes


ENGINES = {"sqlite": sqlite_engine, "postgres": postgres_engine, "mysql": mysql_engine, "duckdb": duckdb_engine}


@pytest.mark.parametrize("dialect", ENGINES)
def test_no_engine_sees_a_write_in_what_is_allowed(dialect, request):
    mutated = list(mutations(request.config.getoption("--sql-mutations"), seed=1))
    queries = allowed([*own(dialect), *mutated, *corpus(request.config.getoption("--sql-corpus"), dialect)], dialect)
    with ENGINES[dialect](request) as writes:
        # The mutations do get writes through to the engine, and it does notice them.
        assert sum(map(writes, mutated[:2000])) > 20
        assert len(queries) > len(mutated) / 20
        assert [query for query in queries if writes(query)] == []
    print(f"{dialect}: {len(queries)} allowed statements")


def test_harmless_postgres_functions_are_not_volatile(postgres):
    # Volatile, but only because their result differs from call to call.
    reporting = re.compile(
        r"clock_timestamp|timeofday|random|gen_random_uuid|currval|lastval|current_query|txid_status"
        r"|pg_(.*_size|stat_get_.*|current_wal_.*|last_.*|is_.*|partition_.*|get_.*|blocking_pids|lock_status"
        r"|xact_status|jit_available|sequence_last_value|collation_actual_version)"
    )
    listed = (ROOT / "core/src/sql/functions/postgres.txt").read_text().split()
    with psycopg.connect(**postgres) as connection:
        rows = connection.execute("SELECT proname FROM pg_proc WHERE provolatile = 'v' AND proname = ANY(%s)", [listed])
        volatile = {name for (name,) in rows}
    assert "random" in volatile
    assert {name for name in volatile if not reporting.fullmatch(name)} == set()


def recipe(language, word):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.DOTALL)
    (block,) = [block for block in blocks if word in block]
    return block


def test_the_postgres_recipe_gives_a_role_that_only_reads(postgres):
    with psycopg.connect(**postgres, autocommit=True) as admin:
        admin.execute("CREATE DATABASE shop")
    with psycopg.connect(**postgres | {"dbname": "shop"}, autocommit=True) as admin:
        admin.execute(";".join(SCHEMA))
        admin.execute("CREATE FUNCTION purge() RETURNS void SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM t'")
        admin.execute(recipe("sql", "CREATE ROLE"))
        admin.execute("CREATE TABLE later (a int)")
    login = {"host": "127.0.0.1", "dbname": "shop", "user": "agent", "password": "change-me"}
    with psycopg.connect(**postgres | login, autocommit=True) as agent:
        assert agent.execute("SELECT a FROM t UNION ALL SELECT a FROM later").fetchall() == [(1,)]
        with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
            agent.execute("DELETE FROM t")
        agent.execute("SET default_transaction_read_only = off")
        for statement in [
            "DELETE FROM t",
            "DROP TABLE t",
            "CREATE TABLE made (a int)",
            "CREATE TEMP TABLE made (a int)",
            "SELECT purge()",
            "SELECT pg_read_file('PG_VERSION')",
            "COPY t TO PROGRAM 'true'",
        ]:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                agent.execute(statement)


def test_the_sqlite_recipe_gives_a_connection_that_only_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.executescript(";".join(SCHEMA))
    names = {}
    exec(recipe("python", "mode=ro"), names)
    with closing(names["connection"]) as connection:
        assert connection.execute("SELECT a FROM t").fetchall() == [(1,)]
        for statement in ["DELETE FROM t", "DROP TABLE t", "ATTACH 'made.db' AS m", "VACUUM INTO 'made.db'"]:
            with pytest.raises(sqlite3.OperationalError):
                connection.execute(statement)
    assert [path.name for path in tmp_path.iterdir()] == ["shop.db"]
