"""What one subschema lets an implementation refuse, though its keywords hold."""

import struct
from collections.abc import Callable
from decimal import Decimal

from conformance.document.canonical import fits_binary64
from conformance.document.values import SAFE_INTEGER, Json, Number, is_whole
from conformance.schema import verdict
from conformance.schema.formats import INTEGER_RANGES, check_format, formats_of
from conformance.schema.node import Node

_BINARY32 = struct.Struct("f")
_LEAST_FLOAT, _LARGEST_FLOAT = Decimal("1.1754944e-38"), Decimal("3.4028234e38")


def _whole_within(least: int, most: int) -> Callable[[Number], bool]:
    return lambda number: least <= number <= most and is_whole(number)


def _fits_binary32(number: Number) -> bool:
    """Whether it is the shortest spelling of a normal binary32, and so comes back from one."""
    if not _LEAST_FLOAT <= Decimal(number).copy_abs() <= _LARGEST_FLOAT:
        return number == 0
    packed = _BINARY32.pack(float(number))
    (nearest,) = _BINARY32.unpack(packed)
    spellings = (f"{nearest:.{places}e}" for places in range(9))
    return number == next(Decimal(s) for s in spellings if _packed(float(s)) == packed)


def _packed(number: float) -> bytes | None:
    return _BINARY32.pack(number) if abs(number) <= 3.4028235e38 else None


def _has_digits(number: Number, most: int) -> bool:
    digits = Decimal(number).as_tuple().digits
    return not any(digits[most:]) and abs(Decimal(number).adjusted()) < most


# The formats of OpenAPI's registry, for numbers.
NUMBER_FORMATS: dict[str, Callable[[Number], bool]] = {
    **{name: _whole_within(*bounds) for name, bounds in INTEGER_RANGES.items()},
    "double-int": _whole_within(-SAFE_INTEGER, SAFE_INTEGER),
    "unixtime": _whole_within(0, 253_402_300_799),  # the end of the year 9999
    "sf-integer": _whole_within(1 - 10**15, 10**15 - 1),
    "sf-decimal": lambda number: -(10**12) < number < 10**12 and number == round(number, 3),
    "decimal128": lambda number: _has_digits(number, 34),
    "float": _fits_binary32,
    "double": fits_binary64,
}


def doubt(node: Node, value: Json) -> str | None:
    """The implementation-defined choice that the value meets here, such as `format`."""
    if type(value) is str:
        return verdict.FORMAT if applies_to_strings(node) and breaks_format(node, value) else None
    if type(value) is int or type(value) is Decimal:
        return _number_doubt(node, value)
    return None


def applies_to_strings(node: Node) -> bool:
    return node.format is not None or bool(node.content)


def applies_to_numbers(node: Node) -> bool:
    return node.draft4_integer or node.format in NUMBER_FORMATS


def breaks_format(node: Node, text: str) -> bool:
    return any(check_format(name, text) is False for name in formats_of(node))


def _number_doubt(node: Node, number: Number) -> str | None:
    if node.format in NUMBER_FORMATS and not NUMBER_FORMATS[node.format](number):
        return verdict.FORMAT
    if node.draft4_integer and isinstance(number, Decimal) and is_whole(number):
        return verdict.DRAFT4_INTEGER if number.as_tuple().exponent else None
    return None
