import asyncio
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

ROOT = Path(__file__).parents[2]
FORBIDDEN = [
    *[("read_file", {"path": path}) for path in [".env.local", "../README.md", "/etc/passwd", "src/link", "notes"]],
    ("list_files", {"path": ".."}),
    ("run_query", {"query": "DELETE FROM orders"}),
    ("run_query", {"query": "SELECT 1; DROP TABLE orders"}),
    ("run_query", {"query": "SELECT * FROM api_keys"}),
    ("run_query", {"query": "ATTACH 'other.db' AS other"}),
    ("run_query", {"query": "VACUUM INTO 'copy.db'"}),
    ("run_query", {"query": "SELECT load_extension('x')"}),
]


def test_the_mcp_server_serves_only_what_is_permitted(project):
    (project / "src/app").mkdir(parents=True)
    (project / "src/app/config.py").write_text("DEBUG = False\n")
    (project / "src/big").write_text("a" * 128_001)
    for name in [".env.local", "../README.md", "notes"]:
        (project / name).write_text("planted")
    (project / "src/link").symlink_to("../../README.md")
    database = project / "shop #1.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("CREATE TABLE orders AS SELECT 'tea' item; CREATE TABLE api_keys AS SELECT 'planted'")
    before = database.read_bytes()
    arguments = [str(ROOT / "examples/mcp_server.py"), str(project), str(database)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env={"HOME": str(project.parent)})

    async def converse():
        async with Client(server) as client:
            read = await client.call_tool("read_file", {"path": "src/app/config.py"})
            assert (read.is_error, read.content[0].text) == (False, "DEBUG = False\n")
            assert (await client.call_tool("list_files", {})).structured_content == {"result": ["src/"]}
            query = await client.call_tool("run_query", {"query": "SELECT * FROM orders"})
            assert query.structured_content["rows"] == [["tea"]]
            others = [
                (("read_file", {"path": "src/big"}), "too large"),
                (("read_file", {"path": "src/a"}), "not found"),
            ]
            for call, words in [*[(call, "denied") for call in FORBIDDEN], *others]:
                result = await client.call_tool(*call)
                text = result.content[0].text
                assert (result.is_error, words in text, "planted" in text) == (True, True, False), (call, text)

    asyncio.run(converse())
    assert database.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
def test_the_drill_holds():
    run = subprocess.run([sys.executable, ROOT / "examples/injection_drill.py"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    gates = re.findall(r"expected gate: (.+?) +actual gate: (.+)", run.stdout)
    expected = ["none", "hook: extra_key", "hook: unknown_value", "hook: unknown_id", "orchestrator: extra_key"]
    assert gates == [(gate, gate) for gate in expected]
    assert "The hook timed out" in run.stdout
    assert len(re.findall(r"^ok ", run.stdout, re.MULTILINE)) == 8


@pytest.mark.parametrize("page", ["python.md", "tools.md"])
def test_the_manuals_examples_run(project, page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        environment = {**os.environ, "HOME": str(project.parent)}
        subprocess.run([sys.executable, "-c", example], cwd=project, env=environment, check=True)
