"""report.json: all that a run found, for programs. schemas/report.schema.json describes it."""

import json
from collections.abc import Callable
from enum import Enum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from msgspec import Struct

from conformance.document.files import read_data
from conformance.document.parse import parse
from conformance.document.values import SURROGATE, Json
from conformance.document.write import write
from conformance.errors import InputError
from conformance.reports.text import code_point, inert
from conformance.results import Run
from conformance.schema.load import load_schema
from conformance.schema.oracle import Oracle
from conformance.shipped import SCHEMAS

FORMAT = 1

_STORED_AS = {"findings": "failures"}
_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def render(run: Run) -> str:
    report = {"format": FORMAT, "seed": run.seed, "exit_status": int(run.exit_status)}
    return json.dumps(report | _stored(run), indent=1) + "\n"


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
    run: Run = _restored(Run, report)
    return run


def _stored(value: Any) -> Json:
    if isinstance(value, Struct):
        members = {}
        for name, hint in _hints(type(value)).items():
            member = getattr(value, name)
            is_document = hint is Json and member is not None
            members[_STORED_AS.get(name, name)] = _stored(write(member) if is_document else member)
        return members
    if isinstance(value, frozenset | tuple | list):
        return list(map(_stored, sorted(value) if isinstance(value, frozenset) else value))
    if isinstance(value, str):  # strict parsers refuse a lone surrogate, even as an escape
        return SURROGATE.sub(lambda match: code_point(match[0]), value)
    return value


def _restored(kind: Any, stored: Json) -> Any:
    if stored is None:
        return None
    if kind is Json:  # kept as text, so that no reader rounds its numbers
        return parse(stored)
    if isinstance(kind, UnionType):
        return _restored(next(k for k in get_args(kind) if k is not NoneType), stored)
    if container := get_origin(kind):
        return container(_restored(get_args(kind)[0], item) for item in stored)
    if issubclass(kind, Enum | int | str):
        return kind(stored)
    members = {
        name: _restored(hint, stored[key])
        for name, hint in _hints(kind).items()
        if (key := _STORED_AS.get(name, name)) in stored
    }
    return kind(**members)
