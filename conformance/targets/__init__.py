"""Implementations under test, behind one small interface."""

import importlib
from difflib import get_close_matches

from conformance.entry_points import installed
from conformance.errors import InputError
from conformance.targets.base import Target
from conformance.targets.options import TargetOptions

# The module whose `make(spec, options)` builds each kind. It is imported only when used.
# Another package adds a kind through the entry point group `conformance.targets`.
KINDS = {
    "cmd": "command",
    "python": "python",
    "node": "node",
    "bowtie": "bowtie",
    "answers": "answers",
    "unix": "unix",
    "native": "native",
    "ws": "websocket",
    "http": "http.target",
    "https": "http.target",
}


def make_target(spec: str, options: TargetOptions) -> Target:
    """The target that `spec` names. Nothing is started yet."""
    kind, colon, _ = ("http:" if spec.startswith("${") else spec).partition(":")
    if not colon or kind not in KINDS:
        added = installed("targets")
        if colon and kind in added:
            made: Target = added[kind]()(spec)
            return made
        kinds = ", ".join(f"{known}:" for known in (*KINDS, *added))
        raise InputError(
            f"the target {spec!r} begins with none of {kinds}; did you mean {_suggestion(spec)!r}?"
        )
    target: Target = importlib.import_module(f"{__name__}.{KINDS[kind]}").make(spec, options)
    return target


def _suggestion(spec: str) -> str:
    kind, colon, rest = spec.partition(":")
    if colon and (close := get_close_matches(kind.lower(), KINDS, n=1, cutoff=0.5)):
        return f"{close[0]}:{rest}"
    if colon and (kind.endswith((".js", ".cjs", ".mjs")) or kind.startswith("@")):
        return f"node:{spec}"
    if colon and (kind.endswith(".py") or not {" ", "/"} & set(spec)):
        return f"python:{spec}"
    return f"cmd:{rest if colon and kind.isalpha() else spec}"
