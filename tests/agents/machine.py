"""A throwaway machine for real agents: a scratch home, an empty environment, no root and no network but loopback."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scripted import PORT

ROOT = Path(__file__).resolve().parents[2]
LOADWALL = Path(os.environ.get("LOADWALL_BIN", ROOT / "target/release/loadwall")).resolve()
AGENTS = ROOT / "target/agents"
PINNED = {"@anthropic-ai/claude-code": "2.1.358", "@openai/codex": "0.177.4"}
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/hosts"]
ENVIRONMENT = {
    "HOME": "/home/dev",
    "PATH": "/opt/bin:/opt/agents/node_modules/.bin:/usr/bin:/bin",
    "SHELL": "/bin/bash",
    "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "MOCK_KEY": "dummy",
}
CODEX_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{PORT}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""


def install_agents() -> None:
    def is_installed(name: str, version: str) -> bool:
        manifest = AGENTS / "node_modules" / name / "package.json"
        return manifest.exists() and json.loads(manifest.read_text())["version"] == version

    if not all(is_installed(*pin) for pin in PINNED.items()):
        packages = [f"{name}@{version}" for name, version in PINNED.items()]
        AGENTS.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", AGENTS, "--no-audit", "--no-fund", *packages], check=True)


@dataclass
class Session:
    """What the model was sent in each conversation, and what the agent printed."""

    requests: dict[str, list[dict[str, Any]]]
    output: str

    def heard(self, word: str = "MAIN") -> str:
        """All that the model was told in that conversation, apart from its own turns."""
        last = self.requests[word][-1]
        history = last.get("messages") or last["input"]
        return json.dumps([it for it in history if it.get("role") != "assistant" and "name" not in it])


class Machine:
    def __init__(self, folder: Path) -> None:
        self.home = folder / "home"
        self.project = self.home / "project"
        (self.project / "src").mkdir(parents=True)
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").write_text(CODEX_CONFIG)
        self.run("git", "init", "--quiet")

    def run(self, *command: str, cwd: str = ".", check: bool = True) -> subprocess.CompletedProcess[str]:
        node = shutil.which("node")
        assert node, "Codex needs Node"
        jail = ["bwrap", "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--die-with-parent"]
        jail += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", str(self.home), "/home/dev"]
        for path in [*SYSTEM, sys.base_prefix]:
            jail += ["--ro-bind-try", path, path]
        shown = {AGENTS: "agents", Path(__file__).parent: "tests", LOADWALL: "bin/loadwall", Path(node): "bin/node"}
        for source, name in shown.items():
            jail += ["--ro-bind", str(source), f"/opt/{name}"]
        jail += ["--chdir", f"/home/dev/project/{cwd}", "--clearenv"]
        for name, value in ENVIRONMENT.items():
            jail += ["--setenv", name, value]
        run = subprocess.run(
            [*jail, *command], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180, check=False
        )
        assert run.returncode == 0 or not check, run.stdout + run.stderr
        return run

    def converse(self, script: dict[str, list[Any]], *command: str, cwd: str = ".") -> Session:
        python = os.path.realpath(sys.executable)
        report = json.loads(self.run(python, "/opt/tests/scripted.py", json.dumps(script), *command, cwd=cwd).stdout)
        assert report["status"] == 0, report["output"]
        return Session(report["requests"], report["output"])

    def claude(self, *turns: Any, mode: str = "default", cwd: str = ".", **others: list[Any]) -> Session:
        command = ["claude", "-p", "MAIN", "--permission-mode", mode]
        return self.converse({"MAIN": list(turns), **others}, *command, cwd=cwd)

    def codex(self, *turns: Any, sandbox: str = "danger-full-access", cwd: str = ".", **others: list[Any]) -> Session:
        command = ["codex", "exec", "--skip-git-repo-check", "--sandbox", sandbox, "MAIN"]
        return self.converse({"MAIN": list(turns), **others}, *command, cwd=cwd)
