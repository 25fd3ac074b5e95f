"""Decimal strings that can spell one value in two ways."""

import re
from collections.abc import Iterator

from conformance.audit.finding import AuditCheck, AuditFinding, listed
from conformance.audit.spot import Spot
from conformance.case import Invariant, Role
from conformance.document.write import excerpt
from conformance.generate.frame import Frame
from conformance.solve.atoms import IS, Matches
from conformance.solve.formula import both
from conformance.solve.search import Miss

TWO_SPELLINGS = AuditCheck("two-spellings", Invariant.DECIMALS, "one value has two spellings")

_NUMERAL = r"^[+-]?\d*\.?\d*(?:[eE][+-]?\d+)?$"
# The strings of each kind, and the edit that gives another spelling of the same value.
_ODD = (
    (r"^-0+(?:\.0+)?$", "^-", ""),
    (r"^\+\d+(?:\.\d+)?$", r"^\+", ""),
    (r"^0[1-9]\d*(?:\.\d+)?$", "^0", ""),
    (r"^\d+\.$", r"\.$", ""),
    (r"^\.\d+$", "^", "0"),
    (r"^\d+(?:\.\d+)?[eE]\+?0$", "[eE].*", ""),
)
_SCALE = (r"^\d+\.\d*0$", r"\.?0$", "")


def spellings(spot: Spot) -> Iterator[AuditFinding]:
    if not spot.may_be("string") or not _is_decimal(spot):
        return
    home = spot.home("string")
    pairs = []
    for kind in _ODD:
        pair = _pair(spot, *kind)
        if isinstance(pair, Miss):
            yield from spot.doubts(TWO_SPELLINGS, home, pair)
        else:
            pairs.append(pair)
    if pairs:
        alike = listed([f"{excerpt(frame.value)} is {excerpt(twin)}" for frame, twin in pairs])
        message = f"one value has two spellings, which compare and hash differently: {alike}"
        yield spot.shown(TWO_SPELLINGS.at(home.location, message), pairs[0][0])
    elif not isinstance(pair := _pair(spot, *_SCALE), Miss):
        frame, twin = pair
        message = f"{excerpt(frame.value)} and {excerpt(twin)} differ only in their scale"
        yield spot.shown(TWO_SPELLINGS.at(home.location, message, binding=False), frame)


def _is_decimal(spot: Spot) -> bool:
    """Digits alone may be a code, whose leading zeros matter; a sign or a role rules that out."""
    if spot.site.role is not None or not spot.patterns:
        return spot.site.role is Role.DECIMAL
    if not any(map(spot.takes, ("-1", "-1.0", "-1.00"))):
        return False
    return spot.reach(both(IS["string"], Matches(_NUMERAL, False))) is Miss.EMPTY


def _pair(spot: Spot, odd: str, part: str, replacement: str) -> tuple[Frame, str] | Miss:
    frame = spot.reach(both(IS["string"], Matches(odd, True)))
    if isinstance(frame, Miss):
        return frame
    twin = re.sub(part, replacement, frame.value, count=1)
    return (frame, twin) if frame.verdict.holds(twin) else Miss.EMPTY
