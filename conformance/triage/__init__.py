"""From failures to findings: each is traced to a cause, which is then confirmed and explained.

Triage is given `Evidence` and a `Replay` function. It sends nothing by itself and writes nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.clusters import by_key
from conformance.invariants.check import Failure, Symptom, Unjudged
from conformance.invariants.duplicates import GETS_THROUGH
from conformance.invariants.terms import Terms
from conformance.triage.answers import RightAnswers
from conformance.triage.evidence import Evidence
from conformance.triage.experiments import Experiments
from conformance.triage.group import Group, group, is_aimed
from conformance.triage.hypotheses import Inquiry, Known
from conformance.triage.shrink import Counterexample, Reducer, confirmed
from conformance.triage.signature import of_crashes

Key = tuple[str, Symptom]


class Triage:
    """Of one target on one entry point. Without `experiments`, it goes by the evidence alone."""

    def __init__(
        self, terms: Terms, experiments: Experiments | None = None, known: Known | None = None
    ) -> None:
        """`known` has the causes of the target's earlier definitions, and gains those of this."""
        self._known = known or Known()
        self.unjudged: Counter[Unjudged] = Counter()  # cases that turn out to have shown nothing
        self._terms = terms
        self._experiments = experiments
        self._shrinker = Reducer(experiments) if experiments else None

    def groups(
        self, evidence: Evidence, more: Callable[[Evidence], list[Case]] | None = None
    ) -> list[Group]:
        """One for each cause and invariant. Give `more` where the run was narrowed.

        Its cases are then replayed, so that a failure gets the diagnosis that a whole run gives.
        Their own failures are not reported.
        """
        own, experiments = {_key(failure) for failure in evidence.failures}, self._experiments
        if not own:
            return []
        if more and experiments and (cases := more(evidence)):
            evidence += experiments.replay(cases) or Evidence()
        doubts = {(each.invariant, each.diagnosis): each.unjudged for each in evidence.alibis}
        failures = []
        for each in evidence.failures:
            why, text = doubts.get((each.invariant, each.diagnosis.name)), each.unless_accepted
            if why and _key(each) in own:
                self.unjudged[Unjudged.moot(each.invariant, why)] += 1 + each.more
            if why is None and not (
                text and experiments and experiments.accepts_invalid(each.case, text)
            ):
                # What another target wrote is a document like any other, with the same mistakes.
                failures.append(
                    replace(each, invariant=Invariant.VALIDATION) if _is_interop(each) else each
                )
        right = RightAnswers(evidence, self._terms.contract)
        inquiry = Inquiry(right, experiments, self._known)
        causes = inquiry.causes(failures)
        if self._terms.contract.is_definition or (experiments and experiments.is_deployed):
            inquiry.learn(causes)
        parts = [part for each in causes for part in each.groups()]
        parts += of_crashes(failures, right, experiments, self._known)
        groups = [each for found in group(parts) for each in _reported(found, own)]
        for found in groups:
            for each in found.failures:
                if each.invariant is not found.invariant and (why := _why_moot(each, found)):
                    self.unjudged[Unjudged.moot(each.invariant, why)] += 1 + each.more
        return groups

    def example(self, found: Group, *, shrink: bool = True) -> Counterexample | None:
        """None if a second validator doubts the answer that the group's cases expect."""
        failure = confirmed(found.failures, self._terms.contract)
        if failure and shrink and self._shrinker and not _is_interop(failure):
            return self._shrinker.example(found, failure)
        return Counterexample(failure) if failure else None

    def history(self, example: Counterexample, evidence: Evidence) -> list[Case]:
        """The few earlier documents without which an example does not fail, if there are such."""
        return self._shrinker.history(example.failure, evidence.accepted) if self._shrinker else []


def _key(failure: Failure) -> Key:
    return failure.origin.id, failure.symptom


def _is_interop(failure: Failure) -> bool:
    """Its text must stay what the writer wrote."""
    is_of_reader = failure.invariant in (Invariant.INTEROP, Invariant.VALIDATION)
    return failure.origin.invariant is Invariant.INTEROP and is_of_reader


def _reported(found: Group, own: set[Key]) -> Iterator[Group]:
    """Without what was only sent to learn from. `interop` fails too, for the same cause."""
    for alike in by_key((each for each in found.failures if _key(each) in own), _is_interop):
        if _is_interop(alike[0]):
            failures = [replace(each, invariant=Invariant.INTEROP) for each in alike]
            yield replace(found, invariant=Invariant.INTEROP, failures=failures)
        else:
            yield replace(found, failures=alike)


def _why_moot(failure: Failure, found: Group) -> str | None:
    """Why a failure that is charged to another invariant leaves its own in doubt."""
    if found.diagnosis is GETS_THROUGH:
        return f"a duplicate key gets through (see {found.invariant})"
    if failure.symptom is Symptom.REFUSED and is_aimed(failure):
        return f"the target refuses their documents for another cause ({found.invariant})"
    return None
