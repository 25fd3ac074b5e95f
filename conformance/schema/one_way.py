"""In OpenAPI 3.0, a required member that is `readOnly` or `writeOnly` binds in one direction."""

from conformance.schema.node import Node, conjuncts, copied_graph


def without_one_way_members(root: Node) -> Node:
    """A graph that does not require them. It is the given one if that changes nothing."""
    excused: dict[Node, set[str]] = {}
    for node in root.reachable():
        judges = conjuncts([node])
        marked = {name for each in judges for name in _marked(each)}
        for each in judges:
            if names := marked.intersection(each.required):
                excused.setdefault(each, set()).update(names)
    if not excused:
        return root
    copies = copied_graph(root)
    for node, names in excused.items():
        copies[node].required = [name for name in node.required if name not in names]
    return copies[root]


def _marked(node: Node) -> list[str]:
    return [name for name, member in node.properties.items() if _is_one_way(member)]


def _is_one_way(member: Node) -> bool:
    sources = (each.source for each in conjuncts([member]) if isinstance(each.source, dict))
    return any(each.get("readOnly") is True or each.get("writeOnly") is True for each in sources)
