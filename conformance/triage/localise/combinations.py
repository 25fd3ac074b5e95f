"""Refusals for a rule between two members that the schema does not state: `end` before `start`.

If the check of one value refuses a document, only a change of that value cures it. So where a
change of either of two members cures it, no keyword of either is to blame.
"""

from conformance.case import Invariant
from conformance.clusters import by_key
from conformance.document.pointer import Steps, at
from conformance.document.values import Json, type_of
from conformance.invariants.diagnoses import ABSENT, is_number
from conformance.invariants.differences import place_of
from conformance.triage.group import root
from conformance.triage.localise import refusals
from conformance.triage.localise.cures import Accepts, Culprit
from conformance.triage.localise.outline import Edits, Outline, edited
from conformance.triage.localise.specimens import Specimens

_SIBLINGS = 25
_OF_ANY_KIND = 2  # values that are tried for a sibling


def combination(
    outline: Outline, steps: Steps, culprit: Culprit, accepts: Accepts, specimens: Specimens
) -> Culprit | None:
    """The pair that is to blame instead of `culprit`, which stands at `steps`."""
    document, declared = outline.document, outline.declared(steps)
    if not declared:
        return None
    holder, name = steps[:-1], steps[-1]
    present = at(document, holder)
    mine = present.get(name, ABSENT)
    names = {each: None for node in outline.nodes[holder] for each in node.properties}
    siblings = sorted(
        (each for each in names if each != name),
        key=lambda each: type(present.get(each)) is not type(mine),
    )[:_SIBLINGS]
    for other in siblings:
        for value in _values(outline, (*holder, other), mine, specimens):
            changed = edited(document, {(*holder, other): value})
            # Another tag would put the culprit before another check.
            if accepts(changed) and {*declared} <= {
                *Outline(changed, outline.contract).declared(steps)
            }:
                return _of_pair(outline, {name: mine, other: value}, steps)
    # The sibling may be at the end of its range. Then both are moved away from there.
    good = culprit.cure(outline).get(steps, ABSENT)
    for other in siblings if is_number(good) or isinstance(good, str) else ():
        level = edited(document, {steps: good, (*holder, other): good})
        if type(present.get(other)) is type(good) and accepts(level) is False:
            values = _values(outline, steps, good, specimens)
            if any(accepts(edited(level, {steps: each})) for each in values):
                return _of_pair(outline, {name: good, other: present[other]}, steps)
    return None


def _values(outline: Outline, steps: Steps, partner: Json, specimens: Specimens) -> list[Json]:
    """Other values for a member: a few of any kind, and those on each side of its partner."""
    if steps not in outline.nodes:
        return [each.value for each in specimens.of(outline.declared(steps))[:1]]
    values = [each.value for each in specimens.of(outline.nodes[steps])]
    chosen = [ABSENT, *values[:_OF_ANY_KIND]]
    for kind in by_key(values, type_of) if partner is not ABSENT else ():
        if type_of(kind[0]) == type_of(partner) and type_of(partner) in ("number", "string"):
            chosen += [partner, min(kind), max(kind)]
            chosen += [partner + 1, partner - 1] if is_number(partner) else []
    return chosen


def _of_pair(outline: Outline, values: dict[str | int, Json], steps: Steps) -> Culprit:
    holder, declared = steps[:-1], outline.declared(steps)[0]

    def cure(found: Outline) -> Edits:
        members = (*found.nodes, *found.absent())
        holders = {where[:-1] for where in members if declared in found.declared(where)}
        return {
            (*where, name): value
            for where in holders
            for name, value in values.items()
            if at(found.document, where).get(name, ABSENT) != value
        }

    diagnosis = refusals.unstated_rule(sorted(place_of((*holder, name)) for name in values))
    return Culprit(diagnosis, [root(sorted(values))], Invariant.VALIDATION, cure)
