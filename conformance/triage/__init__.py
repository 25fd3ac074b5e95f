"""From failures to findings: each is traced to a cause, which is then confirmed and explained.

Triage is given `Evidence` and a `Replay` function. It sends nothing by itself and writes nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.clusters import by_key
from conformance.invariants.check import Failure, Symptom, Unjudged
from conformance.invariants.duplicates import GETS_THROUGH
from conformance.invariants.terms import Terms
from conformance.results import Finding
from conformance.triage.answers import RightAnswers
from conformance.triage.evidence import Evidence
from conformance.triage.experiments import Experiments
from conformance.triage.explain import explain
from conformance.triage.group import Group, group, is_aimed
from conformance.triage.hypotheses import Inquiry, Known
from conformance.triage.neighbours import Neighbours
from conformance.triage.shrink import Counterexample, Reducer, confirmed
from conformance.triage.signature import of_crashes

Key = tuple[str, Symptom]
_ROUNDS = 2  # the first may show that a refusal is about another place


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

    def groups(self, evidence: Evidence, neighbours: Neighbours | None = None) -> list[Group]:
        """One for each cause and invariant. Give `neighbours` where the run was narrowed.

        The cases near each failure are then replayed, so that it gets the diagnosis that a whole
        run gives. Their own failures are not reported.
        """
        if not evidence.failures:
            return []
        own = {_key(failure) for failure in evidence.failures}
        parts, learn = self._causes(evidence)
        if neighbours and self._experiments:
            for _ in range(_ROUNDS):
                cases = neighbours.of(_reported(parts, own), evidence)
                if not (more := cases and self._experiments.replay(cases)):
                    break
                evidence += more
                parts, learn = self._causes(evidence)
        groups = [each for found in _reported(group(parts), own) for each in _interop_apart(found)]
        self._note_the_unjudged(groups, evidence, own)
        if self._terms.contract.is_definition:
            learn()
        return groups

    def example(self, found: Group, *, shrink: bool = True) -> Counterexample | None:
        """None if a second validator doubts the answer that the group's cases expect."""
        failure = confirmed(found.failures, self._terms.contract)
        if failure and shrink and self._shrinker and not _is_interop(failure):
            return self._shrinker.example(found, failure)
        return Counterexample(failure) if failure else None

    def finding(
        self, found: Group, example: Counterexample, command: Callable[[str | None], str]
    ) -> Finding:
        return explain(found, example, self._terms, command)

    def history(self, example: Counterexample, evidence: Evidence) -> list[Case]:
        """The few earlier documents without which an example does not fail, if there are such."""
        return self._shrinker.history(example.failure, evidence.accepted) if self._shrinker else []

    def _causes(self, evidence: Evidence) -> tuple[list[Group], Callable[[], None]]:
        """With a function that keeps them for the target's later entry points."""
        cleared = {(alibi.invariant, alibi.diagnosis) for alibi in evidence.alibis}
        kept = [f for f in evidence.failures if (f.invariant, f.diagnosis.name) not in cleared]
        # What another target wrote is a document like any other, and shows the same mistakes.
        kept = [replace(f, invariant=Invariant.VALIDATION) if _is_interop(f) else f for f in kept]
        if self._terms.contract.is_definition or any(f.symptom is Symptom.ACCEPTED for f in kept):
            kept = [each for each in kept if not self._has_plainer_cause(each)]
        right = RightAnswers(evidence, self._terms.contract)
        inquiry = Inquiry(right, self._experiments, self._known)
        causes = inquiry.causes(kept)
        crashes = [each for each in kept if each.symptom in (Symptom.CRASHED, Symptom.HUNG)]
        groups = [found for each in causes for found in each.groups()]
        return groups + of_crashes(crashes, right, self._experiments), partial(
            inquiry.learn, causes
        )

    def _has_plainer_cause(self, failure: Failure) -> bool:
        text, experiments = failure.unless_accepted, self._experiments
        return bool(experiments and text and experiments.accepts_invalid(failure.case, text))

    def _note_the_unjudged(self, groups: list[Group], evidence: Evidence, own: set[Key]) -> None:
        doubts = {(each.invariant, each.diagnosis): each.unjudged for each in evidence.alibis}
        for failure in evidence.failures:
            if (why := doubts.get((failure.invariant, failure.diagnosis.name))) and _key(
                failure
            ) in own:
                self.unjudged[Unjudged(failure.invariant, why)] += 1 + failure.more
        for found in groups:
            for failure in found.failures:
                if failure.invariant is not found.invariant and (why := _why_moot(failure, found)):
                    self.unjudged[Unjudged(failure.invariant, why)] += 1 + failure.more


def _key(failure: Failure) -> Key:
    return failure.origin.id, failure.symptom


def _reported(groups: list[Group], own: set[Key]) -> list[Group]:
    """Without the failures of the cases that were only sent to learn from."""
    trimmed = (replace(g, failures=[f for f in g.failures if _key(f) in own]) for g in groups)
    return [each for each in trimmed if each.failures]


def _is_interop(failure: Failure) -> bool:
    """Its text must stay what the writer wrote."""
    is_of_reader = failure.invariant in (Invariant.INTEROP, Invariant.VALIDATION)
    return failure.origin.invariant is Invariant.INTEROP and is_of_reader


def _interop_apart(found: Group) -> Iterator[Group]:
    """`interop` fails too, for the same cause."""
    for alike in by_key(found.failures, _is_interop):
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
