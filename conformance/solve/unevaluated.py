"""`unevaluatedProperties` and `unevaluatedItems`, as case splits over the branches that hold."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from msgspec import Struct

from conformance.schema.node import Node
from conformance.solve.atoms import IS, Among, Has, Items, Matches, Members, Values
from conformance.solve.formula import FALSE, TRUE, Conditional, Derived, Formula, any_of, both

FormulaOf: TypeAlias = Callable[[Node | None], Formula]


class Cover(Struct, frozen=True):
    """What counts as evaluated: member names or items that satisfy `matching`, and a prefix."""

    matching: Formula = FALSE
    prefix: int = 0

    def __or__(self, other: Cover) -> Cover:
        return Cover(any_of((self.matching, other.matching)), max(self.prefix, other.prefix))


@dataclass(eq=False)
class Unevaluated(Derived):
    kind: str
    formula: Formula
    covered: Cover
    undecided: tuple[tuple[Formula, Cover], ...]  # each cover counts if its condition holds

    def expand(self) -> Formula:
        if self.covered.matching is TRUE:
            return TRUE
        if self.undecided:
            (condition, cover), rest = self.undecided[0], self.undecided[1:]
            met = Unevaluated(self.kind, self.formula, self.covered | cover, rest)
            return Conditional(
                condition, met, Unevaluated(self.kind, self.formula, self.covered, rest)
            )
        if self.kind == "object":
            return Members(self.covered.matching.opposite, self.formula)
        return Items(self.covered.prefix, any_of((self.covered.matching, self.formula)))

    def widest(self) -> Cover:
        """All that some branch could evaluate, bar a branch that evaluates everything."""
        cover = self.covered
        for _, more in self.undecided:
            cover = cover if more.matching is TRUE else cover | more
        return cover

    def _settled_by(self, kind: str) -> bool | None:
        return None if kind == self.kind else True


def unevaluated_properties(node: Node, formula_of: FormulaOf) -> Formula:
    def cover(source: Node) -> Cover:
        if source.additional_properties or (source.unevaluated_properties and source is not node):
            return Cover(TRUE)
        names = Among(Values(sorted(source.properties))) if source.properties else FALSE
        return Cover(any_of((names, *(Matches(each, True) for each in source.pattern_properties))))

    return _split("object", node, formula_of(node.unevaluated_properties), cover, formula_of)


def unevaluated_items(node: Node, formula_of: FormulaOf) -> Formula:
    def cover(source: Node) -> Cover:
        if source.items or (source.unevaluated_items and source is not node):
            return Cover(TRUE)
        counts = source.contains and source.contains_evaluates
        return Cover(formula_of(source.contains) if counts else FALSE, len(source.prefix_items))

    return _split("array", node, formula_of(node.unevaluated_items), cover, formula_of)


def _split(
    kind: str, node: Node, formula: Formula, cover: Callable[[Node], Cover], formula_of: FormulaOf
) -> Formula:
    covers: dict[Formula, Cover] = {}
    for condition, source in _annotators(node, TRUE, formula_of):
        if (found := cover(source)) != Cover():
            covers[condition] = covers.get(condition, Cover()) | found
    always = covers.pop(TRUE, Cover())
    return Unevaluated(kind, formula, always, tuple(covers.items()))


def _annotators(
    node: Node, condition: Formula, formula_of: FormulaOf
) -> Iterator[tuple[Formula, Node]]:
    """Each subschema whose annotations reach `node`, with the condition on which they do."""
    yield condition, node
    branches = [(child, TRUE) for child in (*node.refs, *node.all_of)]
    branches += [(child, formula_of(child)) for child in (*node.any_of, *node.one_of)]
    branches += [
        (child, both(IS["object"], Has(name))) for name, child in node.dependent_schemas.items()
    ]
    if node.if_:
        met = formula_of(node.if_)
        arms = ((node.if_, met), (node.then, met), (node.else_, met.opposite))
        branches += [(child, when) for child, when in arms if child]
    for child, when in branches:
        yield from _annotators(child, both(condition, when), formula_of)
