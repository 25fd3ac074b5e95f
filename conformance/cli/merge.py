"""`conformance merge`."""

from pathlib import Path

import click

from conformance.cli.options import limit_options
from conformance.cli.run_options import FOLDER, report_dir_option
from conformance.cli.running import finish
from conformance.cli.settings import settings_options
from conformance.cli.signals import interruptible, shield_the_ending


@click.command()
@click.argument("places", nargs=-1, required=True, type=FOLDER, metavar="FOLDER...")
@report_dir_option
@settings_options
@limit_options
@interruptible()
def command(places: tuple[Path, ...], report_dir: Path) -> None:
    """Give the report of a whole run, from the report folders of its shards.

    Call it where the shards were called: it needs their contracts, but not their targets.
    """
    from conformance.cli.sharding import merged_job
    from conformance.engine.shards.file import read_shards
    from conformance.reports import writers

    finish(merged_job(read_shards(places)).run([shield_the_ending, *writers(report_dir)]))
