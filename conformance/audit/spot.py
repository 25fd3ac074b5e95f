"""A place where documents can hold a value, and how the checks try values there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from conformance.audit.budget import Budget
from conformance.audit.finding import AuditCheck, AuditFinding, Exhibit
from conformance.case import Role
from conformance.contracts.contract import Contract
from conformance.contracts.roles import Source
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate.frame import Frame
from conformance.generate.site import Site
from conformance.schema.node import Node
from conformance.solve.formula import Formula, both
from conformance.solve.search import Miss, found


class Spot(Struct, frozen=True):
    contract: Contract
    site: Site
    base: Frame
    name: str
    budget: Budget

    @property
    def patterns(self) -> list[str]:
        return [node.pattern for node in self.site.nodes if node.pattern is not None]

    @property
    def max_length(self) -> int | None:
        limits = (node.max_length for node in self.site.nodes)
        return min((limit for limit in limits if limit is not None), default=None)

    def is_declared(self, role: Role) -> bool:
        """By the manifest or by `--role`, and not by inference."""
        found = self.contract.role_map.among(self.site.nodes)
        return found is not None and (found.role, found.source) == (role, Source.DECLARED)

    def may_be(self, kind: str) -> bool:
        return self.site.valid.by_type[kind] is not False

    def typed(self, *names: str) -> Node | None:
        """The subschema that names one of these types."""
        return next((node for node in self.site.nodes if set(node.types or ()) & set(names)), None)

    def home(self, kind: str) -> Node:
        """The definition that is to blame for what a value of this type can be."""
        patterned = (node for node in self.site.nodes if node.pattern is not None)
        if kind == "string" and (node := next(patterned, None)):
            return node
        if node := self.typed(kind):
            return node
        site = self.site
        while site.way and site.is_branch and not site.focus[0].refs:
            site = site.way.parent
        node = site.focus[0]
        while node.refs:
            node = node.refs[0]
        return node

    def takes(self, value: Json) -> bool:
        return self.site.valid.holds(value) and self.base.verdict.holds(value)

    def first_taken(self, values: Iterable[Json]) -> Frame | None:
        return next(map(self.base.holding, filter(self.takes, values)), None)

    def reach(self, *goals: Formula) -> Frame | Miss:
        """A valid document whose value here meets one of the goals, the earlier the better."""
        miss = Miss.EMPTY
        for goal in goals:
            frame = self._reach(both(self.site.valid, goal))
            if isinstance(frame, Frame):
                return frame
            self.budget.check()
            miss = miss if frame is Miss.EMPTY else frame
        return miss

    def _reach(self, goal: Formula) -> Frame | Miss:
        # A site looks for values that only its own branch takes. Any valid one will do here.
        value = self.site.logic.solve(both(self.base.verdict, goal))
        if found(value):
            return self.base.holding(value)
        frame = self.site.reach(goal)
        if isinstance(frame, Frame) and not frame.verdict.holds(frame.value):
            return Miss(value)
        return frame

    def shown(self, finding: AuditFinding, frame: Frame) -> AuditFinding:
        """The finding, with the document that shows it."""
        evidence = Exhibit(self.contract, frame.document, frame.steps)
        return replace(finding, places=(self.name,), evidence=evidence, sample=write(frame.value))

    def doubts(
        self, check: AuditCheck, node: Node, miss: Miss, *, binding: bool = True
    ) -> Iterator[AuditFinding]:
        """Nothing if the search proved that there is no such value."""
        if miss is not Miss.EMPTY:
            unknown = check.undecided(node.location, miss.value, binding=binding)
            yield replace(unknown, places=(self.name,))
