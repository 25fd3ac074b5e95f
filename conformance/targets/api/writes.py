"""What sort of write an operation is, as far as its description tells."""

from collections.abc import Sequence

from conformance.openapi.operation import Operation
from conformance.openapi.resources import ResourceGraph, is_item, shape
from conformance.targets.http.wire import SAFE_METHODS

NEEDS_FLAG = "it could change what this run has not made; --allow-write permits that"


class Writes:
    """`described` are all the operations, also those that may not be called."""

    def __init__(self, described: Sequence[Operation], graph: ResourceGraph) -> None:
        self._graph = graph
        self._paths = {shape(each.path) for each in described}
        self._read = {shape(each.path) for each in described if each.method == "GET"}

    def creates(self, operation: Operation) -> bool:
        """Without naming what it makes. Its parent may then be anyone's."""
        path, statuses = shape(operation.path), {each.status for each in operation.successes}
        if is_item(operation):
            return False
        if operation.method == "PUT":
            return statuses == {"201"} and path not in self._read
        has_items = any(each.startswith(f"{path}/{{}}") for each in self._paths)
        return operation.method == "POST" and ("201" in statuses or has_items)

    def may_create_at_an_id(self, operation: Operation) -> bool:
        return "201" in operation.responses and operation.method in ("PUT", "POST")

    def only_computes(self, operation: Operation) -> bool:
        """As `POST /search` does: nothing can be read there, so nothing is kept there."""
        steps = shape(operation.path).split("/")
        above = {"/".join(steps[:end]) for end in range(1, len(steps) + 1)}
        has_input = operation.body or any(
            each.required or each.location.startswith("query") for each in operation.parameters
        )
        is_apart = not self._graph.needs[operation] and self._read.isdisjoint(above)
        return operation.method == "POST" and bool(has_input) and is_apart

    def needs_the_flag(self, operation: Operation) -> bool:
        """Whether no request to it could be about something that the run makes."""
        if operation.method in SAFE_METHODS or self.creates(operation):
            return False
        kinds = (self._graph.by_key[need.key] for need in self._graph.needs[operation])
        makers = (maker for kind in kinds for maker in kind.makers)
        can_make = any(self.creates(each) or self.may_create_at_an_id(each) for each in makers)
        return not (can_make or self.only_computes(operation))
