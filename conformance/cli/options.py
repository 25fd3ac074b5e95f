"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from conformance import limits
from conformance.config import OPTIONS
from conformance.config.keywords import split_limits, split_reference
from conformance.errors import InputError

Command = Callable[..., Any]

COUNT = click.IntRange(0, 10**12)


def budget_seconds(_: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not value >= 0:  # nor is NaN
        raise InputError(f"{option.opts[0]} takes seconds, 0 or more")
    return value


def stacked(*decorators: Command) -> Command:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def ref_flag(name: str) -> Command:
    """Gives the command a mapping of URIs to paths, under that name."""
    _, option = OPTIONS["ref"]
    return click.option(
        "--ref",
        name,
        multiple=True,
        metavar=option.metavar,
        callback=lambda _, __, given: dict(map(split_reference, given)),
        help=option.help,
    )


ref_option = ref_flag("refs")
entry_option = click.option("--entry", multiple=True, metavar="GLOB", help=OPTIONS["entry"][1].help)
limit_flags = stacked(
    *(
        click.option(
            limits.flag(limit.name),
            type=COUNT,
            default=limit.default,
            metavar="N",
            help=f"At most N {limit.metadata['what']} ({limit.default:,}).",
        )
        for limit in fields(limits.Limits)
    )
)


def limit_options(command: Command) -> Command:
    """For a command that does its own work: adds `limit_flags`, and runs it under them."""

    @wraps(command)
    def limited(*args: Any, **options: Any) -> Any:
        bounds, others = split_limits(options)
        with limits.applied(bounds):
            return command(*args, **others)

    decorated: Command = limit_flags(limited)
    return decorated
