"""The named values in a request as it is sent, however malformed: a server may still read them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from urllib.parse import parse_qsl

from conformance.document.parse import STRING
from conformance.targets.http.wire import Call

Field = tuple[tuple[str, ...], str]  # the names of the objects around it and its own, and its text

_DEEPEST = 3
_TOKEN = re.compile(rf"{STRING}|[\[\]{{}},:]|[^\[\]{{}},:\"\s]+", re.DOTALL)
_PART = re.compile(r'; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n(.*?)\r\n--', re.DOTALL)
_LONGEST_NUMBER = 40
_LENIENT = json.JSONDecoder(strict=False)


def fields_of(call: Call) -> Iterator[Field]:
    yield from (((name,), text) for name, text in parse_qsl(call.query))
    body = (call.body or b"").decode(errors="replace")
    if body.startswith("--"):
        yield from (((name,), text) for name, text in _PART.findall(body))
    elif '"' in body:
        yield from _in_json(body)
    else:
        yield from (((name,), text) for name, text in parse_qsl(body))


def readings(text: str) -> set[str]:
    """The ids that a lenient server may take a text for."""
    found = {text, text.strip(), text.strip().lower()}
    with suppress(ArithmeticError, ValueError):
        number = Decimal({"true": "1", "false": "0"}.get(text, text))
        if number.adjusted() < _LONGEST_NUMBER:
            found.add(str(int(number)))
    return found - {""}


def _in_json(text: str) -> Iterator[Field]:
    """Each value of a duplicate key. An array is seen through, as some servers unwrap one."""
    names: list[str | None] = []  # for each open object, None until its next name
    opened: list[str] = []
    for token in _TOKEN.findall(text):
        if token in "{[":
            opened.append(token)
            names += [None] * (token == "{")
        elif token in "}]":
            del names[len(names) - (opened[-1:] == ["{"]) :], opened[-1:]
        elif token == "," and opened[-1:] == ["{"]:
            names[-1] = None
        elif token in ",:" or not names:
            continue
        elif names[-1] is None:
            names[-1] = _text(token)
        elif len(names) <= _DEEPEST and token != "null":
            yield tuple(name or "" for name in names), _text(token)


def _text(token: str) -> str:
    with suppress(ValueError):
        return str(_LENIENT.decode(token)) if token.startswith('"') else token
    return token.strip('"')
