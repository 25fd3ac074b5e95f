"""The keywords that judge a value without any subschema."""

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TypeAlias

from conformance.document.values import Json, Number, identity, is_whole, same, type_of
from conformance.document.write import excerpt
from conformance.regex.match import matcher
from conformance.schema.node import Node

# A keyword, and a message with a `{}` for each of the values. Most are never put into words.
Fault: TypeAlias = tuple[str, str, tuple[Json, ...]]


def message(fault: Fault) -> str:
    _, template, values = fault
    return template.format(*map(excerpt, values))


def faults(node: Node, value: Json) -> list[Fault]:
    if node.never:
        return [("false", "no value is allowed here", ())]
    kind = type_of(value)
    found: list[Fault] = []
    if node.types is not None and not _has_type(node.types, kind, value):
        found.append(("type", "{} is not of type " + " or ".join(node.types), (value,)))
    if node.const is not None and not same(value, node.const[0]):
        found.append(("const", "{} is not {}", (value, node.const[0])))
    if node.enum is not None and not _is_among(value, node.enum):
        found.append(("enum", "{} is not one of {}", (value, node.enum)))
    if kind in _BY_TYPE:
        found += _BY_TYPE[kind](node, value)
    return found


def _has_type(types: tuple[str, ...], kind: str, value: Json) -> bool:
    return kind in types or (kind == "number" and "integer" in types and is_whole(value))


def _is_among(value: Json, members: list[Json]) -> bool:
    # Python's equality is quick, and errs only in holding `true` equal to 1.
    return value in members and (
        type(value) is str or any(value == member and same(value, member) for member in members)
    )


def _number(node: Node, value: Number) -> Iterator[Fault]:
    for keyword, bound, breaks, words in (
        ("minimum", node.minimum, operator.lt, "{} is less than {}"),
        ("maximum", node.maximum, operator.gt, "{} is greater than {}"),
        ("exclusiveMinimum", node.exclusive_minimum, operator.le, "{} is not greater than {}"),
        ("exclusiveMaximum", node.exclusive_maximum, operator.ge, "{} is not less than {}"),
    ):
        if bound is not None and breaks(value, bound):
            yield keyword, words, (value, bound)
    if node.multiple_of and Fraction(value) % Fraction(node.multiple_of):
        yield "multipleOf", "{} is not a multiple of {}", (value, node.multiple_of)


def count_faults(
    count: int, least: int | None, most: int | None, keyword: str, unit: str
) -> Iterator[Fault]:
    if least is not None and count < least:
        yield "min" + keyword, f"too few {unit}: {{}}, where the least is {{}}", (count, least)
    if most is not None and count > most:
        yield "max" + keyword, f"too many {unit}: {{}}, where the most is {{}}", (count, most)


def _string(node: Node, value: str) -> Iterator[Fault]:
    yield from count_faults(len(value), node.min_length, node.max_length, "Length", "characters")
    if node.pattern is not None and not matcher(node.pattern)(value):
        yield "pattern", "{} does not match the pattern {}", (value, node.as_written(node.pattern))


def _array(node: Node, value: list[Json]) -> Iterator[Fault]:
    yield from count_faults(len(value), node.min_items, node.max_items, "Items", "items")
    if node.unique_items:
        first: dict[object, int] = {}
        for index, item in enumerate(value):
            if (earlier := first.setdefault(identity(item), index)) != index:
                yield "uniqueItems", "items {} and {} are equal", (earlier, index)
                break


def _object(node: Node, value: dict[str, Json]) -> Iterator[Fault]:
    least, most = node.min_properties, node.max_properties
    yield from count_faults(len(value), least, most, "Properties", "members")
    for name in node.required:
        if name not in value:
            yield "required", "the required member {} is missing", (name,)
    for present, names in node.dependent_required.items():
        for name in names if present in value else ():
            if name not in value:
                yield "dependentRequired", "{} requires the missing member {}", (present, name)


_BY_TYPE: dict[str, Callable[[Node, Json], Iterator[Fault]]] = {
    "number": _number,
    "string": _string,
    "array": _array,
    "object": _object,
}
