"""All that is learnt about one operation from the requests that go to it."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Case, Invariant, Mistake
from conformance.choices import SeededChoices
from conformance.contracts.contract import Contract
from conformance.document.values import Json
from conformance.document.write import write
from conformance.engine.recorder import Recorder
from conformance.generate import mistakes
from conformance.generate.labels import ruling
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.operations import Operation
from conformance.openapi.wrapping import ECHO
from conformance.phases.http.bodies import BodyJudge
from conformance.phases.http.failures import crashed, shown_by
from conformance.phases.http.responses import ResponseJudge, is_ambient
from conformance.schema.verdict import Expect
from conformance.targets.base import Crash, Unanswered
from conformance.targets.http.client import Client
from conformance.targets.http.options import Meanings
from conformance.targets.http.wire import Call, Response

ORIGIN = "schemathesis"  # in the ids of the cases and findings that come from it
NO_VERDICT = "the operation has no verdict"
_SUSPECTS = 40  # of each kind of wrong answer
_ECHOES = 150
_DEAF_AFTER = 10
_INVALID = Mistake(
    "invalid-body", "an invalid body", "Apply the whole schema, with no coercion between types."
)


class Suspect(Struct, frozen=True):
    """A body of schemathesis's that is to be put again, among our own cases."""

    case: Case
    call: Call
    flaw: Failure | None  # what its first answer shows, should there be no second


class Watch:
    def __init__(
        self,
        client: Client,
        operation: Operation,
        body: Contract | None,
        context: Json = None,
        *,
        refit: bool = False,
        described: bool = True,
    ) -> None:
        """`refit`: bodies take real values. `described`: the description is the service's own."""
        self.operation = operation
        self.body = body
        self.described = described
        self.recorder = Recorder()  # its task takes it over
        self.statuses: Counter[str] = Counter()  # of schemathesis's requests
        self.success: Call | None = None  # whose parameters are valid, and were found
        self.suspects: list[Suspect] = []
        self.meanings = Meanings(client.options)
        marked = operation.source.get(ECHO)
        self.echo_at = marked if isinstance(marked, str) else client.options.echo_pointer
        self._client = client
        self._context = context
        self._refit = refit
        self._bodies = BodyJudge(body, "the body") if body else None
        self._responses = ResponseJudge(operation, client.credentials.secrets.masked)
        self._suspected: Counter[str] = Counter()
        self._heard = 0

    @property
    def is_deaf(self) -> bool:
        """Has it turned every request away unread? More would tell nothing."""
        return not self._heard and self.statuses.total() >= _DEAF_AFTER

    def add(self, failure: Failure, call: Call) -> None:
        self.recorder.add(shown_by(failure, self._client, call, ORIGIN))

    def fitted(self, body: bytes) -> bytes:
        """A body of schemathesis's, made to keep the rules and to hold the real values."""
        if not (self.body and (self._refit or self.body.rulebook)):
            return body
        text = body.decode(errors="replace")
        label = self.body.oracle.label(text)
        value, expect = label.value, label.expect
        # Fitting may mend a near miss, which is worth it only to get past a lack of real values.
        if not isinstance(value, dict | list) or (expect is Expect.REJECT and not self._refit):
            return body
        document, _ = self.body.rulebook.fit(
            value, choices=SeededChoices(text), context=self._context
        )
        return write(document).encode()

    def see(self, call: Call, response: Response) -> None:
        """Any response, to our cases or to schemathesis's."""
        if not self.described:
            return
        for flaw in self._responses.flaws(response):
            self.add(flaw, call)
        judge = self._responses.body_judge(response)
        by_role = judge.invariants - {Invariant.VALIDATION} if judge else ()  # its request counts
        self.recorder.cases.update([Invariant.TRANSPORT, *by_role])
        for why in self._responses.unreadable:
            self.recorder.gap(why, Invariant.VALIDATION)
        undocumented = self.operation.documented(response.status) is None
        if undocumented and is_ambient(response.status) and response.status < 500:
            self.recorder.note(f"{response.name} is not among the documented responses")

    def learn(
        self, call: Call, outcome: Response | Crash | Unanswered, *, plain: bool, is_json: bool
    ) -> None:
        """A request of schemathesis's. `plain`: nothing in it but the body is meant to be wrong."""
        if isinstance(outcome, Unanswered):
            self.recorder.problem(outcome.reason, NO_VERDICT)
            return
        accepted, crash = None, outcome if isinstance(outcome, Crash) else None
        if isinstance(outcome, Response):
            accepted = self._count(call, outcome, plain)
            if accepted is None and outcome.status >= 500:
                crash = Crash(outcome.name, self._client.excerpt(outcome))
        else:
            self.statuses[outcome.summary] += 1
        self.recorder.cases[Invariant.ROBUSTNESS] += 1
        case = self._case(call.body) if is_json and call.body is not None else None
        flaw = crashed(crash.summary, crash.detail) if crash else None
        if case and plain:
            self._judge_body(case, call, accepted, flaw)
        elif flaw:
            self.add(flaw, call)

    def refused_valid(self, call: Call, *, is_json: bool) -> None:
        """A valid parameter may still name nothing real, so that this is no accusation."""
        if is_json and call.body is not None and self.body:
            case = self._case(call.body)
            if not (self.operation.parameters and case and case.expect is Expect.ACCEPT):
                return
        gap = "some valid requests were refused; if they want real values, give those with --param"
        self.recorder.gap(gap, Invariant.VALIDATION)

    def _count(self, call: Call, response: Response, plain: bool) -> bool | None:
        accepted, status = self.meanings.verdict(response.status), response.status
        self.statuses[self._client.describe(response)[:100]] += 1
        self._heard += accepted is not None or not (300 <= status < 400 or status in (401, 405))
        if accepted is not None:
            self.recorder.cases[Invariant.VALIDATION] += 1
        elif status == 401 and self.success:
            self.recorder.problem(f"requests began to get {response.name}", NO_VERDICT)
        if accepted and plain:
            self.success = self.success or call
        self.see(call, response)
        return accepted

    def _judge_body(
        self, case: Case, call: Call, accepted: bool | None, flaw: Failure | None
    ) -> None:
        kind = flaw.cause.name if flaw else f"{case.expect} {accepted}"
        if accepted and case.expect is Expect.REJECT:
            message, code = "an invalid body is accepted", "invalid-document-accepted"
            diagnosis = Diagnosis(_INVALID.name, message, _INVALID.hint, code=code)
            flaw = observed(case.invariant, diagnosis, "refused", "accepted", pointer=case.pointer)
        if case.expect is Expect.ACCEPT and accepted:
            room = 0 if self.echo_at is None else _ECHOES
        else:
            room = _SUSPECTS if flaw or (case.expect is Expect.ACCEPT and accepted is False) else 0
        self._suspected[kind] += 1
        if self._suspected[kind] <= room:
            self.suspects.append(Suspect(case, call, flaw))

    def _case(self, body: bytes) -> Case | None:
        """Labelled by our oracle, whatever schemathesis meant it to be."""
        contract = self.body
        try:
            text = body.decode()
        except UnicodeDecodeError:
            return None
        if contract is None or self._bodies is None:
            return None
        label = contract.oracle.label(text)
        expect, latitude, rule = ruling(contract, label, self._context)
        case = Case(
            id="",
            text=text,
            expect=expect,
            invariant=Invariant.VALIDATION,
            mistake=mistakes.RANDOM,
            entry=contract.entry,
            context=self._context,
            rule=rule,
            latitude=latitude,
        )
        if expect is Expect.REJECT:
            case = replace(case, mistake=_INVALID)
            for found in contract.oracle.violations(label.value)[:1]:
                case = replace(
                    case,
                    invariant=self._bodies.owner(found),
                    pointer=found.pointer,
                    place=found.pointer,
                    keyword=found.keyword,
                    location=found.location,
                )
        return replace(case, id=f"{case.invariant}:schemathesis:random:{len(self.suspects)}")
