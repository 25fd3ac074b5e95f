"""An answer counts only once the service has accepted a request after it."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from itertools import chain, islice
from typing import Protocol

from conformance.targets.base import Crash, Inexpressible, Outcome, R, Unanswered
from conformance.targets.http.crew import Crew

_ROUND = 50  # cases for each worker
_WINDOW = 40  # answers, after which the control is sent


class Standing(Enum):
    """What became of a control that was sent again."""

    STEADY = auto()
    RESTORED = auto()  # it took new credentials or a new resource, so the refusals say nothing
    LOST = auto()


class Witness(Protocol):
    given_up: Unanswered | Inexpressible | None  # what all get, once the control is lost

    @property
    def is_confirmed(self) -> bool:
        """Whether the last request that was sent was accepted."""

    def recheck(self) -> Standing:
        """Send the control."""


def confirmed(
    requests: Iterable[R],
    ask: Callable[[Iterable[R]], Iterator[tuple[R, Outcome]]],
    witness: Witness,
    patience: int = 0,
) -> Iterator[tuple[R, Outcome]]:
    """`patience` is the number of crashes that may wait for an accepted request."""
    held: list[tuple[R, Outcome]] = []
    for request, outcome in ask(requests):
        held.append((request, outcome))
        # Crashes are settled early, since they may spare the cases that would follow.
        crashes = [each for _, each in held if isinstance(each, Crash)]
        is_due = len(crashes) > patience or any(each.hung for each in crashes) or held[_WINDOW:]
        if witness.is_confirmed or witness.given_up or is_due:
            yield from _settled(held, ask, witness)
            held = []
    yield from _settled(held, ask, witness)


def side_by_side(
    crew: Crew, requests: Iterable[R], ask: Callable[[Iterable[R]], Iterator[tuple[R, Outcome]]]
) -> Iterator[tuple[R, Outcome]]:
    """In rounds, whose outcomes come in the order of their requests."""
    pending = iter(requests)
    drawn: list[R] = []
    outcomes: dict[int, Outcome] = {}  # by the identity of a request

    def of_a_round() -> Iterator[R]:
        for request in islice(pending, crew.size * _ROUND):
            drawn.append(request)
            yield request
            crashes = [each for each in outcomes.values() if isinstance(each, Crash)]
            if crashes[crew.size :] or any(each.hung for each in crashes):
                return  # they may spare the cases that would follow

    def work(own: Iterable[R]) -> None:
        outcomes.update((id(request), outcome) for request, outcome in ask(own))

    while first := list(islice(pending, 2)):
        drawn[:] = first
        outcomes.clear()
        if first[1:]:
            crew.share(chain(first, of_a_round()), work)
        else:
            work(first)
        yield from ((request, outcomes[id(request)]) for request in drawn)


def _settled(
    held: list[tuple[R, Outcome]],
    ask: Callable[[Iterable[R]], Iterator[tuple[R, Outcome]]],
    witness: Witness,
) -> Iterator[tuple[R, Outcome]]:
    standing = _standing(witness) if held else Standing.STEADY
    for request, outcome in held:
        if standing is Standing.RESTORED:  # one at a time, each straight after a control
            ((_, outcome),) = ask([request])
            if _standing(witness) is Standing.RESTORED:
                ((_, outcome),) = ask([request])
                _standing(witness)
        yield request, witness.given_up or outcome


def _standing(witness: Witness) -> Standing:
    if witness.given_up:
        return Standing.LOST
    return Standing.STEADY if witness.is_confirmed else witness.recheck()
