"""What a reply may say in more than one right way, and why two such replies differ."""

from collections.abc import Iterator
from enum import Enum

from conformance.case import Case
from conformance.document.parse import inspect
from conformance.document.pointer import at
from conformance.document.values import same
from conformance.errors import InputError
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange
from conformance.invariants.form import canonical_difference
from conformance.schema import verdict
from conformance.schema.verdict import Expect


class Aspect(Enum):
    VERDICT = "verdict"
    KEPT_VALUE = "kept-value"
    CANONICAL = "canonical"


_OPEN = {
    verdict.DUPLICATE_KEY: "a duplicate key",
    verdict.BOM: "a byte order mark",
    verdict.LONE_SURROGATE: "a lone surrogate",
    verdict.DEPTH: "deep nesting",
    verdict.SIZE: "a very large document",
    verdict.BINARY64: "a number that binary64 rounds",
    verdict.BIG_INTEGER: "an integer beyond 2^53",
    verdict.DIALECT: "a string under a pattern of another dialect",
    verdict.LONG_FRACTION: "a fraction with more digits than binary64 holds",
    verdict.DRAFT4_INTEGER: "1.0 as a draft 4 integer",
    verdict.DEPENDENCIES: "`dependencies` in a draft that dropped it",
    verdict.ONE_WAY: "a missing `readOnly` or `writeOnly` member",
    verdict.NEWER_RELEASE: "what the newer release adds",
    verdict.LOOSE_DECIMAL: "a decimal that is none of the schema's examples",
    verdict.FORMAT: "a broken `format`",
}
_EITHER = "Either answer is allowed, so a document that one passes on may stop at the next."
_KEPT_VALUE = Diagnosis(
    "kept-value",
    "they keep different values of a duplicate key",
    "One may check a value while another acts on a different one. Refusing is the safe answer.",
)
_SIGNING = "A signature or digest made by one will not verify with another. --interop fails on it."


def answers_of(exchange: Exchange) -> Iterator[tuple[Aspect, str]]:
    reply = exchange.reply
    if reply is None or exchange.expected is Expect.REJECT:
        return
    if exchange.expected is Expect.EITHER:
        yield Aspect.VERDICT, "accepted" if reply.accepted else "refused"
    signed = reply.canonical if reply.accepted and exchange.terms.can("canonical") else None
    emitted = reply.emitted if exchange.terms.can("emit") else None
    if exchange.has_duplicate_key:
        if kept := _kept_value(exchange.case.text, emitted or signed or ""):
            yield Aspect.KEPT_VALUE, kept
    elif signed is not None:
        yield Aspect.CANONICAL, signed


def _kept_value(text: str, output: str) -> str | None:
    try:
        steps, values = next(iter(inspect(text).duplicates.items()))
        written = inspect(output)
        kept = at(written.value, steps)
    except (InputError, LookupError, TypeError):  # the invariants report such an output
        return None
    if written.duplicate_keys:
        return "keeps both values"
    if isinstance(kept, dict | list):  # a default that is filled in can turn one into the other
        return None
    if same(kept, values[-1]):
        return "keeps the last value"
    return "keeps the first value" if same(kept, values[0]) else None


def diagnosis_of(aspect: Aspect, case: Case, answers: list[str]) -> Diagnosis:
    if aspect is Aspect.KEPT_VALUE:
        return _KEPT_VALUE
    if aspect is Aspect.CANONICAL:
        respect = canonical_difference(*answers[:2])
        return Diagnosis(respect, f"canonical bytes differ in {respect}", _SIGNING)
    known = (subject for latitude, subject in _OPEN.items() if latitude in case.latitude)
    by_rule = f"what breaks the rule `{case.rule}`" if case.rule else "what the rules leave open"
    subject = " with ".join(known) or by_rule
    return Diagnosis(subject, f"only some accept {subject}", _EITHER)
