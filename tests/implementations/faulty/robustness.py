"""Verid implementations that crash where they should refuse."""

from tests.implementations.registry import faulty
from tests.implementations.verid import VeridValidator


@faulty("robustness")
class DiesOnBrokenJson(VeridValidator):
    unreadable = (ArithmeticError, RecursionError)


@faulty("robustness")
class DiesOnDeepNesting(VeridValidator):
    unreadable = (ValueError, ArithmeticError)


@faulty("robustness")
class DiesWithoutAType(VeridValidator):
    def predicate(self, value):
        if isinstance(value, dict):
            self.shape_of(value["type"])
        return super().predicate(value)


@faulty("robustness")
class DiesOnATypeThatCannotBeHashed(VeridValidator):
    def shape_of(self, kind):
        return self.shapes.get(kind) or super().shape_of(kind)


@faulty("robustness")
class DiesOnALoneSurrogate(VeridValidator):
    def identifier(self, value):
        return super().identifier(value.encode().decode() if isinstance(value, str) else value)


@faulty("robustness")
class DiesOnAnInfiniteCount(VeridValidator):
    def fraction(self, text):
        return float(text)

    def count(self, value):
        return super().count(int(value) if type(value) is float and value == int(value) else value)


@faulty("robustness")
class DiesOnAnEmptyIdentifier(VeridValidator):
    def identifier(self, value):
        return super().identifier(value[0] + value[1:] if isinstance(value, str) else value)
