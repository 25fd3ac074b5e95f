"""JSON with no rounding: a whole number is an `int` however it is spelt, any other a `Decimal`."""

import json
import re
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Any, NoReturn

import canonicaljson

from conformance.builtin.support.shapes import Refusal, Shape

_MAX_DIGITS = 4_000
_MAX_DEPTH = 128
_UNROUNDED = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_SURROGATE = re.compile(r"[\ud800-\udfff]|\\u[dD][89a-fA-F]")
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def loads(text: str) -> Any:
    """Refuses what is not JSON, and duplicate keys, lone surrogates and extreme sizes."""
    try:
        value = _decode(text)
        if text.count("[") + text.count("{") > _MAX_DEPTH:
            _check_depth(value)
        if _SURROGATE.search(text):
            dumps(value).encode()
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise Refusal(f"not JSON that can be read safely: {error}") from error
    return value


def load_as(shape: Shape, text: str) -> Any:
    value = loads(text)
    shape(value)
    return value


def dumps(value: Any) -> str:
    try:
        return _encode(value)
    except TypeError:  # it holds a Decimal
        return _with_fractions(value, sort=False)


def canonical(value: Any) -> str:
    try:
        return canonicaljson.encode_canonical_json(value).decode()
    except TypeError:  # it holds a Decimal
        return _with_fractions(value, sort=True)


def _with_fractions(value: Any, *, sort: bool) -> str:
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, list):
        return "[" + ",".join(_with_fractions(item, sort=sort) for item in value) + "]"
    if isinstance(value, dict):
        names = sorted(value) if sort else value
        members = (f"{_encode(name)}:{_with_fractions(value[name], sort=sort)}" for name in names)
        return "{" + ",".join(members) + "}"
    return _encode(value)


def _number(text: str) -> int | Decimal:
    number = Decimal(text).normalize(_UNROUNDED)
    if number.adjusted() > _MAX_DIGITS:
        raise ValueError("a number is too large")
    return int(number) if number == number.to_integral_value() else number


def _constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is no number")


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    named = dict(members)
    if len(named) < len(members):
        raise ValueError("a key is repeated")
    return named


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(_MAX_DEPTH):
        containers = (
            v.values() if type(v) is dict else v for v in level if type(v) in (dict, list)
        )
        if not (level := [child for container in containers for child in container]):
            return
    raise ValueError("it is nested too deeply")


_decode = json.JSONDecoder(
    parse_float=_number, parse_constant=_constant, object_pairs_hook=_object
).decode
