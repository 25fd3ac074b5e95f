"""The target takes what the schema allows, refuses the rest, and writes back what it took."""

from collections.abc import Iterator

from conformance.case import Invariant
from conformance.document.spellings import spellings
from conformance.document.write import write
from conformance.invariants.answers import changed, changes_owned, wrong_answer
from conformance.invariants.check import Check, Failure, FollowUp, Shortfall, Unjudged, failure
from conformance.invariants.exchange import Exchange, Repeat
from conformance.invariants.form import Form, form_of
from conformance.invariants.terms import Terms
from conformance.results import Status


def judge(exchange: Exchange) -> Iterator[Failure | Unjudged]:
    yield from wrong_answer(exchange, Invariant.VALIDATION)
    yield from changes_owned(exchange, Invariant.VALIDATION)
    for change in exchange.changes:
        if change.owner is None and change.field == "emitted":
            yield changed(exchange, Invariant.VALIDATION, change)
    if (emitted := exchange.emitted) and emitted.flaw:
        expected = "the document, as JSON text"
        yield failure(
            exchange, Invariant.VALIDATION, emitted.flaw, expected, emitted.shown, at=("", "")
        )


def other_spellings(exchange: Exchange) -> Iterator[FollowUp]:
    """How a valid value is spelt makes no difference."""
    forms: dict[str, Form | None] = dict.fromkeys(
        [*exchange.case.spellings, write(exchange.document)]
    )
    forms |= {text: form_of(kind) for kind, text in spellings(exchange.document)}
    for text, form in forms.items():
        if text != exchange.case.text:
            yield FollowUp(Repeat.SPELLING, text, form)


def shortfall(terms: Terms) -> Shortfall | None:
    if terms.gives_verdicts:
        return Shortfall(Status.PARTIAL, why) if (why := terms.why_fit_is_needed) else None
    reason = "a live server gives no verdict on a document; a cmd: or python: target does"
    return Shortfall(Status.NOT_CHECKED, reason)


CHECK = Check(Invariant.VALIDATION, judge, shortfall, follow_ups=other_spellings)
