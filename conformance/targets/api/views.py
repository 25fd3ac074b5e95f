"""A resource as its own GET shows it, and as each list does."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.openapi.directions import Direction
from conformance.openapi.operation import Operation, covering
from conformance.schema.node import Node
from conformance.targets.api.driver import Driver
from conformance.targets.api.identify import in_members, items_in
from conformance.targets.api.resources import GONE, Attempt, Resource
from conformance.targets.api.values import branches, declared_at
from conformance.targets.http.wire import Response

_MISSES = 8  # in a row, after which a list is taken not to show new resources
_LARGEST_LIST = 64_000  # bytes


class View(NamedTuple):
    attempt: Attempt
    document: Json = None  # None if the GET shows nothing
    nodes: tuple[Node, ...] = ()  # its schema

    @property
    def is_gone(self) -> bool:
        return self.attempt.status in GONE


class Viewer:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._misses: Counter[Operation] = Counter()
        self._schemas: dict[Steps, tuple[Node, ...]] = {}

    def reader_after(self, operation: Operation) -> Operation | None:
        """The GET that shows what an update changes."""
        graph = self._driver.graph
        kind = graph.subject(operation)
        if kind and operation in kind.updaters:
            return kind.readers[0] if kind.readers else None
        is_update = operation.method in ("PUT", "PATCH") and operation.body is not None
        return graph.at("GET", operation.path) if is_update else None

    def view(self, reader: Operation | None, resource: Resource | None) -> View | None:
        """None if there is no such request to make."""
        attempt = self._driver.look(reader, resource) if reader else None
        if attempt and attempt.accepted and isinstance(attempt.answer, Response):
            return View(attempt, attempt.answer.document, self._schema(attempt, attempt.answer))
        return View(attempt) if attempt else None

    def own(self, resource: Resource) -> View | None:
        return self.view(next(iter(resource.kind.readers), None), resource)

    def listings(self, resource: Resource) -> Iterator[View]:
        """A list that has pages, or has grown large, is soon left alone."""
        for lister in resource.kind.lists:
            is_futile = self._misses[lister] >= _MISSES and not resource.is_deleted
            if is_futile or (view := self.view(lister, resource)) is None:
                continue
            items = [each for each in items_in(view.document) or () if is_item_of(each, resource)]
            answer = view.attempt.answer
            if isinstance(answer, Response) and len(answer.body) > _LARGEST_LIST:
                self._misses[lister] = _MISSES
            elif not resource.is_deleted:
                self._misses[lister] = 0 if items else self._misses[lister] + 1
            if len(items) == 1:
                yield View(view.attempt, items[0], tuple(_item_nodes(list(view.nodes))))

    def is_listed(self, resource: Resource) -> bool:
        return any(self._misses.get(each) == 0 for each in resource.kind.lists)

    def _schema(self, attempt: Attempt, response: Response) -> tuple[Node, ...]:
        spec = attempt.endpoint.operation.response(response.status)
        content = covering(spec.content, response.media_type) if spec else None
        if not (content and content.schema):
            return ()
        if content.schema not in self._schemas:
            description = self._driver.service.description
            try:
                schema = description.schema(content.schema, Direction.RESPONSE, lenient=True)
                self._schemas[content.schema] = (schema.root,)
            except InputError:  # which the judge of responses reports
                self._schemas[content.schema] = ()
        return self._schemas[content.schema]


def _item_nodes(nodes: list[Node], depth: int = 0) -> list[Node]:
    inner = [each for node in branches(nodes) for each in node.properties.values()]
    return declared_at(nodes, (0,)) or (_item_nodes(inner, depth + 1) if depth < 2 else [])


def is_item_of(item: Json, resource: Resource) -> bool:
    if resource.id_member and isinstance(item, dict) and resource.id_member in item:
        return str(item[resource.id_member]) == str(resource.id)
    guess = next(in_members(resource.kind, item), None)
    return bool(guess and guess.is_sure and str(resource.id) in map(str, guess.values.values()))
