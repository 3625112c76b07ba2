"""The Node adapter inside the real Claude Agent SDK, whose CLI talks to a scripted model in the jail."""

import json
import shutil

import machine
import pytest

PACKAGE = machine.ROOT / "bindings-node"
FRAMEWORKS = PACKAGE / "test/adapters"


@pytest.fixture
def box(tmp_path, monkeypatch):
    assert (FRAMEWORKS / "node_modules").is_dir(), f"run npm install in {FRAMEWORKS}"
    monkeypatch.setattr(machine, "AGENTS", FRAMEWORKS)
    monkeypatch.setattr(machine, "LOADWALL", PACKAGE / "dist/loadwall")
    box = machine.Machine(tmp_path)
    modules = box.home / "app/node_modules"
    shutil.copytree(PACKAGE, modules / "loadwall", ignore=shutil.ignore_patterns("test", "dist"))
    (modules / "@anthropic-ai").symlink_to("/opt/agents/node_modules/@anthropic-ai")
    shutil.copy(FRAMEWORKS / "claude-agent.mjs", box.home / "app")
    return box


def converse(box, command, person, mode="default"):
    script = {"MAIN": [{"name": "Bash", "input": {"command": command}}]}
    return box.converse(script, "node", "../app/claude-agent.mjs", mode, person).heard()


def records(box):
    log = [json.loads(line) for line in (box.home / "audit.jsonl").read_text().splitlines()]
    return [(record["verdict"], record["approver"]) for record in log]


def test_an_allowed_call_runs_unasked(box):
    converse(box, "touch marker", "no")
    assert (box.project / "marker").exists()
    assert not (box.home / "asked").exists()
    assert records(box) == [("allow", None)]


@pytest.mark.parametrize("mode", ["default", "bypassPermissions"])
def test_a_denied_call_does_not_run(box, mode):
    heard = converse(box, "touch marker .git/hooks/pre-commit", "yes", mode)
    assert "Loadwall denied this" in heard
    assert not (box.project / "marker").exists()
    assert not (box.home / "asked").exists()


@pytest.mark.parametrize("mode", ["default", "bypassPermissions"])
@pytest.mark.parametrize(("person", "verdict"), [("yes", "allow"), ("no", "deny")])
def test_an_ask_goes_to_the_person(box, person, verdict, mode):
    converse(box, "touch AGENTS.md", person, mode)
    assert (box.project / "AGENTS.md").exists() == (verdict == "allow")
    assert records(box) == [("ask", None), (verdict, "the user, through Claude Agent SDK")]


def test_an_ask_with_nobody_to_ask_is_refused(box):
    assert "loadwall allow once1:" in converse(box, "touch AGENTS.md", "absent", "bypassPermissions")
    assert not (box.project / "AGENTS.md").exists()


@pytest.mark.parametrize(("person", "target"), [("edits", ".git/hooks/pre-commit"), ("slow", ".envrc")])
def test_a_yes_covers_only_what_was_judged(box, person, target):
    assert "Loadwall denied this" in converse(box, "touch AGENTS.md", person)
    assert not (box.project / target).exists()


def test_a_failure_blocks(box):
    converse(box, "touch marker", "faulty", "bypassPermissions")
    assert records(box) == [("allow", None)]
    assert not (box.project / "marker").exists()
