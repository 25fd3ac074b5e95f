"""The document that has every optional member, and the required ones that it can lose.

The sweep leaves a member out of the plainest document. A target may ask for it there, and yet let
another member stand in for it: an alias, or a block of defaults.
"""

from collections.abc import Iterator

from conformance.document.pointer import Steps, at, replaced
from conformance.document.values import Json
from conformance.generate.descent import subschemas_at
from conformance.generate.site import Logic
from conformance.schema.node import Node, conjuncts
from conformance.schema.oracle import Oracle
from conformance.solve.atoms import IS
from conformance.solve.formula import all_of, both
from conformance.solve.search import Miss, found

_DEPTH = 4
_VALUES = 80  # that are added to the plainest document
_SHARE = 3  # of the values that are left, one member may take a third


def fullest(logic: Logic, root: Node) -> Json | Miss:
    return _filled(logic, [root], _DEPTH, _VALUES)[0]


def without_required(document: Json, oracle: Oracle) -> Iterator[tuple[Node, Steps, Json]]:
    """Each subschema that requires a member, the steps to that, and the document without it."""
    for steps, node in oracle.applied(document):
        if isinstance(holder := at(document, steps), dict):
            for name in node.required:
                rest = {other: member for other, member in holder.items() if other != name}
                yield node, (*steps, name), replaced(document, steps, rest)


def _filled(logic: Logic, judges: list[Node], depth: int, room: int) -> tuple[Json | Miss, int]:
    """A valid value, and how many values have been added to it."""
    nodes = conjuncts(judges)
    valid = all_of(map(logic.formula, nodes))
    names = dict.fromkeys(name for node in nodes for name in node.properties)
    kind = "object" if names else "array" if subschemas_at(nodes, 0) else None
    value: Json = logic.solve(both(valid, IS[kind])) if kind else Miss.EMPTY
    if not found(value):
        return logic.solve(valid), 0
    added = 0
    for step in (names or [0]) if depth else ():
        if added >= room:
            break
        share = (room - added) // (_SHARE if names else 1)
        part, size = _filled(logic, subschemas_at(nodes, step), depth - 1, share)
        if found(part):
            fuller = {**value, step: part} if names else [part, *value[1:]]
            if valid.holds(fuller):
                value, added = fuller, added + 1 + size
    return value, added
