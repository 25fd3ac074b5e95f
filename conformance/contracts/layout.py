"""Which subschemas may judge each place of a document, whether or not the document is valid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from conformance.document.pointer import Steps, at
from conformance.document.values import Json
from conformance.regex.match import matcher
from conformance.schema.evaluate import evaluate
from conformance.schema.node import Node, conjuncts
from conformance.solve.formula import Formula, all_of
from conformance.solve.search import Miss
from conformance.solve.solver import Solver
from conformance.solve.translate import Translator


class Layout:
    """It takes every branch of a union for one that applies."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self._closures: dict[Node, list[Node]] = {}
        self._inside = lru_cache(maxsize=1024)(self._children_at)
        self._formula = Translator().formula
        self._solvers = {formats: Solver(formats=formats) for formats in (False, True)}

    @cached_property
    def nodes(self) -> list[Node]:
        return self.root.reachable()

    @cached_property
    def outermost(self) -> list[Node]:
        """Those that are not only taken in through `$ref` or `allOf`, where more may be asked."""
        inner = (each for node in self.nodes for each in (*node.inside(), *_branches(node)))
        return list(dict.fromkeys([self.root, *inner]))

    def applying(self, nodes: Iterable[Node]) -> list[Node]:
        """The nodes, with all that may judge the same value."""
        return list(dict.fromkeys(each for node in nodes for each in self._closure(node)))

    def inside(self, nodes: Iterable[Node], step: str | int) -> list[Node]:
        return list(self._inside(tuple(nodes), step))

    def _children_at(self, nodes: tuple[Node, ...], step: str | int) -> list[Node]:
        return [child for node in self.applying(nodes) for child in _children(node, step)]

    def at(self, steps: Steps) -> list[Node]:
        nodes = [self.root]
        for step in steps:
            nodes = self.inside(nodes, step)
        return nodes

    def leading_to(self, wanted: Iterable[Node]) -> set[Node]:
        """The nodes, and all from which one of them can be reached."""
        found = list(wanted)
        seen = set(found)
        for node in found:
            fresh = [parent for parent in self._parents[node] if parent not in seen]
            found += fresh
            seen.update(fresh)
        return seen

    def strings(self, document: Json, within: set[Node]) -> Iterator[tuple[Steps, list[Node]]]:
        """The strings that are reached through `within`, each with the subschemas of its place."""
        pending: list[tuple[Steps, list[Node]]] = [((), [self.root])]
        for steps, nodes in pending:
            if within.isdisjoint(nodes):
                continue
            value = at(document, steps)
            if type(value) is str:
                yield steps, nodes
            elif isinstance(value, dict | list):
                inner = value if isinstance(value, dict) else range(len(value))
                pending += (((*steps, step), self.inside(nodes, step)) for step in inner)

    def examples(self, nodes: Iterable[Node]) -> list[Json]:
        """Their own, and those that an example of an object or array around them has there."""
        return [each for node in nodes for each in self._examples.get(node.location, ())]

    def plainest(self, node: Node, *demands: Formula, formats: bool = True) -> Json | Miss:
        return self._solvers[formats].solve(all_of([self._formula(node), *demands]))

    @cached_property
    def _examples(self) -> dict[str, list[Json]]:
        examples: dict[str, list[Json]] = defaultdict(list)
        pending = [([node], each) for node in self.nodes for each in _own_examples(node)]
        for nodes, value in pending:
            for node in nodes:
                examples[node.location].append(value)
            if isinstance(value, dict | list):
                parts = value.items() if isinstance(value, dict) else enumerate(value)
                inner = ((self.inside(nodes, step), part) for step, part in parts)
                pending += (each for each in inner if each[0])
        return examples

    @cached_property
    def _parents(self) -> dict[Node, set[Node]]:
        parents = defaultdict(set)
        for node in self.nodes:
            for child in (*node.in_place(), *node.inside()):
                parents[child].add(node)
        return parents

    def _closure(self, node: Node) -> list[Node]:
        if node not in self._closures:
            found = self._closures[node] = conjuncts([node])
            seen = set(found)
            for each in found:
                fresh = [more for more in conjuncts(_branches(each)) if more not in seen]
                found += fresh
                seen.update(fresh)
        return self._closures[node]


def takes(node: Node, value: Json) -> bool:
    """Whether the value is valid there, beyond doubt."""
    return _verdict(node, value) == (True, False)


def may_replace(nodes: Iterable[Node], old: Json, new: Json) -> bool:
    """Whether the new value is valid under the subschemas that the old one is, and there is one."""
    holding = [node for node in nodes if _verdict(node, old)[0]]
    return bool(holding) and all(takes(node, new) for node in holding)


def _verdict(node: Node, value: Json) -> tuple[bool, bool]:
    """Whether it is valid, and whether that is in doubt."""
    return (_remembered if type(value) in (str, int) else _evaluated)(node, value)


def _evaluated(node: Node, value: Json) -> tuple[bool, bool]:
    outcome = evaluate(node, value)
    return outcome.valid, bool(outcome.doubts)


_remembered = lru_cache(maxsize=4096)(_evaluated)


def _branches(node: Node) -> list[Node]:
    conditional = (each for each in (node.then, node.else_) if each)
    return [*node.any_of, *node.one_of, *conditional, *node.dependent_schemas.values()]


def _children(node: Node, step: str | int) -> list[Node]:
    if isinstance(step, int):
        named, rest = node.prefix_items[step : step + 1], node.items or node.unevaluated_items
    else:
        named = [node.properties[step]] if step in node.properties else []
        named += [each for key, each in node.pattern_properties.items() if matcher(key)(step)]
        rest = node.additional_properties or node.unevaluated_properties
    return named or ([rest] if rest else [])


def _own_examples(node: Node) -> list[Json]:
    if not isinstance(source := node.source, dict):
        return []
    listed = source["examples"] if isinstance(source.get("examples"), list) else []
    return [*listed, *(source[key] for key in ("example", "default") if key in source)]
