"""Parts of the schema in which no near miss is refused."""

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.pointer import pointer
from conformance.invariants.diagnoses import Diagnosis
from conformance.triage.group import Group
from conformance.triage.localise.acceptance import (
    Acceptance,
    Guards,
    by_invariant,
    root_of_link,
)
from conformance.triage.localise.faults import (
    INSIDE,
    Link,
    Path,
    common,
)
from conformance.triage.localise.lax import unenforced
from conformance.triage.localise.strings import probed_string

# A keyword under which a whole subschema is skipped by a library that lacks the keyword.
_FEATURES = (
    *("anyOf", "oneOf", "if", "contains"),
    *("dependencies", "dependentSchemas", "dependentRequired"),
)
_OF_EACH_PART = (
    "items",
    "prefixItems",
    "additionalItems",
    "patternProperties",
    "additionalProperties",
)
EVERYTHING = Diagnosis(
    "everything",
    "invalid documents are all accepted",
    "No near miss was refused. Does the adapter pass on the validator's answer?",
    code="everything-accepted",
)
_UNCHECKED = Diagnosis(
    "unchecked",
    "",
    "No near miss was refused there. Apply its subschema, with all that it refers to.",
    code="subschema-unchecked",
)


def skipped_subschemas(
    found: list[Acceptance], guards: Guards, *, takes_any_text: bool
) -> tuple[dict[Path, list[Group]], list[Acceptance]]:
    """The groups of each such part, by the path to it; and the failures outside them."""
    groups: dict[Path, list[Group]] = {}
    rest: list[Acceptance] = []
    for alike in by_key(found, lambda each: guards.skipped(each.fault)):
        start = guards.skipped(alike[0].fault)
        diagnosis = (
            None if start is None else _diagnosis(start, alike, takes_any_text=takes_any_text)
        )
        if start is None or diagnosis is None:
            rest += alike
            continue
        roots = [root_of_link(last) for last in common(each.fault.path for each in alike)[-1:]]
        groups[start] = by_invariant([each.failure for each in alike], diagnosis, roots)
    return groups, rest


def _diagnosis(start: Path, found: list[Acceptance], *, takes_any_text: bool) -> Diagnosis | None:
    """None where one keyword, or a habit that shows elsewhere too, accounts for them all."""
    shared = common(each.fault.path for each in found)
    last = shared[-1] if shared else Link(None, "")
    is_wide = len({each.fault.path for each in found}) > 1
    if not is_wide or last.keyword == "required":
        return None
    if not start and takes_any_text:
        return EVERYTHING
    checks = common(tuple(n for n in each.fault.path if n.keyword != INSIDE) for each in found)
    if checks and checks[-1].keyword in _FEATURES and checks[-1].detail is None:
        return unenforced(checks[-1].keyword)
    if len({each.position for each in found}) == 1 and all(each.mistyping for each in found):
        return None
    if all(each.is_habitual for each in found) or all(probed_string(a.failure.case) for a in found):
        return None
    if not start and last.keyword != INSIDE:
        return EVERYTHING
    outermost = start[-1] if start else last
    if outermost.keyword in _FEATURES[2:]:
        return unenforced(outermost.keyword)
    depth = min(len(each.fault.steps) for each in found)
    shown = min(found, key=lambda each: each.failure.plainness()).fault.steps
    place = pointer(shown[: min(depth, last.depth + 1)])
    if outermost.keyword in ("allOf", "$ref", "anyOf", "oneOf") and outermost.depth == depth:
        message = f"a subschema under `{outermost.keyword}` is not applied"
    elif any(len(each.fault.steps) == depth and each.mistyping for each in found):
        message = f"nothing is checked at {place or 'the top'}"
        if outermost.keyword in _OF_EACH_PART:
            message = f"`{outermost.keyword}` is not enforced: {message}"
    else:
        holder = pointer(shown[: last.depth])
        message = f"nothing is checked inside {holder or 'the document'}"
    return replace(_UNCHECKED, message=message)
