"""Reading `contract.toml`."""

import re
from pathlib import Path

from conformance.document.pointer import pointer, walk
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.schema.tables import check_table, read_toml
from conformance.shipped import SCHEMAS

FILE_NAME = "contract.toml"
FORMAT = 1
_OLD_RULES = re.compile(r"^conformance\.contracts\.(verid|loyumi|velox|wazuh)$")
_OLD_REFERENCE = re.compile(r"(?<=^python:)conformance\.reference\.(verid|loyumi|velox|wazuh)(?=:)")


def read_manifest(path: Path) -> dict[str, Json]:
    manifest = read_toml(path)
    for steps, value in walk(manifest):
        if not isinstance(value, str | int | list | dict):  # TOML also has floats and dates
            raise InputError(f"{path}: {pointer(steps)}: {value} must be text, in quotation marks")
    check_table(manifest, "contract.schema.json", str(path))
    return _migrated(manifest)


def _migrated(manifest: dict[str, Json]) -> dict[str, Json]:
    """A copy of a built-in manifest may name its modules where they once were.

    It is then older than the keys `reference` and `phases` too, and takes them from the original.
    """
    rules = manifest.get("rules", "")
    modules = rules.values() if isinstance(rules, dict) else [rules]
    if old := next(filter(None, map(_OLD_RULES.fullmatch, modules)), None):
        shipped = read_toml(SCHEMAS / old[1] / FILE_NAME)
        manifest = {
            key: shipped[key] for key in ("reference", "phases") if key in shipped
        } | manifest
    return manifest | {
        key: _renamed(manifest[key]) for key in ("rules", "reference") if key in manifest
    }


def _renamed(value: Json) -> Json:
    if isinstance(value, dict):
        return {entry: _renamed(module) for entry, module in value.items()}
    value = _OLD_RULES.sub(r"conformance.builtin.\1.rules", value)
    return _OLD_REFERENCE.sub(r"conformance.builtin.\1.reference", value)
