"""Putting a failing case to the target again: alone, and then smaller and smaller."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.choices import SeededChoices
from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.document.write import write
from conformance.engine.executor import Anchors, Executor
from conformance.engine.recorder import Recorder
from conformance.errors import NoVerdictError
from conformance.generate.cases import Generator
from conformance.generate.labels import relabelled
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.exchange import Repeat
from conformance.schema.verdict import Expect
from conformance.targets.base import Session

_FRESH_STARTS = 12  # later findings are tried again on the process as it is
_ATTEMPTS = 300  # to shrink one failure
_CRASH_COST = 40  # in attempts
_SECONDS = 30.0  # to shrink them all


class _EnoughError(Exception):
    """The effort for one failure is spent."""


class Retrial:
    def __init__(
        self,
        executor: Executor,
        generator: Generator,
        reopen: Callable[[], Session | None],
        seconds: float | None = None,
    ) -> None:
        self._executor = executor
        self._generator = generator
        self._reopen = reopen
        self._has_crashed = executor.breaker.has_crashed
        self._fresh_starts = 0
        self._seconds_left = _SECONDS if seconds is None else min(seconds, _SECONDS)

    def fails_alone(self, failure: Failure) -> bool | None:
        """Does a fresh target fail on that case? None where that is not known."""
        if failure.symptom is Symptom.HUNG:  # a session has made sure of that, and it is slow
            return None
        try:
            self._start_afresh()
        except NoVerdictError:
            return None
        recorder = self._put(failure.origin, failure)
        return None if recorder.unanswered else _like(failure, recorder) is not None

    def fails_after(self, earlier: Sequence[Case], failure: Failure) -> bool:
        """Does a fresh target fail on that case once it has been sent these?"""
        if not self._executor.session.restart():
            return False
        list(self._executor.ask(earlier, Recorder(), Anchors()))
        return _like(failure, self._put(failure.origin, failure)) is not None

    def shrunk(self, failure: Failure) -> Failure:
        """The same failure on the smallest document that bounded effort finds."""
        slow = failure.symptom is Symptom.HUNG or failure.repeat is Repeat.RESTART
        if slow or failure.symptom is Symptom.UNSTEADY:
            return failure
        best, attempts, began = failure, 0, time.monotonic()

        def still_fails(case: Case) -> bool:
            nonlocal best, attempts
            if attempts >= _ATTEMPTS or time.monotonic() - began > self._seconds_left:
                raise _EnoughError
            found = _like(failure, self._put(case, failure))
            attempts += _CRASH_COST if self._executor.breaker.has_crashed else 1
            if found and len(found.case.text) <= len(best.case.text):
                best = found
            return found is not None

        with suppress(_EnoughError):
            self._generator.shrink(_unpinned(failure), still_fails)
        self._seconds_left -= time.monotonic() - began
        return replace(best, more=failure.more)

    def accepts(self, case: Case, text: str) -> bool:
        """Is another text accepted in the context of `case`?"""
        other = replace(case, text=text, expect=Expect.EITHER, latitude=(), rule=None)
        return any(each.accepted for each in self._executor.ask([other], Recorder(), Anchors()))

    def refuses(self, like: Case, document: Json, keep: Steps) -> bool | None:
        """Is the document refused once it is fitted to the rules? None if that proves nothing."""
        terms = self._executor.terms
        # A target that is sent no context may have one of its own, which the cases were fitted to.
        given = None if terms.can("rules") else like.context
        document, context = terms.contract.rulebook.fit(
            document, keep=keep, choices=SeededChoices(like.id), context=given
        )
        case = relabelled(terms.contract, replace(like, context=context), write(document))
        if case.expect is not Expect.ACCEPT:
            return None
        exchanges = list(self._executor.ask([case], Recorder(), Anchors()))
        return next((not each.accepted for each in exchanges if each.reply), None)

    def _put(self, case: Case, failure: Failure) -> Recorder:
        old = self._executor
        executor = self._executor = Executor(old.session, old.terms, old.spare_context)
        recorder, anchors = Recorder(), Anchors(every=True)
        list(executor.ask([case], recorder, anchors))
        if failure.repeat:
            list(executor.follow_up(anchors.exchanges, recorder, [failure.repeat]))
        self._has_crashed |= executor.breaker.has_crashed
        return recorder

    def _start_afresh(self) -> None:
        executor = self._executor
        self._fresh_starts += 1
        # After a crash, the session may be near the end of its restarts.
        if self._has_crashed:
            self._has_crashed = False
            executor.session.close()
            session = self._reopen()
            if session is None:
                raise NoVerdictError("the target no longer supports the contract")
            self._executor = Executor(session, executor.terms, executor.spare_context)
        elif self._fresh_starts <= _FRESH_STARTS:
            executor.session.restart()


def _unpinned(failure: Failure) -> Case:
    """Shrinking spares the value that a case is about, which a changed output does not need."""
    case = failure.origin
    is_output = failure.symptom is Symptom.WRONG and failure.invariant is not Invariant.RULES
    return replace(case, pointer="") if is_output and case.expect is Expect.ACCEPT else case


def _like(failure: Failure, recorder: Recorder) -> Failure | None:
    for found in recorder.failures():
        if (found.symptom, found.invariant) == (failure.symptom, failure.invariant) and (
            found.cause.name == failure.cause.name
            or failure.symptom in (Symptom.ACCEPTED, Symptom.REFUSED)
        ):
            return found
    return None
