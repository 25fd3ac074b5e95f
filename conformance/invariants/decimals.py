"""A decimal is taken only as a well-formed string, and comes back as its role demands."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.case import Invariant, Role
from conformance.document.pointer import at, steps_to
from conformance.document.values import is_number
from conformance.invariants.answers import changes_owned, wrong_answer
from conformance.invariants.check import Check, Failure, Shortfall, Unjudged
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Remedy, Status

BARE_NUMBER = Diagnosis(
    "json-number",
    "a JSON number is accepted for a decimal",
    "Take only a string: a parser may have rounded a number before your code sees it.",
    code="number-for-decimal-accepted",
)


def judge(exchange: Exchange) -> Iterator[Failure | Unjudged]:
    for wrong in wrong_answer(exchange, Invariant.DECIMALS):
        yield replace(wrong, diagnosis=BARE_NUMBER) if _is_bare_number(exchange) else wrong
    yield from changes_owned(exchange, Invariant.DECIMALS)


def _is_bare_number(exchange: Exchange) -> bool:
    if not (exchange.accepted and exchange.case.keyword == "type"):
        return False
    contract = exchange.terms.contract
    document = contract.oracle.label(exchange.case.text).value
    steps = steps_to(document, exchange.case.pointer)
    if steps is None or not is_number(at(document, steps)):
        return False
    # Elsewhere `validation` has such cases too, and one mistake must be one cause.
    return any(map(contract.defining_role_of, contract.layout.applying(contract.layout.at(steps))))


def shortfall(terms: Terms) -> Shortfall | None:
    if Role.DECIMAL not in terms.roles:
        return Shortfall(Status.NOT_APPLICABLE, "the contract has no string decimals")
    if not (terms.can("emit") or terms.can("store")):  # what is stored is read back
        return Shortfall(
            Status.PARTIAL, "that decimals come back verbatim needs `emit`", Remedy.DECLARE_EMIT
        )
    return None


CHECK = Check(Invariant.DECIMALS, judge, shortfall)
