"""Opening connections to a server. Each starts with a plain call, to see that it is served."""

import time

from msgspec.structs import replace

from conformance.builtin.velox import wire
from conformance.builtin.velox.live import defects
from conformance.builtin.velox.live.conversation import Conversation, Timeouts
from conformance.builtin.velox.live.correlator import Anomaly
from conformance.builtin.velox.live.probes import Composer, LiveProbe
from conformance.builtin.velox.live.scripts import bad_controls, call, control
from conformance.errors import NoVerdictError
from conformance.targets.channel import Server, UnreachableError
from conformance.targets.options import TargetOptions

_GRACE = 3.0  # seconds in which a server may turn us away: it may serve one client at a time
_QUICK = 0.02
_TIMED_CALLS = (800_000_001, 800_000_002, 800_000_003)


class DownError(Exception):
    """The server does not serve a new connection."""

    def __init__(self, reason: str, faults: list[Anomaly] | None = None) -> None:
        super().__init__(reason)
        self.faults = faults or []  # of a server that did speak


class Caller:
    def __init__(
        self, server: Server, judges: wire.Judges, composer: Composer, options: TargetOptions
    ) -> None:
        self.pace = Timeouts(options.timeout)
        self._server = server
        self._judges = judges
        self._composer = composer
        self.control = control(composer)
        self._opening = Timeouts(
            options.start_timeout if server.is_started_by_us else options.timeout
        )
        self._talk: Conversation | None = None

    @property
    def is_slow(self) -> bool:
        return self.pace.latency > _QUICK

    def introduce(self) -> tuple[list[Anomaly], bool]:
        """What is wrong with a plain call, and whether more can be asked.

        Raises `NoVerdictError` if the server is not there, or does not speak JSON-RPC.
        """
        try:
            talk, faults = self.open()
        except DownError as down:
            if self._talk and (self._talk.correlator.has_spoken or self._refuses_bad_input()):
                return list(map(_of_a_speaker, down.faults)), False
            framing = f"\n{self._server.framing}" if down.faults else ""
            state = "gave no JSON-RPC reply" if down.faults else "cannot be reached"
            raise NoVerdictError(f"{self._server.name} {state}: {down}{framing}") from None
        self._time(talk)
        return faults, True

    def open(self) -> tuple[Conversation, list[Anomaly]]:
        """A new connection in place of the last, and the faults of its first reply."""
        deadline = time.monotonic() + min(self._opening.timeout, _GRACE)
        pause = 0.01
        while True:
            try:
                talk, faults = self._begin([self.control], self._opening)
                if talk.entries[0].answer:
                    return talk, faults
                down = DownError(faults[-1].got if faults else "its reply is too large", faults)
                if self._server.is_started_by_us or not talk.was_closed:
                    raise down
            except UnreachableError as error:
                down = DownError(str(error))
            if time.monotonic() > deadline:
                raise down
            time.sleep(pause)
            pause = min(2 * pause, 0.25)

    def close(self) -> None:
        talk, self._talk = self._talk, None
        if talk:
            talk.close()

    def _begin(self, turn: list[LiveProbe], pace: Timeouts) -> tuple[Conversation, list[Anomaly]]:
        self.close()
        channel = self._server.connect(pace.timeout)
        self._talk = Conversation(self._server, channel, self._judges)
        return self._talk, self._talk.hold(turn, pace)

    def _refuses_bad_input(self) -> bool:
        try:
            talk, _ = self._begin(
                bad_controls(self._composer), Timeouts(min(self.pace.timeout, _GRACE))
            )
        except UnreachableError:
            return False
        return talk.correlator.has_spoken

    def _time(self, talk: Conversation) -> None:
        times: list[float] = []
        for identifier in _TIMED_CALLS:
            if talk.is_over or (times and times[-1] <= _QUICK):
                break
            start = time.monotonic()
            probe = replace(self.control, messages=(self._composer.message(call(identifier)),))
            talk.hold([probe], self.pace)
            if not talk.is_over:
                times.append(time.monotonic() - start)
        self.pace = replace(self.pace, latency=min(times, default=0.0))


def _of_a_speaker(fault: Anomaly) -> Anomaly:
    """A server that says other things has not hung on the first call: it ignores it."""
    return replace(fault, defect=defects.LOST) if fault.defect is defects.HUNG else fault
