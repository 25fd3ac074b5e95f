"""The patterns that a subschema holds."""

from collections.abc import Iterator

from conformance.document.pointer import pointer
from conformance.schema.node import Node


def patterns_of(node: Node) -> Iterator[tuple[str, str, bool]]:
    """Each with the pointer to report it at, and whether it judges names and not values."""
    if node.pattern is not None:
        yield node.pattern, node.location, False
    for pattern in node.pattern_properties:
        yield pattern, node.location + pointer(("patternProperties", pattern)), True
