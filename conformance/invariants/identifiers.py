"""An identifier cannot carry prose in, and comes back as the very string that went in."""

from collections.abc import Iterator

from conformance.case import Invariant, Role
from conformance.invariants.answers import changes_owned, wrong_answer
from conformance.invariants.check import Check, Failure, Shortfall, Unjudged
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Status


def judge(exchange: Exchange) -> Iterator[Failure | Unjudged]:
    yield from wrong_answer(exchange, Invariant.IDENTIFIERS)
    yield from changes_owned(exchange, Invariant.IDENTIFIERS)


def shortfall(terms: Terms) -> Shortfall | None:
    if Role.IDENTIFIER not in terms.roles:
        return Shortfall(Status.NOT_APPLICABLE, "the contract has no identifiers")
    if not (terms.can("emit") or terms.can("store")):  # what is stored is read back
        return Shortfall(Status.PARTIAL, "that identifiers come back unchanged needs `emit`")
    return None


CHECK = Check(Invariant.IDENTIFIERS, judge, shortfall)
