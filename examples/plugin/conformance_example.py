"""One of each thing that a package can add to conformance. pyproject.toml registers them."""

import csv
import io
import re
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from typing import Any

from conformance import Case
from conformance.plugins import Crash, Diagnosis, Identity, Reply, Target, invariant

_STACK_TRACE = re.compile(r"Traceback \(most recent call last\)|\bat \S+ \(\S+:\d+:\d+\)")


@invariant("discretion", expected="a reason with no stack trace")
def discretion(case: Case, reply: Reply) -> Iterator[Diagnosis]:
    """A refusal does not show the caller our code."""
    if _STACK_TRACE.search(reply.reason) and not _STACK_TRACE.search(case.text):
        hint = "Log the trace, and tell the caller only what is wrong with the document."
        yield Diagnosis("stack-trace-leaked", "a refusal holds a stack trace", hint)


class ExitStatus(Target):
    """`exit:COMMAND`: a program that reads one document, and exits 0 to accept or 1 to refuse."""

    def __init__(self, spec: str) -> None:
        self.name = spec

    def open(self, hello: Any) -> "ExitStatusSession":
        return ExitStatusSession(shlex.split(self.name.removeprefix("exit:")))


class ExitStatusSession:
    def __init__(self, command: list[str]) -> None:
        self.identity = Identity(command[0])
        self._command = command

    def check(self, requests: Iterable[Any]) -> Iterator[tuple[Any, Reply | Crash]]:
        for request in requests:
            yield request, self._outcome(request.text.encode())

    def restart(self) -> bool:
        return True  # every document gets a new process anyway

    def close(self) -> None:
        pass

    def _outcome(self, document: bytes) -> Reply | Crash:
        try:
            done = subprocess.run(self._command, input=document, capture_output=True, timeout=10)
        except subprocess.TimeoutExpired:
            return Crash("no exit in 10 s", hung=True)
        said = done.stderr.decode(errors="replace")
        if done.returncode in (0, 1):
            return Reply(accepted=done.returncode == 0, reason=said)
        return Crash(f"exited with status {done.returncode}", said)


def causes_as_csv(run: Any) -> str:
    text = io.StringIO()
    rows = [(cause.code, cause.invariant, cause.cases) for cause in run.causes]
    csv.writer(text).writerows([("code", "invariant", "cases"), *rows])
    return text.getvalue()
