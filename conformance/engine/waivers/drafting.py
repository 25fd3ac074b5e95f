"""The narrowest waivers that cover a finding under any seed."""

import glob
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conformance.case import Case
from conformance.clusters import by_key
from conformance.engine.waivers.subject import Mark, kinship
from conformance.engine.waivers.waiver import RANDOM, Waiver, is_breakdown, is_by_chance
from conformance.invariants.check import Failure, Symptom
from conformance.schema.verdict import Expect
from conformance.triage.group import Group

_MANY = 50  # a wrong output in more cases than this is waived by its places
_FEWEST_FOR_A_GLOB = 4
_SPARED_AFTER = 8  # crashes for one mistake, after which its other cases are not sent


def for_group(group: Group, due: dict[str, Expect], blank: Waiver) -> Iterator[Waiver]:
    """`due`: the right answer to each case there is."""
    steady = [each for each in group.failures if not is_by_chance(each.origin)]
    known = set(map(kinship, steady))
    strays = [each for each in group.failures if kinship(each) not in known]
    steady += (each for each in strays if each.origin.is_recorded)
    for alike in by_key(steady, lambda failure: _mark(failure).symptom):
        waiver = replace(blank, symptom=glob.escape(_mark(alike[0]).symptom))
        if alike[0].scenario:
            yield from _for_scenarios(waiver, alike)
        else:
            yield _narrowed(waiver, alike, due)
    strays = [each for each in strays if each.origin.is_random]
    for alike in by_key(strays, lambda failure: _mark(failure).symptom):
        mistakes = _literals(each.case.mistake.name for each in alike)
        yield replace(blank, symptom=_mark(alike[0]).symptom, mistakes=mistakes, cases=(RANDOM,))


def _for_scenarios(waiver: Waiver, failures: list[Failure]) -> Iterator[Waiver]:
    """Many scenarios share an id, so it takes their places and details to tell them apart."""
    waiver = replace(waiver, invariant=str(failures[0].invariant))
    ids = {each.origin.id for each in failures}
    waiver = replace(waiver, cases=_literals(ids) if len(ids) <= _MANY else ())
    at_places = by_key(failures, lambda each: _mark(each).place)
    details = ((_mark(own[0]).place, _literals(each.detail for each in own)) for own in at_places)
    for alike in by_key(details, lambda each: each[1]):
        places, named = _literals(place for place, _ in alike), alike[0][1]
        yield replace(waiver, places=places, details=named if any(named) else ())


def _narrowed(waiver: Waiver, failures: list[Failure], due: dict[str, Expect]) -> Waiver:
    places = _literals(_mark(each).place for each in failures)
    mistakes = Counter(each.case.mistake.name for each in failures)
    if is_breakdown(failures[0]):  # which of a mistake's cases are sent depends on the others
        is_cut = failures[0].symptom is Symptom.HUNG or max(mistakes.values()) >= _SPARED_AFTER
        return replace(waiver, mistakes=_literals(mistakes), places=() if is_cut else places)
    is_answer = failures[0].symptom in (Symptom.ACCEPTED, Symptom.REFUSED)
    if any(each.repeat for each in failures):  # so does which cases are followed up
        return replace(waiver, places=places, mistakes=_literals(mistakes) if is_answer else ())
    if len(failures) > _MANY and not is_answer:
        return replace(waiver, places=places)
    wrong = Expect.REJECT if failures[0].symptom is Symptom.ACCEPTED else Expect.ACCEPT
    failing = {each.origin.id for each in failures}
    passing = [name for name, answer in due.items() if answer is wrong and name not in failing]
    names = {_name(each.origin) for each in failures}
    return replace(waiver, cases=_patterns(names, failing, passing))


def _name(case: Case) -> str:
    return case.found_as if case.found_as and not is_by_chance(case) else case.id


def _patterns(names: set[str], failing: set[str], passing: list[str]) -> tuple[str, ...]:
    """A glob stands for several ids only where every case that it matches has failed."""
    barred = {pattern for name in passing for pattern in _globs(name)}
    uses = Counter(pattern for name in failing for pattern in _globs(name))

    def pattern(name: str) -> str:
        usable = (g for g in _globs(name) if g not in barred and uses[g] >= _FEWEST_FOR_A_GLOB)
        return next(usable, glob.escape(name))

    return tuple(sorted(set(map(pattern, names))))


def _globs(name: str) -> Iterator[str]:
    """For each start of an id up to a colon, but for the invariant alone."""
    colons = [at for at, character in enumerate(name) if character == ":"][1:]
    if ":corpus:" not in name:
        yield from (glob.escape(name[: at + 1]) + "*" for at in colons)


def _literals(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(glob.escape, texts))))


def _mark(failure: Failure) -> Mark:
    assert isinstance(failure.mark, Mark)
    return failure.mark
