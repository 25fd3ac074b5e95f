"""Hypotheses for replies that show what is wrong, such as a value that came back changed.

Each change suggests a mistake. A wider mistake also predicts the narrower changes at its place: a
member that is always lost is lost when it is null too, and a float also drops trailing zeros.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from decimal import Decimal

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key
from conformance.codes import Harm, code_named
from conformance.contracts.contract import Contract
from conformance.document.pointer import at, names_in, steps_to
from conformance.document.values import ABSENT
from conformance.document.write import excerpt
from conformance.generate.descent import possible_subschemas
from conformance.generate.mistakes import WHOLE_SPELLING
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.invariants import members
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import ADDED, CHANGED, LOST, Diagnosis
from conformance.invariants.duplicates import GETS_THROUGH
from conformance.invariants.probed import RUNTIME_NAME
from conformance.invariants.shapes import Shape, holds
from conformance.schema.node import Node
from conformance.schema.verdict import DUPLICATE_KEY
from conformance.triage.answers import Wrong
from conformance.triage.faults import content, roots_at
from conformance.triage.group import grouped, root
from conformance.triage.hypotheses.cover import Hypothesis, cause

_OF_ONE_MEMBER = {LOST.code: "lost", ADDED.code: "added"}
_OF_ANY_VALUE = (*_OF_ONE_MEMBER, members.NULL_ADDED.code, members.DEFAULT_ADDED.code)
_OF_SOME_VALUES = (members.NULL_LOST.code, members.DEFAULT_LOST.code, members.EMPTY_LOST.code)
_URI_FORMATS = {"uri", "iri", "uri-reference", "iri-reference", "url"}
_URI = cause(
    "uri-rewritten",
    "A URL type changes case, escapes, ports and slashes. Check the string, and keep it.",
    name=CHANGED.name,
)
_ENTRY_LOST = cause(
    "entry-lost",
    "The members of this object are data. Read it as a map, not as a class with fixed fields.",
    name=LOST.name,
)
_LESSER_BRANCH = cause(
    "lesser-branch-chosen",
    "The first branch that matches wins. Try those with more members first, or keep unknown ones.",
    "a value is read as a lesser branch of its union, and loses its other members",
)
_REFUSED_BY_ITS_BRANCH = cause(
    "whole-number-spelling-refused",
    WHOLE_SPELLING.hint,
    "a whole number written with a point is refused by its own branch, and so is lost",
)
_MANY_MEMBERS = 5  # that are lost or invented alike show a habit of the writer


class Change(Wrong):
    """`lost` has the subschemas of members that are known to be lost whatever their value."""

    def __init__(self, failure: Failure, contract: Contract, lost: Collection[Node]) -> None:
        super().__init__(failure, contract)
        self.names = names = names_in(failure.pointer)
        applied: dict[tuple[str, ...], list[Node]] = {}
        if names and self.document is not ABSENT:
            # A change is also judged in an invalid document, whose fault is tolerated.
            possible = (
                each[:2] for each in possible_subschemas(contract.schema.root, self.document)
            )
            places = (
                self.outline.nodes.items() if contract.oracle.is_valid(self.document) else possible
            )
            applied = {tuple(map(str, s)): n for s, n in places if 0 <= len(names) - len(s) <= 1}
        self.holders = applied.get(names[:-1], [])
        self.declared = [n.properties[names[-1]] for n in self.holders if names[-1] in n.properties]
        self.nodes = self.declared + applied.get(names, [])
        self.diagnosis = self._in_view_of_the_schema(failure.diagnosis, lost)

    def _in_view_of_the_schema(self, own: Diagnosis, lost: Collection[Node]) -> Diagnosis:
        """A map has no members to declare, and a URI has many forms."""
        if own.name == LOST.name and own.code != members.RENAMED and not self.declared:
            if self.names[-1] in RUNTIME_NAMES:
                return replace(RUNTIME_NAME, name=LOST.name)
            if any(node.properties for node in self.holders):
                return members.UNKNOWN_LOST
            return _ENTRY_LOST if own.code == LOST.code else own
        if own.code in _OF_SOME_VALUES and any(node in lost for node in self.declared):
            return LOST
        is_uri = CHANGED.name in (own.name, *own.explains) and _URI_FORMATS & {
            n.format for n in self.nodes
        }
        return _URI if is_uri and own.code != "type-changed" else own


def of_changes(changes: list[Change]) -> Iterator[Hypothesis]:
    # A member that is dropped is not renamed, though one that is filled in has the same value.
    renamed = [each for each in changes if each.diagnosis.code == members.RENAMED]
    arrivals = {each.failure.place for each in renamed if each.diagnosis.name == ADDED.name}
    for each in (each for each in renamed if each.failure.place not in arrivals):
        each.diagnosis = members.UNKNOWN_LOST if each.failure.tolerable else LOST
    yield from _lesser_branches(changes)
    for alike in by_key(changes, lambda each: each.failure.invariant):
        yield from _of_one_invariant(alike)
    # How duplicate keys are read is one decision, and above all a way to carry text in.
    carried = [each for each in changes if each.diagnosis is GETS_THROUGH]
    if any(each.failure.invariant is Invariant.IDENTIFIERS for each in carried):
        yield Hypothesis(GETS_THROUGH, (), carried, -1, owner=Invariant.IDENTIFIERS)


def _of_one_invariant(changes: list[Change]) -> Iterator[Hypothesis]:
    at_place = {each[0].failure.place: each for each in by_key(changes, lambda a: a.failure.place)}
    # The value of a duplicate key changes as any other does, and shows less of how.
    plain = {each.diagnosis.name for each in changes if DUPLICATE_KEY not in each.case.latitude}
    echoes = [a for a in changes if DUPLICATE_KEY in a.case.latitude and a.diagnosis.name in plain]
    kinds = by_key([each for each in changes if each not in echoes], _kind)
    counts = Counter(alike[0].diagnosis.code for alike in kinds)
    for alike in kinds:
        diagnosis = grouped(replace(a.failure, diagnosis=a.diagnosis) for a in alike).diagnosis
        places = {"": alike[0]} | {each.failure.place: each for each in alike}
        near = ((one, other) for place, one in places.items() for other in at_place.get(place, ()))
        roots = sorted({key for each in list(places.values())[:30] for key in _roots(each)})
        if counts[diagnosis.code] >= _MANY_MEMBERS:
            roots.append(root(diagnosis.name))
        elif fate := _OF_ONE_MEMBER.get(diagnosis.code):
            message = f"the member {excerpt(alike[0].names[-1])} is {fate}"
            is_signed = alike[0].failure.invariant is Invariant.CANONICAL
            message = f"in the canonical text, {message}" if is_signed else message
            diagnosis = replace(diagnosis, message=message) if diagnosis.name == fate else diagnosis
        narrower = [other for one, other in near if _predicts(one, other)]
        found = Hypothesis(diagnosis, roots, alike + narrower, len(diagnosis.explains))
        found.also_predicts(each for each in echoes if each.diagnosis.name == diagnosis.name)
        yield found


def _kind(change: Change) -> Hashable:
    name, code = change.diagnosis.name, change.diagnosis.code
    return name, code, change.names[-1:] if code in _OF_ONE_MEMBER else ()


def _predicts(change: Change, other: Change) -> bool:
    """Would the mistake behind one change also make another at the same place?"""
    wide, narrow = change.diagnosis, other.diagnosis
    if wide.name != narrow.name:
        return narrow.name in wide.explains
    if wide in (members.UNKNOWN_LOST, _ENTRY_LOST):
        return not other.declared
    is_of_some = narrow.code in (*_OF_SOME_VALUES, members.RENAMED)
    return wide.code in _OF_ANY_VALUE and is_of_some and change.names[-1:] == other.names[-1:]


def _roots(change: Change) -> list[str]:
    code, names, holders = code_named(change.diagnosis.code), change.names, change.holders
    if code.name in _OF_ONE_MEMBER:
        return [root(names[-1])]
    if change.diagnosis is _ENTRY_LOST:  # a definition is to blame under any name
        is_named = names[1:] and not any(node.refs for node in holders)
        return roots_at(names[-2] if is_named else None, holders[-1:], of_value=False)
    if code.is_local and code.harm is Harm.DATA_CHANGED:
        return roots_at(names[-1] if change.declared else None, change.nodes, of_value=True)
    return [root(change.diagnosis.name)]


def _lesser_branches(changes: list[Change]) -> Iterator[Hypothesis]:
    """Of an `anyOf` around a lost member, of whose holding branches only some declare it."""
    found: dict[Node, list[Change]] = {}
    values = {}
    for each in (a for a in changes if a.diagnosis.name == LOST.name and not a.failure.tolerable):
        steps = steps_to(each.document, each.failure.pointer) or ()
        holder, values[each] = at(each.document, steps[:-1]), at(each.document, steps)
        for union in each.holders:
            if (
                len({Shape([b]).lists(each.names[-1]) for b in union.any_of if holds([b], holder)})
                > 1
            ):
                found.setdefault(union, []).append(each)
    for union, alike in found.items():
        if all(isinstance(values[each], Decimal) for each in alike):
            yield Hypothesis(_REFUSED_BY_ITS_BRANCH, (), alike, is_proved=True)
        elif len({each.names[-1] for each in alike}) > 1:  # one may just be missing from its class
            yield Hypothesis(_LESSER_BRANCH, [root(content([union]))], alike, is_proved=True)
