"""From a document to a case: the oracle's label, narrowed by the contract's rules."""

from typing import NamedTuple

from msgspec.structs import replace

from conformance.case import Case, Invariant, Role
from conformance.contracts.contract import Contract
from conformance.document.values import Json
from conformance.schema import verdict
from conformance.schema.verdict import Expect, Label

_INVARIANT_OF: dict[Role | None, Invariant] = {
    Role.IDENTIFIER: Invariant.IDENTIFIERS,
    Role.DECIMAL: Invariant.DECIMALS,
    Role.VERSION: Invariant.VERSIONING,
}


class Ruling(NamedTuple):
    expect: Expect
    latitude: tuple[str, ...]
    rule: str | None


def ruling(contract: Contract, label: Label, context: Json) -> Ruling:
    if not label.valid or not {verdict.FORMAT, verdict.LOOSE_DECIMAL}.issuperset(label.latitude):
        return Ruling(label.expect, label.latitude, None)
    judgement = contract.rulebook.judge(label.value, context)
    if judgement.clean:
        return Ruling(label.expect, label.latitude, None)
    broken = {breach.rule for breach in judgement.broken}
    return Ruling(Expect.EITHER, label.latitude, broken.pop() if len(broken) == 1 else None)


def invariant_of(role: Role | None, ruled: Ruling) -> Invariant:
    if ruled.rule:
        return Invariant.RULES
    if role in _INVARIANT_OF:
        return _INVARIANT_OF[role]
    is_odd = any(each != verdict.LOOSE_DECIMAL for each in ruled.latitude)
    return Invariant.ROBUSTNESS if is_odd else Invariant.VALIDATION


def relabelled(contract: Contract, case: Case, text: str) -> Case:
    """The case with another text, and the label which that text earns in the same context."""
    expect, latitude, rule = ruling(contract, contract.oracle.label(text), case.context)
    return replace(case, text=text, expect=expect, latitude=latitude, rule=rule)
