"""The root of a failure on a valid document: the subschema of the value that it is about."""

from collections.abc import Sequence
from typing import NamedTuple

from conformance.document.parse import parse
from conformance.document.pointer import names_in, pointer
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.generate.descent import possible_subschemas
from conformance.invariants.check import Failure
from conformance.schema.node import Node, conjuncts
from conformance.schema.oracle import Oracle
from conformance.triage.group import root, swept
from conformance.triage.localise.faults import content, types_of

_ROOTS = 30  # of one group


class Subschemas(NamedTuple):
    nodes: list[Node]  # that judge the value, or would if it were present
    is_declared: bool  # under `properties`


def roots_of(
    failures: list[Failure], oracle: Oracle, *, of_value: bool = True, of_member: bool = True
) -> list[str]:
    """A definition has the same in every contract that uses or copies it.

    `of_value`: the check of a value may be to blame, which members of other names may share.
    `of_member`: the member itself may be.
    """
    placed = swept([each for each in failures if each.place]) or failures[:1]
    distinct = {(each.place, each.pointer): each for each in reversed(placed)}
    roots: set[str] = set()
    for each in list(distinct.values())[-_ROOTS:]:
        nodes, is_declared = subschemas_of(each, oracle)
        name = names_in(each.pointer)[-1] if is_declared else None
        own, *shared = roots_at(name, nodes, of_value=of_value)
        roots.update(shared, [own] * of_member)
    return sorted(roots)


def _judging(document: Json, oracle: Oracle) -> list[tuple[str, Node]]:
    """A change is also judged in an invalid document, whose fault is tolerated."""
    if oracle.is_valid(document):
        return [(pointer(at), node) for at, node in oracle.applied(document)]
    places = possible_subschemas(oracle.schema.root, document)
    return [(pointer(at), node) for at, nodes, _ in places for node in nodes]


def subschemas_of(failure: Failure, oracle: Oracle) -> Subschemas:
    try:
        applied = _judging(parse(failure.case.text), oracle)
    except InputError:
        applied = []
    holder = failure.pointer.rpartition("/")[0]
    declared = [
        node.properties[name]
        for name in names_in(failure.pointer)[-1:]
        for where, node in applied
        if where == holder and name in node.properties
    ]
    own = [node for where, node in applied if where == failure.pointer]
    return Subschemas(declared + own, bool(declared))


def roots_at(name: str | None, nodes: Sequence[Node], *, of_value: bool) -> list[str]:
    """Of one place. `name` is that of a declared member."""
    nodes = list(map(_without_null, nodes))
    demands = content(nodes)
    is_specific = any(node.pattern or node.enum or node.format for node in conjuncts(nodes))
    return [root(name, demands), *([root(None, demands)] if of_value and is_specific else [])]


def _without_null(node: Node) -> Node:
    """The model of an update often has the members of the creation's, each "or null"."""
    rest = [each for each in (*node.any_of, *node.one_of) if types_of(each) != {"null"}]
    return rest[0] if len(rest) == 1 and not node.types else node
