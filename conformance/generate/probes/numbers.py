"""Probes for numbers: both sides of each bound and step, fractions, and unusual sizes."""

import math
from collections.abc import Iterator
from fractions import Fraction

from conformance.case import Mistake
from conformance.document.values import SAFE_INTEGER
from conformance.generate import mistakes
from conformance.generate.probes.probe import Probe
from conformance.generate.site import Site
from conformance.solve.atoms import IS, Among, Bound, Multiple
from conformance.solve.conjunction import Conjunction
from conformance.solve.formula import both
from conformance.solve.numbers import Range, to_number

_HALF = Fraction(1, 2)
_MAGNITUDES = {
    "zero": 0,
    "negative": -1,
    "past-int32": 2**31,
    "past-uint32": 2**32 + 1,
    "below-int32": -(2**31) - 1,
    "largest-safe": SAFE_INTEGER,
    "least-safe": -SAFE_INTEGER,
    "past-binary64": 2**53 + 1,
    "below-binary64": -(2**53) - 1,
    "past-int64": 2**63 + 1,
    "thirty-digits": 123456789012345678901234567891,
}
_FRACTIONS = {
    "tenth": Fraction(1, 10),
    "tiny": Fraction(1, 10**7),
    "fifteen-digits": Fraction(123456789012345, 10**6),
    "fifteen-places": Fraction(123456789012345, 10**15),
}


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and "number" not in site.kinds_in_mind and not site.keyword("type"):
        return
    frame = site.sample("number")
    conjunction = Conjunction("number").extended(site.valid)
    if not frame or not conjunction or conjunction.each(Among):
        return
    sample, step = Fraction(frame.value), Range.of(conjunction).step

    def probe(kind: str, mistake: Mistake, number: Fraction | int) -> Probe:
        return Probe(kind, mistake, to_number(Fraction(number)), frame=frame)

    for clause in site.own:
        if isinstance(clause.formula, Bound):
            for name, number in _around(clause.formula, step):
                yield probe(f"{name}-{clause.keyword}", mistakes.BOUND, number)
        elif isinstance(clause.formula, Multiple):
            for name, number in _multiples(sample, clause.formula.of):
                yield probe(name, mistakes.MULTIPLE, number)
    whole = step is not None and step.denominator == 1
    for name, number in (("half-more", sample + _HALF), ("half-less", sample - _HALF)):
        yield probe(name, mistakes.FRACTION, number)
    if whole:
        yield probe("nearly-whole", mistakes.FRACTION, sample + Fraction(1, 10**6))
        goal = both(site.without(*site.keyword("type")), IS["number"], Multiple(Fraction(1), False))
        yield Probe("fraction", mistakes.FRACTION, goal=goal)
    for name, size in (_MAGNITUDES if whole else _MAGNITUDES | _FRACTIONS).items():
        number = Fraction(size) if step is None else math.trunc(size / step) * step
        if name in ("zero", "negative", "past-uint32") or site.valid.holds(to_number(number)):
            yield probe(name, mistakes.MAGNITUDE, number)


def _around(bound: Bound, step: Fraction | None) -> Iterator[tuple[str, Fraction]]:
    outwards = 1 if bound.upper else -1
    unit = step or Fraction(1)
    if step:
        least, greatest = Range([bound], step).multiples(step)
        last = step * (greatest if greatest is not None else least or 0)
        yield from (("at", last), ("past", last + outwards * step))
        yield "inside", last - outwards * step
    else:
        last = bound.limit
        # The finest difference that binary64 is sure to keep, so that the case is never `either`.
        hair = Fraction(10) ** (len(str(math.trunc(abs(last)))) - 14)
        yield "at", last
        for name, distance in (("just-", hair), ("half-", _HALF), ("", unit)):
            yield f"{name}past", last + outwards * distance
            yield f"{name}inside", last - outwards * distance
    yield "far-past", last + outwards * unit * (math.ceil(abs(last) / unit) + 10)


def _multiples(sample: Fraction, unit: Fraction) -> Iterator[tuple[str, Fraction]]:
    yield from (("next-multiple", sample + unit), ("previous-multiple", sample - unit))
    yield from (("between-multiples", sample + unit / 2), ("near-multiple", sample + unit / 1000))
    if unit.denominator == 1:
        yield from (("one-above-multiple", sample + 1), ("one-below-multiple", sample - 1))
        return
    nearby = (sample + count * unit for count in range(200))
    inexact = (n for n in nearby if (float(n) / float(unit)) % 1) if _in_range(sample, unit) else ()
    yield from (("inexact-in-binary", n) for n, _ in zip(inexact, range(2), strict=False))


def _in_range(*numbers: Fraction) -> bool:
    return all(number == 0 or 1e-100 < abs(number) < 1e100 for number in numbers)
