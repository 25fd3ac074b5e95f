"""Valid documents that were refused, traced to the value or the combination that is to blame."""

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key, linked
from conformance.document.parse import parse
from conformance.document.pointer import at, steps_to
from conformance.document.values import identity
from conformance.generate.mistakes import (
    LISTED,
    MISSING,
    NULL,
    OPTIONAL,
    OTHER_TYPE,
    PLAIN,
    RANDOM,
    WHITESPACE,
    WHOLE_SPELLING,
)
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import refused
from conformance.invariants.terms import Terms
from conformance.invariants.versioning import OLD
from conformance.schema.oracle import Oracle
from conformance.triage.evidence import Evidence
from conformance.triage.experiments import Experiments
from conformance.triage.group import Group, grouped, root
from conformance.triage.localise.combinations import Combinations
from conformance.triage.localise.culprits import (
    ANY_VALUE,
    DEMANDED,
    INFERRED,
    blames,
    guarded,
    is_aimed,
    is_of_version,
)
from conformance.triage.localise.features import Suspects
from conformance.triage.localise.subschemas import roots_of, subschemas_of
from conformance.triage.shrink import Shrinker

_FEW = 3
_ORDINARY = (PLAIN, RANDOM, LISTED, OPTIONAL, MISSING, OTHER_TYPE, NULL)
_MANY_PROBES = 5  # kinds that are refused at one place have a reason in common
BRANCH = Diagnosis(
    "branch",
    "every value of one branch of a union is refused",
    "Other values are accepted at this place. Does the implementation lack this alternative?",
    code="branch-refused",
)
_SOME_STRINGS = Diagnosis(
    "some-strings",
    "only some of the strings that the schema allows are accepted",
    "The target asks for a form that the schema does not state, and its reason may say which. "
    "Drop that check, or put it in the schema as a `pattern` or a `format`.",
    code="unstated-constraint",
)
_EVERYTHING = Diagnosis(
    "everything",
    "every valid document is refused",
    "Start from this one: the reason that the target gives should show what is wrong.",
    code="everything-refused",
)


def localise_refusals(
    failures: list[Failure], evidence: Evidence, terms: Terms, experiments: Experiments | None
) -> list[Group]:
    if len(failures) > _FEW and not evidence.accepted:
        return [grouped(each, _EVERYTHING) for each in by_key(failures, lambda f: f.invariant)]
    if len(failures) > _FEW and _refuses_old_version(failures, evidence, terms):
        return [_group(Invariant.VERSIONING, failures)]
    suspects = Suspects(evidence.accepted, terms, experiments)
    shrink = Shrinker(experiments).shrunk if experiments else None
    found = blames(_without_respellings(failures), suspects, shrink)
    combinations = Combinations(experiments, suspects) if experiments else None
    oracle, groups = terms.contract.oracle, []
    for related in linked(found, lambda blame: blame.ties):
        family = []
        for alike in linked(related, lambda blame: [(blame.invariant, t) for t in blame.ties]):
            blamed = [failure for blame in alike for failure in blame.failures]
            group = _rooted(_named(_group(alike[0].invariant, blamed), suspects, oracle), oracle)
            family.append(combinations.examined(group) if combinations else group)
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
    # One kind of probe that is refused at several places meets one mistake there.
    probe = group.failures[0].case.mistake
    if diagnosis.name == probe.name and probe not in _ORDINARY:
        roots.append(root(probe.name))
    return replace(group, roots=tuple(roots))


def _with_strays(groups: list[Group]) -> list[Group]:
    """A random document may meet a definition at a place where the sweep did not."""
    homes = {each: g for g in groups if is_aimed(g.failures[0]) for each in g.roots}
    kept = []
    for group in groups:
        home = next(filter(None, map(homes.get, group.roots)), None)
        if home and not any(map(is_aimed, group.failures)):
            home.failures += (replace(each, place="") for each in group.failures)
        else:
            kept.append(group)
    return kept


def _named(group: Group, suspects: Suspects, oracle: Oracle) -> Group:
    """A probe is to blame only if plainer values at its place are accepted."""
    shown = group.failures[0]
    document = parse(shown.case.text)
    steps = steps_to(document, shown.pointer)
    if not steps or shown.repeat or is_of_version(shown) or group.invariant is Invariant.RULES:
        return group
    nodes, is_declared = subschemas_of(shown, oracle)
    value, diagnosis = at(document, steps), group.diagnosis
    here = [each for each in group.failures if is_aimed(each) and each.pointer == shown.pointer]
    is_listed = any(node.enum or node.const for node in nodes)
    if not suspects.has_accepted(steps):
        diagnosis = ANY_VALUE if is_declared else diagnosis
    elif diagnosis is ANY_VALUE:
        diagnosis = BRANCH
    elif is_listed:
        diagnosis = refused(LISTED)
    elif isinstance(value, str) and len({each.case.mistake for each in here}) >= _MANY_PROBES:
        diagnosis = _SOME_STRINGS
    if diagnosis in (ANY_VALUE, _SOME_STRINGS):
        group.failures.sort(
            key=lambda f: f.case.mistake != PLAIN or f.case.pointer != shown.pointer
        )
    return replace(group, diagnosis=diagnosis)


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
    if not any(failure.cause.name == OLD for failure in failures):
        return False
    oldest = Oracle(terms.contract.versions[0].schema)
    return not any(oldest.is_valid(parse(case.text)) for case in evidence.accepted)


def _group(invariant: Invariant, failures: list[Failure]) -> Group:
    """Shown by a case of the invariant itself, and about the very place, if there is one."""
    mine = [each for each in failures if each.invariant is invariant]
    direct = [each for each in mine if each.cause not in INFERRED and is_aimed(each)]
    blamed = [each for each in failures if each.cause in INFERRED]
    if blamed:  # the number is refused in its plain spelling too
        direct = [each for each in direct if each.case.mistake != WHOLE_SPELLING]
    best = [each for each in direct if is_of_version(each)] or direct or blamed or mine or failures
    group = grouped(best)
    shown = set(map(id, best))
    others = [replace(each, place="") for each in failures if id(each) not in shown]
    return Group(invariant, group.diagnosis, group.failures + others)
