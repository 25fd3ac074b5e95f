"""No request deletes what the run has not made, and no made-up id overwrites what is there."""

from collections import defaultdict
from collections.abc import Callable, Collection

from conformance.invariants.diagnoses import ABSENT
from conformance.openapi.operation import Operation
from conformance.openapi.resources import ResourceGraph
from conformance.phases.operations.inputs import PARAMETERS
from conformance.phases.operations.inventory import GONE, SAFE_METHODS, Attempt, Resource

_MADE_UP_IDS = 20  # that have named nothing, after which one write is sent no new ones


class Guard:
    """`look` makes a GET. `is_empty` says whether the collection of a DELETE has nothing in it."""

    def __init__(
        self,
        graph: ResourceGraph,
        look: Callable[[Operation, Resource], Attempt | None],
        is_empty: Callable[[Operation], bool],
    ) -> None:
        self._graph = graph
        self._look = look
        self._is_empty = is_empty
        self._tried: dict[Operation, set[str | None]] = defaultdict(set)
        self._missed: dict[Operation, set[str | None]] = defaultdict(set)

    def allows(self, attempt: Attempt, given: Collection[str], pinned: Collection[str]) -> bool:
        """`given` are the names of `--param`, and `pinned` the keys that they stand for."""
        operation, subject = attempt.endpoint.operation, attempt.subject
        if operation.method in SAFE_METHODS:
            return True
        if not attempt.is_real and attempt.step.entry == PARAMETERS:
            return operation.method != "DELETE" and self._may_try(attempt)
        if operation.method != "DELETE":
            return True
        if needs := self._graph.needs[operation]:
            return needs[-1].key in pinned or bool(subject and subject.is_ours)
        is_named = any(each.name in given for each in operation.parameters if each.required)
        return is_named or self._is_empty(operation)

    def observe(self, attempt: Attempt) -> None:
        if (
            attempt.status in (403, *GONE)
            and attempt.step.text in self._tried[attempt.endpoint.operation]
        ):
            self._missed[attempt.endpoint.operation].add(attempt.step.text)

    def _may_try(self, attempt: Attempt) -> bool:
        operation, text = attempt.endpoint.operation, attempt.step.text
        is_futile = len(self._missed[operation]) >= _MADE_UP_IDS
        if (is_futile and text not in self._tried[operation]) or not self._is_vacant(attempt):
            return False
        self._tried[operation].add(text)
        return True

    def _is_vacant(self, attempt: Attempt) -> bool:
        """Whether made-up ids name nothing. With no way to ask, only invalid ones are taken to."""
        needs = self._graph.needs[attempt.endpoint.operation]
        values = attempt.sent_for(needs)
        if not needs or ABSENT in values.values():
            return True
        kind, text = self._graph.by_key[needs[-1].key], attempt.step.text or ""
        if kind.readers:
            found = Resource(kind, dict.fromkeys(kind.names, values[needs[-1].key]) | values)
            asked = self._look(kind.readers[0], found)
            return asked is not None and 400 <= asked.status < 500
        parameters = attempt.endpoint.parameters
        assert parameters
        return not attempt.is_valid and parameters.is_decisive(text, parameters.label(text))
