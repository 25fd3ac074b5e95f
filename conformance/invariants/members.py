"""The ways in which a writer loses or adds a member, which have different cures."""

from collections.abc import Sequence

from msgspec.structs import replace

from conformance.document.values import ABSENT, same
from conformance.invariants.diagnoses import ADDED, LOST, Diagnosis
from conformance.invariants.exchange import Change
from conformance.invariants.tolerance import Tolerance

RENAMED = "member-renamed"
UNKNOWN_LOST = Diagnosis(
    LOST.name,
    "a member that the schema allows and does not declare is lost",
    "The schema leaves this object open. Keep the members that the model does not know.",
    code="unknown-member-lost",
)
NULL_LOST = Diagnosis(
    LOST.name,
    "a member whose value is null is lost",
    "null is a value here. Tell it from an absent member, and write it back.",
    code="null-lost",
)
DEFAULT_LOST = Diagnosis(
    LOST.name,
    "a member whose value is its default is lost",
    "Write every member that came in, also when it equals its default.",
    code="default-lost",
)
EMPTY_LOST = Diagnosis(
    LOST.name,
    "a member is lost when its value is false, zero or empty",
    "Ask whether a member is present, not whether it is truthy. In Go, drop `omitempty`.",
    code="empty-member-lost",
)
NULL_ADDED = Diagnosis(
    ADDED.name,
    "an absent member is written as null",
    "Leave out what the document left out. A reader may refuse the null.",
    code="null-added",
)
DEFAULT_ADDED = Diagnosis(
    ADDED.name,
    "an absent member is written with its default",
    "Leave out what the document left out, and apply the default where the value is used.",
    code="default-added",
)
_RENAMED = Diagnosis(
    RENAMED,
    "a member is written back under another name",
    "Write each member under the very name that it came with: by its alias, and not normalised.",
)


def of_member(change: Change, changes: Sequence[Change]) -> Diagnosis | None:
    """None if no member is lost or added, or if nothing tells why."""
    _, sent, got = change.difference
    if change.diagnosis not in (ADDED, LOST):
        return None
    others = (each for each in changes if each.diagnosis is not change.diagnosis)
    if any(_is_same_value_moved(change, other) for other in others):
        return replace(_RENAMED, name=change.diagnosis.name)
    is_default = Tolerance.DEFAULTS in change.tolerable
    if change.diagnosis is ADDED:
        return NULL_ADDED if got is None else DEFAULT_ADDED if is_default else None
    if Tolerance.UNKNOWN_MEMBERS in change.tolerable:
        return UNKNOWN_LOST
    if sent is None:
        return NULL_LOST
    return DEFAULT_LOST if is_default else None if sent else EMPTY_LOST


def _is_same_value_moved(change: Change, other: Change) -> bool:
    lost, added = (change, other) if change.diagnosis is LOST else (other, change)
    gone, come = lost.difference, added.difference
    return (
        gone.got is come.sent is ABSENT
        and (lost.field, gone.steps[:-1]) == (added.field, come.steps[:-1])
        and same(gone.sent, come.got)
    )
