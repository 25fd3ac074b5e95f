"""Published bugs of real libraries: how many a default run reports.

python -m benchmarks.history [--only GLOB] [--command COMMAND] [-- FLAG ...]

Each bug has a faulty and a fixed release, which pip or npm installs into the temporary folder. It
counts as reported when the fixed release gives another answer to the document of some finding, and
a run on the fixed release does not report that finding. Where a release fixed several bugs, the
document must also match the bug's pattern `like`.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from benchmarks._measure import CONFORMANCE, table
from conformance.document.write import printable

HERE = Path(__file__).parent / "_history"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"

Bug = dict[str, Any]


def adapter(bug: Bug, release: str) -> list[str]:
    """Install the "faulty" or the "fixed" release, and return the command of its adapter."""
    library, version = bug["library"], bug[release]
    home = Path(tempfile.gettempdir(), "conformance-history", f"{library}-{version}")
    if bug["registry"] == "npm":
        install = ["npm", "install", "--ignore-scripts", "--prefix", home, f"{library}@{version}"]
        command = ["env", f"NODE_PATH={home}/node_modules", "node", HERE / "libraries.js"]
    else:
        wanted = f"{library}=={version}", *bug.get("with", ())
        install = [sys.executable, "-m", "pip", "install", "--target", home, *wanted]
        command = ["env", f"PYTHONPATH={home}", sys.executable, "-Wignore", HERE / "libraries.py"]
    if not (home / "ready").exists():
        subprocess.run(install, check=True, capture_output=True)
        (home / "ready").touch()
    return [*map(str, command), library, bug.get("model", "")]


def answer(command: list[str], schema: Any, text: str) -> Any:
    """The reply to one document, or None for a crash or a hang."""
    requests = {"op": "hello", "schema": schema}, {"op": "check", "id": 1, "text": text}
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    try:
        done = subprocess.run(command, input=lines, capture_output=True, text=True, timeout=5)
    except subprocess.TimeoutExpired:
        return None
    hello, *replies = done.stdout.split("\n")[:-1] or [None]
    assert hello, done.stderr
    return json.loads(replies[0]) | {"reason": None} if replies else None


def findings(run: Sequence[str], schema: Any, target: list[str]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "schema.json").write_text(json.dumps(schema))
        flags = "schema.json", "--target", "cmd:" + shlex.join(target), "--seed=1", "--timeout=3"
        subprocess.run([*run, *flags], cwd=folder, capture_output=True)
        results = json.loads(Path(folder, "reports/report.json").read_text())["results"]
    return [failure for result in results for failure in result["failures"]]


def reported_by(run: Sequence[str], bug: Bug) -> str | None:
    """The id of the case that reports the bug."""
    schema = {"$schema": DRAFT_7} | bug["schema"]
    faulty, fixed = adapter(bug, "faulty"), adapter(bug, "fixed")

    def shows(text: str) -> bool:
        is_alike = re.search(bug.get("like", ""), text) is not None
        return is_alike and answer(faulty, schema, text) != answer(fixed, schema, text)

    assert shows(bug["input"]), f"{bug['report']} does not show on its own input"
    showing = [each for each in findings(run, schema, faulty) if shows(each["text"])]
    later = findings(run, schema, fixed) if showing else []
    lasting = {(each["text"], each.get("code")) for each in later}
    gone = (each for each in showing if (each["text"], each.get("code")) not in lasting)
    return next((each["id"] for each in gone), None)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", default="*", help="of the report")
    parser.add_argument("--command", type=shlex.split, default=CONFORMANCE)
    parser.add_argument("flags", nargs="*", help="for `run`")
    options = parser.parse_args()
    bugs = map(json.loads, (HERE / "bugs.jsonl").read_text().splitlines())
    cases: list[str | None] = []

    def rows() -> Iterator[tuple[str, ...]]:
        for bug in (each for each in bugs if fnmatch(each["report"], options.only)):
            cases.append(reported_by([*options.command, "run", *options.flags], bug))
            yield bug["report"], f"`{printable(bug['input'][:50])}`", cases[-1] or "MISSED"

    table("Published bugs", ("Bug", "Shown by", "Reported as"), rows())
    print(f"\n{sum(map(bool, cases))} of {len(cases)} are reported")


if __name__ == "__main__":
    main()
