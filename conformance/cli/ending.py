"""However a command ends, it ends in one message and a status that means what it says."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from conformance import limits
from conformance.cli.group import cli
from conformance.errors import ConformanceError, ExitStatus
from conformance.reports import console
from conformance.reports.text import brief, inert

TRACE_VARIABLE = "CONFORMANCE_TRACE"
_PROGRAM = "conformance"


def prepare_process() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):  # so that we tidy up, as on Ctrl-C
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    # We make millions of small objects and few cycles, so the collector's usual pace is wasted.
    gc.set_threshold(200_000, 10, 10)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with suppress(OSError):  # the next write fails too, and says why
                stream.reconfigure(errors="backslashreplace")


def status_of(arguments: Sequence[str]) -> int:
    """Run one command line."""
    console.stdout_failures.clear()
    try:
        status = _invoke(arguments)
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get(TRACE_VARIABLE):
            import traceback

            console.tell(traceback.format_exc())
        message, status = _explained(error)
        console.flush()
        if not (isinstance(error, OSError) and console.stdout_failures):  # or it has been told
            console.tell("\n".join(map(inert, f"{_PROGRAM}: {message}".split("\n"))) + "\n")
    console.flush()
    # A reader that has seen enough is no failure, but results that were lost are.
    lost = any(not isinstance(each, BrokenPipeError) for each in console.stdout_failures)
    return ExitStatus.BAD_INPUT if lost and not status else status


def _invoke(arguments: Sequence[str]) -> int:
    """Not by click's own `main`, which gives status 1 for Ctrl-C and for a closed pipe."""
    try:
        if "_CONFORMANCE_COMPLETE" in os.environ:
            cli.main(prog_name=_PROGRAM)
        with limits.room(), cli.make_context(_PROGRAM, list(arguments)) as context:
            cli.invoke(context)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        console.tell(error.format_message() + "\n")
        return ExitStatus.BAD_INPUT
    except console.StdoutGoneError:
        pass
    except SystemExit as ending:
        if not isinstance(ending.code, int):
            raise
        return ending.code
    return ExitStatus.HOLDS


def _explained(error: BaseException) -> tuple[str, int]:
    match error:
        case ConformanceError():
            return str(error), error.status
        case click.UsageError(ctx=context) if context:
            advice = f"See `{context.command_path} --help`."
            return f"{brief(error.format_message())} {advice}", ExitStatus.BAD_INPUT
        case click.ClickException():
            return brief(error.format_message()), ExitStatus.BAD_INPUT
        case KeyboardInterrupt():
            return "interrupted", ExitStatus.NO_VERDICT
        case BrokenPipeError():
            return "the output was closed before the end", ExitStatus.NO_VERDICT
        case OSError(strerror=str(reason), filename=name):
            return (f"{brief(str(name))}: " if name else "") + reason.lower(), ExitStatus.BAD_INPUT
        case MemoryError():
            return "out of memory; a lower --max-document-size needs less", ExitStatus.NO_VERDICT
    return (
        f"internal error, so no verdict: {type(error).__name__}: {brief(str(error))}; "
        f"{TRACE_VARIABLE}=1 shows where",
        ExitStatus.NO_VERDICT,
    )
