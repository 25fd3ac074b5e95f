"""What the feedback search finds that the sweep and as many seconds of random cases do not."""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks._measure import CONFORMANCE, table
from benchmarks._targets import hidden

FAULTS = "correct", "reserved_word", "back_door", "two_conditions", "hidden_limit", "other_list"
SECONDS = 10


def rows(folder: str) -> Iterator[list[str]]:
    Path(folder, "order.json").write_text(json.dumps(hidden.ORDER))
    for name in FAULTS:
        in_python = f"python:{hidden.__file__}:{name}"
        as_command = "cmd:" + shlex.join([sys.executable, hidden.__file__, name])
        row = [name.replace("_", " ")]
        for target, examples in ((in_python, 10**7), (as_command, 300), (in_python, 300)):
            flags = [f"--target={target}", f"--examples={examples}", f"--time-budget={SECONDS}"]
            command = [*CONFORMANCE, "run", "order.json", "--seed=1", *flags]
            status = subprocess.run(command, cwd=folder, capture_output=True).returncode
            row.append({0: "passes", 1: "found"}.get(status, f"status {status}"))
        yield row


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        heads = "Target", "Sweep and random cases", "Feedback from reasons", "And from the code"
        table(f"Feedback, in {SECONDS} seconds", heads, rows(scratch))
