"""Our own files: reading TOML, and checking a table against its published schema."""

import math
import tomllib
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from conformance.document.files import read_text
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.phrases import suggestion
from conformance.schema.load import load_schema
from conformance.schema.oracle import Oracle
from conformance.shipped import SCHEMAS

_PASTED = {"\xa0": "a no-break space", "\u201c": "curly quotation marks"}


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text if "\n" in text else text.replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        pasted = next((f"; it holds {name}" for each, name in _PASTED.items() if each in text), "")
        raise InputError(f"{path} is not TOML: {error}{pasted}") from error


def as_json(value: Any) -> Json:
    """What JSON has no type for, such as a date or a path, becomes text."""
    if isinstance(value, dict):
        return {name: as_json(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    if isinstance(value, float) and math.isfinite(value):
        return Decimal(repr(value))
    return value if isinstance(value, int | Decimal | None) else str(value)


def check_table(table: Json, schema: str, where: str) -> None:
    """Against the published schema of that name."""
    oracle, shape = _published(schema)
    known = shape["properties"]["format"]["const"]
    if isinstance(table, dict) and type(written := table.get("format")) is int and written > known:
        raise InputError(f"{where} has format {written}; this release reads format {known}")
    _check_keys(table, shape, shape, where)
    for violation in () if oracle.is_valid(table) else oracle.violations(table):
        place = f"{violation.pointer}: " if violation.pointer else ""
        raise InputError(f"{where}: {place}{violation.message}")


@cache
def _published(name: str) -> tuple[Oracle, Json]:
    schema = load_schema(str(SCHEMAS / name))
    return Oracle(schema), schema.document


def _check_keys(value: Json, shape: Json, root: Json, where: str) -> None:
    shape = root if shape.get("$ref") == "#" else shape
    if isinstance(value, list):
        for item in value:
            _check_keys(item, shape.get("items", {}), root, where)
    elif isinstance(value, dict) and shape.get("additionalProperties") is False:
        known = shape["properties"]
        for key, member in value.items():
            if key not in known:
                advice = suggestion(key, known) or f"; the keys are {', '.join(known)}"
                raise InputError(f"{where}: unknown key {key!r}{advice}")
            _check_keys(member, known[key], root, f"{where}: {key}")
