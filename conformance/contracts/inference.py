"""The role of a string that nothing declares, from its pattern, its format or its examples.

A member's name is never read.
"""

import re
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import and_
from typing import NamedTuple

from conformance.case import Role
from conformance.document.amounts import AFTER, BEFORE, SIGNS, amount_in
from conformance.errors import InputError
from conformance.regex.language import Language
from conformance.regex.match import matcher
from conformance.schema.formats import check_format

_NUMERAL = r"^[+-]?\d*(?:\.\d*)?(?:[eE][+-]?\d+)?$"
# Any one character may part the digits: a decimal comma, or a dot that was not escaped.
_AMOUNT = rf"^{BEFORE}[+-]?\d*(?:[^]\d*)?(?:[eE][+-]?\d+)?{AFTER}$"
_DURATION = r"\d ?(?:[num]?s|min|h)$"  # whose types write "1.0s" as "1s"
_NAME = r"^[\w.:-]*$"
_DATE = r"^\d{4}-\d\d-\d\d"
_INSTANT = rf"{_DATE}[Tt ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?$"
_REAL_INSTANT = r"^2024-01-15T10:20:30(?:\.0+)?(?:Z|\+00:00)$"
_KEY = r"^[A-Za-z][\w:-]*\d\d$"
_HEXADECIMAL = r"^[0-9A-Fa-f]*$"
_DIGEST = r"^(?:0x|[a-z0-9-]+:)?[0-9A-Fa-f]{16,}$"
_UUID = r"^[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$"
_WORDS = ("sky", "proxy", "payments", "organizations", "internationalization")

_DECIMAL_FORMATS = re.compile(r"(big)?decimal(128)?|money|number|numeric")
_KEY_FORMATS = re.compile(r"uuidv?[1-8]?|guid|ulid")
_DIGEST_FORMATS = re.compile(r"md5|sha(1|224|256|384|512)")
_CASELESS_FORMATS = re.compile(r"(idn)?hostname|ipv6")


class Guess(NamedTuple):
    role: Role
    unit: tuple[str, str] = ("", "")
    ignores_case: bool = False


def defined_by_patterns(patterns: Sequence[str], least: int, most: int | None) -> Role | None:
    """The role whose values the patterns spell out, with nothing around them."""
    return _defined(tuple(patterns), least, most) if patterns else None


@lru_cache(maxsize=4096)
def _defined(patterns: tuple[str, ...], least: int, most: int | None) -> Role | None:
    try:
        strings = _Strings(patterns, least, most)
        if strings.first is None:
            return None
        if _is_timestamp(strings):
            return Role.TIMESTAMP
        if strings.all(_NUMERAL) and _is_decimal(strings):
            return Role.DECIMAL
        return Role.IDENTIFIER if _is_name(strings) or _is_key(strings) else None
    except InputError:  # past a limit, or too much for a pattern once it is anchored
        return None


@lru_cache(maxsize=4096)
def from_patterns(patterns: tuple[str, ...], least: int, most: int | None) -> Guess | None:
    """They are read as if anchored, which is what their author most often meant."""
    whole = tuple(f"^(?:{pattern})$" for pattern in patterns)
    role = _defined(patterns, least, most) or _defined(whole, least, most)
    try:
        strings = _Strings(whole, least, most)
        if role or strings.first is None:
            return Guess(role, ignores_case=strings.all(_UUID)) if role else None
        if strings.all(_UUID):
            return Guess(Role.IDENTIFIER, ignores_case=True)
        if strings.all(_DIGEST) and strings.some("[A-Fa-f]$"):
            return Guess(Role.IDENTIFIER)
        if strings.all(_AMOUNT) and _is_decimal(strings) and not strings.some(_DURATION):
            amount = amount_in(strings.example(Language.of_pattern(_around(r"\d\.\d+"))) or "")
            return amount and Guess(Role.DECIMAL, amount.unit)
    except InputError:
        pass
    return None


@lru_cache(maxsize=4096)
def starts_with_a_date(pattern: str) -> bool:
    try:
        strings = _Strings((f"^(?:{pattern})",), 0, None)
        return strings.first is not None and strings.all(_DATE)
    except InputError:
        return False


def from_format(written: str) -> Guess | None:
    name = _plain(written)
    if _DECIMAL_FORMATS.fullmatch(name):
        return Guess(Role.DECIMAL)
    is_identifier = _KEY_FORMATS.fullmatch(name) or _DIGEST_FORMATS.fullmatch(name)
    return Guess(Role.IDENTIFIER) if is_identifier else None


def format_ignores_case(written: str) -> bool:
    name = _plain(written)
    return bool(_KEY_FORMATS.fullmatch(name) or _CASELESS_FORMATS.fullmatch(name))


def _plain(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


def from_examples(texts: Sequence[str]) -> Guess | None:
    """All of them must fit."""
    if not texts:
        return None
    if all(map(matcher(_UUID), texts)):
        return Guess(Role.IDENTIFIER, ignores_case=True)
    if all(map(matcher(_DIGEST), texts)) and not all(map(str.isdigit, texts)):
        return Guess(Role.IDENTIFIER)
    amounts = [amount for amount in map(amount_in, texts) if amount]
    units = (side.strip(" :") for amount in amounts for side in amount.unit)
    if len(amounts) < len(texts) or not all(map(matcher(f"^(?:[A-Z]{{3}}|[{SIGNS}])?$"), units)):
        return None
    # "1.0" may as well be a version, "100" a code, and "2024.10" a year with a serial number.
    telling = matcher(r"^(?!20[1-3]\d\.)(?:-\d*\.\d|.*\.\d\d|.*\d{3}\.\d)")
    if amount := next((each for each in amounts if telling(each.numeral)), None):
        return Guess(Role.DECIMAL, amount.unit)
    return None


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


def _around(numeral: str) -> str:
    return rf"^{BEFORE}{numeral}(?:[eE][+-]?\d+)?{AFTER}$"


def _is_decimal(strings: _Strings) -> bool:
    """Amounts have whole parts of several sizes, and something that `major.minor` has not."""

    def some(numeral: str) -> bool:
        return strings.some(_around(numeral))

    if not (some(r"\d\.\d+") and some(r"\d\d+(?:\.\d*)?")):
        return False
    if some(r"-\d[\d.]*") or strings.all(f"[{SIGNS}]"):
        return True
    padded_fraction = strings.some(r"\.0\d")
    return padded_fraction and (some(r"\d+") or not strings.some(r"\.\d(?:[^\deE]|$)"))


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
