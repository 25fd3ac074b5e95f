"""The API under test: its operations, and how each request is sent."""

from collections.abc import Sequence

from conformance.config import Config
from conformance.openapi.description import Description
from conformance.openapi.operation import Operation, openness
from conformance.openapi.resources import shape
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.resources import Taint
from conformance.targets.base import Crash, Unanswered
from conformance.targets.http.blame import insist, is_doubtful, settle
from conformance.targets.http.client import Client
from conformance.targets.http.crew import WORKER
from conformance.targets.http.guard import WithheldError
from conformance.targets.http.meanings import Meanings
from conformance.targets.http.wire import Call, Response, Silence

_CHECK_EVERY = 10  # server errors


class Service:
    """Its methods raise `StoppedError` once the client has given up."""

    def __init__(
        self,
        config: Config,
        client: Client,
        description: Description,
        endpoints: Sequence[Endpoint],
    ) -> None:
        self.config = config
        self.client = client
        self.description = description
        self.base = client.address.path.rstrip("/")
        self.endpoints = {each.operation.label: each for each in endpoints}
        self.taint = Taint()
        self._meanings = Meanings(client.options)
        self._bases = {each: each.base_under(self.base) for each in description.operations}
        self._rivals: dict[int, list[Operation]] = {}  # by the depth of their paths
        for each, base in self._bases.items():
            self._rivals.setdefault((base + each.path).count("/"), []).append(each)
        self._control: Call | None = None
        self._errors = 0
        client.disclosure.learn(lambda: description.document)

    def of(self, operation: Operation) -> Endpoint:
        return self.endpoints[operation.label]

    def leads_to(self, operation: Operation, call: Call) -> bool:
        """Whether a request reaches that operation, and no other."""
        chosen = next((each for each in self.taking(call) if each.method == call.method), None)
        is_here = not self.of(operation).is_elsewhere
        return is_here and chosen is not None and shape(chosen.path) == shape(operation.path)

    def taking(self, call: Call) -> list[Operation]:
        """Those whose path fits a request, in the order in which a server would choose."""
        fitting = (
            each
            for each in self._rivals.get(call.path.count("/"), ())
            if call.path.startswith(base := self._bases[each])
            if each.takes(call.path.removeprefix(base))
        )
        return sorted(fitting, key=openness)

    def operation_at(self, call: Call) -> Operation | None:
        """The one that a request reaches; or for a method that its path lacks, any of that path."""
        fitting = self.taking(call)
        own = (each for each in fitting if each.method == call.method)
        found = next(own, None) or next((e for e in fitting if e.label in self.endpoints), None)
        return found if found and found.label in self.endpoints else None

    def verdict(self, operation: Operation, answer: Response | Crash | Unanswered) -> bool | None:
        """Whether it accepts or refuses. A redirect accepts if no other success is described."""
        if not isinstance(answer, Response):
            return None
        verdict = self._meanings.verdict(answer.status)
        if verdict is None and answer.status // 100 == 3 and answer.status != 304:
            is_listed = not operation.responses.keys().isdisjoint((str(answer.status), "3XX"))
            return (is_listed and not operation.successes) or None
        return verdict

    def send(self, endpoint: Endpoint, call: Call) -> Response | Crash | Unanswered:
        answer = self.exchange(call)
        if isinstance(answer, Response):
            endpoint.statuses[answer.status] += 1
            if answer.status >= 500 and self._meanings.verdict(answer.status) is None:
                answer = Crash(answer.name, self.client.disclosure.body(answer))
        if self.verdict(endpoint.operation, answer):
            endpoint.unconfirmed.discard(WORKER.get())
            endpoint.has_accepted = True
        else:
            endpoint.unconfirmed.add(WORKER.get())
        return answer

    def exchange(self, call: Call) -> Response | Crash | Unanswered:
        """An outage, or a gateway's failure, is not put down to the request."""
        answer = self.client.send(call)
        if isinstance(answer, Response) and answer.status < 500:
            if _rank(call, answer.status) > (_rank(self._control, 200) if self._control else 0):
                self._control = call
            return answer
        with self.client.crew.alone():
            return self._blamed(call, answer)

    def _blamed(self, call: Call, answer: Response | Silence) -> Response | Crash | Unanswered:
        client, control = self.client, self._usable_control(call)
        if not isinstance(answer, Response) or is_doubtful(answer):
            return settle(client, call, answer, control) if control else insist(client, call)
        if control:
            self._errors += 1
            if self._errors % _CHECK_EVERY == 1 and insist(client, control).status >= 500:
                return self._outage(call, answer, control)
        return answer

    def _usable_control(self, suspect: Call) -> Call | None:
        """A refused write serves only as long as what it is about is still ours."""
        try:
            if self._control and not self._control.is_safe:
                self.client.guard.admit(self._control)
                self.client.guard.admit(suspect)
        except WithheldError:
            self._control = None
        return self._control

    def _outage(self, call: Call, answer: Response, control: Call) -> Response | Unanswered:
        if call.path == control.path:  # what we stored there may be the cause
            self._control = None
            return answer
        self._errors = 0
        return Unanswered(f"the service now answers {answer.name} to a request that it had taken")


def _rank(call: Call, status: int) -> int:
    """A control is sent many times, so it must change nothing: a GET, or else a refused request."""
    if call.anonymous or call.user or (status < 400 and call.method != "GET"):
        return 0
    return 1 if call.method != "GET" or status >= 400 else 2
