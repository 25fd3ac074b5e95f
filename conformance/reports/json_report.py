"""report.json: all that a run found, for programs. schemas/report.schema.json describes it."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from conformance.document.files import read_data
from conformance.document.parse import parse
from conformance.document.values import SURROGATE, Json
from conformance.document.write import write
from conformance.errors import InputError
from conformance.reports.text import code_point, inert
from conformance.results import Cause, Finding, Run
from conformance.schema.load import load_schema
from conformance.schema.oracle import Oracle
from conformance.shipped import SCHEMAS

FORMAT = 1

_BEYOND_ASCII = re.compile("[^\0-~]+")


def render(run: Run) -> str:
    report = {
        "format": FORMAT,
        "seed": run.seed,
        "exit_status": run.exit_status,
        "causes": list(map(_summary, run.causes)),
        "requirements": run.requirements,
        **msgspec.to_builtins(_with_contexts(run, write), order="deterministic"),
    }
    text = json.dumps(msgspec.to_builtins(report), ensure_ascii=False)
    # Strict parsers refuse a lone surrogate, even as an escape.
    text = SURROGATE.sub(lambda match: code_point(match[0]), text)
    text = _BEYOND_ASCII.sub(lambda match: json.dumps(match[0])[1:-1], text)
    return msgspec.json.format(text, indent=1) + "\n"


def read_report(path: Path) -> Run:
    """The run that a report.json records."""
    report, name = read_data(path), inert(str(path))
    if isinstance(report, dict) and report.get("format", FORMAT) != FORMAT:
        found = inert(write(report["format"]))
        raise InputError(f"{name} has format {found}, and this version reads format {FORMAT}")
    oracle = Oracle(load_schema(str(SCHEMAS / "report.schema.json")))
    if violations := oracle.violations(report):
        where, why = violations[0].pointer or "the top", violations[0].message
        raise InputError(f"{name} is not a report: at {inert(where)}, {inert(why)}")
    try:
        return _with_contexts(msgspec.convert(report, Run), parse)
    except (msgspec.ValidationError, InputError, UnicodeError) as error:
        raise InputError(f"{name} is not a report: {inert(str(error))}") from None


def _summary(cause: Cause) -> dict[str, Any]:
    names = ("code", "invariant", "target", "message", "harm", "waived", "cases", "where")
    return {name: getattr(cause, name) for name in names}


def _with_contexts(run: Run, convert: Callable[[Any], Json]) -> Run:
    """A context is stored as JSON text, so that no reader rounds its numbers."""

    def converted(finding: Finding) -> Finding:
        context = finding.context
        return finding if context is None else replace(finding, context=convert(context))

    results = [replace(each, findings=tuple(map(converted, each.findings))) for each in run.results]
    return replace(run, results=results)
