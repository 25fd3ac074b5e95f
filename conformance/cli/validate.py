"""`conformance validate`: judge documents against a contract."""

import sys
from typing import Any

import click

from conformance import api
from conformance.cli.options import flags_of, keywords_of
from conformance.reports.console import show, tell
from conformance.reports.text import inert


@click.command("validate")
@click.argument("contract")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@flags_of("validate")
def command(contract: str, files: tuple[str, ...], **flags: Any) -> None:
    """Judge documents by a contract's schema and rules.

    A FILE is JSON, JSON Lines or YAML, or - for standard input. Formats, notes and duplicate keys
    only warn. Rules that need a context are listed as not checked without --context.
    """
    from conformance.reports.validation import as_lines

    result = api.validate(contract, *files, **keywords_of(flags))
    for note in result.notes:
        tell(f"note: {inert(note)}\n")
    for line in as_lines(result):
        show(line)
    for reason in result.skipped or ([] if result.documents else ["there is no document to judge"]):
        tell(f"conformance: {inert(reason)}\n")
    sys.exit(result.exit_status)
