"""The errors that end a command with one message, and the exit statuses."""

from enum import IntEnum


class ExitStatus(IntEnum):
    HOLDS = 0
    VIOLATION = 1
    BAD_INPUT = 2
    NO_VERDICT = 3


class ConformanceError(Exception):
    """Something that the user can put right. The message names the cause."""

    status = ExitStatus.BAD_INPUT


class InputError(ConformanceError):
    """Bad usage, or a file that cannot be used."""


class LimitError(InputError):
    """The input is past a stated limit. The message names the limit and its flag."""


class NoVerdictError(ConformanceError):
    """Nothing could be checked: the target never started, or never spoke the protocol."""

    status = ExitStatus.NO_VERDICT
