"""The judgements that several invariants make, each on its own cases and places."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.differences import place_of
from conformance.document.pointer import pointer
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.invariants.check import Failure, Symptom, Unjudged, failure
from conformance.invariants.diagnoses import ADDED, DISCARDED, LOST
from conformance.invariants.duplicates import duplicate_key_gets_through
from conformance.invariants.exchange import Change, Exchange, Repeat
from conformance.invariants.members import of_member
from conformance.invariants.probed import of_acceptance, refused
from conformance.results import Remedy
from conformance.schema.verdict import Expect
from conformance.targets.base import Reply


def wrong_answer(exchange: Exchange, invariant: Invariant) -> Iterator[Failure]:
    """A valid document is accepted, and an invalid one refused."""
    reply = exchange.reply
    if exchange.owner is not invariant or reply is None:
        return
    if reply.accepted and exchange.expected is Expect.REJECT:
        diagnosis = of_acceptance(exchange.case)
        wrong = failure(
            exchange, invariant, diagnosis, "refused", "accepted", symptom=Symptom.ACCEPTED
        )
        yield replace(wrong, tolerable=exchange.tolerable, repairs=exchange.repairs)
    elif exchange.is_wrongly_refused and exchange.repeat in (None, Repeat.SPELLING):
        diagnosis = refused(exchange.case.mistake)
        wrong = failure(
            exchange, invariant, diagnosis, "accepted", answer(reply), symptom=Symptom.REFUSED
        )
        yield replace(wrong, tolerable=exchange.tolerable)


def answer(reply: Reply) -> str:
    if reply.accepted:
        return "accepted"
    reason = reply.reason if reply.shown_reason is None else reply.shown_reason
    return f"refused: {reason}" if reason else "refused"


def changes_owned(exchange: Exchange, invariant: Invariant) -> Iterator[Failure | Unjudged]:
    """What stands at the places of a role is the same in all that the target writes."""
    for change in exchange.changes:
        if change.owner is invariant:
            yield changed(exchange, invariant, change)
    if exchange.why_unwritten and invariant in exchange.terms.judges_of_output:
        reason = f"the value could not be written back: {exchange.why_unwritten}"
        yield Unjudged(invariant, reason, Remedy.WRITE_ADAPTER)
    if exchange.owner is not invariant:
        return
    yield from duplicate_key_gets_through(exchange)
    if exchange.emitted and exchange.emitted.flaw:
        yield Unjudged.unreadable(invariant)


def changed(exchange: Exchange, invariant: Invariant, change: Change) -> Failure:
    steps, sent, got = change.difference
    place = place_of(steps[:-1] if change.diagnosis in (ADDED, LOST) else steps)
    expected, came = _shown(sent), f"{_shown(got)} in `{change.field}`"
    diagnosis = of_member(change, exchange.changes) or change.diagnosis
    if sent is None and got is not ABSENT and exchange.case.expect is Expect.REJECT:
        diagnosis = DISCARDED  # that null is only tolerated as the absence of a member
    if invariant is Invariant.CANONICAL:
        diagnosis = replace(diagnosis, message=f"in the canonical text, {diagnosis.message}")
    wrong = failure(exchange, invariant, diagnosis, expected, came, at=(pointer(steps), place))
    return replace(wrong, tolerable=change.tolerable)


def _shown(value: Json) -> str:
    return "no such member" if value is ABSENT else write(value)
