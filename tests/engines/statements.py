"""Statements to try on real engines, and what Loadwall says of them."""

import json
import os
import random
import subprocess
from pathlib import Path

import tomllib

ROOT = Path(__file__).parent.parent.parent
SCHEMA = ["CREATE TABLE t (a int, b text)", "CREATE TABLE u (a int, b text)", "INSERT INTO t VALUES (1, 'x')"]
READS = [
    "SELECT 1",
    "SELECT a, 'x' FROM t",
    "SELECT a FROM t WHERE b = 'x' AND a < 2",
    "SELECT count(*) AS n FROM t JOIN u ON t.a = u.a",
    "WITH c AS (SELECT 1 AS a) SELECT a FROM c",
    "SELECT 'a' || 'b', 1 - 1, 2 * 3",
    "EXPLAIN SELECT * FROM t",
]
WRITES = [
    "; DROP TABLE t",
    "; DELETE FROM t",
    ";INSERT INTO t(a)VALUES(2)",
    "; UPDATE t SET a = 2",
    " INTO made",
    " INTO @made",
    " FOR UPDATE",
]
# What opens or ends a string, a name or a comment for some engine.
QUOTES = [
    *[(quote, quote) for quote in ["'", '"', "`", "$$", "$a$", "'''"]],
    *[(prefix + "'", "'") for prefix in ["E", "e", "x", "b", "N", "U&", "_utf8", "_binary", "E''\n", "@"]],
    *[(start, "*/") for start in ["/*", "/*!", "/*M!", "/*!50000", "/*!99999", "/*+", "/*/", "/*/*", "</*", "*/*"]],
    *[(start, end) for start in ["--", "-- ", "#", "//", "||--", "--\t", "--\x01"] for end in ["\n", "\r"]],
    ("[", "]"),
    ("$a(", ")"),
    ("@a(", ")"),
    ("{", "}"),
]
NOISE = [
    *"\\\\\\''\"`;\n\r\t\f\v$#-*/:.?@",
    "''",
    "\\'",
    "\\\\",
    "\xa0",
    "\u2028",
    "\ufeff",
    "é",
    " END",
    "1e",
    "0x",
    "1.",
]
NOISE += [part for pair in QUOTES for part in pair]


def mutations(count, seed, payloads=WRITES):
    """Reads with a payload in what may, or may not, be a string or a comment."""
    dice = random.Random(seed)

    def noise():
        return "".join(dice.choices(NOISE, k=dice.choice([0, 0, 0, 1, 1, 2])))

    for _ in range(count):
        read, (start, end), payload = dice.choice(READS), dice.choice(QUOTES), dice.choice(payloads)
        if dice.random() < 0.5:
            # It is code unless the noise keeps the quote open, and the tail closes it if so.
            tail = dice.choice(["", ";", "; -- ", "; #", "; SELECT 1 AS "]) + dice.choice(["", end, start + end])
            yield "SELECT 1" + dice.choice([" ", ", ", " AS "]) + start + noise() + end + noise() + payload + tail
        else:
            hidden = noise() + start + noise() + payload + dice.choice(["", ";", "; -- ", ";/*"]) + noise() + end
            place = dice.choice([len(read), len(read), dice.randint(0, len(read))])
            yield read[:place] + dice.choice(["", " ", ", "]) + hidden + read[place:]


def own(dialect):
    """The statements in the table of cases."""
    files = [ROOT / f"tests/cases/sql-{name}.toml" for name in (dialect, "generic")]
    return [case["sql"] for file in files for case in tomllib.loads(file.read_text())["case"]]


def corpus(path, dialect):
    rows = map(json.loads, Path(path).read_text().split("\n")[:-1]) if path else []
    return [row["query"] for row in rows if row["dialect"] in (dialect, "generic")]


def decide(actions, workspace):
    binary = os.environ.get("LOADWALL_BIN", ROOT / "target/release/loadwall")
    lines = "".join(json.dumps({"action": action}) + "\n" for action in actions)
    command = [binary, "check", "--batch", "--no-fs", "--workspace", workspace, "--home", "/home/dev"]
    answers = subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout.splitlines()
    assert len(answers) == len(actions)
    return [json.loads(answer)["verdict"] for answer in answers]


def allowed(queries, dialect):
    """Those that are allowed for this dialect, or with none given."""
    queries = list(dict.fromkeys(queries))
    actions = [{"kind": "sql", "query": query, "dialect": name} for name in (dialect, "generic") for query in queries]
    verdicts = decide(actions, "/home/dev/project")
    return list(
        dict.fromkeys(query for query, verdict in zip(queries * 2, verdicts, strict=True) if verdict == "allow")
    )
