"""One finding for one root cause."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key, linked
from conformance.engine.recorder import Recorder
from conformance.engine.replay import Retrial
from conformance.invariants.check import Failure, Symptom, Unjudged
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.duplicates import GETS_THROUGH
from conformance.invariants.terms import Terms
from conformance.triage.accepted import merge_accepted
from conformance.triage.group import Group, grouped
from conformance.triage.hints import sharpened
from conformance.triage.refused import merge_refused, note_bystanders

_ERRATIC = Diagnosis(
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


def merge(recorder: Recorder, terms: Terms, retrial: Retrial | None, *, whole: bool) -> list[Group]:
    """`whole`: all of the sweep has run, so that it means something if a case did not fail."""
    failures = list(_without_alibi(recorder))

    def having(*symptoms: Symptom) -> list[Failure]:
        return [failure for failure in failures if failure.symptom in symptoms]

    if retrial and having(Symptom.ACCEPTED):
        failures = [each for each in failures if not _has_plainer_cause(each, retrial)]
    if having(Symptom.UNSTEADY):
        wrong = having(Symptom.ACCEPTED, Symptom.REFUSED)
        groups = [grouped(each, _ERRATIC) for each in by_key(wrong, lambda f: f.invariant)]
    else:
        groups = merge_accepted(having(Symptom.ACCEPTED), recorder, terms, whole=whole)
        refusals = having(Symptom.REFUSED)
        if retrial and _keeps_a_context(refusals, terms, retrial):
            groups.append(replace(grouped(refusals, _KEPT_CONTEXT), invariant=Invariant.RULES))
            note_bystanders(groups[-1:], recorder)
        else:
            groups += merge_refused(refusals, recorder, terms, retrial, whole=whole)
        if whole:
            groups = sharpened(groups, terms.contract.oracle)
    groups += _fold_duplicates(_by_cause(having(Symptom.WRONG, Symptom.UNSTEADY)), recorder)
    return groups + [grouped(each) for each in linked(having(Symptom.CRASHED, Symptom.HUNG), _ties)]


def _without_alibi(recorder: Recorder) -> Iterator[Failure]:
    for failure in recorder.failures():
        alibi = recorder.alibis.get((failure.invariant, failure.cause.name))
        if alibi is None:
            yield failure
        elif alibi.unjudged:
            recorder.unjudged[Unjudged(alibi.invariant, alibi.unjudged)] += 1 + failure.more


def _keeps_a_context(refusals: list[Failure], terms: Terms, retrial: Retrial) -> bool:
    if not (refusals and terms.can("rules") and terms.contract.rulebook.needs_context):
        return False
    return retrial.fails_alone(min(refusals, key=Failure.plainness)) is False


def _has_plainer_cause(failure: Failure, retrial: Retrial) -> bool:
    text = failure.unless_accepted
    return text is not None and retrial.accepts(failure.case, text)


def _ties(crash: Failure) -> list[object]:
    """One unguarded step raises one error at many places, or several errors at one."""
    case = crash.case
    edge = (
        [(crash.symptom, case.place, case.keyword)] if case.keyword and not case.is_random else []
    )
    return [crash.cause.name, *edge]


def _by_cause(failures: list[Failure]) -> list[Group]:
    """Where one cause shows as another at a place that both have, the deeper one takes both."""
    groups = [grouped(each) for each in by_key(failures, lambda f: (f.invariant, f.cause.name))]
    groups.sort(key=lambda group: -len(group.cause.explains))
    kept: list[Group] = []
    for group in groups:
        deeper = next((each for each in kept if _explains(each, group)), None)
        if deeper:
            deeper.failures += group.failures
        else:
            kept.append(group)
    return kept


def _fold_duplicates(groups: list[Group], recorder: Recorder) -> list[Group]:
    """How duplicate keys are read is one decision, and above all a way to carry text in."""
    alike = [group for group in groups if group.cause is GETS_THROUGH]
    chief = next((group for group in alike if group.invariant is Invariant.IDENTIFIERS), None)
    if chief is None:
        return groups
    for group in alike:
        if group is not chief:
            chief.failures += group.failures
            doubt = Unjudged(group.invariant, "a duplicate key gets through (see identifiers)")
            recorder.unjudged[doubt] += group.cases
    return [group for group in groups if group is chief or group.cause is not GETS_THROUGH]


def _explains(deeper: Group, group: Group) -> bool:
    if deeper.invariant is not group.invariant or group.cause.name not in deeper.cause.explains:
        return False
    places = {failure.place for failure in deeper.failures}
    return not group.places or any(failure.place in places for failure in group.failures)
