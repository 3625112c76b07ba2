"""Times `loadwall run` beside bare bubblewrap and `find`."""

import shutil
import subprocess
from itertools import product
from pathlib import Path
from statistics import median
from time import perf_counter

from workload import HOME

RUNS = 40
BARE = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --die-with-parent --new-session"


def workspace(files: int, environment: dict[str, str]) -> Path:
    root = HOME / f"files-{files}"
    for number in range(files):
        folder = root / f"src/part_{number // 500}/unit_{number // 20}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file_{number}.py").touch()
    for name in ("package.json", ".env"):
        (root / name).write_text("{}\n")
    (root / "nothing.sh").touch()
    subprocess.run(["git", "init", "-q"], cwd=root, env=environment, check=True)
    return root


def measure(loadwall: Path, environment: dict[str, str]) -> list[list[str]]:
    """For each workspace and command: the median milliseconds of bubblewrap, Loadwall, their difference and `find`."""
    lines = []
    for files, command in product((50, 50_000), ("true", "sh nothing.sh")):
        root = workspace(files, environment)
        words = command.split()
        subjects = [[*BARE.split(), *words], [str(loadwall), "run", "--", *words], ["find", "."]]
        times: list[list[float]] = [[] for _ in subjects]
        for _ in range(RUNS):
            for subject, taken in zip(subjects, times, strict=True):
                start = perf_counter()
                subprocess.run(subject, cwd=root, env=environment, stdout=subprocess.DEVNULL, check=True)
                taken.append((perf_counter() - start) * 1000)
        bare, ours, find = map(median, times)
        lines.append([f"{files:,}, {command}", *(f"{time:.1f}" for time in (bare, ours, ours - bare, find))])
        shutil.rmtree(root)
    return lines
