"""How one schema can refuse a value of another, less every way that the two have in common.

The plain negation of a schema with a hundred members lists a hundred ways to fail, and the solver
must rule out each. Here only the keywords that differ are left.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from conformance.diff.readings import Reader
from conformance.diff.writers import Sent
from conformance.document.values import Json
from conformance.generate.descent import subschemas_at
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS, Contains, holding
from conformance.solve.formula import FALSE, TRUE, AnyOf, Derived, Formula, all_of, any_of, both
from conformance.solve.translate import Clause

_MOST_CASES = 200  # combinations of the source's branches at one place
_WIDE = 30  # members that differ


def refusal(
    translator: Reader,
    source: Iterable[Node],
    target: Iterable[Node],
    sent: Formula = TRUE,
    cases: int = 1,
) -> Formula:
    """Of the values that are valid under `source` and `sent`, those that `target` refuses."""
    given = tuple(conjuncts(source))
    known = set(map(translator.formula, given))
    asked = tuple(each for each in target if translator.formula(each) not in known)
    return Rejection(translator, given, asked, sent, cases) if asked else FALSE


@dataclass(eq=False)
class Rejection(Derived):
    translator: Reader
    source: tuple[Node, ...]  # closed under `$ref` and `allOf`
    target: tuple[Node, ...]
    sent: Formula
    cases: int

    def expand(self) -> Formula:
        formula, clauses = self.translator.formula, self.translator.clauses
        known = {formula(node) for node in self.source}
        known |= {clause.formula for node in self.source for clause in clauses(node)}
        asked = [
            clause
            for node in conjuncts(self.target)
            if formula(node) not in known
            for clause in clauses(node)
            if clause.keyword not in ("$ref", "allOf") and clause.formula not in known
        ]
        if asked and (branches := self._branches()):
            cases = self.cases * len(branches)
            return any_of(
                both(
                    taken, refusal(self.translator, [*self.source, each], self.target, sent, cases)
                )
                for each, taken, sent in branches
            )
        return any_of(way for clause in asked for way in self._ways(clause))

    def _branches(self) -> list[tuple[Node, Formula, Formula]]:
        """Those of a union of the source, each with what taking it means and what is then sent.

        Where the writer splits the same union, its own cases are used, so that the solver
        chooses a branch once and not twice.
        """
        formula, room = self.translator.formula, _MOST_CASES // self.cases
        if isinstance(self.sent, Sent) and 0 < len(self.sent.branches) <= room:
            return [(each, both(formula(each), sent), sent) for each, sent in self.sent.branches]
        known = set(map(formula, self.source))
        for union in (union for node in self.source for union in (node.one_of, node.any_of)):
            if 0 < len(union) <= room and known.isdisjoint(map(formula, union)):
                return [(each, formula(each), self.sent) for each in union]
        return []

    def _inside(self, step: str | int, target: Node) -> Formula:
        sent = self.sent.at(step) if isinstance(self.sent, Sent) else TRUE
        return refusal(self.translator, subschemas_at(list(self.source), step), [target], sent)

    def _ways(self, clause: Clause) -> Iterator[Formula]:
        node = clause.node
        if clause.keyword == "properties":
            inside = ((name, self._inside(name, each)) for name, each in node.properties.items())
            refused = tuple((name, each) for name, each in inside if each is not FALSE)
            if len(refused) > _WIDE:
                yield _SomeRefused(refused)
            else:
                yield from (holding(*each) for each in refused)
        elif clause.keyword == "items" and not any(n.prefix_items for n in (node, *self.source)):
            assert node.items
            if (item := self._inside(0, node.items)) is not FALSE:
                yield both(IS["array"], Contains(0, item, 1, None))
        elif clause.keyword in ("anyOf", "oneOf"):
            union = node.any_of if clause.keyword == "anyOf" else node.one_of
            by_each = [
                refusal(self.translator, self.source, [each], self.sent, _MOST_CASES)
                for each in union
            ]
            # The solver starts from the last, and the likest branch is the quickest to rule out.
            yield FALSE if FALSE in by_each else all_of(sorted(by_each, key=_width, reverse=True))
            if clause.keyword == "oneOf" and self.translator.is_exclusive(node):
                yield from self._overlaps(union)
            by_branch = dict(zip(union, by_each, strict=True))
            for readers, has_theirs in self.translator.readers(clause).items():
                yield both(has_theirs, *(by_branch[each] for each in readers))
        else:
            yield clause.formula.opposite

    def _overlaps(self, union: list[Node]) -> Iterator[Formula]:
        """Two branches that both fit, bar those that a `oneOf` of the source keeps apart."""
        branches = list(map(self.translator.formula, union))
        unions = (node.one_of for node in self.source if self.translator.is_exclusive(node))
        exclusive = (set(map(self.translator.formula, each)) for each in unions)
        apart = max(exclusive, key=lambda each: len(each.intersection(branches)), default=set())
        for index, branch in enumerate(branches):
            others = branches[:index] + branches[index + 1 :]
            if branch not in apart or branch in others:
                yield both(branch, any_of(others))


@dataclass(eq=False)
class _SomeRefused(Derived):
    """One of many members is refused. A value is tested by the few that it has."""

    is_dear = True
    members: tuple[tuple[str, Formula], ...]

    @cached_property
    def _named(self) -> dict[str, Formula]:
        return dict(self.members)

    def expand(self) -> Formula:
        """As a tree, since the solver looks at all the alternatives whenever it tries one."""
        members, size = self.members, max(len(self.members) // _WIDE, _WIDE)
        if len(members) <= _WIDE:
            return any_of(holding(*each) for each in members)
        return any_of(_SomeRefused(members[at : at + size]) for at in range(0, len(members), size))

    def holds(self, value: Json, formats: bool = False) -> bool:
        members = value.items() if isinstance(value, dict) else ()
        return any(self._named.get(name, FALSE).holds(each, formats) for name, each in members)

    def _settled_by(self, kind: str) -> bool | None:
        return None if kind == "object" else False


def _width(refused: Formula) -> int:
    """In how many ways it can come about."""
    body = refused.body if isinstance(refused, Rejection) else refused
    return len(body.parts) if isinstance(body, AnyOf) else 1
