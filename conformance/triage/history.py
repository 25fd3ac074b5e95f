"""The earlier documents without which a failure does not show."""

from collections.abc import Sequence

from conformance.case import Case
from conformance.engine.replay import Retrial
from conformance.invariants.check import Failure

_MOST = 4


def history_of(failure: Failure, accepted: Sequence[Case], retrial: Retrial) -> list[Case]:
    """A few of `accepted` after which a fresh target fails again; none if halving finds none."""
    earlier = [case for case in accepted if case.id != failure.origin.id]
    if not retrial.fails_after(earlier, failure):
        return []
    while len(earlier) > 1:
        halves = earlier[: len(earlier) // 2], earlier[len(earlier) // 2 :]
        half = next((each for each in halves if retrial.fails_after(each, failure)), None)
        if half is None:
            break
        earlier = half
    return earlier if len(earlier) <= _MOST else []
