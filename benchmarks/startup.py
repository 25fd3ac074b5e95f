"""The time to print help, against that of an interpreter that does nothing."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from benchmarks._measure import table

ROUNDS = 15
PROGRAM = str(Path(sysconfig.get_path("scripts"), "conformance"))
JOBS = {
    "python -c pass": [sys.executable, "-c", "pass"],
    "conformance --help": [PROGRAM, "--help"],
    "conformance generate --help": [PROGRAM, "generate", "--help"],
    "conformance run --help": [PROGRAM, "run", "--help"],
}


def cpu_milliseconds(command: list[str]) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return (usage.ru_utime + usage.ru_stime) * 1e3


def rows() -> Iterator[tuple[str, ...]]:
    rounds = [list(map(cpu_milliseconds, JOBS.values())) for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for name, time in zip(JOBS, best, strict=True):
        yield f"`{name}`", f"{time:.1f}", f"{time / best[0]:.1f}"


if __name__ == "__main__":
    table(f"Start-up, best of {ROUNDS}", ("Command", "CPU ms", "Ratio"), rows())
