"""A hypothesis, and the choice of the few that account for all the failures."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.clusters import by_key
from conformance.codes import CODES
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.versioning import NEW, OLD
from conformance.schema.node import Node
from conformance.triage.answers import Wrong
from conformance.triage.group import Group, grouped

# What becomes of each of some subschemas. Two edits of one subschema are made in turn.
Edit: TypeAlias = Sequence[tuple[Node, Callable[[Node], Node]]]
# Of two hypotheses that predict the same failures, the narrower is chosen.
READING, MEMBER, KEYWORD, TYPE, PART, LAX, SETTING, ALL = range(0, 800, 100)


def cause(code: str, hint: str, message: str = "", name: str = "") -> Diagnosis:
    """By default, its message is the meaning of its code."""
    return Diagnosis(name or code, message or CODES[code].meaning, hint, code=code)


@dataclass(eq=False)
class Hypothesis:
    """A mistake that the target may have, and that no right answer refutes."""

    diagnosis: Diagnosis
    roots: Sequence[str]
    answers: Sequence[Wrong]  # that suggest it
    width: int = READING
    edit: Edit = ()  # under which the schema would give those answers
    _: KW_ONLY
    is_proved: bool = False  # by what the target wrote, or on an earlier entry point
    owner: Invariant | None = None  # that it breaks, where that is not each failure's own
    keeps_its_cause: Callable[[Case], bool] = lambda case: True

    def __post_init__(self) -> None:
        # All the wrong answers that it predicts, each as the failure to report under it.
        self.predicted = {each: each.failure for each in self.answers}

    def also_predicts(self, answers: Iterable[Wrong]) -> None:
        """Their cases are about other places."""
        for each in answers:
            self.predicted.setdefault(each, replace(each.failure, place=""))

    def groups(self) -> Iterable[Group]:
        for alike in by_key(self.predicted.values(), self._invariant_of):
            group = grouped(alike, self.diagnosis, self.roots)
            invariant = self._invariant_of(alike[0])
            group.failures.sort(key=lambda each: (not each.place, each.invariant is not invariant))
            yield replace(group, invariant=invariant, keeps_its_cause=self.keeps_its_cause)

    def _invariant_of(self, failure: Failure) -> Invariant:
        # A version that has a refused value breaks its own promise as well.
        is_own = self.owner is Invariant.VALIDATION and failure.diagnosis.name in (OLD, NEW)
        return failure.invariant if is_own else self.owner or failure.invariant


def cover(candidates: Sequence[Hypothesis]) -> list[Hypothesis]:
    """The greedy cover of what they predict. One that the others make needless is dropped again."""
    covered: Counter[Wrong] = Counter()

    def rank(index: int) -> tuple[int, ...]:
        each = candidates[index]
        new = [answer for answer in each.predicted if not covered[answer]]
        # The sweep's cases count first, so that the choice does not depend on the seed.
        swept = sum(not answer.failure.origin.is_random for answer in new)
        return not new, not each.is_proved, -swept, 0 if swept else -len(new), each.width, index

    chosen: list[Hypothesis] = []
    queue = sorted(map(rank, range(len(candidates))))
    while queue:
        earlier = heapq.heappop(queue)
        if (now := rank(earlier[-1])) != earlier:
            heapq.heappush(queue, now)
        elif not now[0]:
            chosen.append(candidates[now[-1]])
            covered.update(chosen[-1].predicted.keys())
    for each in sorted(chosen, key=lambda each: -each.width):
        if not each.is_proved and all(covered[answer] > 1 for answer in each.predicted):
            chosen.remove(each)
            covered.subtract(each.predicted.keys())
    return chosen


def divided(chosen: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Each failure stays with one hypothesis: the first that it is about, or else the first."""
    homes: dict[Wrong, Hypothesis] = {}
    for each in chosen:
        for answer, failure in each.predicted.items():
            home = homes.setdefault(answer, each)
            if failure.place and not (home.is_proved or home.predicted[answer].place):
                homes[answer] = each
    for each in chosen:
        each.predicted = {a: failure for a, failure in each.predicted.items() if homes[a] is each}
    return [each for each in chosen if each.predicted]
