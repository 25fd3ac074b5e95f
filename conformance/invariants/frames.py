"""Where a target has crashed, by the stack trace that it wrote."""

import re
from collections import Counter
from pathlib import PurePath

from conformance.invariants.check import Failure, Symptom

_PYTHON_FRAME = re.compile(r'File "([^"\n]{1,300})", line ([0-9]+)')
_OTHER_FRAME = re.compile(r"([\w-]{1,80}\.(?:[cm]?js|ts|go|java|kt|rs|rb|cs|php)):([0-9]+)")


def frame_of(crash: Failure) -> tuple[str, ...]:
    """The innermost of a stack trace. A stack that overflows does so at any of its lines."""
    frames = _PYTHON_FRAME.findall(crash.got)[::-1] or _OTHER_FRAME.findall(crash.got)
    if crash.symptom is Symptom.HUNG or not frames:
        return ()
    is_recursive = max(Counter(frames).values()) > 2
    return ("",) if is_recursive else (PurePath(frames[0][0]).name, frames[0][1])
