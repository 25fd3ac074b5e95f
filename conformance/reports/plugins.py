"""Report formats that other packages add."""

from collections.abc import Collection
from importlib.metadata import EntryPoint, entry_points
from pathlib import PurePath

from conformance.errors import InputError
from conformance.reports.files import Format
from conformance.reports.text import brief
from conformance.results import Run

GROUP = "conformance.reports"


def installed_formats(taken: Collection[str]) -> dict[str, Format]:
    """By file name, which is the name of the entry point."""
    found: dict[str, Format] = {}
    for point in entry_points(group=GROUP):
        if point.name in taken or point.name in found:
            raise _error(point, "has the name of another report")
        if PurePath(point.name).name != point.name or point.name.startswith("."):
            raise _error(point, "needs a plain file name")
        found[point.name] = _loaded(point)
    return found


def _loaded(point: EntryPoint) -> Format:
    try:
        render = point.load()
    except Exception as error:
        raise _error(point, f"cannot be loaded: {error!r}") from error

    def guarded(run: Run) -> str | bytes:
        try:
            content = render(run)
        except Exception as error:
            raise _error(point, f"failed: {error!r}") from error
        if not isinstance(content, str | bytes):
            raise _error(point, f"returned {type(content).__name__}, and not text or bytes")
        return content

    return guarded


def _error(point: EntryPoint, trouble: str) -> InputError:
    return InputError(brief(f"the report {point.name} ({point.value}) {trouble}"))
