"""A 202 with a `Location` names a job. What the request makes is known once the job tells."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.document.values import ABSENT
from conformance.document.write import write
from conformance.openapi.operation import Operation
from conformance.openapi.resources import ResourceGraph, ResourceType, is_item
from conformance.targets.api.identify import guesses
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import leaves, with_value
from conformance.targets.http.wire import Response

_MISSES = 3  # in a row, after which the jobs of an operation are no longer waited for


class Jobs:
    def __init__(
        self, graph: ResourceGraph, look: Callable[[Operation, Resource | None], Attempt | None]
    ) -> None:
        self.latest: dict[ResourceType, Resource] = {}  # for the operations on jobs
        self._graph = graph
        self._look = look
        self._misses: dict[Operation, int] = {}

    def outcome(
        self, kind: ResourceType, attempt: Attempt, response: Response, polls: Iterator[object]
    ) -> Response | None:
        """The reply that may name what was made, less the job's own id. None if none does."""
        path = response.headers.get("location", "").partition("?")[0].rstrip("/")
        is_direct = any(each.values_in(path) for each in (*kind.readers, *kind.deleters))
        if response.status != 202 or not path or is_direct:
            return response
        maker, own = attempt.endpoint.operation, path.rpartition("/")[2]
        reader, job = self._job_at(path)
        misses = self._misses.get(maker, 0)
        for _ in polls:
            looked = self._look(reader, job) if reader else None
            answer = looked.answer if looked else response
            if isinstance(answer, Response) and answer.status < 400:
                told = _without(answer, own, path)
                if any(each.is_likely for each in guesses(kind, told, told.document, None)):
                    self._misses[maker] = 0
                    return told
            if looked is None or misses >= _MISSES:
                break
        self._misses[maker] = misses + attempt.is_valid
        return None

    def _job_at(self, path: str) -> tuple[Operation | None, Resource | None]:
        for reader, needs in self._graph.needs.items():
            if reader.method == "GET" and is_item(reader) and (ids := reader.values_in(path)):
                kind = self._graph.by_key[needs[len(ids) - 1].key]
                values = dict(zip((need.key for need in needs), ids, strict=False))
                self.latest[kind] = Resource(kind, dict.fromkeys(kind.names, ids[-1]) | values)
                return reader, self.latest[kind]
        return None, None


def _without(response: Response, own: str, path: str) -> Response:
    """A job and its resource may have one number, so only the first member with it is dropped."""
    document = response.document
    places = [steps for steps, value in leaves(document) if steps and str(value) == own]
    if places:
        first = min(places, key=lambda steps: (len(steps), len(str(steps[-1]))))
        document = with_value(document, first, ABSENT)
    is_elsewhere = response.headers.get("location", path).partition("?")[0].rstrip("/") != path
    headers = response.headers if is_elsewhere else {}
    return replace(response, headers=headers, body=write(document).encode(errors="replace"))
