"""Invalid documents that were accepted, traced to the check that is missing or too lax."""

from collections.abc import Collection, Hashable, Iterator
from itertools import chain

from msgspec.structs import replace

from conformance.case import Case
from conformance.clusters import by_key
from conformance.contracts.contract import Contract
from conformance.document.pointer import names_in
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import ABSENT, Diagnosis
from conformance.invariants.probed import RUNTIME_NAME, accepted
from conformance.invariants.terms import Terms
from conformance.triage.evidence import Evidence
from conformance.triage.group import Group, grouped, root
from conformance.triage.localise.acceptance import (
    Acceptance,
    Guards,
    as_group,
    by_invariant,
    homes_of,
)
from conformance.triage.localise.faults import (
    Fault,
    Path,
    faults_of,
)
from conformance.triage.localise.lax import OF_A_POSITION, LaxChecks, not_required
from conformance.triage.localise.repairs import repaired
from conformance.triage.localise.skipped import EVERYTHING, skipped_subschemas
from conformance.triage.localise.unknown_members import unknown_members

_SAMPLE = 100
_AMONG_OTHERS = Diagnosis(
    "among-others",
    "an invalid value is accepted in a larger document",
    "The same fault is refused in a plain document. Look for a path that skips the check.",
    code="check-skipped",
)


def localise_acceptances(
    failures: list[Failure], evidence: Evidence, terms: Terms, lost: Collection[str] = ()
) -> list[Group]:
    """`lost` has the pointer of each declared member that the target never writes back."""
    if not evidence.refused and (stride := len(failures) // _SAMPLE) > 1:
        # A few show that a target checks nothing, and thousands are slow to take apart.
        sampled = localise_acceptances(failures[::stride], evidence, terms, lost)
        if any(group.diagnosis is EVERYTHING for group in sampled):
            return by_invariant(failures, EVERYTHING)
    oracle, schema = terms.contract.oracle, terms.contract.schema.root
    guards = Guards(evidence, terms.contract)
    found, faultless = [], []  # the latter break a rule, or are not JSON
    for failure in failures:
        document, faults = _faults_as_sent(failure.case, terms.contract)
        if faults and not failure.case.rule:
            found.append(Acceptance(failure, document, faults, oracle))
        else:
            faultless.append(failure)
    unknown, found = unknown_members(found, guards, lost)
    named, found = _runtime_names(found)
    mended, found = repaired(found, {*lost, *evidence.lost}, schema)
    aimed = [each for each in found if not each.failure.origin.is_random]
    takes_any_text = any(each.case.mistake == mistakes.NOT_JSON for each in faultless)
    skipped, rest = skipped_subschemas(aimed, guards, takes_any_text=takes_any_text)
    if any(group.diagnosis is EVERYTHING for alike in skipped.values() for group in alike):
        return by_invariant(failures, EVERYTHING)
    lax = LaxChecks(guards, oracle).groups(rest)
    skipped = _without_the_explained(skipped, lax, found)
    groups = [group for alike in skipped.values() for group in alike] + lax
    groups += _of_novel(_unclaimed(found, groups, skipped), evidence)
    _mark_keywords_never_enforced(groups, found, guards, evidence)
    for alike in by_key(faultless, lambda each: (each.invariant, each.diagnosis.name)):
        groups.append(grouped(alike, roots=[root(alike[0].diagnosis.name)]))
    return groups + unknown + mended + named


def _faults_as_sent(case: Case, contract: Contract) -> tuple[Json, list[Fault]]:
    """A target cannot tell a part of the envelope that is missing from one that is empty."""
    schema = contract.schema.root
    document, faults = faults_of(case, schema)
    if contract.envelope and isinstance(document, dict) and document.keys() < {*schema.required}:
        whole = {name: document.get(name, {}) for name in schema.required}
        return faults_of(replace(case, text=write(whole), pointer=""), schema)
    return document, faults


def _runtime_names(found: list[Acceptance]) -> tuple[list[Group], list[Acceptance]]:
    """Where a member of any name gets in, it means nothing that `__proto__` does."""
    lax = {edge for each in found if not _has_runtime_name(each) for edge in each.edges}
    named = {each: None for each in found if lax.isdisjoint(each.edges) or _drops_the_name(each)}
    groups = by_invariant([each.failure for each in named], RUNTIME_NAME)
    return groups, [each for each in found if each not in named]


def _drops_the_name(found: Acceptance) -> bool:
    dropped = (each.steps[-1] for each in found.failure.repairs if each.got is ABSENT)
    return _has_runtime_name(found) and any(name in RUNTIME_NAMES for name in dropped)


def _has_runtime_name(found: Acceptance) -> bool:
    """Is its fault in or under an undeclared member with such a name?"""
    declared = {link.depth for link in found.fault.path if link.keyword == "properties"}
    names = [step for depth, step in enumerate(found.fault.steps) if depth not in declared]
    if found.failure.case.mistake in (mistakes.EXTRA, mistakes.RUNTIME_NAME):
        names += names_in(found.failure.pointer)[-1:]
    return any(name in RUNTIME_NAMES for name in names)


def _without_the_explained(
    skipped: dict[Path, list[Group]], lax: list[Group], found: list[Acceptance]
) -> dict[Path, list[Group]]:
    """A part looks unchecked if all its keywords are ones that the target ignores elsewhere."""
    homes = homes_of(lax, found, lambda each: each.edges)
    edges = {id(each.failure): each.edges[0] for each in found}
    kept = {}
    for path, alike in skipped.items():
        failures = [failure for group in alike for failure in group.failures]
        if all(edges[id(each)] in homes for each in failures):
            for each in failures:
                homes[edges[id(each)]].failures.append(each)
        else:
            kept[path] = alike
    return kept


def _unclaimed(
    found: list[Acceptance], groups: list[Group], skipped: dict[Path, list[Group]]
) -> list[Acceptance]:
    """Adds each random failure to the group that the sweep has for it, and returns the rest."""
    homes = homes_of(groups, found, _kinship)
    by_setting = [each for each in groups if each.failures[0].case.mistake in OF_A_POSITION]
    rest = []
    for each in (each for each in found if each.failure.origin.is_random):
        path = each.fault.path
        around = (group for end in range(len(path) + 1) for group in skipped.get(path[:end], ()))
        akin = filter(None, map(homes.get, _kinship(each)))
        if home := next(chain(around, akin, by_setting), None):
            home.failures.append(each.failure)
        else:
            rest.append(each)
    return rest


def _kinship(found: Acceptance) -> list[Hashable]:
    """What a random failure may share with one of the sweep, most telling first."""
    return [*((edge, found.failure.diagnosis.name) for edge in found.edges), *found.edges]


def _of_novel(found: list[Acceptance], evidence: Evidence) -> Iterator[Group]:
    refused = {_probe(case) for case in evidence.refused}
    # Its like may have been refused for something else, so a known habit is the likelier.
    by_setting = [a for a in found if _probe(a.failure.case) in refused and not a.is_habitual]
    for alike in by_key(by_setting, lambda each: each.failure.invariant):
        yield as_group(alike, _AMONG_OTHERS)
    in_settings = set(by_setting)
    unmet = [each for each in found if each not in in_settings]
    for alike in by_key(unmet, lambda a: (*a.check, a.mistyping, a.failure.diagnosis.code)):
        fault = alike[0].fault
        diagnosis = not_required(alike) if fault.keyword == "required" else alike[0].mistyping
        yield as_group(alike, diagnosis or accepted(alike[0].failure.case.mistake, fault.keyword))


def _probe(case: Case) -> Hashable:
    return case.location, case.keyword, case.mistake.name


def _mark_keywords_never_enforced(
    groups: list[Group], found: list[Acceptance], guards: Guards, evidence: Evidence
) -> None:
    """A keyword that no place enforces in full is one mistake, whatever its values."""
    lax = {(f.place, f.case.keyword) for group in groups for f in group.failures}
    sound = {c.keyword for c in evidence.refused if (c.place, c.keyword) not in lax}
    faults = {id(each.failure): each.fault for each in found}
    firsts = [(g, faults[id(g.failures[0])]) for g in groups if id(g.failures[0]) in faults]
    for alike in by_key(firsts, lambda pair: (pair[0].diagnosis.code, pair[1].keyword)):
        keyword = alike[0][1].keyword
        is_ignored = all(guards.skipped(fault) is not None for _, fault in alike)
        is_repeated = len({group.roots for group, _ in alike}) > 1
        if keyword not in sound and (is_ignored or is_repeated):
            for group, _ in alike:
                group.roots += (root("everywhere"),)
