"""Hypotheses that a check is not made at all: a keyword, a subschema or a whole member."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from conformance.document.pointer import Steps, pointer
from conformance.document.values import type_of
from conformance.document.write import excerpt
from conformance.generate import mistakes
from conformance.invariants.diagnoses import LOST, Diagnosis
from conformance.invariants.probed import accepted
from conformance.schema.node import Node
from conformance.triage.answers import Answer, Place, RightAnswers, Wrong
from conformance.triage.faults import INSIDE, UNIONS, Fault, Link, content, roots_at
from conformance.triage.group import root
from conformance.triage.hypotheses import edits, readings
from conformance.triage.hypotheses.cover import Hypothesis, as_they_are

CLOSING = ("additionalProperties", "unevaluatedProperties")
EVERYTHING = Diagnosis(
    "everything",
    "invalid documents are all accepted",
    "No near miss was refused. Does the adapter pass on the validator's answer?",
    code="everything-accepted",
)
ANY_STRING = Diagnosis(
    "unchecked-string",
    "any string is accepted",
    "The schema's pattern or list of values is not applied here.",
    code="any-string-accepted",
)
_UNCHECKED = Diagnosis(
    "unchecked",
    "",
    "No near miss was refused there. Apply its subschema, with all that it refers to.",
    code="subschema-unchecked",
)
_LACKS_IT = "The implementation seems to lack this member altogether. Add it, with its checks."
# A library that lacks one of these keywords skips a whole subschema.
_FEATURES = (*UNIONS, "if", "contains", "dependencies", "dependentSchemas", "dependentRequired")
_OF_EACH_PART = ("items", "prefixItems", "additionalItems", "patternProperties", *CLOSING)


def roots_of(fault: Fault) -> list[str]:
    """The subschema with its member's name, which its copies have too, and with its location."""
    if fault.names:
        return [root(fault.keyword, fault.names)]
    name = next((step for step in reversed(fault.steps) if isinstance(step, str)), None)
    roots = roots_at(name, [fault.node], of_value=True)
    roots.append(root(fault.node.location, content([fault.node])))
    if fault.keyword == "const":  # an unknown tag is one mistake, whichever branch it is tried on
        roots += [root(content([link.node])) for link in fault.path if link.keyword in UNIONS][-1:]
    return roots


class SkippedChecks:
    """`lost` has the places of the declared members that the target never writes back."""

    def __init__(self, right: RightAnswers, lost: Collection[Place]) -> None:
        self._right = right
        self._lost = lost

    def hypotheses(
        self, answers: list[Wrong], special: list[Wrong], habitual: set[Wrong]
    ) -> Iterator[Hypothesis]:
        """What lenient libraries let in everywhere is `habitual`, and shows no skipped part."""
        through: dict[tuple[Link, Place], list[Wrong]] = {}
        lacking: dict[Place, list[Wrong]] = {}
        for each in answers:
            for check in self._checks(each):
                through.setdefault(check, []).append(each)
            if each.faults[0].keyword == "required":
                lacking.setdefault(self._right.place(_about(each.faults[0])), []).append(each)
        more = {each: self._checks(each) for each in special}
        for (link, place), found in through.items():
            fault = found[0].faults[0]
            if link.keyword == "required" or self._is_refuted(link, place, fault):
                continue
            if _is_own(link, fault):
                yield self._of_keyword(link, found)
                continue
            if link.keyword == "properties" and link.detail:
                member = fault.steps[: link.depth + 1]
                where = self._right.place(member)
                if where in lacking or where in self._lost:
                    yield self._of_member(link, member, found + lacking.get(where, []))
            is_wide = len({(a.faults[0].node, a.faults[0].keyword) for a in found}) > 1
            is_wide = is_wide or (link.keyword in _FEATURES and link.detail is None)
            if is_wide and not all(each in habitual for each in found):
                part = self._of_part(link, found)
                part.also_predicts(each for each in more if (link, place) in more[each])
                yield part
        kinds = {(each.faults[0].node, each.faults[0].keyword) for each in answers}
        if len(kinds) > 1 and not (self._right.refused or all(a in habitual for a in answers)):
            yield Hypothesis(EVERYTHING, (), as_they_are(answers + special), width=1_000)

    def _checks(self, answer: Answer) -> list[tuple[Link, Place]]:
        """Those that stand between a document and its acceptance, each alone."""
        paths = [
            [(link, self._right.place(fault.steps[: link.depth])) for link in fault.path]
            for fault in answer.faults
        ]
        return [each for path in paths[:1] for each in path if all(each in p for p in paths[1:])]

    def _is_refuted(self, link: Link, place: Place, fault: Fault) -> bool:
        right = self._right
        near: Iterable[Answer]
        # The subschema of a value is at that value's level.
        if link.depth + isinstance(link.detail, Node) < right.contract.envelope:
            return True
        if _is_own(link, fault):
            by_location = right.refused_by(link.node.location)
            near = chain(right.refused_at(place), (a for a in by_location if self._is_in(a, place)))
        elif link.keyword == "properties" and link.detail:
            near = right.refused_under(right.place(fault.steps[: link.depth + 1]))
        else:
            near = chain(right.refused_under(right.place(fault.steps)), right.refused_under(place))
        is_forgotten = any(each.startswith(pointer(place)) for each in right.forgotten)
        return is_forgotten or any((link, place) in self._checks(each) for each in near)

    def _is_in(self, answer: Answer, place: Place) -> bool:
        return self._right.aim(answer.case)[: len(place)] == place

    def _of_keyword(self, link: Link, found: list[Wrong]) -> Hypothesis:
        fault = found[0].faults[0]
        diagnosis = edits.unenforced("false" if fault.keyword == "false" else link.keyword)
        if len(found) == 1 and link.keyword not in _FEATURES:
            diagnosis = edits.unenforced(fault.keyword, in_full=False)
        if link.keyword in CLOSING:
            diagnosis = accepted(mistakes.EXTRA, link.keyword)
        elif link.keyword == "type":
            diagnosis = naming_the_type(found)
        elif link.keyword in ("pattern", "enum", "const") and _are_many_strings(found):
            diagnosis = ANY_STRING
        roots = sorted({key for each in found for key in roots_of(each.faults[0])})
        edit = edits.skipping(link._replace(detail=None))
        predicted = as_they_are(found)
        return Hypothesis(diagnosis, roots, predicted, 100, is_whole_keyword=True, edit=edit)

    def _of_member(self, link: Link, member: Steps, found: list[Wrong]) -> Hypothesis:
        name = str(member[-1])
        message = f"the member {excerpt(name)} is neither required nor checked"
        diagnosis = Diagnosis("member-unchecked", message, _LACKS_IT)
        if self._right.place(member) in self._lost:  # and so one cause with that loss
            message = f"the member {excerpt(name)} is lost, and is not checked"
            diagnosis = replace(LOST, message=message, hint=_LACKS_IT, explains=(LOST.name,))
        edit = [*edits.skipping(link), *edits.without(link.node, "required", [name])]
        width = 50 if diagnosis.code == LOST.code else 450
        return Hypothesis(diagnosis, [root(name)], as_they_are(found), width, edit=edit)

    def _of_part(self, link: Link, found: list[Wrong]) -> Hypothesis:
        shown = min(found, key=lambda each: each.failure.plainness()).faults[0]
        is_inner = link.keyword in ("properties", *_OF_EACH_PART) and link.detail is not None
        is_keyword = link.keyword in _FEATURES[2:] or (link.keyword in UNIONS and not link.detail)
        if is_keyword:
            diagnosis = edits.unenforced(link.keyword)
        elif is_inner:
            message = f"nothing is checked at {pointer(shown.steps[: link.depth + 1])}"
            if link.keyword in _OF_EACH_PART:
                message = f"`{link.keyword}` is not enforced: {message}"
            diagnosis = replace(_UNCHECKED, message=message)
        elif link.keyword in (INSIDE, "properties", *_OF_EACH_PART):
            holder = pointer(shown.steps[: link.depth]) or "the document"
            what = "nothing" if link.keyword == INSIDE else f"nothing under `{link.keyword}`"
            diagnosis = replace(_UNCHECKED, message=f"{what} is checked inside {holder}")
        else:
            message = f"a subschema under `{link.keyword}` is not applied"
            diagnosis = replace(_UNCHECKED, message=message)
        node = link.detail if isinstance(link.detail, Node) else link.node
        width = 400 - shown.path.index(link) if link in shown.path else 400
        predicted, edit = as_they_are(found), edits.skipping(link)
        roots = [root(content([node]))]
        return Hypothesis(
            diagnosis, roots, predicted, width, is_whole_keyword=is_keyword, edit=edit
        )


def naming_the_type(found: list[Wrong]) -> Diagnosis:
    kind, *others = dict.fromkeys(type_of(each.faults[0].value) for each in found)
    if others:
        return readings.ANY_TYPE
    subject = kind if kind == "null" else f"an {kind}" if kind[0] in "ao" else f"a {kind}"
    message = f"{subject} is accepted where `type` forbids {'it' if kind == 'null' else 'one'}"
    return replace(readings.ANY_TYPE, message=message)


def _are_many_strings(found: list[Wrong]) -> bool:
    are_strings = all(isinstance(each.faults[0].value, str) for each in found)
    return are_strings and sum(1 + each.failure.more for each in found) > 5


def _is_own(link: Link, fault: Fault) -> bool:
    """Is it the very keyword that the value breaks?"""
    tail = (
        fault.path[-4:] if fault.path[-1].keyword == "false" != fault.keyword else fault.path[-2:]
    )
    return link in tail and link.node is fault.node and link.keyword not in _FEATURES


def _about(fault: Fault) -> Steps:
    return (*fault.steps, *fault.names)
