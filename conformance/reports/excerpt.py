"""Finding a place in raw text, which need not be JSON, so that a report can point at it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from conformance.document.parse import NotJsonError, parse
from conformance.document.pointer import names_in
from conformance.reports.text import shortened

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},:]|[^\[\]{},:" \t\r\n]+', re.DOTALL)
_OPENERS, _CLOSERS = ("{", "["), ("}", "]")
_LARGEST_LAID_OUT = 20_000
_DEEPEST_INDENT = 12


class Excerpt(NamedTuple):
    before: str
    place: str
    after: str


def excerpt(text: str, pointer: str, limit: int) -> Excerpt:
    """`text` split round the member at `pointer`, each part shortened to `limit`.

    A member that is absent is shown by its parent. Of a repeated key, the last is shown.
    """
    start, end = _span(text, pointer) or _span(text, pointer.rpartition("/")[0]) or (0, 0)
    return Excerpt(
        *(shortened(part, limit) for part in (text[:start], text[start:end], text[end:]))
    )


def _span(text: str, pointer: str) -> tuple[int, int] | None:
    wanted = list(names_in(pointer))
    spans = [span for path, span in _members(text, len(wanted)) if path == wanted]
    return spans[-1] if spans else None


def _members(text: str, depth: int) -> Iterator[tuple[list[str], tuple[int, int]]]:
    """The path and the span, name included, of each member or item at one depth."""
    steps: list[str | int | None] = []  # an index, a name, or None where a name comes next
    start, end = None, 0
    for token in _TOKEN.finditer(text):
        word = token[0]
        if steps and (word == "," or word in _CLOSERS):
            if len(steps) == depth and start is not None:
                yield [str(step) for step in steps], (start, end)
                start = None
            last = steps.pop()
            if word == ",":
                steps.append(last + 1 if isinstance(last, int) else None)
        else:
            if steps and len(steps) == depth and start is None:
                start = token.start()
            if word in _OPENERS:
                steps.append(0 if word == "[" else None)
            elif steps and steps[-1] is None:
                steps[-1] = _name(word)
        end = token.end()


def _name(token: str) -> str:
    try:
        return str(parse(token)) if token.startswith('"') else token
    except NotJsonError:
        return token


def laid_out(text: str) -> str:
    """Compact text, indented. Any other stays as it is: its white space may be the point."""
    tokens = _TOKEN.findall(text) if len(text) <= _LARGEST_LAID_OUT else []
    if "".join(tokens) != text:
        return text
    parts, depth, previous = [], 0, ""
    for token in tokens:
        depth -= token in _CLOSERS
        if previous == "," or (previous in _OPENERS) != (token in _CLOSERS):
            parts.append("\n" + "  " * depth)
        parts.append(": " if token == ":" else token)
        depth += token in _OPENERS
        if depth > _DEEPEST_INDENT:
            return text
        previous = token
    return "".join(parts)
