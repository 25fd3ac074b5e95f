"""Which subschemas are written alike, whatever they are called and however they recurse."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from conformance.diff.uncompared import uncompared
from conformance.document.values import Json, identity
from conformance.document.write import write_ascii
from conformance.schema.formats import formats_of
from conformance.schema.keywords import FIELDS
from conformance.schema.node import Node, reachable_from

_NO_MEANING = {"location", "source", "spelled", "format", "content", "draft4_integer"}
_ORDERLESS = {"types", "required", "refs", "all_of", "any_of", "one_of"}
_BLANK = {name: value for name, value in vars(Node("", None)).items() if name not in _NO_MEANING}
_ANNOTATIONS = ("format", "default", "deprecated")


def alike(
    roots: Sequence[Node], *, annotated: bool = False, formats: bool = False
) -> dict[Node, Node]:
    """Each node, mapped to the first that unfolds to the same tree.

    If `annotated`, they must also agree on `formats` and on all else but prose.
    """
    keywords = {node: _keywords(node, annotated, formats) for node in reachable_from(list(roots))}
    target = {node: _past_references(node, keywords) for node in keywords}
    written = {node: keywords[node] for node in keywords if target[node] is node}
    classes = _classes(written, target)
    first = {classes[node]: node for node in reversed(written)}
    return {node: first[classes[target[node]]] for node in keywords}


def fingerprint(roots: Iterable[Node | None]) -> str:
    """Of what the subschemas demand, with all that they refer to. Waivers store it."""
    nodes = reachable_from([each for each in roots if each])
    numbers = {node: number for number, node in enumerate(nodes)}

    def plain(value: Json) -> Json:
        if isinstance(value, dict):
            return {name: plain(each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return numbers[value] if isinstance(value, Node) else value

    fields = {**FIELDS, "$ref": "refs", "false": "never"}
    written = [
        {key: plain(held[name]) for key, name in fields.items() if held[name] != _BLANK.get(name)}
        for held in map(vars, nodes)
    ]
    return hashlib.sha256(write_ascii(written).encode()).hexdigest() if nodes else ""


def _classes(written: dict[Node, dict[str, object]], target: dict[Node, Node]) -> dict[Node, int]:
    """Start with all nodes in one class, and split classes until no keyword tells members apart.

    Only a node whose child has just moved is looked at again, or a long chain would be quadratic.
    """
    parents: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in written:
        for child in (*node.in_place(), *node.inside()):
            parents[target[child]].append(node)
    classes, sizes = dict.fromkeys(written, 0), [len(written)]
    suspects = list(written)
    while suspects:
        splits: dict[int, dict[Hashable, list[Node]]] = {}
        for node in suspects:
            shape = _shape(written[node], lambda child: classes[target[child]])
            splits.setdefault(classes[node], {}).setdefault(shape, []).append(node)
        moved: list[Node] = []
        for number, by_shape in splits.items():
            groups = sorted(by_shape.values(), key=len)
            if sum(map(len, groups)) == sizes[number]:  # no other member is left to keep the number
                groups.pop()
            for group in groups:
                classes.update(dict.fromkeys(group, len(sizes)))
                sizes[number] -= len(group)
                sizes.append(len(group))
                moved += group
        suspects = list(dict.fromkeys(parent for node in moved for parent in parents[node]))
    return classes


def _keywords(node: Node, annotated: bool, formats: bool) -> dict[str, object]:
    held = vars(node)
    keywords = {name: held[name] for name, blank in _BLANK.items() if held[name] != blank}
    if (annotated or formats) and (node.format or node.content):
        keywords["formats"] = formats_of(node)
    if annotated and isinstance(node.source, dict):
        noted = {name: node.source[name] for name in _ANNOTATIONS if name in node.source}
        if noted := noted | uncompared(node):
            keywords["annotations"] = frozenset([identity(noted)])
    return keywords


def _past_references(node: Node, keywords: dict[Node, dict[str, object]]) -> Node:
    while len(node.refs) + len(node.all_of) == 1 and len(keywords[node]) == 1:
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
