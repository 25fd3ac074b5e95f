"""The root causes of invalid documents that were accepted."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from conformance.case import Case, Invariant
from conformance.clusters import by_key, linked
from conformance.engine.recorder import Recorder
from conformance.generate.mistakes import EXTRA, LATER_ENTRY, LATER_ITEM, UNDECLARED
from conformance.generate.strings.mistakes import UNICODE_CLASS
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.terms import Terms
from conformance.triage.group import Group, grouped, with_its_like
from conformance.triage.strings import Place, probed_string
from conformance.triage.theories import ANY_DIGIT, ANY_LETTER, Theory
from conformance.triage.violations import with_its_violation

_WIDE = ("everything", "unchecked", LATER_ITEM.name)
_UNCHECKED_STRING = Diagnosis(
    "unchecked-string",
    "any string is accepted",
    "The schema's pattern or list of values is not applied here.",
    code="any-string-accepted",
)


class _Part(NamedTuple):
    failures: list[Failure]
    cause: Diagnosis | None = None  # where more is known than each probe tells
    sharp: bool = False


def merge_accepted(
    failures: list[Failure], recorder: Recorder, terms: Terms, *, whole: bool
) -> list[Group]:
    groups: list[Group] = []
    failures = [with_its_violation(failure, terms.contract.oracle) for failure in failures]
    refused = _refusals(recorder, {failure.place for failure in failures}) if whole else {}
    swept = [failure for failure in failures if not failure.origin.is_random]
    for mine in by_key(swept, lambda failure: failure.invariant):
        rest = mine
        if whole:
            regions, rest = _unchecked_regions(mine, swept, recorder)
            groups += regions
        parts = _parts(rest, refused, terms)
        groups += map(_joined, linked(parts, _ties))
    # The sweep has had the like of these refused, so it is where they stand that lets them in.
    novel = _unclaimed([each for each in failures if each.origin.is_random], groups)
    return groups + list(map(grouped, by_key(novel, lambda failure: failure.invariant)))


def _refusals(recorder: Recorder, places: set[str]) -> dict[str, list[Case]]:
    """The near misses that were refused, for each place of which all have been kept."""
    refused: dict[str, list[Case]] = {place: [] for place in places}
    for case in recorder.refused.cases:
        if case.place in places:
            refused[case.place].append(case)
    return {
        place: cases for place, cases in refused.items() if len(cases) == recorder.guarded[place]
    }


def _kinship(failure: Failure) -> list[Hashable]:
    """What a random failure may share with another, most telling first."""
    edge = failure.case.location, failure.case.keyword, failure.case.rule
    return [(edge, failure.cause.name), edge, failure.cause.name]


def _unclaimed(randoms: list[Failure], groups: list[Group]) -> Iterator[Failure]:
    """Adds each random failure to the group that the sweep has for it, and yields the rest."""
    homes: dict[Hashable, Group] = {}

    def claim(group: Group, failure: Failure) -> None:
        for key in _kinship(failure):
            homes.setdefault((group.invariant, key), group)

    for group in groups:
        for failure in group.failures:
            claim(group, failure)
    wide = {group.invariant: group for group in reversed(groups) if group.cause.name in _WIDE}
    for failure in randoms:
        akin = (homes.get((failure.invariant, key)) for key in _kinship(failure))
        if home := next(filter(None, akin), wide.get(failure.invariant)):
            home.failures.append(failure)
            claim(home, failure)
        else:
            yield failure


def _unchecked_regions(
    mine: list[Failure], everyone: list[Failure], recorder: Recorder
) -> tuple[list[Group], list[Failure]]:
    """Parts of the document in which no near miss is refused, and the failures outside them."""
    if not recorder.guarded and _is_wide(everyone):
        hint = "No near miss was refused. Does the adapter pass on the validator's answer?"
        return [
            grouped(
                mine,
                Diagnosis(
                    "everything",
                    "invalid documents are all accepted",
                    hint,
                    code="everything-accepted",
                ),
            )
        ], []
    guarded = {outer for place in recorder.guarded for outer in _around(place)}
    regions: dict[str, list[Failure]] = {}
    for failure in everyone:
        region = next((each for each in _around(_flawed(failure)) if each not in guarded), None)
        if region is not None and (failure.case.keyword or failure.place):
            regions.setdefault(region, []).append(failure)
    inside = {id(f): name for name, found in regions.items() if _is_wide(found) for f in found}
    taken = [failure for failure in mine if id(failure) in inside]
    groups = []
    # The same definition may be unchecked at several places.
    for found in linked(
        taken, lambda f: [("in", inside[id(f)]), (f.case.location, f.case.keyword)]
    ):
        region = inside[id(found[0])]
        where = (
            f"inside {region[:-1] or 'the document'}" if region.endswith("/") else f"at {region}"
        )
        hint = "No near miss was refused there. Apply its subschema, with all that it refers to."
        groups.append(
            grouped(
                found,
                Diagnosis(
                    "unchecked", f"nothing is checked {where}", hint, code="subschema-unchecked"
                ),
            )
        )
    return groups, [failure for failure in mine if id(failure) not in inside]


def _flawed(failure: Failure) -> str:
    """The place of the flaw. A member lies inside the object that it is tried on."""
    is_inside = failure.case.mistake in (*UNDECLARED, LATER_ENTRY)
    return failure.place + "/" if is_inside else failure.place


def _is_wide(failures: list[Failure]) -> bool:
    """Is more unchecked than one keyword, or the keywords of one string?"""
    swept = [each for each in failures if each.case.keyword]
    edges = {(each.place, each.case.keyword) for each in swept}
    return len(edges) > 1 and any(probed_string(each.case) is None for each in swept)


def _around(place: str) -> Iterator[str]:
    """What holds a place, from the root inwards. "/a/" is all inside "/a", without "/a" itself."""
    for index, character in enumerate(place):
        if character == "/":
            yield place[:index]
            yield place[: index + 1]
    yield place


def _parts(failures: list[Failure], refused: dict[str, list[Case]], terms: Terms) -> list[_Part]:
    strings: list[Failure] = []
    parts = []
    # Where any unknown member gets in, it means nothing that the special ones do.
    takes_any_member = any(failure.case.mistake == EXTRA for failure in failures)
    for failure in failures:
        # Only the probes that were refused can tell one theory from another.
        if failure.place in refused and probed_string(failure.case):
            strings.append(failure)
        elif failure.case.mistake in UNDECLARED and not takes_any_member:
            parts.append(_Part([failure], failure.cause, sharp=True))
        else:
            parts.append(_Part([failure]))
    oracle = terms.contract.oracle
    places = [
        Place(found, refused[found[0].place], oracle)
        for found in by_key(strings, lambda failure: failure.place)
    ]
    known: list[Theory] = [theory for p in places for theory, _ in p.explain() if theory]
    for place in places:
        for theory, found in place.explain(known):
            if theory:
                parts.append(_Part(found, theory.cause, theory.sharp))
            else:
                parts.append(_Part(found, _UNCHECKED_STRING if place.is_unchecked else None))
    return parts


def _ties(part: _Part) -> Iterator[Hashable]:
    if part.cause:
        yield "cause", part.cause.name
    if part.cause in (ANY_DIGIT.cause, ANY_LETTER.cause):  # one engine widens both
        yield "mistake", UNICODE_CLASS.name
    if part.sharp:
        return
    for failure in part.failures:
        case = failure.case
        if case.rule and failure.invariant is Invariant.RULES:
            yield "rule", case.rule
            continue
        yield "mistake", failure.cause.name
        if case.keyword:
            yield "edge", case.place, case.keyword
        if probed_string(case):
            yield "string", case.pointer
        elif case.keyword and case.location:
            yield "edge", case.location, case.keyword


def _has_wider_classes(part: _Part) -> bool:
    """Does a class other than that of digits take in too much?"""
    if part.cause:
        return part.cause is ANY_LETTER.cause
    return any(each.case.mistake == UNICODE_CLASS for each in part.failures)


def _joined(parts: list[_Part]) -> Group:
    failures = [failure for part in parts for failure in part.failures]
    explained = [part for part in parts if part.cause]
    if any(map(_has_wider_classes, parts)):
        explained = [part for part in explained if part.cause is not ANY_DIGIT.cause]
    if explained:
        return grouped(failures, max(explained, key=lambda part: len(part.failures)).cause)
    return with_its_like(grouped(failures))
