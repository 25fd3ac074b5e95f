"""A member that the target does not know: it is not checked, not required and not written back."""

from collections.abc import Collection

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.pointer import Steps, pointer
from conformance.document.write import excerpt
from conformance.invariants.diagnoses import LOST, Diagnosis
from conformance.triage.group import Group, grouped, root
from conformance.triage.localise.acceptance import Acceptance, Guards, unindexed
from conformance.triage.localise.faults import Fault

_HINT = "The implementation seems to lack this member altogether. Add it, with its checks."


def unknown_members(
    found: list[Acceptance], guards: Guards, lost: Collection[str]
) -> tuple[list[Group], list[Acceptance]]:
    """Their groups, and the other failures. It takes two of the three signs to make one."""
    aimed = [each.fault for each in found if not each.failure.origin.is_random]
    unchecked = {_key(steps): steps for each in aimed if (steps := _unchecked(each, guards))}
    not_required = {_key(_about(each)) for each in aimed if each.keyword == "required"}
    unknown = {key: steps for key, steps in unchecked.items() if key in not_required or key in lost}

    def member(acceptance: Acceptance) -> str | None:
        steps = _about(acceptance.fault)
        holders = (_key(steps[:length]) for length in range(1, len(steps) + 1))
        return next(filter(unknown.__contains__, holders), None)

    groups, rest = [], []
    for alike in by_key(found, lambda each: (member(each), each.failure.invariant)):
        if (key := member(alike[0])) is None:
            rest += alike
            continue
        name = pointer(unknown[key][-1:])[1:]
        diagnosis = _diagnosis(str(unknown[key][-1]), is_lost=key in lost)
        groups.append(grouped((each.failure for each in alike), diagnosis, [root(name)]))
    return groups, rest


def _unchecked(fault: Fault, guards: Guards) -> Steps | None:
    """The member of which nothing is checked, where its object is."""
    skipped = guards.skipped(fault)
    if not skipped or skipped[-1].keyword != "properties":
        return None
    return fault.steps[: skipped[-1].depth + 1]


def _about(fault: Fault) -> Steps:
    return (*fault.steps, *fault.names) if fault.keyword == "required" else fault.steps


def _key(steps: Steps) -> str:
    return unindexed(pointer(steps))


def _diagnosis(name: str, *, is_lost: bool) -> Diagnosis:
    member = f"the member {excerpt(name)}"
    if is_lost:  # and so one cause with that loss
        message = f"{member} is lost, and is not checked"
        return replace(LOST, message=message, hint=_HINT, explains=(LOST.name,))
    return Diagnosis("member-unchecked", f"{member} is neither required nor checked", _HINT)
