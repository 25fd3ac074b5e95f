"""A group and its example as the finding that a report shows."""

from collections.abc import Callable

from conformance.case import Invariant
from conformance.codes import Harm, code_named
from conformance.document.pointer import at, steps_to
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.invariants.check import Symptom
from conformance.invariants.terms import Terms
from conformance.invariants.tolerance import hint_for
from conformance.results import Finding
from conformance.schema.verdict import Expect
from conformance.triage.answers import Answer
from conformance.triage.group import Group, swept
from conformance.triage.hypotheses import ERRATIC
from conformance.triage.shrink import Counterexample

_OF_PROMISES = (Invariant.RULES, Invariant.VERSIONING, Invariant.INTEROP)
_AFTER = "This document fails only after the related ones have been sent, in their order."
_MAY_BE_RIGHT = (
    " If the target is right, the schema says too little: narrow it, or state the rule with @rule "
    "(docs/how-to/contracts.md#add-rules)."
)
_NEEDS_HISTORY = (
    "This document did not fail when it was sent alone, so the answer depends on earlier ones, "
    "or on chance."
)


def explain(
    group: Group, example: Counterexample, terms: Terms, command: Callable[[str | None], str]
) -> Finding:
    """`command` gives the command that runs one case, or for None the whole run."""
    failure, diagnosis = example.failure, group.diagnosis
    case, origin, pointer = failure.case, failure.origin, failure.pointer
    answer = Answer(case, terms.contract)
    faults = answer.faults[:1] if failure.symptom is Symptom.ACCEPTED else []
    is_steady = diagnosis is not ERRATIC and failure.symptom is not Symptom.UNSTEADY
    alone = is_steady and example.alone is not False
    is_valid_crash = failure.symptom is Symptom.CRASHED and case.expect is Expect.ACCEPT
    if is_valid_crash and _value_at(answer.document, pointer) is None:  # it may lack that member
        pointer = pointer.rpartition("/")[0]
    needed = {each.tolerable for each in swept(group.failures)}
    # A name that would leave some of its failures standing is no advice.
    hint = diagnosis.hint + (hint_for(max(sorted(needed), key=len)) if all(needed) else "")
    code = code_named(diagnosis.code)
    may_be_meant = code.is_local or code.name in ("similar-items-refused", "member-name-refused")
    if code.harm is Harm.VALID_REFUSED and may_be_meant and group.invariant not in _OF_PROMISES:
        hint += _MAY_BE_RIGHT
    follows = () if origin.text == case.text else (origin.text,)
    return Finding(
        id=origin.id,
        text=case.text,
        message=diagnosis.message,
        pointer=pointer,
        value=_value_at(answer.document, pointer),
        expected=": ".join([failure.expected, *(fault.message for fault in faults)]),
        got=failure.got,
        hint=hint if alone else f"{hint} {_AFTER if example.earlier else _NEEDS_HISTORY}",
        reproduce=command(origin.id if alone else None),
        places=group.places,
        cases=group.cases,
        context=case.context if terms.can("rules") or terms.can("decide") else None,
        source=failure.source,
        related=tuple(each.text for each in example.earlier) + follows,
        code=diagnosis.code,
        roots=group.roots,
    )


def _value_at(document: Json, pointer: str) -> str | None:
    steps = None if document is ABSENT else steps_to(document, pointer)
    return None if steps is None else write(at(document, steps))
