"""How a comparison reads a schema: by the letter, or as its authors mean it.

As it is meant, a `format` is a constraint. And where the branches of a union overlap so far that
one has no value of its own, a `oneOf` is an `anyOf`, and a branch takes only what it declares.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from conformance.diff import formats
from conformance.diff.pairs import UNIONS, union_of
from conformance.document.values import Json
from conformance.schema.formats import formats_of
from conformance.schema.keywords import BOUNDS
from conformance.schema.node import Node
from conformance.solve.atoms import IS, Properties
from conformance.solve.formula import FALSE, TRUE, Formula, all_of, any_of, both
from conformance.solve.search import found
from conformance.solve.solver import Solver
from conformance.solve.translate import Clause, Subschema, Translator

_MOST_REMEMBERED = 50
_OF_THE_VALUE = ("type", "pattern", "multipleOf", "minLength", "maxLength", *BOUNDS)


class Reading(Struct, frozen=True):
    formats: bool = False
    overlapping: frozenset[Node] = frozenset()  # the holders of such unions
    declared: bool = False  # a reader reads only the members that it declares

    @property
    def is_literal(self) -> bool:
        return not (self.formats or self.overlapping)


@dataclass(eq=False)
class _Remembering(Subschema):
    """The solver puts the same objects into one candidate after another."""

    @cached_property
    def _verdicts(self) -> dict[int, tuple[Json, bool]]:
        return {}

    def holds(self, value: Json, formats: bool = False) -> bool:
        if not isinstance(value, dict):
            return self.body.holds(value)
        if (known := self._verdicts.get(id(value))) is None:
            if len(self._verdicts) > _MOST_REMEMBERED:
                self._verdicts.clear()
            known = self._verdicts[id(value)] = value, self.body.holds(value)
        return known[1]


class Reader(Translator):
    """`alike` must tell formats apart if the reading does."""

    def __init__(
        self,
        alike: Mapping[Node, Node],
        reading: Reading,
        meaning: Callable[[str], Formula] = formats.constraint,
    ) -> None:
        super().__init__(alike)
        self.reading = reading
        self._meaning = meaning
        self._solver = Solver(formats=False)
        self._read: dict[Node, list[Clause]] = {}
        self._remembering: dict[Node | None, Formula] = {}

    def formula(self, node: Node | None) -> Formula:
        if node not in self._remembering:
            plain = super().formula(node)
            self._remembering[node] = (
                _Remembering(self, plain.node) if isinstance(plain, Subschema) else plain
            )
        return self._remembering[node]

    def clauses(self, node: Node) -> list[Clause]:
        if node not in self._read:
            self._read[node] = list(self._as_read(node, super().clauses(node)))
        return self._read[node]

    def is_exclusive(self, node: Node) -> bool:
        """Whether its `oneOf` refuses a value that fits two branches."""
        return node not in self.reading.overlapping

    def readers(self, union: Clause) -> dict[tuple[Node, ...], Formula]:
        """For some of its branches, the objects with a member that those alone declare."""
        if self.is_exclusive(union.node) or not self.reading.declared:
            return {}
        names = {branch: _declared_in(branch) for branch in union_of(union)}
        is_open = {each: not own or _takes_others(each) for each, own in names.items()}
        groups: dict[tuple[Node, ...], list[str]] = {}
        for name in sorted(set().union(*names.values()) - union.node.properties.keys()):
            readers = tuple(each for each, own in names.items() if name in own or is_open[each])
            if len(readers) < len(names):
                groups.setdefault(readers, []).append(name)
        return {
            readers: Properties(tuple((name, FALSE) for name in own)).opposite
            for readers, own in groups.items()
        }

    def reads_all(self, union: Clause) -> Formula:
        """Each member that only some branches declare is taken by one of those."""
        groups = self.readers(union).items()
        return all_of(any_of((has.opposite, *map(self.formula, own))) for own, has in groups)

    def _as_read(self, node: Node, written: list[Clause]) -> Iterator[Clause]:
        for clause in written:
            if clause.keyword in UNIONS and not self.is_exclusive(node):
                fits = any_of(map(self.formula, union_of(clause)))
                yield Clause(node, clause.keyword, both(fits, self.reads_all(clause)))
            elif clause.keyword != "format":
                yield clause
        for name in formats_of(node) if self.reading.formats else ():
            if self._is_meant(formats.constraint(name), node, written):
                yield Clause(node, "format", self._meaning(name))

    def _is_meant(self, demand: Formula, node: Node, written: list[Clause]) -> bool:
        """A format that its own subschema contradicts would leave no document to compare."""
        if demand is TRUE or not all(map(demand.holds, node.enum or node.const or ())):
            return False
        own = [each.formula for each in written if each.keyword in _OF_THE_VALUE]
        kinds = [IS[kind] for kind, answer in demand.by_type.items() if answer is None]
        is_bare = len(own) == bool(node.types)
        return is_bare or found(self._solver.solve(both(demand, all_of(own), any_of(kinds))))


def _declared_in(node: Node) -> set[str]:
    return {*node.properties}.union(*map(_declared_in, node.in_place()))


def _takes_others(node: Node) -> bool:
    """Whether it says that there may be members beyond those that it lists."""
    others = (node.additional_properties, *node.pattern_properties.values())
    return any(each and not each.never for each in others) or any(
        map(_takes_others, node.in_place())
    )


def has_a_known_format(node: Node) -> bool:
    return any(formats.constraint(name) is not TRUE for name in formats_of(node))
