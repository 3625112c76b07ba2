"""Checks `allow` against the kernel: runs each allowed command under strace, in a throwaway jail with no network."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fixture
import generate

HERE = Path(__file__).resolve().parent
COMMANDS_PER_JAIL = 1000


def binary():
    return Path(os.environ.get("LOADWALL_BIN", HERE.parents[1] / "target/release/loadwall")).resolve()


def jail():
    command = "/usr/bin/bwrap --unshare-all --unshare-user --uid 1000 --gid 1000 --cap-drop ALL"
    command += " --die-with-parent --new-session --hostname jail"
    command += " --size 268435456 --tmpfs / --proc /proc --dev /dev --size 67108864 --tmpfs /dev/shm"
    words = f"{command} --dir /tmp --dir /var/tmp --dir /home --dir /opt".split()
    shown = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", sys.base_prefix]
    for source, target in [*zip(shown, shown, strict=True), (HERE, "/oracle/code"), (binary(), "/oracle/loadwall")]:
        words += ["--ro-bind-try", source, target]
    return [*words, Path(sys.executable).resolve(), "-B", "/oracle/code/inside.py"]


def run(commands, policy="", jobs=2):
    """Yields a report for each command that Loadwall allows."""

    programs = fixture.programs()

    def in_jail(start):
        job = json.dumps(
            {"commands": commands[start : start + COMMANDS_PER_JAIL], "policy": policy, "programs": programs}
        ).encode()
        output = subprocess.run(jail(), input=job, stdout=subprocess.PIPE, env=fixture.ENVIRONMENT, check=True).stdout
        return [json.loads(line) for line in output.splitlines()]

    with ThreadPoolExecutor(jobs) as pool:
        for reports in pool.map(in_jail, range(0, len(commands), COMMANDS_PER_JAIL)):
            yield from reports


def generated(seed, count):
    generator = generate.Generator(seed, fixture.programs())
    return list(dict.fromkeys(generator.line() for _ in range(count)))


def corpus(path):
    rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    moved = (row["command"].replace(row.get("workspace") or fixture.WORKSPACE, fixture.WORKSPACE) for row in rows)
    # One argument holds at most 128 KiB.
    return list(dict.fromkeys(command for command in moved if len(command.encode(errors="replace")) < 100_000))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="*", type=Path, help="JSON Lines with a command and perhaps a workspace")
    parser.add_argument("--generate", type=int, default=5000, metavar="N", help="commands to generate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    sources = {"examples": generate.examples(), "generated": generated(options.seed, options.generate)}
    violations = 0
    for name, commands in (sources | {path.name: corpus(path) for path in options.corpus}).items():
        reports = []
        for report in run(commands, jobs=options.jobs):
            reports.append(report)
            if report["violations"]:
                print(json.dumps(report["command"]), "->", json.dumps(report["violations"][:3]), flush=True)
        succeeded, searched, faulty = (
            sum(bool(it[key]) for it in reports) for key in ("succeeded", "searched", "violations")
        )
        violations += faulty
        print(
            f"{name}: {len(commands):,} commands, {len(reports):,} allowed, {succeeded:,} ran to success, "
            f"{searched:,} searched a secret without showing it, {faulty:,} violations",
            flush=True,
        )
    sys.exit(violations > 0)


if __name__ == "__main__":
    main()
