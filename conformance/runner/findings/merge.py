"""One finding for one root cause."""

from collections.abc import Iterator

from conformance.invariants.causes import Cause
from conformance.invariants.check import Failure, Symptom, Unjudged
from conformance.invariants.terms import Terms
from conformance.runner.findings.accepted import merge_accepted
from conformance.runner.findings.group import Group, by_key, grouped, linked
from conformance.runner.findings.refused import merge_refused
from conformance.runner.findings.retrial import Retrial
from conformance.runner.tally import Tally

_ERRATIC = Cause(
    "erratic",
    "answers are wrong, and vary",
    "One document got two answers (see robustness). Put that right first.",
)


def merge(tally: Tally, terms: Terms, retrial: Retrial | None, *, whole: bool) -> list[Group]:
    """`whole`: all of the sweep has run, so that it means something if a case did not fail."""
    failures = list(_without_alibi(tally))

    def having(*symptoms: Symptom) -> list[Failure]:
        return [failure for failure in failures if failure.symptom in symptoms]

    shrink = retrial.shrunk if retrial else None
    if retrial and having(Symptom.ACCEPTED):
        failures = [each for each in failures if not _has_plainer_cause(each, retrial)]
    if having(Symptom.UNSTEADY):
        wrong = having(Symptom.ACCEPTED, Symptom.REFUSED)
        groups = [grouped(each, _ERRATIC) for each in by_key(wrong, lambda f: f.invariant)]
    else:
        groups = merge_accepted(having(Symptom.ACCEPTED), tally, terms, whole=whole)
        groups += merge_refused(having(Symptom.REFUSED), tally, terms, whole=whole, shrink=shrink)
    groups += _by_cause(having(Symptom.WRONG, Symptom.UNSTEADY))
    return groups + [grouped(each) for each in linked(having(Symptom.CRASHED, Symptom.HUNG), _ties)]


def _without_alibi(tally: Tally) -> Iterator[Failure]:
    for failure in tally.failures():
        alibi = tally.alibis.get((failure.invariant, failure.cause.name))
        if alibi is None:
            yield failure
        elif alibi.unjudged:
            tally.unjudged[Unjudged(alibi.invariant, alibi.unjudged)] += 1 + failure.more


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


def _explains(deeper: Group, group: Group) -> bool:
    if deeper.invariant is not group.invariant or group.cause.name not in deeper.cause.explains:
        return False
    places = {failure.place for failure in deeper.failures}
    return not group.places or any(failure.place in places for failure in group.failures)
