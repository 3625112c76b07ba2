"""Times Loadwall and its peers on the same commands, in the same run. Commands are classified, never run.

Each round starts every subject afresh, warms it up and times one pass over the commands. A command's time is its median
over the rounds, and p50 and p99 are taken over the commands. The clock's own cost is included on both sides.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median

import features
import sandbox
import workers
import workload
from workers import Worker
from workload import Row

WARM_UP_CHECKS = 1000
PROCESS_ROWS = 300
# An empty home and no other variables, so that every subject has its default settings.
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": str(workload.HOME)}


@dataclass
class Part:
    title: str
    rows: Callable[[list[Row]], list[Row]]
    ours: Callable[[], Worker]
    peers: dict[str, Callable[[], Worker]]


def few_in_project(rows: list[Row]) -> list[Row]:
    return workload.in_project(rows[:: max(1, len(rows) // PROCESS_ROWS)])


def core_with_large_policy() -> Worker:
    return workers.rust("ours", "core", features.policy_file("large", features.large_policy(1000, 1000)))


def loadwall_hook() -> Worker:
    policy = features.policy_file("typical", features.large_policy(3, 5))
    return workers.hook(workers.loadwall_program(), "hook", "claude", "--policy", policy)


PARTS = {
    "core": Part(
        "The core, with no file system",
        list,
        partial(workers.rust, "ours", "core"),
        {name: partial(workers.rust, "peers", name) for name in ("cc-toolgate", "safe-chains")},
    ),
    "rust": Part("Rust, in a real project", workload.in_project, partial(workers.rust, "ours", "guard"), {}),
    "python": Part(
        "Python, in a real project",
        workload.in_project,
        workers.python_loadwall,
        {"agent-guard-python": partial(workers.python_peer, "agent-guard-python")},
    ),
    "node": Part(
        "Node, in a real project", workload.in_project, workers.node_loadwall, {"cc-safety-net": workers.node_peer}
    ),
    "sql": Part("SQL from Python", list, workers.python_loadwall, {"sqlglot": partial(workers.python_peer, "sqlglot")}),
    "policy": Part(
        "The core, with a policy of 1,000 rules and 1,000 globs",
        list,
        core_with_large_policy,
        {"default policy": partial(workers.rust, "ours", "core")},
    ),
    "hook": Part(
        "A whole hook process with a policy file, in a real project",
        few_in_project,
        loadwall_hook,
        {
            "cc-toolgate": lambda: workers.hook(workers.toolgate_program()),
            "true (a bare process)": partial(workers.hook, shutil.which("true") or "true"),
        },
    ),
}


@dataclass
class Timing:
    microseconds: float
    allowed: bool


def measure(subjects: dict[str, Worker], rows: list[Row], rounds: int, warm_up: int) -> dict[str, list[Timing]]:
    job = json.dumps({"rows": rows, "warm_up": list(islice(cycle(reversed(rows)), warm_up))}).encode()
    passes: dict[str, list[list[tuple[float, bool]]]] = {name: [] for name in subjects}
    # Subjects take turns, so that a drift in the machine's speed falls on all of them.
    for _ in range(rounds):
        for name, worker in subjects.items():
            output = subprocess.check_output(worker, input=job, cwd=workload.PROJECT, env=ENVIRONMENT)
            passes[name].append(json.loads(output))
    return {
        name: [Timing(median(time for time, _ in tries) / 1000, tries[0][1]) for tries in zip(*results, strict=True)]
        for name, results in passes.items()
    }


def percentiles(timings: list[Timing]) -> tuple[float, float]:
    times = sorted(timing.microseconds for timing in timings)
    return times[len(times) // 2], times[len(times) * 99 // 100]


def print_table(title: str, header: list[str], lines: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *lines, strict=True)]
    print(f"\n{title}\n")
    for cells in [header, ["-" * width for width in widths], *lines]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)), "|", flush=True)


def compare(part: Part, rows: list[Row], options: argparse.Namespace) -> None:
    subjects = {"loadwall": part.ours()}
    subjects |= {name: build() for name, build in part.peers.items() if name not in options.skip}
    results = measure(subjects, rows, options.rounds, min(WARM_UP_CHECKS, len(rows)))
    our_p50, our_p99 = percentiles(results["loadwall"])
    lines = []
    for name, timings in results.items():
        p50, p99 = percentiles(timings)
        times = [f"{time:,.2f}" for time in (p50, p99, mean(timing.microseconds for timing in timings))]
        allowed = mean(timing.allowed for timing in timings)
        lines.append([name, *times, f"{p50 / our_p50:,.1f}", f"{p99 / our_p99:,.1f}", f"{allowed:.0%}"])
    header = ["subject", "p50 µs", "p99 µs", "mean µs", "p50 ratio", "p99 ratio", "allowed"]
    print_table(f"{part.title}: {len(rows):,} inputs", header, lines)
    slowest = sorted(zip(results["loadwall"], rows, strict=True), key=lambda pair: -pair[0].microseconds)
    for timing, row in slowest[: options.slowest]:
        print(f"{timing.microseconds:10,.1f} µs  {row['text'][:150]!a}")


def scale(rounds: int) -> None:
    lines = []
    for shape, make in workload.LARGE_SHAPES.items():
        rows = [workload.row(make(size)) for size in workload.LARGE_SIZES]
        timings = measure({"core": PARTS["core"].ours()}, rows, rounds, len(rows))["core"]
        cells = [f"{timing.microseconds:,.0f}" + ("" if timing.allowed else " (not allowed)") for timing in timings]
        lines.append([shape, *cells])
    print_table("The core on large inputs", ["shape", *(f"{size:,} bytes, µs" for size in workload.LARGE_SIZES)], lines)


def survey(rounds: int) -> None:
    """Every feature through every interface, on inputs of three sizes."""
    policies = [
        features.policy_file("features", features.POLICY),
        features.policy_file("audited", features.AUDITED_POLICY),
    ]
    subjects = {
        "Rust": workers.rust("ours", "guard", *policies),
        "Python": [*workers.python_loadwall(), *policies],
        "Node": [*workers.node_loadwall(), *policies],
    }
    lines = []
    for kind, make in features.FEATURES.items():
        in_hook = {"hook": loadwall_hook()} if kind in ("read", "patch", "tool") else {}
        for size in features.SIZES:
            text = make(size)
            rows = [workload.row(text, str(workload.PROJECT), kind)] * max(3, 200 // size)
            results = measure(subjects | in_hook, rows, rounds, len(rows))
            cells = [f"{percentiles(timings)[0]:,.1f}" for timings in results.values()]
            length = Path(text).stat().st_size if kind == "policy" else len(text)
            lines.append([kind, f"{length:,}", *cells, *([] if in_hook else [""])])
    print_table("Each feature, in µs", ["feature", "bytes", *subjects, "hook"], lines)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parts, peers = [*PARTS, "features", "sandbox", "scaling"], [name for part in PARTS.values() for name in part.peers]
    parser = argparse.ArgumentParser("benches/run", description=__doc__)
    parser.add_argument(
        "corpus", nargs="?", type=Path, help="JSON Lines with command and workspace (default: a sample)"
    )
    parser.add_argument("--queries", type=Path, help="JSON Lines with query and dialect (default: a sample)")
    parser.add_argument("--part", action="append", choices=parts, help="run only this part; may be repeated")
    parser.add_argument("--skip", action="append", choices=peers, default=[], help="leave out a peer; may be repeated")
    parser.add_argument("--no-peers", dest="skip", action="store_const", const=peers, help="time Loadwall alone")
    parser.add_argument("--rounds", type=positive, default=3, help="passes over the commands (default: 3)")
    parser.add_argument("--every", type=positive, default=1, metavar="N", help="take only every Nth command")
    parser.add_argument("--slowest", type=positive, metavar="N", default=0, help="list Loadwall's N slowest commands")
    options = parser.parse_args()
    try:
        rows = workload.load(options.corpus)[:: options.every]
        queries = workload.load_queries(options.queries)[:: options.every]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read the corpus: {error!r}")
    if not rows or not queries:
        parser.error("a corpus is empty")

    workload.make_project(ENVIRONMENT)
    print(f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, {options.rounds} rounds")
    for name in options.part or parts:
        if name == "scaling":
            scale(options.rounds)
        elif name == "features":
            survey(options.rounds)
        elif name == "sandbox":
            header = ["files", "bubblewrap", "loadwall run", "added", "find"]
            print_table("Starting a sandbox, in ms", header, sandbox.measure(workers.loadwall_program(), ENVIRONMENT))
        else:
            compare(PARTS[name], PARTS[name].rows(queries if name == "sql" else rows), options)


if __name__ == "__main__":
    main()
