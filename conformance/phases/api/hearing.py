"""Every answer of a whole API is put to the invariants, whichever scenario has asked for it."""

import threading
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.engine.job import Job
from conformance.engine.scenarios import judged_by_plugins
from conformance.engine.task import Task
from conformance.invariants.check import Failure
from conformance.invariants.responses import ResponseJudge, is_ambient, unlisted_error
from conformance.phases.api.crashes import Crashes
from conformance.phases.http.failures import shown_by
from conformance.scenario import Step
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.resources import Attempt
from conformance.targets.api.service import Service
from conformance.targets.http.curl import curl
from conformance.targets.http.wire import Call, Response

# Stored waivers name the checks of a response by the tool that first made them.
RESPONSES = "schemathesis"


class Prelude(threading.local):
    """What has led to the requests that are being sent."""

    steps: tuple[Step, ...] = ()
    calls: tuple[Call, ...] = ()


class Hearing:
    def __init__(self, job: Job, service: Service) -> None:
        self.job = job
        self.tasks: dict[Endpoint, list[Task]] = defaultdict(list)  # one for each input
        self.prelude = Prelude()
        self.crashes = Crashes(self._shown_crash)
        self._service = service
        self._judges: dict[Endpoint, ResponseJudge] = {}
        self._held: dict[Endpoint, list[tuple[int, Failure]]] = defaultdict(list)

    def task(self, endpoint: Endpoint) -> Task:
        """The one that has the findings of scenarios."""
        return self.tasks[endpoint][0]

    def hear(self, attempt: Attempt) -> None:
        if isinstance(attempt.answer, Response):
            self._judge(attempt, attempt.answer)
        self.crashes.hear(attempt)
        if attempt.accepted:
            self.confirm(attempt.endpoint)

    def hold(self, endpoint: Endpoint, failure: Failure, call: Call, origin: str) -> None:
        """It counts once the operation has accepted a request after it."""
        self._held[endpoint].append((endpoint.outages, self._shown(failure, call, origin)))

    def confirm(self, endpoint: Endpoint) -> None:
        for outages, failure in self._held.pop(endpoint, ()):
            if outages == endpoint.outages:
                self.record(endpoint, failure)

    def report(
        self,
        endpoint: Endpoint,
        failure: Failure,
        call: Call,
        origin: str,
        earlier: Sequence[Call] = (),
    ) -> None:
        """`earlier` are the requests that lead up to it."""
        self.record(endpoint, self._shown(failure, call, origin, earlier))

    def record(self, endpoint: Endpoint, failure: Failure) -> None:
        if self.job.selects(failure.case.id):
            self.task(endpoint).recorder.selected += 1
            self.task(endpoint).recorder.add(failure)

    def _shown_crash(self, failure: Failure, call: Call, earlier: Sequence[Call]) -> Failure:
        return self._shown(failure, call, RESPONSES, earlier)

    def _shown(
        self, failure: Failure, call: Call, origin: str, earlier: Sequence[Call] = ()
    ) -> Failure:
        client, prelude = self._service.client, self.prelude
        shown = shown_by(failure, client, call, origin)
        assert shown.scenario
        lines = "\n".join(curl(client, each) for each in (*prelude.calls, *earlier, call))
        return replace(shown, scenario=replace(shown.scenario, curl=lines, steps=prelude.steps))

    def _judge(self, attempt: Attempt, response: Response) -> None:
        endpoint, call, service = attempt.endpoint, attempt.call, self._service
        operation, task = endpoint.operation, self.task(endpoint)
        recorder, shown = task.recorder, service.client.disclosure
        if endpoint not in self._judges:
            self._judges[endpoint] = ResponseJudge(
                service.description, operation, shown, service.taint
            )
        judge = self._judges[endpoint]
        # A service that takes an invalid document and writes it back has made one mistake.
        is_echo = not attempt.is_valid and call.body is not None and response.status < 300
        failures = list(
            judge.failures(response, is_routed=attempt.is_routed, with_body=not is_echo)
        )
        if operation.response(response.status) is None and is_ambient(response.status):
            recorder.note(f"{response.name} is not among the documented responses")
            failures += unlisted_error(response) if self.job.config.strict_statuses else ()
        given = (name.lower() for name, _ in service.client.credentials.headers_given)
        if response.status == 406 and "accept" not in given:
            failures += judge.of_refused_type(dict(call.headers).get("Accept", ""), response)
        if not attempt.is_case:  # the engine puts a case to them
            failures += judged_by_plugins(task, call.shown, shown.reply(response, attempt.accepted))
        for failure in failures:
            self.hold(endpoint, failure, call, RESPONSES)
        by_role = judge.invariants(response)
        recorder.cases.update([Invariant.TRANSPORT, *by_role])
        if not endpoint.bodies:
            recorder.cases.update([Invariant.VALIDATION, Invariant.ROBUSTNESS])
        for reason in judge.gaps:
            for invariant in (Invariant.VALIDATION, *by_role):
                recorder.gap(reason, invariant)
