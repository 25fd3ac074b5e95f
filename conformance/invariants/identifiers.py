"""An identifier cannot carry prose in, and comes back as the very string that went in."""

from collections.abc import Iterator

from conformance.case import Invariant, Role
from conformance.generate.strings.mistakes import PROSE
from conformance.invariants.answers import changes_owned, wrong_answer
from conformance.invariants.check import Check, Failure, Shortfall, Unjudged
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.phrases import first_few
from conformance.results import Remedy, Status
from conformance.schema.verdict import FORMAT

_AUDIT = "`conformance audit` shows where prose gets in"
_LISTED_PLACES = 3


def judge(exchange: Exchange) -> Iterator[Failure | Unjudged]:
    yield from wrong_answer(exchange, Invariant.IDENTIFIERS)
    yield from changes_owned(exchange, Invariant.IDENTIFIERS)
    case = exchange.case
    is_prose = exchange.owner is Invariant.IDENTIFIERS and case.mistake == PROSE
    if is_prose and exchange.accepted and FORMAT in case.latitude:
        yield Unjudged(Invariant.IDENTIFIERS, f"a sentence gets past a `format`; {_AUDIT}")


def shortfall(terms: Terms) -> Shortfall | None:
    if Role.IDENTIFIER not in terms.roles:
        return Shortfall(Status.NOT_APPLICABLE, "the contract has no identifiers")
    if places := terms.contract.role_map.open_to_prose:
        reason = f"the schema admits a sentence at {first_few(places, _LISTED_PLACES)}; {_AUDIT}"
        return Shortfall(Status.PARTIAL, reason)
    if not (terms.can("emit") or terms.can("store")):  # what is stored is read back
        return Shortfall(
            Status.PARTIAL, "that identifiers come back unchanged needs `emit`", Remedy.DECLARE_EMIT
        )
    return None


CHECK = Check(Invariant.IDENTIFIERS, judge, shortfall)
