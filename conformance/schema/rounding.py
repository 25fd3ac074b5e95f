"""What readers that hold numbers in binary64 make of a schema and of its large integers."""

from decimal import Decimal

from conformance.document.canonical import fits_binary64, to_binary64
from conformance.document.pointer import Steps, walk
from conformance.document.values import SAFE_INTEGER, Json, Number, is_whole, map_numbers
from conformance.schema import keywords
from conformance.schema.evaluate import Outcome, applied
from conformance.schema.node import Node, copied_graph
from conformance.schema.survey import survey

_BOUNDS = [keywords.FIELDS[keyword] for keyword in keywords.BOUNDS]


def wild_numbers(nodes: list[Node]) -> list[Number]:
    """The numbers that the nodes compare a value with, and that some readers get wrong."""
    held = [
        [
            *(getattr(node, field) for field in _BOUNDS),
            node.multiple_of,
            node.enum,
            *(node.const or ()),
        ]
        for node in nodes
    ]
    return survey(held).wild_numbers


def rounded_schema(root: Node) -> Node:
    """A graph with each number rounded. It is the given one if that changes nothing."""
    nodes = root.reachable()
    if all(map(fits_binary64, wild_numbers(nodes))):
        return root
    copies = copied_graph(root)
    for node in copies.values():
        for field in (*_BOUNDS, "multiple_of", "enum"):
            setattr(node, field, map_numbers(getattr(node, field), to_binary64))
        if node.const:
            node.const = (map_numbers(node.const[0], to_binary64),)
        if node.multiple_of == 0:  # it was too small for binary64
            node.multiple_of = None
    return copies[root]


def is_big_integer(value: Json) -> bool:
    return (
        type(value) in (int, Decimal)
        and not -SAFE_INTEGER <= value <= SAFE_INTEGER
        and is_whole(value)
    )


def has_unbidden_integer(document: Json, outcome: Outcome) -> bool:
    """Whether a valid document has a big integer where the schema itself does not go so far."""
    nodes: dict[Steps, list[Node]] = {}
    for steps, node in applied(outcome):
        nodes.setdefault(steps, []).append(node)

    def bidden(steps: Steps, number: Number) -> bool:
        above = (node for end in range(len(steps)) for node in nodes.get(steps[:end], ()))
        return any(_reaches(node, number) for node in nodes.get(steps, ())) or any(
            node.const or node.enum for node in above
        )

    return any(is_big_integer(part) and not bidden(steps, part) for steps, part in walk(document))


def _reaches(node: Node, number: Number) -> bool:
    if node.const or node.enum:  # the value is valid, so it is the one that is named
        return True
    bounds = [bound for field in _BOUNDS if (bound := getattr(node, field)) is not None]
    if number > 0:
        return any(bound >= SAFE_INTEGER for bound in bounds)
    return any(bound <= -SAFE_INTEGER for bound in bounds)
