"""Probes of a decimal in a string, fitted to the digits that its pattern allows."""

from collections.abc import Iterator, Sequence

from conformance.document.amounts import amount_in
from conformance.generate.strings import mistakes
from conformance.generate.strings.place import StringPlace, StringProbe

_MOST_DIGITS = 40  # past binary64, a 28-digit context, decimal128 and SQL's 38
_DIGITS = "1234567890" * 4

_SCALE = {
    "zero": "0",
    "negative-zero": "-0",
    "zero-with-scale": "0.00",
    "negative-zero-with-scale": "-0.00",
    "one-trailing-zero": "1.0",
    "trailing-zero": "1.50",
    "round-hundred": "100",
    "round-hundred-with-scale": "100.00",
    "negative": "-12.30",
    "millionth": "0.000001",
    "ten-millionth": "0.0000001",
}
_PRECISION = {
    "tenth": "0.1",
    "inexact-cents": "19.99",
    "half-cent": "1.005",
    "past-binary32": "16777217",
    "past-32-bit-cents": "21474836.48",
    "past-binary64": "9007199254740993",
    "past-64-bits": "18446744073709551617",
    "past-28-digits": "1.00000000000000000000000000001",
}
# A double changes the last digit of each, as neither cutting nor rounding would.
_TELLING_A_DOUBLE = {
    "fraction-past-binary64": "0.30000000000000005",
    "cents-past-binary64": "90071992547409.93",
    "millionths-past-binary64": "9007199254.740993",
}
_WHOLE_PARTS = (
    ("round", "100", "0"),
    ("past-binary32", "16777217", "1"),
    ("past-binary64", "9007199254740993", "1"),
    ("past-64-bits", "18446744073709551617", "1"),
)
_MALFORMED = {
    "exponent": "{}e2",
    "capital-exponent": "{}E+2",
    "negative-exponent": "{}e-2",
    "plus-sign": "+{}",
    "two-signs": "--{}",
    "unicode-minus": "\u2212{}",
    "trailing-sign": "{}-",
    "lone-sign": "-",
    "leading-zero": "0{}",
    "negative-leading-zero": "-0{}",
    "two-zeros": "00",
    "bare-dot": ".",
    "no-whole-part": ".{fraction}",
    "negative-no-whole-part": "-.{fraction}",
    "no-fraction": "{whole}.",
    "two-dots": "{whole}.{fraction}.0",
    "decimal-comma": "{whole},{fraction}",
    "comma-separator": "1,00{}",
    "underscore-separator": "1_00{}",
    "space-separator": "1 00{}",
    "byte-order-mark": "\ufeff1{}",
    "currency-sign": "${}",
    "type-suffix": "{}f",
    "hexadecimal": "0x10",
    "ratio": "1/2",
    "nan": "NaN",
    "infinity": "Infinity",
    "negative-infinity": "-Infinity",
    "short-infinity": "inf",
}
_FOREIGN_ZEROS = {"arabic": 0x660, "fullwidth": 0xFF10}


def decimal_probes(place: StringPlace, sample: str) -> Iterator[StringProbe]:
    for mistake, values in (
        (mistakes.DECIMAL_SCALE, _SCALE),
        (mistakes.DECIMAL_PRECISION, _PRECISION),
    ):
        for kind, value in values.items():
            if text := _fitted(place, value):
                yield StringProbe(kind, text, mistake)
    yield from _extremes(place)
    base = _fitted(place, "1") or sample
    whole, _, fraction = base.partition(".")
    for kind, form in _MALFORMED.items():
        text = form.format(base, whole=whole, fraction=fraction or "5")
        yield StringProbe(kind, text, mistakes.DECIMAL_SYNTAX)
    for script, zero in _FOREIGN_ZEROS.items():
        text = base.translate({ord("0") + digit: zero + digit for digit in range(10)})
        yield StringProbe(f"{script}-digits", text, mistakes.UNICODE_CLASS)


def long_amounts(place: StringPlace, examples: Sequence[str]) -> Iterator[StringProbe]:
    """Some at the scale of an example, which may be the only one that a money type takes."""
    amounts = filter(None, map(amount_in, examples))
    scale = next((len(amount.numeral.partition(".")[2]) for amount in amounts), 0)
    values = dict(_TELLING_A_DOUBLE)
    for kind, whole, last in _WHOLE_PARTS if scale else ():
        values[f"{kind}-at-scale"] = f"{whole}.{last.rjust(scale, '0')}"
    for kind, value in values.items():
        if text := _fitted(place.without_formats(), value):
            yield StringProbe(kind, text, mistakes.DECIMAL_PRECISION)


def _fitted(place: StringPlace, value: str) -> str | None:
    """The value with as few more trailing zeros as the pattern needs."""
    dotted = value if "." in value else value + "."
    return place.first_taken((value, *(dotted + "0" * count for count in range(1, _MOST_DIGITS))))


def _extremes(place: StringPlace) -> Iterator[StringProbe]:
    sizes = range(_MOST_DIGITS, 0, -1)
    width = next((size for size in sizes if _fitted(place, _DIGITS[:size])), 1)

    def scale_after(whole: str) -> int:
        return next((size for size in sizes if place.takes(f"{whole}.{_DIGITS[:size]}")), 0)

    def numeral(whole: str, fraction: str) -> str:
        return f"{whole}.{fraction}" if fraction else whole

    scale, finest = scale_after(_DIGITS[:width]), scale_after("0")
    all_digits = numeral(_DIGITS[:width], _DIGITS[:scale])
    power = "1".ljust(width, "0")
    precision, zeros = mistakes.DECIMAL_PRECISION, mistakes.DECIMAL_SCALE
    for kind, value, mistake in (
        ("all-digits", all_digits, precision),
        ("negative-all-digits", "-" + all_digits, precision),
        ("all-nines", numeral("9" * width, "9" * scale), precision),
        ("last-place", numeral(power, "1".rjust(scale, "0")), precision),
        ("greatest-power-of-ten", power, zeros),
        ("smallest", numeral("0", "1".rjust(finest, "0")), zeros),
        ("negative-smallest", numeral("-0", "1".rjust(finest, "0")), zeros),
        ("all-trailing-zeros", numeral("1", "0" * finest), zeros),
        ("zero-at-full-scale", numeral("0", "0" * finest), zeros),
    ):
        if text := _fitted(place, value):
            yield StringProbe(kind, text, mistake)
    # Equal in value to a valid one, so only a check of the text refuses it.
    if not place.takes(text := numeral("1", "0" * (finest + 1))):
        yield StringProbe("one-zero-too-many", text, mistakes.DECIMAL_SYNTAX)
