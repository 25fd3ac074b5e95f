"""Failures whose reply shows what is wrong, such as a value that came back changed."""

from collections.abc import Hashable
from itertools import islice

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key
from conformance.codes import Harm, code_named
from conformance.document.parse import parse
from conformance.document.pointer import at, names_in, replaced, steps_to
from conformance.document.write import excerpt, write
from conformance.generate.labels import relabelled
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import (
    ADDED,
    CHANGED,
    CUT,
    FOLDED,
    LOST,
    NORMALISED,
    TRIMMED,
    Diagnosis,
)
from conformance.invariants.duplicates import GETS_THROUGH
from conformance.invariants.members import (
    DEFAULT_ADDED,
    DEFAULT_LOST,
    EMPTY_LOST,
    NULL_ADDED,
    NULL_LOST,
    RENAMED,
    UNKNOWN_LOST,
)
from conformance.invariants.probed import RUNTIME_NAME
from conformance.invariants.terms import Terms
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import DUPLICATE_KEY, Expect
from conformance.triage.experiments import Experiments
from conformance.triage.group import Group, grouped, root
from conformance.triage.localise.acceptance import unindexed
from conformance.triage.localise.outline import Outline
from conformance.triage.localise.specimens import Specimens
from conformance.triage.localise.subschemas import roots_of, subschemas_of

_OF_ONE_MEMBER = (ADDED.code, LOST.code)
_OF_ABSENT_MEMBERS = (NULL_ADDED.code, DEFAULT_ADDED.code)
_OF_SOME_VALUES = (NULL_LOST.code, DEFAULT_LOST.code, EMPTY_LOST.code, RENAMED)
_OF_STRINGS = {each.code for each in (CHANGED, TRIMMED, FOLDED, NORMALISED, CUT)}
_URI_FORMATS = {"uri", "iri", "uri-reference", "iri-reference", "url"}
_URI = Diagnosis(
    CHANGED.name,
    "a URI is written back in another form",
    "A URL type changes case, escapes, ports and slashes. Check the string, and keep it.",
    code="uri-rewritten",
)
_ENTRY_LOST = Diagnosis(
    LOST.name,
    "entries of a map or of a free-form object are lost",
    "The members of this object are data. Read it as a map, not as a class with fixed fields.",
    code="entry-lost",
)
_OF_UNDECLARED = (UNKNOWN_LOST, _ENTRY_LOST)
_MOST_TRIED = 40
_MANY_MEMBERS = 5  # that are lost or invented alike show a habit of the writer


def localise_changes(
    failures: list[Failure], terms: Terms, experiments: Experiments | None
) -> list[Group]:
    """Where one diagnosis looks like another at a place that both have, the deeper takes both."""
    failures = [_in_view_of_schema(each, terms.contract.oracle) for each in failures]
    if experiments:
        failures = _always_lost(failures, experiments)
    failures = _reconciled(_with_runtime_names_apart(failures, terms.contract.oracle))
    # The value of a duplicate key changes as any other does, and shows less of how.
    plain = {(f.invariant, f.diagnosis.name) for f in failures if not _has_duplicate_key(f)}
    echoes = [
        f for f in failures if _has_duplicate_key(f) and (f.invariant, f.diagnosis.name) in plain
    ]
    failures = [each for each in failures if not any(each is echo for echo in echoes)]
    kinds = by_key(failures, lambda f: (f.invariant, f.diagnosis.name, f.diagnosis.code))
    groups = [grouped(part) for kind in kinds for part in _by_member(kind)]
    groups.sort(key=lambda group: -len(group.diagnosis.explains))
    kept: list[Group] = []
    for group in groups:
        if deeper := next((each for each in kept if _explains(each, group)), None):
            deeper.failures += group.failures
        else:
            group.roots, group.diagnosis = _roots(group, terms), _naming_the_member(group)
            kept.append(group)
    homes = {(g.invariant, f.diagnosis.name): g for g in reversed(kept) for f in g.failures}
    for echo in echoes:
        homes[echo.invariant, echo.diagnosis.name].failures.append(
            replace(echo, place="", pointer="")
        )
    return _with_duplicates_as_one(kept)


def _has_duplicate_key(failure: Failure) -> bool:
    return DUPLICATE_KEY in failure.case.latitude


def lost(groups: list[Group]) -> set[str]:
    """The pointers of the declared members that are lost whatever their value."""
    losses = (group for group in groups if group.diagnosis.code == LOST.code)
    return {unindexed(failure.pointer) for group in losses for failure in group.failures}


def _in_view_of_schema(failure: Failure, oracle: Oracle) -> Failure:
    """A URI that changes is rewritten whatever the change, and a map has no members to declare."""
    code = failure.diagnosis.code
    if code in (LOST.code, NULL_LOST.code, EMPTY_LOST.code):
        holder = replace(failure, pointer=failure.pointer.rpartition("/")[0])
        if subschemas_of(failure, oracle).is_declared:
            return failure
        if any(node.properties for node in subschemas_of(holder, oracle).nodes):
            return replace(failure, diagnosis=UNKNOWN_LOST)
        return replace(failure, diagnosis=_ENTRY_LOST) if code == LOST.code else failure
    if code in _OF_STRINGS:
        formats = {node.format for node in subschemas_of(failure, oracle).nodes}
        if formats & _URI_FORMATS:
            return replace(failure, diagnosis=replace(_URI, name=failure.diagnosis.name))
    return failure


def _with_runtime_names_apart(failures: list[Failure], oracle: Oracle) -> list[Failure]:
    """Where any undeclared member is lost, it means nothing that `__proto__` is."""
    losses = [each for each in failures if each.diagnosis.name == LOST.name]
    apart = {id(each) for each in losses if _is_of_runtime(each, oracle)}
    wider = {
        f.place: f.diagnosis for f in losses if f.diagnosis in _OF_UNDECLARED and id(f) not in apart
    }
    cause = replace(RUNTIME_NAME, name=LOST.name)
    return [
        replace(f, diagnosis=wider.get(f.place, cause)) if id(f) in apart else f for f in failures
    ]


def _is_of_runtime(failure: Failure, oracle: Oracle) -> bool:
    return _member(failure) in RUNTIME_NAMES and not subschemas_of(failure, oracle).is_declared


def _always_lost(failures: list[Failure], experiments: Experiments) -> list[Failure]:
    """A member that was only ever sent empty is tried with a value that is not."""
    specimens, contract = Specimens(experiments.terms.contract), experiments.terms.contract
    doubtful = [each for each in failures if each.diagnosis.code in _OF_SOME_VALUES[:3]]
    certain = {_spot(each) for each in failures if each.diagnosis.code == LOST.code}
    for first, *_ in by_key(doubtful, _spot)[:_MOST_TRIED]:
        document = parse(first.case.text)
        if _spot(first) in certain or (steps := steps_to(document, first.pointer)) is None:
            continue
        declared = Outline(document, contract).declared(steps)
        others = (v for _, v in specimens.of(declared) if v and v != at(document, steps))
        for value in islice(others if declared else (), 1):
            case = relabelled(contract, first.case, write(replaced(document, steps, value)))
            seen = experiments.replay([case]) if case.expect is Expect.ACCEPT else None
            again = (
                each for each in (seen.failures if seen else ()) if each.diagnosis.code == LOST.code
            )
            certain |= {_spot(first)} & set(map(_spot, again))
    return [
        replace(f, diagnosis=LOST)
        if f.diagnosis.code in _OF_SOME_VALUES[:3] and _spot(f) in certain
        else f
        for f in failures
    ]


def _spot(failure: Failure) -> Hashable:
    return failure.invariant, failure.place, _member(failure)


def _reconciled(failures: list[Failure]) -> list[Failure]:
    """A member that is always lost is lost when it is null too, and that says nothing more."""

    def key(failure: Failure, member: str | None = None) -> Hashable:
        return failure.invariant, failure.diagnosis.name, failure.place, member or _member(failure)

    plain = {key(f): f.diagnosis for f in failures if f.diagnosis.code in _OF_ONE_MEMBER}
    plain |= {key(f): f.diagnosis for f in failures if f.diagnosis.code in _OF_ABSENT_MEMBERS}
    plain |= {key(f, "/"): f.diagnosis for f in failures if f.diagnosis is _ENTRY_LOST}
    failures = [
        replace(f, diagnosis=plain.get(key(f)) or plain.get(key(f, "/")) or f.diagnosis)
        if f.diagnosis.code in _OF_SOME_VALUES
        else f
        for f in failures
    ]
    # A member that is dropped is not renamed, though one that is filled in has the same value.
    arrivals = {
        f.place for f in failures if (f.diagnosis.name, f.diagnosis.code) == (ADDED.name, RENAMED)
    }
    return [
        replace(f, diagnosis=UNKNOWN_LOST if f.tolerable else LOST)
        if f.diagnosis.code == RENAMED and f.place not in arrivals
        else f
        for f in failures
    ]


def _member(failure: Failure) -> str:
    return failure.pointer.rpartition("/")[2]


def _by_member(failures: list[Failure]) -> list[list[Failure]]:
    if failures[0].diagnosis.code not in _OF_ONE_MEMBER:
        return [failures]
    members = by_key(failures, _member)
    return members if len(members) < _MANY_MEMBERS else [failures]


def _naming_the_member(group: Group) -> Diagnosis:
    diagnosis, names = group.diagnosis, {names_in(each.pointer)[-1:] for each in group.failures}
    if diagnosis.code not in _OF_ONE_MEMBER or len(names) > 1:
        return diagnosis
    member = f"the member {excerpt(names.pop()[0])}"
    return replace(diagnosis, message=diagnosis.message.replace("a member", member))


def _roots(group: Group, terms: Terms) -> tuple[str, ...]:
    code = code_named(group.diagnosis.code)
    if code.name in _OF_ONE_MEMBER:
        return tuple(sorted({root(_member(each)) for each in group.failures}))
    if group.diagnosis is _ENTRY_LOST:
        holders = [replace(f, pointer=f.pointer.rpartition("/")[0]) for f in group.failures]
        return tuple(roots_of(holders, terms.contract.oracle))
    if code.is_local and code.harm is Harm.DATA_CHANGED:
        return tuple(roots_of(group.failures, terms.contract.oracle))
    return (root(group.diagnosis.name),)


def _explains(deeper: Group, group: Group) -> bool:
    name = group.diagnosis.name
    if deeper.invariant is not group.invariant or name not in deeper.diagnosis.explains:
        return False
    places = {failure.place for failure in deeper.failures}
    return not group.places or any(failure.place in places for failure in group.failures)


def _with_duplicates_as_one(groups: list[Group]) -> list[Group]:
    """How duplicate keys are read is one decision, and above all a way to carry text in."""
    alike = [group for group in groups if group.diagnosis is GETS_THROUGH]
    chief = next((group for group in alike if group.invariant is Invariant.IDENTIFIERS), None)
    if chief is None:
        return groups
    chief.failures += [each for group in alike if group is not chief for each in group.failures]
    return [group for group in groups if group is chief or group.diagnosis is not GETS_THROUGH]
