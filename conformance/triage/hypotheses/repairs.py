"""Hypotheses for invalid documents that a target mends by itself, as what it writes back shows."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.differences import Difference
from conformance.document.pointer import names_in
from conformance.document.values import ABSENT
from conformance.document.write import excerpt
from conformance.generate.mistakes import NAME_CASE, UNDECLARED, unenforced
from conformance.generate.outline import is_same
from conformance.invariants.diagnoses import DISCARDED
from conformance.triage.answers import Place, RightAnswers, Wrong
from conformance.triage.faults import CLOSING, UNIONS
from conformance.triage.hypotheses import readings
from conformance.triage.hypotheses.cover import Hypothesis
from conformance.triage.hypotheses.lax import DEFAULTED


def of_repairs(
    answers: list[Wrong], right: RightAnswers, lost: Collection[Place]
) -> Iterator[Hypothesis]:
    changes = {each: change for each in answers if (change := _repair_of(each))}
    for alike in by_key(changes, lambda each: right.place(changes[each].steps)):
        is_lost = right.place(changes[alike[0]].steps) in lost  # valid values too
        if not is_lost and any(_is_discarded(each, changes[each]) for each in alike):
            for each in alike:
                got = changes[each].got
                how = "without it" if got is ABSENT else f"as {excerpt(got)}"
                each.failure = replace(each.failure, got=f"accepted, and written back {how}")
            yield Hypothesis(DISCARDED, (), alike, is_proved=True)
    tagged = list(filter(_gains_a_tag, answers))
    # `TYPE` that comes back as `type` shows a default only if a plain absence does too.
    if any(each.case.mistake != NAME_CASE for each in tagged):
        yield Hypothesis(DEFAULTED, (), tagged, is_proved=True)


def _repair_of(answer: Wrong) -> Difference | None:
    """The change to the faulty value, or to one that holds it."""
    fault = answer.faults[0]
    aim = names_in(answer.case.pointer) if fault.keyword in UNIONS else map(str, fault.steps)
    names, changes = tuple(aim), (c for c in answer.failure.repairs if c.sent is not ABSENT)
    return next((c for c in changes if names[: len(c.steps)] == tuple(map(str, c.steps))), None)


def _is_discarded(answer: Wrong, change: Difference) -> bool:
    """A string that is trimmed, or a number that is clamped, has left something of itself."""
    (steps, sent, got), fault, reading = change, answer.faults[0], readings.of_type(answer)
    if fault.keyword in (*CLOSING, "propertyNames", "false") or answer.case.mistake in UNDECLARED:
        return False
    if isinstance(got, dict | list) and type(sent) is not type(got):
        return bool(got != [sent])
    if isinstance(sent, list) and isinstance(got, list):
        return len(got) < len(sent) and steps != fault.steps and fault.value is not None
    if steps == fault.steps and reading not in (None, readings.ANY_TYPE):
        return False  # to drop or convert those is a habit with a name of its own
    if got is ABSENT:
        return bool(reading) or any(link.keyword == "properties" for link in fault.path)
    sources = (link.node.source for link in fault.path if link.depth == len(steps))
    defaults = (each.get("default", ABSENT) for each in sources if isinstance(each, dict))
    is_far = bool(reading) or answer.case.mistake == unenforced(fault.keyword)
    return is_far and steps == fault.steps and any(is_same(each, got) for each in defaults)


def _gains_a_tag(answer: Wrong) -> bool:
    """A branch with a default for its tag takes an object that has none."""
    fault = answer.faults[0]
    added = [steps for steps, sent, _ in answer.failure.repairs if sent is ABSENT]
    return fault.keyword in (*UNIONS, "required") and any(
        (*fault.steps, name) in added and name in node.required and member.const
        for node in answer.contract.layout.applying([fault.node] if added else [])
        for name, member in node.properties.items()
    )
