"""How much work a validator that remembers nothing may do on one value of a nested document."""

from conformance import limits
from conformance.schema.node import Node

_HARMLESS_DEPTH = 5
_MOST_VISITS = 10_000_000


class Fanout:
    """Alternatives that each descend into the same member multiply the visits at every level."""

    def __init__(self, root: Node) -> None:
        self._root = root
        self._visits: dict[Node, int] = {}  # at most, to one value at the depth reached so far
        self._depth = -1
        self._too_deep: int | None = None
        self._settled = False

    def is_bearable(self, depth: int) -> bool:
        if depth <= _HARMLESS_DEPTH:
            return True
        while self._depth < depth and self._too_deep is None and not self._settled:
            visits = _one_deeper(self._root, self._visits)
            self._settled = visits == self._visits
            self._visits = visits
            self._depth += 1
            if visits[self._root] > _MOST_VISITS:
                self._too_deep = self._depth
        return self._too_deep is None or depth < self._too_deep


@limits.roomy
def _one_deeper(root: Node, below: dict[Node, int]) -> dict[Node, int]:
    visits: dict[Node, int] = {}

    def count(node: Node) -> int:
        if node not in visits:
            # These may meet a value that another keyword of the node meets too.
            extra = {*node.pattern_properties.values(), node.contains}
            others = (below.get(child, 0) for child in node.inside() if child not in extra)
            inside = max(others, default=0) + sum(below.get(child, 0) for child in extra if child)
            visits[node] = max(1, inside + sum(map(count, node.in_place())))
        return visits[node]

    for node in root.reachable():
        count(node)
    return visits
