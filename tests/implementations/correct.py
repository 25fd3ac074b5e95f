"""Correct implementations, which differ wherever the specifications leave a choice."""

import json
import re
from decimal import Decimal

from tests.implementations.base import require
from tests.implementations.loyumi import Loyumi
from tests.implementations.registry import correct
from tests.implementations.velox import Velox
from tests.implementations.verid import Verid, VeridValidator
from tests.implementations.wazuh import MISSING, Wazuh, leaves


class Strict:
    """Refuses duplicate keys, and integers that binary64 may not hold."""

    def decoder_options(self):
        return {"object_pairs_hook": self.unique, "parse_int": self.safe_integer}

    def unique(self, pairs):
        require(len(members := dict(pairs)) == len(pairs), "duplicate key")
        return members

    def safe_integer(self, text):
        require(abs(number := int(text)) < 2**53, "too large")
        return number


class Lenient:
    """Skips a BOM, keeps the first of a duplicate key, and takes second 60 and year 0000."""

    last_second = 60
    first_year = 0

    def decode(self, text):
        return super().decode(text.removeprefix("\ufeff"))

    def decoder_options(self):
        return {"object_pairs_hook": lambda pairs: dict(reversed(pairs))}


@correct
class Plain(Verid):
    pass


@correct
class Wary(Strict, Verid):
    """Knows no funds or metals, and denies what it has no limit for."""

    profile = "rfc8785"
    not_money = "BOV CHE CHW CLF COU MXV USN UYI UYW XAG XAU XPD XPT XTS XXX XBA XBB XBC XBD XDR"

    def is_currency(self, code):
        return super().is_currency(code) and code not in self.not_money.split()

    def denies(self, amounts, limits):
        doubtful = (a["currency"] not in limits or Decimal(a["value"]) < 0 for a in amounts)
        return any(doubtful) or super().denies(amounts, limits)


@correct
class Generous(Lenient, Verid):
    """Knows withdrawn and reserved codes, indents, and has a canonical form of its own."""

    profile = "own"

    def is_currency(self, code):
        return super().is_currency(code) or code in ("DEM", "FRF", "HRK", "ZWL", "ANG", "BGN")

    def is_region(self, code):
        return super().is_region(code) or code in ("UK", "EU", "XK", "AN", "SU", "YU", "ZZ", "AA")

    def emit(self, document):
        return json.dumps(document, indent=1, sort_keys=True) + "\n"

    def canonical(self, document):
        return json.dumps(document, sort_keys=True, separators=(" , ", " : "))


@correct
class ReadsNumbersAsDoubles(Verid):
    """As JavaScript does."""

    can = ("emit", "canonical", "decide")

    def decoder_options(self):
        return {"parse_int": float}

    def fraction(self, text):
        return float(text)


@correct
class OnlyValidates(VeridValidator):
    pass


@correct
class OnlyCanonical(Verid):
    can = ("canonical",)


@correct
class ExactGate(Strict, Wazuh):
    """Refuses a whole array or object as evidence, and says `applied: null` when it refuses."""

    def quotes(self, value, found):
        return not isinstance(found, dict | list) and super().quotes(value, found)

    def refusal(self, reason, request):
        return super().refusal(reason, request) | {"applied": None}


@correct
class ForgivingGate(Lenient, Wazuh):
    """Follows indexes and dotted keys, and takes a part of a value or quotation marks."""

    def look_up(self, source, envelope):
        found = super().look_up(source, envelope)
        if found is MISSING:
            return dict(leaves(envelope)).get(re.sub(r"\[(\d+)\]", r".\1", source), MISSING)
        return found

    def quotes(self, value, found):
        text = self.text_of(found)
        if isinstance(found, str):
            return value in text or value == f'"{text}"'
        return value in (text, f'"{text}"', f"{text}.0" if type(found) is int else text)


@correct
class SchemaLevelGate(Wazuh):
    can = ("emit",)


@correct
class WaryReader(Strict, Loyumi):
    """Also refuses a path that would escape if a server decoded `%2f`."""

    def stays_inside(self, href):
        slashed = re.sub("%2[fF]", "/", href)
        return super().stays_inside(href) and super().stays_inside(slashed)


@correct
class LenientReader(Lenient, Loyumi):
    pass


@correct
class SchemaLevelReader(Loyumi):
    can = ()


@correct
class StrictClient(Strict, Velox):
    pass


@correct
class LenientClient(Lenient, Velox):
    def emit(self, document):
        return f" {super().emit(dict(reversed(document.items())))}\n"


@correct
class SchemaLevelClient(Velox):
    can = ("emit",)
