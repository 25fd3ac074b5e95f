"""Options that several commands share."""

import math
import os
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from conformance import limits
from conformance.errors import InputError

Command = Callable[..., Any]

COUNT = click.IntRange(0, 10**12)
_LONGEST_WAIT = 86_400


def _seconds(_: click.Context, option: click.Parameter, value: float) -> float:
    if math.isnan(value) or not 0 < value <= _LONGEST_WAIT:
        raise InputError(f"{option.opts[0]} takes seconds, above 0 and up to {_LONGEST_WAIT:,}")
    return value


def budget_seconds(_: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not value >= 0:  # nor is NaN
        raise InputError(f"{option.opts[0]} takes seconds, 0 or more")
    return value


def time_option(flag: str, default: float, what: str) -> Command:
    text = f"Seconds to wait for {what} ({default:g})."
    return click.option(flag, default=default, metavar="S", callback=_seconds, help=text)


def stacked(*decorators: Command) -> Command:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _refs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Path]:
    refs = {}
    for pair in given:
        # Either side may hold "=", so the split is the one that leaves a file.
        splits = [(pair[:at], pair[at + 1 :]) for at, c in enumerate(pair) if c == "="]
        splits = [(uri, os.path.expanduser(file)) for uri, file in splits if uri and file]
        if not splits:
            raise InputError(f"--ref takes URI=FILE, not {pair!r}")
        found = next((split for split in splits if os.path.exists(split[1])), None)
        if found is None:
            raise InputError(f"--ref {pair}: there is no file or folder {splits[-1][1]}")
        refs[found[0]] = Path(found[1])
    return refs


def ref_option(command: Command) -> Command:
    """Gives the command `refs`, a mapping of URIs to paths."""
    return click.option(
        "--ref",
        "refs",
        multiple=True,
        metavar="URI=FILE",
        callback=_refs,
        help="Read this $ref from a file, or all that start with URI from a folder. Repeats.",
    )(command)


entry_option = click.option(
    "--entry",
    multiple=True,
    metavar="GLOB",
    help="Only the entry points or definitions with such a name. Repeats.",
)


def limit_options(command: Command) -> Command:
    """Adds a flag for each limit, and runs the command under them."""

    @wraps(command)
    def limited(*args: Any, **options: Any) -> Any:
        given = {limit.name: options.pop(limit.name) for limit in fields(limits.Limits)}
        with limits.applied(limits.Limits(**given)):
            return command(*args, **options)

    decorated: Command = limited
    for limit in reversed(fields(limits.Limits)):
        decorated = click.option(
            limits.flag(limit.name),
            type=COUNT,
            default=limit.default,
            metavar="N",
            help=f"At most N {limit.metadata['what']} ({limit.default:,}).",
        )(decorated)
    return decorated
