"""Each value has one canonical text, and no other value has it.

That different values get different texts needs no second document. A canonical text is a fixed
point, so if it reads as another value than the input, those two values share it.
"""

from collections.abc import Iterator

from conformance.case import Invariant
from conformance.document.canonical import OLPC
from conformance.invariants.answers import answer, changed
from conformance.invariants.check import Check, Failure, FollowUp, Shortfall, failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange, Repeat
from conformance.invariants.form import Form, canonical_difference, form_difference
from conformance.invariants.sorting import with_awkward_names
from conformance.invariants.terms import Terms
from conformance.results import Remedy, Status

_HINTS = {
    Form.WHITESPACE: "Write no whitespace between tokens, and no final newline.",
    Form.ORDER: "Sort the members of every object, at every depth: by UTF-16 code units for "
    "rfc8785, by code points for canonicaljson and olpc.",
    Form.NUMBERS: "`100`, `1e2` and `100.0` are one value, and so are `0` and `-0`. Write a "
    "number from its value, as the profile says, not from its type or its text.",
    Form.ESCAPES: "Decode strings, then escape only quotes, backslashes and control characters. "
    "Other characters, `/` and non-ASCII ones among them, stay as they are.",
}
_OLPC_ESCAPES = "Escape only quotes and backslashes. Control characters stay as they are."
_AS_THE_FUNCTION = "Write the very text that the function in the contract's manifest gives."
_CODES = {
    Form.WHITESPACE: "canonical-whitespace",
    Form.ORDER: "canonical-member-order",
    Form.NUMBERS: "canonical-numbers",
    Form.ESCAPES: "canonical-escapes",
}
_ECHOED = Diagnosis(
    "echoed",
    "the canonical text is the input as it came",
    "Write the canonical text from the parsed value.",
    tuple(Form),
    code="canonical-echoed",
)
_UNSTABLE = Diagnosis(
    "unstable",
    "one document gets two canonical texts",
    "Let the text depend on the value alone: not on hash order, a clock or earlier documents.",
    (*Form, "not-fixed"),
    code="canonical-unstable",
)
_NOT_FIXED = Diagnosis(
    "not-fixed",
    "the canonical text is not a fixed point",
    "A canonical text, read again, must be accepted and give itself.",
    code="canonical-not-fixed",
)
_WHOLE = ("", "")


def judge(exchange: Exchange) -> Iterator[Failure]:
    output, first = exchange.canonical, exchange.first
    if exchange.repeat is Repeat.FIXED_POINT and exchange.reply and not exchange.reply.accepted:
        yield _failure(exchange, _NOT_FIXED, "accepted", answer(exchange.reply))
    if output is None:
        return
    if output.flaw:
        expected = exchange.profile_text or "the document, as JSON text"
        yield _failure(exchange, output.flaw, expected, output.shown)
    elif changes := [change for change in exchange.changes if change.field == "canonical"]:
        yield from (changed(exchange, Invariant.CANONICAL, change) for change in changes)
    elif first is None or exchange.terms.canonical_form.function:  # whose text may be no JSON
        yield from bytes_of_profile(exchange, Invariant.CANONICAL)
    elif (earlier := first.faithful_canonical) not in (None, output.shown):
        diagnosis = _why_it_varies(exchange, str(earlier), output.shown)
        yield _failure(exchange, diagnosis, f"{earlier}, as before", output.shown)


def bytes_of_profile(exchange: Exchange, invariant: Invariant) -> Iterator[Failure]:
    """Where the contract or the target names a form, the target writes its very bytes."""
    got = exchange.faithful_canonical
    if got is not None and (expected := exchange.profile_text) is not None and got != expected:
        form = exchange.terms.canonical_form
        name = "the contract's function" if form.function else form.profile
        respect = (canonical_difference if form.function else form_difference)(expected, got)
        message = f"the canonical text differs from {name} in {respect}"
        if isinstance(respect, Form):
            diagnosis = Diagnosis(respect, message, _hint(exchange, respect), code=_CODES[respect])
        else:
            message = f"the canonical text is not that of {name}"
            diagnosis = Diagnosis("differs", message, _AS_THE_FUNCTION, code="canonical-differs")
        yield failure(exchange, invariant, diagnosis, expected, got, at=_WHOLE)


def _hint(exchange: Exchange, respect: Form) -> str:
    form = exchange.terms.canonical_form
    if form.function:
        return _AS_THE_FUNCTION
    return _OLPC_ESCAPES if (form.profile, respect) == (OLPC, Form.ESCAPES) else _HINTS[respect]


def _why_it_varies(exchange: Exchange, earlier: str, later: str) -> Diagnosis:
    if exchange.repeat in (Repeat.AGAIN, Repeat.RESTART):
        return _UNSTABLE
    form = form_difference(earlier, later)
    if exchange.repeat is Repeat.FIXED_POINT:
        return Diagnosis(form, _NOT_FIXED.message, _NOT_FIXED.hint, code=_CODES[form])
    if form is Form.WHITESPACE and later.strip() == exchange.case.text.strip():
        return _ECHOED
    return Diagnosis(
        form,
        f"two spellings of one value differ in {form} when canonical",
        _hint(exchange, form),
        code=_CODES[form],
    )


def _failure(exchange: Exchange, diagnosis: Diagnosis, expected: str, got: str) -> Failure:
    return failure(exchange, Invariant.CANONICAL, diagnosis, expected, got, at=_WHOLE)


def follow_ups(exchange: Exchange) -> Iterator[FollowUp]:
    if (text := exchange.faithful_canonical) is not None:
        if exchange.terms.canonical_form.is_a_document:
            yield FollowUp(Repeat.FIXED_POINT, text)
        yield FollowUp(Repeat.RESTART, exchange.case.text)


def shortfall(terms: Terms) -> Shortfall | None:
    if not terms.can("canonical"):
        return Shortfall(
            Status.NOT_CHECKED, "the target does not declare `canonical`", Remedy.DECLARE_CANONICAL
        )
    return None


CHECK = Check(
    Invariant.CANONICAL,
    judge,
    shortfall,
    also_covers=lambda exchange: exchange.canonical is not None,
    extend=with_awkward_names,
    follow_ups=follow_ups,
)
