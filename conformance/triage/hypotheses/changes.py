"""Hypotheses for replies that show what is wrong, such as a value that came back changed.

Each change suggests a mistake. A wider mistake also predicts the narrower changes at its place: a
member that is always lost is lost when it is null too, and a float also drops trailing zeros.
"""

from collections.abc import Hashable, Iterator
from decimal import Decimal
from functools import cached_property

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key
from conformance.codes import Harm, code_named
from conformance.contracts.contract import Contract
from conformance.document.pointer import Steps, at, names_in, replaced, steps_to
from conformance.document.write import excerpt, write
from conformance.generate.descent import possible_subschemas
from conformance.generate.labels import relabelled
from conformance.generate.mistakes import WHOLE_SPELLING
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.invariants import diagnoses as of_values
from conformance.invariants import members
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import ABSENT, ADDED, CHANGED, LOST, Diagnosis
from conformance.invariants.duplicates import GETS_THROUGH
from conformance.invariants.probed import RUNTIME_NAME, refused
from conformance.invariants.shapes import Shape, holds
from conformance.schema.node import Node
from conformance.schema.verdict import DUPLICATE_KEY, Expect
from conformance.triage.answers import Wrong
from conformance.triage.experiments import Experiments
from conformance.triage.faults import content, roots_at
from conformance.triage.group import root
from conformance.triage.hypotheses.cover import Hypothesis, as_they_are
from conformance.triage.specimens import Specimens

_OF_SOME_VALUES = (members.NULL_LOST.code, members.DEFAULT_LOST.code, members.EMPTY_LOST.code)
_OF_STRINGS = (CHANGED, of_values.TRIMMED, of_values.FOLDED, of_values.NORMALISED, of_values.CUT)
_URI_FORMATS = {"uri", "iri", "uri-reference", "iri-reference", "url"}
_URI = Diagnosis(
    CHANGED.name,
    "a URI is written back in another form",
    "A URL type changes case, escapes, ports and slashes. Check the string, and keep it.",
    code="uri-rewritten",
)
_ENTRY_LOST = Diagnosis(
    LOST.name,
    "entries of a map or of a free-form object are lost",
    "The members of this object are data. Read it as a map, not as a class with fixed fields.",
    code="entry-lost",
)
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
_MOST_TRIED = 40
_MANY_MEMBERS = 5  # that are lost or invented alike show a habit of the writer


class Change(Wrong):
    @cached_property
    def names(self) -> tuple[str, ...]:
        return names_in(self.failure.pointer)

    @cached_property
    def _applied(self) -> dict[tuple[str, ...], list[Node]]:
        """A change is also judged in an invalid document, whose fault is tolerated."""
        if self.document is ABSENT:
            return {}
        if self.contract.oracle.is_valid(self.document):
            places = list(self.outline.nodes.items())
        else:
            places = [
                each[:2] for each in possible_subschemas(self.contract.schema.root, self.document)
            ]
        return {tuple(map(str, steps)): nodes for steps, nodes in places}

    @property
    def holders(self) -> list[Node]:
        return self._applied.get(self.names[:-1], []) if self.names else []

    @cached_property
    def declared(self) -> list[Node]:
        return [
            n.properties[self.names[-1]] for n in self.holders if self.names[-1] in n.properties
        ]

    @property
    def nodes(self) -> list[Node]:
        return self.declared + self._applied.get(self.names, [])

    @property
    def steps(self) -> Steps:
        return steps_to(self.document, self.failure.pointer) or ()

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """In view of the schema: a map has no members to declare, and a URI has many forms."""
        own = self.failure.diagnosis
        if own.name == LOST.name and own.code != members.RENAMED and not self.declared:
            if self.names[-1] in RUNTIME_NAMES:
                return replace(RUNTIME_NAME, name=LOST.name)
            if any(node.properties for node in self.holders):
                return members.UNKNOWN_LOST
            return _ENTRY_LOST if own.code == LOST.code else own
        if any(own.code == each.code for each in _OF_STRINGS):
            return _URI if _URI_FORMATS & {node.format for node in self.nodes} else own
        return own


def of_changes(
    failures: list[Failure], contract: Contract, experiments: Experiments | None
) -> list[Hypothesis]:
    changes = [Change(each, contract) for each in failures]
    if experiments:
        _try_other_values(changes, experiments)
    # A member that is dropped is not renamed, though one that is filled in has the same value.
    renamed = [each for each in changes if each.diagnosis.code == members.RENAMED]
    arrivals = {each.failure.place for each in renamed if each.diagnosis.name == ADDED.name}
    for each in (each for each in renamed if each.failure.place not in arrivals):
        each.diagnosis = members.UNKNOWN_LOST if each.failure.tolerable else LOST
    found = list(_lesser_branches(changes))
    for alike in by_key(changes, lambda each: each.failure.invariant):
        found += _of_one_invariant(alike)
    # How duplicate keys are read is one decision, and above all a way to carry text in.
    carried = [each for each in changes if each.diagnosis is GETS_THROUGH]
    if any(each.failure.invariant is Invariant.IDENTIFIERS for each in carried):
        found.append(
            Hypothesis(GETS_THROUGH, (), as_they_are(carried), -1, owner=Invariant.IDENTIFIERS)
        )
    return found


def _of_one_invariant(changes: list[Change]) -> Iterator[Hypothesis]:
    at_place = {
        alike[0].failure.place: alike for alike in by_key(changes, lambda a: a.failure.place)
    }
    # The value of a duplicate key changes as any other does, and shows less of how.
    plain = {each.diagnosis.name for each in changes if DUPLICATE_KEY not in each.case.latitude}
    echoes = [a for a in changes if DUPLICATE_KEY in a.case.latitude and a.diagnosis.name in plain]
    kinds = by_key([each for each in changes if each not in echoes], _kind)
    members_alike = by_key(kinds, lambda alike: alike[0].diagnosis.code)
    many = {each[0][0].diagnosis.code for each in members_alike if len(each) >= _MANY_MEMBERS}
    for alike in kinds:
        diagnosis = min(alike, key=lambda each: each.failure.plainness()).diagnosis
        places = {each.failure.place: each for each in alike}
        narrower = [
            other
            for place in {*places, ""} & at_place.keys()
            for other in at_place[place]
            if _predicts(places.get(place, alike[0]), other)
        ]
        roots = sorted({key for each in list(places.values())[:30] for key in _roots(each)})
        if diagnosis.code in (ADDED.code, LOST.code):
            roots += [root(diagnosis.name)] if diagnosis.code in many else []
            member = (
                "a member"
                if diagnosis.code in many
                else f"the member {excerpt(alike[0].names[-1])}"
            )
            diagnosis = replace(diagnosis, message=diagnosis.message.replace("a member", member))
        found = Hypothesis(
            diagnosis, roots, as_they_are([*alike, *narrower]), len(diagnosis.explains)
        )
        for each in (each for each in echoes if each.diagnosis.name == diagnosis.name):
            found.predicted[each] = replace(each.failure, place="", pointer="")
        yield found


def _kind(change: Change) -> Hashable:
    diagnosis = change.diagnosis
    member = change.names[-1:] if diagnosis.code in (ADDED.code, LOST.code) else ()
    return diagnosis.name, diagnosis.code, member


def _predicts(change: Change, other: Change) -> bool:
    """Would the mistake behind one change also make another at the same place?"""
    wide, narrow = change.diagnosis, other.diagnosis
    if wide.name != narrow.name:
        return narrow.name in wide.explains
    if wide in (members.UNKNOWN_LOST, _ENTRY_LOST):
        return not other.declared
    is_general = wide.code in (
        ADDED.code,
        LOST.code,
        members.NULL_ADDED.code,
        members.DEFAULT_ADDED.code,
    )
    is_of_some = narrow.code in (*_OF_SOME_VALUES, members.RENAMED)
    return is_general and is_of_some and change.names[-1:] == other.names[-1:]


def _roots(change: Change) -> list[str]:
    code = code_named(change.diagnosis.code)
    if code.name in (ADDED.code, LOST.code):
        return [root(change.names[-1])]
    if change.diagnosis is _ENTRY_LOST:
        # Wherever a definition is used, it is the innermost subschema of the object.
        return (
            roots_at(None, change.holders[-1:], of_value=False)
            if any(node.refs for node in change.holders) or not change.names[:-1]
            else roots_at(change.names[-2], change.holders, of_value=True)
        )
    if code.is_local and code.harm is Harm.DATA_CHANGED:
        return roots_at(change.names[-1] if change.declared else None, change.nodes, of_value=True)
    return [root(change.diagnosis.name)]


def _try_other_values(changes: list[Change], experiments: Experiments) -> None:
    """A member that was only ever lost when empty is tried with a value that is not."""
    contract = experiments.terms.contract
    specimens = Specimens(contract)
    losses = [each for each in changes if each.diagnosis.name == LOST.name and each.declared]
    spots = by_key(losses, lambda each: (each.failure.place, each.names[-1]))
    doubtful = [s for s in spots if all(each.diagnosis.code in _OF_SOME_VALUES for each in s)]
    for first, *_ in doubtful[:_MOST_TRIED]:
        values = (each.value for each in specimens.of(tuple(first.declared)))
        value = next((v for v in values if v and v != at(first.document, first.steps)), None)
        case = relabelled(contract, first.case, write(replaced(first.document, first.steps, value)))
        seen = experiments.replay([case]) if value and case.expect is Expect.ACCEPT else None
        again = ((f.diagnosis.code, f.pointer) for f in (seen.failures if seen else ()))
        if (LOST.code, first.failure.pointer) in again:
            first.diagnosis = LOST


def _lesser_branches(changes: list[Change]) -> Iterator[Hypothesis]:
    """It takes two lost members, since one alone may simply be missing from its class."""
    losses = [a for a in changes if a.diagnosis.name == LOST.name and not a.failure.tolerable]
    unions = {each: union for each in losses if (union := _union_without(each))}
    for alike in by_key(unions, unions.get):
        if all(isinstance(at(each.document, each.steps), Decimal) for each in alike):
            yield Hypothesis(_REFUSED_BY_ITS_BRANCH, (), as_they_are(alike), is_proved=True)
        elif len({each.names[-1] for each in alike}) > 1:
            roots = [root(content([unions[alike[0]]]))]
            yield Hypothesis(_LESSER_BRANCH, roots, as_they_are(alike), is_proved=True)


def _union_without(loss: Change) -> Node | None:
    """An `anyOf` around a lost member, of whose holding branches only some declare it."""
    for union in loss.holders:
        holding = (b for b in union.any_of if holds([b], at(loss.document, loss.steps[:-1])))
        if len({Shape([each]).lists(loss.names[-1]) for each in holding}) > 1:
            return union
    return None
