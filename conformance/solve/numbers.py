"""Numbers that satisfy a conjunction, in exact arithmetic."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import count

from msgspec import Struct

from conformance.document.values import Number
from conformance.solve.atoms import Bound, Multiple
from conformance.solve.conjunction import Conjunction
from conformance.solve.search import Miss, Search


def to_number(exact: Fraction) -> Number:
    """A fraction whose decimal expansion ends, without the rounding of a decimal context."""
    if exact.denominator == 1:
        return exact.numerator
    twos = (exact.denominator & -exact.denominator).bit_length() - 1
    places = max(twos, round(math.log(exact.denominator >> twos, 5)))
    sign, digits, _ = Decimal(exact.numerator * 10**places // exact.denominator).as_tuple()
    return Decimal((sign, digits, -places))


class Range(Struct, frozen=True):
    bounds: list[Bound]
    step: Fraction | None  # every number is a multiple of it

    @classmethod
    def of(cls, conjunction: Conjunction) -> "Range":
        steps = [atom.of for atom in conjunction.each(Multiple) if atom.wanted]
        common = Fraction(
            math.lcm(*(step.numerator for step in steps)),
            math.gcd(*(step.denominator for step in steps)) or 1,
        )
        return cls(conjunction.each(Bound), common if steps else None)

    def multiples(self, step: Fraction) -> tuple[int | None, int | None]:
        """The least and the greatest `n` for which `n * step` is within the bounds."""
        lows, highs = [], []
        for bound in self.bounds:
            ratio = bound.limit / step
            if bound.upper:
                highs.append(math.ceil(ratio) - 1 if bound.exclusive else math.floor(ratio))
            else:
                lows.append(math.floor(ratio) + 1 if bound.exclusive else math.ceil(ratio))
        return max(lows, default=None), min(highs, default=None)

    def steps(self) -> Iterator[Fraction]:
        """Ever finer grids that between them hold every number in range."""
        if self.step:
            yield self.step
            return
        low = max((bound.limit for bound in self.bounds if not bound.upper), default=None)
        high = min((bound.limit for bound in self.bounds if bound.upper), default=None)
        if low is not None and high is not None and low >= high:
            yield abs(low) or Fraction(1)
            return
        for places in count(self._barren_places()):
            yield Fraction(1, 10**places)
            yield Fraction(1, 2 * 10**places)

    def _barren_places(self) -> int:
        """The most decimal places that are still too few for any number in range, or 0."""

        def suffice(places: int) -> bool:
            low, high = self.multiples(Fraction(1, 10**places))
            return low is None or high is None or low <= high

        enough = next(1 << power for power in count() if suffice(1 << power))
        return bisect_left(range(1, enough), True, key=suffice)


def find_number(search: Search, conjunction: Conjunction) -> Number | Miss:
    """The plainest one: on the coarsest grid, and nearest to zero."""
    for tried, number in enumerate(numbers_within(conjunction)):
        if tried % 100 == 99:
            search.spend(effort=100)
        if all(atom.holds(number) for atom in conjunction.atoms):
            return number
    return Miss.EMPTY


def numbers_within(conjunction: Conjunction) -> Iterator[Number]:
    """Those on ever finer grids between its bounds. Not all of them need satisfy it."""
    allowed = Range.of(conjunction)
    avoided = [atom.of for atom in conjunction.each(Multiple) if not atom.wanted]
    for step in allowed.steps():
        if any(step % unit == 0 for unit in avoided):
            continue
        for factor in _outwards(*allowed.multiples(step)):
            yield to_number(factor * step)


def _outwards(low: int | None, high: int | None) -> Iterator[int]:
    start = low if low is not None and low > 0 else high if high is not None and high < 0 else 0
    for distance in count():
        near = dict.fromkeys((start + distance, start - distance))
        inside = [n for n in near if (low is None or low <= n) and (high is None or n <= high)]
        if not inside:
            return
        yield from inside
