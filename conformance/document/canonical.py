"""The canonical profiles, and what becomes of a number in binary64."""

import math
from collections.abc import Callable
from decimal import Decimal

from conformance import limits
from conformance.document.pointer import Steps, walk
from conformance.document.values import (
    SAFE_INTEGER,
    Json,
    Number,
    has_surrogate,
    is_whole,
    map_numbers,
)
from conformance.document.write import excerpt, write
from conformance.errors import InputError

OLPC = "olpc"
INFINITE = 10**309  # stands for an overflow: no binary64 number is as large


def to_binary64(number: Number) -> Number:
    """The number rounded to binary64 and written in shortest form."""
    if isinstance(number, int) and abs(number) <= SAFE_INTEGER:
        return number
    nearest = float(Decimal(number))
    if math.isinf(nearest):
        return INFINITE if nearest > 0 else -INFINITE
    shortest = Decimal(repr(nearest))
    return int(shortest) if isinstance(number, int) else shortest


def fits_binary64(number: Number) -> bool:
    """Whether the number comes back from binary64 with the same value, as 0.1 does."""
    if type(number) is Decimal and repr(float(text := str(number))) == text:
        return True
    return -INFINITE < number < INFINITE and to_binary64(number) == number


def _float(number: Number) -> float:
    nearest = float(Decimal(number))
    if math.isinf(nearest):
        raise InputError(f"no canonical form: {excerpt(number)} is too large for binary64")
    return nearest


def _canonicaljson(value: Json) -> bytes:
    import canonicaljson

    plain = map_numbers(value, lambda number: int(number) if is_whole(number) else _float(number))
    return canonicaljson.encode_canonical_json(plain)


def _rfc8785(value: Json) -> bytes:
    import rfc8785

    return rfc8785.dumps(map_numbers(value, _float))


def _olpc(value: Json) -> str:
    """As TUF and in-toto sign it: names by code point, and only `"` and `\\` escaped."""
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if isinstance(value, list):
        return f"[{','.join(map(_olpc, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_olpc(name)}:{_olpc(value[name])}" for name in sorted(value)) + "}"
    if isinstance(value, Decimal):
        raise ValueError(f"olpc takes only integers, and not {value}")
    return write(value)


_ENCODERS: dict[str, Callable[[Json], bytes]] = {
    "canonicaljson": _canonicaljson,
    "rfc8785": _rfc8785,
    OLPC: lambda value: _olpc(value).encode(),
}
NAMED_PROFILES = tuple(_ENCODERS)
PROFILES = ("canonicaljson", "rfc8785")  # those whose text is always JSON


@limits.roomy
def canonical(value: Json, profile: str) -> bytes:
    """The bytes of a value in a named profile. Raises `InputError` where it has none."""
    try:
        return _ENCODERS[profile](value)
    except ValueError as error:
        texts = (text for steps, part in walk(value) for text in (part, *steps[-1:]))
        lone = next((text for text in texts if type(text) is str and has_surrogate(text)), None)
        reason = f"{excerpt(lone)} holds a lone surrogate" if lone else error
        raise InputError(f"no canonical form: {reason}") from None


@limits.roomy
def rounded_places(value: Json, profile: str) -> list[Steps]:
    """The numbers that have another value in the canonical bytes."""
    return [
        steps
        for steps, part in walk(value)
        if type(part) in (int, Decimal)
        and not fits_binary64(part)
        and not (profile != "rfc8785" and is_whole(part))
    ]
