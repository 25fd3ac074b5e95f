"""The flags of an HTTP target."""

import math
from collections.abc import Iterator
from typing import Any

import click
from msgspec.structs import asdict

from conformance import limits
from conformance.cli.options import Command, stacked, time_option
from conformance.errors import InputError
from conformance.targets.http.options import HttpOptions

_DEFAULTS = HttpOptions()
_MOST_WORKERS = 64


def _rate(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not (math.isfinite(value) and (value == 0 or value >= 0.001)):
        raise InputError("--rate takes requests a second, or 0 for no limit")
    return value


def _text(flag: str, metavar: str, text: str) -> Command:
    return click.option(flag, metavar=metavar, help=text)


http_options = stacked(
    click.option(
        "--header",
        multiple=True,
        metavar="'NAME: VALUE'",
        help="For every HTTP request. ${NAME} is read from the environment. Repeats.",
    ),
    _text("--token-command", "COMMAND", "Prints a bearer token. It is run again after a 401."),
    _text("--cacert", "FILE", "Trust this CA, in PEM, rather than the system's."),
    _text("--cert", "FILE", "A client certificate, in PEM."),
    _text("--key", "FILE", "Its key, unless --cert holds that too."),
    click.option("--echo/--no-echo", help="The body of a 2xx is the document, written back."),
    _text("--echo-at", "POINTER", "The same, at this place in the body."),
    _text("--accept-status", "LIST", "The statuses that accept (2xx)."),
    _text("--refuse-status", "LIST", "The statuses that refuse (400,413,422)."),
    click.option(
        "--set",
        "pins",
        multiple=True,
        metavar="/POINTER=VALUE",
        help="Pin a member to a real value; * stands for every item. Repeats.",
    ),
    click.option(
        "--workers",
        type=click.IntRange(1, _MOST_WORKERS),
        default=_DEFAULTS.workers,
        metavar="N",
        help=f"HTTP requests in flight at once ({_DEFAULTS.workers}).",
    ),
    click.option(
        "--rate",
        type=float,
        callback=_rate,
        metavar="N",
        help="HTTP requests a second (50; on loopback 0, which is no limit).",
    ),
    time_option("--time-budget", _DEFAULTS.time_budget, "all the requests to a URL"),
    time_option("--max-retry-after", _DEFAULTS.max_retry_after, "one Retry-After, at most"),
    click.option("--dry-run", is_flag=True, help="Say what would be sent, and send nothing."),
)

surface_options = stacked(
    _text("--surface-url", "URL", "GET this, and hold the body to the contract and its rules."),
    click.option(
        "--redeem", is_flag=True, help="Also try the contract's live actions. This spends points."
    ),
)


def http_from(given: dict[str, Any]) -> HttpOptions:
    names = HttpOptions.__struct_fields__
    return HttpOptions(**{name: given[name] for name in names if name in given})


def http_flags(options: HttpOptions) -> Iterator[str]:
    """The words that give these options again, with variables in place of credentials."""
    if options == _DEFAULTS:
        return
    from conformance.targets.http.credentials import shown_value, written_headers
    from conformance.targets.http.secrets import stand_in

    for name, value in written_headers(options):
        yield from ("--header", f"{name}: {shown_value(name, value)}")
    for name, value in asdict(options).items():
        if name == "token_command" and value:  # its arguments may hold a secret
            yield from ("--token-command", stand_in(name, value))
        elif name != "header" and value != getattr(_DEFAULTS, name):
            yield limits.flag(name)
            yield from () if value is True else [str(value)]
