"""`conformance history`."""

import sys
from typing import Any

import click

from conformance.api import schemas
from conformance.cli.diff import publish
from conformance.cli.options import flags_of, keywords_of
from conformance.errors import ExitStatus, InputError


@click.command("history")
@click.argument("specs", metavar="SCHEMA...", nargs=-1, required=True)
@click.option("--json", "in_json", is_flag=True, help="Print one JSON object for each SCHEMA.")
@flags_of("history")
def command(specs: tuple[str, ...], in_json: bool, **options: Any) -> None:
    """Compare each SCHEMA with every earlier release, and name the first that it breaks.

    The releases are the versions in its manifest, or else the git tags that the current commit
    descends from. SCHEMA is anything that `diff` takes, and the exit statuses are the same.
    """
    from conformance.document.write import write_ascii
    from conformance.reports.console import show
    from conformance.reports.diff import history_as_json, history_as_lines

    keywords = keywords_of(options)
    if keywords.get("report_dir") and len(specs) > 1:
        raise InputError("--report-dir takes the reports of one SCHEMA; a folder may be that one")
    statuses = set()
    for spec in specs:
        result = schemas.history(spec, **keywords)
        show(
            write_ascii(history_as_json(result)) if in_json else "\n".join(history_as_lines(result))
        )
        publish(result, annotate=not in_json)
        statuses.add(result.exit_status)
    sys.exit(ExitStatus.VIOLATION if ExitStatus.VIOLATION in statuses else max(statuses))
