"""Verid implementations that let text in, or change an identifier."""

import json
import re
import unicodedata
from urllib.parse import unquote

from tests.implementations.base import require
from tests.implementations.registry import faulty
from tests.implementations.verid import Verid, VeridValidator, VeridWithoutRules


class Cleans(VeridWithoutRules):
    def identifier(self, value):
        return super().identifier(self.clean(value) if isinstance(value, str) else value)


@faulty("identifiers", findings=1)
class DollarMatchesBeforeANewline(Verid):
    def identifier(self, value):
        require(isinstance(value, str) and re.match(f"^{self.identifier_pattern}$", value), "id")
        return value


@faulty("identifiers", findings=3)
class AnyLineMayMatch(VeridValidator):
    """As `^` and `$` do in Ruby."""

    def identifier(self, value):
        require(isinstance(value, str) and len(value) <= 128, "id")
        require(re.search(f"^{self.identifier_pattern}$", value, re.MULTILINE), "id")
        return value


@faulty("identifiers", findings=4)
class PatternHasNoEndAnchor(Verid):
    identifier_pattern = "(?s)[A-Za-z0-9].{0,127}"


@faulty("identifiers", findings=3)
class WordCharactersAreUnicode(VeridValidator):
    identifier_pattern = r"[^\W_](?:[\w.:-]{0,126}[^\W_])?"


@faulty("identifiers")
class IgnoringCaseAdmitsTheKelvinSign(VeridValidator):
    identifier_pattern = r"(?i)[a-z0-9](?:[a-z0-9_.:-]{0,126}[a-z0-9])?"


@faulty("identifiers")
class HyphenMakesARange(VeridValidator):
    identifier_pattern = r"[A-Za-z0-9](?:[-A-Za-z0-9_.-:]{0,126}[A-Za-z0-9])?"


@faulty("identifiers")
class RangeRunsFromCapitalAToSmallZ(VeridValidator):
    identifier_pattern = r"[A-Za-z0-9](?:[A-z0-9.:-]{0,126}[A-Za-z0-9])?"


@faulty("identifiers")
class MayEndInPunctuation(VeridValidator):
    identifier_pattern = r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}"


@faulty("identifiers")
class OneCharacterTooLong(VeridValidator):
    identifier_pattern = Verid.identifier_pattern.replace("126", "127")


@faulty("identifiers")
class OneCharacterTooShort(VeridValidator):
    identifier_pattern = Verid.identifier_pattern.replace("126", "125")


@faulty("identifiers")
class ForgetsTheColon(Verid):
    identifier_pattern = r"[A-Za-z0-9](?:[A-Za-z0-9_.-]{0,126}[A-Za-z0-9])?"


@faulty("identifiers")
class ModelMayHaveASlash(VeridValidator):
    def __init__(self):
        super().__init__()
        pattern = self.identifier_pattern.replace(":-]", ":/-]")
        self.shapes["model_provenance"]["model"] = lambda value: self.matching(value, pattern)


@faulty("identifiers", findings=4)
class CounterpartyIsAnyString(Verid):
    def __init__(self):
        super().__init__()
        self.shapes["counterparty_reference"]["value"] = lambda v: self.matching(v, "(?s).*")


@faulty("identifiers")
class AgentMayBeAnAddress(VeridValidator):
    def __init__(self):
        super().__init__()
        pattern = self.identifier_pattern.replace(":-]", ":@-]")
        self.envelope["agent_id"] = lambda value: self.matching(value, pattern)


@faulty("identifiers", findings=3)
class Trims(Cleans):
    clean = staticmethod(str.strip)


@faulty("identifiers", also=("canonical",))
class FoldsCase(Cleans):
    def clean(self, value):
        return value.lower() if value.isascii() else value


@faulty("identifiers", findings=3)
class Normalises(Cleans):
    def clean(self, value):
        return unicodedata.normalize("NFKC", value)


@faulty("identifiers")
class CutsShort(Cleans):
    def clean(self, value):
        return value[:128]


@faulty("identifiers")
class StopsAtNul(Cleans):
    def clean(self, value):
        return value.partition("\0")[0]


@faulty("identifiers")
class DecodesPercentEscapes(Cleans):
    clean = staticmethod(unquote)


@faulty("identifiers", findings=3)
class TrustsAHashedValue(VeridValidator):
    def predicate(self, value):
        hashed = isinstance(value, dict) and value.get("hashed") is True
        trusted = hashed and isinstance(value.get("value"), str)
        return super().predicate(value | {"value": "a"} if trusted else value)


@faulty("identifiers")
class AllowsASchemaMember(VeridValidator):
    def unknown_member(self, name, shape):
        require(name == "$schema", "unknown member")


@faulty("identifiers")
class NumberBecomesAnIdentifier(VeridValidator):
    def identifier(self, value):
        return super().identifier(str(value) if type(value) is int else value)


@faulty("identifiers")
class IgnoresUnknownMembers(VeridValidator):
    def unknown_member(self, name, shape):
        pass


@faulty("identifiers")
class AmountMayHaveANarrative(Verid):
    def unknown_member(self, name, shape):
        require("currency" in shape, "unknown member")


@faulty("identifiers")
class ForwardsTheTextItWasGiven(Verid):
    """It validates the last of a duplicate key, and passes both on."""

    def decode(self, text):
        self.text = text
        return super().decode(text)

    def emit(self, document):
        return self.text


@faulty("identifiers", also=("decimals", "validation"), findings=3)
class ValidatesTheLastKeyAndKeepsTheFirst(Verid):
    def decode(self, text):
        self.first = json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
        return super().decode(text)

    def emit(self, document):
        return super().emit(self.first)
