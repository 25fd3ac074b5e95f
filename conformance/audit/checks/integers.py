"""Integers that binary64 cannot hold."""

from collections.abc import Iterator
from fractions import Fraction

from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.spot import Spot
from conformance.case import Invariant
from conformance.solve.atoms import IS, WHOLE, Bound
from conformance.solve.formula import both
from conformance.solve.search import Miss

BIG_INTEGER = AuditCheck("big-integer", Invariant.DECIMALS, "this integer can pass 2^53")

_FIRST_LOST = 2**53 + 1
_BEYOND = [
    both(IS["number"], WHOLE, Bound(Fraction(sign * _FIRST_LOST), sign < 0, False))
    for sign in (1, -1)
]
_SMALL_FORMATS = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32)}


def integers(spot: Spot) -> Iterator[AuditFinding]:
    if not spot.may_be("number") or not (home := spot.typed("integer")):
        return
    binding = not any(node.format in _SMALL_FORMATS for node in spot.site.nodes)
    frame = spot.reach(*_BEYOND)
    if isinstance(frame, Miss):
        yield from spot.doubts(BIG_INTEGER, home, frame, binding=binding)
        return
    message = (
        f"the integer may pass {'-' if frame.value < 0 else ''}2^53, where JavaScript and other "
        "parsers that use binary64 round it; bound it, or use a string"
    )
    yield spot.shown(BIG_INTEGER.at(home.location, message, binding=binding), frame)
