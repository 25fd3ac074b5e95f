"""After a duplicate key, the output is valid and holds that key once, with either value."""

from collections.abc import Iterator

from conformance.document.parse import inspect
from conformance.document.pointer import Steps, at, replaced
from conformance.document.values import Json, identity, same
from conformance.invariants.causes import Cause
from conformance.invariants.check import Failure, failure
from conformance.invariants.exchange import Exchange
from conformance.invariants.outputs import TWICE, Output, read_output

_GETS_THROUGH = Cause(
    "duplicate-key",
    "a duplicate key carries a second value through",
    "Check and write one parsed value, never the text that came in; or refuse duplicate keys.",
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
    # An output that is missing or unreadable is so for plainer documents too.
    outputs = [each for each in outputs if not each.flaw or each.flaw.name == TWICE]
    if outputs and not _hold_one_valid_value(exchange, outputs):
        expected = "the key once, with one valid value"
        got = "\n".join(f"`{output.field}`: {output.shown}" for output in outputs)
        yield failure(exchange, exchange.owner, _GETS_THROUGH, expected, got)


def _hold_one_valid_value(exchange: Exchange, outputs: list[Output]) -> bool:
    if any(output.flaw for output in outputs):
        return False
    parsed = inspect(exchange.case.text)
    reading = parsed.value
    for steps, values in parsed.duplicates.items():
        if any(steps[:end] in parsed.duplicates for end in range(len(steps))):
            continue  # it lies inside one of the values of another
        chosen = [value for output in outputs for value in _found_at(output.value, steps)]
        if len(chosen) < len(outputs) or len(set(map(identity, chosen))) > 1:
            return False
        if not any(same(chosen[0], value) for value in values):
            return False
        reading = replaced(reading, steps, chosen[0])
    return exchange.terms.contract.oracle.is_valid(reading)


def _found_at(document: Json, steps: Steps) -> list[Json]:
    try:
        return [at(document, steps)]
    except (LookupError, TypeError):
        return []
