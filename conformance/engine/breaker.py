"""A circuit breaker: cases that are alike tend to crash a target one after another."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress

from conformance.case import Case
from conformance.document.differences import place_of
from conformance.document.parse import parse
from conformance.document.pointer import pointer, walk
from conformance.document.values import identity, type_of
from conformance.errors import InputError
from conformance.generate.mistakes import RANDOM
from conformance.schema.verdict import Expect
from conformance.targets.base import Crash, Outcome, Reply

_CRASHES_AT_A_PLACE = 2
_CRASHES = 8  # for one mistake; a hang counts as that many
_ANSWERS_AT_A_PLACE = 8


class CircuitBreaker:
    def __init__(self) -> None:
        self.crashes = 0
        self._of_mistake: Counter[str] = Counter()
        self._at_a_place: Counter[Hashable] = Counter()
        self._answered: defaultdict[str, list[Case]] = defaultdict(list)  # valid ones, by place
        self._fatal: set[Hashable] = set()  # a value or a type, with its place

    def forbids(self, case: Case) -> bool:
        """Would the case only show again what its like have shown?"""
        if not self.crashes:
            return False
        if self._of_mistake[case.mistake.name] >= _CRASHES:
            return True
        if case.mistake == RANDOM:  # it is about no place, but may hold a value that is known
            return any(key in self._fatal for keys in _values(case) for key in keys)
        return self._at_a_place[_kind(case)] >= _CRASHES_AT_A_PLACE

    def observe(self, case: Case, outcome: Outcome) -> None:
        is_telling = case.expect is Expect.ACCEPT and bool(case.pointer)
        if isinstance(outcome, Crash):
            weight = _CRASHES if outcome.hung else 1
            self.crashes += weight
            self._of_mistake[case.mistake.name] += weight
            self._at_a_place[_kind(case)] += 1
            for value, kind in _values(case, case.pointer) if is_telling else ():
                others = (k for a in self._answered[case.place] for _, k in _values(a, a.pointer))
                self._fatal.update([value] if kind in others else [value, kind])
        elif is_telling and isinstance(outcome, Reply):
            if len(answered := self._answered[case.place]) < _ANSWERS_AT_A_PLACE:
                answered.append(case)
            if self._fatal:
                self._fatal.difference_update(*_values(case, case.pointer))


def _kind(case: Case) -> Hashable:
    return case.mistake.name, case.place, case.expect


def _values(case: Case, only_at: str | None = None) -> Iterator[tuple[Hashable, Hashable]]:
    """Each value of a document and its type, both with their place."""
    with suppress(InputError):
        for steps, value in walk(parse(case.text)):
            if only_at is None or only_at == pointer(steps):
                yield (place_of(steps), identity(value)), (place_of(steps), "any", type_of(value))
