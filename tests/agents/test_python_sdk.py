"""The Python adapter in the real Claude Agent SDK, which starts its own copy of Claude Code."""

import sys
from pathlib import Path

import loadwall
import pytest
from machine import AGENTS, Machine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the throwaway machine needs bubblewrap")
PROJECT = "/home/dev/project"


class PythonMachine(Machine):
    """It also sees this virtual environment and the package."""

    def run(self, *command, **options):
        folders = [sys.prefix, str(Path(loadwall.__file__).parent)]
        return super().run(*[word for it in folders for word in ("--ro-bind", it, it)], *command, **options)

    def agent(self, *turns, answer, mode="default"):
        return self.converse({"MAIN": list(turns)}, sys.executable, "/opt/tests/python_sdk_agent.py", mode, answer)

    def written(self):
        return {str(file.relative_to(self.project)) for file in self.project.rglob("*") if is_ours(file)}

    def log(self):
        return [(it["verdict"], it["approver"]) for it in loadwall.read_log(self.home / "audit.jsonl")]


def is_ours(file):
    return file.is_file() and file.read_bytes() == b"written\n"


def write(path):
    return {"name": "Write", "input": {"file_path": f"{PROJECT}/{path}", "content": "written\n"}}


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


@pytest.fixture
def machine(tmp_path):
    AGENTS.mkdir(parents=True, exist_ok=True)
    return PythonMachine(tmp_path)


@pytest.mark.parametrize("mode", ["default", "bypassPermissions"])
class TestVerdicts:
    def test_allow_and_deny_ask_nobody(self, machine, mode):
        session = machine.agent(write("notes"), bash("echo written > .git/hooks/pre-commit"), answer="yes", mode=mode)
        assert machine.written() == {"notes"}
        assert "asked:" not in session.output
        assert loadwall.Guard(PROJECT).check_write(".git/hooks/pre-commit").findings[0].hint in session.heard()

    def test_ask_then_approved(self, machine, mode):
        session = machine.agent(bash("cd src"), bash("echo written > AGENTS.md"), answer="yes", mode=mode)
        assert machine.written() == {"src/AGENTS.md"}
        assert "asked: Loadwall needs the user's approval" in session.output
        assert machine.log() == [("allow", None), ("ask", None), ("allow", "the user, through Claude Agent SDK")]

    def test_ask_then_refused(self, machine, mode):
        assert "The person said no." in machine.agent(write("AGENTS.md"), answer="no", mode=mode).heard()
        assert machine.written() == set()
        assert machine.log() == [("ask", None), ("deny", "the user, through Claude Agent SDK")]


@pytest.mark.parametrize("answer", ["absent", "broken", f"{PROJECT}/.git/hooks/pre-commit"])
def test_an_ask_with_no_sound_yes_is_refused(machine, answer):
    machine.agent(write("AGENTS.md"), write("notes"), answer=answer, mode="bypassPermissions")
    assert machine.written() == {"notes"}


def test_a_log_that_cannot_be_written_blocks(machine):
    (machine.home / "audit.jsonl").mkdir()
    assert "audit.unwritable" in machine.agent(write("notes"), answer="yes", mode="bypassPermissions").heard()
    assert machine.written() == set()
