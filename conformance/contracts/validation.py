"""Judging a user's own documents, as `conformance validate` does."""

import os
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from conformance.contracts.assessment import Assessment, assess
from conformance.contracts.contract import Contract
from conformance.document import files
from conformance.document.parse import BOM, NotJsonError, Parsed, inspect, parse
from conformance.document.values import Json
from conformance.document.write import write
from conformance.errors import ExitStatus, InputError, LimitError
from conformance.schema.tables import as_json

_LINES_SUFFIXES = (".jsonl", ".ndjson")


class Judged(Struct, frozen=True):
    """One document. It has either an assessment, or a reason why it is not JSON."""

    name: str
    assessment: Assessment | None = None
    unreadable: str = ""
    is_line: bool = False

    @property
    def is_valid(self) -> bool:
        return self.assessment is not None and self.assessment.holds


class Validation(Struct):
    entries: Sequence[Contract]
    documents: list[Judged] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # why a file or a document was not judged
    notes: list[str] = field(default_factory=list)

    @property
    def exit_status(self) -> ExitStatus:
        if self.skipped:
            return ExitStatus.BAD_INPUT
        if not self.documents:
            return ExitStatus.NO_VERDICT
        holds = all(each.is_valid for each in self.documents)
        return ExitStatus.HOLDS if holds else ExitStatus.VIOLATION


class _Document(Struct, frozen=True):
    name: str
    data: bytes
    is_line: bool = False


def validate(
    entries: Sequence[Contract], given: Sequence[Any], context: Any, lines: bool
) -> Validation:
    result = Validation(entries)
    context = os.fspath(context) if isinstance(context, os.PathLike) else context
    checks = (check for each in entries for check in (*each.rulebook.rules, *each.rulebook.notes))
    if context is not None and not any(check.needs_context for check in checks):
        result.notes.append(f"no rule of {entries[0].name} uses a context")
    result.notes += dict.fromkeys(note for entry in entries for note in entry.reading_notes)
    contexts = _contexts(entries[0], context)
    for document in _documents(given, lines, result.skipped):
        if (its_context := next(contexts, ...)) is ...:
            raise InputError(f"{context} has no context left for {document.name}")
        try:
            result.documents.append(_judged(entries, document, its_context))
        except LimitError as error:
            result.skipped.append(f"{document.name}: {error}")
    if _has_lines(context) and next(contexts, ...) is not ... and not result.skipped:
        raise InputError(f"{context} has more contexts than there are documents")
    return result


def _has_lines(path: Any) -> bool:
    return isinstance(path, str) and Path(path).suffix.lower() in _LINES_SUFFIXES


def _contexts(contract: Contract, given: Any) -> Iterator[Json]:
    if given is None:
        return repeat(None)
    if not _has_lines(given):
        is_file = isinstance(given, str)
        context = files.read_data(given) if is_file else as_json(given)
        contract.check_context(context, files.name_of(given) if is_file else "this")
        return repeat(context)
    contexts = []
    for line in _lines(given):
        with files.naming(line.name):
            contexts.append(parse(files.decode(line.data)))
        contract.check_context(contexts[-1], line.name)
    return iter(contexts)


def _documents(given: Sequence[Any], lines: bool, skipped: list[str]) -> Iterator[_Document]:
    for number, each in enumerate(given, 1):
        if not isinstance(each, str | os.PathLike):
            data = each if isinstance(each, bytes) else write(as_json(each)).encode()
            yield _Document(f"document {number}", data)
            continue
        path = os.fspath(each)
        try:
            if lines or _has_lines(path):
                yield from _lines(path)
            else:
                yield _Document(files.name_of(path), files.read_bytes(path))
        except InputError as error:
            skipped.append(str(error))


def _lines(path: str) -> Iterator[_Document]:
    data = files.read_bytes(path)
    if b"\0" in data[:4]:  # UTF-16 or UTF-32, in which a line ends with other bytes
        with files.naming(path):
            data = files.decode(data).encode()
    ending = b"\n" if b"\n" in data else b"\r"
    for number, line in enumerate(data.removeprefix(BOM.encode()).split(ending), 1):
        if line.strip(b" \t\r"):
            yield _Document(f"{files.name_of(path)}:{number}", line, is_line=True)


def _judged(entries: Sequence[Contract], document: _Document, context: Json) -> Judged:
    try:
        text = files.decode(document.data)
        if not document.is_line and files.is_yaml(document.name):
            from conformance.document.yaml import parse_yaml

            parsed = Parsed(parse_yaml(text))
        else:
            parsed = inspect(BOM + text if document.data.startswith(BOM.encode()) else text)
    except LimitError:
        raise
    except NotJsonError as error:
        where = f"not JSON: {error.reason} at column {error.column}"
        return Judged(
            document.name, None, where if document.is_line else str(error), document.is_line
        )
    except InputError as error:
        return Judged(document.name, None, str(error), document.is_line)
    return Judged(document.name, assess(entries, parsed, context), "", document.is_line)
