"""From subschemas to formulas, keyword by keyword."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from msgspec import Struct

from conformance.schema.formats import formats_of
from conformance.schema.implementation_defined import NUMBER_FORMATS
from conformance.schema.node import Node
from conformance.schema.tags import Tags, tags_of
from conformance.solve.atoms import (
    WHOLE,
    Among,
    Bound,
    Contains,
    Formatted,
    Has,
    Item,
    Items,
    Matches,
    Members,
    Multiple,
    NumberFormat,
    Preferred,
    Properties,
    Size,
    Types,
    Unique,
    Values,
    lacking,
    none_of,
)
from conformance.solve.formula import (
    FALSE,
    TRUE,
    Conditional,
    Derived,
    ExactlyOne,
    Formula,
    all_of,
    any_of,
    both,
)
from conformance.solve.strings import has_members
from conformance.solve.unevaluated import unevaluated_items, unevaluated_properties
from conformance.solve.unions import Branches, Tagged


class Clause(Struct, frozen=True, eq=False):
    """What one keyword demands. `required` and the like give one for each name, in `detail`."""

    node: Node
    keyword: str  # as draft 2020-12 spells it
    formula: Formula
    detail: tuple[str, ...] = ()

    @property
    def written(self) -> str:
        return self.node.spelled.get(self.keyword, self.keyword)


@dataclass(eq=False)
class Subschema(Derived):
    translator: Translator
    node: Node

    def expand(self) -> Formula:
        return all_of(clause.formula for clause in self.translator.clauses(self.node))


class Translator:
    """`alike` maps a node to one with the same meaning, so that both get one formula."""

    def __init__(self, alike: Mapping[Node, Node] | None = None) -> None:
        self._alike = alike or {}
        self._clauses: dict[Node, list[Clause]] = {}
        self._formulas: dict[Node, Formula] = {}

    def formula(self, node: Node | None) -> Formula:
        if node is None:
            return TRUE
        if node not in self._formulas:
            formula = FALSE if node.never else Subschema(self, self._alike.get(node, node))
            self._formulas[node] = formula
        return self._formulas[node]

    def clauses(self, node: Node) -> list[Clause]:
        if node not in self._clauses:
            self._clauses[node] = [
                *_value_clauses(node),
                *_size_clauses(node),
                *self._array_clauses(node),
                *self._object_clauses(node),
                *self._logic_clauses(node),
            ]
        return self._clauses[node]

    def _array_clauses(self, node: Node) -> Iterator[Clause]:
        if node.prefix_items:
            each = (Item(at, self.formula(item)) for at, item in enumerate(node.prefix_items))
            yield Clause(node, "prefixItems", all_of(each))
        if node.items:
            yield Clause(node, "items", Items(len(node.prefix_items), self.formula(node.items)))
        if node.unique_items:
            yield Clause(node, "uniqueItems", Unique(True))
        if node.contains:
            wanted = self.formula(node.contains)
            if node.min_contains is None:
                yield Clause(node, "contains", Contains(0, wanted, 1, None))
            else:
                yield Clause(node, "minContains", Contains(0, wanted, node.min_contains, None))
            if node.max_contains is not None:
                yield Clause(node, "maxContains", Contains(0, wanted, 0, node.max_contains))
        if node.unevaluated_items:
            yield Clause(node, "unevaluatedItems", unevaluated_items(node, self.formula))

    def _object_clauses(self, node: Node) -> Iterator[Clause]:
        for name in node.required:
            yield Clause(node, "required", Has(name), (name,))
        if node.properties:
            pairs = tuple((name, self.formula(child)) for name, child in node.properties.items())
            yield Clause(node, "properties", Properties(pairs))
        for pattern, child in node.pattern_properties.items():
            matching = Members(Matches(pattern, True), self.formula(child))
            yield Clause(node, "patternProperties", matching, (pattern,))
        if node.additional_properties:
            unmatched = (Matches(pattern, False) for pattern in node.pattern_properties)
            names = both(none_of(sorted(node.properties)), *unmatched)
            others = Members(names, self.formula(node.additional_properties))
            yield Clause(node, "additionalProperties", others)
        if node.property_names:
            misnamed = self.formula(node.property_names).opposite
            yield Clause(node, "propertyNames", Members(misnamed, FALSE))
        for name, needed_names in node.dependent_required.items():
            for needed in needed_names:
                formula = any_of((lacking(name), Has(needed)))
                yield Clause(node, "dependentRequired", formula, (name, needed))
        for name, child in node.dependent_schemas.items():
            formula = any_of((lacking(name), self.formula(child)))
            yield Clause(node, "dependentSchemas", formula, (name,))
        if node.unevaluated_properties:
            yield Clause(node, "unevaluatedProperties", unevaluated_properties(node, self.formula))

    def _union(self, nodes: list[Node], tags: Tags | None, exclusive: bool) -> Formula:
        parts = tuple(map(self.formula, nodes))
        if tags:
            return Tagged(Branches(parts, tags), exclusive)
        return ExactlyOne(parts) if exclusive else any_of(parts)

    def _logic_clauses(self, node: Node) -> Iterator[Clause]:
        for child in node.refs:
            yield Clause(node, "$ref", self.formula(child))
        for child in node.all_of:
            yield Clause(node, "allOf", self.formula(child))
        if node.any_of:
            yield Clause(node, "anyOf", self._union(node.any_of, tags_of(node, "anyOf"), False))
        if node.one_of:
            yield Clause(node, "oneOf", self._union(node.one_of, tags_of(node, "oneOf"), True))
        if node.not_:
            yield Clause(node, "not", self.formula(node.not_).opposite)
        if node.if_ and (node.then or node.else_):
            parts = map(self.formula, (node.if_, node.then, node.else_))
            yield Clause(node, "if", Conditional(*parts))


def _value_clauses(node: Node) -> Iterator[Clause]:
    if node.never:
        yield Clause(node, "false", FALSE)
    if node.types is not None:
        yield Clause(node, "type", _of_types(node.types))
    if node.enum is not None:
        yield Clause(node, "enum", Among(Values(node.enum)))
    if node.const is not None:
        yield Clause(node, "const", Among(Values(node.const)))
    for keyword, limit, upper, exclusive in (
        ("minimum", node.minimum, False, False),
        ("exclusiveMinimum", node.exclusive_minimum, False, True),
        ("maximum", node.maximum, True, False),
        ("exclusiveMaximum", node.exclusive_maximum, True, True),
    ):
        if limit is not None:
            yield Clause(node, keyword, Bound(Fraction(limit), upper, exclusive))
    if node.multiple_of is not None:
        yield Clause(node, "multipleOf", Multiple(Fraction(node.multiple_of), True))
    if node.pattern is not None:
        yield Clause(node, "pattern", Matches(node.pattern, True))
        if (found := node.foreign.get(node.pattern)) and has_members(found.meant, *found.others):
            yield from (Clause(node, "format", Preferred(other)) for other in found.others)
    for name in formats_of(node):
        yield Clause(node, "format", Formatted(name))
    if node.format in NUMBER_FORMATS:
        yield Clause(node, "format", NumberFormat(node.format))


def _of_types(names: tuple[str, ...]) -> Formula:
    kinds = frozenset("number" if name == "integer" else name for name in names)
    whole = "integer" in names and "number" not in names
    return both(Types(kinds), WHOLE if whole else TRUE)


def _size_clauses(node: Node) -> Iterator[Clause]:
    for kind, noun, low, high in (
        ("string", "Length", node.min_length, node.max_length),
        ("array", "Items", node.min_items, node.max_items),
        ("object", "Properties", node.min_properties, node.max_properties),
    ):
        if low is not None:
            yield Clause(node, f"min{noun}", Size(kind, low, None))
        if high is not None:
            yield Clause(node, f"max{noun}", Size(kind, 0, high))
