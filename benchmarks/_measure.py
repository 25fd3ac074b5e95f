"""The cost of a command, and a table to show it in."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
CONFORMANCE = (sys.executable, "-m", "conformance")


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, start-up included
    megabytes: float  # at the peak
    first_line: float  # seconds of wall time
    output: bytes


# Linux starts a child's peak memory at its parent's, so a small process stands between.
_BETWEEN = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[2:])
usage = os.wait4(child.pid, 0)[2]
open(sys.argv[1], "w").write(f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
"""


def cost(command: Sequence[object]) -> Cost:
    # The peers keep their Unicode tables between runs, as they would in a user's project.
    settings = {"PYTHONPATH": str(ROOT), "HYPOTHESIS_STORAGE_DIRECTORY": str(ROOT / ".hypothesis")}
    environment = os.environ | settings
    with tempfile.TemporaryDirectory() as folder:
        usage = Path(folder, "usage")
        words = [sys.executable, "-S", "-c", _BETWEEN, str(usage), *map(str, command)]
        start = time.monotonic()
        with subprocess.Popen(words, stdout=subprocess.PIPE, cwd=folder, env=environment) as child:
            assert child.stdout
            output = child.stdout.readline()
            first_line = time.monotonic() - start
            output += child.stdout.read()
        cpu, peak = map(float, usage.read_text().split())
    return Cost(cpu, peak / (1 << (20 if sys.platform == "darwin" else 10)), first_line, output)


@contextmanager
def on_one_core() -> Iterator[None]:
    """A shared core changes pace, and two tools that take turns on it are slowed alike."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
