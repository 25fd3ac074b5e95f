"""The part of `versioning` that is about the contract itself: each release only adds.

A step that is not proved becomes a case, so that it is selected, waived and recorded like any.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.case import Case, Invariant, Mistake
from conformance.contracts.contract import Contract
from conformance.diff.changes import DiffDirection, Verdict
from conformance.diff.compare import compare
from conformance.diff.releases import steps_that_must_add
from conformance.document.values import Json
from conformance.invariants.check import Remark, Unjudged, failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Expect

_BREAKING, _UNPROVED = "breaking-release", "unproved-release"
_HINT = (
    "This is the schema's doing, not the target's. Undo the change, or release it under a new "
    "`$id` and a new major version. `conformance diff` lists every change."
)


def is_about_a_step(case: Case) -> bool:
    return case.mistake.name in (_BREAKING, _UNPROVED)


def cases(contract: Contract, context: Json) -> Iterator[Case]:
    for earlier, later in steps_that_must_add(contract):
        step = f"the step from version {earlier.name} to {later.name}"
        for number, change in enumerate(compare(earlier.schema, later.schema).changes):
            effect = change.effects[DiffDirection.BACKWARD]
            if effect.verdict is Verdict.COMPATIBLE:
                continue
            kind = _BREAKING if effect.witness else _UNPROVED
            mistake = Mistake(kind, f"{step}: {change.message}", _HINT)
            name = (
                f"{Invariant.VERSIONING}:{contract.entry.strip('#')}:{kind}-{later.name}-{number}"
            )
            # No answer is asked of the target: the verdict is on the schemas.
            text, expect = effect.witness or "null", Expect.EITHER
            case = Case(name, text, expect, Invariant.VERSIONING, mistake, context=context)
            yield replace(case, place=change.place, entry=contract.entry)


def judge(exchange: Exchange) -> Iterator[Remark]:
    case = exchange.case
    if case.mistake.name == _UNPROVED:
        yield Unjudged(Invariant.VERSIONING, f"not proved to only add: {case.mistake.subject}")
        return
    for earlier, later in steps_that_must_add(exchange.terms.contract):
        before, after = (Oracle(each.schema).label(case.text) for each in (earlier, later))
        if before.valid and not after.valid:
            message = f"a document of version {earlier.name} is lost in {case.mistake.subject}"
            diagnosis = Diagnosis(case.mistake.subject, message, _HINT, code="breaking-release")
            expected, got = f"valid under version {later.name}", "invalid"
            yield failure(exchange, Invariant.VERSIONING, diagnosis, expected, got)
            return
