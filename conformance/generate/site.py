"""A site: one place in a document, on one choice of branches, with the subschemas that judge it."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Role
from conformance.document.values import Json, type_of
from conformance.generate.frame import Frame
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS
from conformance.solve.formula import TRUE, AnyOf, ExactlyOne, Formula, all_of, both
from conformance.solve.search import Miss, found
from conformance.solve.solver import STEPS, Solver
from conformance.solve.translate import Clause, Translator

UNEVALUATED = ("unevaluatedProperties", "unevaluatedItems")
_FEW = 8


class Logic:
    """The tools that all sites of one schema share."""

    def __init__(
        self, role_of: Callable[[Node], Role | None], steps: int = STEPS, deadline: float = math.inf
    ) -> None:
        self.translator = Translator()
        self.formula = self.translator.formula
        self.role_of = role_of
        self.solver = Solver(formats=True, steps=steps, deadline=deadline)
        self._without_formats = Solver(formats=False, steps=steps, deadline=deadline)
        self._other_work = 0
        # The name of the first site of each sort. None where no site is to count as first.
        self.firsts: dict[Hashable, str] | None = {}
        self.in_bulk = True  # or else a probe of a thousand values has only a few of them

    @property
    def work(self) -> int:
        """A measure of all that has been done, which is the same on every machine."""
        return self._other_work + self.solver.work + self._without_formats.work

    def charge(self, work: int) -> None:
        self._other_work += work

    def solve(self, goal: Formula) -> Json | Miss:
        """A value with well-formed formats, or failing that, any."""
        answer = self.solver.solve(goal)
        return answer if found(answer) else self._without_formats.solve(goal)


class Way(Struct, frozen=True):
    """How a site is reached from the one that holds it."""

    parent: Site
    step: str | int | None  # None for a branch, which judges the same value
    around: Formula  # what must hold there for this site to decide the verdict
    lift: Callable[[Formula], Formula]  # a goal here, as a goal there


class Site(Struct, eq=False, dict=True):
    logic: Logic
    name: str
    focus: list[Node]  # the subschemas whose keywords are swept here
    nodes: list[Node]  # those, and the others that judge this value
    start: Frame
    way: Way | None = None
    opened: frozenset[Clause] = frozenset()  # the unions and conditions that we are inside
    rivals: tuple[Node, ...] = ()  # the other branches of the innermost union
    decisive: bool = True  # False for a branch that never alone decides the verdict
    repeated: bool = False  # the walk has met all of `focus` at other places
    borrowed: int = 0  # levels inside a definition that another entry point sweeps, from 1

    @classmethod
    def root(cls, logic: Logic, node: Node) -> Site:
        nodes = conjuncts([node])
        return cls(logic, "", nodes, nodes, Frame.root(logic.formula(node)))

    @cached_property
    def _all_clauses(self) -> list[Clause]:
        return [
            clause
            for node in self.nodes
            for clause in self.logic.translator.clauses(node)
            if clause.keyword not in ("$ref", "allOf") and clause not in self.opened
        ]

    @cached_property
    def clauses(self) -> list[Clause]:
        """What a near miss must keep. A failing branch always fails an outer `unevaluated*` too."""
        return [
            clause
            for clause in self._all_clauses
            if clause.keyword not in UNEVALUATED or clause.node in self.focus
        ]

    @cached_property
    def own(self) -> list[Clause]:
        return [clause for clause in self.clauses if clause.node in self.focus]

    @cached_property
    def valid(self) -> Formula:
        return all_of(clause.formula for clause in self._all_clauses)

    @cached_property
    def base(self) -> Frame | Miss:
        """A frame with the plainest valid value, of a type that the keywords are about."""
        for kind in self.kinds_in_mind:
            if isinstance(frame := self.reach(both(self.valid, IS[kind])), Frame):
                return frame
        return self.reach(self.valid)

    @cached_property
    def kinds_in_mind(self) -> list[str]:
        """The types that the subschemas in focus have something to say about."""
        kinds = ("object", "array", "string", "number")
        formulas = [clause.formula for clause in self.own]
        return [kind for kind in kinds if any(each.by_type[kind] is None for each in formulas)]

    @cached_property
    def role(self) -> Role | None:
        return next(filter(None, map(self.logic.role_of, self.nodes)), None)

    @cached_property
    def breadth(self) -> int:
        """About how many constraints a value here is tried against."""
        unions = (each.formula for each in (*self._all_clauses, *self.opened))
        branches = sum(len(each.parts) for each in unions if isinstance(each, AnyOf | ExactlyOne))
        return len(self._all_clauses) + branches

    @property
    def is_branch(self) -> bool:
        return self.way is not None and self.way.step is None

    def is_first(self, *sort: Hashable) -> bool:
        """Whether no other site has claimed this sort before.

        A parser or a runtime treats all places alike, so one of them gets its whole list of probes.
        """
        firsts = self.logic.firsts
        return firsts is not None and firsts.setdefault(sort, self.name) == self.name

    def may_be_first(self, *sort: Hashable) -> bool:
        """As `is_first`, without the claim."""
        firsts = self.logic.firsts
        return firsts is not None and firsts.get(sort, self.name) == self.name

    def keyword(self, *keywords: str) -> list[Clause]:
        return [clause for clause in self.own if clause.keyword in keywords]

    def without(self, *left_out: Clause) -> Formula:
        """All that must hold here, bar these clauses and any that says just the same."""
        self.logic.charge(len(self.clauses) // 4)
        gone = {clause.formula for clause in left_out}
        return all_of(clause.formula for clause in self.clauses if clause.formula not in gone)

    @cached_property
    def modes(self) -> list[tuple[str, Json]]:
        """Each member that is a flag or a short list, with each of its values."""
        listed = (
            (name, [True, False] if each.types == ("boolean",) else each.enum or [])
            for node in self.nodes
            for name, member in node.properties.items()
            for each in conjuncts([member])
        )
        return [(name, v) for name, values in listed if 1 < len(values) <= _FEW for v in values]

    def sample(self, kind: str) -> Frame | None:
        """A frame with a valid value of one type."""
        if isinstance(self.base, Frame) and type_of(self.base.value) == kind:
            return self.base
        if self.valid.by_type[kind] is False:
            return None
        frame = self.reach(both(self.valid, IS[kind]))
        return frame if isinstance(frame, Frame) else None

    def reach(self, goal: Formula) -> Frame | Miss:
        """A frame whose value meets the goal and the context, in another host if need be."""
        value = self.logic.solve(both(self.start.context, goal))
        if found(value):
            return self.start.holding(value)
        way = self.way
        if way is None or (way.step is None and not self.start.steps) or self.start.context is TRUE:
            return Miss(value)
        if not found(alone := self.logic.solve(goal)):
            return Miss(alone)
        outer = way.parent.reach(both(way.around, way.lift(goal)))
        return outer.enter(way.step, way.around) if isinstance(outer, Frame) else outer

    def out_of_context(self) -> Site:
        """The same site, where other subschemas may have a say in the verdict."""
        return replace(self, start=self.start.within(TRUE), decisive=False)

    def lineage(self) -> Iterable[Site]:
        site = self
        while site.way:
            site = site.way.parent
            yield site
