"""Showing a document, which need not be JSON: cut to size, and split round one place."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from conformance.document.parse import NotJsonError, parse
from conformance.document.pointer import names_in
from conformance.reports.text import counted, shortened

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_WORD = r'[^\[\]{},:" \t\r\n]+'
_DESCRIPTION = r"<[a-z][a-z0-9, ]*>"  # which `condensed` puts in the place of a value
_TOKEN = re.compile(rf"{_DESCRIPTION}|{_STRING}|[\[\]{{}},:]|{_WORD}", re.DOTALL)
_OPENING = re.compile(rf"\[|\{{{_STRING}:", re.DOTALL)
_DEEP, _LONG, _ENDS = 30, 120, 24  # levels; characters; characters kept at each end
# A nest is a few openings, repeated many times over, round at most one plain value.
_HUGE = re.compile(
    rf"(?P<nest>(?P<unit>(?:{_OPENING.pattern}){{1,4}}?)(?P=unit){{{_DEEP - 1},}}+)"
    rf"(?:\{{\}}|{_STRING}|{_WORD})?(?P<closers>[\]}}]*)"
    rf"|(?P<string>{_STRING})|(?P<number>-?[0-9][0-9.eE+-]{{{_LONG},}})",
    re.DOTALL,
)
_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.DOTALL | re.IGNORECASE)
_OPENERS, _CLOSERS = ("{", "["), ("}", "]")
_LARGEST_LAID_OUT = 20_000
_DEEPEST_INDENT = 12


class Excerpt(NamedTuple):
    before: str
    place: str
    after: str


def condensed(text: str) -> str:
    """`text` with each huge value described: `{"a":<arrays nested 10,000 deep>}`."""
    return _HUGE.sub(_described, text) if len(text) > _DEEP else text


def _described(match: re.Match[str]) -> str:
    if match["nest"]:
        openings = _OPENING.findall(match["nest"])
        kinds = sorted({"arrays" if each == "[" else "objects" for each in set(openings)})
        depth, closers = len(openings), match["closers"]
        unclosed = ", never closed" if len(closers) < depth else ""
        return f"<{' and '.join(kinds)} nested {depth:,} deep{unclosed}>{closers[depth:]}"
    if match["number"]:
        return f"<a number of {sum(map(str.isdigit, match[0])):,} digits>"
    characters = _CHARACTER.findall(match[0]) if len(match[0]) > _LONG else []
    if len(characters) <= _LONG:
        return match[0]
    start, end = "".join(characters[:_ENDS]), "".join(characters[-_ENDS:])
    return f"{start}<a string of {len(characters) - 2:,} characters in all>{end}"


def described(value: str, limit: int) -> str:
    """A value in at most `limit` characters, or in words."""
    text = condensed(value)
    if len(text) > limit and text.startswith(_OPENERS):
        count = sum(1 for _ in _members(text, 1))
        kind, part = ("an array", "item") if text[0] == "[" else ("an object", "member")
        if count > _DEEP:
            return f"<{kind} of {counted(count, part)}>"
    return shortened(text, limit)


def excerpt(text: str, pointer: str, limit: int, *, indent: bool = False) -> Excerpt:
    """`text` split round the member at `pointer`, each part shortened to `limit`.

    A member that is absent is shown by its parent. Of a repeated key, the last is shown.
    """
    text = laid_out(condensed(text)) if indent else condensed(text)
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
