"""The cases that a narrowed run left out, and that the diagnosis of its failures depends on."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from conformance.case import Case
from conformance.codes import Harm, code_named
from conformance.document.pointer import names_in
from conformance.generate.mistakes import PLAIN
from conformance.invariants.check import Failure, Symptom
from conformance.schema.verdict import Expect
from conformance.triage.evidence import Evidence
from conformance.triage.group import Group

_PLACES = 6  # of one group
_ELSEWHERE = 12  # cases like a failing one, at other places
_AROUND = 60  # cases from the part of the document that holds a place


class Neighbours:
    """`sweep` is called only if a failure needs it. At most `most` of its cases are given."""

    def __init__(self, sweep: Callable[[], Iterable[Case]], most: int) -> None:
        self._make_sweep = sweep
        self._sent: set[str] = set()
        self._room = most

    def of(self, groups: list[Group], seen: Evidence) -> list[Case]:
        """Those that were not sent or given before."""
        answered = (*seen.accepted, *seen.refused, *(each.origin for each in seen.failures))
        self._sent.update(case.id for case in answered)
        wanted: dict[str, Case] = {}
        for group in (each for each in groups if not each.is_settled):
            placed = {each.place: each for each in reversed(group.failures) if _needs_more(each)}
            for failure in islice(reversed(placed.values()), _PLACES):
                wanted |= {c.id: c for c in self._near(failure) if c.id not in self._sent}
        cases = list(wanted.values())[: self._room]
        self._room -= len(cases)
        self._sent.update(wanted)
        return cases

    @cached_property
    def _sweep(self) -> list[tuple[Case, tuple[str, ...]]]:
        return [(case, _unindexed(case.pointer)) for case in self._make_sweep()]

    def _near(self, failure: Failure) -> Iterator[Case]:
        case, where = failure.case, _unindexed(failure.pointer)
        expect = Expect.REJECT if failure.symptom is Symptom.ACCEPTED else Expect.ACCEPT
        sweep = [(each, at) for each, at in self._sweep if each.expect is expect]
        is_own = expect is Expect.REJECT and not case.is_random
        yield from (c for c, at in sweep if (c.place == case.place if is_own else at == where))
        if expect is Expect.REJECT:  # its member may be unknown, and then is lost too
            yield from (c for c, at in self._sweep if at == where and c.mistake == PLAIN)
        # One habit shows at many places, and a valid value is blamed only if others are innocent.
        alike = (case.mistake.name, PLAIN.name)
        for name in alike:
            yield from islice((c for c, _ in sweep if c.mistake.name == name), _ELSEWHERE)
        # Nothing may be checked in a larger part of the document, or nothing accepted.
        while True:
            where = where[:-1]
            checks = {
                (c.place, c.keyword, c.location): c
                for c, at in reversed(sweep)
                if at[: len(where)] == where
            }
            yield from list(checks.values())[:: len(checks) // _AROUND + 1]
            if not where:
                return


def _needs_more(failure: Failure) -> bool:
    """A crash, a broken rule and a wrong text as a whole are what they are."""
    if failure.symptom is Symptom.WRONG:
        return (
            bool(failure.pointer) and code_named(failure.diagnosis.code).harm is Harm.DATA_CHANGED
        )
    return failure.symptom in (Symptom.ACCEPTED, Symptom.REFUSED) and not failure.case.rule


def _unindexed(pointer: str) -> tuple[str, ...]:
    return tuple("*" if name.isdecimal() else name for name in names_in(pointer))
