"""The questions that triage puts to a target, each as a call of `Replay`."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias

from msgspec.structs import replace

from conformance.case import Case
from conformance.choices import SeededChoices
from conformance.document.pointer import Steps, names_in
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


class Experiments:
    def __init__(
        self,
        terms: Terms,
        replay: Replay,
        smaller: Smaller | None = None,
        *,
        most: int = MOST_EXPERIMENTS,
        seconds: float | None = None,
        is_deployed: bool = False,
    ) -> None:
        self._deadline = time.monotonic() + (
            _SECONDS if seconds is None else min(seconds, _SECONDS)
        )
        self._left = most
        self._answers: dict[tuple[str, Symptom], bool | None] = {}
        self.smaller = smaller or partial(shrink, terms.contract)
        self.terms = terms
        self.replay = replay
        self.is_deployed = is_deployed  # then a crash costs no restart

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def recall(self, failures: Iterable[Failure]) -> None:
        """A service is spared the questions that it has answered."""
        self._answers |= {(f.case.text, f.symptom): False for f in failures if self.is_deployed}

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
        self, like: Case, document: Json, symptom: Symptom = Symptom.REFUSED, keep: Steps = ()
    ) -> bool | None:
        """False if it fails with that symptom. None if it proves nothing, or the effort is spent.

        A document that breaks a rule is first fitted to the rules, in all but the place `keep`.
        """
        key = write(document), symptom
        if key not in self._answers:
            case = self._valid_case(like, document, keep)
            if case is None or self._left <= 0 or self.is_out_of_time:
                return None
            self._left -= 1
            seen = self.replay([case])
            fails = seen and any(each.symptom is symptom for each in seen.failures)
            self._answers[key] = True if seen and seen.accepted else False if fails else None
        return self._answers[key]

    def _valid_case(self, like: Case, document: Json, keep: Steps) -> Case | None:
        contract = self.terms.contract
        case = relabelled(contract, like, write(document))
        if keep and case.expect is Expect.EITHER and not case.latitude:
            # A target that is sent no context may have one of its own, which cases are fitted to.
            given = None if self.terms.can("rules") else like.context
            document, context = contract.rulebook.fit(
                document, keep=keep, choices=SeededChoices(like.id), context=given
            )
            case = relabelled(contract, replace(like, context=context), write(document))
        return case if case.expect is Expect.ACCEPT else None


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
    return failure.diagnosis.name, *(names_in(failure.pointer)[-1:] if is_of_member else ())
