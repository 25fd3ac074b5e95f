"""What the manifests of two releases say beyond their schemas. It is noted, and never run."""

import os
from collections.abc import Iterator
from pathlib import Path

from conformance.diff.changes import ReleaseChange, effects
from conformance.diff.codes import ChangeCode
from conformance.diff.uncompared import differences, not_compared
from conformance.document.values import Json

_COMPARED = "format", "name", "version", "versions", "schema", "entries", "refs", "audit"


def uncompared_terms(old: Json, new: Json) -> Iterator[ReleaseChange]:
    if old is not None and new is not None and (keys := differences(old, new)):
        message = f"the manifest's {not_compared(keys)}"
        yield ReleaseChange(ChangeCode.NOT_COMPARED, "#", message, effects())


def terms(manifest: Json, folder: Path) -> Json:
    """With the text of each file that it names, such as a module of rules, for its name."""
    if isinstance(manifest, dict):
        return {key: terms(each, folder) for key, each in manifest.items() if key not in _COMPARED}
    file = folder / manifest.partition(":")[0] if isinstance(manifest, str) else None
    return file.read_text(errors="replace") if file and os.path.isfile(file) else manifest
