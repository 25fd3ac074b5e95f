"""What a second worker gains on a slow target, and what the suite itself costs on a fast one."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks._measure import CONFORMANCE, ROOT, cost, on_one_core, table
from benchmarks._peers import schemathesis_run
from benchmarks._yardstick import mutants

_SLOW = """
import json, sys, time
from conformance.builtin.wazuh.reference import Implementation
implementation = Implementation()
for line in sys.stdin:
    request = json.loads(line)
    time.sleep(float(sys.argv[1]))
    reply = getattr(implementation, request["op"])(request)
    print(json.dumps({"id": request.get("id"), **reply}), flush=True)
"""
# It accepts whatever it is sent, and at its end notes the count and its own CPU time.
_IDLE = """
import sys, time
sys.stdin.readline()
print("{}", flush=True)
number = 0
for number, _ in enumerate(sys.stdin, 1):
    print('{"id":%d,"accepted":true}' % number, flush=True)
with open(sys.argv[1], "a") as tally:
    print(number, time.process_time(), file=tally)
"""


def _target(folder: Path, source: str, *arguments: object) -> str:
    (folder / "target.py").write_text(source)
    return "cmd:" + shlex.join(map(str, [sys.executable, folder / "target.py", *arguments]))


def _seconds(folder: Path, *commands: Sequence[str]) -> float:
    """Of wall time, for the commands side by side. Each must pass."""
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    start = time.monotonic()
    children = [
        subprocess.Popen(
            words, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        for words in commands
    ]
    if any([child.wait() for child in children]):  # noqa: C419 (it waits for all)
        sys.exit(f"{shlex.join(commands[0])} failed")
    return time.monotonic() - start


def _slow_project(folder: Path, seconds: float) -> Path:
    target = json.dumps(_target(folder, _SLOW, seconds))
    settings = f'contracts = "wazuh"\nseed = 1\ntarget = {target}\n'
    (folder / "conformance.toml").write_text(settings)
    (folder / "test_slow.py").write_text("import conformance\ntest_slow = conformance.suite()\n")
    return folder


def with_workers(folder: Path) -> tuple[str, ...]:
    seconds, results = [], []
    for count in (1, 2):
        seconds.append(_seconds(folder, [*CONFORMANCE, "run", f"--workers={count}"]))
        results.append(json.loads((folder / "reports" / "report.json").read_text())["results"])
    if results[0] != results[1]:
        sys.exit("two workers gave other results than one")
    return _compared("`--workers`", *seconds)


def with_xdist(folder: Path) -> tuple[str, ...]:
    pytest = [sys.executable, "-m", "pytest", "-p", "no:schemathesis"]  # slow to load, and unused
    one, two = _seconds(folder, pytest), _seconds(folder, [*pytest, "-n2"])
    return _compared("pytest-xdist", one, two)


def in_shards(folder: Path) -> tuple[str, ...]:
    one = _seconds(folder, [*CONFORMANCE, "run"])
    shards = ([*CONFORMANCE, "run", f"--shard={i}/2", f"--report-dir=shards/{i}"] for i in (1, 2))
    two = _seconds(folder, *shards) + _seconds(folder, [*CONFORMANCE, "merge", "shards"])
    return _compared("Shards, and their merge", one, two)


def _compared(engine: str, one: float, two: float) -> tuple[str, ...]:
    return engine, f"{one:.1f}", f"{two:.1f}", f"{two / one:.2f}"


def idle_rows(folder: Path) -> Iterator[tuple[str, ...]]:
    schemas = mutants.seeds()
    for names in (list(schemas), *([name] for name in schemas)):
        with on_one_core():
            ours, peers = _rates(folder, {name: schemas[name] for name in names})
        label = "All four, in one run" if names[1:] else names[0]
        yield label, f"{ours:,.0f}", f"{peers:,.0f}", f"{ours / peers:,.0f}"


def _rates(folder: Path, schemas: dict[str, Any]) -> tuple[float, float]:
    tally = folder / "tally"
    tally.write_bytes(b"")
    target = _target(folder, _IDLE, tally)
    our_cpu = 0.0
    with ThreadPoolExecutor() as pool:
        running = pool.submit(schemathesis_run, *schemas.values())
        while not (our_cpu and running.done()):
            our_cpu += cost([*CONFORMANCE, "run", *schemas, "--seed=1", "--target", target]).cpu
    peer = running.result()
    figures = list(map(float, tally.read_text().split()))
    documents, targets_cpu = sum(figures[::2]), sum(figures[1::2])
    return documents / (our_cpu - targets_cpu), len(peer.output.splitlines()) / peer.cpu


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        heads = ("Contract", "conformance", "schemathesis", "Ratio")
        table("Documents per CPU second", heads, idle_rows(Path(scratch)))
        heads = ("Ms a document", "Way", "One worker, s", "Two workers, s", "Ratio")
        ways = ((5, with_workers), (50, with_xdist), (50, in_shards))
        rows = ((ms, *way(_slow_project(Path(scratch), ms / 1000))) for ms, way in ways)
        table("A slow target", heads, rows)
