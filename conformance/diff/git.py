"""Asking git. Only commands that read are used, and none that a repository can extend."""

import os
import subprocess
from pathlib import Path

from conformance.errors import InputError, NoVerdictError


def output(*arguments: str, given: bytes = b"") -> bytes:
    """What git prints. A failure must not pass for an empty answer, so it raises."""
    done = _run(arguments, given)
    if done.returncode:
        said = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
        raise NoVerdictError(f"git failed: {said}")
    return done.stdout


def lines(*arguments: str) -> list[str]:
    return [each for each in os.fsdecode(output(*arguments)).split("\n") if each]


def succeeds(*arguments: str) -> bool:
    return not _run(arguments, b"").returncode


def exists(revision: str) -> bool:
    return revision[:1] != "-" and succeeds("rev-parse", "--verify", "-q", f"{revision}^{{tree}}")


def top() -> Path:
    """The root of the working tree."""
    if not succeeds("rev-parse", "--git-dir"):
        raise InputError("there is no git repository here, and so no release to compare with")
    return Path(*lines("rev-parse", "--show-cdup")).resolve()


def _run(arguments: tuple[str, ...], given: bytes) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", *arguments], input=given, capture_output=True)
    except OSError as error:
        raise InputError(f"a revision needs git, which cannot be run: {error.strerror}") from error
