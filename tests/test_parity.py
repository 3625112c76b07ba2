"""Rust, Python, Node and the command line give identical Decisions for every case in cases/."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from loadwall import Guard

ROOT = Path(__file__).parent.parent
PROFILE = os.environ.get("LOADWALL_PROFILE", "release")


def run(command, requests=()):
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    done = subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, cwd=ROOT, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def cases():
    return run(["cargo", "run", "--quiet", "--example", "answer_cases"])


def from_cli(requests):
    loadwall = ["cargo", "run", "--quiet", "--profile", PROFILE, "--bin", "loadwall", "--"]
    return run([*loadwall, "check", "--batch", "--no-fs"], requests)


def from_node(requests):
    return run(["node", "tests/answer.mjs"], requests)


def from_python(requests):
    for request in requests:
        settings, arguments = dict(request["context"]), dict(request["action"])
        cwd, kind = settings.pop("cwd"), arguments.pop("kind")
        guard = Guard(**settings, filesystem=False)
        decision = getattr(guard, f"check_{kind}")(**arguments, cwd=cwd)
        assert guard.check(request["action"], cwd=cwd) == decision
        assert guard.authorize(request["action"], cwd=cwd) == decision
        assert_attributes_match(decision, decision.to_dict())
        yield decision.to_dict()


def assert_attributes_match(value, data):
    if isinstance(data, dict):
        for name, field in data.items():
            assert_attributes_match(getattr(value, name), field)
    elif isinstance(data, list):
        for item, field in zip(value, data, strict=True):
            assert_attributes_match(item, field)
    else:
        assert value == data


@pytest.mark.parametrize("interface", [from_cli, from_node, from_python])
def test_the_decisions_are_those_of_rust(cases, interface):
    decisions = interface([case["request"] for case in cases])
    pairs = zip(cases, decisions, strict=True)
    assert {case["place"]: decision for case, decision in pairs if decision != case["decision"]} == {}
