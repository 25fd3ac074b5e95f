"""Which subschemas are written alike, whatever they are called and however they recurse."""

from collections.abc import Callable, Hashable
from dataclasses import fields

from conformance.document.values import identity
from conformance.schema.node import Node

_NO_MEANING = {"location", "source", "spelled", "format", "content", "draft4_integer"}
_ORDERLESS = {"types", "required", "refs", "all_of", "any_of", "one_of"}
_MEANINGFUL = [field.name for field in fields(Node) if field.name not in _NO_MEANING]


def alike(*roots: Node) -> dict[Node, Node]:
    """Each node, mapped to the first that unfolds to the same tree."""
    nodes = list(dict.fromkeys(node for root in roots for node in root.reachable()))
    target = {node: _past_references(node) for node in nodes}
    written = {node: _keywords(node) for node in nodes if target[node] is node}
    # Start with all nodes in one class, and split classes until no keyword tells members apart.
    first = dict.fromkeys(written, target[nodes[0]])
    count = 0
    while True:
        classes: dict[Hashable, Node] = {}

        def class_of(node: Node, first: dict[Node, Node] = first) -> int:
            return id(first[target[node]])

        first = {
            node: classes.setdefault((class_of(node), _shape(keywords, class_of)), node)
            for node, keywords in written.items()
        }
        if len(classes) == count:
            return {node: first[target[node]] for node in nodes}
        count = len(classes)


def _keywords(node: Node) -> dict[str, object]:
    blank = Node("", None)
    return {
        name: value
        for name in _MEANINGFUL
        if (value := getattr(node, name)) != getattr(blank, name)
    }


def _past_references(node: Node) -> Node:
    while len(node.refs) + len(node.all_of) == 1 and len(_keywords(node)) == 1:
        (node,) = node.refs or node.all_of
    return node


def _shape(keywords: dict[str, object], class_of: Callable[[Node], int]) -> Hashable:
    def key(name: str, value: object) -> Hashable:
        if isinstance(value, Node):
            return class_of(value)
        if name in ("enum", "const") and isinstance(value, list | tuple):
            return frozenset(map(identity, value))
        if isinstance(value, dict):
            return frozenset((member, key(name, each)) for member, each in value.items())
        if isinstance(value, list | tuple):
            parts = [key(name, each) for each in value]
            return tuple(sorted(parts, key=str) if name in _ORDERLESS else parts)
        return value

    return tuple((name, key(name, value)) for name, value in keywords.items())
