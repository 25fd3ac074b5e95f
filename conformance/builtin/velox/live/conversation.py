"""One connection to a server: writing a turn of probes, and waiting for what they are due."""

import time
from collections.abc import Sequence
from itertools import count, pairwise

from msgspec import Struct

from conformance.builtin.velox import wire
from conformance.builtin.velox.live import causes
from conformance.builtin.velox.live.ledger import Entry, Fault, Ledger
from conformance.builtin.velox.live.probes import Due, Message, Phase, Probe
from conformance.builtin.velox.live.scripts import call
from conformance.targets.channel import Channel, ClosedError, FramingError, Server

_FIRST_FOLLOWER = 900_000_001
_FOLLOW_EVERY = 16  # so that a server that is slow over silent messages still shows progress
_PAUSE = 0.002  # between the pieces of a frame
_LONGEST_PAUSE = 0.05


class Pace(Struct, frozen=True):
    timeout: float  # for one reply
    latency: float = 0.0  # of a plain call

    @property
    def brief(self) -> float:
        """For a reply on which no new finding depends."""
        return min(self.timeout, 0.5 + 10 * self.latency)

    @property
    def quiet(self) -> float:
        """For a reply that should not come."""
        return min(self.timeout, 1 + 2 * self.latency)


class Conversation:
    def __init__(self, server: Server, channel: Channel, dialect: wire.Dialect) -> None:
        self.ledger = Ledger(dialect)
        self.entries: list[Entry] = []  # of the last turn
        self.is_over = False
        self.was_closed = False  # by the server
        self.has_stalled = False  # a wait ran out
        self._server = server
        self._channel = channel
        self._followers = count(_FIRST_FOLLOWER)
        self._is_garbled = False

    def hold(self, turn: Sequence[Probe], pace: Pace) -> list[Fault]:
        self.entries = []
        try:
            for number, probe in enumerate(turn, 1):
                is_due = number == len(turn) or number % _FOLLOW_EVERY == 0
                self._send(probe)
                if is_due and probe.phase is not Phase.CALLS:
                    self._follow(probe)
            patience = pace.timeout + 2 * pace.latency * (len(self.entries) - 1)
            if not self._await(patience, pace):
                self._explain_silence(turn[-1], pace)
        except (ClosedError, FramingError) as error:
            self._end(error)
        return self.ledger.take_faults()

    def linger(self, pace: Pace) -> list[Fault]:
        """Listen for what should not come. The server may take this for an idle connection."""
        try:
            if not self.is_over:
                self._listen(pace.quiet)
        except ClosedError:
            pass
        except FramingError as error:
            self._end(error)
        self.is_over = True
        return self.ledger.take_faults()

    def close(self) -> None:
        self._channel.close(patiently=not self.has_stalled)

    def _send(self, probe: Probe) -> None:
        for message in probe.messages:
            self._enter(Entry(probe, message))
        fragmented = causes.FRAGMENTED in probe.tests
        frames = (self._channel.frame(m.payload, fragmented=fragmented) for m in probe.messages)
        data = b"".join(frames)
        for start, end in pairwise([0, *(at for at in probe.cuts if at < len(data)), len(data)]):
            if start:
                self._let_it_read()
            self._channel.write(data[start:end], ends_frame=end == len(data))

    def _follow(self, probe: Probe) -> Entry:
        identifier = next(self._followers)
        entry = Entry(probe, Message(call(identifier).encode(), Due.ANSWER, identifier), True)
        self._enter(entry)
        self._channel.write(self._channel.frame(entry.message.payload))
        return entry

    def _enter(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.ledger.add(entry)

    def _let_it_read(self) -> None:
        deadline = time.monotonic() + _LONGEST_PAUSE
        self._listen(_PAUSE)
        while self._channel.stream.unread_input() and time.monotonic() < deadline:
            self._listen(_PAUSE)

    def _listen(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._hear(deadline):
            pass

    def _hear(self, deadline: float) -> bool:
        """Take one message, if it comes in time."""
        payload = self._channel.receive(deadline)
        if payload is not None and not self.ledger.receive(payload):
            self._is_garbled = True
        return payload is not None and time.monotonic() < deadline

    def _await(self, patience: float, pace: Pace) -> bool:
        """Each answer renews the patience, and nothing else does."""
        waiting = self.ledger.waiting
        deadline = time.monotonic() + patience
        while before := len(waiting):
            if self._is_garbled:  # that may have been the answer
                deadline = min(deadline, time.monotonic() + pace.brief)
            in_time = self._hear(deadline)
            if len(waiting) < before:
                deadline = time.monotonic() + patience
            elif not in_time:
                return False
        self.is_over = self._is_garbled
        return True

    def _explain_silence(self, probe: Probe, pace: Pace) -> None:
        """One more call tells a message that was dropped from a server that has stopped."""
        ledger = self.ledger
        self.is_over = self.has_stalled = True
        if self._is_garbled:
            return
        unanswered = ledger.waiting[0]
        got = f"no reply in {pace.timeout:g} s"
        if unframed := bytes(self._channel.unframed[:200]):
            ledger.has_spoken = ledger.has_spoken or wire.MARK.encode() in unframed
            start = unframed.decode(errors="backslashreplace")
            ledger.blame(causes.GARBLED, f"{got}, only a frame that never ends: {start}")
        elif ledger.bad:
            is_stuck = ledger.waiting[-1].follows
            ledger.blame(causes.STUCK if is_stuck else causes.IGNORED, got)
        elif self._answers_another(probe, pace):
            ledger.blame(causes.LOST, f"{got}, though a later call got one", unanswered)
        else:
            ledger.blame(causes.HUNG, f"{got}\n{self._channel.stream.stderr_tail()}", unanswered)

    def _answers_another(self, probe: Probe, pace: Pace) -> bool:
        unanswered = self.ledger.waiting[0]
        follower, deadline = self._follow(probe), time.monotonic() + pace.brief
        while follower.answer is None and self._hear(deadline):
            pass
        return follower.answer is not None and unanswered.answer is None

    def _end(self, error: ClosedError | FramingError) -> None:
        ledger, stream = self.ledger, self._channel.stream
        self.is_over = True
        self.was_closed = isinstance(error, ClosedError)
        if not self.was_closed:
            ledger.has_spoken = ledger.has_spoken or wire.MARK in str(error)
            ledger.blame(causes.GARBLED, str(error))
        elif not (ledger.bad or self._is_garbled):
            cause = causes.DIED if self._server.is_started_by_us else causes.CLOSED
            ledger.blame(cause, f"the server {stream.ending()}\n{stream.stderr_tail()}".strip())
