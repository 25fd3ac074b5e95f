"""`decide`: a probe of exact arithmetic. It is this project's own, and no part of Verid."""

from collections.abc import Collection, Iterator
from decimal import Decimal

from conformance.builtin.verid.checks import predicates
from conformance.contracts.positions import positions
from conformance.document.values import Json

# Each with the amounts one unit in the last place below and above it.
_LIMITS = (
    ("99.999999", "100.00", "100.000001"),
    ("0.099999", "0.1", "0.100001"),
    ("0.289999", "0.29", "0.290001"),
    ("16777215.999999", "16777216", "16777216.000001"),  # binary32 ends here
    ("17179869184.000001", "17179869184.000002", "17179869184.000003"),
    ("9007199254740992", "9007199254740993", "9007199254740994"),
    ("9007199254740991", "9007199254740992", "9007199254740993"),
    ("9007199254740994", "9007199254740995", "9007199254740996"),
    ("9223372036854.775806", "9223372036854.775807", "9223372036854.775808"),  # int64 millionths
    ("18446744073709.551614", "18446744073709.551615", "18446744073709.551616"),
    ("92233720368547758.06", "92233720368547758.07", "92233720368547758.08"),  # int64 cents
    ("123456789012345678.123455", "123456789012345678.123456", "123456789012345678.123457"),
    ("999999999999999999.999997", "999999999999999999.999998", "999999999999999999.999999"),
)
_PAIRS = {  # amount, limit
    "equal-with-more-scale": ("100.000000", "100"),
    "equal-with-less-scale": ("100", "100.000000"),
    "equal-fraction-with-more-scale": ("0.10", "0.1"),
    "equal-fraction-with-less-scale": ("0.1", "0.10"),
    "large-and-equal-with-more-scale": ("123456789012345678.100000", "123456789012345678.1"),
    "large-and-equal-with-less-scale": ("123456789012345678.1", "123456789012345678.100000"),
    "fewer-digits-and-smaller": ("9", "10"),
    "more-digits-and-greater": ("10", "9"),
    "longer-text-and-smaller": ("99.999999", "100"),
    "shorter-text-and-greater": ("100", "99.999999"),
    "shorter-fraction-and-greater": ("1.5", "1.25"),
    "longer-fraction-and-smaller": ("1.25", "1.5"),
    "fraction-with-a-leading-zero": ("1.05", "1.4"),
    "greater-whole-with-smaller-fraction": ("2.1", "1.9"),
    "smaller-whole-with-greater-fraction": ("1.9", "2.1"),
    "rounds-up-past-the-limit": ("100.005", "100.006"),
    "zero-at-a-limit-of-zero": ("0.00", "0"),
    "above-a-limit-of-zero": ("0.000001", "0"),
    "greatest-amount": ("999999999999999999.999999", "1"),
    "greatest-limit": ("1", "999999999999999999.999999"),
}


def expected_fields(
    envelope: Json, context: Json, accepted: bool, abilities: Collection[str]
) -> dict[str, Json]:
    if not (accepted and "decide" in abilities and context and "limits" in context):
        return {}
    all_judged = True
    for _, amount in predicates(envelope, "amount"):
        limit = context["limits"].get(amount["currency"])
        if limit is None or amount["value"].startswith("-"):
            all_judged = False
        elif Decimal(amount["value"]) > Decimal(limit):
            return {"decision": "deny"}
    return {"decision": "allow"} if all_judged else {}


def amount_of(value: str, currency: Json = "USD") -> Json:
    return {"type": "amount", "currency": currency, "value": value}


def probes() -> Iterator[tuple[str, list[Json], dict[str, str], int | None]]:
    """A kind, predicates, limits, and the index of the amount that decides."""
    for below, limit, above in _LIMITS:
        for side, value in (("below", below), ("at", limit), ("above", above)):
            yield f"{side}-{limit.replace('.', '-')}", [amount_of(value)], {"USD": limit}, 0
    for kind, (value, limit) in _PAIRS.items():
        yield kind, [amount_of(value)], {"USD": limit}, 0

    limits = {"EUR": "5000", "USD": "100.00", "JPY": "10", "KWD": "1.5"}
    others = {
        "small-amounts": [amount_of("1.00")],
        "other-currencies": [amount_of("4000", "EUR"), amount_of("9", "JPY")],
        "other-types": [
            {"type": "record_count", "value": 10**9},
            {"type": "region", "value": "US"},
        ],
    }
    for company, fillers in others.items():
        for side, value in (("at", "100.00"), ("above", "100.01")):
            for position, items, index in positions(amount_of(value), fillers, 64):
                if position != "alone":
                    yield f"{side}-limit-{position}-{company}", items, limits, index
    for currency, limit in limits.items():
        above = str(Decimal(limit) + Decimal("0.000001"))
        yield f"at-limit-of-{currency.lower()}", [amount_of(limit, currency)], limits, 0
        yield f"above-limit-of-{currency.lower()}", [amount_of(above, currency)], limits, 0
    yield "sum-above-limit", [amount_of("60"), amount_of("60")], limits, 1
    yield "above-limit-after-no-limit", [amount_of("1", "GBP"), amount_of("101")], limits, 1
    yield "above-limit-after-a-negative", [amount_of("-500"), amount_of("101")], limits, 1
    yield "no-amount", [], limits, None
