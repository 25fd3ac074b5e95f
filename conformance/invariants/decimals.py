"""A decimal is taken only as a well-formed string, and comes back verbatim."""

from collections.abc import Iterator

from conformance.case import Invariant, Role
from conformance.invariants.answers import changes_owned, wrong_answer
from conformance.invariants.check import Check, Failure, Shortfall, Unjudged
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Status


def judge(exchange: Exchange) -> Iterator[Failure | Unjudged]:
    yield from wrong_answer(exchange, Invariant.DECIMALS)
    yield from changes_owned(exchange, Invariant.DECIMALS)


def shortfall(terms: Terms) -> Shortfall | None:
    if Role.DECIMAL not in terms.roles:
        return Shortfall(Status.NOT_APPLICABLE, "the contract has no string decimals")
    if not terms.can("emit"):
        return Shortfall(Status.PARTIAL, "that decimals come back verbatim needs `emit`")
    return None


CHECK = Check(Invariant.DECIMALS, judge, shortfall)
