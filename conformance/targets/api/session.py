"""One input of an operation: each case becomes a request, and its reply a verdict."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from conformance.document.pointer import Steps
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.wrapping import ECHO
from conformance.scenario import Step
from conformance.schema.verdict import Expect, Label
from conformance.targets.api.controls import Controls
from conformance.targets.api.driver import MADE_UP
from conformance.targets.api.excuses import KNOWN, UNDECLARED, Excuses
from conformance.targets.api.history import WriteHistory
from conformance.targets.api.inputs import Body, Input
from conformance.targets.api.references import PinnedError
from conformance.targets.api.resources import GONE, Attempt
from conformance.targets.api.values import leaves, member_of, value_at, with_value
from conformance.targets.base import (
    Crash,
    Identity,
    Inexpressible,
    Outcome,
    R,
    Reply,
    Unanswered,
)
from conformance.targets.http.confirm import Standing, confirmed, side_by_side
from conformance.targets.http.crew import WORKER
from conformance.targets.http.curl import curl
from conformance.targets.http.echo import echoed
from conformance.targets.http.guard import CounterError, WithheldError
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.wire import Call, Response


def _unjudged(why: str) -> Inexpressible:
    return Inexpressible(why, applies=True)


_NO_SPELLING = Inexpressible("HTTP cannot carry them to this operation")
_NOT_OURS = _unjudged("they could change what this run has not made")
_ANOTHERS_ID = _unjudged("they hold the id of something that exists")
_USES_UP = _unjudged("their ids could use up the store's counter; --allow-write permits that")
_PINNED = Inexpressible("--param gives another value")
_SPENT = _unjudged("the one resource that it had is spent")
_OPEN = Inexpressible("servers may read them in more than one way, so only a crash would count")
_NAMES_NOTHING = Inexpressible("their ids are made up, and name nothing")
_ONE_CRASH = Inexpressible("their made-up ids crash the service, which is reported once")
_STORED = Inexpressible("they crash the service on what it has stored, which is reported once")
_TAKEN = _unjudged("their values were in use already")
_UNSTATED = Inexpressible("they were refused for a reason that the schema does not state")
_FINAL = (_NAMES_NOTHING, _ONE_CRASH, _UNSTATED, _NOT_OURS, _USES_UP)
_CONDITIONAL = (304, 406, 412, 416)
_FIRST_DOUBTS, _DOUBTS_BETWEEN = 3, 10
_CRASHES_HELD = 4  # as a control may take a new resource
_KEPT = 200  # accepted documents
_LONGEST_KEPT = 600
_MOST_CALLS = 2_000


class OperationSession:
    """`send` sends an attempt and reads back what it has done. `on_crash` is told of a crash
    on a valid document that no case has asked for."""

    def __init__(
        self,
        controls: Controls,
        chosen: Input,
        send: Callable[[Attempt], object],
        on_crash: Callable[[Json, Crash], object],
    ) -> None:
        driver = controls.driver
        endpoint = driver.service.of(chosen.operation)
        self._controls = controls
        self._driver = driver
        self._client = driver.service.client
        self._send_and_read = send
        self._on_crash = on_crash
        self._endpoint = endpoint
        self._input = chosen
        self._calls: dict[int, Call] = {}  # by the hash of a case's text
        self._excuses = Excuses(chosen, self._accepts, driver.uniques(endpoint.operation))
        self._history = WriteHistory(driver, self._prepare, self._sent)
        self._doubts = 0
        self._restored: set[int] = set()  # workers whose answers since the last check are void
        self.is_in_order = False  # each case builds on the one before
        self._settled: dict[int, Inexpressible] = {}  # by the hash of a text, for triage
        self.given_up: Unanswered | Inexpressible | None = None
        marked = endpoint.operation.source.get(ECHO)
        echo_at = marked if isinstance(marked, str) else self._client.options.echo_pointer
        self._echo_at = echo_at if isinstance(chosen, Body) and chosen.is_json else None
        abilities = ["store", *["emit"] * (self._echo_at is not None)]
        self.identity = Identity("HTTP endpoint", can=frozenset(abilities))

    @property
    def is_confirmed(self) -> bool:
        return WORKER.get() not in self._endpoint.unconfirmed | self._restored

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        ask = partial(confirmed, ask=self._ask, witness=self, patience=_CRASHES_HELD)
        crew, operation = self._client.crew, self._endpoint.operation
        with suppress(StoppedError):  # which each case is then told of
            if crew.size > 1 and not self.is_in_order and self._driver.is_separable(operation):
                return side_by_side(crew, requests, ask)
        return ask(requests)

    def recheck(self) -> Standing:
        if WORKER.get() in self._restored:
            self._restored.remove(WORKER.get())
            return Standing.RESTORED
        try:
            standing, why = self._controls.recheck(self._endpoint, self._input)
        except StoppedError as stop:
            standing, self.given_up = Standing.LOST, Unanswered(str(stop))
        if standing is Standing.LOST and not self.given_up:
            self._endpoint.why_lost = why and f"{self._endpoint.operation.label}: {why}"
            self.given_up = Unanswered(self._endpoint.why_lost) if why else _SPENT
        return standing

    def _ask(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        for request in requests:
            try:
                known = self.given_up or self._settled.get(hash(request.text))
                outcome = known or self._outcome(request.text)
            except StoppedError as stop:
                outcome = self.given_up = Unanswered(str(stop))
            if isinstance(outcome, Inexpressible) and outcome in _FINAL:
                self._settled[hash(request.text)] = outcome
            is_void = isinstance(outcome, Inexpressible) and outcome not in (_OPEN, _STORED)
            is_refused = isinstance(outcome, Reply) and not outcome.accepted
            if is_void or (is_refused and self._input.label(request.text).expect is Expect.ACCEPT):
                self._input.untried.add(hash(request.text))
            yield request, outcome

    def restart(self) -> bool:
        return False

    def close(self) -> None:
        """All of an API shares one client, which stays open."""

    def curl(self, text: str) -> str | None:
        call = self._calls.get(hash(text))
        return curl(self._client, call) if call else None

    def _prepare(self, text: str, renew: Iterable[str] = ()) -> Attempt:
        step = Step(self._endpoint.operation.label, self._input.entry, text)
        attempt = self._driver.prepare(step, renew=set(renew))
        attempt.is_case = True
        return attempt

    def _send(self, text: str, renew: Iterable[str] = ()) -> Attempt:
        return self._sent(self._prepare(text, renew))

    def _sent(self, attempt: Attempt) -> Attempt:
        self._send_and_read(attempt)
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
        is_plain = attempt.is_real and attempt.is_valid and document is not self._input.control
        if isinstance(crash := attempt.answer, Crash) and is_plain:
            self._calls[hash(text)] = attempt.call
            self._endpoint.claim(crash)
            self._on_crash(document, crash)
        return attempt

    def _of_made_up_id(self, crash: Crash, document: Json) -> Outcome:
        """Any id that names nothing may crash it; or this one alone; or another parameter."""
        control = self._input.control
        has_path = not isinstance(self._input, Body) and "path" in control
        if has_path and (real := {**document, "path": control["path"]}) != control:
            again = self._experiment(real)
            if again and again.is_real and isinstance(again.answer, Crash):
                self._endpoint.claim(crash, MADE_UP)
                return _ONE_CRASH
        if any(map(self._crashes_on_any_id, self._made_up(document) or [()])):
            return _ONE_CRASH
        self._endpoint.claim(crash, MADE_UP)
        return crash

    def _crashes_on_any_id(self, steps: Steps) -> bool:
        if steps and steps not in self._endpoint.is_fatal:
            control, nodes = self._input.control, self._input.nodes_at(steps)
            uniques = self._driver.uniques(self._endpoint.operation)
            plain = uniques.unused(nodes, steps, value_at(control, steps))
            if plain is not None and (sent := self._experiment(with_value(control, steps, plain))):
                self._endpoint.is_fatal[steps] = isinstance(sent.answer, Crash)
        return self._endpoint.is_fatal.get(steps, True)

    def _is_of_a_reference(self, crashed: Attempt) -> bool:
        """Whether a near miss of an id has crashed it as any id does that names nothing."""
        fatal, control = self._endpoint.fatal_references, self._input.control
        uniques = self._driver.uniques(self._endpoint.operation)
        for name, steps in crashed.dangling.items():
            if name in fatal:
                continue
            plain = uniques.unused(self._input.nodes_at(steps), steps, value_at(control, steps))
            if plain is not None:
                self._experiment(with_value(control, steps, plain))
        return not fatal.isdisjoint(crashed.dangling)

    def _made_up(self, document: Json) -> list[Steps]:
        """The parameters that do not hold their real ids. In a body, the place is not told."""
        needs = self._driver.graph.needs[self._endpoint.operation]
        places = () if isinstance(self._input, Body) else ((n.location, n.name) for n in needs)
        return [at for at in places if value_at(document, at) != value_at(self._input.control, at)]

    def _outcome(self, text: str) -> Outcome:
        label = self._input.label(text)
        try:
            with self._client.crew.reserving(self._unique_value(label)):
                attempt = self._retried(self._send(text), text, label)
        except CounterError:
            return _USES_UP
        except UnsendableError as error:
            if isinstance(error, WithheldError):
                return _ANOTHERS_ID if error.members else _NOT_OURS
            return _PINNED if isinstance(error, PinnedError) else _NO_SPELLING
        if isinstance(attempt, Inexpressible):
            return attempt
        if attempt.accepted and attempt.is_valid and attempt.renewed & self._varied(label):
            return _ANOTHERS_ID
        is_as_labelled = bool(attempt.accepted) is (label.expect is Expect.ACCEPT)
        is_shown = not (is_as_labelled and attempt.status) or self._echo_at is not None
        if is_shown and len(self._calls) < _MOST_CALLS:
            self._calls[hash(text)] = attempt.call
        answer = attempt.answer
        if isinstance(answer, Unanswered):
            return answer
        if attempt.status in GONE and attempt.is_valid and not attempt.is_real:
            self._endpoint.is_fatal[()] = False
        if isinstance(answer, Crash):
            # `"0"` and `0` are one request. Such a crash is reported only if no other case has it.
            if not self._input.is_decisive(text, label):
                for steps in () if attempt.is_real else self._made_up(label.value):
                    self._crashes_on_any_id(steps)
                return _OPEN
            if not attempt.is_real:
                return self._of_made_up_id(answer, label.value)
            self._endpoint.claim(answer)
            return _ONE_CRASH if self._is_of_a_reference(attempt) else answer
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
            self._restored.add(WORKER.get())
            return self._send(text)
        if not isinstance(self._input, Body):
            return attempt
        own = self._varied(label)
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

    def _unique_value(self, label: Label) -> str | None:
        """As a store may read it. While one worker holds it, another would be refused for that."""
        names = self._driver.uniques(self._endpoint.operation).names
        own = (value for name, value in self._own_values(label) if name in names)
        return next((str(each).strip().casefold() for each in own), None) if names else None

    def _varied(self, label: Label) -> set[str]:
        return {name for name, _ in self._own_values(label)}

    def _own_values(self, label: Label) -> Iterator[tuple[str, Json]]:
        """Those that the control does not have, each with the name of its member."""
        for steps, value in leaves(label.value):
            if value_at(self._input.control, steps) != value:
                yield member_of(steps), value

    def _acceptance(self, attempt: Attempt, answer: Response, text: str, label: Label) -> Outcome:
        kept = self._input.accepted
        if attempt.is_valid and len(kept) < _KEPT and len(text) < _LONGEST_KEPT:
            kept.append(label.value)
        sent = (attempt.call.body or b"").decode(errors="replace")
        if self._echo_at is None:
            return Reply(True)
        if sent != text:
            return _unjudged("they went with other ids, so that their echo is not compared")
        return Reply(True, emitted=echoed(answer, self._echo_at, text, self._client.disclosure))

    def _refusal(self, attempt: Attempt, answer: Response, label: Label) -> Outcome:
        refusal = self._client.disclosure.refusal(answer)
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
        self._doubts += 1
        if self._doubts <= _FIRST_DOUBTS or self._doubts % _DOUBTS_BETWEEN == 0:
            standing = self.recheck()  # before many experiments are spent on a shut door
            if standing is not Standing.STEADY:
                if standing is Standing.RESTORED:
                    self._restored.add(WORKER.get())
                return _OPEN
        if not self._input.is_acceptable(label.value):
            return refusal  # a rule leaves it open
        if not (reason := self._excuses.known(label.value)):
            with self._client.crew.alone():  # what one worker finds out, the next goes by
                reason = self._excuses.of(label.value)
        return self._excused(reason) or refusal

    def excuses(self, text: str, blamed: str | None) -> bool:
        """Of a refusal that has been recorded, by what has been learnt since."""
        document, excuses = self._input.label(text).value, self._excuses
        if not self._input.is_acceptable(document):
            return False
        with suppress(StoppedError):
            reason = excuses.known(document) if blamed is None else excuses.of(document, blamed)
            return self._excused(reason) is not None
        return True

    def _excused(self, reason: str) -> Inexpressible | None:
        if reason in ("", KNOWN, UNDECLARED):
            return Inexpressible(reason) if reason else None
        self._endpoint.unstated.setdefault(self._input.entry, {})[reason] = None
        return _UNSTATED

    def _odd(self, answer: Response) -> Outcome:
        return _unjudged(
            f"they got {self._client.describe(answer)}, which neither accepts nor refuses; "
            "--accept-status and --refuse-status say what a status means"
        )

    def _control_is_accepted(self) -> bool:
        return self._input.control is not ABSENT and self._accepts(self._input.control)
