"""A badge for each target, as an endpoint of shields.io."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from conformance.document.files import read_data
from conformance.errors import InputError
from conformance.reports.overview import Overview
from conformance.results import Status

FOLDER = "badges"
_LABEL = "conformance"
_COLOURS = {Status.PASS: "brightgreen", Status.PARTIAL: "yellow", Status.FAIL: "red"}
_DEVICE = re.compile(r"(?i)\A(con|prn|aux|nul|com\d|lpt\d)(?=\.|\Z)")  # no file on Windows


def badges(overview: Overview) -> dict[str, str]:
    """The text of each, by the name of its file."""
    files: dict[str, str] = {}
    for target, label in overview.labels.items():
        total = overview.total(target)
        message = "no verdict" if total.status is Status.ERROR else total.short
        badge = {"schemaVersion": 1, "label": _LABEL, "message": message}
        badge["color"] = _COLOURS.get(total.status, "lightgrey")
        taken = {name.lower() for name in files}
        name = next(each for each in _file_names(label) if each.lower() not in taken)
        files[name] = json.dumps(badge) + "\n"
    return files


def _file_names(label: str) -> Iterator[str]:
    stem = re.sub(r"[^A-Za-z0-9_.]+", "-", label).strip(".-") or "target"
    stem = _DEVICE.sub(r"\1_", stem)
    yield f"{stem}.json"
    yield from (f"{stem}-{number}.json" for number in count(2))


def remove_others(folder: Path, kept: dict[str, str]) -> None:
    """The badge of a target that has left the matrix would go on showing its last result."""
    for path in folder.glob("*.json"):
        with suppress(InputError):
            badge = None if path.name in kept else read_data(path)
            if isinstance(badge, dict) and (badge.get("schemaVersion"), badge.get("label")) == (
                1,
                _LABEL,
            ):
                path.unlink()
