"""`conformance run`, `replay`, `fuzz` and `merge`. Their flags are the fields of `Config`."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args, get_origin

import click
from click.core import ParameterSource

from conformance import api
from conformance.cli.options import Command, limit_flags, ref_flag, stacked
from conformance.cli.signals import interruptible, shield_the_ending
from conformance.config import Flag, options_of
from conformance.config.files import OWN_FILE, PROJECT_FILE, with_settings
from conformance.limits import flag
from conformance.reports.console import is_terminal, show, tell
from conformance.reports.text import brief_lines, inert

if TYPE_CHECKING:
    from conformance.results import Event, Run


def _flags(command: str) -> Command:
    own = (_click_option(name, *each) for name, each in options_of(command).items())
    return stacked(
        *own,
        click.option(
            "--settings",
            type=click.Path(path_type=Path),
            metavar="FILE",
            help=f"Defaults for the flags (the nearest {OWN_FILE}, or {PROJECT_FILE}).",
        ),
        click.option("--no-settings", is_flag=True, help="Read no settings file."),
        limit_flags,
    )


def _click_option(name: str, kind: Any, option: Flag) -> Command:
    written = flag(name)
    if name == "ref":
        return ref_flag(name)
    if kind is bool:
        names = [f"{written}/--no-{written[2:]}" if option.is_setting else written]
        return click.option(*["-v"] * (name == "verbose"), *names, is_flag=True, help=option.help)
    number = next((each for each in (kind, *get_args(kind)) if each in (int, float)), str)
    is_list = get_origin(kind) is tuple
    return click.option(
        written, type=number, multiple=is_list, metavar=option.metavar, help=option.help
    )


@click.command()
@click.argument("contracts", nargs=-1, metavar="[CONTRACT]...")
@_flags("run")
def run(**flags: Any) -> None:
    """Check a target: recorded cases, the sweep, then random cases.

    With no CONTRACT, all the built-in ones.
    """
    _call(api.run, flags)


@click.command()
@click.argument("contracts", nargs=-1, metavar="[CONTRACT]...")
@_flags("replay")
def replay(**flags: Any) -> None:
    """Run the recorded cases of --corpus alone.

    With no CONTRACT, those that the corpus has cases for.
    """
    _call(api.replay, flags)


@click.command()
@click.argument("contracts", required=False, metavar="[CONTRACT]")
@_flags("fuzz")
def fuzz(**flags: Any) -> None:
    """Fuzz a live endpoint, or a whole API, with our cases and schemathesis's."""
    _call(api.fuzz, flags)


@click.command()
@click.argument("folders", nargs=-1, required=True, metavar="FOLDER...")
@_flags("merge")
def merge(folders: Sequence[str], **flags: Any) -> None:
    """Give the report of a whole run, from the report folders of its shards.

    Call it where the shards were called: it needs their contracts, but not their targets.
    """
    _call(api.merge, flags, *folders)


@interruptible()
def _call(function: "Callable[..., Run]", flags: dict[str, Any], *arguments: str) -> None:
    """Unlike a program, a user gets the nearest settings, the report files and the terminal."""
    source = click.get_current_context().get_parameter_source
    given = {n: v for n, v in flags.items() if source(n) is ParameterSource.COMMANDLINE and v != ()}
    named, is_refused = given.pop("settings", None), given.pop("no_settings", False)
    keywords = with_settings(
        function.__name__,
        given,
        not is_refused and (named or True),
        defaults={"report_dir": "reports"},
    )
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
