"""JSON values in memory. A number is an `int` or a `Decimal`, never a `float`."""

import re
from collections.abc import Callable, Hashable
from decimal import Decimal
from typing import Any, TypeAlias

# None, bool, int, Decimal, str, list or dict. Code dispatches on `type_of`, which a checker
# cannot follow, so a recursive union would buy only casts.
Json: TypeAlias = Any
Number: TypeAlias = int | Decimal

TYPES = ("null", "boolean", "number", "string", "array", "object")
ABSENT = object()  # in place of a member that is not there
SAFE_INTEGER = 2**53 - 1
SURROGATE = re.compile("[\ud800-\udfff]")

# The hottest paths look a type up here themselves, as a call would double their cost.
TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    Decimal: "number",
    str: "string",
    list: "array",
    dict: "object",
}


class Raw:
    """Text that the writer puts in place of a value, as it is: `NaN`, `1e2`, a duplicate key."""

    def __init__(self, text: str) -> None:
        self.text = text


def type_of(value: Json) -> str:
    return TYPE_NAMES[type(value)]


def is_number(value: Json) -> bool:
    return type(value) in (int, Decimal)


def is_whole(number: Number) -> bool:
    return isinstance(number, int) or number == number.to_integral_value()


def has_surrogate(text: str) -> bool:
    return not text.isascii() and SURROGATE.search(text) is not None


def map_numbers(value: Json, change: Callable[[Number], Json]) -> Json:
    """A copy of a value with each of its numbers changed."""
    kind = type(value)
    if kind is dict:
        return {name: map_numbers(member, change) for name, member in value.items()}
    if kind is list:
        return [map_numbers(item, change) for item in value]
    return change(value) if kind is int or kind is Decimal else value


def identity(value: Json) -> Hashable:
    """A key that two values share exactly when they are the same JSON value."""
    kind = type(value)
    if kind is dict:
        return frozenset((name, identity(member)) for name, member in value.items())
    if kind is list:
        return ("array", *map(identity, value))
    if kind is bool:  # Python holds True equal to 1
        return ("boolean", value)
    scalar: Hashable = value
    return scalar


def same(left: Json, right: Json) -> bool:
    return identity(left) == identity(right)
