"""The whole command, error handling included, in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from conformance.cli.ending import status_of


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def call(*words):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = status_of(list(map(str, words)))
    return Outcome(status, out.buffer.getvalue().decode(), err.getvalue())
