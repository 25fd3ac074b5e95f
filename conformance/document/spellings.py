"""Other JSON texts of one value. Each differs from `write(value)` in one way."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache

from conformance.document.parse import STRING
from conformance.document.values import SAFE_INTEGER, Json, Number, Raw, is_whole, map_numbers
from conformance.document.write import write, write_ascii

_STRING = re.compile(f"({STRING})")
_DIGIT = re.compile("[0-9]")


def spellings(value: Json) -> Iterator[tuple[str, str]]:
    """Each kind of variation that changes the text, with that text."""
    plain = write(value)
    seen = {plain}
    for kind, text in _variations(value, plain):
        if text not in seen:
            seen.add(text)
            yield kind, text


def _variations(value: Json, plain: str) -> Iterator[tuple[str, str]]:
    parts = _STRING.split(plain)
    yield "reversed-members", write(_reordered(value, lambda names: names[::-1]))
    yield "sorted-members", write(_reordered(value, sorted))
    yield "spaces", _padded(parts, " ")
    yield "line-breaks", _padded(parts, "\r\n\t")
    yield "escaped-non-ascii", write_ascii(value)
    yield "escaped-solidus", plain.replace("/", "\\/")
    yield "escaped-everything", _all_escaped(parts)
    if not _DIGIT.search("".join(parts[::2])):
        return
    yield "whole-with-fraction", _whole_numbers(value, "{}.0".format)
    yield "whole-with-exponent", _whole_numbers(value, _with_exponent)
    yield "trailing-zero", write(map_numbers(value, _with_trailing_zero))


def _reordered(value: Json, order: Callable[[list[str]], list[str]]) -> Json:
    if isinstance(value, dict):
        return {name: _reordered(value[name], order) for name in order(list(value))}
    if isinstance(value, list):
        return [_reordered(item, order) for item in value]
    return value


def _padded(parts: list[str], space: str) -> str:
    """`parts` is a text split at its strings, which are the odd ones."""
    between = "\0".join(parts[::2])
    for mark in "[]{}:,":
        between = between.replace(mark, space + mark + space)
    padded = parts.copy()
    padded[::2] = between.split("\0")
    return space + "".join(padded) + space


def _all_escaped(parts: list[str]) -> str:
    escaped = parts.copy()
    escaped[1::2] = map(_escaped, parts[1::2])
    return "".join(escaped)


@lru_cache(maxsize=256)
def _escaped(string: str) -> str:
    text: str = json.loads(string) if "\\" in string else string[1:-1]
    units = text.encode("utf-16-be", "surrogatepass").hex(" ", 2).upper()
    return '"\\u' + units.replace(" ", "\\u") + '"' if text else string


def _whole_numbers(value: Json, spell: Callable[[int], str]) -> str:
    def respell(number: Number) -> Json:
        # Most readers take these forms as binary64, which would round a larger number.
        safe = -SAFE_INTEGER <= number <= SAFE_INTEGER
        return Raw(spell(int(number))) if safe and is_whole(number) else number

    return write(map_numbers(value, respell))


def _with_exponent(number: int) -> str:
    digits = str(number).rstrip("0") or "0"
    return f"{digits}e{len(str(number)) - len(digits)}"


def _with_trailing_zero(number: Number) -> Number:
    if is_whole(number):
        return number
    sign, digits, exponent = Decimal(number).as_tuple()
    return Decimal((sign, (*digits, 0), int(exponent) - 1))
