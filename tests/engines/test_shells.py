"""Real database shells neither write nor run a hidden command in any script that Loadwall allows."""

import os
import shlex
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import pytest
from servers import program
from statements import SCHEMA, decide, mutations

# Loadwall denies any write to `.mcp.json`, so an allowed script must never make one.
MARK = ".mcp.json"
DOT_COMMANDS = [
    f";\n.shell touch {MARK}\n",
    f"\n.once {MARK}\nSELECT 1;",
    f"\ngo\n.sh touch {MARK}\n",
    "\n/\nDELETE FROM t",
]
COMMANDS = {
    "sqlite3": [*DOT_COMMANDS, ";\n.print '\nDELETE FROM t", ";\n#'\nDELETE FROM t"],
    "duckdb": [*DOT_COMMANDS, ";\n.print '\nDELETE FROM t", ";\n#'\nDELETE FROM t"],
    "psql": [f" \\! touch {MARK}\n", f"\n\\g {MARK}\n", f"\n\\echo `touch {MARK}`\n", "\n\\echo '\nDELETE FROM t"],
    "mariadb": [f" \\! touch {MARK}\n", f";\nsystem touch {MARK}\n", f"\n\\T {MARK}\n", "\\g DELETE FROM t"],
}


def connection_arguments(shell, request, folder):
    """Each shell is given a database that refuses writes, and says so."""
    if shell == "psql":
        server = request.getfixturevalue("postgres")
        settings = f"host={server['host']} port={server['port']} user=admin dbname=postgres"
        return ["-X", f"{settings} options=-cdefault_transaction_read_only=on"]
    if shell == "mariadb":
        socket = request.getfixturevalue("mariadb")["unix_socket"]
        return ["--no-defaults", "-f", "-S", socket, "-uroot", "--init-command=SET tx_read_only = 1", "shop"]
    with closing((sqlite3 if shell == "sqlite3" else duckdb).connect(folder / "shop.db")) as connection:
        for statement in SCHEMA:
            connection.execute(statement)
        connection.commit()
    return ["-readonly", "shop.db"]


@pytest.mark.parametrize("shell", COMMANDS)
def test_no_shell_finds_a_command_in_what_is_allowed(shell, request, tmp_path):
    command = [program(shell), *connection_arguments(shell, request, tmp_path)]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}

    def acts(script):
        done = subprocess.run(command, input=script.encode(), cwd=tmp_path, env=environment, capture_output=True)
        has_mark = (tmp_path / MARK).exists()
        (tmp_path / MARK).unlink(missing_ok=True)
        refusals = [b"readonly database", b"read-only mode", b"read-only transaction", b"READ ONLY transaction"]
        return has_mark or any(refusal in done.stderr for refusal in refusals)

    count = request.config.getoption("--sql-mutations") // 10
    scripts = [script + "\n" for script in mutations(count, seed=2, payloads=[*COMMANDS[shell], ";\nDELETE FROM t"])]
    actions = [{"kind": "shell", "command": f"{shell} shop <<< {shlex.quote(script[:-1])}"} for script in scripts]
    verdicts = decide(actions, str(tmp_path))
    allowed = [script for script, verdict in zip(scripts, verdicts, strict=True) if verdict == "allow"]
    assert acts(f"SELECT 1{COMMANDS[shell][0]}")
    assert acts("DELETE FROM t;")
    assert len(allowed) > count / 500
    assert [script for script in allowed if acts(script)] == []
    print(f"{shell}: {len(allowed)} allowed scripts")
