"""The unions whose branches overlap so far that one of them has no value of its own."""

from collections.abc import Iterable
from dataclasses import replace

from conformance.diff.writers import Sender
from conformance.schema.node import Node
from conformance.solve.formula import Formula, any_of, both
from conformance.solve.search import Miss, found
from conformance.solve.solver import Solver


def overlapping(nodes: Iterable[Node], writer: Sender, solver: Solver) -> frozenset[Node]:
    """An `anyOf` counts only where its branches list members, which a writer keeps to."""
    known: dict[Formula, bool] = {}

    def is_so(node: Node, union: list[Node]) -> bool:
        if (key := writer.formula(node)) not in known:
            indexes = range(len(union))
            known[key] = any(_is_swallowed(node, union, at, writer, solver) for at in indexes)
        return known[key]

    def lists(union: list[Node]) -> list[Node]:
        return union if writer.declared and sum(map(writer.is_structured, union)) > 1 else []

    unions = ((node, node.one_of or lists(node.any_of)) for node in nodes)
    return frozenset(node for node, union in unions if len(union) > 1 and is_so(node, union))


def _is_swallowed(
    node: Node, union: list[Node], index: int, writer: Sender, solver: Solver
) -> bool:
    branch, formula = union[index], writer.formula
    others = any_of(formula(each) for at, each in enumerate(union) if at != index)
    least = solver.solve(formula(branch))
    if not found(least) or not others.holds(least):
        return False
    # The members that the holder declares can tell the branches apart too.
    holder = replace(node, one_of=[], any_of=[], all_of=[*node.all_of, branch])
    own = both(formula(holder), writer.sends([holder]))
    return found(solver.solve(own)) and solver.solve(both(own, others.opposite)) is Miss.EMPTY
