"""Crashes that are not about one request, but about what earlier ones have stored."""

from collections.abc import Callable, Sequence

from conformance.ddmin import Trial, ddmin
from conformance.document.pointer import Steps, walk
from conformance.document.values import type_of
from conformance.targets.api.driver import Driver
from conformance.targets.api.resources import Attempt
from conformance.targets.base import Crash

_STORED = "It takes both writes: the last fails on what an earlier one has stored."
_UPDATES = ("PATCH", "PUT")
_MOST_SUSPECTS = 8
_DEPTH = 4


class WriteHistory:
    """Of one body. `prepare` makes the request for a text, and `send` sends and notes it."""

    def __init__(
        self, driver: Driver, prepare: Callable[[str], Attempt], send: Callable[[Attempt], Attempt]
    ) -> None:
        self._driver = driver
        self._prepare = prepare
        self._send = send
        # For each resource, the last type that was written at each place, and the text that did.
        self._writers: dict[object, dict[Steps, tuple[str, str]]] = {}
        self._is_shown = False

    def note(self, attempt: Attempt) -> None:
        if attempt.accepted and attempt.call.method in _UPDATES and attempt.step.text:
            written = {steps: (kind, attempt.step.text) for steps, kind in _types(attempt).items()}
            self._writers.setdefault(attempt.about, {}).update(written)

    def without_it(self, crashed: Attempt) -> Attempt | None:
        """The same case with no history behind it. None if there is no way to send it so."""
        text, subject, types = crashed.step.text, crashed.subject, _types(crashed)
        writers = self._writers.get(crashed.about, {})
        known = [(steps, *writers[steps]) for steps in types if steps in writers]
        clashing = [earlier for steps, kind, earlier in known if kind != types[steps]]
        if text is None or not (known and crashed.is_valid):
            return crashed
        again = None
        if subject and subject.is_ours:
            if isinstance((again := self._played(crashed, [], text)).answer, Crash):
                return again
        elif not clashing:
            return crashed
        suspects = list(dict.fromkeys([*clashing, *(each for *_, each in known)]))[:_MOST_SUSPECTS]
        self._is_shown = self._is_shown or self._show(crashed, suspects[::-1], text)
        if not self._is_shown:
            return crashed
        assert isinstance(crashed.answer, Crash)
        crashed.endpoint.claim(crashed.answer)
        return again

    def _show(self, crashed: Attempt, suspects: list[str], text: str) -> bool:
        def trial(earlier: list[str]) -> Trial:
            answer = self._played(crashed, earlier, text, is_trial=True).answer
            return Trial.FAILS if isinstance(answer, Crash) else Trial.PASSES

        if trial(suspects) is not Trial.FAILS:
            return False
        return isinstance(self._played(crashed, ddmin(suspects, trial), text).answer, Crash)

    def _played(
        self, like: Attempt, earlier: Sequence[str], text: str, *, is_trial: bool = False
    ) -> Attempt:
        """On a new resource, where one can be made."""
        self._driver.retire_own(like.endpoint.operation)
        calls = tuple(self._send(self._prepare(each)).call for each in earlier)
        attempt = self._prepare(text)
        attempt.is_trial = is_trial
        if calls and all(each.path == attempt.call.path for each in calls):
            attempt.occasion, attempt.prelude = _STORED, calls
        return self._send(attempt)


def _types(attempt: Attempt) -> dict[Steps, str]:
    places = walk(attempt.document) if isinstance(attempt.document, dict) else ()
    return {steps: type_of(value) for steps, value in places if 0 < len(steps) <= _DEPTH}
