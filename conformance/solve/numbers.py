"""Numbers that satisfy a conjunction, in exact arithmetic."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import count

from conformance.document.values import Number
from conformance.solve.atoms import Bound, Multiple
from conformance.solve.conjunction import Conjunction
from conformance.solve.search import Miss, Search


def to_number(exact: Fraction) -> Number:
    """A fraction whose decimal expansion ends, without the rounding of a decimal context."""
    if exact.denominator == 1:
        return exact.numerator
    places = next(places for places in count(1) if 10**places % exact.denominator == 0)
    sign, digits, _ = Decimal(exact.numerator * 10**places // exact.denominator).as_tuple()
    return Decimal((sign, digits, -places))


@dataclass(frozen=True)
class Range:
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
        for places in count():
            yield Fraction(1, 10**places)
            yield Fraction(1, 2 * 10**places)


def find_number(search: Search, conjunction: Conjunction) -> Number | Miss:
    """The plainest one: on the coarsest grid, and nearest to zero."""
    allowed = Range.of(conjunction)
    avoided = [atom.of for atom in conjunction.each(Multiple) if not atom.wanted]
    for step in allowed.steps():
        if any(step % unit == 0 for unit in avoided):
            continue
        for tried, factor in enumerate(_outwards(*allowed.multiples(step))):
            if tried % 100 == 99:
                search.spend()
            number = to_number(factor * step)
            if all(atom.holds(number) for atom in conjunction.atoms):
                return number
    return Miss.EMPTY


def _outwards(low: int | None, high: int | None) -> Iterator[int]:
    start = low if low is not None and low > 0 else high if high is not None and high < 0 else 0
    for distance in count():
        near = dict.fromkeys((start + distance, start - distance))
        inside = [n for n in near if (low is None or low <= n) and (high is None or n <= high)]
        if not inside:
            return
        yield from inside
