"""A valid document with the subschemas of its values, and edits to it."""

from collections.abc import Iterator
from typing import TypeAlias

from conformance.contracts.contract import Contract
from conformance.document.pointer import Steps, at, replaced, walk
from conformance.document.values import ABSENT, Json, same
from conformance.schema.node import Node

Edit: TypeAlias = tuple[Steps, Json]  # a new value for a place, or ABSENT


class Outline:
    def __init__(self, document: Json, contract: Contract) -> None:
        self.document = document
        self.nodes: dict[Steps, list[Node]] = {steps: [] for steps, _ in walk(document)}
        for steps, node in contract.oracle.applied(document):
            self.nodes[steps].append(node)

    def declared(self, steps: Steps) -> tuple[Node, ...]:
        """What `properties` says of a member, which need not be present."""
        holders = self.nodes.get(steps[:-1], ()) if steps else ()
        return tuple(
            node.properties[str(steps[-1])] for node in holders if steps[-1] in node.properties
        )

    def judges(self, steps: Steps) -> tuple[Node, ...]:
        """The subschemas of a place, whichever of their branches its value takes."""
        return self.declared(steps) or tuple(self.nodes.get(steps, ())[:1])

    def branches(self, steps: Steps) -> set[Node]:
        """Those that the value at a place takes."""
        nodes = self.nodes[steps]
        return {each for node in nodes for each in (*node.any_of, *node.one_of) if each in nodes}

    def route(self, steps: Steps) -> frozenset[Node]:
        """The branches that are taken on the way to a place."""
        return frozenset(b for end in range(len(steps)) for b in self.branches(steps[:end]))

    def members(self, steps: Steps) -> list[Steps]:
        """The declared members of the object at a place, present or not."""
        is_object = isinstance(at(self.document, steps), dict)
        names = (name for node in self.nodes[steps] if is_object for name in node.properties)
        return [(*steps, name) for name in dict.fromkeys(names)]

    def absent(self) -> list[Steps]:
        members = (each for steps in self.nodes for each in self.members(steps))
        return [each for each in members if each not in self.nodes]

    def is_undeclared(self, steps: Steps) -> bool:
        return bool(steps) and isinstance(steps[-1], str) and not self.declared(steps)

    def value(self, steps: Steps) -> Json:
        return at(self.document, steps) if steps in self.nodes else ABSENT

    def edits_from(self, other: "Outline", steps: Steps = ()) -> Iterator[Edit]:
        """What makes this document of another. A value on another branch is one edit."""
        mine, theirs = self.value(steps), other.value(steps)
        if is_same(mine, theirs):
            return
        is_alike = type(mine) is type(theirs) and isinstance(mine, dict | list)
        is_alike = is_alike and other.branches(steps) <= self.branches(steps)
        if is_alike and (isinstance(mine, dict) or len(mine) == max(len(theirs), 1)):
            for step in mine | theirs if isinstance(mine, dict) else range(len(mine)):
                yield from self.edits_from(other, (*steps, step))
        else:
            yield steps, mine


def is_same(one: Json, other: Json) -> bool:
    """Either may be ABSENT."""
    return one is other or (one is not ABSENT and other is not ABSENT and same(one, other))


def edited(document: Json, *edits: Edit) -> Json:
    for steps, value in edits:
        if not steps:
            document = value
            continue
        holder, step = at(document, steps[:-1]).copy(), steps[-1]
        if isinstance(holder, list) and isinstance(step, int):
            holder[step : step + 1] = [] if value is ABSENT else [value]
        elif value is ABSENT:
            holder.pop(step, None)
        else:
            holder[step] = value
        document = replaced(document, steps[:-1], holder)
    return document
