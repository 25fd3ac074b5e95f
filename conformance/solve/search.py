"""What the finders for each type need from the solver."""

from enum import Enum
from typing import Protocol

from conformance.document.values import Json
from conformance.solve.formula import Formula


class Miss(Enum):
    """Why there is no value. Only `EMPTY` is a proof."""

    EMPTY = "there is none"
    TOO_LARGE = "it would be too large"
    BEYOND_US = "the search gave up"


def found(answer: Json | Miss) -> bool:
    return type(answer) is not Miss


class Search(Protocol):
    formats: bool

    def solve(self, formula: Formula) -> Json | Miss: ...

    def doubt(self, why: Miss) -> Miss:
        """Record that a failure of the present goal proves nothing. Returns `why`."""

    def spend(self, steps: int = 1, effort: int = 0) -> None:
        """`effort` counts the constraints or values that the steps had to go through."""
