"""`cmd:COMMAND LINE`: a process in any language that speaks our protocol."""

import shlex

from conformance.errors import InputError
from conformance.targets.base import Target
from conformance.targets.options import TargetOptions
from conformance.targets.pipeline import PipedTarget
from conformance.targets.protocol import CheckWire


def make(spec: str, options: TargetOptions) -> Target:
    return PipedTarget(spec, command_of(spec), CheckWire, options)


def command_of(spec: str) -> list[str]:
    """The words of the command line in `KIND:COMMAND LINE`."""
    kind, _, line = spec.partition(":")
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"cannot split the target {spec!r}: {str(error).lower()}") from None
    if not words or not words[0]:
        raise InputError(f"the target {spec!r} has no command; write '{kind}:PROGRAM ARGUMENTS'")
    return words
