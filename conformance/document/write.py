"""Exact values to compact JSON text."""

import json
from collections.abc import Callable
from decimal import Decimal
from json.encoder import encode_basestring, encode_basestring_ascii

import msgspec

from conformance import limits
from conformance.document.values import SURROGATE, Json, Number, Raw


def _verbatim(value: object) -> msgspec.Raw:
    if not isinstance(value, Raw):
        raise TypeError
    return msgspec.Raw(value.text.encode())


_ENCODE = msgspec.json.Encoder(enc_hook=_verbatim, decimal_format="number").encode
# Several times as fast as `_spell`, but it refuses a `Decimal`, a `Raw` or a huge `int`.
_ASCII = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@limits.roomy
def write(value: Json) -> str:
    """Text that is not ASCII stays as it is, but a lone surrogate is escaped."""
    if text := _quickly(value):
        return text
    return SURROGATE.sub(lambda lone: f"\\u{ord(lone[0]):04x}", _spell(value, encode_basestring))


@limits.roomy
def write_ascii(value: Json) -> str:
    if (text := _quickly(value)) and text.isascii() and "\x7f" not in text:
        return text
    try:
        return _ASCII(value)
    except (TypeError, ValueError):
        return _spell(value, encode_basestring_ascii)


def _quickly(value: Json) -> str | None:
    """None where msgspec cannot write the value, or may not spell it as we do."""
    try:
        text = _ENCODE(value).decode()
    except (TypeError, ValueError):  # a lone surrogate, or a huge `int`
        return None
    return None if "E-" in text else text  # perhaps a small decimal, which we write out in full


def excerpt(value: Json, most: int = 60) -> str:
    """The start of a value's text, for a message. All that does not print is escaped."""
    text = write(value)
    return printable(text if len(text) <= most else text[: most - 3] + "...")


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else encode_basestring_ascii(c)[1:-1] for c in text)


def _number(number: Number) -> str:
    exact = Decimal(number)
    if "E-" not in (text := str(exact)):
        return text
    return f"{exact:f}" if -20 < exact.adjusted() < 0 else text


def _spell(value: Json, quote: Callable[[str], str]) -> str:
    kind = type(value)
    if kind is str:
        return quote(value)
    if kind is dict:
        members = [f"{quote(name)}:{_spell(member, quote)}" for name, member in value.items()]
        return "{" + ",".join(members) + "}"
    if kind is list or kind is tuple:
        return "[" + ",".join([_spell(item, quote) for item in value]) + "]"
    if kind is int or kind is Decimal:
        return _number(value)
    if isinstance(value, Raw):
        return value.text
    return quote(value) if isinstance(value, str) else _ASCII(value)
