"""The target keeps the promises that no keyword enforces, and decides as the contract says."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.values import Json, same
from conformance.document.write import write
from conformance.invariants.answers import changes_owned, wrong_answer
from conformance.invariants.check import Check, Failure, FollowUp, Shortfall, Unjudged, failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange, Repeat
from conformance.invariants.terms import Terms
from conformance.results import Remedy, Status

_DECISION = "decision"
_WAVERS = Diagnosis(
    "wavers",
    "one request gets two decisions",
    "Decide from the request and its context alone: keep no totals, and use no clock or chance.",
    (_DECISION,),
    code="unsteady-decision",
)


def judge(exchange: Exchange) -> Iterator[Failure | Unjudged]:
    for wrong in wrong_answer(exchange, Invariant.RULES):
        yield _cited(wrong, exchange)
    yield from changes_owned(exchange, Invariant.RULES)
    yield from _wrong_fields(exchange)
    yield from _another_decision(exchange)


def _cited(wrong: Failure, exchange: Exchange) -> Failure:
    rule = exchange.case.rule
    source = exchange.terms.contract.rulebook.named(rule).source if rule else None
    return replace(wrong, source=source)


def _wrong_fields(exchange: Exchange) -> Iterator[Failure]:
    fields = exchange.reply.fields if exchange.reply else {}
    for name, expected in exchange.promised_fields.items():
        if not same(fields.get(name), expected):
            diagnosis = _why_wrong(exchange, name, name in fields)
            got = _shown(fields, name)
            yield failure(exchange, Invariant.RULES, diagnosis, f"{name} {write(expected)}", got)


def _why_wrong(exchange: Exchange, name: str, present: bool) -> Diagnosis:
    if not present:
        hint = f"Add `{name}` to each reply that accepts, or do not declare the ability."
        return Diagnosis(f"no-{name}", f"a reply has no `{name}`", hint, code="output-missing")
    if not exchange.accepted:
        hint = f"Leave `{name}` out of a refusal, or make it null."
        return Diagnosis(
            f"refused-{name}", f"a refusal has `{name}`", hint, code="output-unexpected"
        )
    case = exchange.case
    probed = case.invariant is Invariant.RULES
    hint = case.mistake.hint if probed else "Work it out from the document and the context given."
    return Diagnosis(name, f"`{name}` is wrong", hint, code="wrong-decision")


def _another_decision(exchange: Exchange) -> Iterator[Failure]:
    first, reply = exchange.first, exchange.reply
    if not (first and first.reply and reply and reply.accepted and _asks_to_decide(exchange)):
        return
    earlier, later = first.reply.fields, reply.fields
    if not same(earlier.get(_DECISION), later.get(_DECISION)):
        expected = f"{_shown(earlier, _DECISION)}, as before"
        yield failure(exchange, Invariant.RULES, _WAVERS, expected, _shown(later, _DECISION))


def _shown(fields: dict[str, Json], name: str) -> str:
    return f"{name} {write(fields[name])}" if name in fields else f"no `{name}`"


def _asks_to_decide(exchange: Exchange) -> bool:
    context = exchange.case.context
    return exchange.terms.can("decide") and isinstance(context, dict) and "limits" in context


def follow_ups(exchange: Exchange) -> Iterator[FollowUp]:
    if _asks_to_decide(exchange):
        yield FollowUp(Repeat.RESTART, exchange.case.text)


def shortfall(terms: Terms) -> Shortfall | None:
    if not terms.contract.rulebook:
        return Shortfall(Status.NOT_APPLICABLE, "the contract has no rules")
    if terms.can("rules"):
        return Shortfall(Status.PARTIAL, why) if (why := terms.why_fit_is_needed) else None
    if terms.can("decide"):
        return Shortfall(
            Status.PARTIAL, "only `decide` is judged; the rest needs `rules`", Remedy.DECLARE_RULES
        )
    return Shortfall(
        Status.NOT_CHECKED, "the target does not declare `rules`", Remedy.DECLARE_RULES
    )


CHECK = Check(
    Invariant.RULES,
    judge,
    shortfall,
    also_covers=lambda exchange: exchange.accepted and bool(exchange.promised_fields),
    follow_ups=follow_ups,
)
