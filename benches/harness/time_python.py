"""Times one subject from Python. workers.py describes what a worker reads and prints."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from time import perf_counter_ns

# The rate limiter would otherwise answer in place of the analysis, and the log would add writes.
AGENT_GUARD_POLICY = """
version: 1
default_mode: workspace_write
anomaly: {enabled: false}
audit: {enabled: false}
"""

# Prepares a row, and gives the call to time.
Subject = Callable[[dict[str, str]], Callable[[], object]]


def loadwall_subject(policy: str | None = None, audited_policy: str | None = None) -> Subject:
    from loadwall import Assignment, Guard, scan_untrusted

    guard, audited = Guard(policy=policy), Guard(policy=audited_policy)
    assignment = Assignment(agent_id="a", task_id="t", role="reviewer", request="Review it.")
    calls: dict[str, Callable[[str], object]] = {
        "shell": guard.check_shell,
        "read": guard.check_read,
        "patch": guard.check_patch,
        "tool": lambda text: guard.check_tool("Bash", {"command": text}),
        "contract": partial(guard.accept_return, assignment),
        "scan": lambda text: not scan_untrusted(text),
        "policy": lambda path: Guard(policy=path),
        "audit": audited.check_shell,
    }
    return lambda row: (
        partial(guard.check_sql, row["text"], row["dialect"])
        if row["kind"] == "sql"
        else partial(calls[row["kind"]], row["text"])
    )


def agent_guard_subject() -> Subject:
    from agent_guard import Guard

    guard, folder = Guard.from_yaml(AGENT_GUARD_POLICY), os.getcwd()

    # Only `check` is safe to call: `run` and `execute` run the command.
    def check(payload: str) -> bool:
        return bool(guard.check("bash", payload, working_directory=folder).outcome == "allow")

    return lambda row: partial(check, json.dumps({"command": row["text"]}))


def sqlglot_subject() -> Subject:
    import sqlglot

    def parse(query: str, dialect: str) -> bool:
        try:
            return bool(sqlglot.parse(query, read=dialect))
        except sqlglot.errors.SqlglotError:
            return False

    return lambda row: partial(parse, row["text"], {"mssql": "tsql", "generic": ""}.get(row["dialect"], row["dialect"]))


def hook_subject(program: list[str]) -> Subject:
    """A whole process that answers Claude Code's PreToolUse. `posix_spawn` adds the least time of its own."""
    environment = {**os.environ, "CLAUDE_PROJECT_DIR": os.getcwd()}
    given, reply = tempfile.TemporaryFile(buffering=0), tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    streams = [(os.POSIX_SPAWN_DUP2, given.fileno(), 0), (os.POSIX_SPAWN_DUP2, reply.fileno(), 1)]

    def answer() -> bool:
        _, status = os.waitpid(os.posix_spawn(program[0], program, environment, file_actions=streams), 0)
        if status != 0:
            sys.exit(f"{program[0]} failed with status {status}")
        return b'"allow"' in os.pread(reply.fileno(), 200, 0)

    def prepare(row: dict[str, str]) -> Callable[[], bool]:
        name, key = {"read": ("Read", "file_path"), "patch": ("apply_patch", "command")}.get(
            row["kind"], ("Bash", "command")
        )
        call = {"tool_name": name, "tool_input": {key: row["text"]}}
        payload = {"hook_event_name": "PreToolUse", "cwd": os.getcwd(), "permission_mode": "default", **call}
        for file, content in ((given, json.dumps(payload).encode()), (reply, b"")):
            file.truncate(0)
            file.seek(0)
            os.pwrite(file.fileno(), content, 0)
        return answer

    return prepare


def main() -> None:
    job = json.load(sys.stdin.buffer)
    match sys.argv[1:]:
        case ["loadwall", *policies]:
            subject = loadwall_subject(*policies)
        case ["agent-guard-python"]:
            subject = agent_guard_subject()
        case ["sqlglot"]:
            subject = sqlglot_subject()
        case ["hook", *program]:
            subject = hook_subject(program)
        case _:
            sys.exit("name loadwall, agent-guard-python, sqlglot or hook")
    timings = []
    for row in job["warm_up"] + job["rows"]:
        call = subject(row)
        start = perf_counter_ns()
        allowed = bool(call())
        end = perf_counter_ns()
        timings.append((end - start, allowed))
    json.dump(timings[len(job["warm_up"]) :], sys.stdout)


if __name__ == "__main__":
    main()
