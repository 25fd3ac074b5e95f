"""The documents in which a listed edit shows, by any route and at any depth."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from conformance.diff.pairs import Pair
from conformance.solve.formula import FALSE, Derived, Formula, any_of

Goals: TypeAlias = dict[Pair, list[Formula]]  # the values that each pair's own edits judge anew


class Edited:
    def __init__(self, goals: Goals) -> None:
        self.goals = goals
        self._above = set(goals)
        pending = list(goals)
        while pending:
            holders = {holder for holder, _ in pending.pop().holders} - self._above
            self._above |= holders
            pending += holders

    def shows_in(self, pair: Pair) -> Formula:
        return _Shows(self, pair) if pair in self._above else FALSE


@dataclass(eq=False)
class _Shows(Derived):
    edited: Edited
    pair: Pair

    def expand(self) -> Formula:
        below = ((self.edited.shows_in(part), step) for part, step in self.pair.parts)
        inside = (step.lift(goal, any_item=True) for goal, step in below if goal is not FALSE)
        return any_of((*self.edited.goals.get(self.pair, ()), *inside))
