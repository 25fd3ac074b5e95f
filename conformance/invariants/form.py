"""In what respect two texts of one JSON value differ."""

import json
import re
from enum import StrEnum

from conformance.document.differences import differences
from conformance.document.parse import parse
from conformance.document.values import is_number
from conformance.errors import InputError

_CONTROL_ESCAPES = {code: f"\\u{code:04x}" for code in range(32)}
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


def canonical_difference(left: str, right: str) -> str:
    """In what two canonical texts differ, which may not even hold one value."""
    try:
        found = list(differences(*(parse(with_controls_escaped(text)) for text in (left, right))))
    except InputError:
        return "whether they are JSON"
    if not found:
        return form_difference(left, right)
    if all(is_number(each.sent) and is_number(each.got) for each in found):
        return "the digits of a number"
    return "the value that they hold"


def with_controls_escaped(text: str) -> str:
    """The JSON for a text whose strings hold control characters as they are, as in `olpc`."""

    def escaped(token: re.Match[str]) -> str:
        return token[0].translate(_CONTROL_ESCAPES) if token[0][0] == '"' else token[0]

    return text if text.isprintable() else _TOKEN.sub(escaped, text)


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
    listed = ",".join(token for token in tokens if token[0] == '"')
    strings: list[str] = json.loads(f"[{listed}]", strict=False)
    return strings


def _literals(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token[0] != '"']
