"""The questions that the stages put to a target, each as a call of `Replay`."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from msgspec.structs import replace

from conformance.case import Case
from conformance.choices import SeededChoices
from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate.labels import relabelled
from conformance.generate.shrink import shrink
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.diagnoses import ADDED, LOST
from conformance.invariants.terms import Terms
from conformance.schema.verdict import Expect
from conformance.triage.evidence import Evidence, Replay

# For one entry point.
MOST_EXPERIMENTS = 3_000
_SECONDS = 60.0
# Tries ever smaller forms of a case on a function that tells whether one still fails.
Smaller: TypeAlias = Callable[[Case, Callable[[Case], bool]], Case]


class SpentError(Exception):
    """The effort that may go into a search is spent."""


class Experiments:
    def __init__(
        self,
        terms: Terms,
        replay: Replay,
        smaller: Smaller | None = None,
        *,
        most: int = MOST_EXPERIMENTS,
        seconds: float | None = None,
    ) -> None:
        self._deadline = time.monotonic() + (
            _SECONDS if seconds is None else min(seconds, _SECONDS)
        )
        self._left = most
        self._answers: dict[tuple[str, Symptom], bool | None] = {}
        self.smaller = smaller or partial(shrink, terms.contract)
        self.terms = terms
        self.replay = replay

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def fails_alone(self, failure: Failure) -> bool | None:
        """Does a fresh target fail on that case? None where that is not known."""
        if failure.symptom is Symptom.HUNG:  # a session has made sure of that, and it is slow
            return None
        seen = self.replay([failure.origin], repeat=failure.repeat, fresh=True)
        return None if seen is None else its_like(failure, seen) is not None

    def fails_after(self, earlier: Sequence[Case], failure: Failure) -> bool:
        """Does a fresh target fail on that case once it has been sent these?"""
        if self.replay(earlier, fresh=True) is None:
            return False
        return its_like(failure, self.replay([failure.origin], repeat=failure.repeat)) is not None

    def accepts_invalid(self, like: Case, text: str) -> bool:
        """Is another invalid text accepted in the context of a case?"""
        seen = self.replay([relabelled(self.terms.contract, like, text)])
        return seen is not None and any(f.symptom is Symptom.ACCEPTED for f in seen.failures)

    def accepts(
        self, like: Case, document: Json, symptom: Symptom = Symptom.REFUSED
    ) -> bool | None:
        """False if it fails with that symptom. None if it may be refused, or fails otherwise."""
        text = write(document)
        if (text, symptom) not in self._answers:
            case = relabelled(self.terms.contract, like, text)
            if case.expect is Expect.ACCEPT:
                self._left -= 1
                if self._left < 0 or self.is_out_of_time:
                    raise SpentError
            self._answers[text, symptom] = self._verdict(case, symptom)
        return self._answers[text, symptom]

    def refuses(self, like: Case, document: Json, keep: Steps) -> bool | None:
        """Is the document refused once it is fitted to the rules? None if that proves nothing."""
        contract = self.terms.contract
        # A target that is sent no context may have one of its own, which the cases were fitted to.
        given = None if self.terms.can("rules") else like.context
        document, context = contract.rulebook.fit(
            document, keep=keep, choices=SeededChoices(like.id), context=given
        )
        case = relabelled(contract, replace(like, context=context), write(document))
        verdict = self._verdict(case, Symptom.REFUSED)
        return None if verdict is None else not verdict

    def _verdict(self, case: Case, symptom: Symptom) -> bool | None:
        seen = self.replay([case]) if case.expect is Expect.ACCEPT else None
        if seen is None or seen.accepted:
            return None if seen is None else True
        return False if any(each.symptom is symptom for each in seen.failures) else None


def its_like(failure: Failure, seen: Evidence | None) -> Failure | None:
    """The same failure among those of another document."""
    is_answer = failure.symptom in (Symptom.ACCEPTED, Symptom.REFUSED)
    for found in seen.failures if seen else ():
        if _outline(found) == _outline(failure) and (is_answer or _kind(found) == _kind(failure)):
            return found
    return None


def _outline(failure: Failure) -> tuple[object, ...]:
    return failure.symptom, failure.invariant, failure.tolerable


def _kind(failure: Failure) -> tuple[str, ...]:
    is_of_member = failure.diagnosis.name in (ADDED.name, LOST.name)
    member = failure.pointer.rpartition("/")[2] if is_of_member else ""
    return failure.diagnosis.name, member
