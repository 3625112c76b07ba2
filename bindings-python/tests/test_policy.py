import copy
import pickle
import subprocess
import sys
from types import MappingProxyType

import loadwall
import pytest
from loadwall import Guard, PolicyError

GUARD = Guard("/home/dev/project", home="/home/dev", filesystem=False)


def test_a_policy_is_a_file_or_a_mapping(project):
    file = project / "règles de l'équipe.toml"
    file.write_bytes(b'\xef\xbb\xbf[paths]\r\nsecret = ["notes"]\r\n')
    for policy in [file, str(file), MappingProxyType({"paths": {"secret": ("notes",)}})]:
        assert Guard(project, policy=policy).check_read("notes").verdict == "deny"
    assert Guard(project).check_read("notes")


def test_a_bad_policy_names_its_file_and_line(project):
    file = project / "policy.toml"
    file.write_text("version = 1\n[paths]\nsecrets = []\n")
    with pytest.raises(PolicyError, match="did you mean `secret`") as raised:
        Guard(project, policy=file)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (isinstance(error, ValueError), error.file, error.line) == (True, str(file), 3)
    for policy in [{"mood": "read-only"}, project / "missing.toml"]:
        with pytest.raises(PolicyError) as raised:
            Guard(project, policy=policy)
        assert raised.value.line is None
    with pytest.raises(TypeError, match="a path or a mapping"):
        Guard(policy=3)


def test_sql_and_its_dialects():
    assert GUARD.check_sql("SELECT 1")
    assert GUARD.check_sql("DELETE FROM t", "postgres").findings[0].target == "t"
    with pytest.raises(ValueError, match="postgres, mysql, sqlite"):
        GUARD.check_sql("SELECT 1", dialect="oracle")


def test_a_decision_carries_its_grant_and_suggestion(make_guard):
    decision = make_guard(network={"allow": ["registry:npm"]}).check_shell("npm ci")
    assert "--ignore-scripts" in decision.suggestion
    assert decision.grant.startswith("once1:")
    assert (GUARD.check_shell("ls").grant, GUARD.check_shell("ls").suggestion) == (None, None)


def test_tool_input_that_json_cannot_hold_is_denied():
    circular = []
    circular += [circular, circular]
    for value in [circular, float("nan"), 10**400, "\udc80", {1: 2}, ["a" * 2**20] * 100]:
        assert GUARD.check_tool("TodoWrite", {"todos": value}).findings[0].rule == "input.invalid"
    assert GUARD.check_tool("TodoWrite", {"todos": [1, -1, 2**64, 0.5, True, None, ("a",)]})
    with pytest.raises(TypeError, match="not bytes"):
        GUARD.check_tool("Bash", {"command": b"ls"})


def test_a_restriction_takes_a_mapping_sections_or_both():
    docs, source = {"writable": ["docs/"]}, {"writable": ["docs/a", "src/"]}
    assert GUARD.restrict({"paths": docs}) == GUARD.restrict(paths=docs) != GUARD
    both = GUARD.restrict({"paths": docs}, paths=source)
    assert [both.check_write(path).verdict for path in ["docs/a", "docs/b", "src/a"]] == ["allow", "deny", "deny"]
    with pytest.raises(PolicyError):
        GUARD.restrict(path=docs)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda guard: pickle.loads(pickle.dumps(guard))])
def test_a_copy_keeps_the_restriction_the_trace_and_a_parents_mark(guard, log, duplicate):
    child = guard.with_trace("t1").restrict(paths={"writable": ["docs/"]})
    guard.grant("network.fetch", "example.com", 60)
    assert child.check_fetch("https://example.com/")
    guard.mark_untrusted("README.md", ["override"])
    twin = duplicate(child)
    assert (twin, twin.trace, twin.untrusted()) == (child, "t1", guard.untrusted())
    assert twin.check_write("src/a").verdict == "deny"
    assert twin.check_fetch("https://example.com/").verdict == "ask"
    assert len(loadwall.read_log(log, kind="untrusted")) == 1


def test_reads_fail_in_distinct_ways(make_guard, project):
    (project / "src").mkdir()
    files = {"src/a.py": b"1\r\n2\n3\n", "src/big": b"a" * 128_001, "src/image": b"\xff", "src/.env": b"", "other": b""}
    for name, content in files.items():
        (project / name).write_bytes(content)
    (project / "src/link").symlink_to("../other")
    guard = make_guard(files={"allow": ["src/"]})
    assert guard.read_text(project / "src/a.py", max_lines=2) == "1\r\n2\n"
    assert [(entry.name, entry.is_folder) for entry in guard.list_dir()] == [("src", True)]
    assert [entry.name for entry in guard.list_dir("src")] == ["a.py", "big", "image"]
    for path in ["other", "missing", "src/.env", "src/link", "src/\udc80"]:
        with pytest.raises(PermissionError, match=r"^denied") as raised:
            guard.read_text(path)
        assert pickle.loads(pickle.dumps(raised.value)).decision.verdict == "deny"
    with pytest.raises(loadwall.TooLargeError, match=r"^too large") as raised:
        guard.read_text("src/big")
    assert raised.value.limit == 128_000
    with pytest.raises(FileNotFoundError, match=r"^not found"):
        guard.list_dir("src/missing")
    with pytest.raises(loadwall.ReadError, match="UTF-8"):
        guard.read_text("src/image")


def test_importing_loads_nothing_else():
    program = "import sys; before = set(sys.modules); import loadwall; print(*sorted(set(sys.modules) - before))"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["loadwall", "loadwall._errors", "loadwall._native"]
