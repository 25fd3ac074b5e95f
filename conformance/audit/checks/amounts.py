"""Amounts of money that are JSON numbers, which most parsers turn into binary floats."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.spot import Spot
from conformance.case import Invariant, Role
from conformance.document.write import excerpt
from conformance.schema.node import Node
from conformance.solve.atoms import IS, Multiple
from conformance.solve.formula import both
from conformance.solve.search import Miss

NUMERIC_AMOUNT = AuditCheck("numeric-amount", Invariant.DECIMALS, "this amount can have a fraction")

_FORMATS = ("decimal", "money", "currency")
# These words only ever make a note.
_MONEY = re.compile(
    "(?:amount|amt|price|cost|fee|balance|subtotal|total|salary|wage|payment|payout|tax|refund"
    "|revenue|money|deposit|dollar|euro|usd|eur|gbp|decimal)s?"
)
_NOT_MONEY = re.compile(
    "(?:rate|ratio|percent|percentage|pct|factor|multiplier|count|weight|score|time|duration"
    "|second|ms|hour|size|byte|white|threshold)s?"
)
_DESCRIBED = re.compile(r"\b(?:monetary|money|currency|dollars|euros|USD|EUR|GBP)\b", re.IGNORECASE)
_WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_INEXACT = both(IS["number"], Multiple(Fraction(1, 2**64), False))


def amounts(spot: Spot) -> Iterator[AuditFinding]:
    if not spot.may_be("number"):
        return
    declared = spot.is_declared(Role.DECIMAL)
    home = spot.typed("number") or (spot.home("number") if declared else None)
    if not home:
        return
    stated = "its role is decimal" if declared else _as_stated(home)
    if not (why := stated or _sign_of_money(spot, home)):
        return
    frame = spot.first_taken((Decimal("19.99"), Decimal("0.1"))) or spot.reach(_INEXACT)
    if isinstance(frame, Miss):
        yield from spot.doubts(NUMERIC_AMOUNT, home, frame, binding=bool(stated))
        return
    message = (
        f"this looks like an amount ({why}) and is a JSON number, which most parsers round to "
        "binary floating point; use a decimal string, or an integer of minor units"
    )
    if not stated:
        message += ". A `decimal` role makes this a finding"
    yield spot.shown(NUMERIC_AMOUNT.at(home.location, message, binding=bool(stated)), frame)


def _as_stated(home: Node) -> str | None:
    if home.multiple_of == Decimal("0.01"):
        return "it is a multiple of 0.01"
    return f"its format is {home.format}" if home.format in _FORMATS else None


def _sign_of_money(spot: Spot, home: Node) -> str | None:
    member = next((step for step in reversed(spot.base.steps) if isinstance(step, str)), "")
    for name in (member, home.location.rpartition("/")[2]):
        words = [word.lower() for word in _WORD.findall(name)]
        if any(map(_NOT_MONEY.fullmatch, words)):
            return None
        if any(map(_MONEY.fullmatch, words)) or words in (["budget"], ["premium"]):
            return f"it is called {excerpt(name)}"
    for node in spot.site.focus:
        text = node.source.get("description") if isinstance(node.source, dict) else None
        if isinstance(text, str) and (said := _DESCRIBED.search(text)):
            return f"its description says {excerpt(said[0])}"
    holder = next(iter(spot.site.lineage()), None)
    beside = {name.lower() for node in (holder.nodes if holder else ()) for name in node.properties}
    return "a currency stands beside it" if member == "value" and "currency" in beside else None
