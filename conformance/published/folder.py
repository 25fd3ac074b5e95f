"""The files of a published suite."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from conformance.document.files import naming, read_data
from conformance.document.lines import read_lines
from conformance.document.parse import parse
from conformance.document.values import Json, has_surrogate
from conformance.document.write import write_ascii
from conformance.errors import InputError
from conformance.schema.load import load_schema
from conformance.schema.oracle import Oracle
from conformance.schema.tables import check_table
from conformance.shipped import SCHEMAS

FORMAT = 1
INDEX, VECTORS, README, SCHEMA_FOLDER = "suite.json", "vectors.jsonl", "README.md", "schemas"


def read_index(folder: Path) -> Json:
    if not os.path.exists(folder / INDEX):
        raise InputError(f"{folder} holds no {INDEX}; `conformance export` writes a suite")
    index = read_data(folder / INDEX)
    check_table(index, "suite.schema.json", str(folder / INDEX))
    return index


def schema_file(folder: Path, name: str) -> Path:
    """A suite may come from a stranger, so it names no file outside its own schemas."""
    first, *rest = PurePosixPath(name).parts or ("",)
    if first != SCHEMA_FOLDER or not rest or ".." in rest or "\\" in name:
        raise InputError(f"{folder / INDEX} names {name!r}, which is not in {SCHEMA_FOLDER}/")
    return folder / name


def read_vectors(folder: Path) -> list[Json]:
    vectors: dict[str, Json] = {}
    for where, line in read_lines(folder / VECTORS):
        with naming(where):
            vector = parse(line)
            for violation in () if _format().is_valid(vector) else _format().violations(vector):
                raise InputError(f"{violation.pointer}: {violation.message}".removeprefix(": "))
            if has_surrogate(vector["text"]):
                raise InputError("`text` holds a lone surrogate, which may stand only as an escape")
            if vectors.setdefault(vector["id"], vector) is not vector:
                raise InputError(f"an earlier vector has the id {vector['id']}")
    return list(vectors.values())


def as_lines(vectors: Iterable[Json]) -> bytes:
    """In ASCII, so that no tool ends a line early, and a review shows what is invisible."""
    return "".join(f"{write_ascii(vector)}\n" for vector in vectors).encode("ascii")


def digest_of(vectors: Iterable[Json]) -> str:
    """That of the file as it was written, whatever git has since done to the ends of its lines."""
    return f"sha256:{hashlib.sha256(as_lines(vectors)).hexdigest()}"


@cache
def _format() -> Oracle:
    return Oracle(load_schema(str(SCHEMAS / "vector.schema.json")))
