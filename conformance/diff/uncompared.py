"""What a subschema or a part of a description holds that no comparison weighs."""

from collections.abc import Container, Mapping

from conformance.document.values import Json, identity
from conformance.phrases import first_few
from conformance.schema.dialect import ASSERTING, DEFINITIONS
from conformance.schema.keywords import FIELDS
from conformance.schema.node import Node

PROSE = frozenset(
    ("title", "summary", "description", "$comment", "example", "examples", "x-example"),
) | {"externalDocs", "tags"}
_READ_ELSEWHERE = {
    *("$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary"),
    *("$ref", "$dynamicRef", "$recursiveRef", "format", "default", "deprecated", *DEFINITIONS),
    *("nullable", "x-nullable", "discriminator", "x-discriminator-value"),
    *("name", "in", "collectionFormat", "allowEmptyValue"),  # a Swagger parameter is its own schema
}
_BLANK = Node("", None)


def uncompared(node: Node) -> dict[str, Json]:
    """Its members that are no prose, and that are unknown or have no effect in its draft."""
    source = node.source if isinstance(node.source, dict) else {}
    is_root = node.location.endswith("#")  # whose unknown members may hold what it refers to
    return {
        key: value
        for key, value in source.items()
        if key not in PROSE and key not in _READ_ELSEWHERE
        if (
            _is_ignored(node, key)
            if key in ASSERTING
            else not (is_root and isinstance(value, dict))
        )
    }


def _is_ignored(node: Node, keyword: str) -> bool:
    if keyword in node.spelled.values() or node.source[keyword] in (True, False, {}, []):
        return False
    field = FIELDS.get(keyword)
    return field is None or getattr(node, field) == getattr(_BLANK, field)


def differences(
    old: Mapping[str, Json], new: Mapping[str, Json], compared: Container[str] = ()
) -> list[str]:
    """The other keys in which two objects differ."""
    return [
        key
        for key in {**old, **new}
        if key not in compared and key not in PROSE
        if (key in old, identity(old.get(key))) != (key in new, identity(new.get(key)))
    ]


def not_compared(keys: list[str]) -> str:
    named = first_few([f"`{key}`" for key in keys], 5)
    return f"{named} changed, and {'was' if len(keys) == 1 else 'were'} not compared"
