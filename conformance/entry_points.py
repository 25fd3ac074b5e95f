"""What other installed packages add: targets, invariants and reports."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from conformance.errors import InputError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint, EntryPoints


def installed(kind: str) -> dict[str, Callable[[], Any]]:
    """A loader for each name in the entry point group `conformance.KIND`."""
    found = _all().select(group=f"conformance.{kind}")
    return {each.name: partial(_load, each) for each in sorted(found, key=lambda each: each.name)}


@cache
def _all() -> "EntryPoints":
    from importlib.metadata import EntryPoints, distributions

    return EntryPoints(each for package in distributions() for each in package.entry_points)


def _load(entry_point: "EntryPoint") -> Any:
    try:
        return entry_point.load()
    except Exception as error:
        what = f"{entry_point.value}, which is installed in {entry_point.group}"
        raise InputError(f"cannot load {what}: {type(error).__name__}: {error}") from error
