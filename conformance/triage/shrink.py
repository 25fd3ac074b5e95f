"""The one document that shows a group, confirmed and made small."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.ddmin import SpentError, Trial, ddmin
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.exchange import Repeat
from conformance.schema.verdict import Expect
from conformance.triage.experiments import Experiments, its_like
from conformance.triage.group import Group

_CONFIRMATIONS = 8  # the second validator is slow
_ATTEMPTS = 300  # to shrink one failure
_CRASH_COST = 40  # in attempts
_RETRIES = 3
_LONGEST_HISTORY = 4
RESTARTS = 40  # to find it
BREAKDOWNS = (Symptom.CRASHED, Symptom.HUNG)


class Counterexample(Struct, frozen=True):
    failure: Failure
    # Does it fail as the first document that a target sees? None where that was not tried.
    alone: bool | None = None
    earlier: list[Case] = []  # if not, the few documents after which it does


class Reducer:
    def __init__(self, experiments: Experiments) -> None:
        self._experiments = experiments

    def example(self, group: Group, failure: Failure) -> Counterexample:
        """`failure` is a confirmed one of the group."""
        alone = self._experiments.fails_alone(failure)
        if alone:
            small = self.shrunk(failure, group)
            # A change of output may come of what a cache has kept from the attempts.
            is_doubtful = failure.symptom is Symptom.WRONG and small.case.text != failure.case.text
            if not (is_doubtful and self._experiments.fails_alone(small) is False):
                failure = confirmed([small], self._experiments.terms.contract) or failure
        elif alone is False:
            # The target keeps something. A large document may hold all that it takes, and since
            # each attempt would need a fresh start, it is not shrunk.
            others = sorted(group.failures, key=lambda each: -len(each.case.text))[:_RETRIES]
            for other in filter(self._experiments.fails_alone, others):
                if confirmed([other], self._experiments.terms.contract):
                    return Counterexample(other, alone=True)
        return Counterexample(failure, alone)

    def shrunk(self, failure: Failure, group: Group | None = None) -> Failure:
        """The same failure on the smallest document that bounded effort finds."""
        slow = failure.symptom is Symptom.HUNG or failure.repeat is Repeat.RESTART
        if slow or failure.symptom is Symptom.UNSTEADY:
            return failure
        best, attempts = failure, 0

        def still_fails(case: Case) -> bool:
            nonlocal best, attempts
            if attempts >= _ATTEMPTS or self._experiments.is_out_of_time:
                raise SpentError
            if group and not group.keeps_its_cause(case):
                return False
            seen = self._experiments.replay([case], repeat=failure.repeat)
            is_costly = seen is None or any(each.symptom in BREAKDOWNS for each in seen.failures)
            attempts += _CRASH_COST if is_costly else 1
            found = its_like(failure, seen)
            if found and len(found.case.text) <= len(best.case.text):
                best = found
            return found is not None

        with suppress(SpentError):
            self._experiments.smaller(_unpinned(failure), still_fails)
        return replace(best, more=failure.more)

    def history(self, failure: Failure, accepted: Sequence[Case]) -> list[Case]:
        """The few of `accepted` after which a fresh target fails again, if there are such."""
        attempts = count()

        def test(earlier: list[Case]) -> Trial:
            if next(attempts) >= RESTARTS or self._experiments.is_out_of_time:
                raise SpentError
            return Trial.FAILS if self._experiments.fails_after(earlier, failure) else Trial.PASSES

        earlier = [case for case in accepted if case.id != failure.origin.id]
        if not self._experiments.fails_after(earlier, failure):
            return []
        earlier = ddmin(earlier, test)
        return earlier if len(earlier) <= _LONGEST_HISTORY else []


def confirmed(failures: Sequence[Failure], contract: Contract) -> Failure | None:
    """The first whose label a second validator agrees with."""
    return next((each for each in failures[:_CONFIRMATIONS] if _holds_up(each, contract)), None)


def _holds_up(failure: Failure, contract: Contract) -> bool:
    if failure.symptom in BREAKDOWNS:  # wrong under any label
        return True
    case, oracle = failure.case, contract.oracle
    # A case that a rule alone refuses is, to a validator, what the schema makes of it.
    expect = oracle.label(case.text).expect if case.expect is Expect.EITHER else case.expect
    return oracle.confirms(case.text, expect)


def _unpinned(failure: Failure) -> Case:
    """The case, about the value that shrinking is to spare. A changed output needs none spared."""
    case = failure.origin
    is_output = failure.symptom is Symptom.WRONG and failure.invariant is not Invariant.RULES
    if is_output and case.expect is Expect.ACCEPT:
        return replace(case, pointer="")
    return case if failure.repeat else replace(case, pointer=failure.pointer)
