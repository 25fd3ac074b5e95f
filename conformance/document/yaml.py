"""YAML 1.2 to exact JSON values: `no`, `on` and dates stay strings, and 0.1 stays 0.1.

ruamel.yaml parses. Values are built here from its events, so that no tag can run code and the
limits hold before anything is expanded.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from conformance import limits
from conformance.document.parse import exact_decimal, line_and_column
from conformance.document.values import Json, has_surrogate, same
from conformance.document.write import excerpt
from conformance.document.yaml_events import yaml_events
from conformance.errors import InputError

_CORE = "tag:yaml.org,2002:"
_TEXT_TAGS = ("!", _CORE + "str", _CORE + "timestamp")
_OTHER_TAGS = tuple(_CORE + name for name in ("null", "bool", "int", "float", "map", "seq"))
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]+")
_OTHER_BASE = re.compile(r"0o[0-7]+|0x[0-9a-fA-F]+")
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_BOOLEANS_IN_1_1 = ("yes", "no", "on", "off")
_OCTAL_IN_1_1 = re.compile(r"[-+]?0+[1-7][0-7]+")


@limits.roomy
def parse_yaml(text: str) -> Json:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _Reader(yaml_events(text)).document()
    except MarkedYAMLError as error:
        raise _at(error.problem_mark or error.context_mark, f"not YAML: {error.problem}") from None
    except ReaderError as error:
        line, column = line_and_column(text, error.position)
        raise InputError(f"not YAML: a control character at line {line}, column {column}") from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:  # as the scanner does
        raise InputError(f"not YAML: {error}") from None


def _at(mark: Any, problem: str) -> InputError:
    return InputError(f"{problem} at line {mark.line + 1}, column {mark.column + 1}")


@dataclass
class _Anchored:
    value: Json
    size: int
    height: int


class _Reader:
    def __init__(self, stream: Iterator[Any]) -> None:
        self._stream = stream
        self._anchors: dict[str, _Anchored] = {}
        self._size = 0
        self._deepest = 0
        self._declares_1_1 = False

    def document(self) -> Json:
        values: list[Json] = []
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                self._declares_1_1 = event.version == (1, 1)
                first = next(self._stream)
                if getattr(first, "value", None) == "" and not first.style:
                    continue  # a stray `---`
                if values:
                    raise _at(event.start_mark, "one YAML document is expected; a second starts")
                values.append(self._value(first, 0))
        if not values:
            raise InputError("the file is empty")
        return values[0]

    def _grow(self, size: int, depth: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if self._size > limits.current().max_yaml_nodes:
            raise limits.exceeded("max_yaml_nodes", "the text")
        if depth > limits.current().max_depth:
            raise limits.exceeded("max_depth", "the text")

    def _value(self, event: Any, depth: int) -> Json:
        if isinstance(event, events.AliasEvent):
            anchored = self._anchors.get(event.anchor)
            if anchored is None:
                problem = f"the alias *{event.anchor} does not follow a finished anchor"
                raise _at(event.start_mark, problem)
            self._grow(anchored.size, depth + anchored.height)
            return anchored.value
        if event.tag not in (None, *_TEXT_TAGS, *_OTHER_TAGS):
            raise _at(event.start_mark, f"JSON has nothing for the tag {excerpt(event.tag)}")
        self._anchors.pop(event.anchor, None)
        size, deepest, self._deepest = self._size, self._deepest, depth
        value = self._content(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(value, self._size - size, self._deepest - depth)
        self._deepest = max(self._deepest, deepest)
        return value

    def _content(self, event: Any, depth: int) -> Json:
        if isinstance(event, events.ScalarEvent):
            self._grow(1 + len(event.value) // 100, depth)  # long text can be multiplied too
            if self._declares_1_1 and not event.style and event.value.lower() in _BOOLEANS_IN_1_1:
                problem = (
                    f"{event.value} is a boolean in YAML 1.1; quote it, or write true or false,"
                )
                raise _at(event.start_mark, problem)
            return _scalar(event)
        self._grow(1, depth + 1)
        if isinstance(event, events.MappingStartEvent):
            return self._mapping(depth + 1)
        return [self._value(item, depth + 1) for item in self._until_end()]

    def _until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> Json:
        members: dict[str, Json] = {}
        merged: dict[str, Json] = {}
        for key in self._until_end():
            name = self._name(key, depth)
            value = self._value(next(self._stream), depth)
            if name == "<<" and not getattr(key, "style", None):
                for other in value if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise _at(key.start_mark, "only mappings can be merged by <<")
                    merged |= {k: member for k, member in other.items() if k not in merged}
            elif name in members and not same(members[name], value):
                raise _at(key.start_mark, f"duplicate key {excerpt(name)} with another value")
            else:
                members[name] = value
        return merged | members

    def _name(self, key: Any, depth: int) -> str:
        """A key is its text, whatever that looks like: `200`, `1.10`, `null`."""
        if isinstance(key, events.ScalarEvent) and not key.anchor:
            return _text(key)
        name = self._value(key, depth)
        if not isinstance(name, str):
            raise _at(key.start_mark, "a key that is not a string")
        return name


def _text(event: Any) -> str:
    text: str = event.value
    if has_surrogate(text):  # the parser leaves the halves of an escaped pair apart
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return text


def _scalar(event: Any) -> Json:
    text = _text(event)
    if event.tag in _TEXT_TAGS or (event.style and event.tag is None):
        return text
    if text in _WORDS:
        return _WORDS[text]
    if _OCTAL_IN_1_1.fullmatch(text):
        problem = f"{text} is octal in YAML 1.1 but not in 1.2; quote it, or drop the leading zero"
        raise _at(event.start_mark, problem + ",")
    if _INTEGER.fullmatch(text):
        return int(exact_decimal(text))
    if _DECIMAL.fullmatch(text):
        return exact_decimal(text)
    if _OTHER_BASE.fullmatch(text):
        if len(text) > limits.current().max_number_digits:
            raise limits.exceeded("max_number_digits", f"the number {text[:27]}...")
        return int(text, 0)
    if _NOT_FINITE.fullmatch(text):
        raise _at(event.start_mark, f"{text} is no JSON number")
    if event.tag:
        raise _at(event.start_mark, f"{excerpt(text)} does not fit its tag")
    return text
