"""Probes for how numbers are held: around and between the widths of integers, and in binary64."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from conformance.document.values import Number
from conformance.generate import mistakes
from conformance.generate.probes.probe import Probe
from conformance.generate.site import Site
from conformance.solve.atoms import Among, Bound
from conformance.solve.conjunction import Conjunction
from conformance.solve.numbers import Range, to_number

_WIDTHS = (7, 8, 15, 16, 31, 32, 53, 63, 64, 127, 128)
_EDGES = {
    f"{sign}2^{bits}{offset:+}".removesuffix("+0"): int(f"{sign}{2**bits}") + offset
    for bits in _WIDTHS
    for sign in ("", "-")
    for offset in (-1, 0, 1)
}
# A check for overflow that looks at the result, or at the first digit, misses some of the numbers
# which have as many digits as the limit.
_BETWEEN = {
    f"{first}e{digits}-1": first * 10**digits - 1
    for digits in (9, 18, 19, 38)
    for first in range(2, 11)
}
INTEGERS = _EDGES | _BETWEEN | {f"-{name}": -number for name, number in _BETWEEN.items()}
_EVERYWHERE = ("2^31-1", "2^63-1", "-2^63", "2^64-1", "2e19-1", "2^128+1")

# Each is the shortest spelling of a binary64 number, so every reader of those keeps it.
FLOATS = {
    "long-whole-part": Decimal("20000000000000000000.0"),
    "seventeen-digits": Decimal("0.30000000000000004"),
    "fraction-past-uint32": Decimal("4294967296.5"),
    "whole-part-past-int63": Decimal("10000000000000000000.0"),
    "whole-part-below-int64": Decimal("-30000000000000000000.0"),
    "whole-part-past-int128": Decimal("700000000000000000000000000000000000000.0"),
    "last-half": Decimal("4503599627370495.5"),
    "hard-to-round": Decimal("7.205759403792794"),
    "past-exact-powers": Decimal("1e23"),
    "huge-negative": Decimal("-1.5e300"),
    "largest-binary64": Decimal("1.7976931348623157e308"),
    "least-normal-binary64": Decimal("2.2250738585072014e-308"),
}
# A target may refuse these, but may not round them.
LONG_FRACTIONS = {
    "twenty-two-places": Decimal("0.1234567890123456789012"),
    "fraction-past-uint64": Decimal("23456789012345678901.5"),
}


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and "number" not in site.kinds_in_mind and not site.keyword("type"):
        return
    frame = site.sample("number")
    conjunction = Conjunction("number").extended(site.valid)
    if not frame or not conjunction:
        return
    limits = [*conjunction.each(Bound), *conjunction.each(Among)]
    # An invalid number that a narrow type turns into a valid one.
    for bits in (8, 16, 32, 64) if type(frame.value) is int else ():
        for name, number in (("down", frame.value + 2**bits), ("up", frame.value - 2**bits)):
            if not all(each.holds(number) for each in limits):
                yield Probe(f"wraps-{name}-{bits}", mistakes.MAGNITUDE, number, frame=frame)
                break
    step = Range.of(conjunction).step
    if not conjunction.each(Among):
        for name, number in _sizes(site, step):
            if site.valid.holds(number):
                yield Probe(name, mistakes.MAGNITUDE, number, frame=frame)
    # Only where a reader of binary64 finds a remainder too.
    if step and 1e-300 < step < 0.5 and math.fmod(1e308, step):
        yield Probe("remainder-overflows", mistakes.MULTIPLE, Decimal("1e308"), frame=frame)


def _sizes(site: Site, step: Fraction | None) -> Iterator[tuple[str, Number]]:
    room = (site.valid.holds(each) for each in (2**64, -(2**64), 2**32))
    is_first = site.is_first("widths", step, *room)
    for name in INTEGERS if is_first else _EVERYWHERE:
        size = INTEGERS[name]
        yield name, size if step is None else to_number(math.trunc(size / step) * step)
    if step is None:
        yield from list(FLOATS.items())[: None if is_first else 3]
        yield from list(LONG_FRACTIONS.items())[: None if is_first else 1]
    elif step < 1:  # dividing by the step overflows binary64
        unit = Decimal(to_number(step))
        unit = unit.scaleb(307 - unit.adjusted())
        yield "quotient-overflows", unit * int(FLOATS["largest-binary64"] / unit)
