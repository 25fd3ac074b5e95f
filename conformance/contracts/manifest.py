"""Reading `contract.toml`, and checking it against its published schema."""

import difflib
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from conformance.document.files import read_text
from conformance.document.pointer import pointer, walk
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.schema.load import load_schema
from conformance.schema.oracle import Oracle
from conformance.shipped import SCHEMAS

FILE_NAME = "contract.toml"
FORMAT = 1
_SCHEMA = SCHEMAS / "contract.schema.json"


def read_manifest(path: Path) -> dict[str, Json]:
    try:
        manifest = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}") from error
    oracle, shape = _published()
    if type(written := manifest.get("format")) is int and written > FORMAT:
        raise InputError(f"{path} has format {written}; this release reads format {FORMAT}")
    _check_keys(manifest, shape, str(path))
    for steps, value in walk(manifest):
        if not isinstance(value, str | int | list | dict):  # TOML also has floats and dates
            raise InputError(f"{path}: {pointer(steps)}: {value} must be text, in quotation marks")
    for violation in oracle.violations(manifest):
        place = f"{violation.pointer}: " if violation.pointer else ""
        raise InputError(f"{path}: {place}{violation.message}")
    return manifest


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a misspelt word; empty if nothing is close."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[close[0]]!r}?" if close else ""


@cache
def _published() -> tuple[Oracle, Json]:
    schema = load_schema(str(_SCHEMA))
    return Oracle(schema), schema.document


def _check_keys(value: Json, shape: Json, where: str) -> None:
    if isinstance(value, list):
        for item in value:
            _check_keys(item, shape.get("items", {}), where)
    elif isinstance(value, dict) and shape.get("additionalProperties") is False:
        known = shape["properties"]
        for key, member in value.items():
            if key not in known:
                advice = suggestion(key, known) or f"; the keys are {', '.join(known)}"
                raise InputError(f"{where}: unknown key {key!r}{advice}")
            _check_keys(member, known[key], f"{where}: {key}")
