"""Reading `contract.toml`."""

from pathlib import Path

from conformance.document.pointer import pointer, walk
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.schema.tables import check_table, read_toml

FILE_NAME = "contract.toml"
FORMAT = 1


def read_manifest(path: Path) -> dict[str, Json]:
    manifest = read_toml(path)
    for steps, value in walk(manifest):
        if not isinstance(value, str | int | list | dict):  # TOML also has floats and dates
            raise InputError(f"{path}: {pointer(steps)}: {value} must be text, in quotation marks")
    check_table(manifest, "contract.schema.json", str(path))
    return manifest
