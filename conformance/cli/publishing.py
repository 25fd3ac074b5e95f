"""`conformance export` and `conformance matrix`."""

from typing import Any

import click

from conformance.api import publishing
from conformance.cli.options import flags_of, keywords_of
from conformance.reports.console import show, tell
from conformance.reports.text import brief, counted, inert

_RETIRED_SHOWN = 10


@click.command()
@click.argument("contract")
@click.argument("folder", metavar="DIR")
@flags_of("export")
def export(contract: str, folder: str, **flags: Any) -> None:
    """Write the sweep and the corpus of CONTRACT to DIR, as plain data for any language.

    In an earlier export, every vector keeps its id and its text, or is retired with the reason.
    """
    done = publishing.export(contract, folder, **keywords_of(flags))
    for note in done.notes:
        tell(f"note: {brief(note, 1_000)}\n")
    for name, reason in list(done.retired.items())[:_RETIRED_SHOWN]:
        show(brief(f"retired {name}: {reason}"))
    changes = f"{len(done.added):,} added, {len(done.retired):,} retired"
    show(inert(f"{folder}: {counted(done.vectors, 'vector')}; {changes}"))


@click.command()
@click.argument("folders", nargs=-1, required=True, metavar="REPORT_DIR...")
@flags_of("matrix")
def matrix(folders: tuple[str, ...], **flags: Any) -> None:
    """Put the reports of separate runs side by side, by requirement, with a badge for each target.

    It exits 0 whatever they show.
    """
    from conformance.reports.overview import Overview
    from conformance.reports.terminal import requirement_lines

    keywords = keywords_of(flags, report_dir="reports")
    run = publishing.matrix(*folders, **keywords)
    show("\n".join(requirement_lines(Overview(run))))
    tell(inert(f"The reports and the badges are in {keywords['report_dir']}") + "\n")
