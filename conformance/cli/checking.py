"""`conformance run`, `replay`, `fuzz` and `merge`. Their flags are the fields of `Config`."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from conformance import api
from conformance.cli.options import flags_of, keywords_of
from conformance.cli.signals import interruptible, shield_the_ending
from conformance.reports.console import is_terminal, show, tell
from conformance.reports.text import brief_lines, inert

if TYPE_CHECKING:
    from conformance.results import Event, Run


@click.command()
@click.argument("contracts", nargs=-1, metavar="[CONTRACT]...")
@flags_of("run")
def run(**flags: Any) -> None:
    """Check a target: recorded cases, the sweep, then random cases.

    With no CONTRACT, all the built-in ones.
    """
    _call(api.run, flags)


@click.command()
@click.argument("contracts", nargs=-1, metavar="[CONTRACT]...")
@flags_of("replay")
def replay(**flags: Any) -> None:
    """Run the recorded cases of --corpus alone.

    With no CONTRACT, those that the corpus has cases for.
    """
    _call(api.replay, flags)


@click.command()
@click.argument("contracts", required=False, metavar="[CONTRACT]")
@flags_of("fuzz")
def fuzz(**flags: Any) -> None:
    """Fuzz a live endpoint, or a whole API, with our cases and schemathesis's."""
    _call(api.fuzz, flags)


@click.command()
@click.argument("folders", nargs=-1, required=True, metavar="FOLDER...")
@flags_of("merge")
def merge(folders: Sequence[str], **flags: Any) -> None:
    """Give the report of a whole run, from the report folders of its shards.

    Call it where the shards were called: it needs their contracts, but not their targets.
    """
    _call(api.merge, flags, *folders)


@interruptible()
def _call(function: "Callable[..., Run]", flags: dict[str, Any], *arguments: str) -> None:
    """Unlike a program, a user gets the report files and the terminal."""
    keywords = keywords_of(flags, report_dir="reports")
    if keywords.get("verbose"):
        _show_the_log()
    result = function(*arguments, terminal=True, writers=[shield_the_ending, _tell_of], **keywords)
    for subject in result.subjects if keywords.get("dry_run") else ():
        title = f"{subject.contract}{subject.entry.removesuffix('#')} on {subject.target}: "
        show("\n  ".join(map(inert, [title + subject.notes[0], *subject.notes[1:]])))
    # The terminal has shown them already, unless a stream is redirected.
    if keywords.get("dry_run") or not (is_terminal(sys.stdout) and is_terminal(sys.stderr)):
        for problem in result.problems:
            tell("conformance: " + "\n  | ".join(brief_lines(problem)) + "\n")
    sys.exit(result.exit_status)


def _tell_of(event: "Event") -> None:
    from conformance.results import Written

    if isinstance(event, Written):
        tell(inert(f"{event.path}: {event.change}") + "\n")


def _show_the_log() -> None:
    import logging

    class Told(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell(inert(f"{record.relativeCreated / 1000:7.2f} s  {record.getMessage()}") + "\n")

    log, handler = logging.getLogger("conformance"), Told()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    click.get_current_context().call_on_close(lambda: log.removeHandler(handler))
