"""`conformance diff`."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from conformance.api import schemas
from conformance.cli.options import flags_of, keywords_of

if TYPE_CHECKING:
    from conformance.diff.history import History
    from conformance.diff.result import Diff


def publish(result: "Diff | History", *, annotate: bool) -> None:
    """In a step of GitHub Actions. An annotation is a line of output, so it cannot go with JSON."""
    if os.environ.keys() & {"GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"}:
        from conformance.reports import diff_ci, github

        annotations = diff_ci.annotations(result) if annotate else ()
        github.publish(annotations, lambda: diff_ci.as_markdown(result))


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option("--json", "in_json", is_flag=True, help="Print one JSON object.")
@click.option("--all", "every_change", is_flag=True, help="List every change that breaks nothing.")
@flags_of("diff")
def command(old: str, new: str, in_json: bool, every_change: bool, **options: Any) -> None:
    """Does NEW keep every promise of OLD?

    Each is a schema, a file of definitions, a contract, a folder of schemas or an OpenAPI
    description, on disk or as REVISION:PATH in git. Exits 0 if that is proved, 1 with a document
    or a request that refutes it, and 3 if it is unknown. `history` checks every earlier release.
    """
    from conformance.document.write import write_ascii
    from conformance.reports.console import show
    from conformance.reports.diff import as_json, as_lines

    result = schemas.diff(old, new, **keywords_of(options))
    if in_json:
        show(write_ascii(as_json(result)))
    else:
        show("\n".join(as_lines(result, every_change=every_change)))
    publish(result, annotate=not in_json)
    sys.exit(result.exit_status)
