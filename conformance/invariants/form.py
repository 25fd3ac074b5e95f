"""In what respect two texts of one JSON value differ."""

import json
import re
from enum import StrEnum

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[ \t\r\n]+|[^ \t\r\n"\[\]{},:]+', re.DOTALL)


class Form(StrEnum):
    WHITESPACE = "whitespace"
    ORDER = "member order"
    NUMBERS = "the spelling of numbers"
    ESCAPES = "escapes"


def form_of(kind: str) -> Form:
    """The respect in which one of `spellings` differs from the plain text."""
    if kind.endswith("-members"):
        return Form.ORDER
    if kind.startswith("escaped-"):
        return Form.ESCAPES
    return Form.WHITESPACE if kind in ("spaces", "line-breaks") else Form.NUMBERS


def form_difference(left: str, right: str) -> Form:
    """The first respect of `Form` in which they differ."""
    mine, theirs = _TOKEN.findall(left), _TOKEN.findall(right)
    if sorted(filter(str.isspace, mine)) != sorted(filter(str.isspace, theirs)):
        return Form.WHITESPACE
    if _strings(mine) != _strings(theirs):
        return Form.ORDER
    if _literals(mine) != _literals(theirs):
        return Form.NUMBERS
    return Form.ESCAPES


def _strings(tokens: list[str]) -> list[str]:
    strings: list[str] = json.loads("[" + ",".join(t for t in tokens if t[0] == '"') + "]")
    return strings


def _literals(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token[0] != '"']
