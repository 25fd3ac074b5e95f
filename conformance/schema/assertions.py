"""The keywords that judge a value without any subschema."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from conformance.document.values import TYPE_NAMES, Json, Number, identity, is_whole, same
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
    kind = TYPE_NAMES[type(value)]
    found: list[Fault] = []
    types = node.types
    if types is not None and kind not in types and not _is_integer(types, kind, value):
        found.append(("type", "{} is not of type " + " or ".join(types), (value,)))
    if node.const is not None and not _is_among(value, node.const):
        found.append(("const", "{} is not {}", (value, node.const[0])))
    if node.enum is not None and not _is_among(value, node.enum):
        found.append(("enum", "{} is not one of {}", (value, node.enum)))
    if kind in _BY_TYPE:
        _BY_TYPE[kind](node, value, found)
    return found


def _is_integer(types: tuple[str, ...], kind: str, value: Json) -> bool:
    return kind == "number" and "integer" in types and is_whole(value)


def _is_among(value: Json, members: Sequence[Json]) -> bool:
    # Python's equality is quick, and errs only in holding `true` equal to 1.
    return value in members and (
        type(value) is str or any(value == member and same(value, member) for member in members)
    )


def _number(node: Node, value: Number, found: list[Fault]) -> None:
    if (bound := node.minimum) is not None and value < bound:
        found.append(("minimum", "{} is less than {}", (value, bound)))
    if (bound := node.maximum) is not None and value > bound:
        found.append(("maximum", "{} is greater than {}", (value, bound)))
    if (bound := node.exclusive_minimum) is not None and value <= bound:
        found.append(("exclusiveMinimum", "{} is not greater than {}", (value, bound)))
    if (bound := node.exclusive_maximum) is not None and value >= bound:
        found.append(("exclusiveMaximum", "{} is not less than {}", (value, bound)))
    if node.multiple_of and Fraction(value) % Fraction(node.multiple_of):
        found.append(("multipleOf", "{} is not a multiple of {}", (value, node.multiple_of)))


def count_faults(
    count: int, least: int | None, most: int | None, keyword: str, unit: str
) -> Iterator[Fault]:
    if least is not None and count < least:
        yield "min" + keyword, f"too few {unit}: {{}}, where the least is {{}}", (count, least)
    if most is not None and count > most:
        yield "max" + keyword, f"too many {unit}: {{}}, where the most is {{}}", (count, most)


def _string(node: Node, value: str, found: list[Fault]) -> None:
    if node.min_length or node.max_length is not None:
        found += count_faults(len(value), node.min_length, node.max_length, "Length", "characters")
    if node.pattern is not None and not matcher(node.pattern)(value):
        written = node.as_written(node.pattern)
        found.append(("pattern", "{} does not match the pattern {}", (value, written)))


def _array(node: Node, value: list[Json], found: list[Fault]) -> None:
    if node.min_items or node.max_items is not None:
        found += count_faults(len(value), node.min_items, node.max_items, "Items", "items")
    if node.unique_items:
        first: dict[object, int] = {}
        for index, item in enumerate(value):
            if (earlier := first.setdefault(identity(item), index)) != index:
                found.append(("uniqueItems", "items {} and {} are equal", (earlier, index)))
                break


def _object(node: Node, value: dict[str, Json], found: list[Fault]) -> None:
    least, most = node.min_properties, node.max_properties
    if least or most is not None:
        found += count_faults(len(value), least, most, "Properties", "members")
    for name in node.required:
        if name not in value:
            found.append(("required", "the required member {} is missing", (name,)))
    for present, names in node.dependent_required.items():
        for name in names if present in value else ():
            if name not in value:
                words = "{} requires the missing member {}"
                found.append(("dependentRequired", words, (present, name)))


_BY_TYPE: dict[str, Callable[[Node, Json, list[Fault]], None]] = {
    "number": _number,
    "string": _string,
    "array": _array,
    "object": _object,
}
