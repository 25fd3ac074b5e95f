"""The cases that a narrowed run left out, and that the diagnosis of its failures depends on."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from conformance.case import Case
from conformance.codes import Harm, code_named
from conformance.document.pointer import names_in
from conformance.generate.mistakes import PLAIN
from conformance.invariants.check import Failure, Symptom
from conformance.schema.verdict import Expect
from conformance.triage.evidence import Evidence
from conformance.triage.faults import UNIONS

_PLACES = 6  # for one kind of failure
_ELSEWHERE = 12  # cases like a failing one, at other places
_AROUND = 60  # cases from the part of the document that holds a place


def neighbours(make_sweep: Callable[[], Iterable[Case]], most: int, seen: Evidence) -> list[Case]:
    """The sweep is made only if a failure needs it. A refusal has experiments of its own."""
    kinds: dict[str, dict[str, Failure]] = {}
    for each in filter(_needs_more, seen.failures):
        kinds.setdefault(each.diagnosis.code, {}).setdefault(each.place, each)
    sweep = [(case, _unindexed(case.pointer)) for case in (make_sweep() if kinds else ())]
    sent = {case.id for case in (*seen.accepted, *seen.refused, *(f.origin for f in seen.failures))}
    failures = (each for placed in kinds.values() for each in islice(placed.values(), _PLACES))
    near = {case.id: case for each in failures for case in _near(each, sweep)}
    return [case for case in near.values() if case.id not in sent][:most]


def _near(failure: Failure, every: list[tuple[Case, tuple[str, ...]]]) -> Iterator[Case]:
    case, where = failure.case, _unindexed(failure.pointer)
    expect = Expect.REJECT if failure.symptom is Symptom.ACCEPTED else Expect.ACCEPT
    sweep = [(each, at) for each, at in every if each.expect is expect]
    yield from (c for c, at in sweep if at == where or c.place == case.place)
    # Its member may be unknown, and then is lost too.
    yield from (c for c, at in every if at == where and c.mistake == PLAIN)
    yield from islice((c for c, _ in sweep if c.mistake == case.mistake), _ELSEWHERE)
    for end in reversed(range(len(where) or 1)):  # nothing may be checked in a larger part
        around = (c for c, at in reversed(sweep) if at[:end] == where[:end])
        checks = {(c.place, c.keyword, c.location): c for c in around}
        yield from islice((c for c in checks.values() if c.keyword in UNIONS), _ELSEWHERE)
        yield from list(checks.values())[:: len(checks) // _AROUND + 1]


def _needs_more(failure: Failure) -> bool:
    """A crash, a broken rule and a wrong text as a whole are what they are."""
    is_change = failure.pointer and code_named(failure.diagnosis.code).harm is Harm.DATA_CHANGED
    return bool(is_change) or (failure.symptom is Symptom.ACCEPTED and not failure.case.rule)


def _unindexed(pointer: str) -> tuple[str, ...]:
    return tuple("*" if name.isdecimal() else name for name in names_in(pointer))
