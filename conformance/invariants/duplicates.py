"""After a duplicate key, the output is valid and holds that key once, with either value."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.canonical import fits_binary64
from conformance.document.differences import differences, place_of
from conformance.document.parse import inspect
from conformance.document.pointer import Steps, at, pointer, replaced
from conformance.document.values import ABSENT, Json, same, type_of
from conformance.document.write import write
from conformance.invariants.check import Failure, failure
from conformance.invariants.diagnoses import ADDED, CHANGED, Diagnosis, likely_cause
from conformance.invariants.exchange import Exchange
from conformance.invariants.outputs import TWICE, Output, read_output
from conformance.invariants.roles import keeps_role
from conformance.invariants.signed import numbers_in
from conformance.invariants.tolerance import Needed

GETS_THROUGH = Diagnosis(
    "duplicate-key",
    "a duplicate key carries a second value through",
    "Check and write one parsed value, never the text that came in; or refuse duplicate keys.",
    code="duplicate-key-passed-on",
)


def duplicate_key_gets_through(exchange: Exchange) -> Iterator[Failure]:
    reply = exchange.reply
    if not (reply and exchange.has_duplicate_key):
        return
    written = (("emitted", "emit", reply.emitted), ("canonical", "canonical", reply.canonical))
    outputs = [
        read_output(field, ability, text)
        for field, ability, text in written
        if text is not None and exchange.terms.can(ability)
    ]
    parsed = inspect(exchange.case.text)
    readings = [parsed.value, *parsed.duplicates.values()]
    is_exact = all(map(fits_binary64, numbers_in(readings)))  # a canonical text may round one
    if not (is_exact and exchange.terms.canonical_form.is_a_document):
        outputs = [each for each in outputs if each.field != "canonical"]
    # An output that is missing or unreadable is so for plainer documents too.
    outputs = [each for each in outputs if not each.flaw or each.flaw.name == TWICE]
    if not outputs:
        return
    outermost = {
        steps: values
        for steps, values in parsed.duplicates.items()
        if not any(steps[:end] in parsed.duplicates for end in range(len(steps)))
    }
    outputs = [_reconciled(exchange, output, outermost) for output in outputs]
    plain = None
    if not any(output.flaw for output in outputs):
        if changes := list(_neither_value(exchange, outputs, outermost)):
            yield from changes
            return
        reading = _common_reading(exchange.document, outputs, outermost)
        if reading is not ABSENT:
            terms = exchange.terms
            if terms.contract.oracle.is_valid(reading):
                return
            if terms.tolerator.reading(reading) is not ABSENT:
                return
            plain = write(reading)
    expected = "the key once, with one valid value"
    got = "\n".join(f"`{output.field}`: {output.shown}" for output in outputs)
    wrong = failure(exchange, exchange.owner, GETS_THROUGH, expected, got)
    yield replace(wrong, unless_accepted=plain)


def _readings(exchange: Exchange, duplicates: dict[Steps, list[Json]]) -> Iterator[Json]:
    """The document as a parser reads it in which the last value wins, and then the first."""
    for index in (-1, 0):
        document = exchange.document
        for steps, values in duplicates.items():
            document = replaced(document, steps, values[index])
        yield document


def _reconciled(exchange: Exchange, output: Output, duplicates: dict[Steps, list[Json]]) -> Output:
    """The output, with what it may change of the closest reading undone."""
    terms, layout = exchange.terms, exchange.terms.contract.layout
    if output.flaw:
        return output

    def reconciled(sent: Json, got: Json) -> Json:
        got = terms.tolerator.reconciled(sent, got) if terms.tolerate else got
        for steps, mine, theirs in list(differences(sent, got)):
            is_text = type(mine) is type(theirs) is str
            if is_text and keeps_role(
                terms.contract, layout.applying(layout.at(steps)), mine, theirs
            ):
                got = replaced(got, steps, mine)
        return got

    pairs = [(each, reconciled(each, output.value)) for each in _readings(exchange, duplicates)]
    _, value = min(pairs, key=lambda pair: len(list(differences(*pair))))
    return replace(output, value=value)


def _tolerable(exchange: Exchange, got: Json, duplicates: dict[Steps, list[Json]]) -> Needed:
    """The further names under which the output holds one of the values of each duplicate key."""
    for reading in _readings(exchange, duplicates):
        excuses = exchange.terms.tolerator.needed_to_write(reading, got)
        needed = [
            excuses.get(each.steps)
            for each in differences(reading, got)
            if any(each.steps[: len(steps)] == steps for steps in duplicates)
        ]
        if needed and all(needed):
            return needed[0] or ()
    return ()


def _neither_value(
    exchange: Exchange, outputs: list[Output], duplicates: dict[Steps, list[Json]]
) -> Iterator[Failure]:
    """Named as a change is, so that it joins the finding if any value there gets changed."""
    for output in outputs:
        for steps, values in duplicates.items():
            got = _found_at(output.value, steps)
            if got is ABSENT or not any(same(got, value) for value in values):
                alike = [v for v in values if got is not ABSENT and type_of(v) == type_of(got)]
                causes = [_cause_of_change(value, got) for value in alike or values]
                # A default that is filled in makes one value look as if it had lost or changed.
                causes.sort(key=lambda each: (each is not ADDED, each is CHANGED))
                diagnosis = causes[0]
                invariant = exchange.owner if output.field == "emitted" else Invariant.CANONICAL
                expected, place = "one of the key's values", (pointer(steps), place_of(steps))
                wrong = failure(exchange, invariant, diagnosis, expected, output.shown, at=place)
                tolerable = _tolerable(exchange, output.value, duplicates)
                is_valid = exchange.terms.contract.oracle.is_valid
                invalid = (write(r) for r in _readings(exchange, duplicates) if not is_valid(r))
                yield replace(wrong, tolerable=tolerable, unless_accepted=next(invalid, None))


def _cause_of_change(sent: Json, got: Json) -> Diagnosis:
    inside = next(differences(sent, got))
    return likely_cause(inside.sent, inside.got)


def _common_reading(document: Json, outputs: list[Output], places: Iterable[Steps]) -> Json:
    """The document with the values that the outputs chose, or ABSENT if they chose apart."""
    for steps in places:
        chosen = [at(output.value, steps) for output in outputs]
        if not all(same(value, chosen[0]) for value in chosen):
            return ABSENT
        document = replaced(document, steps, chosen[0])
    return document


def _found_at(document: Json, steps: Steps) -> Json:
    try:
        return at(document, steps)
    except (LookupError, TypeError):
        return ABSENT
