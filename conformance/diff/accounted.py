"""The documents in which a listed edit shows, by any route and at any depth."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from conformance.diff.pairs import Pair
from conformance.diff.routes import Route
from conformance.solve.atoms import Properties
from conformance.solve.formula import FALSE, Derived, Formula, any_of

Goals: TypeAlias = dict[Pair, list[Formula]]  # the values that each pair's own edits judge anew


class Accounted:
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
    accounted: Accounted
    pair: Pair

    def expand(self) -> Formula:
        ways = [*self.accounted.goals.get(self.pair, ())]
        members: dict[Route, list[tuple[str, Formula]]] = {}
        for part, route in self.pair.parts:
            if (goal := self.accounted.shows_in(part)) is FALSE:
                continue
            first, *outer = route.steps
            if isinstance(first.key, str):  # as one atom, however many they are
                members.setdefault(Route("", tuple(outer)), []).append((first.key, goal.opposite))
            else:
                ways.append(route.lift(goal, any_item=True))
        ways += (route.lift(Properties(tuple(own)).opposite) for route, own in members.items())
        return any_of(ways)
