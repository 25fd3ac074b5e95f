"""Crashes that are not about one request, but about what an earlier one has stored."""

from collections.abc import Callable

from conformance.document.pointer import Steps, walk
from conformance.document.values import type_of
from conformance.phases.operations.driver import Driver
from conformance.phases.operations.inventory import Attempt
from conformance.targets.base import Crash

_STORED = "It takes both writes: the second fails on what the first has stored."
_UPDATES = ("PATCH", "PUT")
_TRIES = 3
_DEPTH = 4


class WriteHistory:
    """Of one body. `send` takes a step's text, and the attempt that it is to follow, if any."""

    def __init__(self, driver: Driver, send: Callable[[str, Attempt | None], Attempt]) -> None:
        self._driver = driver
        self._send = send
        self._path = ""
        self._writers: dict[Steps, tuple[str, str]] = {}  # the last type at a place, and its text
        self._is_shown = False

    def note(self, attempt: Attempt) -> None:
        if attempt.call.path != self._path:
            self._path, self._writers = attempt.call.path, {}
        if attempt.accepted and attempt.call.method in _UPDATES and attempt.step.text:
            for steps, kind in _types(attempt).items():
                self._writers[steps] = kind, attempt.step.text

    def without_it(self, crashed: Attempt) -> Attempt | None:
        """The same case with no history behind it. None if there is no way to send it so."""
        text, subject, types = crashed.step.text, crashed.subject, _types(crashed)
        known = [(steps, *self._writers[steps]) for steps in types if steps in self._writers]
        clashing = [earlier for steps, kind, earlier in known if kind != types[steps]]
        if text is None or not known:
            return crashed
        again = None
        if subject and subject.is_ours:
            again = self._afresh(crashed, text)
            if isinstance(again.answer, Crash):
                return again
        elif not clashing:
            return crashed
        suspects = list(dict.fromkeys([*clashing, *(earlier for *_, earlier in known)]))
        seconds = (self._send(text, self._afresh(crashed, each)) for each in suspects[:_TRIES])
        self._is_shown = self._is_shown or any(
            each.prelude and isinstance(each.answer, Crash) for each in seconds
        )
        if not self._is_shown:
            return crashed
        assert isinstance(crashed.answer, Crash)
        self._driver.service.claim(crashed.endpoint, crashed.answer)
        return again

    def _afresh(self, like: Attempt, text: str) -> Attempt:
        if subject := self._driver.subject_for(like.endpoint.operation):
            self._driver.retire(subject)
        return self._send(text, None)


def follow(attempt: Attempt, earlier: Attempt) -> None:
    """Have a crash on `attempt` reported with the write before it."""
    if attempt.call.path == earlier.call.path:
        attempt.occasion, attempt.prelude = _STORED, (earlier.call,)


def _types(attempt: Attempt) -> dict[Steps, str]:
    places = walk(attempt.document) if isinstance(attempt.document, dict) else ()
    return {steps: type_of(value) for steps, value in places if 0 < len(steps) <= _DEPTH}
