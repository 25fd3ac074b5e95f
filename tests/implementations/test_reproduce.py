import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT, conformance


def findings_in(folder):
    report = json.loads((folder / "report.json").read_text())
    return [finding for result in report["results"] for finding in result["failures"]]


def test_a_mistake_at_six_places_is_one_finding_whose_command_fails_again(tmp_path):
    name = "verid-dollar-matches-before-a-newline"
    target = "cmd:" + shlex.join([sys.executable, "-m", "tests.implementations.catalog", name])
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    where = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(ROOT), "PATH": path}}

    few = ("--only", "*:trailing-newline", "--examples", 0)
    first = conformance("run", "verid", "--target", target, *few, **where)
    assert first.returncode == 1 and "Traceback" not in first.stderr, first.stderr
    (finding,) = findings_in(tmp_path / "reports")
    assert len(finding["places"]) == 6
    assert f"again: {finding['reproduce']}\n" in first.stdout

    again = subprocess.run(finding["reproduce"], shell=True, capture_output=True, **where)
    assert again.returncode == 1 and b"Traceback" not in again.stderr, again.stderr
    assert [each["text"] for each in findings_in(tmp_path / "reports/again")] == [finding["text"]]
    assert findings_in(tmp_path / "reports") == [finding], "the full report survives"
