"""A decimal that is written in a string, with the unit that may stand around it."""

import re
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

# These are read alike by ECMA-262 and by Python with `re.ASCII`.
NUMERAL = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
SIGNS = r"%\u2030$\xa2-\xa5\u20a0-\u20bf"
BEFORE = rf"(?:[A-Z]{{3}}[ :]?|[{SIGNS}] ?)?"
AFTER = rf"(?: ?(?:[{SIGNS}]|[A-Za-z]{{1,5}}))?"
AMOUNT = f"^{BEFORE}{NUMERAL}{AFTER}$"

_PARTS = re.compile(f"({BEFORE})({NUMERAL})({AFTER})", re.ASCII)
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:,\d{3})+(?:\.\d*)?")


class Amount(NamedTuple):
    before: str
    numeral: str
    after: str

    @property
    def unit(self) -> tuple[str, str]:
        return self.before, self.after


def amount_in(text: str) -> Amount | None:
    return Amount(*found.groups()) if (found := _PARTS.fullmatch(text)) else None


def lenient_value(numeral: str) -> Decimal | None:
    """As decimal types read it, which may take spaces, separators and digits of any script."""
    try:
        return Decimal(numeral.replace(",", "") if _GROUPED.fullmatch(numeral) else numeral)
    except InvalidOperation:
        return None
