"""What triage is given: the answers of a target, and a way to ask it for more."""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct, field

from conformance.case import Case
from conformance.invariants.check import Alibi, Failure
from conformance.invariants.exchange import Repeat


class Evidence(Struct):
    """The wrong answers to some cases, and the right ones, which show what a mistake is not."""

    failures: list[Failure] = field(default_factory=list)
    accepted: list[Case] = field(default_factory=list)  # valid documents
    refused: list[Case] = field(default_factory=list)  # near misses of the sweep
    # How many near misses were refused at each place. A long run keeps only some in `refused`.
    guarded: Counter[str] = field(default_factory=Counter)
    alibis: list[Alibi] = field(default_factory=list)

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.failures + other.failures,
            self.accepted + other.accepted,
            self.refused + other.refused,
            self.guarded + other.guarded,
            self.alibis + other.alibis,
        )


class Replay(Protocol):
    def __call__(
        self, cases: Sequence[Case], *, repeat: Repeat | None = None, fresh: bool = False
    ) -> Evidence | None:
        """Send cases again, each with its follow-ups of the kind `repeat`, and judge the answers.

        `fresh` asks for a target that has seen nothing. None if some case got no answer.
        """
