"""A default run on each real schema against a correct target: cost, findings, and what is left out.

python -m benchmarks.large_schemas [SCHEMA ...]
"""

import json
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks._measure import CONFORMANCE, SHARED, cost, table
from benchmarks._sdks import environment

_ADAPTER = Path(__file__).parent / "_targets/correct.py"
_LIBRARY = "jsonschema-rs==0.68.0"  # before 0.61, its `.` matches a line break
_SHOWN = 5


def measured(file: Path) -> tuple[float, float, int, int, int, int, str]:
    with tempfile.TemporaryDirectory() as folder:
        target = "cmd:" + shlex.join(map(str, [environment(_LIBRARY) / "bin/python", _ADAPTER]))
        flags = "--target", target, "--seed", 1, "--report-dir", folder
        spent = cost([*CONFORMANCE, "run", file.resolve(), *flags])
        report = json.loads(Path(folder, "report.json").read_text())
    results = report["results"]
    cases = sum(each["cases"] for each in results if each["invariant"] == "robustness")
    findings = sum(len(each["failures"]) for each in results)
    coverages = [each["coverage"] for each in report["subjects"] if each["coverage"]]
    gaps = Counter(place["gap"] for each in coverages for place in each["places"])
    is_cut = any(each["cut_short"] for each in coverages)
    row = spent.cpu, spent.megabytes, cases, findings, gaps["too large"], is_cut, file.stem
    print(*row, file=sys.stderr)
    return row


def main() -> None:
    files = list(map(Path, sys.argv[1:])) or sorted(SHARED.glob("schemastore/*.json"))
    runs = sorted(map(measured, files), reverse=True)
    rows = [(name, f"{cpu:.1f}", f"{peak:.0f}", *counts) for cpu, peak, *counts, name in runs]
    heads = "Schema", "CPU s", "Peak MB", "Cases", "Findings", "Too large", "Cut short"
    table("The costliest runs", heads, rows[:_SHOWN])
    totals = (sum(run[column] for run in runs) for column in (3, 4, 5))
    print(
        "\nOver {} schemas: {} findings, {} keywords too large, {} cut short".format(
            len(runs), *totals
        )
    )


if __name__ == "__main__":
    main()
