"""What is wrong with a near miss, where its probe does not say."""

from decimal import Decimal

from msgspec.structs import replace

from conformance.document.canonical import to_binary64
from conformance.document.parse import parse
from conformance.document.values import Json, Number, map_numbers
from conformance.errors import InputError
from conformance.generate.mistakes import unenforced
from conformance.invariants.check import Failure
from conformance.invariants.probed import of_acceptance
from conformance.schema.oracle import Oracle

_HANDING_ON = ("if", "dependentSchemas", "dependencies")  # these fail by a keyword further in


def with_its_violation(failure: Failure, oracle: Oracle) -> Failure:
    """The failure, tied to the keyword that its document breaks."""
    case = failure.case
    if case.rule or (case.keyword and case.keyword not in _HANDING_ON):
        return failure
    try:
        violations = oracle.violations(_as_read(parse(case.text)))
    except InputError:
        return failure
    if len(violations) != 1:
        return failure
    (broken,) = violations
    tied = replace(case, keyword=broken.keyword, location=broken.location)
    # A probe inside a condition keeps all that it is about, and is invalid for another reason.
    if not (case.keyword or "@if" in case.place):
        return replace(failure, case=tied)
    mistake = unenforced(broken.keyword)
    cause = of_acceptance(replace(tied, mistake=mistake))
    return replace(
        failure,
        case=replace(tied, mistake=mistake),
        cause=cause,
        pointer=broken.pointer,
        expected=f"refused: {broken.message}",
    )


def _as_read(document: Json) -> Json:
    """To most targets `1e-400` is 0, and it gets in if 0 does."""

    def rounded(number: Number) -> Number:
        return 0 if isinstance(number, Decimal) and to_binary64(number) == 0 else number

    return map_numbers(document, rounded)
