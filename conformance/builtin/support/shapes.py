"""A few building blocks for saying what a message looks like. A shape raises `Refusal`."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from math import inf
from typing import Any, TypeAlias

Shape: TypeAlias = Callable[[Any], None]

_DATE_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d):(\d\d)(?:\.\d+)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)",
    re.ASCII,
)


class Refusal(ValueError):
    """The message does not keep the contract."""


def require(holds: object, reason: str) -> None:
    if not holds:
        raise Refusal(reason)


def anything(value: Any) -> None:
    """Takes every value."""


def boolean(value: Any) -> None:
    require(type(value) is bool, "must be true or false")


def date_time(value: Any) -> None:
    match = _DATE_TIME.fullmatch(value) if type(value) is str else None
    if not match:
        raise Refusal("must be an RFC 3339 date-time")
    year, month, day, hour, minute, second = map(int, match.groups())
    try:
        datetime(year, month, day, hour, minute, second)
    except ValueError as error:
        raise Refusal(f"must be a real instant: {error}") from error


def text(shortest: int = 0, longest: float = inf) -> Shape:
    def check(value: Any) -> None:
        if type(value) is not str or not shortest <= len(value) <= longest:
            raise Refusal(f"must be a string of {shortest} to {longest} characters")

    return check


def matching(pattern: str) -> Shape:
    fullmatch = re.compile(pattern, re.ASCII | re.DOTALL).fullmatch

    def check(value: Any) -> None:
        if type(value) is not str or not fullmatch(value):
            raise Refusal(f"must be a string that matches {pattern}")

    return check


def integer(least: float = -inf, most: float = inf) -> Shape:
    def check(value: Any) -> None:
        if type(value) is not int or not least <= value <= most:
            raise Refusal(f"must be an integer from {least} to {most}")

    return check


def one_of(*allowed: Any) -> Shape:
    """The values are all of one type, which keeps `true` apart from 1."""
    kind = type(allowed[0])

    def check(value: Any) -> None:
        if type(value) is not kind or value not in allowed:
            raise Refusal(f"must be {' or '.join(map(repr, allowed))}")

    return check


def nullable(shape: Shape) -> Shape:
    return lambda value: None if value is None else shape(value)


def array(item: Shape, shortest: int = 0, longest: float = inf) -> Shape:
    def check(value: Any) -> None:
        if type(value) is not list or not shortest <= len(value) <= longest:
            raise Refusal(f"must be an array of {shortest} to {longest} items")
        for index, each in enumerate(value):
            try:
                item(each)
            except Refusal as refusal:
                raise Refusal(f"{index}: {refusal}") from None

    return check


def record(
    required: Mapping[str, Shape], optional: Mapping[str, Shape] | None = None, closed: bool = True
) -> Shape:
    members = {**required, **(optional or {})}

    def check(value: Any) -> None:
        require(type(value) is dict, "must be an object")
        for name in required:
            if name not in value:
                raise Refusal(f"{name} is missing")
        for name, member in value.items():
            if name in members:
                try:
                    members[name](member)
                except Refusal as refusal:
                    raise Refusal(f"{name}: {refusal}") from None
            elif closed:
                raise Refusal("has an unknown member")

    return check


def tagged(tag: str, kinds: Mapping[str, Shape]) -> Shape:
    """An object whose member `tag` says which shape the rest of it has."""

    def check(value: Any) -> None:
        require(type(value) is dict, "must be an object")
        rest = dict(value)
        kind = rest.pop(tag, None)
        require(type(kind) is str and kind in kinds, f"{tag} is not a registered one")
        kinds[kind](rest)

    return check
