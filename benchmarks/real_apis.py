"""`fuzz --openapi` beside schemathesis, on three real servers from the registries.

Each tool gets a fresh server, and schemathesis the time that we took. The findings are sorted into
causes by the patterns of `real_apis.toml`, which are model-labelled. `REAL_APIS` names a folder
that keeps the servers and the results: a result that is there is scored again, and not measured.
"""

import json
import os
import re
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import urllib3

from benchmarks import _servers
from benchmarks._measure import CONFORMANCE, cost, table
from conformance.document.yaml import parse_yaml
from conformance.openapi.description import Description
from conformance.openapi.operation import openness

_SERVERS = {"loopback": _servers.loopback, "jupyter": _servers.jupyter, "kinto": _servers.kinto}
_EXAMPLES = 20


def ours(server: _servers.Running, folder: str, _seconds: float = 0) -> tuple[float, list[str]]:
    words = ["--openapi", server.description, "--examples", _EXAMPLES, "--report-dir", folder]
    words += [word for glob in server.excluded for word in ("--exclude", glob)]
    words += ["--allow-delete", "--other-methods", "--strict-statuses"]  # its peer's defaults
    words += ["--allow-write", "*", "--show-responses"]
    spent = cost([*CONFORMANCE, "fuzz", *words, *_both(server)])
    report = json.loads(Path(folder, "report.json").read_text())
    failures = defaultdict(list)  # the crashes that scripts find in one operation share an id
    for result in report["results"]:
        for each in result["failures"]:
            failures[result["contract"], result["entry"], each["id"], each["code"]].append(each)
    every = (each for alike in failures.values() for each in alike)
    occurrences = Counter(root for each in every for root in each["roots"])
    findings = []
    for cause in report["causes"]:
        where = cause["where"][0]
        alike = [
            failures[w["contract"], w["entry"], w["id"], cause["code"]] for w in cause["where"]
        ]
        shown = min(
            alike[0], key=lambda each: abs(occurrences[(*each["roots"], "")[0]] - len(alike))
        )
        alike[0].remove(shown)
        parts = (shown["pointer"], cause["message"], shown["text"][:200], shown["got"][:200])
        findings.append(" | ".join([cause["code"], where["contract"], *parts, shown["hint"][:80]]))
    return spent.cpu, findings


def theirs(server: _servers.Running, folder: str, seconds: float) -> tuple[float, list[str]]:
    report = Path(folder, "junit.xml")
    words = [server.description, "--max-examples", _EXAMPLES, "--continue-on-failure"]
    words += ["--max-time", round(seconds)]
    words += ["--report", "junit", "--report-junit-path", report]
    if excluded := "|".join(glob.replace("*", ".*") for glob in server.excluded):
        words += ["--exclude-path-regex", f"^({excluded})$"]
    spent = cost([sys.executable, "-m", "schemathesis.cli", "run", *words, *_both(server)])
    findings = []
    for failure in ElementTree.parse(report).iter("failure"):
        for case in re.split(r"(?m)^\d+\. Test Case ID: .*\n", failure.text or "")[1:]:
            head, _, curl = case.partition("Reproduce with:")
            reply = " ".join(re.split(r"(?m)^(?=\[\d{3}\])", head)[-1].split())[:200]
            for title, detail in re.findall(r"(?m)^- (.*)\n((?:\n|    .*\n)*)", head):
                parts = (title, " ".join(detail.split())[:300], " ".join(curl.split())[:400], reply)
                findings.append(" | ".join(parts))
    return spent.cpu, findings


def _both(server: _servers.Running) -> list[object]:
    return [
        "--url",
        server.url,
        "--seed",
        1,
        *(["--header", server.header] if server.header else []),
    ]


def reached(server: _servers.Running) -> tuple[int, int]:
    """The operations that gave a 2xx, and all that could be called."""
    log = list(server.log)
    headers = dict([server.header.split(": ")]) if server.header else {}
    text = urllib3.request("GET", server.description, headers=headers).data.decode()
    every = Description(parse_yaml(text), "api", None, {}).operations
    chosen = {each for each in every if not any(map(each.is_named_by, server.excluded))}
    base = urllib3.util.parse_url(server.url).path or ""
    accepted = {(method, path.removeprefix(base)) for method, path, status in log if status < 300}
    meant = (
        min((o for o in every if o.method == method and o.takes(path)), key=openness, default=None)
        for method, path in accepted
    )
    return len(chosen.intersection(meant)), len(chosen)


def measured(folder: Path, name: str, tool, seconds: float = 0) -> dict:
    kept = folder / f"{name}-{tool.__name__}.json"
    if not kept.exists():
        (reports := kept.with_suffix("")).mkdir(exist_ok=True)
        with _SERVERS[name](folder) as server:
            start = time.monotonic()
            cpu, findings = tool(server, str(reports), seconds)
            result = {"cpu": cpu, "requests": len(server.log), "findings": findings}
            result["seconds"] = time.monotonic() - start
            kept.write_text(json.dumps(result | {"reached": reached(server)}, indent=1))
    return json.loads(kept.read_text())


def sorted_out(findings: list[str], labels: list[dict], side: str) -> list[dict]:
    """The label of each finding. One that has none is printed, to be looked into."""
    found = []
    for finding in findings:
        fitting = (each for each in labels if re.search(each.get(side, "(?!)"), finding, re.DOTALL))
        if (label := next(fitting, None)) is None:
            print(f"not labelled ({side}): {finding}")
        found.append(label or {"cause": finding, "false": True})
    return found


def main() -> None:
    os.environ |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    labels = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    rows, missed = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("REAL_APIS", scratch))
        _servers.install(folder)
        for name in _SERVERS:
            causes, seconds = {}, 0.0
            for tool, title in ((ours, "conformance"), (theirs, "schemathesis")):
                result = measured(folder, name, tool, seconds)
                seconds = result["seconds"]
                found = sorted_out(result["findings"], labels.get(name, []), tool.__name__)
                true = [each["cause"] for each in found if not each.get("false")]
                causes[title] = set(true)
                each_cause = f"{len(true) / max(len(set(true)), 1):.1f}"
                counts = [len(set(true)), len(found) - len(true), each_cause]
                costs = [f"{result['requests']:,}", f"{seconds:.0f}", f"{result['cpu']:.0f}"]
                rows.append([name, title, *counts, "{} of {}".format(*result["reached"]), *costs])
            missed += (f"{name}: {each}" for each in causes["schemathesis"] - causes["conformance"])
    heads = ["Server", "Tool", "True causes", "False findings", "Findings a cause"]
    table("Real APIs, seed 1", [*heads, "Operations reached", "Requests", "Wall s", "CPU s"], rows)
    print("\nFailed by schemathesis alone:", "; ".join(sorted(missed)) or "nothing")


if __name__ == "__main__":
    main()
