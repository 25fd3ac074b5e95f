"""The flags that the commands which check a target share."""

from pathlib import Path

import click

from conformance.cli.http import http_options
from conformance.cli.options import limit_options, ref_option, stacked, time_option
from conformance.cli.settings import settings_options
from conformance.cli.waiving import waiver_options
from conformance.targets.options import TargetOptions

FOLDER = click.Path(path_type=Path)
_DEFAULTS = TargetOptions()

timeout_option = time_option("--timeout", _DEFAULTS.timeout, "one reply")
context_option = click.option(
    "--context",
    "context_file",
    metavar="FILE",
    help="Fit the cases to this context, rather than making up contexts.",
)

target_options = stacked(
    click.option(
        "--target",
        "targets",
        multiple=True,
        metavar="T",
        help="cmd:COMMAND, python:MODULE:ATTR, http://URL and so on. Repeats. "
        "By default, the reference implementations.",
    ),
    timeout_option,
    time_option("--start-timeout", _DEFAULTS.start_timeout, "a target to start"),
    click.option("--python", metavar="PATH", help="The interpreter of a python: target."),
    click.option(
        "--target-dir",
        type=click.Path(exists=True, file_okay=False),
        metavar="D",
        help="Start each target's process in this folder.",
    ),
    click.option(
        "--refuses",
        multiple=True,
        metavar="NAME",
        help="One more exception by which a python: function refuses. Repeats.",
    ),
    click.option(
        "--safe-method",
        multiple=True,
        metavar="NAME[=PARAMS]",
        help="A method that may be called on a unix:, native: or ws:// server. Repeats.",
    ),
    http_options,
    click.option(
        "--shard", metavar="I/N", help="Send one part of N; `conformance merge` joins the parts."
    ),
)

report_dir_option = click.option(
    "--report-dir",
    type=FOLDER,
    default="reports",
    metavar="D",
    help="Where the report files go (reports).",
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
    report_dir_option,
    waiver_options,
    settings_options,
    ref_option,
    limit_options,
)
