"""Reports. Each is a writer of a run's events; a file format is one line of `formats`."""

from pathlib import Path
from typing import TYPE_CHECKING

# The rest is imported on use, so that a command that only wants `reports.text` starts quickly.
if TYPE_CHECKING:
    from conformance.reports.files import Format
    from conformance.results import Writer


def formats() -> "dict[str, Format]":
    from conformance.reports import html, json_report, junit, markdown

    return {
        "report.json": json_report.render,
        "junit.xml": junit.render,
        "report.md": markdown.render,
        "report.html": html.render,
    }


def writers(
    report_dir: Path | None, *, terminal: bool = True, verbose: bool = False
) -> "list[Writer]":
    """Raises `InputError` at once if a file could not be written. With no folder, none is."""
    from conformance.reports.files import FileWriter
    from conformance.reports.github import write_github
    from conformance.reports.plugins import installed_formats
    from conformance.reports.progress import ProgressWriter
    from conformance.reports.terminal import TerminalWriter

    chosen: list[Writer] = []
    if terminal:
        chosen += [ProgressWriter(has_log=verbose), TerminalWriter(verbose=verbose), write_github]
    if report_dir is not None:
        own = formats()
        chosen.append(FileWriter(report_dir, own, announce=terminal))
        # Apart and last, so that a fault in one of these costs none of ours.
        for name, render in installed_formats(taken=own).items():
            chosen.append(FileWriter(report_dir, {name: render}, announce=terminal))
    return chosen
