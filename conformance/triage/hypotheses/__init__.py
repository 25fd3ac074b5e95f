"""From wrong answers to the fewest mistakes that predict them.

Each failure suggests some hypotheses, and the right answers refute most. The rest compete to cover
the failures. A cause is one that was chosen, with just the failures that it predicts.
"""

from dataclasses import dataclass, field
from dataclasses import replace as with_fields

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.generate.mistakes import NOT_JSON
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.diagnoses import ADDED, LOST, Diagnosis
from conformance.triage.answers import Place, RightAnswers, Wrong
from conformance.triage.experiments import Experiments
from conformance.triage.faults import UNIONS
from conformance.triage.group import root
from conformance.triage.hypotheses.acceptances import Acceptances
from conformance.triage.hypotheses.changes import of_changes
from conformance.triage.hypotheses.cover import Hypothesis, as_they_are, cover, divided
from conformance.triage.hypotheses.edits import Predictor
from conformance.triage.hypotheses.refusals import Blame, Refusals
from conformance.triage.hypotheses.skipped import EVERYTHING
from conformance.triage.hypotheses.values import VALID_VALUE

ERRATIC = Diagnosis(
    "erratic",
    "answers are wrong, and vary",
    "One document got two answers (see robustness). Put that right first.",
    code="erratic-answers",
)
_KEPT_CONTEXT = Diagnosis(
    "kept-context",
    "a valid document is refused after requests with other contexts",
    "Judge each request by its own context, and keep nothing of an earlier one.",
    code="context-kept",
)


@dataclass
class Known:
    """What one target has shown on some definitions, and is to show wherever they are used."""

    edits: list[Hypothesis] = field(default_factory=list)
    blames: list[Blame] = field(default_factory=list)


class Inquiry:
    """Of one target on one entry point."""

    def __init__(self, right: RightAnswers, experiments: Experiments | None, known: Known) -> None:
        self._right = right
        self._experiments = experiments
        self._known = known
        self._contract = right.contract
        self._predictor = Predictor(right)
        self._refusals = Refusals(right, experiments, known.blames)

    def causes(self, failures: list[Failure]) -> list[Hypothesis]:
        def having(*symptoms: Symptom) -> list[Failure]:
            return [failure for failure in failures if failure.symptom in symptoms]

        changed = having(Symptom.WRONG, Symptom.UNSTEADY)
        changes = cover(of_changes(changed, self._contract, self._experiments))
        accepted = [Wrong(each, self._contract) for each in having(Symptom.ACCEPTED)]
        refused = [Wrong(each, self._contract) for each in having(Symptom.REFUSED)]
        if having(Symptom.UNSTEADY):
            return divided([Hypothesis(ERRATIC, (), as_they_are(accepted + refused)), *changes])
        lost = {
            self._right.aim(replace(failure.case, pointer=failure.pointer))
            for each in changes
            if each.diagnosis.code == LOST.code
            for failure in each.predicted.values()
        }
        verdicts = self._of_verdicts(accepted, refused, lost)
        return divided([*verdicts, *self._of_defaults(verdicts, changes)])

    def learn(self, causes: list[Hypothesis]) -> None:
        for each in causes:
            if (blame := self._refusals.blames.get(each)) and not each.is_proved:
                self._known.blames.append(blame)
            if each.edit and not any(each.edit is other.edit for other in self._known.edits):
                known = with_fields(each, predicted={}, keeps_its_cause=None)
                self._known.edits.append(known)

    def _of_verdicts(
        self, accepted: list[Wrong], refused: list[Wrong], lost: set[Place]
    ) -> list[Hypothesis]:
        found = self._of_acceptances(accepted, lost)
        if self._keeps_a_context(refused):
            found.append(Hypothesis(_KEPT_CONTEXT, (), as_they_are(refused), owner=Invariant.RULES))
        else:
            found += self._refusals.hypotheses(refused)
        for each in found:  # one kind of probe that is refused at several places meets one mistake
            if each.diagnosis.code == VALID_VALUE.code and each.diagnosis.name != VALID_VALUE.name:
                each.roots = [*each.roots, root(each.diagnosis.name)]
        chosen = cover(found)
        if not (chosen[1:] and (eligible := self._predictor.in_a_choice())):
            return chosen
        # Inside a union or a condition, one mistake shows at other places and in both directions.
        answers = accepted + refused
        for each in (each for each in chosen if any(node in eligible for node, _ in each.edit)):
            others = [answer for answer in answers if answer not in each.predicted]
            each.also_predicts(self._predictor.flipped(each.edit, others))
        vague = [
            a for each in chosen if not each.edit for a in each.predicted if _fits_no_branch(a)
        ]
        self._predictor.add_jointly_predicted(chosen, vague)
        chosen = cover(chosen)
        return cover([*chosen, *self._predictor.omissions(chosen, eligible)])

    def _of_acceptances(self, answers: list[Wrong], lost: set[Place]) -> list[Hypothesis]:
        takes_any_text = any(each.case.mistake == NOT_JSON for each in answers)
        if takes_any_text and not self._right.refused and any(each.faults for each in answers):
            return [Hypothesis(EVERYTHING, (), as_they_are(answers))]
        known = []
        for each in self._known.edits if answers else ():
            if predicted := as_they_are(self._predictor.flipped(each.edit, answers)):
                known.append(with_fields(each, predicted=predicted, is_proved=True))
        return known + Acceptances(self._right, lost).hypotheses(answers, known)

    def _of_defaults(
        self, verdicts: list[Hypothesis], changes: list[Hypothesis]
    ) -> list[Hypothesis]:
        """A branch that fills in a required member takes what is meant for others."""
        optional = [each for each in (*verdicts, *self._known.edits) if each.is_whole_keyword]
        found = []
        for change in changes:
            added = [each for each in change.predicted if each.failure.diagnosis.name == ADDED.name]
            for cause in optional if added else ():
                if filled := self._predictor.filled_in(cause.edit, added):
                    found.append(with_fields(cause, predicted=as_they_are(filled), is_proved=True))
        return found + changes

    def _keeps_a_context(self, refused: list[Wrong]) -> bool:
        asked = self._experiments
        if not (refused and asked and asked.terms.can("rules")):
            return False
        plainest = min((each.failure for each in refused), key=Failure.plainness)
        return self._contract.rulebook.needs_context and asked.fails_alone(plainest) is False


def _fits_no_branch(answer: Wrong) -> bool:
    return answer.failure.symptom is Symptom.ACCEPTED and any(
        f.keyword in UNIONS for f in answer.faults
    )
