"""Sets of code points, as sorted boundaries: (48, 58) is the digits, 48 in and 58 out."""

import string
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

CharSet = tuple[int, ...]

_END = 0x110000


def span(first: int, last: int) -> CharSet:
    return (first, last + 1)


def ranges(chars: CharSet) -> Iterator[tuple[int, int]]:
    """The first and the last code point of each range."""
    return ((start, stop - 1) for start, stop in zip(chars[::2], chars[1::2], strict=True))


def union(sets: Iterable[CharSet]) -> CharSet:
    merged: list[int] = []
    for first, last in sorted(chain.from_iterable(map(ranges, sets))):
        if merged and first <= merged[-1]:
            merged[-1] = max(merged[-1], last + 1)
        else:
            merged += span(first, last)
    return tuple(merged)


def of(characters: Iterable[str]) -> CharSet:
    return union(span(code, code) for code in map(ord, characters))


def complement(chars: CharSet) -> CharSet:
    return tuple(sorted({0, _END}.symmetric_difference(chars)))


def minus(chars: CharSet, removed: CharSet) -> CharSet:
    return complement(union((complement(chars), removed)))


def intersection(left: CharSet, right: CharSet) -> CharSet:
    return minus(left, complement(right))


def contains(chars: CharSet, code: int) -> bool:
    return bisect_right(chars, code) % 2 == 1


def size(chars: CharSet) -> int:
    return sum(chars[1::2]) - sum(chars[::2])


def among(chars: CharSet, candidates: Iterable[str]) -> str:
    """The candidates that are in the set, in their order."""
    return "".join([each for each in candidates if contains(chars, ord(each))])


EVERYTHING = (0, _END)
SURROGATES = span(0xD800, 0xDFFF)
SCALARS = complement(SURROGATES)
DIGITS = of(string.digits)
WORD = of(string.ascii_letters + string.digits + "_")
LINE_ENDS = of("\n\r\u2028\u2029")
SPACES = union(
    (of("\t\v\f \xa0\u1680\u202f\u205f\u3000\ufeff"), span(0x2000, 0x200A), LINE_ENDS),
)

ALPHANUMERIC = string.ascii_lowercase + string.digits + string.ascii_uppercase
PRINTABLE = "".join(dict.fromkeys(ALPHANUMERIC + "-_.:/" + string.punctuation + " "))
# Engines differ on whether U+2028 ends a line, and agree on a newline, which so comes before it.
_UNPRINTABLE = minus(union((span(0, 0xBF), LINE_ENDS)), of(PRINTABLE))
_OTHER_SCRIPTS = minus(SCALARS, union((span(0, 0xBF), LINE_ENDS)))


def plainest_first(chars: CharSet) -> Iterator[str]:
    """Every member but the surrogates: letters, digits, punctuation, the rest, then controls."""
    yield from (each for each in PRINTABLE if contains(chars, ord(each)))
    for region in (_OTHER_SCRIPTS, _UNPRINTABLE):
        for first, last in ranges(intersection(chars, region)):
            yield from map(chr, range(first, last + 1))


@lru_cache(maxsize=4096)
def plainest(chars: CharSet) -> str | None:
    return next(plainest_first(chars), None)


def edges(chars: CharSet, most: int) -> str:
    """The two ends of each range, but of no more than `most` ranges: the lowest and the highest."""
    found = list(ranges(minus(chars, SURROGATES)))
    if len(found) > most:
        found = [*found[: most - 1], found[-1]]
    return "".join(dict.fromkeys(map(chr, chain.from_iterable(found))))
