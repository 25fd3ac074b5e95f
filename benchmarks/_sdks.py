"""What the benchmarks of SDKs share: the packages, and a run with its causes."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks._measure import CONFORMANCE, cost

HOME = Path(tempfile.gettempdir(), "conformance-sdks")
TOLERATE = "--tolerate=unknown-members,defaults,null-as-absent,timestamps,binary64"


def node_project(*packages: str) -> Path:
    """A folder in which these npm packages are installed."""
    folder = HOME / "+".join(packages).replace("/", "-")
    _once(folder, ["npm", "install", "--ignore-scripts", "--prefix", folder, *packages])
    return folder


def environment(*packages: str) -> Path:
    """A virtual environment with these packages of PyPI."""
    folder = HOME / "+".join(packages)
    install = [folder / "bin" / "python", "-m", "pip", "install", *packages]
    _once(folder, [sys.executable, "-m", "venv", folder], install)
    return folder


def _once(folder: Path, *commands: Sequence[Any]) -> None:
    if not (folder / "ready").exists():
        for command in commands:
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        (folder / "ready").touch()


class Outcome(NamedTuple):
    cpu: float  # of the suite and its targets together
    report: dict[str, Any]

    @property
    def checked(self) -> str:
        results = [each for each in self.report["results"] if each["invariant"] == "robustness"]
        return f"{sum(each['cases'] > 0 for each in results)} of {len(results)}"

    @property
    def cases(self) -> str:
        results = (each for each in self.report["results"] if each["invariant"] == "robustness")
        return f"{sum(each['cases'] for each in results):,}"

    @property
    def codes(self) -> str:
        return ", ".join(f"`{cause['code']}`" for cause in self.report["causes"]) or "None"


def run(name: str, *words: object) -> Outcome:
    """The reports stay in a folder of that name, for whoever wants to read the causes."""
    folder = HOME / "reports" / name
    (folder / "report.json").unlink(missing_ok=True)
    spent = cost([*CONFORMANCE, "run", *words, "--seed=1", "--report-dir", folder])
    (folder / "terminal.txt").write_bytes(spent.output)
    return Outcome(spent.cpu, json.loads((folder / "report.json").read_text()))
