"""One quick pass over a document, for all that its label depends on beside the schema."""

from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from conformance.document.canonical import fits_binary64
from conformance.document.values import SAFE_INTEGER, Json, Number, has_surrogate


class Survey(NamedTuple):
    numbers: list[Number]
    wild_numbers: list[Number]  # beyond 2^53, or with more digits than binary64 holds
    depth: int
    lone_surrogate: bool
    most_bytes: int  # an upper bound on its compact text, not counting the digits of numbers


def survey(document: Json) -> Survey:
    texts: list[str] = []
    numbers: list[Number] = []
    depth = count = 0
    level = [document]
    while level:
        count += len(level)
        below: list[Json] = []
        nested = False
        for value in level:
            kind = type(value)
            if kind is str:
                texts.append(value)
            elif kind is dict:
                texts += value
                below += value.values()
                nested = True
            elif kind is list:
                below += value
                nested = True
            elif kind is int or kind is Decimal:
                numbers.append(value)
        depth += nested
        level = below
    text = "".join(texts)
    wild = list(filter(_is_wild, numbers))
    return Survey(numbers, wild, depth, has_surrogate(text), 6 * len(text) + 10 * count)


@lru_cache(maxsize=1 << 14)
def _is_wild(number: Number) -> bool:
    """The same numbers come in case after case, and to spell one as binary64 is slow."""
    is_safe = -SAFE_INTEGER <= number <= SAFE_INTEGER
    return not (is_safe and (type(number) is int or fits_binary64(number)))
