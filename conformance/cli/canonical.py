"""`conformance canonical`: print the canonical bytes of a document."""

import click

from conformance.cli.options import limit_options
from conformance.phrases import first_few
from conformance.reports.console import deliver, tell


@click.command("canonical")
@click.argument("file")
@click.option(
    "--profile",
    type=click.Choice(["canonicaljson", "rfc8785", "olpc"]),
    default="canonicaljson",
    show_default=True,
    help="Which canonical form.",
)
@limit_options
def command(file: str, profile: str) -> None:
    """Print the canonical bytes of a document.

    FILE is JSON or YAML, or - for standard input. No newline follows the bytes.
    """
    from conformance.document.canonical import canonical, rounded_places
    from conformance.document.files import naming, read_document
    from conformance.document.pointer import pointer
    from conformance.document.write import excerpt

    document = read_document(file)
    with naming(file):
        encoded = canonical(document, profile)
    if rounded := rounded_places(document, profile):
        places = first_few([excerpt(pointer(steps), 200) for steps in rounded], 1)
        tell(f"warning: {profile} rounds the number at {places} to binary64\n")
    deliver(encoded)
