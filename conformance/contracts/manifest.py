"""Reading `contract.toml`."""

from pathlib import Path

from conformance.document.pointer import pointer, walk
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.moved import MOVED
from conformance.schema.tables import check_table, read_toml
from conformance.shipped import SCHEMAS

FILE_NAME = "contract.toml"
FORMAT = 1


def read_manifest(path: Path) -> dict[str, Json]:
    manifest = read_toml(path)
    for steps, value in walk(manifest):
        if not isinstance(value, str | int | list | dict):  # TOML also has floats and dates
            raise InputError(f"{path}: {pointer(steps)}: {value} must be text, in quotation marks")
    check_table(manifest, "contract.schema.json", str(path))
    return _inherited(manifest) | manifest


def _inherited(manifest: dict[str, Json]) -> dict[str, Json]:
    """A copy of a built-in manifest may be older than the keys `reference` and `phases`.

    It is known by the path that its module of rules had then, and takes them from the original.
    """
    rules = manifest.get("rules", "")
    for module in rules.values() if isinstance(rules, dict) else [rules]:
        package, _, inner = module.partition(".")
        if package == "conformance" and inner in MOVED:
            original = SCHEMAS / inner.rpartition(".")[2] / FILE_NAME
            shipped = read_toml(original) if original.is_file() else {}
            return {key: shipped[key] for key in ("reference", "phases") if key in shipped}
    return {}
