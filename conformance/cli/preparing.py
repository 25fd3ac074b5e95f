"""The job that a command line describes, for a caller that will run it in its own way."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec import Struct, field

from conformance.errors import InputError

if TYPE_CHECKING:
    from conformance.cli.running import Plan
    from conformance.engine.job import Job


class Preparation(Struct, frozen=True):
    plan: "Plan | None" = None  # in place of `--target`
    folder: Path = Path()  # where the search for settings begins, and what `table` is relative to
    table: dict[str, Any] = field(default_factory=dict)  # settings that win over the file's
    defaults: dict[str, str] = field(default_factory=dict)  # and those that yield to them


class Prepared(Exception):
    def __init__(self, job: "Job") -> None:
        self.job = job


def preparation() -> Preparation | None:
    return click.get_current_context().find_object(Preparation)


def prepared(name: str, arguments: Sequence[str], how: Preparation) -> "Job":
    command: click.Command = importlib.import_module(f"conformance.cli.{name}").command
    try:
        with command.make_context(name, list(arguments), obj=how) as context:
            command.invoke(context)
    except Prepared as ready:
        return ready.job
    except click.UsageError as error:
        raise InputError(error.format_message()) from None
    raise AssertionError(f"{name} ended without a job")
