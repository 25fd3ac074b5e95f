"""JSON text (RFC 8259) to exact values. The standard library scans; hooks keep numbers exact."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal, InvalidOperation
from itertools import accumulate, repeat
from typing import NoReturn, TypeAlias

from msgspec import Struct, field

from conformance import limits
from conformance.document.pointer import Steps, walk
from conformance.document.values import Json, has_surrogate
from conformance.errors import InputError

_ObjectMaker: TypeAlias = Callable[[list[tuple[str, Json]]], Json]

BOM = "\ufeff"
STRING = r'"(?:[^"\\]++|\\.)*+"?'

_NOT_BRACKETS = re.compile(STRING + r'|[^"\[\]{}]+', re.DOTALL)
_CONSTANT = re.compile(STRING + "|(NaN|-?Infinity)")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_DEEPER = {"[": 1, "{": 1, "]": -1, "}": -1}
_REASONS = {
    "Expecting value": "expected a value",
    "Expecting property name enclosed in double quotes": "expected a name in double quotes",
    "Expecting ',' delimiter": "expected a comma or a closing bracket",
    "Expecting ':' delimiter": "expected a colon",
    "Extra data": "more text after the value",
    "Unterminated string starting at": "a string that is never closed",
    "Invalid control character at": "a control character that is not escaped",
    "Invalid \\escape": "an unknown escape",
    "Invalid \\uXXXX escape": "a \\u escape without four hex digits",
}


class NotJsonError(InputError):
    def __init__(self, reason: str, line: int, column: int) -> None:
        super().__init__(reason, line, column)
        self.reason, self.line, self.column = reason, line, column

    def __str__(self) -> str:
        return f"not JSON: {self.reason} at line {self.line}, column {self.column}"


class Parsed(Struct, frozen=True):
    """A value, and what its text held that readers may take in different ways."""

    value: Json  # the last of a duplicated key's values wins
    bom: bool = False
    duplicates: dict[Steps, list[Json]] = field(default_factory=dict)  # each value, in order
    lone_surrogates: tuple[Steps, ...] = ()

    @property
    def duplicate_keys(self) -> tuple[Steps, ...]:
        return tuple(self.duplicates)


def parse(text: str) -> Json:
    return _decode(text, None)


@limits.roomy
def inspect(text: str) -> Parsed:
    """Parse a text that may start with a byte order mark, and note what is ambiguous in it."""
    repeating: dict[int, tuple[Json, list[tuple[str, Json]]]] = {}

    def make_object(pairs: list[tuple[str, Json]]) -> Json:
        members = dict(pairs)
        if len(members) < len(pairs):
            repeating[id(members)] = members, pairs  # held, so that its id is not used again
        return members

    value = _decode(text.removeprefix(BOM), make_object)
    duplicates: dict[Steps, list[Json]] = {}
    for steps, part in walk(value) if repeating else ():
        if id(part) in repeating:
            readings: dict[Steps, list[Json]] = {}
            for name, member in repeating[id(part)][1]:
                readings.setdefault((*steps, name), []).append(member)
            duplicates.update(item for item in readings.items() if len(item[1]) > 1)
    suspect = _SURROGATE_ESCAPE.search(text) or has_surrogate(text)
    surrogates = tuple(_lone_surrogates(value)) if suspect else ()
    return Parsed(value, text.startswith(BOM), duplicates, surrogates)


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def exact_decimal(text: str) -> Decimal:
    """The value of a number's text, unless it is past the limit on digits."""
    most = limits.current().max_number_digits
    try:
        number = Decimal(text)
        _, digits, exponent = number.as_tuple()
        written_out = max(len(digits) + max(int(exponent), 0), -int(exponent))
    except InvalidOperation:  # an exponent of twenty digits
        written_out = most + 1
    if written_out > most:
        shown = text if len(text) <= 30 else text[:27] + "..."
        raise limits.exceeded("max_number_digits", f"the number {shown}")
    return number


def _fraction_or_exponent(text: str) -> Decimal:
    is_short = len(text) < 20 or len(text) <= limits.current().max_number_digits
    if is_short and "e" not in text and "E" not in text:
        return Decimal(text)
    number = exact_decimal(text)
    # `1e0` must not pass for `1`, which draft 4 tells from it.
    return Decimal(f"{number}.0") if number.as_tuple().exponent == 0 else number


def _integer(text: str) -> int:
    return int(text) if len(text) < 20 else int(exact_decimal(text))


class _ConstantError(Exception):
    """`NaN` or `Infinity`, which the standard library would let through."""


def _constant(name: str) -> NoReturn:
    raise _ConstantError(name)


def _decoder(make_object: _ObjectMaker | None, has_long_integers: bool) -> json.JSONDecoder:
    return json.JSONDecoder(
        parse_float=_fraction_or_exponent,
        parse_int=_integer if has_long_integers else int,
        parse_constant=_constant,
        object_pairs_hook=make_object,
    )


_PLAIN = _decoder(None, False)


@limits.roomy
def _decode(text: str, make_object: _ObjectMaker | None) -> Json:
    current = limits.current()
    is_long = len(text) > min(current.max_number_digits, 4_000)
    decoder = _decoder(make_object, is_long) if make_object or is_long else _PLAIN
    if _is_deeper(text, current.max_depth):
        raise limits.exceeded("max_depth", "the text")
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        reason, offset = _explain(text, error)
    except _ConstantError as error:
        reason = f"{error} is no JSON number"
        offset = next(found.start() for found in _CONSTANT.finditer(text) if found[1])
    raise NotJsonError(reason, *line_and_column(text, offset))


def _is_deeper(text: str, most: int) -> bool:
    if text.count("[") + text.count("{") <= most:
        return False
    # A text that is far too deep shows it early.
    for part in dict.fromkeys((text[: 20 * most], text)):
        brackets = _NOT_BRACKETS.sub("", part)
        if max(accumulate(map(_DEEPER.get, brackets, repeat(0))), default=0) > most:
            return True
    return False


def _explain(text: str, error: json.JSONDecodeError) -> tuple[str, int]:
    before, rest = text[: error.pos].rstrip(), text[error.pos : error.pos + 2]
    if not rest:
        return "the text ends too soon" if before else "the text is empty", error.pos
    if "trailing comma" in error.msg:  # Python 3.13 points at the comma itself
        return "a trailing comma", error.pos
    if rest[0] in "]}" and before.endswith(","):
        return "a trailing comma", len(before) - 1
    if rest in ("//", "/*"):
        return "a comment", error.pos
    if rest[0] == BOM:
        return "a byte order mark", error.pos
    return _REASONS.get(error.msg, error.msg), error.pos


def _lone_surrogates(value: Json) -> Iterator[Steps]:
    for steps, part in walk(value):
        if any(isinstance(text, str) and has_surrogate(text) for text in (part, *steps[-1:])):
            yield steps
