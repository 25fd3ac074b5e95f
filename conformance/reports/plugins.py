"""Report formats that other packages add."""

from collections.abc import Collection
from pathlib import PurePath

from conformance.entry_points import installed
from conformance.errors import InputError
from conformance.reports.files import Format
from conformance.reports.text import brief
from conformance.results import Run


def installed_formats(taken: Collection[str]) -> dict[str, Format]:
    """By file name, which is the name of the entry point."""
    found = {}
    for name, load in installed("reports").items():
        if name in taken:
            raise _error(name, "has the name of another report")
        if PurePath(name).name != name or name.startswith("."):
            raise _error(name, "needs a plain file name")
        found[name] = _guarded(name, load())
    return found


def _guarded(name: str, render: Format) -> Format:
    def guarded(run: Run) -> str | bytes:
        try:
            content = render(run)
        except Exception as error:
            raise _error(name, f"failed: {error!r}") from error
        if not isinstance(content, str | bytes):
            raise _error(name, f"returned {type(content).__name__}, and not text or bytes")
        return content

    return guarded


def _error(name: str, trouble: str) -> InputError:
    return InputError(brief(f"{name}, which is installed in conformance.reports, {trouble}"))
