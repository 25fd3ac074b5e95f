"""The values of other JSON types that lenient frameworks convert a scalar to."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from conformance.document.values import Json, is_number
from conformance.document.write import write

_NUMERAL = re.compile(r"[+-]?(\d{1,400}\.?\d{0,400}|\.\d{1,400})([eE][+-]?\d{1,3})?", re.ASCII)
# As Pydantic and Django REST framework read them.
_TRUTH = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}


def conversions(value: Json) -> Iterator[Json]:
    """Only those that lose nothing."""
    if type(value) is str:
        if _NUMERAL.fullmatch(value):
            number = Decimal(value)
            yield int(number) if number == number.to_integral_value() else number
        with suppress(KeyError):
            yield _TRUTH[value.lower()]
    elif type(value) is bool:
        yield from (int(value), write(value), str(value))
    elif is_number(value):
        yield write(value)
        yield from [value == 1] * (value in (0, 1))
