"""The work of `conformance validate`: reading documents, and printing what was found."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path

from msgspec import Struct

from conformance.contracts.assessment import Assessment, Comment, assess
from conformance.contracts.contract import Contract
from conformance.contracts.load import load_contract
from conformance.document import files
from conformance.document.parse import BOM, NotJsonError, Parsed, inspect, parse
from conformance.document.values import Json
from conformance.errors import ExitStatus, InputError, LimitError
from conformance.reports.console import show, tell
from conformance.reports.text import brief, counted, inert

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_SHOWN_PER_DOCUMENT = 50
_NOT_JSON = "not JSON"
_SCHEMA = "schema"


class _Document(Struct, frozen=True):
    name: str
    data: bytes
    is_line: bool = False


def validate(
    spec: str, paths: Sequence[str], context: str | None, lines: bool, refs: Mapping[str, Path]
) -> ExitStatus:
    if [spec.partition("#")[0], context, *paths].count("-") > 1:
        raise InputError("standard input can be read only once")
    entries = load_contract(spec, refs)
    contexts = _contexts(entries, context)
    for remark in dict.fromkeys(remark for entry in entries for remark in entry.reading_notes):
        tell(f"note: {inert(remark)}\n")

    tally = _Tally(entries)
    for document in _documents(paths, lines, tally):
        if (its_context := next(contexts, ...)) is ...:
            raise InputError(f"{context} has no context left for {document.name}")
        try:
            tally.add(document, _assessed(entries, document, its_context))
        except LimitError as error:
            tally.skip(f"{document.name}: {error}")
    if context and _has_lines(context) and next(contexts, ...) is not ... and not tally.skipped:
        raise InputError(f"{context} has more contexts than there are documents")
    return tally.finish()


def _has_lines(path: str) -> bool:
    return Path(path).suffix.lower() in _LINES_SUFFIXES


def _contexts(entries: Sequence[Contract], path: str | None) -> Iterator[Json]:
    if path is None:
        return repeat(None)
    if not any(c.needs_context for e in entries for c in (*e.rulebook.rules, *e.rulebook.notes)):
        tell(f"note: no rule of {inert(entries[0].name)} uses a context\n")
    if not _has_lines(path):
        context = files.read_data(path)
        entries[0].check_context(context, files.name_of(path))
        return repeat(context)
    contexts = []
    for line in _lines(path):
        with files.naming(line.name):
            contexts.append(parse(files.decode(line.data)))
        entries[0].check_context(contexts[-1], line.name)
    return iter(contexts)


def _documents(paths: Sequence[str], lines: bool, tally: "_Tally") -> Iterator[_Document]:
    for path in paths:
        try:
            if lines or _has_lines(path):
                yield from _lines(path)
            else:
                yield _Document(files.name_of(path), files.read_bytes(path))
        except InputError as error:
            tally.skip(str(error))


def _lines(path: str) -> Iterator[_Document]:
    data = files.read_bytes(path)
    if b"\0" in data[:4]:  # UTF-16 or UTF-32, in which a line ends with other bytes
        with files.naming(path):
            data = files.decode(data).encode()
    ending = b"\n" if b"\n" in data else b"\r"
    for number, line in enumerate(data.removeprefix(BOM.encode()).split(ending), 1):
        if line.strip(b" \t\r"):
            yield _Document(f"{files.name_of(path)}:{number}", line, is_line=True)


def _assessed(entries: Sequence[Contract], document: _Document, context: Json) -> Assessment | str:
    """An assessment, or why the document cannot be read."""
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
        return where if document.is_line else str(error)
    except InputError as error:
        return str(error)
    return assess(entries, parsed, context)


class _Tally:
    """Prints each document's outcome, and then how many documents each check stopped."""

    def __init__(self, entries: Sequence[Contract]) -> None:
        self.names_entry = len(entries) > 1
        self.rules = list(dict.fromkeys(r.name for entry in entries for r in entry.rulebook.rules))
        self.judged = self.invalid = self.skipped = 0
        self.saw_lines = False
        self.failed: Counter[str] = Counter()
        self.warned: Counter[str] = Counter()
        self.unchecked: dict[str, None] = {}

    def skip(self, reason: str) -> None:
        self.skipped += 1
        tell(f"conformance: {inert(reason)}\n")

    def add(self, document: _Document, outcome: Assessment | str) -> None:
        self.judged += 1
        self.saw_lines |= document.is_line
        if isinstance(outcome, str):
            self.invalid += 1
            self.failed[_NOT_JSON] += 1
            show(inert(f"{document.name}: {outcome}"))
            return
        self.invalid += not outcome.holds
        self.failed.update([_SCHEMA] if outcome.violations else _names(outcome.broken))
        self.warned.update(_names(outcome.warnings))
        self.unchecked.update(dict.fromkeys(outcome.unchecked))
        if not document.is_line or not outcome.holds or outcome.warnings:
            show("\n".join(self._described(document, outcome)))

    def finish(self) -> ExitStatus:
        if self.unchecked:
            show(f"not checked, for want of --context: {inert(', '.join(self.unchecked))}")
        if self.judged > 1 or self.saw_lines:
            show("\n".join(self._summary()))
        if self.skipped:
            return ExitStatus.BAD_INPUT
        if not self.judged:
            tell("conformance: there is no document to judge\n")
            return ExitStatus.NO_VERDICT
        return ExitStatus.VIOLATION if self.invalid else ExitStatus.HOLDS

    def _described(self, document: _Document, outcome: Assessment) -> Iterator[str]:
        entry = f" as {outcome.entry}" if self.names_entry else ""
        yield inert(f"{document.name}: {'valid' if outcome.holds else 'invalid'}{entry}")
        for prefix, comments in (
            ("", outcome.violations + outcome.broken),
            ("warning: ", outcome.warnings),
        ):
            for comment in comments[:_SHOWN_PER_DOCUMENT]:
                place = brief(comment.pointer) or "(root)"
                yield f"  {prefix}{place}: {brief(comment.message, 1_000)} [{inert(comment.name)}]"
                if comment.source:
                    yield f"    the contract says: {inert(comment.source)}"
            if (more := len(comments) - _SHOWN_PER_DOCUMENT) > 0:
                yield f"  {prefix}and {more:,} more"

    def _summary(self) -> Iterator[str]:
        valid = self.judged - self.invalid
        yield f"\n{counted(self.judged, 'document')}: {valid:,} valid, {self.invalid:,} invalid"
        rows = [
            (name, "not checked" if name in self.unchecked else f"{self.failed[name]:,}")
            for name in (_NOT_JSON, _SCHEMA, *self.rules)
        ]
        rows += [(f"warning: {name}", f"{count:,}") for name, count in self.warned.items()]
        width = max(len(name) for name, _ in rows)
        for name, count in rows:
            yield inert(f"  {name:<{width}}  {count}")


def _names(comments: list[Comment]) -> list[str]:
    return list(dict.fromkeys(comment.name for comment in comments))
