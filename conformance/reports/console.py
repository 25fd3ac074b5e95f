"""Writing to a standard stream that may be a terminal, a pipe that closes, or a full disk."""

import errno
import os
import sys
from contextlib import suppress
from typing import TextIO

import click

stdout_failures: list[OSError] = []


class StdoutGoneError(Exception):
    """There is no use in making more output. The user has been told why, if that is news."""


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def show(text: str) -> None:
    """Print results. If they cannot be printed, say so once; the run and its files go on."""
    if error := _write(sys.stdout, text + "\n"):
        _lose_stdout(error)


def deliver(data: bytes) -> None:
    """Print, with buffering, what a command exists to make. If that fails, the command ends."""
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, "it is closed")
        while data:  # an unbuffered stream may take only part
            data = data[sys.stdout.buffer.write(data) :]
    except OSError as error:
        _silence(sys.stdout)
        _lose_stdout(error, quietly=isinstance(error, BrokenPipeError))
        raise StdoutGoneError from None


def flush() -> None:
    if error := _write(sys.stdout, ""):
        _lose_stdout(error, quietly=isinstance(error, BrokenPipeError))


def tell(text: str) -> None:
    _write(sys.stderr, text)


def styled(text: str, colour: str | None = None, *, bold: bool = False) -> str:
    if os.environ.get("NO_COLOR") or not is_terminal(sys.stdout):
        return text
    return click.style(text, fg=colour, bold=bold or None)


def _write(stream: TextIO | None, text: str) -> OSError | None:
    if stream is None:  # the process was started with it closed
        return None
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        _silence(stream)
        return error
    return None


def _silence(stream: TextIO | None) -> None:
    """Later writes, and Python's own flush at exit, would fail again."""
    if stream:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())


def _lose_stdout(error: OSError, *, quietly: bool = False) -> None:
    stdout_failures.append(error)
    if not quietly:
        tell(f"conformance: cannot write to standard output: {error.strerror or error}\n")
