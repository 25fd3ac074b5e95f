"""The likely cause of a value that came back changed."""

import re
import unicodedata
from decimal import Decimal

from msgspec import Struct

from conformance.document.values import Json


class Cause(Struct, frozen=True):
    name: str
    message: str
    hint: str
    explains: tuple[str, ...] = ()  # the causes that it also looks like, on other documents


ABSENT = object()

CHANGED = Cause(
    "changed",
    "a value is changed",
    "Write back the value that was read. A parsed form, such as a date, loses its spelling.",
)
RETYPED = Cause(
    "retyped",
    "a value comes back as another JSON type",
    "Keep each value in a type that is written as the JSON type it came in.",
    ("changed",),
)
ADDED = Cause(
    "added",
    "a member is added",
    "Leave out what the document left out: write no default and no null for an absent member.",
)
LOST = Cause(
    "lost",
    "a member is lost",
    "Write every member that came in, under its own name, also when it is empty, false or null.",
    ("added",),
)
REORDERED = Cause(
    "reordered",
    "the items of an array are reordered",
    "The order of an array is part of its value. Sort the members of objects only.",
)
RESIZED = Cause(
    "resized",
    "an array loses or gains items",
    "Keep every item, repeated ones too: an array is not a set, nor a map by one of its members.",
    ("reordered",),
)
TRIMMED = Cause(
    "trimmed",
    "whitespace in a string is changed",
    "Keep a string as it is; do not trim it or fold its whitespace.",
    ("changed",),
)
FOLDED = Cause(
    "folded",
    "the case of letters is changed",
    "Case is part of the value. Fold a copy if you need one for comparing.",
    ("changed",),
)
NORMALISED = Cause(
    "normalised",
    "a string is Unicode-normalised",
    "Keep the code points that came in; apply no NFC or NFKC.",
    ("changed", "trimmed"),
)
CUT = Cause(
    "cut",
    "a string is cut short",
    "Make room for the longest string that the schema allows.",
    ("changed",),
)
RETIMED = Cause(
    "retimed",
    "a timestamp is written back in another form",
    "A date type drops or adds digits, and spells the zone its own way. Keep the string.",
    ("changed",),
)
RESPELT = Cause(
    "respelt",
    "a decimal does not come back verbatim",
    "Trailing zeros and the sign of zero are part of the value. Keep the string that came in, "
    "and parse a copy for arithmetic.",
    ("changed", "unpadded"),
)
UNPADDED = Cause(
    "unpadded",
    "a string of digits loses its leading zeros",
    "It is a code, not a number. Keep it as a string.",
    ("changed",),
)
ROUNDED = Cause(
    "rounded",
    "a number is rounded",
    "Keep every digit: the type or the format in use has less precision than the contract.",
    ("changed", "respelt", "unpadded"),
)
FLOATED = Cause(
    "floated",
    "a number passes through binary floating point",
    "A double holds about 16 digits. Keep the text, or use an exact decimal or big integer type.",
    ("changed", "respelt", "unpadded", "rounded"),
)
UNQUOTED = Cause(
    "unquoted",
    "a string of digits comes back as a JSON number",
    "Write it as the string that came in: the next reader would take a number for a float.",
    ("changed", "respelt", "unpadded", "rounded", "floated"),
)

_DIGITS_OF_A_DOUBLE = 17
_DATE = re.compile("[0-9]{1,4}-[0-9]{2}-[0-9]{2}[Tt ]")
_NUMERAL = re.compile(r"[-+]?[0-9]{1,400}(\.[0-9]{0,400})?([eE][-+]?[0-9]{1,4})?")


def likely_cause(sent: Json, got: Json) -> Cause:
    if sent is ABSENT or got is ABSENT:
        return ADDED if sent is ABSENT else LOST
    if is_number(sent) and is_number(got):
        return _of_numbers(Decimal(sent), Decimal(got))
    if isinstance(sent, str) and is_number(got):
        return UNQUOTED
    if type(sent) is not type(got):
        return RETYPED
    if isinstance(sent, list):
        return REORDERED if len(sent) == len(got) else RESIZED
    return _of_strings(sent, got) if isinstance(sent, str) else CHANGED


def is_number(value: Json) -> bool:
    return type(value) in (int, Decimal)


def _of_numbers(sent: Decimal, got: Decimal) -> Cause:
    if sent == got:
        return RESPELT
    return FLOATED if float(sent) == float(got) and not _outdoes_a_double(sent, got) else ROUNDED


def _outdoes_a_double(sent: Decimal, got: Decimal) -> bool:
    """Are more digits right than a double would have kept, as in a decimal type of 28?"""
    double = Decimal(float(sent))
    if not (double and double.is_finite()):
        return False
    digits = "".join(map(str, got.as_tuple().digits)).rstrip("0")
    return len(digits) > _DIGITS_OF_A_DOUBLE and abs(got - sent) < abs(got - double)


def _of_strings(sent: str, got: str) -> Cause:
    if sent.isdigit() and got == (sent.lstrip("0") or "0"):
        return UNPADDED
    if _NUMERAL.fullmatch(sent) and _NUMERAL.fullmatch(got):
        cause = _of_numbers(Decimal(sent), Decimal(got))
        if cause is not ROUNDED or "." in sent or not sent.startswith(got):
            return cause
    if _DATE.match(sent) and _DATE.match(got):
        return RETIMED
    if "".join(sent.split()) == "".join(got.split()):
        return TRIMMED
    if sent.casefold() == got.casefold():
        return FOLDED
    if unicodedata.normalize("NFKC", sent) == unicodedata.normalize("NFKC", got):
        return NORMALISED
    return CUT if sent.startswith(got) else CHANGED
