"""Invalid documents that a target mends by itself, as what it writes back shows."""

from collections.abc import Collection

from msgspec.structs import replace

from conformance.document.pointer import pointer
from conformance.document.values import same
from conformance.document.write import excerpt
from conformance.generate.descent import possible_subschemas
from conformance.generate.mistakes import NAME_CASE, UNDECLARED
from conformance.invariants.diagnoses import ABSENT, DISCARDED
from conformance.invariants.differences import Difference
from conformance.schema.node import Node
from conformance.triage.group import Group
from conformance.triage.localise import mistyped
from conformance.triage.localise.acceptance import CLOSING, Acceptance, by_invariant, unindexed
from conformance.triage.localise.faults import UNIONS
from conformance.triage.localise.lax import DEFAULTED

# To drop or to convert these is a habit with a name of its own.
_OTHER_HABITS = (mistyped.COERCED, mistyped.NULL, mistyped.NULL_FOR_ABSENT, mistyped.FRACTION)


def repaired(
    found: list[Acceptance], lost: Collection[str], schema: Node
) -> tuple[list[Group], list[Acceptance]]:
    """Their groups, and the other failures. Valid values are `lost` too at those pointers."""
    changes = {each: change for each in found if (change := _around_the_fault(each))}
    discarding = {
        place
        for each, change in changes.items()
        if (place := _place(change)) not in lost and _is_discarded(each, change)
    }
    discarded = {each: c for each, c in changes.items() if _place(c) in discarding}
    rest = [each for each in found if each not in discarded]
    defaulted = {each: None for each in rest if _gains_a_tag(each, schema)}
    # `TYPE` that comes back as `type` shows a default only if a plain absence does too.
    if all(each.failure.case.mistake == NAME_CASE for each in defaulted):
        defaulted = {}
    else:
        defaulted |= {each: None for each in rest if each.has_default}
    shown = [replace(each.failure, got=_said(change)) for each, change in discarded.items()]
    groups = by_invariant(shown, DISCARDED)
    groups += by_invariant([each.failure for each in defaulted], DEFAULTED)
    return groups, [each for each in rest if each not in defaulted]


def _place(change: Difference) -> str:
    return unindexed(pointer(change.steps))


def _around_the_fault(found: Acceptance) -> Difference | None:
    """The change to the faulty value, or to one that holds it."""
    aim, fault = f"{found.failure.pointer}/", found.fault
    for change in found.failure.repairs:
        holds_it = fault.steps[: len(change.steps)] == change.steps
        is_aimed_at = fault.keyword in UNIONS and aim.startswith(f"{pointer(change.steps)}/")
        if change.sent is not ABSENT and (holds_it or is_aimed_at):
            return change
    return None


def _is_discarded(found: Acceptance, change: Difference) -> bool:
    """A string that is trimmed, or a number that is clamped, has left something of itself."""
    _, sent, got = change
    fault, is_whole = found.fault, change.steps == found.fault.steps
    if (
        fault.keyword in (*CLOSING, "propertyNames", "false")
        or found.failure.case.mistake in UNDECLARED
    ):
        return False
    if isinstance(got, dict | list) and type(sent) is not type(got):
        return bool(got != [sent])
    if isinstance(sent, list) and isinstance(got, list):
        return len(got) < len(sent) and not is_whole and found.fault.value is not None
    if is_whole and found.mistyping in _OTHER_HABITS:
        return False
    if got is ABSENT:
        return bool(found.mistyping) or any(link.keyword == "properties" for link in fault.path)
    # Another value may be a conversion, as any value has a text and a truth; or a string, trimmed.
    sources = (link.detail.source for link in fault.path if isinstance(link.detail, Node))
    defaults = (each["default"] for each in sources if isinstance(each, dict) and "default" in each)
    is_far = bool(found.mistyping) or found.failure.case.mistake.name.startswith("breaks-")
    return is_whole and is_far and any(same(each, got) for each in defaults)


def _gains_a_tag(found: Acceptance, schema: Node) -> bool:
    """A branch with a default for its tag takes an object that has none."""
    repairs, steps = found.failure.repairs, found.fault.steps
    if found.fault.keyword not in (*UNIONS, "required"):
        return False
    added = {c.steps[-1]: c.got for c in repairs if c.sent is ABSENT and c.steps[:-1] == steps}
    places = possible_subschemas(schema, found.document) if added else ()
    return any(
        name in node.required and (tag := node.properties[name].const) and same(tag[0], added[name])
        for where, nodes, _ in places
        for node in (nodes if where == steps else ())
        for name in node.properties.keys() & added
    )


def _said(change: Difference) -> str:
    written = "without it" if change.got is ABSENT else f"as {excerpt(change.got)}"
    return f"accepted, and written back {written}"
