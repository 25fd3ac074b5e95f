"""The flags for waivers."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conformance.cli.options import stacked
from conformance.cli.settings import home
from conformance.errors import InputError

if TYPE_CHECKING:
    from conformance.engine.waivers.waiver import Waivers

FILE_NAME = "conformance-waivers.toml"

waiver_options = stacked(
    click.option(
        "--waivers",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help=f"Known failures, which do not fail the run ({FILE_NAME}, if there is one).",
    ),
    click.option("--no-waivers", is_flag=True, help="Let every failure fail."),
    click.option(
        "--waive",
        metavar="REASON",
        help="Write waivers for this run's failures, and remove those that are no longer needed.",
    ),
    click.option("--expires", metavar="YYYY-MM-DD", help="The last day of the waivers written."),
)


def waivers_from(given: dict[str, Any]) -> "Waivers":
    from conformance.engine.waivers.file import read_day, read_waivers
    from conformance.engine.waivers.waiver import Waivers, today

    reason, expires = given["waive"], None
    if reason is not None and (given["no_waivers"] or not reason.strip()):
        raise InputError("--waive takes a reason, and does not go with --no-waivers")
    if given["expires"] is not None:
        expires = read_day(given["expires"], "--expires")
        if reason is None or expires < today():
            raise InputError("--expires goes with --waive, and takes a day that has not passed")
    if given["no_waivers"]:
        return Waivers()
    file = given["waivers"] or home() / FILE_NAME
    is_read = file.exists() or (given["waivers"] and reason is None)
    return Waivers(file, read_waivers(file) if is_read else (), reason, expires)
