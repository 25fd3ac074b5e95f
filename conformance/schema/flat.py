"""From the graph of nodes back to one self-contained schema, in draft 2020-12."""

import re
from collections import Counter
from collections.abc import Callable

from conformance import limits
from conformance.document.values import Json
from conformance.schema import keywords
from conformance.schema.dialect import DRAFT_2020
from conformance.schema.node import Node

# Gives a subschema its final form. It may change the object, which is its own.
Finish = Callable[[Node, dict[str, Json]], None]

_ANNOTATIONS = {
    "title": str,
    "description": str,
    "default": object,
    "examples": list,
    "deprecated": bool,
    "readOnly": bool,
    "writeOnly": bool,
}


def annotate(node: Node, schema: dict[str, Json]) -> None:
    """Add what a reader of the original has: its annotations, and its patterns as written."""
    if node.pattern is not None:
        schema["pattern"] = node.as_written(node.pattern)
    if members := schema.get("patternProperties"):
        schema["patternProperties"] = {node.as_written(key): members[key] for key in members}
    for keyword, kind in _ANNOTATIONS.items():
        if keyword in node.source and isinstance(node.source[keyword], kind):
            schema[keyword] = node.source[keyword]


@limits.roomy
def flatten(root: Node, finish: Finish = annotate) -> Json:
    """What is referred to, or used twice, goes under `$defs`; the rest stays where it is."""
    nodes = root.reachable()
    uses = Counter(child for node in nodes for child in (*node.in_place(), *node.inside()))
    uses.update(target for node in nodes for target in node.refs)
    names = _names([node for node in nodes[1:] if uses[node] > 1])
    addresses = {root: "#"} | {node: f"#/$defs/{name}" for node, name in names.items()}

    def use(node: Node) -> Json:
        return {"$ref": addresses[node]} if node in addresses else define(node)

    def define(node: Node) -> Json:
        if isinstance(node.source, bool):
            return node.source
        schema = _keywords(node, use)
        finish(node, schema)
        return schema

    top = define(root)
    if isinstance(top, bool):
        return top
    definitions = {name: define(node) for node, name in names.items()}
    return {"$schema": DRAFT_2020.metaschema, **top} | ({"$defs": definitions} if names else {})


def _names(nodes: list[Node]) -> dict[Node, str]:
    taken: Counter[str] = Counter()
    names = {}
    for node in nodes:
        name = re.sub(r"[^A-Za-z0-9_.]+", "_", node.location.rpartition("/")[2].rstrip("#")) or "_"
        taken[name] += 1
        names[node] = name if taken[name] == 1 else f"{name}-{taken[name]}"
    return names


def _keywords(node: Node, use: Callable[[Node], Json]) -> dict[str, Json]:
    schema: dict[str, Json] = {}
    for keyword, field in keywords.FIELDS.items():
        value = getattr(node, field)
        if value is None or value is False or (value in ([], {}) and keyword != "enum"):
            continue
        if keyword in keywords.ONE_SCHEMA:
            value = use(value)
        elif keyword in keywords.SCHEMA_LISTS:
            value = [use(item) for item in value]
        elif keyword in keywords.SCHEMA_MAPS:
            value = {name: use(member) for name, member in value.items()}
        elif keyword in ("type", "const"):
            value = value[0] if len(value) == 1 else list(value)
        schema[keyword] = value
    more = [use(target) for target in node.refs]
    if more:
        schema = more.pop(0) | schema
    if not node.contains_evaluates:  # `not` drops what `unevaluatedItems` would otherwise see
        group = [key for key in ("contains", "minContains", "maxContains") if key in schema]
        more.append({"not": {"not": {key: schema.pop(key) for key in group}}})
    if more:
        schema["allOf"] = [*schema.get("allOf", ()), *more]
    return schema
