"""Run the adapters of examples/matrix on exported suites, reproduce each cause, keep the matrix."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.contracts.load import BUILT_IN
from conformance.errors import ExitStatus
from conformance.reports.json_report import read_report
from conformance.results import Run, Status

ROOT = Path(__file__).resolve().parents[1]
ADAPTERS = "examples/matrix"
KEPT = ROOT / "reports" / "matrix"
SUMMARY = ROOT / "docs" / "reference" / "matrix.md"
TARGETS = {
    **{
        name: f"python:{ADAPTERS}/with_{name}.py:Adapter"
        for name in ("jsonschema", "fastjsonschema", "jsonschema_rs", "pydantic")
    },
    **{name: f"cmd:node {ADAPTERS}/with_{name}.js" for name in ("ajv", "zod")},
}
OF_VERID_ALONE = ("pydantic", "zod")
COLUMNS = ("validation", "identifiers", "decimals", "canonical", "versioning", "robustness")


def main() -> None:
    with TemporaryDirectory() as folder:
        site = Path(folder, "site")
        call("matrix", *run_each(Path(folder)), "--report-dir", site)
        run = read_report(site / "report.json")
        if run.problems or any(result.status is Status.ERROR for result in run.results):
            sys.exit("The matrix has no verdict for some target.")
        if unproved := sorted(causes_of(run) - reproduced()):
            sys.exit("\n  ".join([f"Not reproduced by {ADAPTERS}/reproduce.*:", *unproved]))
        # The files for programs are large, and nothing reads them here.
        for_programs = shutil.ignore_patterns("report.json", "junit.xml")
        shutil.copytree(site, KEPT, ignore=for_programs, dirs_exist_ok=True)
    summary = re.sub(r"\| On Verid .*\n(\|.*\n)+", lambda _: table(run), SUMMARY.read_text("utf-8"))
    SUMMARY.write_text(summary, "utf-8")
    print(f"{table(run)}\nEvery cause was reproduced. The report is in {KEPT.relative_to(ROOT)}.")


def run_each(scratch: Path) -> Iterator[Path]:
    """Each library on each suite that it supports, in a run of its own. Gives their folders."""
    for contract in BUILT_IN:
        suite = scratch / "suites" / contract
        call("export", contract, suite)
        for name, target in TARGETS.items():
            if contract == "verid" or name not in OF_VERID_ALONE:
                folder = scratch / "runs" / f"{name}-{contract}"
                call("replay", "--suite", suite, "--target", target, "--report-dir", folder)
                report = folder / "report.json"
                report.write_text(without_local_paths(report.read_text("utf-8"), scratch), "utf-8")
                yield folder


def call(*words: str | Path) -> None:
    command = [Path(sys.executable).with_name("conformance"), *words]
    status = subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL).returncode
    if status not in (ExitStatus.HOLDS, ExitStatus.VIOLATION):
        sys.exit(f"`{' '.join(map(str, words))}` ended with status {status}.")


def without_local_paths(text: str, scratch: Path) -> str:
    """Tracebacks and commands name files by their full paths."""
    for folder in (sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"), ROOT, scratch):
        text = text.replace(f"{folder}/", "")
    return text


def causes_of(run: Run) -> set[str]:
    names = {each.target: each.identity.name for each in run.subjects if each.identity}
    return {f"{names[cause.target]}: {cause.code}" for cause in run.causes}


def reproduced() -> set[str]:
    commands = [sys.executable, "reproduce.py"], ["node", "reproduce.js"]
    outputs = (subprocess.check_output(each, cwd=ROOT / ADAPTERS, text=True) for each in commands)
    return {line for output in outputs for line in output.splitlines()}


def table(run: Run) -> str:
    statuses = {(r.target, r.invariant): r.status for r in run.results if r.contract == "verid"}
    rows = [["On Verid", *COLUMNS], ["---"] * (len(COLUMNS) + 1)]
    for subject in run.subjects:
        if subject.contract == "verid" and (identity := subject.identity):
            cells = (statuses[subject.target, column] for column in COLUMNS)
            marked = (f"**{cell}**" if cell is Status.FAIL else cell for cell in cells)
            rows.append([f"{identity.name} {identity.version}", *marked])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    main()
