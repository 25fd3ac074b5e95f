"""Which edits of an accepted document get it refused, or set off a crash.

The failing document is written as edits from the nearest accepted one, and those are reduced. One
edit that remains blames a value. Two are a rule between members.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import NamedTuple

from conformance.ddmin import SpentError, Trial, ddmin
from conformance.document.pointer import Steps, pointer
from conformance.document.values import ABSENT, Json, is_number, type_of
from conformance.document.write import write
from conformance.generate.outline import Edit, Outline, edited, is_same
from conformance.generate.specimens import Specimens
from conformance.triage.answers import RightAnswers, Wrong
from conformance.triage.experiments import Experiments

_TRIALS = 40  # of one reduction
_HOSTS = 3  # accepted values that are tried in the place of a failing one
_ALTERNATIVES = 60  # that are tried where there is no such value
_SIBLINGS = 25


class Culprit(NamedTuple):
    outline: Outline  # of a small document that fails
    places: tuple[Steps, ...]  # that are to blame together; a member may be absent


class Isolator:
    """Of one failure. Without experiments, it blames what no accepted document had."""

    def __init__(
        self,
        answer: Wrong,
        right: RightAnswers,
        specimens: Specimens,
        experiments: Experiments | None,
    ) -> None:
        self._answer = answer
        self._right = right
        self._specimens = specimens
        self._experiments = experiments
        self._contract = right.contract

    def accepts(self, document: Json, keep: Steps = ()) -> bool | None:
        case, symptom = self._answer.case, self._answer.failure.symptom
        asked = self._experiments
        verdict = asked.accepts(case, document, symptom, keep) if asked else None
        return True if verdict is None and write(document) in self._right.texts else verdict

    def culprit(self, bad: Outline) -> Culprit:
        controls = [each.outline for each in self._right.accepted_near(self._answer.case)]
        if not controls:
            return self._inside(bad, ())
        return self._between(min(controls, key=lambda good: len([*bad.edits_from(good)])), bad)

    def twins(self, culprit: Culprit) -> list[Steps]:
        """The like places in other items, if the value is accepted once they all have it."""
        bad, (steps, *_) = culprit
        place, mine = self._right.place(steps), bad.value(steps)
        twins = [s for s in bad.nodes if s != steps and self._right.place(s) == place]
        twins = [each for each in twins if mine is not ABSENT and isinstance(each[-1], int)]
        is_cured = twins and self.accepts(edited(bad.document, *((s, mine) for s in twins)))
        return twins if is_cured else []

    def partners(self, culprit: Culprit) -> tuple[Steps, ...]:
        """The other members that the failure also takes, if it is no matter of one value."""
        bad, (steps,) = culprit
        judges = bad.declared(steps)
        if not judges or self._contract.rulebook:
            return ()
        for good in self._holding(bad, steps):
            if good.declared(steps) == judges:  # another tag would put it before another check
                return tuple(place for place, _ in self._reduced(good, bad) if place != steps)
        return tuple(islice(self._in_the_way(bad, steps), 1))

    def _between(self, good: Outline, bad: Outline) -> Culprit:
        edits = self._reduced(good, bad)
        small = edited(good.document, *edits)
        if not is_same(small, bad.document) and self._contract.oracle.is_valid(small):
            bad = Outline(small, self._contract)
        places = tuple(steps for steps, _ in edits) or ((),)
        holder = places[0][:-1]
        if places[1:] and all(each[:-1] == holder and not bad.declared(each) for each in places):
            return Culprit(bad, (holder,))  # it is the number of its entries that counts
        if places[1:] and self._are_all_needed(good, edits):
            return Culprit(bad, places)
        steps = min(places, key=lambda each: self._innocence(bad, each))
        is_new = isinstance(bad.value(steps), dict | list) and len(places) == 1
        return self._inside(bad, steps) if is_new else Culprit(bad, (steps,))

    def _reduced(self, good: Outline, bad: Outline) -> list[Edit]:
        trials = count()

        def test(edits: list[Edit]) -> Trial:
            if next(trials) >= _TRIALS:
                raise SpentError
            return _trial(self.accepts(edited(good.document, *edits), edits[0][0]))

        edits = list(bad.edits_from(good))
        likeliest = min(edits, key=lambda edit: self._innocence(bad, edit[0]), default=None)
        if likeliest and edits[1:] and test([likeliest]) is Trial.FAILS:
            return [likeliest]
        return ddmin(edits, test)

    def _are_all_needed(self, good: Outline, edits: list[Edit]) -> bool:
        rests = ([each for each in edits if each is not one] for one in edits)
        return len(edits) <= _HOSTS and all(self.accepts(edited(good.document, *r)) for r in rests)

    def _innocence(self, bad: Outline, steps: Steps) -> tuple[bool, ...]:
        value, accepted = bad.value(steps), self._right.accepted_values(self._right.place(steps))
        is_known = any(is_same(value, other) for _, _, other in accepted)
        return is_known, pointer(steps) != self._answer.case.pointer, value is ABSENT

    def _inside(self, bad: Outline, steps: Steps) -> Culprit:
        """Goes on from an accepted value of the same kind at a place, if there is one."""
        if isinstance(items := bad.value(steps), list) and items:
            bad = self._thinned(bad, steps)
            items = bad.value(steps)
            if not items or (items[1:] and self.accepts(edited(bad.document, (steps, items[1:])))):
                return Culprit(bad, (steps,))
        for document in self._others(bad, steps):
            if self.accepts(document, steps):
                good = Outline(document, self._contract)
                if all(len(inner) > len(steps) for inner, _ in bad.edits_from(good)):
                    return self._between(good, bad)
        return Culprit(bad, (steps,))

    def _thinned(self, bad: Outline, steps: Steps) -> Outline:
        trials = count()

        def test(items: list[Json]) -> Trial:
            if next(trials) >= _TRIALS // 2:
                raise SpentError
            return _trial(self.accepts(edited(bad.document, (steps, items)), steps))

        items = [] if test([]) is Trial.FAILS else ddmin(bad.value(steps), test)
        return Outline(edited(bad.document, (steps, items)), self._contract)

    def _others(self, bad: Outline, steps: Steps) -> Iterator[Json]:
        mine, judges, branches = bad.value(steps), bad.judges(steps), bad.branches(steps)
        alike = [
            value
            for other, where, value in self._right.accepted_like(bad, steps)
            if type(value) is type(mine) and isinstance(mine, dict | list)
            if other.judges(where) == judges and other.branches(where) <= branches
        ]
        alike.sort(key=lambda each: _distance(mine, each))
        yield from (edited(bad.document, (steps, each)) for each in alike[:_HOSTS])
        if self._experiments:
            others = self._specimens.alternatives(bad.document, steps)
            yield from islice(others, _ALTERNATIVES)

    def _holding(self, bad: Outline, steps: Steps) -> Iterator[Outline]:
        """Accepted documents with the same value at a place, and other values beside it."""
        mine = bad.value(steps)
        accepted = self._right.accepted_like(bad, steps)
        yield from (other for other, at, value in accepted if at == steps and is_same(value, mine))
        siblings = [each for each in bad.members(steps[:-1]) if each != steps]
        siblings.sort(key=lambda each: type(bad.value(each)) is not type(mine))
        for other in siblings[:_SIBLINGS] if self._experiments else ():
            for value in self._beside(bad, other, mine):
                if self.accepts(document := edited(bad.document, (other, value))):
                    yield Outline(document, self._contract)

    def _in_the_way(self, bad: Outline, steps: Steps) -> Iterator[Steps]:
        """The siblings that an accepted value must not equal. No change of one that is at the end
        of its range cures a document, so both are moved away from there."""
        mine, accepted = bad.value(steps), self._right.accepted_values(self._right.place(steps))
        ordered = (v for *_, v in accepted if type(v) is type(mine) and type(v) in (int, str))
        near = (mine + 1, mine - 1) if type(mine) is int else ()  # the first may be the other end
        taken = (each for each in near if self.accepts(edited(bad.document, (steps, each))))
        for good in islice(chain(taken, ordered), 1):
            for other in bad.members(steps[:-1]):
                level = edited(bad.document, (steps, good), (other, good))
                theirs = bad.value(other)
                if other != steps and type(theirs) is type(good) and self.accepts(level) is False:
                    sides = (v for v in self._beside(bad, steps, good) if type(v) is type(good))
                    cures = (v for v in sides if (v > good) != (mine > theirs) or mine == theirs)
                    if any(self.accepts(edited(level, (steps, each))) for each in cures):
                        yield other

    def _beside(self, bad: Outline, steps: Steps, partner: Json) -> Iterable[Json]:
        """Other values for a member: a few of any kind, and those on each side of its partner."""
        if bad.value(steps) is ABSENT:
            return self._specimens.plainest(bad.judges(steps))
        values = [each.value for each in self._specimens.of(bad.judges(steps))]
        chosen = [ABSENT, *values[:2]]
        if is_number(partner) or isinstance(partner, str):
            alike = [each for each in values if type_of(each) == type_of(partner)]
            chosen += [partner, min(alike), max(alike)] if alike else []
        return [*chosen, partner + 1, partner - 1] if is_number(partner) else chosen


def _trial(is_accepted: bool | None) -> Trial:
    return {True: Trial.PASSES, False: Trial.FAILS, None: Trial.UNRESOLVED}[is_accepted]


def _distance(one: Json, other: Json) -> int:
    if isinstance(one, dict):
        return len(one.keys() ^ other.keys())
    return abs(len(one) - len(other))
