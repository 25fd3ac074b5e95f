"""Annotations and a step summary, when the run is a step of GitHub Actions."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from conformance.errors import ExitStatus
from conformance.reports import disagreements, markdown, wording
from conformance.reports.console import show, tell
from conformance.reports.overview import Overview
from conformance.reports.text import brief, brief_lines, inert
from conformance.results import Event, Finished, Run

_SUMMARY_BYTES = 1_000_000  # GitHub drops a summary of more than 1 MiB


def write_github(event: Event) -> None:
    if not isinstance(event, Finished):
        return
    publish(_annotations(event.run), lambda: markdown.render(event.run))


def publish(annotations: Iterable[str], summary: Callable[[], str]) -> None:
    """Does nothing, and draws on neither argument, outside GitHub Actions."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in annotations:
            show(line)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("ab") as file:
                file.write(_fitted(summary()))
        except OSError as error:
            tell(f"conformance: cannot write the step summary {inert(path)}: {error.strerror}\n")


def _annotations(run: Run) -> Iterator[str]:
    overview = Overview(run)
    for cause in overview.causes:  # GitHub shows only the first ten of each level
        title = f"{cause.invariant}: {brief(cause.message)} [{brief(cause.code)}]"
        lines = [f"target: {overview.labels[cause.target]}", *overview.explanation(cause)]
        yield annotation("notice" if cause.waived else "error", title, lines)
    if run.tolerances:
        yield annotation("notice", "Tolerated", [wording.tolerances(run)])
    for unmet in overview.unmet:
        yield annotation("warning", "A SHOULD is not met", [str(unmet)])
    if run.changed:
        yield annotation("warning", wording.CHANGED, [wording.changes(run)])
    for each in run.disagreements:
        lines = list(disagreements.explanation(each, overview.labels))
        yield annotation("notice", disagreements.headline(each), lines)
    for stale in run.stale_waivers:
        yield annotation("error", "A waiver is no longer needed", [brief(stale.message, 1_000)])
    if run.exit_status is ExitStatus.NO_VERDICT:
        lines = [line for problem in run.problems for line in brief_lines(problem)]
        yield annotation("error", "No verdict", [wording.verdict(run).detail, *lines])


def annotation(level: str, title: str, lines: list[str], **where: object) -> str:
    """`where` may give a `file` and a `line`."""
    properties = ",".join(
        f"{name}={str(value).replace('%', '%25').replace(':', '%3A').replace(',', '%2C')}"
        for name, value in {**where, "title": title}.items()
    )
    return f"::{level} {properties}::" + "%0A".join(line.replace("%", "%25") for line in lines)


def _fitted(summary: str) -> bytes:
    whole = summary.encode() + b"\n"
    if len(whole) <= _SUMMARY_BYTES:
        return whole
    kept = whole[:_SUMMARY_BYTES].rpartition(b"\n\n")[0]  # no block holds an empty line
    return kept + b"\n\nThe rest is too long for a summary.\n\n"
