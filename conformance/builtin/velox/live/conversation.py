"""One connection to a server: writing a turn of probes, and waiting for what they are due."""

import time
from collections.abc import Sequence
from itertools import count, pairwise

from msgspec import Struct

from conformance.builtin.velox import wire
from conformance.builtin.velox.live import defects
from conformance.builtin.velox.live.correlator import Anomaly, Correlator, Outgoing
from conformance.builtin.velox.live.probes import Due, LiveProbe, Message, Traffic
from conformance.builtin.velox.live.scripts import call
from conformance.targets.channel import Channel, ClosedError, FramingError, Server

_FIRST_FOLLOWER = 900_000_001
_FOLLOW_EVERY = 16  # so that a server that is slow over silent messages still shows progress
_PAUSE = 0.002  # between the pieces of a frame
_LONGEST_PAUSE = 0.05


class Timeouts(Struct, frozen=True):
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
    def __init__(self, server: Server, channel: Channel, judges: wire.Judges) -> None:
        self.correlator = Correlator(judges)
        self.entries: list[Outgoing] = []  # of the last turn
        self.is_over = False
        self.was_closed = False  # by the server
        self.has_stalled = False  # a wait ran out
        self._server = server
        self._channel = channel
        self._followers = count(_FIRST_FOLLOWER)
        self._is_garbled = False

    def hold(self, turn: Sequence[LiveProbe], pace: Timeouts) -> list[Anomaly]:
        self.entries = []
        try:
            for number, probe in enumerate(turn, 1):
                is_due = number == len(turn) or number % _FOLLOW_EVERY == 0
                self._send(probe)
                if is_due and probe.traffic is not Traffic.CALLS:
                    self._follow(probe)
            patience = pace.timeout + 2 * pace.latency * (len(self.entries) - 1)
            if not self._await(patience, pace):
                self._explain_silence(turn[-1], pace)
        except (ClosedError, FramingError) as error:
            self._end(error)
        return self.correlator.take_faults()

    def linger(self, pace: Timeouts) -> list[Anomaly]:
        """Listen for what should not come. The server may take this for an idle connection."""
        try:
            if not self.is_over:
                self._listen(pace.quiet)
        except ClosedError:
            pass
        except FramingError as error:
            self._end(error)
        self.is_over = True
        return self.correlator.take_faults()

    def close(self) -> None:
        self._channel.close(patiently=not self.has_stalled)

    def _send(self, probe: LiveProbe) -> None:
        for message in probe.messages:
            self._enter(Outgoing(probe, message))
        fragmented = defects.FRAGMENTED in probe.tests
        frames = (self._channel.frame(m.payload, fragmented=fragmented) for m in probe.messages)
        data = b"".join(frames)
        for start, end in pairwise([0, *(at for at in probe.cuts if at < len(data)), len(data)]):
            if start:
                self._let_it_read()
            self._channel.write(data[start:end], ends_frame=end == len(data))

    def _follow(self, probe: LiveProbe) -> Outgoing:
        identifier = next(self._followers)
        entry = Outgoing(probe, Message(call(identifier).encode(), Due.ANSWER, identifier), True)
        self._enter(entry)
        self._channel.write(self._channel.frame(entry.message.payload))
        return entry

    def _enter(self, entry: Outgoing) -> None:
        self.entries.append(entry)
        self.correlator.add(entry)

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
        if payload is not None and not self.correlator.receive(payload):
            self._is_garbled = True
        return payload is not None and time.monotonic() < deadline

    def _await(self, patience: float, pace: Timeouts) -> bool:
        """Each answer renews the patience, and nothing else does."""
        waiting = self.correlator.waiting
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

    def _explain_silence(self, probe: LiveProbe, pace: Timeouts) -> None:
        """One more call tells a message that was dropped from a server that has stopped."""
        correlator = self.correlator
        self.is_over = self.has_stalled = True
        if self._is_garbled:
            return
        unanswered = correlator.waiting[0]
        got = f"no reply in {pace.timeout:g} s"
        if unframed := bytes(self._channel.unframed[:200]):
            correlator.has_spoken = correlator.has_spoken or wire.MARK.encode() in unframed
            start = unframed.decode(errors="backslashreplace")
            correlator.blame(defects.GARBLED, f"{got}, only a frame that never ends: {start}")
        elif correlator.bad:
            is_stuck = correlator.waiting[-1].follows
            correlator.blame(defects.STUCK if is_stuck else defects.IGNORED, got)
        elif self._answers_another(probe, pace):
            correlator.blame(defects.LOST, f"{got}, though a later call got one", unanswered)
        else:
            correlator.blame(
                defects.HUNG, f"{got}\n{self._channel.stream.stderr_tail()}", unanswered
            )

    def _answers_another(self, probe: LiveProbe, pace: Timeouts) -> bool:
        unanswered = self.correlator.waiting[0]
        follower, deadline = self._follow(probe), time.monotonic() + pace.brief
        while follower.answer is None and self._hear(deadline):
            pass
        return follower.answer is not None and unanswered.answer is None

    def _end(self, error: ClosedError | FramingError) -> None:
        correlator, stream = self.correlator, self._channel.stream
        self.is_over = True
        self.was_closed = isinstance(error, ClosedError)
        if isinstance(error, FramingError):
            correlator.has_spoken = correlator.has_spoken or wire.MARK.encode() in error.data
            correlator.blame(defects.GARBLED, str(error))
        elif not (correlator.bad or self._is_garbled):
            defect = defects.DIED if self._server.is_started_by_us else defects.CLOSED
            correlator.blame(
                defect, f"the server {stream.ending()}\n{stream.stderr_tail()}".strip()
            )
