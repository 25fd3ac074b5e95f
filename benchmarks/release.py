"""The CPU time of everyday commands, beside the last release's, the two at once on one core."""

import compileall
import io
import json
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks._measure import ROOT, cost, on_one_core, table

RELEASE = "268d7b6"
_STOCK = f"python:{ROOT / 'examples' / 'stock_jsonschema.py'}:validate"
_VERID = ROOT / "schemas" / "verid"
JOBS = {
    "`run`, the four references": ["run", "--seed=1"],
    "`run verid`, stock jsonschema": ["run", "verid", "--seed=1", f"--target={_STOCK}"],
    "`generate verid`": ["generate", "verid"],
    "`generate loyumi`": ["generate", "loyumi"],
    "`generate verid --random 5000`": ["generate", "verid", "--random=5000"],
    "`diff` of Verid's versions": ["diff", _VERID / "v1.0.derived.json", "verid"],
    "`audit verid`": ["audit", "verid"],
    "`run --help`": ["run", "--help"],
}
# The given tree comes first on the path, in this process and in a reference's.
_FROM = """
import os, sys
sys.path[0] = os.environ["PYTHONPATH"] = sys.argv.pop(1)
from conformance.cli import main
try:
    main()
finally:
    if os.path.exists("reports/report.json"):
        print(open("reports/report.json").read().replace("\\n", ""))
"""


def _cases(arguments: list[object], output: bytes) -> int | None:
    lines = output.splitlines()
    if arguments[0] == "generate":
        return len(lines)
    if arguments[0] == "run" and "--help" not in arguments:
        results = json.loads(lines[-1])["results"]
        return sum(each["cases"] for each in results if each["invariant"] == "robustness")
    return None


def rows(released: Path) -> Iterator[tuple[str, ...]]:
    for name, arguments in JOBS.items():
        commands = [[sys.executable, "-c", _FROM, tree, *arguments] for tree in (released, ROOT)]
        with on_one_core(), ThreadPoolExecutor() as pool:
            then, now = pool.map(cost, commands)
        counts = [_cases(arguments, each.output) for each in (then, now)]
        cases = " and ".join(f"{count:,}" for count in counts if count)
        yield name, cases, f"{then.cpu:.2f}", f"{now.cpu:.2f}", f"{now.cpu / then.cpu:.2f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as tree:
            tree.extractall(folder, filter="data")
        compileall.compile_dir(Path(folder, "conformance"), quiet=1)
        heads = ("Command", "Cases, then and now", "Released, CPU s", "Now, CPU s", "Ratio")
        table(f"Against {RELEASE}", heads, rows(Path(folder)))
