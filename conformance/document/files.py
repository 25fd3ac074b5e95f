"""Input files as people save them. The path "-" is standard input."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from conformance import limits
from conformance.document.parse import (
    BOM,
    STRING,
    NotJsonError,
    Parsed,
    inspect,
    line_and_column,
    parse,
)
from conformance.document.pointer import Steps, pointer
from conformance.document.values import Json, same
from conformance.document.write import excerpt
from conformance.errors import InputError, LimitError

YAML_SUFFIXES = (".yaml", ".yml")

_COMMENT = re.compile(STRING + r"|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(STRING + r"|[\[{,]\s*+,|(,)(?=\s*+[\]}])", re.DOTALL)
_TOKEN = re.compile(STRING + r"|[\[\]{},]")
_LOOKS_LIKE_JSON = re.compile(r"\s*(?:[\[{/]|\Z)")


def name_of(path: Path | str) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_bytes(path: Path | str) -> bytes:
    if path == "":
        raise InputError("a file's name is empty")
    most = limits.current().max_file_bytes
    data = bytearray()
    try:
        if str(path) == "-" and sys.stdin is None:
            raise InputError("cannot read standard input: it is closed")
        with _opened(path) as stream:
            while len(data) <= most and (chunk := stream.read(1 << 20)):
                data += chunk
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(f"cannot read {name_of(path)}: {reason.lower()}") from None
    if len(data) > most:
        raise limits.exceeded("max_file_bytes", name_of(path))
    return bytes(data)


def read_text(path: Path | str) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, without its byte order mark."""
    data = read_bytes(path)
    with naming(path):
        return decode(data)


def read_data(path: Path | str) -> Json:
    """A schema or a setting: YAML, or JSON that may have comments and trailing commas."""
    text = read_text(path)
    with naming(path):
        if _LOOKS_LIKE_JSON.match(text) or Path(path).suffix.lower() in (".json", ".jsonc"):
            with suppress(NotJsonError):  # most files have no extras, and the search is slow
                return _unambiguous(inspect(text), text)
            try:
                strict = _without_extras(text)
                return _unambiguous(inspect(strict), strict)
            except NotJsonError:
                if not is_yaml(path):
                    raise
        return _yaml(text)


def read_document(path: Path | str) -> Json:
    """A document with one meaning: strict JSON, or YAML in a file that is named so."""
    text = read_text(path)
    with naming(path):
        return _yaml(text) if is_yaml(path) else _unambiguous(inspect(text), text)


def is_yaml(path: Path | str) -> bool:
    return Path(path).suffix.lower() in YAML_SUFFIXES


def decode(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        data, encoding = error.object, error.encoding.upper()  # the codec that the mark led to
        before = data[: error.start].decode(encoding).removeprefix(BOM)
        line, column = line_and_column(before, len(before))
        raise InputError(
            f"not {encoding}: byte 0x{data[error.start]:02X} at line {line}, column {column}; "
            "save the file as UTF-8"
        ) from None


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Put the file's name before the message of any error in its content."""
    try:
        yield
    except InputError as error:
        kind = LimitError if isinstance(error, LimitError) else InputError
        raise kind(f"{name_of(path)}: {error}") from None


def _opened(path: Path | str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb")


def _yaml(text: str) -> Json:
    from conformance.document.yaml import parse_yaml

    return parse_yaml(text)


def _without_extras(text: str) -> str:
    """The text with blanks for comments and trailing commas, so that no line or column moves."""

    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0]

    return _TRAILING_COMMA.sub(blank, _COMMENT.sub(blank, text))


def _unambiguous(parsed: Parsed, text: str) -> Json:
    for steps, values in parsed.duplicates.items():
        if not all(same(value, values[0]) for value in values):
            line, column = line_and_column(text, _last_offset(text, steps))
            raise InputError(
                f"duplicate key {excerpt(pointer(steps), 200)} with another value "
                f"at line {line}, column {column}; keep one of them"
            )
    return parsed.value


def _last_offset(text: str, member: Steps) -> int:
    """Where a JSON text last names the member."""
    path: list[str | int | None] = []  # None: a name comes next
    offset = 0
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token in ("[", "{"):
            path.append(0 if token == "[" else None)
        elif token in ("]", "}"):
            path.pop()
        elif token == ",":
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
        elif path[-1] is None:
            path[-1] = parse(token)
            if tuple(path) == member:
                offset = found.start()
    return offset
