"""`conformance diff`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conformance.api import schemas
from conformance.cli.options import budget_seconds, limit_flags, ref_flag, stacked
from conformance.config.files import WAIVERS_FILE, with_settings

if TYPE_CHECKING:
    from conformance.diff.history import History
    from conformance.diff.result import Diff

selection_options = stacked(
    click.option(
        "--entry",
        multiple=True,
        metavar="GLOB",
        help="Only the definitions or entry points of this name. Repeats.",
    ),
    click.option(
        "--include",
        multiple=True,
        metavar="GLOB",
        help="Only these operations: 'GET /orders*', an operationId or tag:NAME. Repeats.",
    ),
    click.option(
        "--exclude", multiple=True, metavar="GLOB", help="Leave these operations out. Repeats."
    ),
)
comparison_options = stacked(
    click.option(
        "--direction",
        type=click.Choice(["backward", "forward", "both"]),
        default="backward",
        help="What fails: breaking old documents and clients (backward, the default), "
        "new ones on an old reader or server (forward), or either.",
    ),
    click.option(
        "--members",
        type=click.Choice(["open", "declared"]),
        help="Whether a writer may add any member that its schema allows (open, the default for "
        "schemas), or sends only those that an object lists (declared, for descriptions).",
    ),
    click.option(
        "--level",
        multiple=True,
        metavar="CODE=breaking|note",
        help="The kind of every change with that code. Repeats.",
    ),
    selection_options,
    click.option(
        "--budget",
        type=float,
        callback=budget_seconds,
        metavar="S",
        help="Seconds for each pair of schemas, after which the verdict is unknown (20).",
    ),
    click.option(
        "--report-dir",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="Also write diff.md, diff.json and diff.junit.xml there.",
    ),
    click.option(
        "--waivers",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help=f"Intended breaks, which do not fail ({WAIVERS_FILE}, if there is one).",
    ),
    click.option("--no-waivers", is_flag=True, help="Let every break fail."),
    click.option("--waive", metavar="REASON", help="Write waivers for the changes that fail."),
    click.option("--expires", metavar="YYYY-MM-DD", help="The last day of the waivers written."),
    ref_flag("ref"),
    limit_flags,
)


def with_usual_waivers(options: dict[str, Any]) -> dict[str, Any]:
    """Unlike a program, a user gets the waivers file that a run would have."""
    if options["waivers"] or options["no_waivers"]:
        return options
    asked = {} if options["waive"] is None else {"waive": options["waive"]}
    return options | {"waivers": with_settings("run", asked, True).get("waivers")}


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
@comparison_options
def command(old: str, new: str, in_json: bool, every_change: bool, **options: Any) -> None:
    """Does NEW keep every promise of OLD?

    Each is a schema, a file of definitions, a contract, a folder of schemas or an OpenAPI
    description, on disk or as REVISION:PATH in git. Exits 0 if that is proved, 1 with a document
    or a request that refutes it, and 3 if it is unknown. `history` checks every earlier release.
    """
    from conformance.document.write import write_ascii
    from conformance.reports.console import show
    from conformance.reports.diff import as_json, as_lines

    result = schemas.diff(old, new, **with_usual_waivers(options))
    if in_json:
        show(write_ascii(as_json(result)))
    else:
        show("\n".join(as_lines(result, every_change=every_change)))
    publish(result, annotate=not in_json)
    sys.exit(result.exit_status)
