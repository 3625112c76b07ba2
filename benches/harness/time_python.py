"""Times one subject from Python. workers.py describes what a worker reads and prints."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from time import perf_counter_ns

# The rate limiter would otherwise answer in place of the analysis, and the log would add writes.
AGENT_GUARD_POLICY = """
version: 1
default_mode: workspace_write
anomaly: {enabled: false}
audit: {enabled: false}
"""

Check = Callable[[str], bool]


def loadwall_check() -> Check:
    from loadwall import Guard

    guard = Guard()
    return lambda command: guard.check_shell(command).verdict == "allow"


def agent_guard_check() -> Check:
    from agent_guard import Guard

    guard, folder = Guard.from_yaml(AGENT_GUARD_POLICY), os.getcwd()
    # Only `check` is safe to call: `run` and `execute` run the command.
    return lambda payload: guard.check("bash", payload, working_directory=folder).outcome == "allow"


def process_check(program: list[str]) -> Check:
    def check(command: str) -> bool:
        status = subprocess.run([*program, command], stdout=subprocess.DEVNULL).returncode
        if status not in (0, 1, 2):
            sys.exit(f"{program[0]} exited with status {status}")
        return status == 0

    return check


def main() -> None:
    job = json.load(sys.stdin.buffer)
    inputs = [row["command"] for row in job["warm_up"] + job["rows"]]
    match sys.argv[1:]:
        case ["loadwall"]:
            check = loadwall_check()
        case ["agent-guard-python"]:
            check = agent_guard_check()
            inputs = [json.dumps({"command": command}) for command in inputs]
        case ["process", *program]:
            check = process_check(program)
        case _:
            sys.exit("name loadwall, agent-guard-python or process")
    timings = []
    for text in inputs:
        start = perf_counter_ns()
        allowed = check(text)
        end = perf_counter_ns()
        timings.append((end - start, allowed))
    json.dump(timings[len(job["warm_up"]) :], sys.stdout)


if __name__ == "__main__":
    main()
