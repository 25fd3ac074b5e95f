"""Following a `source` into the envelope, and comparing a `value` with what is there."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from conformance.document.values import SAFE_INTEGER, Json
from conformance.document.write import write, write_ascii

_INDEX = re.compile(r"\.(-?[0-9]{1,9})(?![^.\[])|\.?\[(-?[0-9]{1,9})\]")
_QUOTATION_MARKS = "\"'`\u201c\u201d\u2018\u2019\u00ab\u00bb\u201e"


def follow(envelope: Json, source: str) -> list[Json]:
    """The value at a dotted path of object members, in a list that is empty if there is none."""
    for name in source.split("."):
        if not isinstance(envelope, dict) or name not in envelope:
            return []
        envelope = envelope[name]
    return [envelope]


def follow_loosely(envelope: Json, source: str) -> Iterator[Json]:
    """Each value that the path names, if it may hold array indexes and keys with a dot."""
    pending = [(envelope, "." + source)]
    while pending:
        value, rest = pending.pop()
        if not rest:
            yield value
        elif isinstance(value, dict):
            for name, member in value.items():
                forms = [f".{name}"]
                if "." in name:
                    forms += ["." + name.replace(".", "\\."), f'."{name}"', f'["{name}"]']
                pending += [(member, rest[len(form) :]) for form in forms if rest.startswith(form)]
        elif isinstance(value, list) and (match := _INDEX.match(rest)):
            index = int(match[1] or match[2])
            if -len(value) <= index < len(value):
                pending.append((value[index], rest[match.end() :]))


def exact_quote(value: Json) -> str | None:
    """The one quotation of `value` that every gate takes, if it has one."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, int) and abs(value) <= SAFE_INTEGER):
        return write(value)
    return None


def loose_quote(quoted: str, value: Json) -> str | None:
    """Why some gates take `quoted` for `value`; None if none may."""
    if isinstance(value, dict | list):
        return "it quotes a whole array or object"
    text = value if isinstance(value, str) else write(value)
    bare = quoted.strip(_QUOTATION_MARKS)
    if type(value) in (int, Decimal) and _same_number(bare, value):
        return "it is one of several spellings of that number"
    if quoted in text:
        return "it is a part of the value"
    if (bare in text and (bare or not text)) or quoted in (write(text), write_ascii(text)):
        return "it adds quotation marks"
    return None


def _same_number(quoted: str, number: int | Decimal) -> bool:
    try:
        read = Decimal(quoted.replace(",", ""))
    except InvalidOperation:
        return False
    # A platform that reads its envelope into binary64 shows the model the rounded number.
    return read.is_finite() and (read == number or read == Decimal(repr(float(Decimal(number)))))
