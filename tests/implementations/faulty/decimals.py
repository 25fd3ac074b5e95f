"""Verid implementations in which a decimal stops being the string that was sent."""

from decimal import Context, Decimal

from tests.implementations.base import require
from tests.implementations.registry import faulty
from tests.implementations.verid import Verid, VeridValidator, VeridWithoutRules


class Rewrites(VeridWithoutRules):
    def decimal(self, value):
        return self.rewrite(super().decimal(value))


@faulty("decimals")
class TakesAJsonNumber(Verid):
    def decimal(self, value):
        return super().decimal(str(value) if type(value) in (int, Decimal) else value)


@faulty("decimals", also=("canonical",), findings=4)
class PassesThroughAFloat(Rewrites):
    def rewrite(self, text):
        return f"{float(text):.{len(text.partition('.')[2])}f}"


@faulty("decimals", also=("canonical",))
class DropsTrailingZeros(Rewrites):
    def rewrite(self, text):
        return text.rstrip("0").rstrip(".") if "." in text else text


@faulty("decimals", also=("canonical",))
class LosesTheSignOfZero(Rewrites):
    def rewrite(self, text):
        return text if Decimal(text) else text.lstrip("-")


@faulty("decimals", also=("canonical",))
class KeepsTwentyDigits(Rewrites):
    """The default precision of decimal.js."""

    def rewrite(self, text):
        return format(Context(prec=20).create_decimal(text), "f")


@faulty("decimals", also=("canonical",))
class WritesSmallAmountsWithAnExponent(Rewrites):
    def rewrite(self, text):
        return f"{Decimal(text):e}" if 0 < abs(Decimal(text)) < Decimal("0.0001") else text


@faulty("decimals")
class EmitsANumber(VeridWithoutRules):
    def emit(self, document):
        text = super().emit(document)
        for predicate in document.get("predicates", ()):
            if predicate["type"] == "amount":
                text = text.replace(super().emit(predicate), self.unquoted(predicate))
        return text

    def unquoted(self, amount):
        return super().emit(amount).replace(f'"{amount["value"]}"', amount["value"])


@faulty("decimals")
class MicrosMustFitSixtyFourBits(Verid):
    def decimal(self, value):
        require(abs(Decimal(super().decimal(value))) * 10**6 < 2**63, "overflow")
        return value


@faulty("decimals")
class DigitsAreUnicode(VeridValidator):
    decimal_pattern = r"-?(0|[1-9]\d{0,17})(\.\d{1,6})?"


@faulty("decimals")
class TakesAPlusSign(VeridValidator):
    decimal_pattern = "[-+]" + Verid.decimal_pattern[1:]


@faulty("decimals")
class TakesLeadingZeros(VeridValidator):
    decimal_pattern = r"-?[0-9]{1,18}(\.[0-9]{1,6})?"


@faulty("decimals")
class TakesABareDot(VeridValidator):
    decimal_pattern = Verid.decimal_pattern.replace("{1,6}", "{0,6}")


@faulty("decimals")
class TakesAnExponent(VeridValidator):
    decimal_pattern = Verid.decimal_pattern + "([eE][-+]?[0-9]+)?"


@faulty("decimals")
class TakesNineteenDigits(VeridValidator):
    decimal_pattern = Verid.decimal_pattern.replace("17", "18")


@faulty("decimals")
class RefusesNegativeAmounts(Verid):
    decimal_pattern = Verid.decimal_pattern.removeprefix("-?")
