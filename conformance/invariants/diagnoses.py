"""What a failure is put down to, and the diagnoses of a value that came back changed."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from conformance.document.amounts import amount_in
from conformance.document.values import ABSENT, Json, is_number


class Diagnosis(Struct, frozen=True):
    """What a failure is put down to. `name` is what a waiver's `symptom` holds, so it stays."""

    name: str
    message: str
    hint: str
    explains: tuple[str, ...] = ()  # the names of those that it looks like, on other documents
    code: str = ""  # from the catalogue in `codes`; by default, the name

    def __post_init__(self) -> None:
        force_setattr(self, "code", self.code or self.name)


CHANGED = Diagnosis(
    "changed",
    "a value is changed",
    "Write back the value that was read. A parsed form, such as a date, loses its spelling.",
    code="value-changed",
)
RETYPED = Diagnosis(
    "retyped",
    "a value comes back as another JSON type",
    "Keep each value in a type that is written as the JSON type it came in.",
    ("changed",),
    code="type-changed",
)
ADDED = Diagnosis(
    "added",
    "a member is added",
    "Leave out what the document left out: write no default and no null for an absent member.",
    code="member-invented",
)
DISCARDED = Diagnosis(
    "discarded",
    "an invalid value is not refused, but silently dropped or replaced",
    "A fallback, such as zod's `catch`, hides the error from the sender. Refuse the document.",
    code="invalid-value-discarded",
)
LOST = Diagnosis(
    "lost",
    "a member is lost",
    "Write every member that came in, under its own name, also when it is empty, false or null.",
    code="member-lost",
)
REORDERED = Diagnosis(
    "reordered",
    "the items of an array are reordered",
    "The order of an array is part of its value. Sort the members of objects only.",
    code="items-reordered",
)
RESIZED = Diagnosis(
    "resized",
    "an array loses or gains items",
    "Keep every item, repeated ones too: an array is not a set, nor a map by one of its members.",
    ("reordered",),
    code="items-lost",
)
TRIMMED = Diagnosis(
    "trimmed",
    "whitespace in a string is changed",
    "Keep a string as it is; do not trim it or fold its whitespace.",
    ("changed",),
    code="whitespace-changed",
)
FOLDED = Diagnosis(
    "folded",
    "the case of letters is changed",
    "Case is part of the value. Fold a copy if you need one for comparing.",
    ("changed",),
    code="letter-case-changed",
)
NORMALISED = Diagnosis(
    "normalised",
    "a string is Unicode-normalised",
    "Keep the code points that came in; apply no NFC or NFKC.",
    ("changed", "trimmed"),
    code="string-normalised",
)
CUT = Diagnosis(
    "cut",
    "a string is cut short",
    "Make room for the longest string that the schema allows.",
    ("changed",),
    code="string-truncated",
)
RETIMED = Diagnosis(
    "retimed",
    "a timestamp is written back in another form",
    "A date type drops or adds digits, and spells the zone its own way. Keep the string.",
    ("changed",),
    code="timestamp-rewritten",
)
RESPELT = Diagnosis(
    "respelt",
    "a decimal does not come back verbatim",
    "Trailing zeros and the sign of zero are part of the value. Keep the string that came in, "
    "and parse a copy for arithmetic.",
    ("changed", "unpadded"),
    code="decimal-respelt",
)
UNPADDED = Diagnosis(
    "unpadded",
    "a string of digits loses its leading zeros",
    "It is a code, not a number. Keep it as a string.",
    ("changed",),
    code="leading-zeros-lost",
)
ROUNDED = Diagnosis(
    "rounded",
    "a number is rounded",
    "Keep every digit: the type or the format in use has less precision than the contract.",
    ("changed", "respelt", "unpadded"),
    code="number-rounded",
)
FLOATED = Diagnosis(
    "floated",
    "a number passes through binary floating point",
    "A double holds about 16 digits. Keep the text, or use an exact decimal or big integer type.",
    ("changed", "respelt", "unpadded", "rounded"),
    code="number-through-float",
)
FLOATED_STRING = replace(FLOATED, code="decimal-through-float")
UNQUOTED = Diagnosis(
    "unquoted",
    "a string of digits comes back as a JSON number",
    "Write it as the string that came in: the next reader would take a number for a float.",
    ("changed", "respelt", "unpadded", "rounded", "floated"),
    code="decimal-as-number",
)

_DIGITS_OF_A_DOUBLE, _DIGITS_THAT_A_DOUBLE_KEEPS = 17, 15
_DATE = re.compile("[0-9]{1,4}-[0-9]{2}-[0-9]{2}[Tt ]")
_NUMERAL = re.compile(r"[-+]?[0-9]{1,400}(\.[0-9]{0,400})?([eE][-+]?[0-9]{1,4})?")


def likely_cause(sent: Json, got: Json) -> Diagnosis:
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


def _of_numbers(sent: Decimal, got: Decimal) -> Diagnosis:
    if sent == got:
        return RESPELT
    return FLOATED if float(sent) == float(got) and not _outdoes_a_double(sent, got) else ROUNDED


def _outdoes_a_double(sent: Decimal, got: Decimal) -> bool:
    """Are more digits right than a double would have kept, as in a decimal type of 28?"""
    double = Decimal(float(sent))
    if not (double and double.is_finite()):
        return False
    return len(_digits(got)) > _DIGITS_OF_A_DOUBLE and abs(got - sent) < abs(got - double)


def _of_decimals(sent: Decimal, got: Decimal) -> Diagnosis:
    """A float is blamed only where a double gives those digits, and fewer places would not."""
    diagnosis = _of_numbers(sent, got)
    if diagnosis is not FLOATED:
        return diagnosis
    double = float(sent)
    is_predicted = got == Decimal(repr(double)) or _is_near(Decimal(double), got)
    is_cut = 0 <= Fraction(sent.copy_abs()) - Fraction(got.copy_abs()) < _last_place(got)
    is_rounded = _is_near(sent, got) and len(_digits(got)) <= _DIGITS_THAT_A_DOUBLE_KEEPS
    return FLOATED_STRING if is_predicted and not (is_cut or is_rounded) else ROUNDED


def _is_near(exact: Decimal, got: Decimal) -> bool:
    return exact.is_finite() and 2 * abs(Fraction(exact) - Fraction(got)) <= _last_place(got)


def _last_place(number: Decimal) -> Fraction:
    return Fraction(10) ** min(int(number.as_tuple().exponent), 0)


def _digits(number: Decimal) -> str:
    return "".join(map(str, number.as_tuple().digits)).rstrip("0")


def _of_strings(sent: str, got: str) -> Diagnosis:
    if sent.isdigit() and got == (sent.lstrip("0") or "0"):
        return UNPADDED
    before, after = amount_in(sent), amount_in(got)
    if before and after and before.unit == after.unit:
        old, new = before.numeral, after.numeral
        if _NUMERAL.fullmatch(old) and _NUMERAL.fullmatch(new):
            diagnosis = _of_decimals(Decimal(old), Decimal(new))
            if diagnosis is not ROUNDED or "." in old or not old.startswith(new):
                return diagnosis
    if _DATE.match(sent) and _DATE.match(got):
        return RETIMED
    if "".join(sent.split()) == "".join(got.split()):
        return TRIMMED
    if sent.casefold() == got.casefold():
        return FOLDED
    if unicodedata.normalize("NFKC", sent) == unicodedata.normalize("NFKC", got):
        return NORMALISED
    return CUT if sent.startswith(got) else CHANGED
