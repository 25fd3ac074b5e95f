"""The API under test: its operations, and how each request is sent and its reply judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.values import Json
from conformance.engine.job import Job
from conformance.engine.task import Task
from conformance.invariants.check import Failure
from conformance.openapi.description import Description
from conformance.openapi.operation import Operation, route
from conformance.openapi.resources import shape
from conformance.phases.http.failures import crashed, shown_by
from conformance.phases.http.responses import ResponseJudge, Taint, is_ambient, unlisted_error
from conformance.phases.operations.inputs import Body, Input, Parameters
from conformance.scenario import Step
from conformance.targets.base import Crash, Unanswered
from conformance.targets.http.blame import insist, is_doubtful, settle
from conformance.targets.http.client import Client
from conformance.targets.http.curl import curl
from conformance.targets.http.guard import WithheldError
from conformance.targets.http.meanings import Meanings
from conformance.targets.http.wire import Call, Response

# Stored waivers name the checks of a response by the tool that first made them.
RESPONSES = "schemathesis"

_CHECK_EVERY = 10  # server errors


@dataclass(eq=False)
class Endpoint:
    """An operation that may be called, and what has been learnt of it."""

    operation: Operation
    parameters: Parameters | None
    bodies: list[Body]
    tasks: list[Task] = field(default_factory=list)  # the first has the findings of scripts
    arguments: Json = field(default_factory=dict)  # of the control, before real ids are put in
    body: Body | None = None  # of the control
    is_reached: bool | None = None  # None until it has been tried
    why_not: str = ""
    is_withheld: bool = False  # no request to it was safe
    has_accepted: bool = False
    is_confirmed: bool = True  # the last request to it was accepted
    unconfirmed: list[Failure] = field(default_factory=list)  # of the responses since then
    why_lost: str = ""  # its control is no longer accepted
    spends_its_subject: bool = False  # it works once on each resource, as `cancel` does
    only_creates: bool = False  # it is a PUT whose control is refused for a resource that exists
    answers: Counter[str] = field(default_factory=Counter)
    unstated: dict[str, dict[str, None]] = field(default_factory=dict)  # reasons, by entry
    crashes: dict[tuple[str, str], Failure | None] = field(default_factory=dict)

    @property
    def task(self) -> Task:
        return self.tasks[0]

    def input(self, entry: str | None) -> Input | None:
        inputs = (*self.bodies, self.parameters)
        return next((each for each in inputs if each and each.entry == entry), None)


class Service:
    """Its methods raise `StoppedError` once the client has given up."""

    def __init__(
        self, job: Job, client: Client, description: Description, endpoints: Sequence[Endpoint]
    ) -> None:
        self.job = job
        self.client = client
        self.description = description
        self.base = client.address.path.rstrip("/")
        self.endpoints = {each.operation.label: each for each in endpoints}
        self.taint = Taint()
        self.steps: tuple[Step, ...] = ()  # that lead to the next request
        self.earlier: tuple[Call, ...] = ()  # the requests of those steps
        self._meanings = Meanings(client.options)
        self._judges: dict[Endpoint, ResponseJudge] = {}
        self._rivals: dict[tuple[str, int], list[Operation]] = {}
        for each in description.operations:
            self._rivals.setdefault((each.method, each.path.count("/")), []).append(each)
        self._control: Call | None = None
        self._errors = 0
        client.disclosure.learn(lambda: description.document)

    def of(self, operation: Operation) -> Endpoint:
        return self.endpoints[operation.label]

    def leads_to(self, operation: Operation, call: Call) -> bool:
        """Whether a request reaches that operation, and no other."""
        rivals = self._rivals[operation.method, operation.path.count("/")]
        chosen = route(rivals, call.method, call.path.removeprefix(self.base))
        return chosen is not None and shape(chosen.path) == shape(operation.path)

    def operation_at(self, call: Call) -> Operation | None:
        """The one that a request reaches; or for a method that its path lacks, any of that path."""
        path = call.path.removeprefix(self.base)
        rivals = self._rivals.get((call.method, path.count("/")), [])
        others = (each for each in self.description.operations if each.takes(path))
        found = route(rivals, call.method, path) or min(
            (each for each in others if each.label in self.endpoints),
            key=lambda each: len(each.placeholders),
            default=None,
        )
        return found if found and found.label in self.endpoints else None

    def verdict(self, operation: Operation, answer: Response | Crash | Unanswered) -> bool | None:
        """Whether it accepts or refuses. A redirect accepts if no other success is described."""
        if not isinstance(answer, Response):
            return None
        verdict = self._meanings.verdict(answer.status)
        if verdict is None and answer.status // 100 == 3 and answer.status != 304:
            return (str(answer.status) in operation.responses and not operation.successes) or None
        return verdict

    def send(
        self, endpoint: Endpoint, call: Call, *, is_valid: bool, is_routed: bool, occasion: str
    ) -> Response | Crash | Unanswered:
        """`is_routed`: it will reach the operation's code. `occasion`: what is odd about it."""
        answer = self.exchange(call)
        if isinstance(answer, Response):
            endpoint.answers[self.client.describe(answer)[:100]] += 1
            if answer.status >= 500 and self._meanings.verdict(answer.status) is None:
                answer = Crash(answer.name, self.client.disclosure.body(answer))
            else:
                self._judge(endpoint, call, answer, is_valid, is_routed)
        if isinstance(answer, Crash):
            self._note_crash(endpoint, call, answer, occasion)
        endpoint.is_confirmed = bool(self.verdict(endpoint.operation, answer))
        if endpoint.is_confirmed:
            endpoint.has_accepted = True
            self.confirm(endpoint)
        return answer

    def _note_crash(self, endpoint: Endpoint, call: Call, crash: Crash, occasion: str) -> None:
        """One that has an occasion is the same cause in every operation."""
        if (key := (crash.summary, occasion)) not in endpoint.crashes:
            failure = crashed(crash.summary, crash.detail)
            hint = f"{occasion} {failure.diagnosis.hint}".strip()
            failure = replace(
                failure,
                diagnosis=replace(failure.diagnosis, hint=hint),
                roots=(f"{crash.summary}:{occasion or endpoint.operation.label}",),
                detail=occasion,
            )
            endpoint.crashes[key] = self.shown(failure, call, RESPONSES)

    def claim(self, endpoint: Endpoint, crash: Crash, occasion: str = "") -> None:
        """A case has met this crash, so no script need report it."""
        endpoint.crashes[crash.summary, occasion] = None

    def report_crashes(self, endpoint: Endpoint) -> None:
        for failure in filter(None, endpoint.crashes.values()):
            self.record(endpoint, failure)

    def confirm(self, endpoint: Endpoint) -> None:
        """Its responses so far are its own, and not those of a gate that has shut."""
        for failure in endpoint.unconfirmed:
            self.record(endpoint, failure)
        endpoint.unconfirmed.clear()

    def report(self, endpoint: Endpoint, failure: Failure, call: Call, origin: str) -> None:
        self.record(endpoint, self.shown(failure, call, origin))

    def record(self, endpoint: Endpoint, failure: Failure) -> None:
        if self.job.selects(failure.case.id):
            endpoint.task.recorder.selected += 1
            endpoint.task.recorder.add(failure)

    def shown(self, failure: Failure, call: Call, origin: str) -> Failure:
        """With the requests that lead to it."""
        shown = shown_by(failure, self.client, call, origin)
        assert shown.scenario
        lines = "\n".join(curl(self.client, each) for each in (*self.earlier, call))
        return replace(shown, scenario=replace(shown.scenario, curl=lines, steps=self.steps))

    def exchange(self, call: Call) -> Response | Crash | Unanswered:
        """An outage, or a gateway's failure, is not put down to the request."""
        client = self.client
        answer = client.send(call)
        is_in_doubt = not isinstance(answer, Response) or answer.status >= 500
        control = self._usable_control(call) if is_in_doubt else self._control
        if not isinstance(answer, Response) or is_doubtful(answer):
            return settle(client, call, answer, control) if control else insist(client, call)
        if answer.status < 500:
            if _rank(call, answer.status) > (_rank(control, 200) if control else 0):
                self._control = call
        elif control:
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

    def _judge(
        self, endpoint: Endpoint, call: Call, response: Response, is_valid: bool, is_routed: bool
    ) -> None:
        operation, recorder = endpoint.operation, endpoint.task.recorder
        if endpoint not in self._judges:
            shown = self.client.disclosure
            self._judges[endpoint] = ResponseJudge(self.description, operation, shown, self.taint)
        judge = self._judges[endpoint]
        # A service that takes an invalid document and writes it back has made one mistake.
        is_echo = not is_valid and call.body is not None and response.status < 300
        for failure in judge.failures(response, is_routed=is_routed, with_body=not is_echo):
            endpoint.unconfirmed.append(self.shown(failure, call, RESPONSES))
        by_role = judge.invariants(response)
        recorder.cases.update([Invariant.TRANSPORT, *by_role])
        if not endpoint.bodies:
            recorder.cases.update([Invariant.VALIDATION, Invariant.ROBUSTNESS])
        for reason in judge.gaps:
            for invariant in (Invariant.VALIDATION, *by_role):
                recorder.gap(reason, invariant)
        if operation.response(response.status) is None and is_ambient(response.status):
            recorder.note(f"{response.name} is not among the documented responses")
            if self.job.config.strict_statuses:
                for failure in unlisted_error(response):
                    endpoint.unconfirmed.append(self.shown(failure, call, RESPONSES))


def _rank(call: Call, status: int) -> int:
    """A control is sent many times, so it must change nothing: a GET, or else a refused request."""
    if call.anonymous or (status < 400 and call.method != "GET"):
        return 0
    return 1 if call.method != "GET" or status >= 400 else 2
