"""What one subschema lets an implementation refuse, though its keywords hold."""

import base64
from decimal import Decimal

from conformance.document.parse import parse
from conformance.document.values import Json, Number, is_whole
from conformance.errors import InputError
from conformance.schema import verdict
from conformance.schema.formats import check_format
from conformance.schema.node import Node

# OpenAPI's formats for numbers.
_RANGES = {
    **{f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
}
_LARGEST_FLOAT = 34028234 * 10**31


def doubt(node: Node, value: Json) -> str | None:
    """The name of the latitude, if there is any."""
    if type(value) is str:
        return verdict.FORMAT if has_string_leeway(node) and breaks_format(node, value) else None
    if type(value) is int or type(value) is Decimal:
        return _number_doubt(node, value)
    return None


def has_string_leeway(node: Node) -> bool:
    return node.format is not None or bool(node.content)


def has_number_leeway(node: Node) -> bool:
    return node.draft4_integer or node.format in _RANGES or node.format == "float"


def breaks_format(node: Node, text: str) -> bool:
    if node.format is not None and check_format(node.format, text) is False:
        return True
    try:
        data = base64.b64decode(text, validate=True) if "base64" in node.content else None
        if data is not None and base64.b64encode(data).decode() != text:
            return True  # stray bits or padding, which strict decoders refuse
        if "application/json" in node.content:
            parse(text if data is None else data.decode())
    except (ValueError, InputError):
        return True
    return False


def _number_doubt(node: Node, number: Number) -> str | None:
    if node.format in _RANGES:
        least, most = _RANGES[node.format]
        if not (least <= number <= most and is_whole(number)):
            return verdict.FORMAT
    if node.format == "float" and not -_LARGEST_FLOAT <= number <= _LARGEST_FLOAT:
        return verdict.FORMAT
    if node.draft4_integer and isinstance(number, Decimal) and is_whole(number):
        return verdict.DRAFT4_INTEGER if number.as_tuple().exponent else None
    return None
