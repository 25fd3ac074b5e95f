"""Hypotheses that a check is not made at all: a keyword, a subschema or a whole member."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.pointer import pointer
from conformance.document.values import type_of
from conformance.document.write import excerpt
from conformance.generate.mistakes import EXTRA
from conformance.invariants.diagnoses import LOST, Diagnosis
from conformance.invariants.probed import accepted
from conformance.schema.node import Node
from conformance.triage.answers import Answer, Place, RightAnswers, Wrong
from conformance.triage.faults import CLOSING, INSIDE, UNIONS, Fault, Link, content, roots_of
from conformance.triage.group import root
from conformance.triage.hypotheses import edits, readings
from conformance.triage.hypotheses.cover import ALL, KEYWORD, MEMBER, PART, Hypothesis, cause

EVERYTHING = cause(
    "everything-accepted", "No near miss was refused. Does the adapter pass on the verdict?"
)
ANY_STRING = cause(
    "any-string-accepted",
    "The schema's pattern or list of values is not applied here.",
    "any string is accepted",
)
_UNCHECKED = "No near miss was refused there. Apply its subschema, with all that it refers to."
_LACKS_IT = "The implementation seems to lack this member altogether. Add it, with its checks."
# A library that lacks one of these keywords skips a whole subschema.
_FEATURES = (*UNIONS, "if", "contains", "dependencies", "dependentSchemas", "dependentRequired")
_OF_EACH_PART = ("items", "prefixItems", "additionalItems", "patternProperties", *CLOSING)


class SkippedChecks:
    """`lost` has the places of the declared members that the target never writes back."""

    def __init__(self, right: RightAnswers, lost: Collection[Place]) -> None:
        self._right = right
        self._lost = lost

    def hypotheses(
        self, answers: list[Wrong], special: list[Wrong], is_habitual: Callable[[Wrong], bool]
    ) -> Iterator[Hypothesis]:
        """The `special` ones suggest none, but may be predicted."""
        more, place_of = {a: {*chain(*self._paths(a))} for a in special}, self._right.place
        faults = {each: each.faults[0] for each in answers}
        lacking = {
            a: place_of(f.steps + f.names) for a, f in faults.items() if f.keyword == "required"
        }
        for pairs in by_key(((c, a) for a in answers for c in self._checks(a)), lambda p: p[0]):
            (link, place), found = pairs[0][0], [each for _, each in pairs]
            fault = faults[found[0]]
            if link.keyword == "required" or self._is_refuted(link, place, fault):
                continue
            if _is_own(link, fault):
                yield self._of_keyword(link, found)
                continue
            if link.keyword == "properties" and link.detail:
                member = place_of(fault.steps[: link.depth + 1])
                absences = [each for each in lacking if lacking[each] == member]
                if absences or member in self._lost:
                    yield self._of_member(link, member, found + absences)
            is_feature = link.keyword in _FEATURES and link.detail is None
            if (is_feature or _are_diverse(found)) and not all(map(is_habitual, found)):
                part = _of_part(link, found)
                part.also_predicts(each for each in more if (link, place) in more[each])
                yield part
        if _are_diverse(answers) and not (self._right.refused or all(map(is_habitual, answers))):
            yield Hypothesis(EVERYTHING, (), answers + special, ALL)

    def _paths(self, answer: Answer) -> list[list[tuple[Link, Place]]]:
        place = self._right.place
        return [[(link, place(f.steps[: link.depth])) for link in f.path] for f in answer.faults]

    def _checks(self, answer: Answer) -> list[tuple[Link, Place]]:
        """Those that stand between a document and its acceptance, each alone."""
        paths = self._paths(answer)
        return [each for path in paths[:1] for each in path if all(each in p for p in paths[1:])]

    def _is_refuted(self, link: Link, place: Place, fault: Fault) -> bool:
        right = self._right
        if _is_own(link, fault):
            near = right.refused_at(place), right.refused_by(link.node.location, place)
        elif link.keyword == "properties" and link.detail:
            near = right.refused_under(right.place(fault.steps[: link.depth + 1])), []
        else:
            near = right.refused_under(right.place(fault.steps)), right.refused_under(place)
        # The subschema of a value is at that value's level.
        is_ours = link.depth + isinstance(link.detail, Node) < right.contract.envelope
        is_moot = is_ours or place in right.forgotten
        return is_moot or any((link, place) in self._checks(a) for a in chain(*near))

    def _of_keyword(self, link: Link, found: list[Wrong]) -> Hypothesis:
        diagnosis = edits.unenforced(link.keyword, in_full=len(found) > 1)
        if link.keyword in CLOSING:
            diagnosis = accepted(EXTRA, link.keyword)
        elif link.keyword == "type":
            diagnosis = naming_the_type(found)
        elif are_nearly_all(found, self._right):
            diagnosis = ANY_STRING
        roots = sorted({key for each in found for key in roots_of(each.faults[0])})
        return Hypothesis(diagnosis, roots, found, KEYWORD, edits.without(link.node, link.keyword))

    def _of_member(self, link: Link, member: Place, found: list[Wrong]) -> Hypothesis:
        subject, roots = f"the member {excerpt(member[-1])}", [root(member[-1])]
        edit = [*edits.skipping(link), *edits.without(link.node, "required", member[-1:])]
        if member in self._lost:  # and so one cause with that loss
            message = f"{subject} is lost, and is not checked"
            diagnosis = replace(LOST, message=message, hint=_LACKS_IT, explains=(LOST.name,))
            return Hypothesis(diagnosis, roots, found, MEMBER - 1, edit)
        message = f"{subject} is neither required nor checked"
        diagnosis = cause("member-unchecked", _LACKS_IT, message)
        return Hypothesis(diagnosis, roots, found, PART + 1, edit)


def _of_part(link: Link, found: list[Wrong]) -> Hypothesis:
    shown, keyword = min(found, key=lambda each: each.failure.plainness()).faults[0], link.keyword
    holder, is_inner = pointer(shown.steps[: link.depth]), keyword in ("properties", *_OF_EACH_PART)
    if is_inner and link.detail:
        message = f"nothing is checked at {pointer(shown.steps[: link.depth + 1])}"
    elif keyword == INSIDE:
        message = f"nothing is checked inside {holder or 'the document'}"
    else:
        message = f"a subschema under `{keyword}` is not applied"
    diagnosis = cause("subschema-unchecked", _UNCHECKED, message)
    if keyword in _FEATURES and not (keyword in UNIONS and link.detail):
        diagnosis = edits.unenforced(keyword)
    roots = [root(content([link.detail if isinstance(link.detail, Node) else link.node]))]
    depth = next((index for index, each in enumerate(shown.path) if each == link), 0)
    return Hypothesis(diagnosis, roots, found, PART - min(depth, 99), edits.skipping(link))


def naming_the_type(found: list[Wrong]) -> Diagnosis:
    kind, *others = dict.fromkeys(type_of(each.faults[0].value) for each in found)
    subject = kind if kind == "null" else f"an {kind}" if kind[0] in "ao" else f"a {kind}"
    message = f"{subject} is accepted where `type` forbids {'it' if kind == 'null' else 'one'}"
    return readings.ANY_TYPE if others else replace(readings.ANY_TYPE, message=message)


def are_nearly_all(found: list[Wrong], right: RightAnswers) -> bool:
    """Of the strings that break a pattern or a list. A few may be refused for something else."""
    fault = found[0].faults[0]
    near = right.refused_by(fault.node.location, right.place(fault.steps))
    refused = sum(each.case.keyword == fault.keyword for each in near)
    kinds = [type(a.faults[0].value) for a in found for _ in range(1 + a.failure.more)]
    is_of_strings = fault.keyword in ("pattern", "enum", "const") and {*kinds} == {str}
    # Under a format, most probes keep that, so one refusal shows that some check is made.
    return (
        is_of_strings and len(kinds) > max(5, 10 * refused) and not (refused and fault.node.format)
    )


def _are_diverse(found: list[Wrong]) -> bool:
    return len({(each.faults[0].node, each.faults[0].keyword) for each in found}) > 1


def _is_own(link: Link, fault: Fault) -> bool:
    """Is it the very keyword that the value breaks, or that has `false` for it?"""
    is_last = link.depth >= fault.path[-1].depth - 1 and link.node is fault.node
    return is_last and link.keyword == fault.keyword and link.keyword not in _FEATURES
