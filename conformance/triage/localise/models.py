"""Mistakes in a typed model that show as several failures, though one edit mends them all."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.parse import parse
from conformance.document.pointer import at, pointer, steps_to
from conformance.generate.mistakes import WHOLE_SPELLING
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import LOST, Diagnosis
from conformance.invariants.probed import refused
from conformance.invariants.shapes import Shape, holds
from conformance.schema.node import Node
from conformance.schema.oracle import Oracle
from conformance.triage.group import Group, grouped, root
from conformance.triage.localise.acceptance import unindexed
from conformance.triage.localise.faults import content, faults_of

_OF_A_STRING = ("pattern-not-enforced", "enum-not-enforced", "not-not-enforced")
_LESSER_BRANCH = Diagnosis(
    LOST.name,
    "a value is read as a lesser branch of its union, and loses its other members",
    "The first branch that matches wins. Try those with more members first, or keep unknown ones.",
    code="lesser-branch-chosen",
)
_REFUSED_BY_ITS_BRANCH = replace(
    refused(WHOLE_SPELLING),
    name=LOST.name,
    message="a whole number written with a point is refused by its own branch, and so is lost",
)


def lesser_branches(changes: list[Failure], oracle: Oracle) -> tuple[list[Group], list[Failure]]:
    """The losses that come of reading a value as the wrong branch, and the other changes.

    It takes two members, since one alone may simply be missing from its class; or else one that is
    lost only as `1.0`, which its own branch refuses.
    """
    if not (changes and any(node.any_of for node in oracle.schema.root.reachable())):
        return [], changes
    losses = (each for each in changes if each.diagnosis.name == LOST.name and not each.tolerable)
    found = [(loss, union) for loss in losses if (union := _union_without(loss, oracle))]
    groups = []
    for alike in by_key(found, lambda pair: (pair[0].invariant, pair[1])):
        lost = [loss for loss, _ in alike]
        if all(map(_has_a_point, lost)):
            groups.append(grouped(lost, _REFUSED_BY_ITS_BRANCH))
        elif len({loss.pointer.rpartition("/")[2] for loss in lost}) > 1:
            groups.append(grouped(lost, _LESSER_BRANCH, [root(content([alike[0][1]]))]))
    taken = {id(loss) for group in groups for loss in group.failures}
    return groups, [each for each in changes if id(each) not in taken]


def _has_a_point(loss: Failure) -> bool:
    document = parse(loss.case.text)
    return isinstance(at(document, steps_to(document, loss.pointer) or ()), Decimal)


def _union_without(loss: Failure, oracle: Oracle) -> Node | None:
    """An `anyOf` around a lost member, of whose holding branches only some declare it."""
    for union, holder, name in _unions_around(loss, oracle):
        holding = (each for each in union.any_of if holds([each], holder))
        if len({Shape([each]).lists(name) for each in holding}) > 1:
            return union
    return None


def _unions_around(failure: Failure, oracle: Oracle) -> Iterator[tuple[Node, object, str]]:
    """Those of the object that holds a failure's member, with that object and the name."""
    document = parse(failure.case.text)
    steps = steps_to(document, failure.pointer)
    if steps and isinstance(name := steps[-1], str):
        for where, node in oracle.applied(document):
            if where == steps[:-1] and (node.any_of or node.one_of):
                yield node, at(document, where), name


def joined(groups: list[Group], oracle: Oracle) -> list[Group]:
    """The same groups, where those that are one cause share a diagnosis and a root."""
    not_required = {
        unindexed(pointer((*fault.steps, *fault.names))): group
        for group in groups
        if group.diagnosis.code == "required-not-enforced"
        for failure in group.failures
        for fault in faults_of(failure.case, oracle.schema.root)[1][:1]
    }

    unchecked = {
        check: group
        for group in groups
        if group.diagnosis.code == "any-string-accepted"
        for check in _checks(group, oracle)
    }

    narrowed = {each: g for g in groups if g.diagnosis.code == "branch-refused" for each in g.roots}

    def of_one_cause(group: Group) -> Group:
        if group.diagnosis.code == "null-refused":  # it is one more type that the place lacks
            for home in filter(None, map(narrowed.get, group.roots)):
                return replace(group, diagnosis=home.diagnosis, roots=home.roots)
        if unchecked and group.diagnosis.code in _OF_A_STRING:
            checks = _checks(group, oracle)
            if checks and all(map(unchecked.__contains__, checks)):  # by another probe's string
                home = unchecked[checks[0]]
                return replace(group, diagnosis=home.diagnosis, roots=home.roots)
        places = {unindexed(each.pointer) for each in group.failures}
        if group.diagnosis.code == "null-accepted" and places <= not_required.keys():
            home = not_required[min(places)]  # an optional field takes both
            return replace(group, diagnosis=home.diagnosis, roots=home.roots)
        if group.diagnosis.code == "listed-value-refused":  # the tags that one union lacks
            unions = (union for union, *_ in _unions_around(group.failures[0], oracle))
            tagged = [root(content([each])) for each in unions if _is_tag(group.failures[0], each)]
            return replace(group, roots=(*group.roots, *tagged))
        return group

    return list(map(of_one_cause, groups))


def _checks(group: Group, oracle: Oracle) -> list[tuple[str, Node, str]]:
    """The keyword that each accepted document breaks, with its place."""
    faults = (faults_of(each.case, oracle.schema.root)[1][:1] for each in group.failures)
    return [(unindexed(pointer(f.steps)), f.node, f.keyword) for found in faults for f in found]


def _is_tag(refusal: Failure, union: Node) -> bool:
    name = refusal.pointer.rpartition("/")[2]
    members = (Shape(Shape([each]).inside(name)) for each in (*union.any_of, *union.one_of))
    return sum(any(node.const for node in member.nodes) for member in members) > 1
