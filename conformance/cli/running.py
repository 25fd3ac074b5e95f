"""The flags of the commands that check a target, and the run that they describe."""

import math
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

import click

from conformance import limits
from conformance.cli.options import Command, limit_options, ref_option
from conformance.errors import InputError, NoVerdictError
from conformance.targets.options import TargetOptions

if TYPE_CHECKING:
    from conformance.case import Invariant
    from conformance.contracts.contract import Contract
    from conformance.results import Run

FOLDER = click.Path(path_type=Path)
_DEFAULTS = TargetOptions()
_LONGEST_WAIT = 86_400


def _seconds(_: click.Context, option: click.Parameter, value: float) -> float:
    if math.isnan(value) or not 0 < value <= _LONGEST_WAIT:
        raise InputError(f"{option.opts[0]} takes seconds, above 0 and up to {_LONGEST_WAIT:,}")
    return value


def _time_option(flag: str, default: float, what: str) -> Command:
    text = f"Seconds to wait for {what} ({default:g})."
    return click.option(flag, default=default, metavar="S", callback=_seconds, help=text)


def stacked(*decorators: Command) -> Command:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


target_options = stacked(
    click.option(
        "--target",
        "targets",
        multiple=True,
        metavar="T",
        help="cmd:COMMAND, python:MODULE:ATTR and so on. Repeats. "
        "By default, the reference implementations.",
    ),
    _time_option("--timeout", _DEFAULTS.timeout, "one reply"),
    _time_option("--start-timeout", _DEFAULTS.start_timeout, "a target to start"),
    click.option("--python", metavar="PATH", help="The interpreter of a python: target."),
    click.option(
        "--refuses",
        multiple=True,
        metavar="NAME",
        help="One more exception by which a python: function refuses. Repeats.",
    ),
)

verdict_options = stacked(
    click.option(
        "--only", multiple=True, metavar="ID", help="Just the cases with this id or glob. Repeats."
    ),
    click.option(
        "--require",
        multiple=True,
        metavar="INVARIANT,...",
        help="No verdict unless these were checked in full.",
    ),
    click.option(
        "--report-dir",
        type=FOLDER,
        default="reports",
        metavar="D",
        help="Where the report files go (reports).",
    ),
    ref_option,
    limit_options,
)


def load_contracts(specs: Sequence[str], refs: dict[str, Path]) -> "list[Contract]":
    from conformance.contracts.load import load_contract

    loaded = (contract for spec in specs for contract in load_contract(spec, refs))
    return list({contract.spec: contract for contract in loaded}.values())


def check(
    contracts: "Sequence[Contract]", given: dict[str, Any], flags: Sequence[str], **settings: Any
) -> NoReturn:
    """Run, and exit with the verdict.

    `given` holds the values of the shared options; `flags` and `settings` are the command's own.
    """
    from conformance import runner
    from conformance.report import writers
    from conformance.runner.settings import Settings
    from conformance.targets import make_target

    options = TargetOptions(**{name: given[name] for name in asdict(_DEFAULTS) if name in given})
    targets = [make_target(spec, options) for spec in dict.fromkeys(given["targets"])]
    chosen = Settings(
        only=given["only"],
        require=_invariants(given["require"]),
        options=options,
        flags=(*flags, *_changed_flags(options, given["refs"])),
        **settings,
    )
    run = runner.run(contracts, targets, chosen, writers(given["report_dir"]))
    _tell_problems(run)
    sys.exit(run.exit_status)


def _invariants(lists: Sequence[str]) -> "tuple[Invariant, ...]":
    from conformance.case import Invariant
    from conformance.contracts.manifest import suggestion

    known = [str(invariant) for invariant in Invariant]
    names = [name.strip() for each in lists for name in each.split(",")]
    for name in names:
        if name not in known:
            advice = suggestion(name, known) or f"; they are {', '.join(known)}"
            raise InputError(f"--require: there is no invariant {name!r}{advice}")
    return tuple(map(Invariant, dict.fromkeys(names)))


def _changed_flags(options: TargetOptions, refs: dict[str, Path]) -> Iterator[str]:
    """The words that give these options, refs and limits again."""
    for uri, path in refs.items():
        yield from ("--ref", f"{uri}={path}")
    for now, default in ((options, _DEFAULTS), (limits.current(), limits.Limits())):
        for name, value in vars(now).items():
            if value != getattr(default, name):
                for each in value if isinstance(value, tuple) else [value]:
                    yield from (limits.flag(name), str(each))


def _tell_problems(run: "Run") -> None:
    from conformance.report.console import is_terminal, tell
    from conformance.report.text import brief_lines

    if not (is_terminal(sys.stdout) and is_terminal(sys.stderr)):  # or it would show twice
        for problem in run.problems:
            tell("conformance: " + "\n  | ".join(brief_lines(problem)) + "\n")


@contextmanager
def interruptible() -> Iterator[None]:
    """SIGTERM acts as Ctrl-C. Later signals are ignored, so that the report is written."""
    signals = (signal.SIGINT, signal.SIGTERM)

    def ignore(number: int, frame: FrameType | None) -> None:
        """Unlike SIG_IGN, a handler is not handed down to child processes."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        for each in signals:
            signal.signal(each, ignore)
        raise KeyboardInterrupt

    earlier = [signal.signal(each, interrupt) for each in signals]
    try:
        yield
    except KeyboardInterrupt:
        raise NoVerdictError("interrupted, with no report written") from None
    finally:
        for each, handler in zip(signals, earlier, strict=True):
            signal.signal(each, handler)
