"""The causes that a target has shown on one definition, recognised wherever that one recurs.

Definitions are checked before those that use them. Inside a larger document the same mistake is
harder to localise, and would be named in a new way for each user. So a failure first asks whether
some part of its document, taken alone, is one that the part's own entry point failed on.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, names_in, pointer, steps_to, walk
from conformance.document.values import Json, identity, type_of
from conformance.document.write import write
from conformance.errors import InputError
from conformance.generate.descent import possible_subschemas
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.diagnoses import DISCARDED, LOST, Diagnosis
from conformance.invariants.differences import place_of
from conformance.schema.evaluate import applied, evaluate
from conformance.schema.node import Node
from conformance.triage.evidence import Evidence
from conformance.triage.group import Group, grouped
from conformance.triage.localise.faults import Fault, faults_of
from conformance.triage.localise.refusals import ANY_VALUE, DEMANDED

# What a failure has in common with others of its cause, relative to the root of a definition.
Sign: TypeAlias = tuple[Hashable, ...]

_OF_ANY_VALUE = (ANY_VALUE.code, "unstated-constraint")
_OF_VALID_ONES = (Symptom.REFUSED, Symptom.WRONG)
_OF_STRINGS = ("pattern", "enum", "const")
_ANY_PROBE = ""


class _Precedent(NamedTuple):
    diagnosis: Diagnosis
    roots: tuple[str, ...]
    but: frozenset[Hashable] = frozenset()  # the values that are accepted at a refused place


class Known:
    def __init__(self) -> None:
        self._signs: dict[Node, dict[Sign, _Precedent]] = {}

    def learn(self, root: Node, groups: Iterable[Group], evidence: Evidence) -> None:
        """From the groups that were localised on one definition."""
        signs: dict[Sign, _Precedent] = {}
        for group in groups:
            cause = _Precedent(group.diagnosis, group.roots)
            for failure in group.failures:
                for sign in _taught(failure, group, root):
                    if sign not in signs:
                        but = _values_at(sign[1], evidence) if sign[0] == "any" else frozenset()
                        signs[sign] = cause._replace(but=but)
        for node in (root, *root.refs) if signs else ():  # it may be another name for one
            self._signs[node] = signs | self._signs.get(node, {})

    def explained(self, root: Node, failures: list[Failure]) -> tuple[list[Group], list[Failure]]:
        """The groups of the failures that have a known cause, and the other failures."""
        if not self._signs or self._signs.keys().isdisjoint(root.reachable()):
            return [], failures
        found = [(failure, self._cause_of(failure, root)) for failure in failures]
        known = [(replace(f, pointer=cause[1]), cause[0]) for f, cause in found if cause]
        groups = [
            grouped((failure for failure, _ in alike), *alike[0][1][:2])
            for alike in by_key(known, lambda pair: (pair[0].invariant, *pair[1][:2]))
        ]
        return groups, [failure for failure, cause in found if not cause]

    def _cause_of(self, failure: Failure, root: Node) -> tuple[_Precedent, str] | None:
        """With the pointer of what is to blame."""
        try:
            document = parse(failure.case.text)
        except InputError:
            return None
        if failure.symptom is Symptom.ACCEPTED:
            return self._of_acceptance(failure, root, document)
        if failure.symptom not in _OF_VALID_ONES:
            return None
        if failure.symptom is Symptom.WRONG and (
            cause := self._of_misreading(failure, root, document)
        ):
            return cause, failure.pointer
        outcome = evaluate(root, document)
        parts = list(applied(outcome))
        if not outcome.valid:  # a change is also judged after a duplicate key, or a tolerated fault
            parts = [(s, n) for s, nodes, _ in possible_subschemas(root, document) for n in nodes]
        for steps, node in reversed(parts):
            for sign, inner, cause in self._matches(failure, steps, node, at(document, steps)):
                # A member is unknown to one branch, and another that declares it should take it.
                rivals = (n for s, n in parts if s == steps and inner and inner[0] in n.properties)
                if sign[0] != "unknown" or all(
                    any(self._matches(failure, steps, each, at(document, steps)))
                    for each in rivals
                    if each is not node
                ):
                    return cause, pointer((*steps, *inner))
        return None

    def _matches(
        self, failure: Failure, steps: Steps, node: Node, part: Json
    ) -> Iterator[tuple[Sign, Steps, _Precedent]]:
        """The signs of a definition that a valid part of a document shows, and where in it."""
        if not (signs := self._signs.get(node)):
            return
        is_refused = failure.symptom is Symptom.REFUSED
        shown = (
            _shown_by_refusal(node, part)
            if is_refused
            else _shown_by_change(failure, steps, node, part)
        )
        for sign, inner, value in shown:
            if (cause := signs.get(sign)) and value not in cause.but:
                yield sign, inner, cause

    def _of_misreading(self, failure: Failure, root: Node, document: Json) -> _Precedent | None:
        """A branch that mends what it should refuse also takes what is meant for another."""
        names = names_in(failure.pointer)
        for steps, nodes, value in possible_subschemas(root, document):
            if not failure.pointer.startswith(f"{pointer(steps)}/"):
                continue
            member = names[len(steps)]
            for node in (
                each for each in nodes if each in self._signs and member in each.properties
            ):
                faults = faults_of(replace(failure.case, text=write(value)), node)[1]
                causes = [self._signs[node].get(_of_fault(each, _ANY_PROBE)) for each in faults]
                for fault, cause in zip(faults, causes, strict=True):
                    is_filled_in = not fault.steps and fault.names == (member,)
                    if cause and (is_filled_in or (all(causes) and cause.diagnosis == DISCARDED)):
                        return cause
        return None

    def _of_acceptance(
        self, failure: Failure, root: Node, document: Json
    ) -> tuple[_Precedent, str] | None:
        """Some reading of a part around the fault has only faults that are known to get in."""
        faults = faults_of(failure.case, root)[1]
        probe = _ANY_PROBE if failure.origin.is_random else failure.diagnosis.code
        for steps, nodes, value in reversed(list(possible_subschemas(root, document))):
            if not faults or any(each.steps[: len(steps)] != steps for each in faults):
                continue
            for node in filter(self._signs.__contains__, nodes):
                inner = faults_of(replace(failure.case, text=write(value)), node)[1]
                causes = [self._signs[node].get(_of_fault(each, probe)) for each in inner]
                if causes and all(causes) and causes[0]:
                    return causes[0], failure.pointer
        return None


def _taught(failure: Failure, group: Group, root: Node) -> Iterator[Sign]:
    if failure.symptom is Symptom.ACCEPTED:
        for fault in faults_of(failure.case, root)[1][:1]:
            yield from (_of_fault(fault, probe) for probe in (failure.diagnosis.code, _ANY_PROBE))
        return
    if failure.repeat or not (failure.place or failure is group.failures[0]):
        return  # it only joined the group, and its pointer blames nothing
    document = parse(failure.case.text) if failure.symptom in _OF_VALID_ONES else None
    if failure.symptom is Symptom.WRONG:
        signs = (sign for sign, *_ in _shown_by_change(failure, (), root, document))
        yield from (s for s in signs if s[0] != "entry" or group.diagnosis.code == "entry-lost")
    elif failure.symptom is Symptom.REFUSED:
        yield from _of_refusal(failure, group.diagnosis, root, document)


def _of_fault(fault: Fault, probe: str) -> Sign:
    """A check of strings may be lax in one way only, so there the kind of probe counts too."""
    kind = type_of(fault.value) if fault.keyword == "type" else None
    how = probe if fault.keyword in _OF_STRINGS and isinstance(fault.value, str) else None
    return "accepted", fault.path, kind, how


def _of_refusal(failure: Failure, blame: Diagnosis, root: Node, document: Json) -> Iterator[Sign]:
    steps = steps_to(document, failure.pointer)
    if steps is None:
        if blame.code == DEMANDED.code and (missing := _steps(document, failure.pointer)):
            yield "lacks", place_of(missing)
    elif blame.code in (ANY_VALUE.code, "unknown-member-refused") and steps in _unknown(
        root, document
    ):
        yield "unknown", place_of(steps[:-1])
    elif blame.code in _OF_ANY_VALUE:
        yield "any", place_of(steps)
    else:
        yield "value", place_of(steps), identity(at(document, steps))


def _shown_by_refusal(root: Node, value: Json) -> Iterator[tuple[Sign, Steps, Hashable]]:
    for steps, inner in walk(value):
        place, key = place_of(steps), identity(inner)
        yield from ((("value", place, key), steps, key), (("any", place), steps, key))
    for steps, node in applied(evaluate(root, value)):
        if isinstance(holder := at(value, steps), dict):
            lacking = ((*steps, name) for name in node.properties if name not in holder)
            yield from ((("lacks", place_of(each)), each, None) for each in lacking)
    for steps in _unknown(root, value):
        yield ("unknown", place_of(steps[:-1])), steps, None


def _shown_by_change(
    failure: Failure, steps: Steps, node: Node, part: Json
) -> Iterator[tuple[Sign, Steps, Hashable]]:
    around = pointer(steps)
    if f"{failure.pointer}/".startswith(f"{around}/"):
        inner = _steps(part, failure.pointer.removeprefix(around))
        if inner is not None:
            yield (
                ("changed", place_of(inner), failure.diagnosis.name, failure.tolerable),
                inner,
                None,
            )
            if failure.diagnosis.name == LOST.name and inner in _unknown(node, part):
                yield ("entry", place_of(inner[:-1])), inner, None


def _steps(document: Json, place: str) -> Steps | None:
    """Also of a member that is absent."""
    if (steps := steps_to(document, place)) is not None:
        return steps
    holder = steps_to(document, place.rpartition("/")[0])
    return None if holder is None else (*holder, names_in(place)[-1])


def _unknown(root: Node, document: Json) -> list[Steps]:
    """The members that no subschema which applies has under `properties`."""
    declared = {
        (*steps, name)
        for steps, node in applied(evaluate(root, document))
        for name in node.properties
    }
    members = (steps for steps, _ in walk(document) if steps and isinstance(steps[-1], str))
    return [steps for steps in members if steps not in declared]


def _values_at(place: Hashable, evidence: Evidence) -> frozenset[Hashable]:
    values = (each for case in evidence.accepted for each in walk(parse(case.text)))
    return frozenset(identity(value) for steps, value in values if place_of(steps) == place)
