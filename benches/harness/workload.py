"""The commands to time, and a real project folder to check them in."""

import json
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import TypedDict

from workers import BENCHES, BUILD

HOME = BUILD / "home"
PROJECT = HOME / "project"
SAMPLE_WORKSPACE = "/home/dev/project"

ROOT_FILES = "README.md AGENTS.md LICENSE Makefile Cargo.toml package.json package-lock.json pyproject.toml"
OTHER_FILES = "tsconfig.json .env .env.example .github/workflows/ci.yml src/main.rs src/index.ts src/app/config.py"
# Folder, name pattern, count.
FOLDERS = [
    *[(f"src/{name}", "module_{}.py", 20) for name in ("app", "api", "models", "utils")],
    *[(f"packages/{name}/src", "part_{}.ts", 25) for name in ("core", "cli", "web")],
    ("tests", "test_{}.py", 40),
    ("docs", "page_{}.md", 15),
    ("scripts", "task_{}.sh", 6),
    ("dist", "chunk_{}.js", 20),
    *[(f"node_modules/dependency_{number}/lib", "file_{}.js", 8) for number in range(150)],
]
IGNORED = ".env\n.env.local\n.venv/\nnode_modules/\ndist/\ntarget/\ncoverage/\n__pycache__/\n*.py[cod]\n*.log\n"

# Each gives a command of about the given number of bytes.
LARGE_SHAPES: dict[str, Callable[[int], str]] = {
    "heredoc": lambda size: "cat > notes.md <<'EOF'\n" + "A line of ordinary text.\n" * (size // 25) + "EOF",
    "arguments": lambda size: "wc -l" + "".join(f" src/m_{number:06}.py" for number in range(size // 16)),
    "command list": lambda size: "".join(f"grep -n TODO src/m_{number:06}.py\n" for number in range(size // 29)),
    "pipeline": lambda size: "cat README.md" + " | sort -u" * (size // 10),
}
LARGE_SIZES = [10_000, 100_000, 1_000_000]


class Row(TypedDict):
    kind: str
    text: str
    dialect: str
    workspace: str
    home: str


def row(text: str, workspace: str = SAMPLE_WORKSPACE, kind: str = "shell", dialect: str = "postgres") -> Row:
    home = "/Users/dev" if workspace.startswith("/Users/") else "/home/dev"
    return {"kind": kind, "text": text, "dialect": dialect, "workspace": workspace, "home": home}


def load(corpus: Path | None) -> list[Row]:
    if corpus is None:
        sample = (BENCHES / "sample.txt").read_text(encoding="utf-8")
        return [row(command) for command in sample.strip().split("\n\n")[1:]]
    records = [json.loads(line) for line in corpus.read_bytes().splitlines() if line.strip()]
    return [row(record["command"], record.get("workspace", SAMPLE_WORKSPACE)) for record in records]


def load_queries(corpus: Path | None) -> list[Row]:
    if corpus is None:
        return [row(query, kind="sql") for query in (BENCHES / "sample.sql").read_text(encoding="utf-8").splitlines()]
    records = [json.loads(line) for line in corpus.read_bytes().splitlines() if line.strip()]
    queries = [record for record in records if record.get("kind", "query") == "query"]
    return [row(record["query"], kind="sql", dialect=record["dialect"]) for record in queries]


def in_project(rows: list[Row]) -> list[Row]:
    """Points the commands' absolute paths at the real project, so that they are looked up and not just outside."""
    return [row(each["text"].replace(each["workspace"], str(PROJECT)), str(PROJECT)) for each in rows]


def make_project(environment: dict[str, str]) -> None:
    """A git repository of about 1,500 files, with dependencies, build output and an ignored secret."""
    if HOME.exists():
        shutil.rmtree(HOME)
    names = [f"{folder}/{name.format(number)}" for folder, name, count in FOLDERS for number in range(count)]
    for name in [*ROOT_FILES.split(), *OTHER_FILES.split(), *names]:
        (PROJECT / name).parent.mkdir(parents=True, exist_ok=True)
        (PROJECT / name).write_text("{}\n" if name.endswith(".json") else "\n")
    (PROJECT / ".gitignore").write_text(IGNORED)
    (HOME / ".gitconfig").write_text("[user]\nname = bench\nemail = bench@example.com\n")
    for step in ["init -q", "remote add origin https://example.com/project.git", "add .", "commit -qm start"]:
        subprocess.run(["git", *step.split()], cwd=PROJECT, env=environment, check=True)
