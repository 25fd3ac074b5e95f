"""`conformance audit`: where a schema fails to keep its own promises."""

import sys
from collections.abc import Mapping
from pathlib import Path

import click

from conformance.audit.budget import SECONDS, STEPS, Budget
from conformance.cli.options import budget_seconds, limit_options, ref_option


@click.command("audit")
@click.argument("contract")
@click.option("--json", "in_json", is_flag=True, help="Print the findings and notes as JSON.")
@click.option("--notes", is_flag=True, help="List every note, and not only the first.")
@click.option(
    "--budget",
    type=float,
    callback=budget_seconds,
    default=SECONDS,
    metavar="SECONDS",
    help=f"Stop after this long, and say what is left undecided ({SECONDS:g}).",
)
@click.option(
    "--steps",
    type=click.IntRange(min=0),
    default=STEPS,
    metavar="N",
    help=f"At most N steps of search on any one question ({STEPS:,}).",
)
@ref_option
@limit_options
def command(
    contract: str, in_json: bool, notes: bool, budget: float, steps: int, refs: Mapping[str, Path]
) -> None:
    """Show where a schema fails to keep its own promises.

    The exit status is 1 if there is a finding that the manifest does not acknowledge, and
    otherwise 3 if anything was left undecided. Notes change nothing.
    """
    from conformance.audit.run import audit
    from conformance.document.write import write_ascii
    from conformance.reports.audit import as_json, as_lines
    from conformance.reports.console import show

    result = audit(contract, refs, Budget(budget, steps))
    if in_json:
        show(write_ascii(as_json(result)))
    else:
        show("\n".join(as_lines(result, every_note=notes)).lstrip("\n"))
    sys.exit(result.status)
