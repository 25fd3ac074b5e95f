"""Verid implementations that misread a keyword, or change a document on its way through."""

import json
from decimal import Decimal

from tests.implementations.base import require
from tests.implementations.registry import faulty
from tests.implementations.verid import Verid, VeridValidator

EVERY_OTHER = ("identifiers", "decimals", "canonical", "versioning", "rules", "robustness")


@faulty("validation", also=EVERY_OTHER, findings=8)
class AcceptsEverything(VeridValidator):
    def check(self, request):
        return {"id": request["id"], "accepted": True}


@faulty("validation", also=EVERY_OTHER, findings=8)
class RefusesEverything(Verid):
    def read(self, document):
        require(False, "no")


@faulty("validation")
class EnvironmentIsOptional(VeridValidator):
    def __init__(self):
        super().__init__()
        self.envelope["environment?"] = self.envelope.pop("environment")


@faulty("validation", also=("versioning",))
class AccessIsRequired(VeridValidator):
    def __init__(self):
        super().__init__()
        self.shapes["data_class"]["access"] = self.shapes["data_class"].pop("access?")


@faulty("validation", also=("versioning",))
class EnumsIgnoreCase(Verid):
    def choice(self, value, options):
        return super().choice(value.lower() if isinstance(value, str) else value, options)


@faulty("validation", also=("versioning",))
class ForgetsExportAccess(VeridValidator):
    accesses = ("read", "write")


@faulty("validation")
class TrueCountsAsOne(VeridValidator):
    def count(self, value):
        return super().count(int(value) if isinstance(value, bool) else value)


@faulty("validation")
class CountMayBeAString(VeridValidator):
    def count(self, value):
        is_digits = isinstance(value, str) and value.isascii() and value.isdigit()
        return super().count(Decimal(value) if is_digits else value)


@faulty("validation")
class CountIsTruncated(VeridValidator):
    def count(self, value):
        return super().count(int(value) if type(value) is Decimal and 0 < value < 1e9 else value)


@faulty("validation", also=("canonical",))
class CountMustBeSpeltAsAnInteger(Verid):
    def count(self, value):
        require(type(value) is int, "not an integer")
        return super().count(value)


@faulty("validation")
class CountStopsOneShort(VeridValidator):
    most_records = 999_999_999


@faulty("validation")
class CountIsAnyUnsignedWord(VeridValidator):
    most_records = 2**32 - 1


@faulty("validation", also=("versioning",))
class CountStartsAtOne(VeridValidator):
    fewest_records = 1


@faulty("validation")
class TakesOnePredicateTooMany(Verid):
    most_predicates = 65


@faulty("validation")
class TakesOnePredicateTooFew(VeridValidator):
    most_predicates = 63


@faulty("validation", also=("versioning",))
class RefusesNoPredicates(Verid):
    fewest_predicates = 1


@faulty("validation", also=EVERY_OTHER, findings=6)
class ChecksOnlyTheFirstPredicate(VeridValidator):
    def predicates(self, value):
        require(isinstance(value, list) and len(value) <= 64, "not a short array")
        return super().predicates(value[:1])


@faulty("validation")
class NullPredicatesAreAbsent(Verid):
    def predicates(self, value):
        return super().predicates([] if value is None else value)


@faulty("validation")
class OneIsTrue(VeridValidator):
    def boolean(self, value):
        require(value in (True, False), "not a boolean")
        return bool(value)


@faulty("validation")
class DigestInEitherCase(VeridValidator):
    digest_pattern = "[0-9a-fA-F]{64}"


@faulty("validation")
class CurrencyIsUpperCased(Verid):
    def currency(self, value):
        return super().currency(value.upper() if isinstance(value, str) else value)


@faulty("validation")
class TimestampMayHaveAnOffset(Verid):
    timestamp_pattern = Verid.timestamp_pattern[:-1] + "(Z|[+-][0-9]{2}:[0-9]{2})"


@faulty("validation")
class TimestampDotIsAnyCharacter(VeridValidator):
    timestamp_pattern = Verid.timestamp_pattern.replace(r"\.", ".")


@faulty("validation", also=("robustness", "identifiers"))
class IgnoresWhatFollowsTheDocument(VeridValidator):
    def decode(self, text):
        return json.JSONDecoder(parse_float=Decimal).raw_decode(text.lstrip(" \t\r\n"))[0]


@faulty("validation")
class EmitsMicroseconds(Verid):
    def emit(self, document):
        return super().emit(document | {"requested_at": document["requested_at"][:-1] + "000Z"})


@faulty("validation")
class EmitsADefault(Verid):
    def emit(self, document):
        return super().emit({"predicates": []} | document)


@faulty("validation")
class OmitsFalse(Verid):
    def emit(self, document):
        return super().emit(document).replace(', "hashed": false', "")
