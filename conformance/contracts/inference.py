"""The role of a string that no manifest describes, judged by its language and never by its name."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import and_

from conformance.case import Role
from conformance.errors import LimitError
from conformance.regex.language import Language
from conformance.regex.match import matcher
from conformance.schema.formats import check_format

_NUMERAL = r"^[+-]?\d*(?:\.\d*)?(?:[eE][+-]?\d+)?$"
_NAME = r"^[\w.:-]*$"
_INSTANT = r"^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?$"
_REAL_INSTANT = r"^2024-01-15T10:20:30(?:\.0+)?(?:Z|\+00:00)$"
_KEY = r"^[A-Za-z][\w:-]*\d\d$"
_HEXADECIMAL = r"^[0-9A-Fa-f]*$"
_WORDS = ("sky", "proxy", "payments", "organizations", "internationalization")


def infer_role(patterns: Sequence[str], min_length: int, max_length: int | None) -> Role | None:
    """None unless the patterns leave little doubt."""
    try:
        return _inferred(tuple(patterns), min_length or 0, max_length) if patterns else None
    except LimitError:
        return None


@lru_cache(maxsize=4096)
def _inferred(patterns: tuple[str, ...], least: int, most: int | None) -> Role | None:
    strings = _Strings(patterns, least, most)
    if strings.first is None:
        return None
    if _is_timestamp(strings):
        return Role.TIMESTAMP
    if _is_decimal(strings):
        return Role.DECIMAL
    return Role.IDENTIFIER if _is_name(strings) or _is_key(strings) else None


class _Strings:
    def __init__(self, patterns: tuple[str, ...], least: int, most: int | None) -> None:
        self.patterns, self.least, self.most = patterns, least, most
        self.language = reduce(and_, map(Language.of_pattern, patterns))
        self.first = self.example(Language.ANY)

    def example(self, within: Language) -> str | None:
        return next((self.language & within).members(self.least, self.most), None)

    def some(self, pattern: str) -> bool:
        return self.example(Language.of_pattern(pattern)) is not None

    def all(self, pattern: str) -> bool:
        if not matcher(pattern)(self.first or ""):
            return False
        return self.example(~Language.of_pattern(pattern)) is None

    def has(self, text: str) -> bool:
        fits = self.least <= len(text) and (self.most is None or len(text) <= self.most)
        return fits and all(matcher(pattern)(text) for pattern in self.patterns)


def _is_timestamp(strings: _Strings) -> bool:
    if not strings.all(_INSTANT):
        return False
    return bool(
        check_format("date-time", strings.example(Language.of_pattern(_REAL_INSTANT)) or "")
    )


def _is_decimal(strings: _Strings) -> bool:
    """Amounts have whole parts of several sizes, and something that `major.minor` has not."""
    if not (strings.all(_NUMERAL) and strings.some(r"^\d\.\d") and strings.some(r"^\d\d+(?:\.|$)")):
        return False
    if strings.some(r"^-\d"):
        return True
    padded_fraction = strings.some(r"\.0\d")
    return padded_fraction and (strings.some(r"^\d+$") or not strings.some(r"\.\d$"))


def _is_name(strings: _Strings) -> bool:
    """Names of one's own choosing: words of several lengths, with digits or separators too."""
    for spell in (str.lower, str.upper, str.title):
        words = list(filter(strings.has, map(spell, _WORDS)))
        joined = (word + joint + word[-1] for word in words for joint in "7_-.")
        if len(words) > 1 and any(map(strings.has, joined)):
            return strings.all(_NAME)
    return False


def _is_key(strings: _Strings) -> bool:
    """Keys that a system hands out, such as `inv_8fk2x91q`, `ORD-000123` or a UUID."""
    if not (strings.all(_NAME) and strings.some(_KEY)):
        return False
    return not (strings.some(r"^.{0,4}$") or strings.all(_HEXADECIMAL))
