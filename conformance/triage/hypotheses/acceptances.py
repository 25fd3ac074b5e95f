"""Hypotheses for invalid documents that were accepted: what the target does instead of a check."""

from collections.abc import Collection, Hashable, Iterator
from functools import cache

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.pointer import Steps, at, names_in, replaced, steps_to
from conformance.document.values import same, type_of
from conformance.document.write import excerpt, write
from conformance.generate import mistakes
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.invariants.diagnoses import ABSENT, DISCARDED
from conformance.invariants.differences import Difference
from conformance.invariants.probed import RUNTIME_NAME
from conformance.schema.node import Node
from conformance.triage.answers import Answer, Place, RightAnswers, Wrong
from conformance.triage.faults import UNIONS
from conformance.triage.group import root
from conformance.triage.hypotheses import edits, readings
from conformance.triage.hypotheses.cover import Hypothesis, as_they_are
from conformance.triage.hypotheses.lax import (
    DEFAULTED,
    OF_A_SETTING,
    has_default,
    lax_checks,
    settings,
)
from conformance.triage.hypotheses.readings import (
    ANY_TYPE,
    COERCED,
    FRACTION,
    NEWLINE,
    NULL,
    NULL_FOR_ABSENT,
    Reading,
)
from conformance.triage.hypotheses.skipped import (
    CLOSING,
    SkippedChecks,
    naming_the_type,
    roots_of,
)

_LONGEST = 2_000  # string that is read in other ways
_OF_PARTS = ("subschema-unchecked", "member-unchecked", "member-lost")
_OF_STRINGS = ("pattern", "enum", "const", *UNIONS)


class Acceptances:
    """`lost` has the places of the declared members that the target never writes back."""

    def __init__(self, right: RightAnswers, lost: Collection[Place]) -> None:
        self._right = right
        self._lost = lost
        self._oracle = right.contract.oracle
        self._of_type = cache(readings.of_type)

    def hypotheses(self, answers: list[Wrong], known: list[Hypothesis]) -> list[Hypothesis]:
        """`known` are those of earlier entry points, with what they predict here."""
        faultless = [each for each in answers if not each.faults]  # they break a rule, or JSON
        answers = [each for each in answers if each.faults]
        refused = {_probe(each) for each in self._right.refused}
        # An ordinary fault in a special setting, or in a random document, suggests nothing new.
        special = {
            each: None
            for each in answers
            if each.case.mistake in OF_A_SETTING
            or (each.case.is_random and _probe(each) in refused)
        }
        plain = [each for each in answers if each not in special]
        spots = by_key(plain, self._spot)
        habitual = {
            each
            for each in answers
            if self._of_type(each) in (COERCED, NULL_FOR_ABSENT, FRACTION)
            or each.faults[0].keyword in CLOSING
            or has_default(each.faults[0])
        }
        found = [*self._of_repairs(answers), *self._of_types(spots)]
        found += SkippedChecks(self._right, self._lost).hypotheses(plain, [*special], habitual)
        taken = {answer for each in (*known, *found) for answer in each.predicted}
        narrow = [
            each for spot in by_key(answers, self._spot) for each in self._of_strings(spot, taken)
        ]
        for alike in by_key(filter(_has_runtime_name, answers), self._spot):
            narrow.append(Hypothesis(RUNTIME_NAME, (), as_they_are(alike)))
        left = [each for each in plain if each not in taken or each.faults[0].keyword == "required"]
        found += lax_checks(left, narrow, self._right)
        for each in found if special else ():
            faults = {fault for answer in each.predicted for fault in self._faults(answer)}
            each.also_predicts(a for a in special if not faults.isdisjoint(self._faults(a)))
        found += narrow
        taken = {answer for each in (*known, *found) for answer in each.predicted}
        found += settings([each for each in special if each not in taken])
        nulls = [each for each in answers if self._of_type(each) is NULL]
        for each in (each for each in found if each.diagnosis.code == "required-not-enforced"):
            _with_null(each, nulls)
        self._widen(found, answers)
        for alike in by_key(faultless, lambda each: each.failure.diagnosis.name):
            diagnosis = min((each.failure for each in alike), key=lambda f: f.plainness()).diagnosis
            found.append(Hypothesis(diagnosis, [root(diagnosis.name)], as_they_are(alike)))
        return found

    def _spot(self, answer: Answer) -> tuple[Place, Node]:
        fault = answer.faults[0]
        return self._right.place(fault.steps), fault.node

    def _faults(self, answer: Answer) -> list[Hashable]:
        """What it has in common with the same fault in another document."""
        return [(f.node, f.keyword, f.names, self._of_type(answer)) for f in answer.faults]

    def _refused_beside(self, answer: Answer) -> list[Answer]:
        """The near misses of the same value and subschema that were refused."""
        place, node = self._spot(answer)
        near = {
            *self._right.refused_at(place),
            *self._right.refused_at(self._right.aim(answer.case)),
        }
        return [each for each in near if each.faults and self._spot(each) == (place, node)]

    def _of_repairs(self, answers: list[Wrong]) -> Iterator[Hypothesis]:
        """What a target writes back can show that it saw the fault, and mended it."""
        changes = {
            each: change
            for each in answers
            if (change := _repair_of(each)) and not _has_runtime_name(each)
        }
        for alike in by_key(changes, lambda each: self._right.place(changes[each].steps)):
            is_lost = self._right.place(changes[alike[0]].steps) in self._lost
            if not is_lost and any(self._is_discarded(each, changes[each]) for each in alike):
                shown = {each: replace(each.failure, got=_said(changes[each])) for each in alike}
                yield Hypothesis(DISCARDED, (), shown, is_proved=True)
        tagged = list(filter(_gains_a_tag, answers))
        # `TYPE` that comes back as `type` shows a default only if a plain absence does too.
        if any(each.case.mistake != mistakes.NAME_CASE for each in tagged):
            yield Hypothesis(DEFAULTED, (), as_they_are(tagged), is_proved=True)

    def _is_discarded(self, answer: Wrong, change: Difference) -> bool:
        """A string that is trimmed, or a number that is clamped, has left something of itself."""
        (_, sent, got), fault, reading = change, answer.faults[0], self._of_type(answer)
        is_whole = change.steps == fault.steps
        is_of_name = fault.keyword in (*CLOSING, "propertyNames", "false")
        if is_of_name or answer.case.mistake in mistakes.UNDECLARED:
            return False
        if isinstance(got, dict | list) and type(sent) is not type(got):
            return bool(got != [sent])
        if isinstance(sent, list) and isinstance(got, list):
            return len(got) < len(sent) and not is_whole and fault.value is not None
        if is_whole and reading in (COERCED, NULL, NULL_FOR_ABSENT, FRACTION):
            return False
        if got is ABSENT:
            return bool(reading) or any(link.keyword == "properties" for link in fault.path)
        sources = (link.detail.source for link in fault.path if isinstance(link.detail, Node))
        defaults = (each.get("default", sent) for each in sources if isinstance(each, dict))
        is_far = reading or answer.case.mistake == mistakes.unenforced(fault.keyword)
        return bool(is_whole and is_far) and any(same(each, got) for each in defaults)

    def _of_types(self, spots: list[list[Wrong]]) -> Iterator[Hypothesis]:
        mistyped = [found for spot in spots if (found := list(filter(self._of_type, spot)))]
        coercing = [spot for spot in mistyped if COERCED in map(self._of_type, spot)]
        # Some coercion reads null as 0, "" or false, wherever that is valid: required or not.
        is_null_coerced = any(self._of_type(a) is NULL for spot in coercing for a in spot)
        is_null_coerced = is_null_coerced and not any(map(self._tells_null_from_zero, coercing))
        # A decoder that leaves a null member unset, as Go's does, leaves a null item at zero.
        is_null_unset = any(self._of_type(a) is NULL_FOR_ABSENT for s in mistyped for a in s)
        for spot in mistyped:
            fault, nulls = spot[0].faults[0], [a for a in spot if a.faults[0].value is None]
            roots = roots_of(fault)
            for alike in by_key(spot, self._of_type):
                reading = self._of_type(alike[0])
                assert reading
                if reading is ANY_TYPE:
                    kinds = {type_of(each.faults[0].value) for each in alike}
                    alike = [
                        a for a in spot if len(kinds) > 1 or type_of(a.faults[0].value) in kinds
                    ]
                    edit = edits.widened(fault.node, sorted(kinds))
                    yield Hypothesis(
                        naming_the_type(alike), roots, as_they_are(alike), 200, edit=edit
                    )
                elif reading is NULL:
                    keys = [*roots, root("null-unset")] if is_null_unset else roots
                    edit = edits.widened(fault.node, ["null"])
                    yield Hypothesis(NULL, keys, as_they_are(alike), edit=edit)
                else:
                    alike += nulls if reading is COERCED and is_null_coerced else []
                    yield Hypothesis(reading, roots, as_they_are(alike))
        for spot in spots:
            empty = [each for each in spot if each.faults[0].value in ("", [], {})]
            if any(each.faults[0].value == [] for each in empty) and any(
                isinstance(each.faults[0].value, list) for each in self._refused_beside(empty[0])
            ):
                yield Hypothesis(readings.EMPTY, (), as_they_are(empty))

    def _tells_null_from_zero(self, spot: list[Wrong]) -> bool:
        document, steps = spot[0].document, spot[0].faults[0].steps
        return any(each.faults[0].value is None for each in self._refused_beside(spot[0])) and any(
            self._oracle.is_valid(replaced(document, steps, zero)) for zero in (0, "", False)
        )

    def _of_strings(self, spot: list[Wrong], taken: set[Wrong]) -> Iterator[Hypothesis]:
        strings = [each for each in spot if each not in taken and _string_at(each) is not None]
        if not any(each.faults[0].keyword in _OF_STRINGS for each in strings):
            return
        refused = [
            each for each in self._refused_beside(strings[0]) if _string_at(each) is not None
        ]
        # A final newline is the commonest mistake by far, so it is also sought beside another.
        others = [
            each
            for each in strings
            if each.faults[0].keyword in _OF_STRINGS and not self._lets_in(NEWLINE, each)
        ]
        for width, reading in enumerate(readings.OF_STRINGS):
            says_it_all = all(self._lets_in(reading, each) for each in others)
            if not (reading.is_sharp or (says_it_all and others)):
                continue
            predicted = [each for each in strings if self._lets_in(reading, each)]
            # Languages differ on what is a blank, a digit or a line, so a few may be refused.
            weight = sum(1 + each.failure.more for each in predicted)
            slack = 0 if not says_it_all else weight if reading.is_sharp else weight // 4
            if (
                predicted
                and (weight > 2 or reading.is_sharp)
                and (reading is NEWLINE or sum(self._lets_in(reading, a) for a in refused) <= slack)
            ):
                roots = roots_of(predicted[0].faults[0])
                yield Hypothesis(reading.diagnosis, roots, as_they_are(predicted), width)

    def _lets_in(self, reading: Reading, answer: Answer) -> bool:
        steps = _string_at(answer) or ()
        text = at(answer.document, steps)
        forms = () if reading.is_sharp and len(text) > _LONGEST else reading.forms(text)
        documents = (replaced(answer.document, steps, each) for each in forms if each != text)
        return any(map(self._oracle.is_valid, documents))

    def _widen(self, found: list[Hypothesis], answers: list[Wrong]) -> None:
        """A keyword that no place enforces in full is one mistake, with any value or with one."""
        failing = {(each.case.place, each.case.keyword) for each in answers}
        nodes = {node.location: node for node in self._right.contract.schema.root.reachable()}
        cases = (each.case for each in self._right.refused)
        checks = {(c.location, c.keyword) for c in cases if (c.place, c.keyword) not in failing}
        sound = {_demand(nodes[at], keyword) for at, keyword in checks if at in nodes and keyword}
        firsts = {
            each: next(iter(each.predicted)).faults[0]
            for each in found
            if each.diagnosis.code not in _OF_PARTS
        }
        for alike in by_key(firsts, lambda each: (each.diagnosis.code, firsts[each].keyword)):
            is_ignored = all(each.is_whole_keyword for each in alike)
            is_general = is_ignored or len({tuple(each.roots) for each in alike}) > 1
            for each in alike:
                keyword = firsts[each].keyword
                if (demand := _demand(firsts[each].node, keyword)) not in sound:
                    each.roots = [*each.roots, root(*demand)]
                if is_general and all(keyword != other for other, _ in sound):
                    each.roots = [*each.roots, root("everywhere")]


def _probe(answer: Answer) -> Hashable:
    return answer.case.location, answer.case.keyword, answer.case.mistake.name


def _demand(node: Node, keyword: str) -> tuple[str, str]:
    return keyword, write(node.source.get(keyword) if isinstance(node.source, dict) else None)


def _with_null(hypothesis: Hypothesis, nulls: list[Wrong]) -> None:
    """A field that is optional by mistake takes null as well as absence."""
    members = {(*each.faults[0].steps, *each.faults[0].names) for each in hypothesis.predicted}
    for each in (each for each in nulls if each.faults[0].steps in members):
        hypothesis.predicted[each] = each.failure
        hypothesis.edit = [*hypothesis.edit, *edits.widened(each.faults[0].node, ["null"])]


def _string_at(answer: Answer) -> Steps | None:
    """Of the string that a near miss is about. Its fault may be that of a union around it."""
    fault = answer.faults[0]
    if isinstance(fault.value, str):
        return fault.steps
    steps = steps_to(answer.document, answer.case.pointer) if fault.keyword in UNIONS else None
    return steps if steps is not None and isinstance(at(answer.document, steps), str) else None


def _has_runtime_name(answer: Wrong) -> bool:
    """Is its fault in or under an undeclared member with such a name?"""
    fault = answer.faults[0]
    declared = {link.depth for link in fault.path if link.keyword == "properties"}
    names = [step for depth, step in enumerate(fault.steps) if depth not in declared]
    if answer.case.mistake in (mistakes.EXTRA, mistakes.RUNTIME_NAME):
        names += names_in(answer.case.pointer)[-1:]
    return any(name in RUNTIME_NAMES for name in names)


def _repair_of(answer: Wrong) -> Difference | None:
    """The change to the faulty value, or to one that holds it."""
    fault, aim = answer.faults[0], names_in(answer.case.pointer)
    for change in answer.failure.repairs:
        length = len(change.steps)
        is_aimed_at = fault.keyword in UNIONS and aim[:length] == tuple(map(str, change.steps))
        if change.sent is not ABSENT and (fault.steps[:length] == change.steps or is_aimed_at):
            return change
    return None


def _gains_a_tag(answer: Wrong) -> bool:
    """A branch with a default for its tag takes an object that has none."""
    fault = answer.faults[0]
    if fault.keyword not in (*UNIONS, "required") or not answer.failure.repairs:
        return False
    return any(
        name in node.required and name in node.properties and node.properties[name].const
        for (*holder, name), sent, _ in filter(lambda change: change.steps, answer.failure.repairs)
        if sent is ABSENT and tuple(holder) == fault.steps
        for node in _branches(fault.node)
    )


def _branches(node: Node) -> list[Node]:
    nodes = [node]
    for each in nodes:
        nodes += [part for part in each.in_place() if part not in nodes]
    return nodes


def _said(change: Difference) -> str:
    written = "without it" if change.got is ABSENT else f"as {excerpt(change.got)}"
    return f"accepted, and written back {written}"
