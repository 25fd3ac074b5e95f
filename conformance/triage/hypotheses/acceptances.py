"""Hypotheses for invalid documents that were accepted: what the target does instead of a check."""

from collections.abc import Collection, Hashable, Iterator
from functools import cache

from conformance.clusters import by_key
from conformance.document.pointer import Steps, at, names_in, replaced, steps_to
from conformance.document.values import type_of
from conformance.generate import mistakes
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.invariants.probed import RUNTIME_NAME
from conformance.schema.node import Node
from conformance.triage.answers import Answer, Place, RightAnswers, Wrong
from conformance.triage.faults import CLOSING, UNIONS, roots_of
from conformance.triage.group import grouped, root
from conformance.triage.hypotheses import edits, lax, readings
from conformance.triage.hypotheses.cover import LAX, READING, TYPE, Hypothesis, cause, cover
from conformance.triage.hypotheses.readings import ANY_TYPE, COERCED, NULL, NULL_FOR_ABSENT, Reading
from conformance.triage.hypotheses.repairs import of_repairs
from conformance.triage.hypotheses.skipped import SkippedChecks, naming_the_type

_LONGEST = 2_000  # string that is read in other ways
_OF_PARTS = ("subschema-unchecked", "member-unchecked", "member-lost")
_OF_STRINGS = ("pattern", "enum", "const", *UNIONS)


class Acceptances:
    """`lost` has the places of the declared members that the target never writes back."""

    def __init__(self, right: RightAnswers, lost: Collection[Place]) -> None:
        self._right = right
        self._lost = lost
        self._is_valid = right.contract.oracle.is_valid
        self._of_type = cache(readings.of_type)

    def hypotheses(self, every: list[Wrong], known: list[Hypothesis]) -> Iterator[Hypothesis]:
        """`known` are those of earlier entry points, with what they predict here."""
        right, answers = self._right, [each for each in every if each.faults]
        for alike in by_key((a for a in every if not a.faults), lambda a: a.failure.diagnosis.name):
            diagnosis = grouped(each.failure for each in alike).diagnosis  # of a rule, or of JSON
            yield Hypothesis(diagnosis, [root(diagnosis.name)], alike)
        # An ordinary fault in a special setting, or in a random document, suggests nothing new.
        refused = set(map(_probe, right.refused))
        special = [a for a in answers if a.case.mistake in lax.OF_A_SETTING]
        special += (
            a
            for a in answers
            if a.case.is_random and _probe(a) in refused and not self._is_habitual(a)
        )
        apart = set(special)
        plain = [each for each in answers if each not in apart]
        named = list(filter(_has_runtime_name, answers))
        found = list(of_repairs([a for a in answers if a not in named], right, self._lost))
        found += self._of_types(by_key(plain, self._spot))
        found += SkippedChecks(right, self._lost).hypotheses(plain, special, self._is_habitual)
        found = self._without_idle_parts(found)
        taken = {answer for each in (*known, *found) for answer in each.predicted}
        untaken = by_key((each for each in answers if each not in taken), self._spot)
        narrow = [each for spot in untaken for each in self._of_strings(spot)]
        # Where few strings were tried, a habit that shows elsewhere is likelier than no check.
        habits = {each.diagnosis for each in narrow}
        for spot in by_key((each for each in answers if habits and each in taken), self._spot):
            narrow += (each for each in self._of_strings(spot) if each.diagnosis in habits)
        narrow += (Hypothesis(RUNTIME_NAME, (), alike) for alike in by_key(named, self._spot))
        left = [each for each in plain if each not in taken or each.faults[0].keyword == "required"]
        found += lax.checks(left, narrow, [a for a in plain if self._of_type(a) is NULL], right)
        for each in found if special else ():
            faults = {fault for answer in each.predicted for fault in self._faults(answer)}
            each.also_predicts(a for a in special if not faults.isdisjoint(self._faults(a)))
        taken = {answer for each in (*known, *found, *narrow) for answer in each.predicted}
        found += lax.settings([each for each in special if each not in taken])
        self._widen([each for each in found if each.diagnosis.code not in _OF_PARTS], answers)
        yield from (*found, *narrow)

    def _without_idle_parts(self, found: list[Hypothesis]) -> list[Hypothesis]:
        """A part is not shown to be unchecked by faults that get in where others are refused."""
        narrow = (a for each in cover(found) if each.width <= TYPE for a in each.answers)
        shown = {fault for answer in narrow for fault in self._faults(answer)}
        new = cache(lambda a: not (self._is_habitual(a) or shown.issuperset(self._faults(a))))
        return [each for each in found if each.width <= TYPE or any(map(new, each.answers))]

    def _spot(self, answer: Answer) -> tuple[Place, Node]:
        return self._right.place(answer.faults[0].steps), answer.faults[0].node

    def _faults(self, answer: Answer) -> list[Hashable]:
        """What it has in common with the same fault in another document."""
        return [(f.node, f.keyword, f.names, self._of_type(answer)) for f in answer.faults]

    def _is_habitual(self, answer: Answer) -> bool:
        """Do lenient libraries let it in everywhere? Then it shows no part to be unchecked."""
        is_lenient = self._of_type(answer) in (COERCED, NULL_FOR_ABSENT, readings.FRACTION)
        return is_lenient or answer.faults[0].keyword in CLOSING or lax.has_default(answer)

    def _refused_beside(self, answer: Answer) -> list[Answer]:
        """The near misses of the same value and subschema that were refused."""
        spot, aim = self._spot(answer), self._right.place(names_in(answer.case.pointer))
        near = {*self._right.refused_at(spot[0]), *self._right.refused_at(aim)}
        return [each for each in near if each.faults and self._spot(each) == spot]

    def _of_types(self, spots: list[list[Wrong]]) -> Iterator[Hypothesis]:
        coercing = [spot for spot in spots if COERCED in map(self._of_type, spot)]
        # Some coercion reads null as 0, "" or false, wherever that is valid: required or not.
        is_null_coerced = any(NULL in map(self._of_type, spot) for spot in coercing)
        is_null_coerced = is_null_coerced and not any(map(self._tells_null_from_zero, coercing))
        # A decoder that leaves a null member unset, as Go's does, leaves a null item at zero.
        is_unset = any(NULL_FOR_ABSENT in map(self._of_type, spot) for spot in spots)
        unset = [root(NULL.name)] if is_unset else []
        for spot in spots:
            node, roots = spot[0].faults[0].node, roots_of(spot[0].faults[0])
            kinds = {a: type_of(a.faults[0].value) for a in spot if self._of_type(a)}
            for alike in by_key(kinds, self._of_type):
                reading, own = self._of_type(alike[0]), sorted({kinds[each] for each in alike})
                if reading is ANY_TYPE:
                    alike = [each for each in kinds if own[1:] or kinds[each] in own]
                    yield Hypothesis(
                        naming_the_type(alike), roots, alike, TYPE, edits.widened(node, own)
                    )
                elif reading is NULL:
                    yield Hypothesis(NULL, roots + unset, alike, edit=edits.widened(node, own))
                elif reading:
                    nulls = [a for a in kinds if kinds[a] == "null" and reading is COERCED]
                    yield Hypothesis(reading, roots, alike + nulls if is_null_coerced else alike)
            empty = [each for each in spot if each.faults[0].value in ("", [], {})]
            for answer in (each for each in empty if kinds.get(each) == "array"):
                if any(type(a.faults[0].value) is list for a in self._refused_beside(answer)):
                    yield Hypothesis(readings.EMPTY, (), empty)

    def _tells_null_from_zero(self, spot: list[Wrong]) -> bool:
        zeros = (replaced(spot[0].document, spot[0].faults[0].steps, z) for z in (0, "", False))
        refuses_null = any(each.faults[0].value is None for each in self._refused_beside(spot[0]))
        return refuses_null and any(map(self._is_valid, zeros))

    def _of_strings(self, spot: list[Wrong]) -> Iterator[Hypothesis]:
        strings = [each for each in spot if _string_at(each) is not None]
        matched = [each for each in strings if each.faults[0].keyword in _OF_STRINGS]
        # A final newline is the commonest mistake by far, so it is also sought beside another.
        others = [each for each in matched if not self._lets_in(readings.NEWLINE, each)]
        refused = self._refused_beside(matched[0]) if matched else []
        for width, reading in enumerate(readings.OF_STRINGS if matched else ()):
            says_it_all = all(self._lets_in(reading, each) for each in others)
            if not (reading.is_sharp or (says_it_all and len(others) > 2)):
                continue
            predicted = [each for each in strings if self._lets_in(reading, each)]
            # Languages differ on what is a blank, a digit or a line, so a few may be refused.
            weight = sum(1 + each.failure.more for each in predicted) if says_it_all else 0
            slack = weight if reading.is_sharp else weight // 4
            against = (
                a for a in refused if reading is not readings.NEWLINE and self._lets_in(reading, a)
            )
            if predicted and sum(1 for _ in against) <= slack:
                yield Hypothesis(cause(*reading[1:4]), (), predicted, width)

    def _lets_in(self, reading: Reading, answer: Answer) -> bool:
        if (steps := _string_at(answer)) is None:
            return False
        text = at(answer.document, steps)
        forms = () if reading.is_sharp and len(text) > _LONGEST else reading.forms(text)
        return any(self._is_valid(replaced(answer.document, steps, f)) for f in forms if f != text)

    def _widen(self, found: list[Hypothesis], answers: list[Wrong]) -> None:
        """A keyword that no place enforces in full is one mistake, whatever its values."""
        failing = {(each.case.place, each.case.keyword) for each in answers}
        cases = (each.case for each in self._right.refused)
        sound = {case.keyword for case in cases if (case.place, case.keyword) not in failing}
        for alike in by_key(found, lambda h: (h.diagnosis.code, h.answers[0].faults[0].keyword)):
            is_ignored = all(each.edit and each.width not in (READING, TYPE, LAX) for each in alike)
            is_repeated = len({tuple(each.roots) for each in alike}) > 1
            if alike[0].answers[0].faults[0].keyword not in sound and (is_ignored or is_repeated):
                for each in alike:
                    each.roots = [*each.roots, root("everywhere")]


def _probe(answer: Answer) -> Hashable:
    return answer.case.location, answer.case.keyword, answer.case.mistake.name


def _string_at(answer: Answer) -> Steps | None:
    """Of the string that a near miss is about. Its fault may be that of a union around it."""
    fault = answer.faults[0]
    steps = steps_to(answer.document, answer.case.pointer) if fault.keyword in UNIONS else None
    steps = fault.steps if isinstance(fault.value, str) else steps
    return steps if steps is not None and isinstance(at(answer.document, steps), str) else None


def _has_runtime_name(answer: Wrong) -> bool:
    """Is its fault in or under an undeclared member with such a name?"""
    fault = answer.faults[0]
    declared = {link.depth for link in fault.path if link.keyword == "properties"}
    names = [step for depth, step in enumerate(fault.steps) if depth not in declared]
    if answer.case.mistake in (mistakes.EXTRA, mistakes.RUNTIME_NAME):
        names += names_in(answer.case.pointer)[-1:]
    return any(name in RUNTIME_NAMES for name in names)
