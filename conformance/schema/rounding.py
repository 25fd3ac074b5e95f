"""What readers that hold numbers in binary64 make of a schema and of its large integers."""

from collections.abc import Iterator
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


def ignores_size(nodes: list[Node]) -> bool:
    """Whether the nodes judge all integers beyond 2^53 of one sign alike."""
    bounds = (getattr(node, field) for node in nodes for field in _BOUNDS)
    return not (
        wild_numbers(nodes)
        or any(node.multiple_of is not None for node in nodes)
        or any(bound is not None and abs(bound) >= SAFE_INTEGER for bound in bounds)
    )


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


def unbidden_numbers(document: Json, outcome: Outcome) -> Iterator[Number]:
    """The numbers that many readers cannot hold, and that the schema does not ask for."""
    nodes: dict[Steps, list[Node]] = {}
    for steps, node in applied(outcome):
        nodes.setdefault(steps, []).append(node)
    for steps, part in walk(document):
        if is_big_integer(part) or (type(part) is Decimal and not fits_binary64(part)):
            here = nodes.get(steps, ())
            above = (node for end in range(len(steps) + 1) for node in nodes.get(steps[:end], ()))
            is_bidden = any(node.const or node.enum for node in above) or (
                is_whole(part) and any(_reaches(node, part) for node in here)
            )
            if not is_bidden and (not is_big_float(part) or any(map(_counts_in_steps, here))):
                yield part


def is_big_float(number: Json) -> bool:
    """Beyond 2^53, but spelt with a point or an exponent, and a binary64 number just as it is."""
    is_spelt_so = type(number) is Decimal and number.as_tuple().exponent != 0
    return is_spelt_so and is_big_integer(number) and fits_binary64(number)


def _counts_in_steps(node: Node) -> bool:
    types = node.types or ()
    return node.multiple_of is not None or ("integer" in types and "number" not in types)


def _reaches(node: Node, number: Number) -> bool:
    bounds = [bound for field in _BOUNDS if (bound := getattr(node, field)) is not None]
    if number > 0:
        return any(bound >= SAFE_INTEGER for bound in bounds)
    return any(bound <= -SAFE_INTEGER for bound in bounds)
