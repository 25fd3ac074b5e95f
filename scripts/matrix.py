"""Run the adapters of examples/matrix, reproduce what is found, and keep the report."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.errors import ExitStatus
from conformance.reports import html, markdown
from conformance.reports.json_report import read_report
from conformance.results import Run, Status

ROOT = Path(__file__).resolve().parents[1]
ADAPTERS = "examples/matrix"
KEPT = ROOT / "reports" / "matrix"
SUMMARY = ROOT / "docs" / "reference" / "matrix.md"
TARGETS = [
    *(
        f"python:{ADAPTERS}/with_{name}.py:Adapter"
        for name in ("jsonschema", "fastjsonschema", "jsonschema_rs", "pydantic")
    ),
    *(f"cmd:node {ADAPTERS}/with_{name}.js" for name in ("ajv", "zod")),
]
COLUMNS = ("validation", "identifiers", "decimals", "canonical", "versioning", "robustness")


def main() -> None:
    run = run_targets()
    if run.problems or any(result.status is Status.ERROR for result in run.results):
        sys.exit("The matrix has no verdict for some target.")
    if unproved := sorted(causes_of(run) - reproduced()):
        sys.exit("\n  ".join([f"Not reproduced by {ADAPTERS}/reproduce.*:", *unproved]))
    KEPT.mkdir(parents=True, exist_ok=True)
    (KEPT / "report.html").write_text(html.render(run), "utf-8")
    (KEPT / "report.md").write_text(markdown.render(run), "utf-8")
    summary = re.sub(r"\| On Verid .*\n(\|.*\n)+", lambda _: table(run), SUMMARY.read_text("utf-8"))
    SUMMARY.write_text(summary, "utf-8")
    print(f"{table(run)}\nEvery cause was reproduced. The report is in {KEPT.relative_to(ROOT)}.")


def run_targets() -> Run:
    with TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("conformance"), "run", "--report-dir", folder]
        command += ["--seed", "1", "--examples", "100", *(f"--target={each}" for each in TARGETS)]
        status = subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL).returncode
        report = Path(folder, "report.json")
        if status not in (ExitStatus.HOLDS, ExitStatus.VIOLATION) or not report.exists():
            sys.exit(f"The run ended with status {status}.")
        report.write_text(without_local_paths(report.read_text("utf-8")), "utf-8")
        return read_report(report)


def without_local_paths(text: str) -> str:
    """Tracebacks name files by their full paths."""
    for folder in (sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"), ROOT):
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
