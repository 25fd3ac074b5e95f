"""`conformance validate`: judge documents against a contract."""

import sys
from collections.abc import Mapping
from pathlib import Path

import click

from conformance.cli.options import limit_options, ref_option


@click.command("validate")
@click.argument("contract")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--context",
    metavar="FILE",
    help="What the contract's rules are judged against. A .jsonl file has one for each document.",
)
@click.option(
    "--lines", is_flag=True, help="Each line is a document, as in a .jsonl or .ndjson file."
)
@ref_option
@limit_options
def command(
    contract: str,
    files: tuple[str, ...],
    context: str | None,
    lines: bool,
    refs: Mapping[str, Path],
) -> None:
    """Judge documents by a contract's schema and rules.

    A FILE is JSON, JSON Lines or YAML, or - for standard input. Formats, notes and duplicate keys
    only warn. Rules that need a context are listed as not checked without --context.
    """
    from conformance.cli.validation import validate

    sys.exit(validate(contract, files, context, lines, refs))
