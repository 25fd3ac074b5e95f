"""What one target writes, another reads as the same value.

The cases are the other targets' outputs, and `phases/interop.py` supplies them.
"""

from collections.abc import Iterator

from conformance.case import Invariant
from conformance.invariants.answers import changed, wrong_answer
from conformance.invariants.check import Check, Failure, Shortfall, Unjudged
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Remedy, Status


def judge(exchange: Exchange) -> Iterator[Failure | Unjudged]:
    if exchange.owner is not Invariant.INTEROP:
        return
    if not exchange.accepted:  # to accept an invalid output does the writer no harm
        yield from wrong_answer(exchange, Invariant.INTEROP)
    for change in exchange.changes:
        if change.field == "emitted":
            yield changed(exchange, Invariant.INTEROP, change)
    if exchange.why_unwritten or (exchange.emitted and exchange.emitted.flaw):
        yield Unjudged.unreadable(Invariant.INTEROP)


def shortfall(terms: Terms) -> Shortfall | None:
    if not terms.can("emit"):
        return Shortfall(
            Status.PARTIAL, "that it reads the same value needs `emit`", Remedy.DECLARE_EMIT
        )
    return None


CHECK = Check(Invariant.INTEROP, judge, shortfall, is_on_request=True)
