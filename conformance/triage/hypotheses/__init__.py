"""From wrong answers to the fewest mistakes that predict them.

Each failure suggests some hypotheses, and the right answers refute most. The rest compete to cover
the failures. A cause is one that was chosen, with just the failures that it predicts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from conformance.case import Invariant
from conformance.generate.mistakes import NOT_JSON
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.diagnoses import ADDED, LOST
from conformance.schema.node import Node
from conformance.triage.answers import Place, RightAnswers, Wrong
from conformance.triage.experiments import Experiments
from conformance.triage.faults import UNIONS
from conformance.triage.hypotheses.acceptances import Acceptances
from conformance.triage.hypotheses.changes import Change, of_changes
from conformance.triage.hypotheses.cover import MEMBER, Hypothesis, cause, cover, divided
from conformance.triage.hypotheses.edits import Predictor
from conformance.triage.hypotheses.refusals import Blame, Refusals
from conformance.triage.hypotheses.skipped import EVERYTHING

ERRATIC = cause(
    "erratic-answers", "One document got two answers (see robustness). Put that right first."
)
_KEPT_CONTEXT = cause(
    "context-kept", "Judge each request by its own context, and keep nothing of an earlier one."
)


@dataclass
class Known:
    """What one target has shown on some subschemas, and is to show wherever they are used."""

    edits: list[Hypothesis] = field(default_factory=list)
    blames: list[Blame] = field(default_factory=list)
    crashes: dict[str, list[Blame]] = field(default_factory=dict)  # by their name
    lost: set[Node] = field(default_factory=set)


class Inquiry:
    """Of one target on one entry point."""

    def __init__(self, right: RightAnswers, experiments: Experiments | None, known: Known) -> None:
        self._right = right
        self._experiments = experiments
        self._known = known
        self._predictor = Predictor(right)
        self._refusals = Refusals(right, experiments, known.blames)

    def causes(self, failures: list[Failure]) -> list[Hypothesis]:
        def having(*symptoms: Symptom) -> list[Failure]:
            return [failure for failure in failures if failure.symptom in symptoms]

        contract, known = self._right.contract, self._known
        changed = [Change(f, contract, known.lost) for f in having(Symptom.WRONG, Symptom.UNSTEADY)]
        changes = cover(list(of_changes(changed)))
        accepted = [Wrong(each, contract) for each in having(Symptom.ACCEPTED)]
        refused = [Wrong(each, contract) for each in having(Symptom.REFUSED)]
        if having(Symptom.UNSTEADY):
            return divided([Hypothesis(ERRATIC, (), accepted + refused), *changes])
        losses = [each for each in changed if each.diagnosis.code == LOST.code]
        known.lost.update(node for each in losses for node in each.declared)
        lost = {self._right.place(each.names) for each in losses}
        verdicts = self._of_verdicts(accepted, refused, lost)
        added = [each for each in changed if each.diagnosis.name == ADDED.name]
        return divided([*verdicts, *self._of_defaults(verdicts, added), *changes])

    def learn(self, causes: list[Hypothesis]) -> None:
        for each in (each for each in causes if not each.is_proved):
            self._refusals.learn(each)
            if each.edit and self._right.contract.is_definition:
                self._known.edits.append(
                    Hypothesis(each.diagnosis, each.roots, (), each.width, each.edit)
                )

    def _of_verdicts(
        self, accepted: list[Wrong], refused: list[Wrong], lost: set[Place]
    ) -> list[Hypothesis]:
        found, predictor = self._of_acceptances(accepted, lost), self._predictor
        if self._keeps_a_context(refused):
            found.append(Hypothesis(_KEPT_CONTEXT, (), refused, owner=Invariant.RULES))
        else:
            found += self._refusals.hypotheses(refused)
        chosen = cover(found)
        if not (chosen[1:] and (eligible := predictor.in_a_choice())):
            return chosen
        # Inside a union or a condition, one mistake shows at other places and in both directions.
        read = {answer for each in chosen if each.width < MEMBER - 1 for answer in each.answers}
        for each in (each for each in chosen if any(node in eligible for node, _ in each.edit)):
            others = (a for a in accepted + refused if a not in each.predicted and a not in read)
            each.also_predicts(predictor.flipped(each.edit, others))
        vague = {answer for each in chosen if not each.edit for answer in each.predicted}
        for answer in (each for each in accepted if each in vague):
            if any(fault.keyword in UNIONS for fault in answer.faults):
                predictor.add_if_predicted_jointly(chosen, answer)
        chosen = cover(chosen)
        return cover([*chosen, *predictor.omissions(chosen, eligible)])

    def _of_acceptances(self, answers: list[Wrong], lost: set[Place]) -> list[Hypothesis]:
        takes_any_text = any(each.case.mistake == NOT_JSON for each in answers)
        if takes_any_text and not self._right.refused and any(each.faults for each in answers):
            return [Hypothesis(EVERYTHING, (), answers)]
        flips = ((each, self._predictor.flipped(each.edit, answers)) for each in self._known.edits)
        known = [replace(each, answers=found, is_proved=True) for each, found in flips if found]
        return [*known, *Acceptances(self._right, lost).hypotheses(answers, known)]

    def _of_defaults(self, verdicts: list[Hypothesis], added: list[Change]) -> Iterator[Hypothesis]:
        """A branch that fills in a required member takes what is meant for others."""
        for each in (h for h in (*verdicts, *self._known.edits) if added and h.width == MEMBER):
            filled = [a for a in added if self._predictor.frees(each.edit, a, a.names[-1])]
            yield replace(each, answers=filled, is_proved=True)

    def _keeps_a_context(self, refused: list[Wrong]) -> bool:
        asked, rulebook = self._experiments, self._right.contract.rulebook
        if not (refused and asked and asked.terms.can("rules") and rulebook.needs_context):
            return False
        return asked.fails_alone(min((a.failure for a in refused), key=Failure.plainness)) is False
