"""A valid document with the subschemas of its values, and edits to it."""

from collections.abc import Iterator
from typing import TypeAlias

from conformance.contracts.contract import Contract
from conformance.contracts.definitions import allows_anything
from conformance.document.pointer import Steps, at, replaced, walk
from conformance.document.values import Json
from conformance.invariants.diagnoses import ABSENT
from conformance.schema.node import Node

Edits: TypeAlias = dict[Steps, Json]  # a new value, or ABSENT, for each of some places


class Outline:
    def __init__(self, document: Json, contract: Contract) -> None:
        self.document = document
        self.contract = contract
        applied: dict[Steps, list[Node]] = {steps: [] for steps, _ in walk(document)}
        for steps, node in contract.oracle.applied(document):
            applied[steps].append(node)
        self.nodes = {steps: tuple(nodes) for steps, nodes in applied.items()}

    def declared(self, steps: Steps) -> tuple[Node, ...]:
        """What `properties` says of a member, which need not be present."""
        holders = self.nodes[steps[:-1]] if steps else ()
        return tuple(
            node.properties[str(steps[-1])] for node in holders if steps[-1] in node.properties
        )

    def absent(self) -> list[Steps]:
        """The declared members that it lacks."""
        lacking = (
            (*steps, name)
            for steps, nodes in self.nodes.items()
            if isinstance(value := at(self.document, steps), dict)
            for node in nodes
            for name in node.properties
            if name not in value
        )
        return list(dict.fromkeys(lacking))

    def is_undeclared(self, steps: Steps) -> bool:
        return bool(steps) and isinstance(steps[-1], str) and not self.declared(steps)

    def is_unknown(self, steps: Steps) -> bool:
        """Is it an undeclared member that may hold anything, in an object that has a schema?"""
        is_free = self.is_undeclared(steps) and all(map(allows_anything, self.nodes[steps]))
        return is_free and bool(self.nodes[steps[:-1]])

    def name(self, steps: Steps) -> str | None:
        """Of a declared member."""
        return str(steps[-1]) if self.declared(steps) else None

    def places_like(self, other: "Outline", steps: Steps) -> Iterator[Steps]:
        """Those that have the subschema which another document has at `steps`."""
        own = (other.declared(steps) or other.nodes[steps])[:1]
        for where, nodes in self.nodes.items():
            if own[0] in nodes if own else where == steps:
                yield where


def edited(document: Json, edits: Edits) -> Json:
    """Inner places and later items go first, so that no edit moves the place of another."""
    for steps in sorted(edits, key=lambda each: (len(each), _index(each)), reverse=True):
        if edits[steps] is not ABSENT:
            document = replaced(document, steps, edits[steps])
            continue
        holder: Json = at(document, steps[:-1]).copy()
        if isinstance(steps[-1], int) or steps[-1] in holder:
            del holder[steps[-1]]
        document = replaced(document, steps[:-1], holder)
    return document


def _index(steps: Steps) -> int:
    return steps[-1] if steps and isinstance(steps[-1], int) else 0
