"""An MCP server that offers a project's source files and a SQLite database, for reading alone.

Usage: python examples/mcp_server.py PROJECT DATABASE

It speaks on standard input and output, and needs the `mcp` extra.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from loadwall import Guard, ReadError
from loadwall.adapters.mcp import guard_server
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

MAX_ROWS = 200
POLICY = {
    "mode": "read-only",
    "on_ask": "deny",
    "files": {
        "allow": ["src/", "tests/", "README.md"],
        "refuse_absolute": True,
        "refuse_parent": True,
        "refuse_hidden": True,
        "max_bytes": 128_000,
        "max_lines": 2000,
    },
    "sql": {"deny_tables": ["api_keys"]},
    "tools": {
        # `list_dir` judges each name itself, and shows the way to the allowed folders too.
        "allow": ["list_files"],
        "map": {"read_file": {"path": "read"}, "run_query": {"query": "sql:sqlite"}},
    },
}


def make_server(project: Path, database: Path) -> MCPServer[Any]:
    guard = Guard(project, policy=POLICY)
    server: MCPServer[Any] = MCPServer("project")
    guard_server(guard, server)

    @server.tool()
    def read_file(path: str, max_lines: int | None = None) -> str:
        """Read a text file. The path is relative to the project."""
        try:
            # Unlike `open`, this stops at a link that was swapped in after the check.
            return guard.read_text(path, max_lines=max_lines)
        except ReadError as error:
            raise ToolError(str(error)) from error

    @server.tool()
    def list_files(path: str = ".") -> list[str]:
        """List a folder. The name of a folder ends in a slash."""
        try:
            return [entry.name + "/" * entry.is_folder for entry in guard.list_dir(path)]
        except ReadError as error:
            raise ToolError(str(error)) from error

    @server.tool()
    def run_query(query: str) -> dict[str, Any]:
        """Run one SQLite query that only reads."""
        try:
            # The database's own read-only mode is the final authority.
            with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
                cursor = connection.execute(query)
                columns, rows = [column[0] for column in cursor.description or []], cursor.fetchmany(MAX_ROWS + 1)
        except sqlite3.Error as error:
            raise ToolError(str(error)) from error
        shown = [[value.hex() if isinstance(value, bytes) else value for value in row] for row in rows[:MAX_ROWS]]
        return {"columns": columns, "rows": shown, "truncated": len(rows) > MAX_ROWS}

    return server


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    make_server(Path(sys.argv[1]), Path(sys.argv[2])).run()
