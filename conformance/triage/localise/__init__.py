"""The first stage: each failure is traced to a place and a diagnosis, by its symptom.

What is said of a place depends on the answers at that place. So it does not matter which other
places a run has looked at.
"""

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.terms import Terms
from conformance.triage.evidence import Evidence
from conformance.triage.experiments import Experiments
from conformance.triage.group import Group, grouped
from conformance.triage.localise.acceptance import unindexed
from conformance.triage.localise.accepted import localise_acceptances
from conformance.triage.localise.changes import localise_changes, lost
from conformance.triage.localise.crashes import localise_crashes
from conformance.triage.localise.models import joined, lesser_branches
from conformance.triage.localise.omissions import with_omissions_as_one
from conformance.triage.localise.refusals import ANY_VALUE, BRANCH
from conformance.triage.localise.refused import localise_refusals
from conformance.triage.localise.telltales import sharpened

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


def localise(evidence: Evidence, terms: Terms, experiments: Experiments | None) -> list[Group]:
    failures = evidence.failures

    def having(*symptoms: Symptom) -> list[Failure]:
        return [failure for failure in failures if failure.symptom in symptoms]

    if experiments and (having(Symptom.ACCEPTED) or terms.contract.is_definition):
        failures = [each for each in failures if not _has_plainer_cause(each, experiments)]
    oracle = terms.contract.oracle
    misread, changed = lesser_branches(having(Symptom.WRONG, Symptom.UNSTEADY), oracle)
    changes = localise_changes(changed, terms, experiments) + misread
    if having(Symptom.UNSTEADY):
        wrong = having(Symptom.ACCEPTED, Symptom.REFUSED)
        groups = [grouped(each, ERRATIC) for each in by_key(wrong, lambda f: f.invariant)]
    else:
        groups = localise_acceptances(having(Symptom.ACCEPTED), evidence, terms, lost(changes))
        refusals = having(Symptom.REFUSED)
        if experiments and _keeps_a_context(refusals, experiments):
            groups.append(replace(grouped(refusals, _KEPT_CONTEXT), invariant=Invariant.RULES))
        else:
            groups += localise_refusals(refusals, evidence, terms, experiments)
        groups = joined([sharpened(group, oracle) for group in groups], oracle)
        groups = with_omissions_as_one(groups, evidence, terms.contract.schema.root)
    groups = _with_overlaps_explained(groups) + changes
    crashes = having(Symptom.CRASHED, Symptom.HUNG)
    return groups + localise_crashes(crashes, evidence, terms, experiments)


def _with_overlaps_explained(groups: list[Group]) -> list[Group]:
    """A target that lacks a branch of a `oneOf` also takes what matches that one and another."""
    refusals = [each for each in groups if each.diagnosis.code in (BRANCH.code, ANY_VALUE.code)]
    lacking = {unindexed(each.failures[0].pointer): each for each in refusals}
    kept = []
    for group in groups:
        home = lacking.get(unindexed(group.failures[0].pointer))
        if home and group.diagnosis.code == "union-not-enforced":
            home.failures += (replace(each, place="") for each in group.failures)
        else:
            kept.append(group)
    return kept


def _keeps_a_context(refusals: list[Failure], experiments: Experiments) -> bool:
    terms = experiments.terms
    if not (refusals and terms.can("rules") and terms.contract.rulebook.needs_context):
        return False
    return experiments.fails_alone(min(refusals, key=Failure.plainness)) is False


def _has_plainer_cause(failure: Failure, experiments: Experiments) -> bool:
    text = failure.unless_accepted
    return text is not None and experiments.accepts_invalid(failure.case, text)
