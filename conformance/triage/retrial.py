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
from conformance.engine.examiner import Anchors, Examiner
from conformance.engine.tally import Tally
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
        self, examiner: Examiner, generator: Generator, reopen: Callable[[], Session | None]
    ) -> None:
        self._examiner = examiner
        self._generator = generator
        self._reopen = reopen
        self._has_crashed = examiner.caution.has_crashed
        self._fresh_starts = 0
        self._seconds = 0.0

    def fails_alone(self, failure: Failure) -> bool | None:
        """Does a fresh target fail on that case? None where that is not known."""
        if failure.symptom is Symptom.HUNG:  # a session has made sure of that, and it is slow
            return None
        try:
            self._start_afresh()
        except NoVerdictError:
            return None
        tally = self._put(failure.origin, failure)
        return None if tally.unanswered else _like(failure, tally) is not None

    def fails_after(self, earlier: Sequence[Case], failure: Failure) -> bool:
        """Does a fresh target fail on that case once it has been sent these?"""
        if not self._examiner.session.restart():
            return False
        list(self._examiner.ask(earlier, Tally(), Anchors()))
        return _like(failure, self._put(failure.origin, failure)) is not None

    def shrunk(self, failure: Failure) -> Failure:
        """The same failure on the smallest document that bounded effort finds."""
        slow = failure.symptom is Symptom.HUNG or failure.repeat is Repeat.RESTART
        if slow or failure.symptom is Symptom.UNSTEADY:
            return failure
        best, attempts, began = failure, 0, time.monotonic()

        def still_fails(case: Case) -> bool:
            nonlocal best, attempts
            if attempts >= _ATTEMPTS or self._seconds + time.monotonic() - began > _SECONDS:
                raise _EnoughError
            found = _like(failure, self._put(case, failure))
            attempts += _CRASH_COST if self._examiner.caution.has_crashed else 1
            if found and len(found.case.text) <= len(best.case.text):
                best = found
            return found is not None

        with suppress(_EnoughError):
            self._generator.shrink(_unpinned(failure), still_fails)
        self._seconds += time.monotonic() - began
        return replace(best, more=failure.more)

    def accepts(self, case: Case, text: str) -> bool:
        """Is another text accepted in the context of `case`?"""
        other = replace(case, text=text, expect=Expect.EITHER, latitude=(), rule=None)
        return any(each.accepted for each in self._examiner.ask([other], Tally(), Anchors()))

    def refuses(self, like: Case, document: Json, keep: Steps) -> bool | None:
        """Is the document refused once it is fitted to the rules? None if that proves nothing."""
        terms = self._examiner.terms
        # A target that is sent no context may have one of its own, which the cases were fitted to.
        given = None if terms.can("rules") else like.context
        document, context = terms.contract.rulebook.fit(
            document, keep=keep, choices=SeededChoices(like.id), context=given
        )
        case = relabelled(terms.contract, replace(like, context=context), write(document))
        if case.expect is not Expect.ACCEPT:
            return None
        exchanges = list(self._examiner.ask([case], Tally(), Anchors()))
        return next((not each.accepted for each in exchanges if each.reply), None)

    def _put(self, case: Case, failure: Failure) -> Tally:
        old = self._examiner
        examiner = self._examiner = Examiner(old.session, old.terms, old.spare_context)
        tally, anchors = Tally(), Anchors(every=True)
        list(examiner.ask([case], tally, anchors))
        if failure.repeat:
            list(examiner.follow_up(anchors, tally, [failure.repeat]))
        self._has_crashed |= examiner.caution.has_crashed
        return tally

    def _start_afresh(self) -> None:
        examiner = self._examiner
        self._fresh_starts += 1
        # After a crash, the session may be near the end of its restarts.
        if self._has_crashed:
            self._has_crashed = False
            examiner.session.close()
            session = self._reopen()
            if session is None:
                raise NoVerdictError("the target no longer supports the contract")
            self._examiner = Examiner(session, examiner.terms, examiner.spare_context)
        elif self._fresh_starts <= _FRESH_STARTS:
            examiner.session.restart()


def _unpinned(failure: Failure) -> Case:
    """Shrinking spares the value that a case is about, which a changed output does not need."""
    case = failure.origin
    is_output = failure.symptom is Symptom.WRONG and failure.invariant is not Invariant.RULES
    return replace(case, pointer="") if is_output and case.expect is Expect.ACCEPT else case


def _like(failure: Failure, tally: Tally) -> Failure | None:
    for found in tally.failures():
        if (found.symptom, found.invariant) == (failure.symptom, failure.invariant) and (
            found.cause.name == failure.cause.name
            or failure.symptom in (Symptom.ACCEPTED, Symptom.REFUSED)
        ):
            return found
    return None
