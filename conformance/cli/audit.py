"""`conformance audit`: where a schema fails to keep its own promises."""

import sys
from typing import Any

import click

from conformance.api import schemas
from conformance.cli.options import flags_of, keywords_of


@click.command("audit")
@click.argument("contract")
@click.option("--json", "in_json", is_flag=True, help="Print the findings and notes as JSON.")
@click.option("--notes", is_flag=True, help="List every note, and not only the first.")
@flags_of("audit")
def command(contract: str, in_json: bool, notes: bool, **options: Any) -> None:
    """Show where a schema fails to keep its own promises.

    CONTRACT may also be a file of definitions or an OpenAPI description.
    The exit status is 1 if there is a finding that the manifest does not acknowledge, and
    otherwise 3 if anything was left undecided. Notes change nothing.
    """
    from conformance.document.write import write_ascii
    from conformance.reports.audit import as_json, as_lines
    from conformance.reports.console import show

    result = schemas.audit(contract, **keywords_of(options))
    if in_json:
        show(write_ascii(as_json(result)))
    else:
        show("\n".join(as_lines(result, every_note=notes)).lstrip("\n"))
    sys.exit(result.exit_status)
