"""A run that is ready to start."""

from collections.abc import Sequence

from msgspec import Struct

from conformance import limits
from conformance.engine import Pair, run_pairs
from conformance.engine.settings import Settings
from conformance.engine.shards.share import SubjectKey
from conformance.results import Run, Writer
from conformance.targets.channel import Server


class Job(Struct, frozen=True):
    pairs: list[Pair]
    settings: Settings
    named: bool  # the targets are the user's own
    limits: limits.Limits

    def run(self, writers: Sequence[Writer] = ()) -> Run:
        with limits.applied(self.limits):
            return run_pairs(self.pairs, self.settings, writers, named=self.named)

    @property
    def can_be_shared(self) -> bool:
        """The checks of a live service build on each other's answers, so one process does them."""
        return not any(
            isinstance(each, Server) or hasattr(each, "hearing") for _, each in self.pairs
        )


def subject_of(pair: Pair) -> SubjectKey:
    contract, target = pair
    return target.name, contract.name, contract.entry
