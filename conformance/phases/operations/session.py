"""One input of an operation: each case becomes a request, and its reply a verdict."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.values import Json
from conformance.document.write import write
from conformance.engine.task import Task
from conformance.generate import mistakes
from conformance.invariants.diagnoses import ABSENT
from conformance.invariants.exchange import Exchange
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.wrapping import ECHO
from conformance.phases.http.outside import EXPERIMENT
from conformance.phases.operations.driver import MADE_UP, Driver
from conformance.phases.operations.history import WriteHistory, follow
from conformance.phases.operations.inputs import Body, Input
from conformance.phases.operations.inventory import GONE, Attempt, WithheldError
from conformance.phases.operations.readback import ReadBack
from conformance.phases.operations.refusals import KNOWN, UNDECLARED, Refusals
from conformance.phases.operations.values import leaves, member_of, value_at
from conformance.scenario import Step
from conformance.schema.verdict import Expect, Label
from conformance.targets.base import (
    Crash,
    Identity,
    Inexpressible,
    Outcome,
    R,
    Reply,
    Unanswered,
)
from conformance.targets.http.curl import curl
from conformance.targets.http.echo import echoed
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.wire import Call, Response

_NO_SPELLING = Inexpressible("HTTP cannot carry them to this operation")
_NOT_OURS = Inexpressible(
    "they could change what this run has not made, or --param gives the value"
)
_OPEN = Inexpressible("servers may read them in more than one way, so only a crash would count")
_NAMES_NOTHING = Inexpressible("their ids are made up, and name nothing")
_ONE_CRASH = Inexpressible("their made-up ids crash the service, which is reported once")
_STORED = Inexpressible("they crash the service on what it has stored, which is reported once")
_TAKEN = Inexpressible("their values were in use already")
_CONDITIONAL = (304, 406, 412, 416)
_KEPT = 200  # accepted documents
_LONGEST_KEPT = 600
_MOST_CALLS = 2_000


class OperationSession:
    def __init__(self, driver: Driver, read_back: ReadBack, task: Task, chosen: Input) -> None:
        endpoint = driver.service.of(chosen.operation)
        self._task = task
        self._recorder = task.recorder
        self._driver = driver
        self._service = driver.service
        self._client = driver.service.client
        self._read_back = read_back
        self._endpoint = endpoint
        self._input = chosen
        self._calls: dict[int, Call] = {}  # by the hash of a case's text
        self._refusals = Refusals(chosen, self._accepts, driver.uniques(endpoint.operation))
        self._history = WriteHistory(driver, lambda text, after: self._send(text, after=after))
        self._doubts = 0
        self._has_missed = False  # a made-up id has been answered with no crash
        self._given_up: Unanswered | Inexpressible | None = None
        marked = endpoint.operation.source.get(ECHO)
        echo_at = marked if isinstance(marked, str) else self._client.options.echo_pointer
        self._echo_at = echo_at if isinstance(chosen, Body) and chosen.is_json else None
        abilities = ["store", *["emit"] * (self._echo_at is not None)]
        self.identity = Identity("HTTP endpoint", can=frozenset(abilities))

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        for request in requests:
            try:
                yield request, self._given_up or self._outcome(request.text)
            except StoppedError as stop:
                self._given_up = Unanswered(str(stop))
                yield request, self._given_up

    def restart(self) -> bool:
        return False

    def close(self) -> None:
        """All of an API shares one client, which stays open."""

    def curl(self, text: str) -> str | None:
        call = self._calls.get(hash(text))
        return curl(self._client, call) if call else None

    def _step(self, text: str) -> Step:
        return Step(self._endpoint.operation.label, self._input.entry, text)

    def _send(self, text: str, renew: Iterable[str] = (), after: Attempt | None = None) -> Attempt:
        attempt = self._driver.prepare(self._step(text), renew=set(renew))
        if after:
            follow(attempt, after)
        self._read_back.note(self._read_back.send(attempt))
        if isinstance(self._input, Body):
            self._history.note(attempt)
        self._driver.discard_if_spare(attempt.made)
        return attempt

    def _accepts(self, document: Json) -> bool:
        attempt = self._experiment(document)
        return bool(attempt and attempt.accepted)

    def _experiment(self, document: Json) -> Attempt | None:
        """A request that no case has asked for. If it crashes, it is triaged as a case is."""
        try:
            attempt = self._send(text := write(document))
        except UnsendableError:
            return None
        task, crash = self._task, attempt.answer
        is_plain = attempt.is_real and attempt.is_valid and document is not self._input.control
        if isinstance(crash, Crash) and is_plain and task.terms:
            name = f"{EXPERIMENT}:random:{len(self._calls)}"
            case = replace(task.generator.case(name, document, mistakes.RANDOM), text=text)
            self._calls[hash(text)] = attempt.call
            self._service.claim(self._endpoint, crash)
            self._recorder.judge(Exchange(task.terms, case, crash))
        return attempt

    def _of_made_up_id(self, crash: Crash, document: Json) -> Outcome:
        """Any id that names nothing may crash it; or this one alone; or another parameter."""
        control = self._input.control
        has_path = not isinstance(self._input, Body) and "path" in control
        if has_path and (real := {**document, "path": control["path"]}) != control:
            again = self._experiment(real)
            if again and again.is_real and isinstance(again.answer, Crash):
                self._service.claim(self._endpoint, crash, MADE_UP)
                return _ONE_CRASH
        if self._has_missed:
            self._service.claim(self._endpoint, crash, MADE_UP)
        return crash if self._has_missed else _ONE_CRASH

    def _outcome(self, text: str) -> Outcome:
        label = self._input.label(text)
        try:
            attempt = self._retried(self._send(text), text, label)
        except UnsendableError as error:
            return _NOT_OURS if isinstance(error, WithheldError) else _NO_SPELLING
        if isinstance(attempt, Inexpressible):
            return attempt
        is_as_labelled = bool(attempt.accepted) is (label.expect is Expect.ACCEPT)
        is_shown = not (is_as_labelled and attempt.status) or self._echo_at is not None
        if is_shown and len(self._calls) < _MOST_CALLS:
            self._calls[hash(text)] = attempt.call
        answer = attempt.answer
        if isinstance(answer, Unanswered):
            return answer
        self._has_missed |= attempt.status in GONE and attempt.is_valid and not attempt.is_real
        if isinstance(answer, Crash) or answer.status == 401:
            if not self._control_passes(every=5):
                return self._given_up or _OPEN
            # `"0"` and `0` are one request. Such a crash is reported only if no other case has it.
            if isinstance(answer, Crash) and not self._input.is_decisive(text, label):
                return _OPEN
            if isinstance(answer, Crash) and not attempt.is_real:
                return self._of_made_up_id(answer, label.value)
            if isinstance(answer, Crash):
                self._service.claim(self._endpoint, answer)
                return answer
        if not (attempt.is_valid or is_as_labelled or self._input.is_decisive(text, label)):
            return _OPEN
        if label.expect is Expect.ACCEPT and not attempt.is_valid:
            return _OPEN
        if attempt.accepted:
            return self._acceptance(attempt, answer, text, label)
        return self._refusal(attempt, answer, label)

    def _retried(self, attempt: Attempt, text: str, label: Label) -> Attempt | Inexpressible:
        """Again on another resource if its own is to blame, or with new values for taken ones."""
        if isinstance(attempt.answer, Crash):
            return self._history.without_it(attempt) or _STORED
        uniques = self._driver.uniques(self._endpoint.operation)
        if attempt.is_repeat and uniques.names:  # it may not have been read at all
            return self._send(text, uniques.names)
        if attempt.accepted or not attempt.status:
            return attempt
        subject = attempt.subject
        is_gone = attempt.status in GONE and attempt.is_real and attempt.is_valid
        if is_gone and subject and subject.is_ours and not self._control_is_accepted():
            self._driver.retire(subject)
            return self._send(text)
        if not isinstance(self._input, Body):
            return attempt
        control = self._input.control
        own = {member_of(at) for at, value in leaves(label.value) if value_at(control, at) != value}
        if attempt.status == 409:
            suspects = [uniques.names, *({name} for name in sorted(own - uniques.names)[:4])]
        else:
            suspects = [own & uniques.names] if attempt.is_valid else []
        for names in filter(None, suspects):
            if (again := self._send(text, names | uniques.names)).status != attempt.status:
                uniques.names |= names
                # Its own value has not been tried, if that is what the case is about.
                return _TAKEN if again.accepted and attempt.is_valid and own & names else again
        return attempt

    def _acceptance(self, attempt: Attempt, answer: Response, text: str, label: Label) -> Outcome:
        kept = self._input.accepted
        if attempt.is_valid and len(kept) < _KEPT and len(text) < _LONGEST_KEPT:
            kept.append(label.value)
        sent = (attempt.call.body or b"").decode(errors="replace")
        if self._echo_at is None:
            return Reply(True)
        if sent != text:
            return Inexpressible("they went with other ids, so that their echo is not compared")
        return Reply(
            True, emitted=echoed(answer, self._echo_at, text, self._client.credentials.secrets)
        )

    def _refusal(self, attempt: Attempt, answer: Response, label: Label) -> Outcome:
        refusal = Reply(False, f"HTTP {answer.status} {self._client.excerpt(answer)}".strip())
        is_client_error = attempt.accepted is False or answer.status // 100 == 4
        if label.expect is not Expect.ACCEPT:
            is_about_it = attempt.accepted is False or answer.status not in (401, 403, 409, 412)
            is_lookup = not attempt.is_real and answer.status != 401
            return refusal if is_client_error and (is_about_it or is_lookup) else self._odd(answer)
        if not attempt.is_real and answer.status < 500:
            return _NAMES_NOTHING
        if answer.status in _CONDITIONAL and not isinstance(self._input, Body):
            return Inexpressible("their headers set a condition that was not met")
        if attempt.accepted is None:
            return self._odd(answer)
        if not self._control_passes(every=10):
            return self._given_up or _OPEN
        if not self._input.is_acceptable(label.value):
            return refusal  # a rule leaves it open
        if not (reason := self._refusals.unstated_reason(label.value)):
            return refusal
        if reason in (KNOWN, UNDECLARED):
            return Inexpressible(reason)
        self._endpoint.unstated.setdefault(self._input.entry, {})[reason] = None
        return Inexpressible("they were refused for a reason that the schema does not state")

    def _odd(self, answer: Response) -> Outcome:
        self._recorder.gap(
            f"some cases got {self._client.describe(answer)}, which neither accepts nor refuses; "
            "--accept-status and --refuse-status say what a status means",
            Invariant.VALIDATION,
        )
        return Inexpressible(f"they got {answer.name}")

    def _control_is_accepted(self) -> bool:
        return self._input.control is not ABSENT and self._accepts(self._input.control)

    def _control_passes(self, every: int) -> bool:
        """Now and then. If it no longer does, even on a new resource, no more cases are sent."""
        self._doubts += 1
        if (self._doubts > 3 and self._doubts % every) or self._control_is_accepted():
            return True
        if subject := self._driver.subject_for(self._endpoint.operation):
            self._driver.retire(subject)
        attempt = self._send(write(self._input.control))
        if attempt.accepted:
            return False
        name = attempt.answer.name if isinstance(attempt.answer, Response) else "with an error"
        reason = f"it now answers {name} to a request that it had accepted"
        if isinstance(attempt.answer, Unanswered) or attempt.status == 401:
            self._given_up = Unanswered(f"{self._endpoint.operation.label}: {reason}")
        else:
            self._recorder.gap(f"{reason}, so later cases were not sent")
            self._given_up = Inexpressible("its control was no longer accepted")
        return False
