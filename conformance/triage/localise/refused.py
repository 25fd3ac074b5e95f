"""Valid documents that were refused, traced to the value or the combination that is to blame."""

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key, linked
from conformance.document.parse import parse
from conformance.document.values import identity
from conformance.generate.mistakes import (
    WHITESPACE,
    WHOLE_SPELLING,
)
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.terms import Terms
from conformance.invariants.versioning import OLD
from conformance.schema.oracle import Oracle
from conformance.triage.evidence import Evidence
from conformance.triage.experiments import Experiments
from conformance.triage.group import Group, grouped, is_aimed
from conformance.triage.localise.features import Suspects
from conformance.triage.localise.inference import (
    INFERRED,
    blames,
    guarded,
    is_of_version,
)
from conformance.triage.localise.isolate import Isolator
from conformance.triage.localise.refusals import ANY_VALUE, DEMANDED, probe_roots
from conformance.triage.localise.subschemas import roots_of
from conformance.triage.shrink import Reducer

_FEW = 3
_EVERYTHING = Diagnosis(
    "everything",
    "every valid document is refused",
    "Start from this one: the reason that the target gives should show what is wrong.",
    code="everything-refused",
)


def localise_refusals(
    failures: list[Failure], evidence: Evidence, terms: Terms, experiments: Experiments | None
) -> list[Group]:
    suspects, contract = Suspects(evidence.accepted, terms, experiments), terms.contract
    groups: list[Group] = []
    if experiments:
        groups, failures = Isolator(experiments, suspects).groups(failures)
    if len(failures) > _FEW and not (evidence.accepted or groups):
        return [grouped(each, _EVERYTHING) for each in by_key(failures, lambda f: f.invariant)]
    if len(failures) > _FEW and _refuses_old_version(failures, evidence, terms):
        return [_group(Invariant.VERSIONING, failures)]
    shrink = Reducer(experiments).shrunk if experiments else None
    found = blames(_without_respellings(failures), suspects, shrink)
    for related in linked(found, lambda blame: blame.ties):
        family = []
        for alike in linked(related, lambda blame: [(blame.invariant, t) for t in blame.ties]):
            blamed = [failure for blame in alike for failure in blame.failures]
            family.append(_rooted(_group(alike[0].invariant, blamed), contract.oracle))
        groups += _as_one_cause(family)
    return [guarded(group, suspects) for group in _with_strays(groups)]


def _as_one_cause(family: list[Group]) -> list[Group]:
    """A value that is refused also fails the versions that have it, and the rules that allow it."""
    derived = (Invariant.VERSIONING, Invariant.RULES)
    chiefs = [group for group in family if group.invariant not in derived]
    if len(chiefs) != 1:
        return family
    code, roots = chiefs[0].diagnosis.code, chiefs[0].roots
    return [replace(g, diagnosis=replace(g.diagnosis, code=code), roots=roots) for g in family]


def _rooted(group: Group, oracle: Oracle) -> Group:
    diagnosis = group.diagnosis
    of_value = diagnosis.code not in (ANY_VALUE.code, DEMANDED.code)
    roots = roots_of(group.failures, oracle, of_value=of_value)
    return replace(group, roots=(*roots, *probe_roots(diagnosis)))


def _with_strays(groups: list[Group]) -> list[Group]:
    """A random document may meet a definition at a place where the sweep did not."""
    homes = {each: g for g in groups if g.is_settled or is_aimed(g.failures[0]) for each in g.roots}
    kept = []
    for group in groups:
        home = next(filter(None, map(homes.get, group.roots)), None)
        if home and not group.is_settled and not any(map(is_aimed, group.failures)):
            home.failures += (replace(each, place="") for each in group.failures)
        else:
            kept.append(group)
    return kept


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


def _refuses_old_version(failures: list[Failure], evidence: Evidence, terms: Terms) -> bool:
    if not any(failure.diagnosis.name == OLD for failure in failures):
        return False
    oldest = Oracle(terms.contract.versions[0].schema)
    return not any(oldest.is_valid(parse(case.text)) for case in evidence.accepted)


def _group(invariant: Invariant, failures: list[Failure]) -> Group:
    """Shown by a case of the invariant itself, and about the very place, if there is one."""
    mine = [each for each in failures if each.invariant is invariant]
    direct = [each for each in mine if each.diagnosis not in INFERRED and is_aimed(each)]
    blamed = [each for each in failures if each.diagnosis in INFERRED]
    if blamed:  # the number is refused in its plain spelling too
        direct = [each for each in direct if each.case.mistake != WHOLE_SPELLING]
    best = [each for each in direct if is_of_version(each)] or direct or blamed or mine or failures
    group = grouped(best)
    shown = set(map(id, best))
    others = [replace(each, place="") for each in failures if id(each) not in shown]
    return Group(invariant, group.diagnosis, group.failures + others)
