"""Tracing refused documents by what they share, where experiments cannot isolate the cause.

A refusal does not say which part of the document was to blame, and it need not be the part that
the case is about. What many refused documents share, and no accepted one has, is the likelier.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.case import Invariant, Role
from conformance.document.pointer import Steps, pointer
from conformance.generate.mistakes import NAME, PLAIN
from conformance.invariants.check import Failure
from conformance.invariants.terms import OWNERS
from conformance.invariants.versioning import NEW, OLD
from conformance.triage.group import Group, is_aimed
from conformance.triage.localise.features import Feature, Lacking, Position, Suspects
from conformance.triage.localise.refusals import ANY_VALUE, DEMANDED, VALID_VALUE

_COMMONEST = 60
_SHRUNK = 5  # random refusals that are traced to their cause; the rest join those
INFERRED = (VALID_VALUE, DEMANDED, ANY_VALUE)  # whatever each case was about


@dataclass
class _Refused:
    failure: Failure
    suspects: dict[Feature, Steps]

    def is_own(self, feature: Feature) -> bool:
        """Is the feature what the case is about, or the object that holds that?"""
        if feature.is_trait:
            return False
        place, mine = pointer(self.suspects[feature]), self.failure.pointer
        holds = isinstance(feature.mark, frozenset) and mine.rpartition("/")[0] == place
        return place == mine or holds

    def is_probing(self, feature: Feature) -> bool:
        """Did the case choose the value, rather than take whatever fitted?"""
        plain = self.failure.case.mistake == PLAIN or is_of_version(self.failure)
        return self.is_own(feature) and not plain


@dataclass
class Blame:
    invariant: Invariant
    failures: list[Failure]
    ties: list[Hashable]
    positions: set[Position] = field(default_factory=set)


def blames(
    failures: list[Failure], suspects: Suspects, shrink: Callable[[Failure], Failure] | None
) -> list[Blame]:
    _try_out_the_commonest(failures, suspects)
    refusals = [_Refused(failure, suspects.of(failure.case)) for failure in failures]
    aimed = [each for each in refusals if is_aimed(each.failure)]
    # A value that is proved guilty may be in every document, and make all beside it look guilty.
    causes = list(
        _shared_causes(aimed, lambda f: bool(f.position.owner and suspects.verdicts.get(f)))
    )
    causes += _causes_of_aimed(aimed, causes)
    stray = [each for each in refusals if not is_aimed(each.failure)]
    _trace(stray, causes, suspects, shrink)
    return causes


def _try_out_the_commonest(failures: list[Failure], suspects: Suspects) -> None:
    holders: dict[Feature, list[Failure]] = {}
    for failure in filter(is_aimed, failures):
        for feature in suspects.of(failure.case):
            holders.setdefault(feature, []).append(failure)
    for feature in sorted(holders, key=lambda each: -len(holders[each]))[:_COMMONEST]:
        suspects.try_out(holders[feature][0].case, feature)


def _causes_of_aimed(refusals: list[_Refused], known: list[Blame]) -> list[Blame]:
    examples = [each for each in refusals if each.failure.invariant is Invariant.RULES]
    # Fitting puts all sorts of values at a place that a rule binds, in cases about other places.
    bound = {s for each in examples for s in _own_cause(each).positions if not s.owner}
    beside = [
        each
        for each in refusals
        if any(
            f.position in bound and not (f.is_trait or each.is_probing(f)) for f in each.suspects
        )
    ]
    taken = set(map(id, beside))
    refusals = [each for each in refusals if id(each) not in taken]
    causes = list(_shared_causes(refusals, lambda _: True))
    examples = [each for each in refusals if each.failure.invariant is Invariant.RULES]
    causes += (_own_cause(e) for e in refusals if e.failure.invariant is not Invariant.RULES)
    of_roles = [cause for cause in known + causes if cause.invariant in OWNERS.values()]
    for each in examples:  # one may hold a value that is refused without any rule
        _join_or_add(each, of_roles, causes)
    for each in beside:
        _join_or_add(each, [c for c in causes if c.invariant is Invariant.RULES] or causes, causes)
    return causes


def _join_or_add(refusal: _Refused, candidates: list[Blame], causes: list[Blame]) -> None:
    if known := _cause_of(refusal, candidates):
        known.failures.append(replace(refusal.failure, place=""))
    else:
        causes.append(_own_cause(refusal))


def _shared_causes(
    refusals: list[_Refused], eligible: Callable[[Feature], bool]
) -> Iterator[Blame]:
    """Takes out of `refusals` those that share a suspect with a case about another place."""
    while True:
        counts = Counter(feature for each in refusals for feature in each.suspects)
        telling = {f: None for e in refusals for f in e.suspects if f.is_place or not e.is_own(f)}
        shared = [feature for feature in telling if counts[feature] > 1 and eligible(feature)]
        shared.sort(key=lambda feature: (-counts[feature], *_likelihood(feature)))
        for culprit in shared:
            found = [each for each in refusals if culprit in each.suspects]
            if _point_to_one_cause([each.failure for each in found], culprit):
                break
        else:
            return
        refusals[:] = [each for each in refusals if culprit not in each.suspects]
        yield from _blame(culprit, found)


def _point_to_one_cause(failures: list[Failure], culprit: Feature) -> bool:
    """Cases about one place, like examples of rules, share values that may well be innocent."""
    places = {each.place for each in failures}
    of_schema = any(each.invariant is not Invariant.RULES for each in failures)
    is_general = culprit.is_trait or culprit.is_place
    return of_schema and (is_general or len(places) > 1 or places == {""})


def _likelihood(feature: Feature) -> tuple[bool, ...]:
    """Least for the likeliest culprit: an unknown tag, a member, a value with a role, a value."""
    position, mark = feature
    return (
        position.role is not Role.VERSION,
        mark is not None,
        not isinstance(mark, str),
        not feature.is_trait,
        not position.owner,
    )


def _blame(culprit: Feature, found: list[_Refused]) -> Iterator[Blame]:
    direct = [e.failure for e in found if e.is_own(culprit) and not is_of_version(e.failure)]
    invariant = culprit.position.owner or (direct[0].invariant if direct else Invariant.VALIDATION)
    if invariant is Invariant.VALIDATION:  # a version's promise is broken as well
        if versions := [each.failure for each in found if is_of_version(each.failure)]:
            yield Blame(Invariant.VERSIONING, versions, [culprit.position])
        found = [each for each in found if not is_of_version(each.failure)]
    failures = [each.failure if each.is_own(culprit) else _pointed(each, culprit) for each in found]
    if invariant is Invariant.VALIDATION and culprit.is_place and direct:
        failures, direct = [replace(_pointed(e, culprit), diagnosis=ANY_VALUE) for e in found], []
    ties: list[Hashable] = [culprit.position, culprit.position.kin]
    ties += (("at", each.place) for each in direct)
    if culprit.is_place and not culprit.position.place:  # whole documents, of whichever branch
        ties.append("whole")
    if failures:
        yield Blame(invariant, failures, ties, {culprit.position})


def is_of_version(failure: Failure) -> bool:
    return failure.diagnosis.name in (OLD, NEW)


def _pointed(refusal: _Refused, culprit: Feature) -> Failure:
    failure = refusal.failure
    member = (culprit.mark.name,) if isinstance(culprit.mark, Lacking) else ()
    cause = failure.diagnosis if is_of_version(failure) else DEMANDED if member else VALID_VALUE
    place = pointer((*refusal.suspects[culprit], *member))
    return replace(
        failure, diagnosis=cause, pointer=place, place=culprit.position.place + pointer(member)
    )


def _own_cause(refusal: _Refused) -> Blame:
    failure = refusal.failure
    own = [feature for feature in refusal.suspects if refusal.is_own(feature)]
    of_name = failure.case.mistake == NAME  # then other names of that object may fail alike
    positions = {f.position for f in own if of_name or not isinstance(f.mark, frozenset)}
    if is_of_version(failure):
        owners = [position.owner for position in positions if position.owner]
        if owners:
            return Blame(owners[0], [failure], [*positions], positions)
    ties: list[Hashable] = [("at", failure.place or failure.diagnosis.name), *positions]
    if failure.invariant is Invariant.RULES or is_of_version(failure):
        ties.append(failure.diagnosis.name)
    return Blame(failure.invariant, [failure], ties, positions)


def _trace(
    stray: list[_Refused],
    causes: list[Blame],
    suspects: Suspects,
    shrink: Callable[[Failure], Failure] | None,
) -> None:
    """Add random and respelt documents to the causes that are known, or find theirs."""
    traced = 0
    for refusal in sorted(stray, key=lambda each: each.failure.plainness()):
        failure = refusal.failure
        known = _cause_of(refusal, causes)
        if not known and shrink and not failure.repeat and traced < _SHRUNK:
            traced += 1
            failure = shrink(failure)
            for feature in suspects.of(failure.case):
                suspects.try_out(failure.case, feature)
            refusal = _Refused(failure, suspects.of(failure.case))
            known = _cause_of(refusal, causes)
            if not known and refusal.suspects:
                guilty = [each for each in refusal.suspects if suspects.verdicts.get(each)]
                culprit = min(guilty or refusal.suspects, key=_likelihood)
                invariant = culprit.position.owner or Invariant.VALIDATION
                pointed = _pointed(refusal, culprit)
                causes.append(Blame(invariant, [pointed], [culprit.position], {culprit.position}))
                continue
        if (
            not known
            and causes
            and not failure.repeat
            and (traced >= _SHRUNK or not refusal.suspects)
        ):
            known = next((each for each in causes if each.invariant is Invariant.RULES), causes[-1])
        if known:
            known.failures.append(replace(failure, place=""))
        else:
            causes.append(Blame(failure.invariant, [failure], [failure.diagnosis.name]))


def _cause_of(refusal: _Refused, causes: list[Blame]) -> Blame | None:
    positions = {feature.position for feature in refusal.suspects}
    kin = {position.kin for position in positions}
    exact = (cause for cause in causes if cause.positions & positions)
    akin = (cause for cause in causes if any(position.kin in kin for position in cause.positions))
    # An object within a map has another place under each key, but the same subschemas.
    objects = {f.position.locations for f in refusal.suspects if isinstance(f.mark, frozenset)} - {
        ()
    }
    of_names = (cause for cause in causes if cause.failures[0].case.mistake == NAME)
    alike = (cause for cause in of_names if any(s.locations in objects for s in cause.positions))
    return next(exact, None) or next(akin, None) or next(alike, None)


def guarded(group: Group, suspects: Suspects) -> Group:
    """Shrinking must not drop a member that the target demands, and so fail for that instead."""
    own = suspects.traits(group.failures[0].case)
    return replace(group, keeps_its_cause=lambda case: suspects.traits(case) <= own)
