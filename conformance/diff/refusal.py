"""How one schema can refuse a value of another, less every way that the two have in common.

The plain negation of a schema with a hundred members lists a hundred ways to fail, and the solver
must rule out each. Here only the keywords that differ are left.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from conformance.generate.descent import subschemas_at
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS, Contains, holding
from conformance.solve.formula import FALSE, Derived, Formula, all_of, any_of, both
from conformance.solve.translate import Clause, Translator

_MOST_CASES = 200  # combinations of the source's branches at one place


def refusal(
    translator: Translator, source: Iterable[Node], target: Iterable[Node], cases: int = 1
) -> Formula:
    """Of the values that are valid under `source`, it holds of those that `target` refuses."""
    given = tuple(conjuncts(source))
    known = set(map(translator.formula, given))
    asked = tuple(each for each in target if translator.formula(each) not in known)
    return Refusal(translator, given, asked, cases) if asked else FALSE


@dataclass(eq=False)
class Refusal(Derived):
    translator: Translator
    source: tuple[Node, ...]  # closed under `$ref` and `allOf`
    target: tuple[Node, ...]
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
        for union in self._open_unions() if asked else ():
            if (cases := self.cases * len(union)) <= _MOST_CASES:
                return any_of(
                    both(
                        formula(each),
                        refusal(self.translator, [*self.source, each], self.target, cases),
                    )
                    for each in union
                )
        return any_of(way for clause in asked for way in self._ways(clause))

    def _open_unions(self) -> Iterator[list[Node]]:
        """Those of the source of which no branch is known to hold yet."""
        unions = (union for node in self.source for union in (node.one_of, node.any_of))
        return (union for union in unions if union and set(union).isdisjoint(self.source))

    def _ways(self, clause: Clause) -> Iterator[Formula]:
        node, source = clause.node, list(self.source)
        if clause.keyword == "properties":
            for name, member in node.properties.items():
                yield holding(name, refusal(self.translator, subschemas_at(source, name), [member]))
        elif clause.keyword == "items" and not any(n.prefix_items for n in (node, *source)):
            assert node.items
            refused = refusal(self.translator, subschemas_at(source, 0), [node.items])
            yield FALSE if refused is FALSE else both(IS["array"], Contains(0, refused, 1, None))
        elif clause.keyword in ("anyOf", "oneOf"):
            union = node.any_of if clause.keyword == "anyOf" else node.one_of
            yield all_of(refusal(self.translator, source, [each], _MOST_CASES) for each in union)
            yield from self._overlaps(union) if clause.keyword == "oneOf" else ()
        else:
            yield clause.formula.opposite

    def _overlaps(self, union: list[Node]) -> Iterator[Formula]:
        """Two branches that both fit, bar those that a `oneOf` of the source keeps apart."""
        branches = list(map(self.translator.formula, union))
        exclusive = (set(map(self.translator.formula, node.one_of)) for node in self.source)
        apart = max(exclusive, key=lambda each: len(each.intersection(branches)), default=set())
        for index, branch in enumerate(branches):
            others = branches[:index] + branches[index + 1 :]
            if branch not in apart or branch in others:
                yield both(branch, any_of(others))
