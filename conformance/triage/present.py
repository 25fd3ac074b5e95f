"""A group of failures as the finding that a report shows."""

from collections.abc import Callable, Sequence

from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.document.pointer import at, steps_to
from conformance.document.write import write
from conformance.errors import InputError
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.terms import Terms
from conformance.results import Finding
from conformance.schema.verdict import Expect
from conformance.triage.group import Group

_CONFIRMATIONS = 8  # the second validator is slow
_NEEDS_HISTORY = (
    "This document did not fail when it was sent alone, so the answer depends on earlier ones, "
    "or on chance."
)


def confirmed(failures: Sequence[Failure], contract: Contract) -> Failure | None:
    """The first whose label a second validator agrees with."""
    return next((each for each in failures[:_CONFIRMATIONS] if _holds_up(each, contract)), None)


def _holds_up(failure: Failure, contract: Contract) -> bool:
    if failure.symptom in (Symptom.CRASHED, Symptom.HUNG):  # wrong under any label
        return True
    case, oracle = failure.case, contract.oracle
    # A case that a rule alone refuses is, to a validator, what the schema makes of it.
    expect = oracle.label(case.text).expect if case.expect is Expect.EITHER else case.expect
    return oracle.confirms(case.text, expect)


def present(
    group: Group,
    failure: Failure,
    terms: Terms,
    command: Callable[[str | None], str],
    *,
    alone: bool,
) -> Finding:
    case, origin = failure.case, failure.origin
    alone = alone and group.cause.name != "erratic" and failure.symptom is not Symptom.UNSTEADY
    hint, pointer = group.cause.hint, failure.pointer
    is_valid_crash = failure.symptom is Symptom.CRASHED and case.expect is Expect.ACCEPT
    if is_valid_crash and _value_at(case.text, pointer) is None:  # it may lack that member
        pointer = pointer.rpartition("/")[0]
    return Finding(
        id=origin.id,
        text=case.text,
        message=group.cause.message,
        pointer=pointer,
        value=_value_at(case.text, pointer),
        expected=failure.expected,
        got=failure.got,
        hint=hint if alone else f"{hint} {_NEEDS_HISTORY}",
        reproduce=command(origin.id if alone else None),
        places=group.places,
        cases=group.cases,
        context=case.context if terms.can("rules") or terms.can("decide") else None,
        source=failure.source,
        code=group.cause.code,
        roots=(group.cause.name,),
        related=() if origin.text == case.text else (origin.text,),
    )


def _value_at(text: str, pointer: str) -> str | None:
    try:
        document = parse(text)
    except InputError:
        return None
    steps = steps_to(document, pointer)
    return None if steps is None else write(at(document, steps))
