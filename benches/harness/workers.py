"""Builds the programs that do the timing, all under target/bench.

A worker reads {"warm_up": [ROW, ...], "rows": [ROW, ...]} on standard input, with each ROW a workload.Row. It checks
the first list, then times one check of each row in the second, and prints [[nanoseconds, allowed], ...] for those.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

HARNESS = Path(__file__).resolve().parent
BENCHES = HARNESS.parent
ROOT = BENCHES.parent
BUILD = ROOT / "target/bench"
VENV = BUILD / "venv"
NODE = BUILD / "node"

Worker = list[str | Path]


def run(*command: str | Path) -> None:
    environment = os.environ | {"CARGO_TARGET_DIR": str(BUILD)}
    subprocess.run(command, cwd=ROOT, env=environment, stdout=sys.stderr, check=True)


@cache
def rust_program(side: str) -> Path:
    run("cargo", "build", "--release", "--manifest-path", BENCHES / "Cargo.toml", "--features", side)
    return BUILD / f"release/time-{side}"


def rust(side: str, *arguments: str) -> Worker:
    return [rust_program(side), *arguments]


def python_with(*requirements: str | Path) -> Path:
    if not VENV.exists():
        run(sys.executable, "-m", "venv", VENV)
    run(VENV / "bin/python", "-m", "pip", "install", "--quiet", *requirements)
    return VENV / "bin/python"


@cache
def python_loadwall() -> Worker:
    return [python_with("--force-reinstall", ROOT / "bindings-python"), HARNESS / "time_python.py", "loadwall"]


def python_peer(name: str) -> Worker:
    return [python_with("-r", BENCHES / "requirements.txt"), HARNESS / "time_python.py", name]


@cache
def node_loadwall() -> Worker:
    source, package = ROOT / "bindings-node", NODE / "loadwall"
    package.mkdir(parents=True, exist_ok=True)
    for pattern in ["package.json", *json.loads((source / "package.json").read_bytes())["files"]]:
        for file in source.glob(pattern):
            copy = package / file.relative_to(source)
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(file, copy)
    run("node", source / "build.mjs", "release", package)
    return ["node", HARNESS / "time_node.mjs", "loadwall", NODE]


def node_peer() -> Worker:
    NODE.mkdir(parents=True, exist_ok=True)
    shutil.copy(BENCHES / "package.json", NODE)
    run("npm", "install", "--prefix", NODE, "--ignore-scripts", "--no-package-lock", "--silent")
    return ["node", HARNESS / "time_node.mjs", "cc-safety-net", NODE]


def hook(*program: str | Path) -> Worker:
    return [sys.executable, HARNESS / "time_python.py", "hook", *program]


@cache
def loadwall_program() -> Path:
    run("cargo", "build", "--release", "--package", "loadwall-cli")
    return BUILD / "release/loadwall"


def toolgate_program() -> Path:
    run("cargo", "install", "--quiet", "--root", BUILD / "peers", "cc-toolgate", "--version", "0.6.3")
    return BUILD / "peers/bin/cc-toolgate"
