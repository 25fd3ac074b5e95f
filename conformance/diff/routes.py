"""The way from a value to one inside it, or to a branch that judges it."""

from __future__ import annotations

from typing import NamedTuple

from conformance.solve.atoms import IS, Contains, holding, holding_some
from conformance.solve.formula import FALSE, TRUE, Formula, both


class Step(NamedTuple):
    """`key` is a member, an item, or a test of members' names. With none, the value stays."""

    key: str | int | Formula | None = None
    shows: Formula = TRUE  # where a change beyond this step makes a difference
    applies: Formula = TRUE  # where the old subschema beyond it describes the value
    is_tail: bool = False  # the item stands for all from there on

    def into(self, goal: Formula, *, any_item: bool = False) -> Formula:
        if self.key is None:
            return goal
        if isinstance(self.key, Formula):
            return holding_some(self.key, goal)
        if isinstance(self.key, int) and self.is_tail and any_item:
            return both(IS["array"], Contains(self.key, goal, 1, None))
        return holding(self.key, goal)


class Route(NamedTuple):
    place: str = ""  # in a document; `*` stands for any item or undeclared member
    steps: tuple[Step, ...] = ()  # the innermost first
    is_sure: bool = True  # no other branch or condition can hide what is at its end

    @property
    def is_a_test(self) -> bool:
        """What is at its end tests the value, and does not describe it."""
        return any(step.key is None and step.applies is FALSE for step in self.steps)

    def within(self, outer: Route) -> Route:
        is_sure = self.is_sure and outer.is_sure
        return Route(outer.place + self.place, self.steps + outer.steps, is_sure)

    def lift(self, goal: Formula, *, any_item: bool = False) -> Formula:
        """A goal for the value at the end, as one for the value at the start, where it shows."""
        for step in self.steps:
            goal = both(step.shows, step.into(goal, any_item=any_item))
        return goal

    def leading_to(self, goal: Formula) -> Formula:
        """The same, wherever the old schema describes that value."""
        for step in self.steps:
            goal = both(step.applies, step.into(goal))
        return goal
