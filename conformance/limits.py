"""The limits on work and size. Each field is also a flag: `max_depth` is `--max-depth`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import ParamSpec, TypeVar

from conformance.errors import LimitError

_P = ParamSpec("_P")
_R = TypeVar("_R")

_MOST_FRAMES = 8_000  # well within the usual 8 MiB stack


def _limit(default: int, what: str) -> int:
    return field(default=default, metadata={"what": what})


@dataclass(frozen=True)
class Limits:
    max_file_bytes: int = _limit(64 << 20, "bytes in a file")
    max_depth: int = _limit(200, "levels of nesting")
    max_number_digits: int = _limit(4_000, "digits in a number, once its exponent is written out")
    max_yaml_nodes: int = _limit(2_000_000, "values in a YAML file, with its aliases expanded")
    max_subschemas: int = _limit(500_000, "subschemas, with references resolved")
    max_automaton_states: int = _limit(50_000, "states in the automaton of a pattern")
    max_document_size: int = _limit(100_000, "characters or items in one generated value")
    max_repeated_places: int = _limit(3_000, "further uses of definitions that the sweep visits")
    max_sweep_steps: int = _limit(10_000_000, "steps of work in the sweep of one entry point")
    max_reply_bytes: int = _limit(32 << 20, "bytes in one reply of a target")
    max_restarts: int = _limit(50, "restarts of a target that crashed or hung")


_current = ContextVar("limits", default=Limits())  # noqa: B039 (frozen)


def current() -> Limits:
    return _current.get()


@contextmanager
def applied(limits: Limits) -> Iterator[None]:
    token = _current.set(limits)
    try:
        yield
    finally:
        _current.reset(token)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class PastLimitError(LimitError):
    name = ""  # of the limit


def exceeded(name: str, subject: str) -> LimitError:
    """The error for a `subject` that is past the limit called `name`."""
    what = Limits.__dataclass_fields__[name].metadata["what"]
    value = getattr(current(), name)
    error = PastLimitError(
        f"{subject} is past the limit of {value:,} {what}; {flag(name)} raises it"
    )
    error.name = name
    return error


@contextmanager
def room() -> Iterator[None]:
    """As much recursion as the stack can bear, and a `LimitError` past that."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, _MOST_FRAMES))
    try:
        yield
    except RecursionError as error:
        raise LimitError(
            f"the nesting is too deep to follow, whatever {flag('max_depth')} allows"
        ) from error
    finally:
        sys.setrecursionlimit(usual)


def roomy(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Let a recursive function with no side effects go as deep as `max_depth` allows.

    The interpreter's own limit is raised only for a call that has run into it.
    """

    @wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return function(*args, **kwargs)
        except RecursionError:
            pass
        with room():
            return function(*args, **kwargs)

    return call
