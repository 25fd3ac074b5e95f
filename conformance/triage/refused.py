"""Valid documents that were refused, in one group for each root cause."""

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key, linked
from conformance.document.parse import parse
from conformance.document.values import identity
from conformance.engine.recorder import Recorder
from conformance.engine.replay import Retrial
from conformance.generate.mistakes import WHITESPACE, WHOLE_SPELLING
from conformance.invariants.check import Failure, Unjudged
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.terms import Terms
from conformance.invariants.versioning import OLD
from conformance.schema.oracle import Oracle
from conformance.triage.culprits import INFERRED, is_aimed, is_of_version, root_causes
from conformance.triage.features import Suspects
from conformance.triage.group import Group, grouped, with_its_like

_FEW = 3
_EVERYTHING = Diagnosis(
    "everything",
    "every valid document is refused",
    "Start from this one: the reason that the target gives should show what is wrong.",
    code="everything-refused",
)


def merge_refused(
    failures: list[Failure],
    recorder: Recorder,
    terms: Terms,
    retrial: Retrial | None,
    *,
    whole: bool,
) -> list[Group]:
    if len(failures) > _FEW and not recorder.accepted.cases:
        return [grouped(each, _EVERYTHING) for each in by_key(failures, lambda f: f.invariant)]
    if len(failures) > _FEW and _refuses_old_version(failures, recorder, terms):
        group = _group(Invariant.VERSIONING, failures)
        note_bystanders([group], recorder)
        return [group]
    retrial = retrial if whole else None
    failures = _without_respellings(failures)
    suspects = Suspects(recorder.accepted.cases, terms, retrial)
    causes = root_causes(failures, suspects, retrial, whole=whole)
    groups = [
        _group(each[0].invariant, [failure for cause in each for failure in cause.failures])
        for each in linked(causes, lambda cause: [(cause.invariant, tie) for tie in cause.ties])
    ]
    note_bystanders(groups, recorder)
    return groups


def _without_respellings(failures: list[Failure]) -> list[Failure]:
    """A value that is refused in its plain spelling tells nothing by its others."""
    respelt = [each for each in failures if each.case.mistake == WHITESPACE]
    if not respelt:
        return failures
    kept = [each for each in failures if each.case.mistake != WHITESPACE]
    plain = {identity(parse(each.case.text)): index for index, each in enumerate(kept)}
    for each in respelt:
        if (index := plain.get(identity(parse(each.case.text)))) is None:
            kept.append(each)
        else:
            kept[index] = replace(kept[index], more=kept[index].more + 1 + each.more)
    return kept


def _refuses_old_version(failures: list[Failure], recorder: Recorder, terms: Terms) -> bool:
    if not any(failure.cause.name == OLD for failure in failures):
        return False
    oldest = Oracle(terms.contract.versions[0].schema)
    return not any(oldest.is_valid(parse(case.text)) for case in recorder.accepted.cases)


def _group(invariant: Invariant, failures: list[Failure]) -> Group:
    """Shown by a case of the invariant itself, and about the very place, if there is one."""
    mine = [each for each in failures if each.invariant is invariant]
    direct = [each for each in mine if each.cause not in INFERRED and is_aimed(each)]
    blamed = [each for each in failures if each.cause in INFERRED]
    if blamed:  # the number is refused in its plain spelling too
        direct = [each for each in direct if each.case.mistake != WHOLE_SPELLING]
    best = [each for each in direct if is_of_version(each)] or direct or blamed or mine or failures
    group = grouped(best)
    if best is direct and not blamed:
        group = with_its_like(group)
    shown = set(map(id, best))
    others = [replace(each, place="") for each in failures if id(each) not in shown]
    return Group(invariant, group.cause, group.failures + others)


def note_bystanders(groups: list[Group], recorder: Recorder) -> None:
    """Near misses beside a document that is refused anyway have shown nothing."""
    for group in groups:
        for failure in group.failures:
            if failure.invariant is not group.invariant and is_aimed(failure):
                reason = f"the target refuses their documents for another cause ({group.invariant})"
                recorder.unjudged[Unjudged(failure.invariant, reason)] += 1 + failure.more
