"""Every site of a schema: each use of a definition, and each branch, apart."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Set

from msgspec import Struct

from conformance import limits
from conformance.generate.descent import Neighbour, neighbours
from conformance.generate.frame import Frame
from conformance.generate.site import Logic, Site
from conformance.schema.node import Node
from conformance.solve.search import Miss

_RECURSIONS = 2  # times that one subschema is visited on one path
_BORROWED_LEVELS = 2  # a definition that is swept elsewhere, and its own members and branches


class Unvisited(Struct, frozen=True):
    name: str
    focus: list[Node]
    why: Miss
    repeated: bool = False  # all of its subschemas have been visited at other places


def sites(
    logic: Logic,
    root: Node,
    is_spent: Callable[[], bool] = lambda: False,
    may_repeat: Callable[[], bool] = lambda: True,
    swept_elsewhere: Set[Node] = frozenset(),
) -> Iterator[Site | Unvisited]:
    """Shallow sites first, so that the limit costs only the deepest uses of a definition."""
    top = Site.root(logic, root)
    yield top
    queue = deque([top])
    visited = set(top.focus)
    repeats_left = limits.current().max_repeated_places
    names: Counter[str] = Counter()
    while queue:
        parent = queue.popleft()
        for neighbour in neighbours(parent) if isinstance(parent.base, Frame) else ():
            if _recurs(parent, neighbour):
                continue
            repeated = visited.issuperset(neighbour.focus)
            repeats_left -= repeated
            is_too_deep = len(parent.start.steps) >= limits.current().max_depth
            is_borrowed = parent.borrowed or not swept_elsewhere.isdisjoint(neighbour.focus)
            borrowed = parent.borrowed + 1 if is_borrowed else 0
            is_one_too_many = borrowed > _BORROWED_LEVELS or (
                repeated and (repeats_left < 0 or not may_repeat())
            )
            is_past_a_limit = is_one_too_many or is_too_deep or is_spent()
            site = Miss.TOO_LARGE if is_past_a_limit else neighbour.build()
            if isinstance(site, Miss):
                yield Unvisited(neighbour.name, neighbour.focus, site, repeated or borrowed > 0)
                continue
            logic.charge(parent.breadth + len(site.start.steps))
            names[site.name] += 1
            site.name += f"@{names[site.name]}" if names[site.name] > 1 else ""
            site.repeated, site.borrowed = repeated, borrowed
            visited.update(() if borrowed else site.focus)
            queue.append(site)
            yield site


def _recurs(parent: Site, neighbour: Neighbour) -> bool:
    ancestors = (parent, *parent.lineage())
    return any(
        sum(node in site.focus for site in ancestors) >= _RECURSIONS for node in neighbour.focus
    )
