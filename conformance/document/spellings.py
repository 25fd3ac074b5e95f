"""Other JSON texts of one value. Each differs from `write(value)` in one way."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from conformance.document.parse import STRING
from conformance.document.values import SAFE_INTEGER, Json, Number, Raw, is_whole, map_numbers
from conformance.document.write import write, write_ascii

_STRING = re.compile(STRING)
_PUNCTUATION = re.compile(STRING + r"|([\[\]{}:,])")
_CHARACTER = re.compile(r"\\u....|\\.|.", re.DOTALL)
_SHORT_ESCAPES = dict(zip('"\\bfnrt', '"\\\b\f\n\r\t', strict=True))


def spellings(value: Json) -> Iterator[tuple[str, str]]:
    """Each kind of variation that changes the text, with that text."""
    plain = write(value)
    seen = {plain}
    for kind, text in _variations(value, plain):
        if text not in seen:
            seen.add(text)
            yield kind, text


def _variations(value: Json, plain: str) -> Iterator[tuple[str, str]]:
    yield "reversed-members", write(_reordered(value, lambda names: names[::-1]))
    yield "sorted-members", write(_reordered(value, sorted))
    yield "spaces", _padded(plain, " ")
    yield "line-breaks", _padded(plain, "\r\n\t")
    yield "escaped-non-ascii", write_ascii(value)
    yield "escaped-solidus", plain.replace("/", "\\/")
    yield "escaped-everything", _STRING.sub(lambda string: _escaped(string[0]), plain)
    yield "whole-with-fraction", _whole_numbers(value, "{}.0".format)
    yield "whole-with-exponent", _whole_numbers(value, _with_exponent)
    yield "trailing-zero", write(map_numbers(value, _with_trailing_zero))


def _reordered(value: Json, order: Callable[[list[str]], list[str]]) -> Json:
    if isinstance(value, dict):
        return {name: _reordered(value[name], order) for name in order(list(value))}
    if isinstance(value, list):
        return [_reordered(item, order) for item in value]
    return value


def _padded(text: str, space: str) -> str:
    inner = _PUNCTUATION.sub(lambda token: space + token[1] + space if token[1] else token[0], text)
    return space + inner + space


def _escaped(string: str) -> str:
    def escape(found: re.Match[str]) -> str:
        text = found[0]
        if text.startswith("\\u"):
            return text
        units = (_SHORT_ESCAPES[text[1]] if text[1:] else text).encode("utf-16-be")
        return "\\u" + units.hex(" ", 2).upper().replace(" ", "\\u")

    return '"' + _CHARACTER.sub(escape, string[1:-1]) + '"'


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
