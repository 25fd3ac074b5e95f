"""`fuzz`: the audition of an endpoint, joined by schemathesis."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain

from msgspec.structs import asdict, replace

from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.engine.http.endpoint import EndpointAudition
from conformance.errors import NoVerdictError
from conformance.invariants.check import Symptom
from conformance.live.engine import Campaign
from conformance.live.watch import Suspect, Watch
from conformance.openapi.parameters import filled
from conformance.reports.shell import program
from conformance.results import Checked, Progress, Result, Status, Subject
from conformance.targets.base import Session
from conformance.targets.http.target import HttpTarget
from conformance.targets.http.wire import Call
from conformance.triage.present import Reproducer

ORIGIN = "schemathesis"  # in the ids of the cases and findings that come from it

_PARAM_ADVICE = "\n--param NAME=VALUE gives a parameter a real value"
_STEP = re.compile(r"@[^/]*|(?<=/)\d+(?=[/@]|$)")


class FuzzReproducer(Reproducer, frozen=True):
    words: tuple[str, ...] = ()  # that name the contract or the API, and the URL
    together: tuple[str, ...] = ()  # that pick all the operations of the run
    alone: tuple[str, ...] = ()  # that pick this one

    def start(self, case_id: str | None) -> list[str]:
        return [program(), "fuzz", *self.words, *(self.alone if case_id else self.together)]

    def command(self, case_id: str | None) -> str:
        """schemathesis cannot make one case alone: each depends on the answers before it."""
        return super().command(None if f":{ORIGIN}:" in (case_id or "") else case_id)


class FuzzTarget(HttpTarget):
    """One operation. `campaign` may have others."""

    def __init__(
        self, request: Call, watch: Watch, campaign: Campaign, reproducer: FuzzReproducer
    ) -> None:
        super().__init__(campaign.client, request)
        self.watch = watch
        self.campaign = campaign
        self.reproducer = reproducer
        self.echo_at = watch.echo_at
        self.observe = watch.see
        self.hearing: Callable[..., FuzzAudition] = FuzzAudition

    @property
    def has_been_heard(self) -> bool:
        return self.hearing is OperationAudition and bool(self.watch.statuses)


class FuzzAudition(EndpointAudition):
    """schemathesis comes last, and its doubtful bodies are put again as cases of ours."""

    _target: FuzzTarget

    def hold(self) -> Checked:
        self._reproducer = self._target.reproducer
        return self._with_ledger(self._audition())

    def _audition(self) -> Checked:
        return super().hold()

    def _phases(self) -> Iterator[tuple[str, Iterable[Case]]]:
        yield from super()._phases()
        if self._session.given_up and not self._target.campaign.has_run:
            self.problems.append("schemathesis was not run, as the endpoint had stopped answering")
            return
        self._explore()
        known = [each.case for each in self._tally.failures() if each.symptom is Symptom.ACCEPTED]
        yield ORIGIN, (_among_its_like(each, known) for each in self._target.watch.suspects)

    def _explore(self) -> None:
        contract, name = self._contract, self._target.name
        if self._settings.selects(f"any:{ORIGIN}:random:0"):
            self._target.campaign.run(
                lambda count: self._progress(
                    Progress(name, contract.name, contract.entry, ORIGIN, count)
                )
            )

    def _unconfirmed(self, checked: Checked) -> Iterator[Suspect]:
        """Wrong answers that did not come again: a parameter may matter, or the service be gone."""
        failed = {result.invariant for result in checked.results if result.findings}
        for suspect in self._target.watch.suspects:
            if suspect.flaw is None:
                continue
            if suspect.flaw.invariant is Invariant.ROBUSTNESS:
                if Invariant.ROBUSTNESS not in failed:
                    yield suspect
            elif failed <= {Invariant.ROBUSTNESS} and self._is_surely_invalid(suspect.case):
                yield suspect

    def _is_surely_invalid(self, case: Case) -> bool:
        return not self._suits_another_entry(case) and self._contract.oracle.confirms(
            case.text, case.expect
        )

    def _with_ledger(self, checked: Checked) -> Checked:
        watch, target = self._target.watch, self._target.name
        ledger = watch.ledger
        for suspect in self._unconfirmed(checked):
            assert suspect.flaw
            ledger.add(suspect.flaw, suspect.call)
        blank = Result(
            target=target,
            contract=self._contract.name,
            entry=self._contract.entry,
            invariant=Invariant.ROBUSTNESS,
            status=Status.NOT_CHECKED,
            cases=0,
        )
        results = ledger.merged(checked.results, blank, ORIGIN, self._reproducer.command)
        self.problems += list(ledger.silences)[:5]
        if ledger.silences or any(each.status is Status.ERROR for each in checked.results):
            results = tuple(map(_left_open, results))
        elif self.interrupted:
            results = tuple(map(_cut_short, results))
        notes = [*checked.subject.notes, *ledger.notes]
        if watch.statuses:
            answers = ", ".join(f"{n:,} {name}" for name, n in watch.statuses.most_common(6))
            notes.append(f"schemathesis sent {watch.statuses.total():,} requests: {answers}")
        self.selected += watch.statuses.total()
        return Checked(replace(checked.subject, notes=tuple(notes)), results)


class OperationAudition(FuzzAudition):
    """Of a whole API. schemathesis comes first, as it may find or create what a path must name."""

    def _audition(self) -> Checked:
        target, watch = self._target, self._target.watch
        try:
            self._explore()
        except KeyboardInterrupt:
            self.interrupted = True
        if not any(each.success for each in target.campaign.watches):
            watch.ledger.forget_flaws()  # it may not be this API at all
            watch.suspects.clear()
        if self.interrupted:
            return self._unswept(Status.NOT_CHECKED, "the run was cut short")
        if watch.body:
            return super()._audition()
        if watch.success:
            return self._unswept(Status.NOT_CHECKED, "")
        if not (watch.statuses or target.campaign.has_run):
            return self._unswept(Status.NOT_CHECKED, "--only selects none of its cases")
        if not (watch.ledger.silences and not watch.statuses):
            self.problems.append(f"{watch.operation.label} {_never_succeeded(watch)}")
        return self._unswept(Status.ERROR, "no request was accepted")

    def _open(self, sessions: ExitStack) -> Session:
        target, others = self._target, self._other_requests()
        while True:
            try:
                if not target.campaign.allows(target.watch.operation, target.request):
                    raise NoVerdictError(f"{target.request.path} leads to another operation")
                return super()._open(sessions)
            except NoVerdictError as error:
                request = None if target.client.pace.stopped else next(others, None)
                if request is None:
                    wants = target.watch.operation.parameters and not target.watch.is_deaf
                    raise NoVerdictError(f"{error}{_PARAM_ADVICE if wants else ''}") from None
            target.request = request
            self._reproducer = _WholeRun(**asdict(target.reproducer))

    def _other_requests(self) -> Iterator[Call]:
        """Our own values may name nothing real; those of a request that succeeded may."""
        target, campaign = self._target, self._target.campaign
        ours, found = target.request, target.watch.success
        if found and (found.path, found.query) != (ours.path, ours.query):
            kind = [pair for pair in ours.headers if pair[0] == "Content-Type"]
            rest = [pair for pair in found.headers if pair[0].lower() != "content-type"]
            yield replace(found, body=None, headers=(*rest, *kind))
        operation = target.watch.operation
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

    def _unswept(self, status: Status, reason: str) -> Checked:
        return without_sweep(self._contract, self._target.name, status, reason)


class _WholeRun(FuzzReproducer, frozen=True):
    def command(self, case_id: str | None) -> str:
        return super().command(None)


def without_sweep(contract: Contract, target: str, status: Status, reason: str) -> Checked:
    rows = (Invariant.VALIDATION, Invariant.ROBUSTNESS, Invariant.TRANSPORT)
    results = (Result(target, contract.name, "#", row, status, 0, reason=reason) for row in rows)
    return Checked(Subject(target, contract.name, "#"), tuple(results))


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


def _cut_short(result: Result) -> Result:
    if result.status is not Status.PASS:
        return result
    return replace(result, status=Status.PARTIAL, reason="the run was cut short")


def _left_open(result: Result) -> Result:
    if result.status not in (Status.PASS, Status.PARTIAL):
        return result
    return replace(result, status=Status.ERROR, reason="the operation has no verdict")


def _never_succeeded(watch: Watch) -> str:
    if not watch.statuses:
        return "was not tested: schemathesis made no request for it"
    name = watch.statuses.most_common(1)[0][0]
    advice = "Give credentials with --header or --token-command."
    if not name.startswith(("HTTP 401", "HTTP 403")):
        advice = "Check --url. If it wants real values, give them with --param NAME=VALUE."
    return f"accepts none of {watch.statuses.total():,} requests: it answers {name}. {advice}"
