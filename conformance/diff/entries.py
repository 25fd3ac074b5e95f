"""An entry point of one release, and the two validators that must agree on a witness."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from conformance.diff.pairs import UNIONS
from conformance.diff.readings import Reader
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.schema.evaluate import evaluate
from conformance.schema.load import Schema
from conformance.schema.node import Node
from conformance.schema.place import Place
from conformance.solve.formula import all_of

if TYPE_CHECKING:
    from conformance.schema.second import SecondOpinion


class Files:
    """The files of one release. All of their entry points must be loaded before any is judged."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._reader: Reader | None = None
        self._nodes: dict[Place, Node] = {}
        self._roots: set[Node] = set()

    def second_opinion(self, text: str, root: Node, reader: Reader) -> bool | None:
        from conformance.schema.second import shared_opinion

        if reader.reading.is_literal:
            return shared_opinion(self.schema).accepts(text, self.schema.place_of(root))
        if root not in self._roots:
            self._roots.add(root)
            nodes = (n for n in root.reachable() if n.format or n.content or n.one_of or n.any_of)
            self._nodes |= {self.schema.place_of(node): node for node in nodes}
        self._reader = reader
        return self._as_meant.accepts(text, self.schema.place_of(root))

    @cached_property
    def _as_meant(self) -> SecondOpinion:
        from conformance.schema.second import SecondOpinion

        checks = {keyword: partial(self._check, keyword) for keyword in ("format", *UNIONS)}
        return SecondOpinion(self.schema, checks)

    def _check(
        self, keyword: str, validator: Any, argument: Json, value: Json, schema: Json, place: Place
    ) -> Iterator[Any]:
        """The library's own, as the reading changes it."""
        from jsonschema import Draft202012Validator, ValidationError

        reader, node = self._reader, self._nodes.get(place)
        assert reader
        clauses = [c for c in (reader.clauses(node) if node else ()) if c.keyword == keyword]
        if keyword in UNIONS:
            is_exclusive = keyword == "oneOf" and (not node or reader.is_exclusive(node))
            stock = Draft202012Validator.VALIDATORS["oneOf" if is_exclusive else "anyOf"]
            yield from stock(validator, argument, value, schema)
        demands = (reader.reads_all(c) if keyword in UNIONS else c.formula for c in clauses)
        if not all_of(demands).holds(value):
            yield ValidationError(keyword)


class Entry(NamedTuple):
    files: Files
    root: Node

    @classmethod
    def of(cls, schema: Schema) -> Entry:
        return cls(Files(schema), schema.root)

    def verdict(self, text: str, reader: Reader) -> bool | None:
        """Whether the document is valid, if both validators say the same."""
        value = parse(text)
        if reader.reading.is_literal:
            valid = evaluate(self.root, value).valid
        else:
            valid = reader.formula(self.root).holds(value)
        return valid if self.files.second_opinion(text, self.root, reader) is valid else None
