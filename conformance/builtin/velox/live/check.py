"""Putting probes to one server, and pinning each fault on the probe that shows it alone."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from msgspec.structs import replace

from conformance.builtin.velox import wire
from conformance.builtin.velox.live import defects
from conformance.builtin.velox.live.caller import Caller, DownError
from conformance.builtin.velox.live.conversation import Conversation, Timeouts
from conformance.builtin.velox.live.correlator import Anomaly, Outgoing
from conformance.builtin.velox.live.defects import Defect
from conformance.builtin.velox.live.probes import LiveProbe, Traffic
from conformance.builtin.velox.wire import Answer
from conformance.case import Case, Invariant, Mistake
from conformance.ddmin import Trial, ddmin
from conformance.document.values import identity
from conformance.document.write import excerpt
from conformance.engine.task import Task
from conformance.invariants.check import Unjudged, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.scenario import Scenario
from conformance.targets.base import Identity, Reply
from conformance.targets.channel import Server

_BATCH = 2_000  # probes that share one wait for silence
_WINDOW = 16  # calls in flight to a slow server
_LONG = 1_024  # bytes, past which any message also tests how lengths are handled
_MOST_DISRUPTIONS = 10  # in one traffic
_DOWN = "the server had stopped serving"
_NEEDS_HISTORY = "This was not seen alone: it may depend on the other messages, or on chance."
_RELATED = 3
_MESSAGE = Mistake("live-message", "a message to a live server", "")


class ServerCheck:
    def __init__(self, task: Task, server: Server, caller: Caller, *, compared: bool) -> None:
        self.task = task
        self.server = server
        self.is_up = True
        self.answers: dict[str, tuple[LiveProbe, Answer]] = {}  # only to compare
        self.firsts: dict[str, Anomaly] = {}  # by the name of their defect
        self._recorder = task.recorder
        self._reported: set[tuple[str, str]] = set()
        self._caller = caller
        self._compared = compared
        self._talk: Conversation | None = None
        self._last: Sequence[LiveProbe] = ()  # the turn to blame if the server is found dead
        self._broken: dict[Defect, str] = {}  # ways of sending that would fail again, and why
        self._has_waited = False  # a whole timeout has run out, so the server has failed
        self._has_lingered = False
        self._disruptions = 0  # in this traffic

    def run(self, probes: Iterable[LiveProbe]) -> None:
        """Raises `NoVerdictError` if the server is not there."""
        try:
            self._introduce()
            remaining = filter(self._can_be_carried, probes)
            while not self.task.was_cut_short and (batch := list(islice(remaining, _BATCH))):
                for traffic in Traffic:
                    self._send_all(deque(probe for probe in batch if probe.traffic is traffic))
                if self.is_up:
                    with self._watching_for_death():
                        self._finish_batch()
        finally:
            self._caller.close()

    def answer_alone(self, probe: LiveProbe) -> Answer | None:
        try:
            talk = self._reopen()
            return None if talk.hold([probe], self._caller.pace) else talk.entries[0].answer
        except DownError:
            return None
        finally:
            self._caller.close()

    def knows(self, defect: Defect) -> bool:
        return defect.name in self.firsts

    def add(
        self, fault: Anomaly, shown_by: Sequence[LiveProbe], other_target: str | None = None
    ) -> None:
        """Record a failure. `shown_by` are the probes that it takes; none for the whole run."""
        defect, probe = fault.defect, fault.probe
        self.answers.pop(probe.id, None)
        self.firsts.setdefault(defect.name, fault)
        if (defect.name, probe.id) in self._reported:
            return
        self._reported.add((defect.name, probe.id))
        hints = [defect.hint]
        hints += [self.server.framing] if defect is defects.GARBLED else []
        hints += [] if shown_by else [_NEEDS_HISTORY]
        others = [message.text for message in probe.messages if message is not fault.message]
        only = tuple(each.id for each in shown_by)
        failure = observed(
            defect.invariant,
            Diagnosis(defect.name, defect.message, " ".join(hints), code=defect.code),
            defect.expected,
            fault.got.strip(),
            case_id=probe.id,
            text=fault.message.text,
            pointer=probe.pointer,
            place=probe.place,
            source=defect.source,
            scenario=Scenario(
                related=tuple(others[:_RELATED]), only=only, other_target=other_target
            ),
        )
        self._recorder.add(failure)

    def _introduce(self) -> None:
        faults, self.is_up = self._caller.introduce()
        identity = Identity(f"a server on {self.server.transport}")
        self.task.terms = Terms(self.task.contract, identity, gives_verdicts=False)
        for fault in faults:
            self.add(fault, [fault.probe])
            if fault.defect is defects.WRONG_ID:
                self._broken[defects.TOGETHER] = fault.defect.message
        self._last = [self._caller.control]

    def _can_be_carried(self, probe: LiveProbe) -> bool:
        if defects.FRAGMENTED in probe.tests and not self.server.has_fragments:
            return False
        if self.server.carries_newlines or all(b"\n" not in m.payload for m in probe.messages):
            return True
        self._recorder.left_out[f"{self.server.transport} cannot carry a raw newline"] += 1
        return False

    def _send_all(self, queue: deque[LiveProbe]) -> None:
        self._disruptions = 0
        while queue and self.is_up and self._disruptions < _MOST_DISRUPTIONS:
            if self.task.is_out_of_time:
                self.task.was_cut_short = True
                return
            if turn := self._next_turn(queue):
                with self._watching_for_death():
                    self._take_turn(turn, queue)
                self.task.progress(self._recorder.cases[Invariant.TRANSPORT])
        if queue:
            reason = "too many like them went wrong" if self.is_up else _DOWN
            self._leave_unjudged(reason, len(queue))

    def _next_turn(self, queue: deque[LiveProbe]) -> list[LiveProbe]:
        """One probe at a time pins a fault best. Silence is awaited once, for all."""
        traffic = queue[0].traffic
        pipelines = self._caller.is_slow and defects.TOGETHER not in self._broken
        size = {Traffic.CALLS: _WINDOW if pipelines else 1, Traffic.NOTIFICATIONS: _BATCH}.get(
            traffic, 1
        )
        turn: list[LiveProbe] = []
        ids: set[Hashable] = set()
        while queue and len(turn) < size:
            probe = queue[0]
            own = {identity(message.id) for message in probe.messages if message.id is not None}
            # Until messages are known to be read when they come together, none are sent so.
            is_apart = traffic is Traffic.CALLS and probe.script and not probe.cuts
            if turn and (own & ids or is_apart):
                break
            queue.popleft()
            is_long = any(len(message.payload) > _LONG for message in probe.messages)
            ways = (*probe.tests, *[defects.LENGTH] * is_long)
            if why := next((self._broken[way] for way in ways if way in self._broken), None):
                self._leave_unjudged(f"they would fail because {why}")
                continue
            turn.append(probe)
            ids |= own
            if is_apart:
                break
        return turn

    def _take_turn(self, turn: list[LiveProbe], queue: deque[LiveProbe]) -> None:
        talk = self._talk
        if not talk or talk.is_over or any(map(talk.correlator.has_used, turn)):
            talk = self._reopen()
        pace, is_hurried = self._caller.pace, self._has_waited
        self._last = turn
        faults = talk.hold(turn, replace(pace, timeout=pace.brief) if is_hurried else pace)
        if turn[0].traffic is Traffic.NOTIFICATIONS:
            faults += self._linger(talk)
        again = list(self._unsettled(talk, turn, faults))
        queue.extendleft(reversed(again))
        self._count(talk, [probe for probe in turn if probe not in again])
        self._disruptions += any(fault.defect in defects.DISRUPTIONS for fault in faults)
        self._has_waited = is_hurried or talk.has_stalled
        self._settle(faults, turn, is_doubtful=is_hurried and talk.has_stalled)

    def _unsettled(
        self, talk: Conversation, turn: list[LiveProbe], faults: list[Anomaly]
    ) -> Iterator[LiveProbe]:
        """The probes that a connection took with it, through no fault of their own."""
        if turn[0].traffic is Traffic.BAD_INPUT:
            is_first = talk.correlator.bad[0].probe is turn[0]
            if talk.was_closed and not (is_first or faults or talk.entries[0].answer):
                yield turn[0]
        elif faults and talk.correlator.waiting:
            blamed = {fault.probe.id for fault in faults}
            waiting = {entry.probe.id for entry in talk.correlator.waiting}
            is_silent = turn[0].traffic is Traffic.NOTIFICATIONS
            yield from (p for p in turn if p.id not in blamed and (is_silent or p.id in waiting))

    def _count(self, talk: Conversation, probes: list[LiveProbe]) -> None:
        recorder = self._recorder
        recorder.cases[Invariant.TRANSPORT] += len(probes)
        answered = {entry.probe.id for entry in talk.entries if entry.answer and not entry.follows}
        recorder.cases[Invariant.ROBUSTNESS] += sum(each.id not in answered for each in probes)
        for entry in talk.entries:
            answer, method = entry.answer, entry.message.safe_method
            if entry.is_too_large:
                self._leave_unjudged("a reply is past --max-depth or --max-number-digits")
            if answer is None or entry.follows:
                continue
            recorder.cases[Invariant.RULES] += 1
            recorder.judge(self._exchange(entry, answer))
            if method and entry.message.is_valid and answer.code == wire.METHOD_NOT_FOUND:
                recorder.problem(f"{self.server.name} does not know the --safe-method {method}")
            if self._compared and len(entry.probe.messages) == 1:
                self.answers[entry.probe.id] = entry.probe, answer

    def _exchange(self, entry: Outgoing, answer: Answer) -> Exchange:
        """As the invariants see it. An unknown method is no refusal of the message itself."""
        assert self.task.terms
        probe, message = entry.probe, entry.message
        invariant, place = Invariant.TRANSPORT, (probe.pointer, probe.place)
        case = Case(probe.id, message.text, message.expect, invariant, _MESSAGE, *place)
        accepted = not answer.is_error or answer.code == wire.METHOD_NOT_FOUND
        reason = "" if accepted else excerpt(wire.error_of(entry.reply), 500)
        reply = Reply(accepted, reason, fields={"response": entry.reply})
        return Exchange(self.task.terms, case, reply)

    def _leave_unjudged(self, reason: str, count: int = 1) -> None:
        for invariant in (Invariant.ROBUSTNESS, Invariant.TRANSPORT):
            self._recorder.unjudged[Unjudged(invariant, reason)] += count

    def _settle(
        self, faults: list[Anomaly], turn: Sequence[LiveProbe], *, is_doubtful: bool
    ) -> None:
        """A fault with a new defect is tried again alone, so that its command will fail too.

        It is doubtful if it rests on a wait that was cut short.
        """
        for fault in faults:
            explained = self._explained(fault)
            if self.knows(explained.defect):
                self.add(explained, ())
            elif alone := self._isolated(fault, turn, is_doubtful):
                for each in alone:
                    self._report(each, [each.probe])
            elif not (is_doubtful and fault.defect in defects.SILENCES):
                self._report(fault, ())

    def _isolated(
        self, fault: Anomaly, turn: Sequence[LiveProbe], is_doubtful: bool
    ) -> list[Anomaly]:
        pace = self._caller.pace
        if fault.defect in defects.SILENCES and not is_doubtful:
            pace = replace(pace, timeout=pace.brief)  # the whole timeout has been given already
        if found := self._retry([fault.probe], pace):
            return found
        # The suspect may be wrong: nothing says which notification was answered, for one.
        suspects = [probe for probe in turn if probe is not fault.probe]
        if not (suspects and self._retry(suspects, pace)):
            return []
        needed = ddmin(
            suspects, lambda few: Trial.FAILS if self._retry(few, pace) else Trial.PASSES
        )
        return self._retry(needed, pace) if len(needed) == 1 else []

    def _retry(self, turn: list[LiveProbe], pace: Timeouts) -> list[Anomaly]:
        talk = self._reopen()
        self._last = turn
        faults = talk.hold(turn, pace) or talk.linger(pace)
        talk.is_over = True
        return [fault for fault in faults if not self._is_background(fault)]

    def _is_background(self, fault: Anomaly) -> bool:
        """Does the plainest call fail in this way too?"""
        first = self.firsts.get(fault.defect.name)
        return first is not None and first.probe.id == self._caller.control.id

    def _report(self, fault: Anomaly, shown_by: Sequence[LiveProbe]) -> None:
        explained = self._explained(fault)
        self.add(explained, shown_by)
        if explained.defect is not fault.defect and fault.probe.script:
            self._broken[explained.defect] = explained.defect.message

    def _explained(self, fault: Anomaly) -> Anomaly:
        """A symptom that plain calls do not show is put down to the way of sending."""
        probe = fault.probe
        # A native server that exits has lost its place in the stream.
        is_symptom = fault.defect in defects.SYMPTOMS or fault.defect is defects.DIED
        if is_symptom and probe.tests and probe.traffic is Traffic.CALLS:
            return fault if self.knows(fault.defect) else replace(fault, defect=probe.tests[0])
        return fault

    def _linger(self, talk: Conversation) -> list[Anomaly]:
        self._has_lingered = True
        return talk.linger(self._caller.pace)

    def _finish_batch(self) -> None:
        if self._talk and not self._has_lingered:
            self._settle(self._linger(self._talk), self._last, is_doubtful=False)
        self._reopen()

    def _reopen(self) -> Conversation:
        self._talk, faults = self._caller.open()
        for fault in faults:
            self.add(fault, ())
        return self._talk

    @contextmanager
    def _watching_for_death(self) -> Iterator[None]:
        try:
            yield
        except DownError as down:
            self.is_up = False
            waiting = [entry.probe for entry in self._talk.correlator.waiting] if self._talk else []
            probe = next((each for each in waiting if each in self._last), self._last[0])
            got = f"no new connection after this message: {down}"
            shown_by = self._last if len(self._last) <= _WINDOW else ()
            self.add(Anomaly(defects.DIED, probe, probe.messages[0], got), shown_by)
