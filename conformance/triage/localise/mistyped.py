"""Why a value of the wrong JSON type was accepted: coercion, null, or no check at all."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, replaced
from conformance.document.values import Json, is_whole, type_of
from conformance.errors import InputError
from conformance.generate import mistakes
from conformance.invariants.check import Failure
from conformance.invariants.decimals import BARE_NUMBER
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import accepted
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Expect
from conformance.triage.localise.faults import OF_THE_VALUE, UNIONS, Fault, types_of

COERCED = accepted(mistakes.COERCION)
NULL = accepted(mistakes.NULL)
FRACTION = replace(
    accepted(mistakes.FRACTION), message="a number with a fraction is accepted for an integer"
)
ANY_TYPE = accepted(mistakes.OTHER_TYPE, "type")
NULL_FOR_ABSENT = Diagnosis(
    NULL.name,
    "null is accepted for an optional member",
    "An optional member may be absent, which is not the same as null. Refuse null there.",
    code="null-as-absent-accepted",
)
EMPTY = Diagnosis(
    "empty-value",
    "an empty value is accepted where the schema allows none",
    'A test such as `if value:` takes "", [] and {} for absent, and skips their checks.',
    code="empty-value-accepted",
)
_SCALARS = frozenset(("boolean", "number", "string"))


def mistyping(failure: Failure, document: Json, fault: Fault, oracle: Oracle) -> Diagnosis | None:
    """None if the value's type is not what is wrong with it."""
    if fault.keyword not in (*OF_THE_VALUE, *UNIONS):
        return None
    value, kind, allowed = fault.value, type_of(fault.value), types_of(fault.node)
    if kind in allowed:
        is_probed = fault.keyword in UNIONS and failure.case.mistake == mistakes.FRACTION
        is_fraction = (
            kind == "number" and (fault.keyword == "type" or is_probed) and not is_whole(value)
        )
        return FRACTION if is_fraction else None
    if kind == "null":
        last = (link for link in fault.path if link.depth == len(fault.steps) - 1)
        is_declared = any(link.keyword == "properties" for link in last)
        is_optional = is_declared and _is_optional(document, fault.steps, oracle)
        return NULL_FOR_ABSENT if is_optional else NULL
    if kind == "number" and failure.invariant is Invariant.DECIMALS:
        return BARE_NUMBER
    return ANY_TYPE if allowed.isdisjoint(_conversions(value)) else COERCED


def naming_the_type(diagnosis: Diagnosis, values: list[Json]) -> Diagnosis:
    kinds = set(map(type_of, values))
    if diagnosis is not ANY_TYPE or len(kinds) > 1:
        return diagnosis
    (kind,) = kinds
    if kind == "null":
        return replace(diagnosis, message="null is accepted where `type` forbids it")
    article = "an" if kind in ("array", "object") else "a"
    return replace(diagnosis, message=f"{article} {kind} is accepted where `type` forbids one")


def allows_zero(document: Json, fault: Fault, oracle: Oracle) -> bool:
    """Would the document be valid with 0, "" or false in the place of its fault?"""
    labels = (oracle.label_value(replaced(document, fault.steps, zero)) for zero in (0, "", False))
    return any(label.expect is Expect.ACCEPT for label in labels)


def _conversions(value: Json) -> Iterator[str]:
    """The types that lenient libraries turn a value into."""
    kind = type_of(value)
    if kind in _SCALARS:
        yield from ("string", "array")
    if kind == "boolean":
        yield "number"
    elif kind == "number" and value in (0, 1):
        yield "boolean"
    elif kind == "string":
        with suppress(InputError):
            yield type_of(parse(value))
    elif kind == "array" and len(value) == 1 and type_of(value[0]) in _SCALARS:
        yield type_of(value[0])


def _is_optional(document: Json, steps: Steps, oracle: Oracle) -> bool:
    if not steps or not isinstance(holder := at(document, steps[:-1]), dict):
        return False
    rest = {name: member for name, member in holder.items() if name != steps[-1]}
    return oracle.is_valid(replaced(document, steps[:-1], rest))
