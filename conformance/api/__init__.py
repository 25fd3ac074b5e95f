"""The commands as functions.

A command's arguments are positional, and its flags are keywords, spelt as in a settings file with
`_` for `-`. Bad input raises `ConformanceError`. Nothing is printed, no settings file is read and
no file is written unless a keyword asks. Each function imports its machinery when it is called.
"""

from conformance.api.checking import fuzz, merge, replay, run
from conformance.api.documents import generate, validate
from conformance.api.publishing import export, matrix
from conformance.api.schemas import audit, diff, history

__all__ = [
    "audit",
    "diff",
    "export",
    "fuzz",
    "generate",
    "history",
    "matrix",
    "merge",
    "replay",
    "run",
    "validate",
]
