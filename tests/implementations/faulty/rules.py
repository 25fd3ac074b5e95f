"""Verid implementations that break one rule, or decide wrongly."""

from decimal import Decimal

from tests.implementations.registry import faulty
from tests.implementations.verid import Verid


class Plane(Verid):
    can = ("rules", "decide")


@faulty("rules")
class TrustsTheTimestampPattern(Plane):
    def real_time(self, text):
        pass


@faulty("rules")
class EveryMonthHasThirtyOneDays(Plane):
    def is_day(self, year, month, day):
        return 1 <= month <= 12 and 1 <= day <= 31


@faulty("rules")
class EveryFourthYearLeaps(Plane):
    def is_day(self, year, month, day):
        return super().is_day(2000 + year % 4, month, day)


@faulty("rules", also=("validation",))
class NoYearLeaps(Plane):
    def is_day(self, year, month, day):
        return super().is_day(2001, month, day)


@faulty("rules")
class MidnightIsHourTwentyFour(Plane):
    def is_time(self, hour, minute, second):
        return (hour, minute, second) == (24, 0, 0) or super().is_time(hour, minute, second)


@faulty("rules")
class AnyThreeLettersAreACurrency(Plane):
    def is_currency(self, code):
        return True


@faulty("rules")
class KnowsOnlyMajorCurrencies(Plane):
    def is_currency(self, code):
        return code in ("USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "CNY", "INR", "BRL")


@faulty("rules")
class AnyTwoLettersAreARegion(Plane):
    def is_region(self, code):
        return True


@faulty("rules")
class ChecksOnlyTheTool(Plane):
    def is_registered(self, tool, action, tools):
        return tool in tools


@faulty("rules")
class TakesAnotherToolsAction(Plane):
    def is_registered(self, tool, action, tools):
        return tool in tools and any(action in actions for actions in tools.values())


@faulty("rules")
class UnknownToolsMayDoAnything(Plane):
    def is_registered(self, tool, action, tools):
        return tool not in tools or action in tools[tool]


@faulty("rules")
class RegistryIgnoresCase(Plane):
    def is_registered(self, tool, action, tools):
        pairs = {(name.lower(), verb.lower()) for name in tools for verb in tools[name]}
        return (tool.lower(), action.lower()) in pairs


@faulty("rules", findings=1)
class RemembersTheFirstRegistry(Plane):
    tools = None

    def is_registered(self, tool, action, tools):
        self.tools = self.tools or tools
        return super().is_registered(tool, action, self.tools)


@faulty("rules")
class ComparesFloats(Plane):
    def exceeds(self, amount, limit):
        return float(amount) > float(limit)


@faulty("rules")
class ComparesStrings(Plane):
    def exceeds(self, amount, limit):
        return amount > limit


@faulty("rules")
class DeniesAtTheLimit(Plane):
    def exceeds(self, amount, limit):
        return Decimal(amount) >= Decimal(limit)


@faulty("rules")
class ComparesWholeCents(Plane):
    def exceeds(self, amount, limit):
        return round(Decimal(amount), 2) > round(Decimal(limit), 2)


@faulty("rules")
class ScaleBreaksATie(Plane):
    """As Java's `BigDecimal.equals` does."""

    def exceeds(self, amount, limit):
        return not (Decimal(amount) < Decimal(limit) or amount == limit)


@faulty("rules")
class JudgesOnlyTheFirstAmount(Plane):
    def denies(self, amounts, limits):
        return super().denies(amounts[:1], limits)


@faulty("rules")
class JudgesOnlyTheLastAmountOfACurrency(Plane):
    def denies(self, amounts, limits):
        return super().denies({amount["currency"]: amount for amount in amounts}.values(), limits)


@faulty("rules")
class AddsTheAmountsUp(Plane):
    def denies(self, amounts, limits):
        return any(
            sum(Decimal(a["value"]) for a in amounts if a["currency"] == currency) > Decimal(limit)
            for currency, limit in limits.items()
        )


@faulty("rules")
class ZeroIsNoLimit(Plane):
    def exceeds(self, amount, limit):
        return bool(Decimal(limit)) and super().exceeds(amount, limit)
