"""Reports. Each is a writer of a run's events; a file format is one line of `writers`."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conformance.results import Writer


def writers(report_dir: Path) -> "list[Writer]":
    """The terminal and the files. Raises `InputError` at once if the folder cannot be written."""
    # Imported here, so that a command that only wants `report.text` starts quickly.
    from conformance.reports import html, json_report, junit, markdown
    from conformance.reports.files import FileWriter
    from conformance.reports.github import write_github
    from conformance.reports.progress import ProgressWriter
    from conformance.reports.terminal import write_terminal

    formats = {
        "report.json": json_report.render,
        "junit.xml": junit.render,
        "report.md": markdown.render,
        "report.html": html.render,
    }
    return [ProgressWriter(), write_terminal, write_github, FileWriter(report_dir, formats)]
