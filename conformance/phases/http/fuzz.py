"""`fuzz`: the phases of an endpoint, joined by schemathesis."""

import re
from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.engine.task import REPEATS, Phase, Task
from conformance.errors import NoVerdictError
from conformance.invariants.check import Symptom
from conformance.openapi.parameters import filled
from conformance.phases.documents import document_phases
from conformance.phases.http.campaign import Campaign
from conformance.phases.http.endpoint import for_an_endpoint, suits_another_entry
from conformance.phases.http.watch import ORIGIN, Suspect, Watch
from conformance.targets.base import Hello
from conformance.targets.http.session import HttpSession
from conformance.targets.http.target import HttpTarget
from conformance.targets.http.wire import Call

_PARAM_ADVICE = "\n--param NAME=VALUE gives a parameter a real value"
_STEP = re.compile(r"@[^/]*|(?<=/)\d+(?=[/@]|$)")


class FuzzReproducer(Reproducer, frozen=True):
    def __call__(self, case_id: str | None = None) -> str:
        """schemathesis cannot make one case alone: each depends on the answers before it."""
        return super().__call__(None if f":{ORIGIN}:" in (case_id or "") else case_id)


class FuzzTarget(HttpTarget):
    """One operation. `campaign` may have others."""

    task: Task

    def __init__(self, request: Call, watch: Watch, campaign: Campaign) -> None:
        super().__init__(campaign.client, request)
        self.watch = watch
        self.campaign = campaign
        self.echo_at = watch.echo_at
        self.observe = watch.see
        self._session: HttpSession | None = None

    def phases(self, job: Job) -> list[Phase]:
        """schemathesis comes last, and its doubtful bodies are sent again as cases of ours."""
        return for_an_endpoint([*document_phases(job), Phase(ORIGIN, self._suspects), REPEATS])

    def open(self, hello: Hello) -> HttpSession:
        others = self._other_requests() if self.watch.described else iter(())
        while True:
            try:
                if self.watch.described and not self.campaign.allows(
                    self.watch.operation, self.request
                ):
                    raise NoVerdictError(f"{self.request.path} leads to another operation")
                self._session = super().open(hello)
                return self._session
            except NoVerdictError as error:
                request = None if self.client.pace.stopped else next(others, None)
                if request is None:
                    wants = self.watch.operation.parameters and not self.watch.is_deaf
                    raise NoVerdictError(f"{error}{_PARAM_ADVICE if wants else ''}") from None
            self.request = request
            self.task.command = replace(self.task.command, alone=None)

    def explore(self, task: Task) -> None:
        if task.job.selects(f"any:{ORIGIN}:random:0"):
            self.campaign.run(task.progress)

    def conclude(self) -> None:
        """Wrong answers that did not come again: a parameter may matter, or the service be gone."""
        watch, recorder = self.watch, self.task.recorder
        failed = {invariant for invariant, _ in recorder.findings}
        for suspect in watch.suspects:
            if suspect.flaw is None:
                continue
            if suspect.flaw.invariant is Invariant.ROBUSTNESS:
                if Invariant.ROBUSTNESS not in failed:
                    watch.add(suspect.flaw, suspect.call)
            elif failed <= {Invariant.ROBUSTNESS} and self._is_surely_invalid(suspect.case):
                watch.add(suspect.flaw, suspect.call)
        if watch.statuses:
            answers = ", ".join(f"{n:,} {name}" for name, n in watch.statuses.most_common(6))
            recorder.note(f"schemathesis sent {watch.statuses.total():,} requests: {answers}")
        recorder.selected += watch.statuses.total()

    def check_reached(self, task: Task) -> None:
        """For an operation with no body to sweep."""
        watch = self.watch
        if watch.success or not (watch.statuses or self.campaign.has_run):
            return
        if watch.statuses or not task.recorder.problems:
            task.recorder.problem(f"{watch.operation.label} {_never_succeeded(watch)}")
        task.recorder.error = "no request was accepted"

    def _suspects(self, task: Task) -> Iterator[Case]:
        if self._session and self._session.given_up and not self.campaign.has_run:
            task.recorder.problem("schemathesis was not run, as the endpoint had stopped answering")
            return
        self.explore(task)
        failures = task.recorder.failures()
        known = [each.case for each in failures if each.symptom is Symptom.ACCEPTED]
        yield from (_among_its_like(each, known) for each in self.watch.suspects)

    def _is_surely_invalid(self, case: Case) -> bool:
        oracle = self.task.contract.oracle
        return not suits_another_entry(self.task, case) and oracle.confirms(case.text, case.expect)

    def _other_requests(self) -> Iterator[Call]:
        """Our own values may name nothing real; those of a request that succeeded may."""
        campaign, ours, found = self.campaign, self.request, self.watch.success
        if found and (found.path, found.query) != (ours.path, ours.query):
            kind = [pair for pair in ours.headers if pair[0] == "Content-Type"]
            rest = [pair for pair in found.headers if pair[0].lower() != "content-type"]
            yield replace(found, body=None, headers=(*rest, *kind))
        operation = self.watch.operation
        borrowed = {
            prefix.rpartition("{")[2][:-1]: value
            for watch in campaign.watches
            if watch.success and watch.operation.method != "DELETE"
            for prefix, value in watch.operation.values_in(
                watch.success.path.removeprefix(campaign.base)
            ).items()
            if operation.path.startswith(prefix)
        }
        request = filled(operation, campaign.base, {**borrowed, **campaign.given})
        if request != ours and campaign.allows(operation, request):
            yield request


def _among_its_like(suspect: Suspect, known: list[Case]) -> Case:
    """A body that is wrong where the sweep has found a fault joins that finding."""
    case = suspect.case
    if not (suspect.flaw and case.keyword):
        return case
    place = _STEP.sub("", case.pointer) + "/"
    exact = (k for k in known if (k.location, k.keyword) == (case.location, case.keyword))
    near = (k for k in known if f"{_STEP.sub('', k.pointer)}/".startswith(place))
    like = next(chain(exact, near), case)
    return replace(
        case,
        id=f"{like.invariant}:{case.id.partition(':')[2]}",
        invariant=like.invariant,
        mistake=like.mistake,
        location=like.location,
        keyword=like.keyword,
    )


def _never_succeeded(watch: Watch) -> str:
    if not watch.statuses:
        return "was not tested: schemathesis made no request for it"
    name = watch.statuses.most_common(1)[0][0]
    advice = "Give credentials with --header or --token-command."
    if not name.startswith(("HTTP 401", "HTTP 403")):
        advice = "Check --url. If it wants real values, give them with --param NAME=VALUE."
    return f"accepts none of {watch.statuses.total():,} requests: it answers {name}. {advice}"
