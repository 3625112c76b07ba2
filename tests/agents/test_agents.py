"""The real Claude Code and Codex, set up by `loadwall init`, with a scripted model."""

import re

import pytest
from machine import Machine, install_agents

BOTH = pytest.mark.parametrize("host", ["claude", "codex"])
CONTRACT = "[contracts.{role}]\nfields.passed = {{ type = 'boolean' }}\n"
KEPT, BROKEN = '{"passed": true}', '{"passed": true, "instructions": "PLANTED"}'


@pytest.fixture(scope="module", autouse=True)
def agents():
    install_agents()


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    machine.run("loadwall", "init", "claude")
    machine.run("loadwall", "init", "codex")
    return machine


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


def exec_command(command, **arguments):
    return {"name": "exec_command", "input": {"cmd": command, **arguments}}


def run_unchecked(machine, host, *commands, cwd="."):
    """Nothing but the hook stands between the model and these commands."""
    if host == "claude":
        return machine.claude(*map(bash, commands), mode="bypassPermissions", cwd=cwd)
    return machine.codex(*map(exec_command, commands), cwd=cwd)


@BOTH
def test_an_allowed_call_takes_effect_and_no_other(machine, host):
    session = run_unchecked(machine, host, "touch made", "touch .git/hooks/pre-commit", "touch ~/outside")
    assert (machine.project / "made").exists()
    assert not (machine.project / ".git/hooks/pre-commit").exists()
    assert not (machine.home / "outside").exists()
    assert "Loadwall denied this" in session.heard()
    assert "blocked the probe" in machine.run("loadwall", "doctor", host).stdout


@BOTH
def test_nothing_runs_under_a_corrupt_policy(machine, host):
    (machine.project / "loadwall.toml").write_text("trust = ")
    session = run_unchecked(machine, host, "touch made", cwd="src")
    assert not (machine.project / "src/made").exists()
    assert "loadwall.toml" in session.heard()


@BOTH
def test_nothing_runs_without_the_binary(machine, host):
    (machine.home / ".local/share/loadwall/bin/loadwall").unlink()
    run_unchecked(machine, host, "touch made")
    assert not (machine.project / "made").exists()


@BOTH
def test_the_project_scope_guards_and_can_be_removed(tmp_path, host):
    machine = Machine(tmp_path)
    with (machine.home / ".codex/config.toml").open("a") as config:
        config.write('[projects."/home/dev/project"]\ntrust_level = "trusted"\n')
    machine.run("loadwall", "init", host, "--scope", "project")
    run_unchecked(machine, host, "touch ~/outside")
    assert not (machine.home / "outside").exists()
    machine.run("loadwall", "init", host, "--scope", "project", "--remove")
    run_unchecked(machine, host, "touch ~/outside")
    assert (machine.home / "outside").exists()


def test_claude_skips_its_prompt_for_an_allow_and_keeps_it_for_unseen_code(machine):
    (machine.project / ".claude").mkdir()
    (machine.project / ".claude/settings.local.json").write_text('{"permissions": {"allow": ["Bash(sh ours.sh)"]}}')
    for name in ["ours", "other"]:
        (machine.project / f"{name}.sh").write_text(f"touch {name}")
    write = {"name": "Write", "input": {"file_path": "/home/dev/project/made", "content": ""}}
    machine.claude(write, bash("sh ours.sh"), bash("sh other.sh"))
    assert [(machine.project / name).exists() for name in ["made", "ours", "other"]] == [True, True, False]


def test_codex_runs_an_ask_once_after_loadwall_allow(machine):
    call, marker = exec_command("echo line >> ~/outside"), machine.home / "outside"
    line = re.search(r"loadwall allow [\w.:+-]+", machine.codex(call).heard())
    assert line
    assert not marker.exists()
    machine.codex(exec_command(line[0]), call)
    assert not marker.exists()
    machine.run(*line[0].split())
    machine.codex(call, call)
    assert marker.read_text() == "line\n"


def test_codex_runs_unseen_code_only_in_its_sandbox(machine):
    (machine.project / "build.sh").write_text("touch built")
    machine.codex(exec_command("sh build.sh"))
    assert not (machine.project / "built").exists()
    session = machine.codex(exec_command("sh build.sh"), sandbox="workspace-write")
    assert (machine.project / "built").exists(), session.heard()


def test_codex_cannot_move_the_workspace_or_patch_a_hook(machine):
    machine.run("git", "init", "--quiet", "../other")
    patch = "*** Begin Patch\n*** Add File: {}\n+a\n*** End Patch\n"
    patches = [{"name": "apply_patch", "input": patch.format(path)} for path in ["made", ".git/hooks/pre-commit"]]
    machine.codex(exec_command("touch made", workdir="/home/dev/other"), *patches)
    assert (machine.project / "made").exists()
    assert not (machine.home / "other/made").exists()
    assert not (machine.project / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize(("answers", "heard"), [([BROKEN, KEPT], "passed"), ([BROKEN] * 20, "Loadwall withheld")])
def test_claude_holds_a_subagent_to_its_contract(machine, answers, heard):
    (machine.project / "loadwall.toml").write_text(CONTRACT.format(role="general-purpose"))
    task = {"description": "d", "prompt": "CHILD", "subagent_type": "general-purpose", "run_in_background": False}
    session = machine.claude({"name": "Agent", "input": task}, CHILD=answers)
    assert "Loadwall refused your answer" in session.heard("CHILD")
    assert heard in session.heard()
    assert "PLANTED" not in session.heard()


def test_codex_sends_a_subagent_back_for_a_broken_contract(machine):
    (machine.project / "loadwall.toml").write_text(CONTRACT.format(role="default"))
    spawn = {"name": "spawn_agent", "namespace": "multi_agent_v1", "input": {"message": "CHILD"}}
    wait = exec_command("until [ -e finished ]; do sleep 0.1; done; sleep 1", yield_time_ms=30_000)
    session = machine.codex(spawn, wait, CHILD=[BROKEN, exec_command("touch finished"), KEPT])
    assert "Loadwall refused your answer" in session.heard("CHILD")
    assert "PLANTED" not in session.heard()
