import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType

import pytest
from loadwall import Guard

GUARD = Guard("/home/dev/project", home="/home/dev", filesystem=False)
COMMANDS = ["ls", "git push -f", "cat .env"]
LONE = "\udc80"


def test_the_verdict_is_a_plain_str_and_only_allow_is_true():
    decisions = [GUARD.check_shell(command) for command in COMMANDS]
    assert [(d.verdict, bool(d)) for d in decisions] == [("allow", True), ("ask", False), ("deny", False)]
    assert type(decisions[0].verdict) is str


def test_findings_and_effects_are_typed_objects():
    decision = GUARD.check_shell("cat .env")
    finding, effect = decision.findings[0], decision.effects[0]
    assert (finding.rule, finding.verdict, finding.span) == ("secret.read", "deny", (4, 8))
    assert repr(effect) == "Effect(kind='read', target='/home/dev/project/.env', span=(4, 8))"
    assert repr(decision).startswith("Decision(verdict='deny', needs_sandbox=False, findings=[Finding(rule='secret")


def test_results_are_frozen():
    decision = GUARD.check_shell("cat .env")
    for target, name in [
        (GUARD, "trust"),
        (decision, "verdict"),
        (decision.findings[0], "rule"),
        (decision.effects[0], "kind"),
    ]:
        with pytest.raises(AttributeError):
            setattr(target, name, "allow")
    decision.findings.clear()
    assert decision.findings


def test_equality_is_by_value():
    assert len({GUARD.check_shell(command) for command in ["cat a", "cat a", "cat b"]}) == 2
    assert GUARD.check_shell("ls") != "allow"
    assert Guard("/home/dev/project/", home="/home/dev", filesystem=False) == GUARD
    assert Guard("/home/dev/project", home="/home/dev", filesystem=False, trust="trusted") != GUARD


def test_everything_survives_pickling():
    guard = Guard("/srv/app", home="/home/dev", trust="untrusted", sandboxed=True, filesystem=False)
    decision = GUARD.check_shell("cat .env")
    waived = Guard("/srv/app", sandboxed=True, filesystem=False).check_shell("pytest")
    for value in [guard, decision, waived, decision.findings[0], decision.effects[0]]:
        copy = pickle.loads(pickle.dumps(value))
        assert (copy, hash(copy), repr(copy), bool(copy)) == (value, hash(value), repr(value), bool(value))


def test_a_pickled_guard_keeps_the_defaults_that_it_took(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", "/scratch-for-tests")
    pickled = pickle.dumps(Guard())
    monkeypatch.undo()
    guard = pickle.loads(pickled)
    assert guard.workspace == str(tmp_path.resolve())
    assert guard.check_write("/scratch-for-tests/file")


def test_pools_of_threads_and_processes_agree():
    commands = [*COMMANDS, "echo " + "a " * 20_000 + "; cat .env"] * 10
    expected = [GUARD.check_shell(command) for command in commands]
    for pool in [ThreadPoolExecutor(4), ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))]:
        with pool:
            assert list(pool.map(GUARD.check_shell, commands)) == expected


def test_paths_are_accepted_wherever_text_names_a_file():
    assert Guard(Path("/home/dev/project"), home=Path("/home/dev"), filesystem=False) == GUARD
    assert GUARD.check_read(Path("a"), cwd=Path("src")) == GUARD.check_read("a", cwd="src") != GUARD.check_read("a")
    assert GUARD.check_shell(("cat", Path(".env"))) == GUARD.check_shell(["cat", ".env"])
    assert GUARD.check(MappingProxyType({"kind": "write", "path": Path("a")})) == GUARD.check_write(Path("a"))


def test_links_are_resolved_afresh_by_default(tmp_path):
    guard = Guard(tmp_path)
    before = guard.check_read("notes")
    (tmp_path / "notes").symlink_to(".env")
    assert guard.check_read("notes").verdict == "deny"
    assert (before.verdict, before.findings) == ("allow", [])
    assert Guard(tmp_path, filesystem=False).check_read("notes")


@pytest.mark.parametrize(
    "check",
    [
        lambda: GUARD.check_shell(f"ls {LONE}"),
        lambda: GUARD.check_shell(["ls", LONE]),
        lambda: GUARD.check_shell("ls", cwd=LONE),
        lambda: GUARD.check_read(Path(LONE)),
        lambda: GUARD.check_write("a", LONE),
        lambda: GUARD.check_fetch(f"https://example.com/{LONE}"),
        lambda: GUARD.check({"kind": "read", "path": "\ud83d" + "\ude00"}),
        lambda: GUARD.check({"kind": "teleport"}),
        lambda: GUARD.check({"kind": "shell", "command": None}),
        lambda: GUARD.check({"kind": "shell", "command": "ls", "cwd": "/"}),
    ],
)
def test_bad_input_is_denied(check):
    decision = check()
    assert (decision.verdict, decision.findings[0].rule) == ("deny", "input.invalid")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: GUARD.check_shell(None), TypeError, "command must be"),
        (lambda: GUARD.check_shell(b"ls"), TypeError, "not bytes"),
        (lambda: GUARD.check_shell({"ls"}), TypeError, "not set"),
        (lambda: GUARD.check_shell(["ls", 1]), TypeError, "each word"),
        (lambda: GUARD.check_shell("ls", cwd=1), TypeError, "cwd must be"),
        (lambda: GUARD.check_read(b"a"), TypeError, "path must be"),
        (lambda: GUARD.check_write("a", b"a"), TypeError, "content must be"),
        (lambda: GUARD.check_fetch(1), TypeError, "url must be"),
        (lambda: GUARD.check("ls"), TypeError, "action must be"),
        (lambda: Guard(sandbox=True), TypeError, "sandbox"),
        (lambda: Guard(sandboxed="false"), TypeError, "bool"),
        (lambda: Guard(trust="full"), ValueError, "untrusted, standard or trusted"),
        (lambda: Guard(""), ValueError, "workspace"),
    ],
)
def test_misuse_raises(call, error, words):
    with pytest.raises(error, match=words):
        call()
