"""`conformance export` and `conformance matrix`."""

from typing import Any

import click

from conformance.api import publishing
from conformance.cli.options import entry_option, limit_flags, ref_flag
from conformance.reports.console import show, tell
from conformance.reports.text import brief, counted, inert

_RETIRED_SHOWN = 10


@click.command()
@click.argument("contract")
@click.argument("folder", metavar="DIR")
@click.option(
    "--corpus", metavar="D", help="The recorded cases to publish (corpora, and the shipped ones)."
)
@click.option("--context", metavar="FILE", help="Fit the vectors to this context.")
@click.option(
    "--role", multiple=True, metavar="ROLE=SUBSCHEMA", help="Declare a role, as in `run`. Repeats."
)
@entry_option
@ref_flag("ref")
@limit_flags
def export(contract: str, folder: str, **flags: Any) -> None:
    """Write the sweep and the corpus of CONTRACT to DIR, as plain data for any language.

    In an earlier export, every vector keeps its id and its text, or is retired with the reason.
    """
    done = publishing.export(contract, folder, **flags)
    for note in done.notes:
        tell(f"note: {brief(note, 1_000)}\n")
    for name, reason in list(done.retired.items())[:_RETIRED_SHOWN]:
        show(brief(f"retired {name}: {reason}"))
    changes = f"{len(done.added):,} added, {len(done.retired):,} retired"
    show(inert(f"{folder}: {counted(done.vectors, 'vector')}; {changes}"))


@click.command()
@click.argument("folders", nargs=-1, required=True, metavar="REPORT_DIR...")
@click.option(
    "--report-dir",
    default="reports",
    metavar="D",
    help="Where the reports and badges go (reports).",
)
@limit_flags
def matrix(folders: tuple[str, ...], report_dir: str, **flags: Any) -> None:
    """Put the reports of separate runs side by side, by requirement, with a badge for each target.

    It exits 0 whatever they show.
    """
    from conformance.reports.overview import Overview
    from conformance.reports.terminal import requirement_lines

    run = publishing.matrix(*folders, report_dir=report_dir, **flags)
    show("\n".join(requirement_lines(Overview(run))))
    tell(inert(f"The matrix is in {report_dir}: report.html, and a badge for each target") + "\n")
