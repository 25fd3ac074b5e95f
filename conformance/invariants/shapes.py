"""The ways to read one value: its subschemas, with one branch chosen for each union.

A typed SDK reads an object as one class. A shape is that class, in the terms of the schema.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, product, repeat

from conformance import limits
from conformance.contracts.definitions import allows_anything
from conformance.document.values import Json, type_of
from conformance.generate.descent import subschemas_at
from conformance.regex.match import matcher
from conformance.schema.evaluate import Verdicts
from conformance.schema.node import Node, conjuncts

_MOST_SHAPES = 200  # of one value; independent unions multiply


@limits.roomy
def holds(nodes: Sequence[Node], value: Json, known: Verdicts | None = None) -> bool:
    return all(map((known or Verdicts()).of, nodes, repeat(value)))


class Shape:
    def __init__(self, roots: Sequence[Node]) -> None:
        self.roots = roots
        self.nodes = conjuncts(roots)
        self.choosing = [
            node
            for node in self.nodes
            if node.any_of or node.one_of or node.if_ or node.dependent_schemas
        ]
        self._listed = {name for node in self.nodes for name in node.properties}
        self.required = {name for node in self.nodes for name in node.required}
        self._patterns = [each for node in self.nodes for each in node.pattern_properties]

    def inside(self, step: str | int) -> list[Node]:
        """The subschemas of a member or an item."""
        rest = (
            node.unevaluated_properties if isinstance(step, str) else node.unevaluated_items
            for node in self.nodes
        )
        return subschemas_at(self.nodes, step) or list(filter(None, rest))

    def lists(self, name: str) -> bool:
        return name in self._listed

    def declares(self, name: str) -> bool:
        """Whether some keyword names this member, or gives a schema to all that are like it."""
        if name in self._names or self._is_map:
            return True
        return bool(self._patterns) and any(matcher(each)(name) for each in self._patterns)

    def is_unknown(self, name: str) -> bool:
        """In a free-form object the members are the data, so none of them is unknown."""
        return self._is_record and not self.declares(name)

    def is_optional(self, name: str) -> bool:
        """An entry of a map is no optional member: it has no place in a class when it is absent."""
        return (self.lists(name) or self.is_unknown(name)) and name not in self.required

    @cached_property
    def _names(self) -> set[str]:
        tests = (test for node in self.nodes for test in (node.not_, node.if_) if test)
        pending = list(dict.fromkeys(tests))
        for node in pending:
            pending += [part for part in node.in_place() if part not in pending]
        return {
            name
            for node in (*self.nodes, *pending)
            for names in (
                node.properties,
                node.required,
                node.dependent_schemas,
                node.dependent_required,
                *node.dependent_required.values(),
            )
            for name in names
        }

    @cached_property
    def _for_the_rest(self) -> list[Node]:
        pairs = ((node.additional_properties, node.unevaluated_properties) for node in self.nodes)
        return [rest for pair in pairs for rest in pair if rest]

    @cached_property
    def _is_map(self) -> bool:
        return any(not rest.never and not allows_anything(rest) for rest in self._for_the_rest)

    @cached_property
    def _is_record(self) -> bool:
        return any(rest.never for rest in self._for_the_rest) or any(
            node.pattern_properties or (type(node.source) is dict and "properties" in node.source)
            for node in self.nodes
        )


_shape = lru_cache(maxsize=4096)(Shape)


def shapes(nodes: Sequence[Node], value: Json) -> Iterator[Shape]:
    """Those that `value` could have, were its unknown members and its nulls set aside."""
    return islice(_shapes(tuple(nodes), value, frozenset()), _MOST_SHAPES)


def _shapes(roots: tuple[Node, ...], value: Json, decided: frozenset[Node]) -> Iterator[Shape]:
    shape = _shape(roots)
    fresh = [node for node in shape.choosing if node not in decided]
    if not fresh:
        yield shape
        return
    implied = [part for node in fresh for part in _implied(node, value)]
    unions = [union for node in fresh for union in (node.any_of, node.one_of) if union]
    choices = [[each for each in union if _is_near(each, value)] for union in unions]
    for chosen in islice(product(*choices), _MOST_SHAPES):
        yield from _shapes((*roots, *implied, *chosen), value, frozenset(shape.choosing))


def _implied(node: Node, value: Json) -> Iterator[Node]:
    if node.if_:
        arms = (node.if_, node.then) if holds([node.if_], value) else (node.else_,)
        yield from filter(None, arms)
    if type(value) is dict:
        yield from (part for name, part in node.dependent_schemas.items() if name in value)


def _is_near(branch: Node, value: Json) -> bool:
    """A quick test, which rules out most branches by their type, their tag or a missing member."""
    if type(value) not in (dict, list):
        return holds([branch], value)
    shape = _shape((branch,))
    if type(value) is dict and not shape.required <= value.keys():
        return False
    kind = type_of(value)
    if any(node.never or (node.types and kind not in node.types) for node in shape.nodes):
        return False
    return type(value) is list or all(
        holds([part], value[name])
        for node in shape.nodes
        for name, part in node.properties.items()
        if type(value.get(name)) is str
    )
