"""Putting probes to one server, and pinning each fault on the probe that shows it alone."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from msgspec.structs import replace

from conformance.builtin.velox import wire
from conformance.builtin.velox.live import causes
from conformance.builtin.velox.live.caller import Caller, DownError
from conformance.builtin.velox.live.causes import Cause
from conformance.builtin.velox.live.conversation import Conversation, Pace
from conformance.builtin.velox.live.ledger import Fault
from conformance.builtin.velox.live.probes import Phase, Probe
from conformance.builtin.velox.live.record import Record
from conformance.builtin.velox.wire import Answer
from conformance.document.values import identity
from conformance.targets.channel import Server

_BATCH = 2_000  # probes that share one wait for silence
_WINDOW = 16  # calls in flight to a slow server
_LONG = 1_024  # bytes, past which any message also tests how lengths are handled
_MOST_DISRUPTIONS = 10  # in one phase
_DOWN = "the server had stopped serving"


class Examination:
    def __init__(
        self, server: Server, caller: Caller, progress: Callable[[int], None], *, compared: bool
    ) -> None:
        self.server = server
        self.record = Record()
        self.is_up = True
        self._caller = caller
        self._progress = progress
        self._compared = compared
        self._talk: Conversation | None = None
        self._last: Sequence[Probe] = ()  # the turn to blame if the server is found dead
        self._broken: dict[Cause, str] = {}  # ways of sending that would fail again, and why
        self._has_waited = False  # a whole timeout has run out, so the server has failed
        self._has_lingered = False
        self._disruptions = 0  # in this phase

    def run(self, probes: Iterable[Probe]) -> None:
        """Raises `NoVerdictError` if the server is not there."""
        try:
            self._introduce()
            remaining = filter(self._can_be_carried, probes)
            while batch := list(islice(remaining, _BATCH)):
                for phase in Phase:
                    self._run_phase(deque(probe for probe in batch if probe.phase is phase))
                if self.is_up:
                    with self._watching_for_death():
                        self._finish_batch()
        finally:
            self._caller.close()

    def answer_alone(self, probe: Probe) -> Answer | None:
        try:
            talk = self._reopen()
            return None if talk.hold([probe], self._caller.pace) else talk.entries[0].answer
        except DownError:
            return None
        finally:
            self._caller.close()

    def _introduce(self) -> None:
        faults, self.is_up = self._caller.introduce()
        for fault in faults:
            self.record.add(fault, [fault.probe])
            if fault.cause is causes.WRONG_ID:
                self._broken[causes.TOGETHER] = fault.cause.message
        self._last = [self._caller.control]

    def _can_be_carried(self, probe: Probe) -> bool:
        if causes.FRAGMENTED in probe.tests and not self.server.has_fragments:
            return False
        if self.server.carries_newlines or all(b"\n" not in m.payload for m in probe.messages):
            return True
        self.record.left_out[f"{self.server.transport} cannot carry a raw newline"] += 1
        return False

    def _run_phase(self, queue: deque[Probe]) -> None:
        self._disruptions = 0
        while queue and self.is_up and self._disruptions < _MOST_DISRUPTIONS:
            if turn := self._next_turn(queue):
                with self._watching_for_death():
                    self._take_turn(turn, queue)
                self._progress(self.record.cases)
        if queue:
            reason = "too many like them went wrong" if self.is_up else _DOWN
            self.record.unjudged[reason] += len(queue)

    def _next_turn(self, queue: deque[Probe]) -> list[Probe]:
        """One probe at a time pins a fault best. Silence is awaited once, for all."""
        phase = queue[0].phase
        pipelines = self._caller.is_slow and causes.TOGETHER not in self._broken
        size = {Phase.CALLS: _WINDOW if pipelines else 1, Phase.NOTIFICATIONS: _BATCH}.get(phase, 1)
        turn: list[Probe] = []
        ids: set[Hashable] = set()
        while queue and len(turn) < size:
            probe = queue[0]
            own = {identity(message.id) for message in probe.messages if message.id is not None}
            # Until messages are known to be read when they come together, none are sent so.
            is_apart = phase is Phase.CALLS and probe.script and not probe.cuts
            if turn and (own & ids or is_apart):
                break
            queue.popleft()
            is_long = any(len(message.payload) > _LONG for message in probe.messages)
            ways = (*probe.tests, *[causes.LENGTH] * is_long)
            if why := next((self._broken[way] for way in ways if way in self._broken), None):
                self.record.unjudged[f"they would fail because {why}"] += 1
                continue
            turn.append(probe)
            ids |= own
            if is_apart:
                break
        return turn

    def _take_turn(self, turn: list[Probe], queue: deque[Probe]) -> None:
        talk = self._talk
        if not talk or talk.is_over or any(map(talk.ledger.has_used, turn)):
            talk = self._reopen()
        pace, is_hurried = self._caller.pace, self._has_waited
        self._last = turn
        faults = talk.hold(turn, replace(pace, timeout=pace.brief) if is_hurried else pace)
        if turn[0].phase is Phase.NOTIFICATIONS:
            faults += self._linger(talk)
        again = list(self._unsettled(talk, turn, faults))
        queue.extendleft(reversed(again))
        self._count(talk, [probe for probe in turn if probe not in again])
        self._disruptions += any(fault.cause in causes.DISRUPTIONS for fault in faults)
        self._has_waited = is_hurried or talk.has_stalled
        self._settle(faults, turn, is_doubtful=is_hurried and talk.has_stalled)

    def _unsettled(
        self, talk: Conversation, turn: list[Probe], faults: list[Fault]
    ) -> Iterator[Probe]:
        """The probes that a connection took with it, through no fault of their own."""
        if turn[0].phase is Phase.BAD_INPUT:
            is_first = talk.ledger.bad[0].probe is turn[0]
            if talk.was_closed and not (is_first or faults or talk.entries[0].answer):
                yield turn[0]
        elif faults and talk.ledger.waiting:
            blamed = {fault.probe.id for fault in faults}
            waiting = {entry.probe.id for entry in talk.ledger.waiting}
            is_silent = turn[0].phase is Phase.NOTIFICATIONS
            yield from (p for p in turn if p.id not in blamed and (is_silent or p.id in waiting))

    def _count(self, talk: Conversation, probes: list[Probe]) -> None:
        record = self.record
        record.cases += len(probes)
        for entry in talk.entries:
            answer, method = entry.answer, entry.message.safe_method
            if entry.is_too_large:
                record.unjudged["a reply is past --max-depth or --max-number-digits"] += 1
            if answer is None or entry.follows:
                continue
            record.replies += 1
            if method and entry.message.is_valid and answer.code == wire.METHOD_NOT_FOUND:
                record.missing_methods[method] = None
            if self._compared and len(entry.probe.messages) == 1:
                record.answers[entry.probe.id] = entry.probe, answer

    def _settle(self, faults: list[Fault], turn: Sequence[Probe], *, is_doubtful: bool) -> None:
        """A fault with a new cause is tried again alone, so that its command will fail too.

        It is doubtful if it rests on a wait that was cut short.
        """
        for fault in faults:
            explained = self._explained(fault)
            if self.record.knows(explained.cause):
                self.record.add(explained, ())
            elif alone := self._isolated(fault, turn, is_doubtful):
                for each in alone:
                    self._report(each, [each.probe])
            elif not (is_doubtful and fault.cause in causes.SILENCES):
                self._report(fault, ())

    def _isolated(self, fault: Fault, turn: Sequence[Probe], is_doubtful: bool) -> list[Fault]:
        pace = self._caller.pace
        if fault.cause in causes.SILENCES and not is_doubtful:
            pace = replace(pace, timeout=pace.brief)  # the whole timeout has been given already
        if found := self._retry([fault.probe], pace):
            return found
        # The suspect may be wrong: nothing says which notification was answered, for one.
        suspects = [probe for probe in turn if probe is not fault.probe]
        while len(suspects) > 1:
            half = suspects[: len(suspects) // 2]
            suspects = half if self._retry(half, pace) else suspects[len(half) :]
        return self._retry(suspects, pace) if suspects else []

    def _retry(self, turn: list[Probe], pace: Pace) -> list[Fault]:
        talk = self._reopen()
        self._last = turn
        faults = talk.hold(turn, pace) or talk.linger(pace)
        talk.is_over = True
        return [fault for fault in faults if not self._is_background(fault)]

    def _is_background(self, fault: Fault) -> bool:
        """Does the plainest call fail in this way too?"""
        group = self.record.groups.get(fault.cause.message)
        return group is not None and group.fault.probe.id == self._caller.control.id

    def _report(self, fault: Fault, shown_by: Sequence[Probe]) -> None:
        explained = self._explained(fault)
        self.record.add(explained, shown_by)
        if explained.cause is not fault.cause and fault.probe.script:
            self._broken[explained.cause] = explained.cause.message

    def _explained(self, fault: Fault) -> Fault:
        """A symptom that plain calls do not show is put down to the way of sending."""
        probe = fault.probe
        # A native server that exits has lost its place in the stream.
        is_symptom = fault.cause in causes.SYMPTOMS or fault.cause is causes.DIED
        if is_symptom and probe.tests and probe.phase is Phase.CALLS:
            return fault if self.record.knows(fault.cause) else replace(fault, cause=probe.tests[0])
        return fault

    def _linger(self, talk: Conversation) -> list[Fault]:
        self._has_lingered = True
        return talk.linger(self._caller.pace)

    def _finish_batch(self) -> None:
        if self._talk and not self._has_lingered:
            self._settle(self._linger(self._talk), self._last, is_doubtful=False)
        self._reopen()

    def _reopen(self) -> Conversation:
        self._talk, faults = self._caller.open()
        for fault in faults:
            self.record.add(fault, ())
        return self._talk

    @contextmanager
    def _watching_for_death(self) -> Iterator[None]:
        try:
            yield
        except DownError as down:
            self.is_up = False
            waiting = [entry.probe for entry in self._talk.ledger.waiting] if self._talk else []
            probe = next((each for each in waiting if each in self._last), self._last[0])
            got = f"no new connection after this message: {down}"
            shown_by = self._last if len(self._last) <= _WINDOW else ()
            self.record.add(Fault(causes.DIED, probe, probe.messages[0], got), shown_by)
