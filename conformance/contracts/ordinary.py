"""Values that any implementation takes, for the parts of a document that a case is not about."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property

from conformance.contracts.inference import starts_with_a_date
from conformance.contracts.layout import Layout, may_replace
from conformance.contracts.roles import Roles
from conformance.document.pointer import Steps, at, replaced
from conformance.document.values import Json
from conformance.schema.node import Node

_INSTANT = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)(?:[Tt ](\d\d):(\d\d)(?::(\d\d))?(?:[.,]\d+)?(?:[+-](\d\d):?(\d\d))?)?",
    re.ASCII,
)
# The least of each field, and how many values from there on are real wherever they stand.
_FIELDS = ((2000, 38), (1, 12), (1, 28), (0, 24), (0, 60), (0, 60), (0, 14), (0, 60))


class Ordinary:
    """A pattern admits the date 0000-00-00, and `format: decimal` the amount "a"."""

    def __init__(self, layout: Layout, roles: Roles, is_valid: Callable[[Json], bool]) -> None:
        self._layout = layout
        self._roles = roles
        self._is_valid = is_valid

    @property
    def has_work(self) -> bool:
        return bool(self._roles.loose_nodes or self._dated)

    def document(self, document: Json, keep: Steps | None = None, *, dates: bool = True) -> Json:
        """With an example at each decimal that needs one, and real dates. `keep` stays."""
        changed = document
        for steps, text in (*self._amounts(document), *(self._dates(document) if dates else ())):
            if steps != keep and may_replace(self._layout.at(steps), at(document, steps), text):
                changed = replaced(changed, steps, text)
        # Items that must be unique may have become alike.
        is_spoilt = changed is not document and not self._is_valid(changed)
        return document if is_spoilt and self._is_valid(document) else changed

    def _amounts(self, document: Json) -> Iterator[tuple[Steps, str]]:
        for steps, examples in self._roles.loose_decimals(document):
            yield from ((steps, example) for example in examples[:1])

    def _dates(self, document: Json) -> Iterator[tuple[Steps, str]]:
        for steps, _ in self._layout.strings(document, self._dated):
            if (fields := _INSTANT.match(at(document, steps))) and not _is_real(fields):
                yield steps, _made_real(fields)

    @cached_property
    def _dated(self) -> set[Node]:
        nodes = self._layout.nodes
        return self._layout.leading_to(
            node for node in nodes if node.pattern and starts_with_a_date(node.pattern)
        )


def _is_real(fields: re.Match[str]) -> bool:
    year, month, day, hour, minute, second, hours, minutes = map(int, fields.groups("0"))
    try:
        datetime(year, month, day, hour, minute, second)
    except ValueError:
        return False
    return hours < 14 and minutes < 60


def _made_real(fields: re.Match[str]) -> str:
    text = fields.string
    for index, (least, count) in enumerate(_FIELDS, 1):
        if digits := fields[index]:
            real = str(least + int(digits) % count).zfill(len(digits))
            text = text[: fields.start(index)] + real + text[fields.end(index) :]
    return text
