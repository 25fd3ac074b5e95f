"""The flags of the commands, made from the fields of `Config` and of `Limits`."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from conformance import limits
from conformance.config import EVERYDAY, OPTIONS, options_of
from conformance.config.files import COMMANDS, OWN_FILE, PROJECT_FILE, with_settings
from conformance.config.flags import Option
from conformance.config.keywords import split_limits, split_reference

Command = Callable[..., Any]
SHOWS_ALL = "conformance.help-all"  # in a context's `meta`


class _Flag(click.Option):
    """`--help` leaves it out unless it is an everyday one, and never shows its `--no-` form."""

    def __init__(self, *args: Any, is_everyday: bool = False, **more: Any) -> None:
        super().__init__(*args, **more)
        self._is_everyday = is_everyday

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        record = super().get_help_record(ctx)
        if ctx.meta.get(SHOWS_ALL) or not record:
            return record
        spelling = ", ".join(self.opts) if self.secondary_opts else record[0]
        return (spelling, record[1]) if self._is_everyday else None


def _show_all(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked and not context.resilient_parsing:
        context.meta[SHOWS_ALL] = True
        click.echo(context.get_help(), color=context.color)
        context.exit()


def _stacked(*decorators: Command) -> Command:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _click_option(option: Option, command: str = "", *names: str) -> Command:
    flag, written = option.flag, limits.flag(option.name)
    common: dict[str, Any] = {
        "cls": _Flag,
        "help": flag.helps.get(command, flag.help),
        "is_everyday": option.name in EVERYDAY.get(command, "entry").split(),
    }
    if option.scalar is bool:
        written += f"/--no-{written[2:]}" if flag.is_setting else ""
        short = ["-v"] if option.name == "verbose" else []
        return click.option(*short, written, is_flag=True, **common)
    if option.name == "ref":
        common |= {"multiple": True, "callback": lambda _, __, x: dict(map(split_reference, x))}
    else:
        kind = click.Choice(option.choices) if option.choices else option.scalar
        common |= {"multiple": option.is_list, "type": kind}
    return click.option(written, *names, metavar=flag.metavar, **common)


def help_all(*, hidden: bool = False) -> Command:
    return click.option(
        "--help-all",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_show_all,
        hidden=hidden,
        help="Show every flag and exit.",
    )


ref_option = _click_option(OPTIONS["ref"], "", "refs")
entry_option = _click_option(OPTIONS["entry"])
_SETTINGS = (
    click.option(
        "--settings",
        cls=_Flag,
        type=click.Path(path_type=Path),
        metavar="FILE",
        help=f"Defaults for the flags (the nearest {OWN_FILE}, or {PROJECT_FILE}).",
    ),
    click.option("--no-settings", cls=_Flag, is_flag=True, help="Read no settings file."),
)
_LIMITS = [
    click.option(
        limits.flag(limit.name),
        cls=_Flag,
        type=int,
        default=limit.default,
        metavar="N",
        help=f"At most N {limit.metadata['what']} ({limit.default:,}).",
    )
    for limit in fields(limits.Limits)
]


def flags_of(command: str) -> Command:
    own = (_click_option(each, command) for each in options_of(command).values())
    return _stacked(*own, *(_SETTINGS if command in COMMANDS else ()), *_LIMITS, help_all())


def keywords_of(flags: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    """Those on the command line. Unlike a program, a user also gets the nearest settings."""
    context = click.get_current_context()
    source, command = context.get_parameter_source, str(context.command.name)
    given = {n: v for n, v in flags.items() if source(n) is ParameterSource.COMMANDLINE and v != ()}
    if command not in COMMANDS:
        return given
    named, is_refused = given.pop("settings", None), given.pop("no_settings", False)
    return with_settings(command, given, not is_refused and (named or True), defaults=defaults)


def limit_options(command: Command) -> Command:
    """For a command that does its own work: adds the limits' flags, and runs it under them."""

    @wraps(command)
    def limited(*args: Any, **options: Any) -> Any:
        bounds, others = split_limits(options)
        with limits.applied(bounds):
            return command(*args, **others)

    decorated: Command = _stacked(*_LIMITS, help_all())(limited)
    return decorated
