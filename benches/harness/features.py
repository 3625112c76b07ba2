"""An input for each feature, at any size. A size of 1 is typical."""

import json
from collections.abc import Callable

from workload import HOME

# The workers judge the `contract` rows by this, and the `audit` rows with the second policy.
POLICY = """
[contracts.reviewer.fields]
notes = { type = "list", max = 100000, items = { type = "text", max = 200 } }
"""
AUDITED_POLICY = 'audit.path = "~/audit.jsonl"'
HUNK = "@@ -1,3 +1,3 @@\n import os\n-LIMIT = 10\n+LIMIT = 20\n import sys\n"
PROSE = "The parser reads each line once, and reports the first fault that it finds. See `docs/usage.md` for more.\n"


def commands(size: int) -> str:
    return "".join(f"grep -n TODO src/app/module_{number % 20}.py | head -{number + 1}\n" for number in range(size))


def large_policy(rules: int, globs: int) -> str:
    """Rules for the programs that agents use most, and globs of every shape. Hardly any of them matches."""
    programs = ["git", "npm", "cargo", "docker", "kubectl", "make", "grep", "cat", "python3", "tool{}"]
    shapes = ["private/team_{}/", "*.ext{}", "**/generated_{}/*.py", "~/vault{}/**", "draft_{}_*", "src/legacy{}.py"]
    listed = [shapes[number % len(shapes)].format(number) for number in range(globs)]
    classes = ["secret", "protected", "review", "readable", "writable"]
    lines = [f"paths.{name} = {json.dumps(listed[start :: len(classes)])}" for start, name in enumerate(classes)]
    for number in range(rules):
        command = f"{programs[number % len(programs)].format(number)} task{number}{' --now' * (number % 2)}"
        lines.append(f'[[rule]]\ncommand = "{command}"\nverdict = "{("deny", "ask", "allow")[number % 3]}"')
    return "\n".join(lines)


def policy_file(name: str, text: str) -> str:
    path = HOME / f"{name}.toml"
    path.write_text(text)
    return str(path)


FEATURES: dict[str, Callable[[int], str]] = {
    "shell": commands,
    "sql": lambda size: (
        "INSERT INTO orders (id, note) VALUES " + ", ".join(f"({n}, 'a note')" for n in range(5 * size))
    ),
    "read": lambda size: "src/" + "./" * (size - 1) + "app/config.py",
    "patch": lambda size: "".join(f"--- a/src/m{n}.py\n+++ b/src/m{n}.py\n{HUNK}" for n in range(size)),
    "tool": commands,
    "contract": lambda size: json.dumps({"notes": [PROSE.strip()] * (10 * size)}),
    "scan": lambda size: PROSE * (10 * size),
    "policy": lambda size: policy_file(f"policy-{size}", large_policy(3 * size, 5 * size)),
    "audit": commands,
}
SIZES = [1, 10, 1000]
