"""Ways to misread a value before checking it, each with the near misses that it would let in."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.parse import parse
from conformance.document.values import Json, is_whole, type_of
from conformance.errors import InputError
from conformance.generate import mistakes
from conformance.generate.strings.mistakes import LENGTH_UNIT, LINE_BREAK, UNICODE_CLASS
from conformance.invariants.decimals import BARE_NUMBER
from conformance.invariants.diagnoses import ABSENT, Diagnosis
from conformance.invariants.probed import accepted
from conformance.triage.answers import Answer
from conformance.triage.faults import OF_THE_VALUE, UNIONS, types_of
from conformance.triage.outline import edited

_REACH = 24  # characters at each end of a string that are searched for a valid part
_BLANKS = re.compile(r"\A[\s\x00-\x20\ufeff]+|[\s\x00-\x20\ufeff]+\Z")
_FINAL_BREAK = re.compile(r"(\r\n|[\n\r\x85\u2028\u2029])\Z")
_NUMBER = re.compile(r"[-+]?([\d_]*\.?[\d_]*(e[-+]?\d+)?|0[xob]\w+|s?nan|inf|infinity)", re.I)
_SCALARS = frozenset(("boolean", "number", "string"))

COERCED = accepted(mistakes.COERCION)
NULL = accepted(mistakes.NULL)
FRACTION = replace(
    accepted(mistakes.FRACTION), message="a number with a fraction is accepted for an integer"
)
ANY_TYPE = accepted(mistakes.OTHER_TYPE, "type")
NULL_FOR_ABSENT = Diagnosis(
    NULL.name,
    "null is accepted for an optional member",
    "An optional member may be absent, which is not the same as null. Refuse null there.",
    code="null-as-absent-accepted",
)
EMPTY = Diagnosis(
    "empty-value",
    "an empty value is accepted where the schema allows none",
    'A test such as `if value:` takes "", [] and {} for absent, and skips their checks.',
    code="empty-value-accepted",
)
# These get a valid document refused as readily as an invalid one accepted.
MISCOUNTED = replace(accepted(LENGTH_UNIT), message="a length is not counted in code points")
_LINE_BREAK_IN_NAME = Diagnosis(
    LINE_BREAK.name,
    "a line break in a member name is matched wrongly",
    LINE_BREAK.hint,
    code="member-name-mismatched",
)
_UNICODE_IN_NAME = Diagnosis(
    UNICODE_CLASS.name,
    "a non-ASCII character in a member name is matched wrongly",
    UNICODE_CLASS.hint,
    code="member-name-mismatched",
)


def of_matched_name(name: str) -> Diagnosis | None:
    """Of a name on which a pattern gives the wrong verdict."""
    if not {*name}.isdisjoint("\n\r\u2028\u2029"):
        return _LINE_BREAK_IN_NAME
    return None if name.isascii() else _UNICODE_IN_NAME


def of_type(answer: Answer) -> Diagnosis | None:
    """The narrowest reading that lets in a value of the wrong type. None of another fault."""
    fault = answer.faults[0]
    if fault.keyword not in (*OF_THE_VALUE, *UNIONS):
        return None
    value, kind, allowed = fault.value, type_of(fault.value), types_of(fault.node)
    if kind in allowed:
        is_about_type = fault.keyword == "type" or answer.case.mistake == mistakes.FRACTION
        return FRACTION if kind == "number" and is_about_type and not is_whole(value) else None
    if kind == "null":
        last = (link for link in fault.path if link.depth == len(fault.steps) - 1)
        is_optional = any(link.keyword == "properties" for link in last) and (
            answer.contract.oracle.is_valid(edited(answer.document, (fault.steps, ABSENT)))
        )
        return NULL_FOR_ABSENT if is_optional else NULL
    if kind == "number" and answer.case.invariant is Invariant.DECIMALS:
        return BARE_NUMBER
    return ANY_TYPE if allowed.isdisjoint(_conversions(value)) else COERCED


def _conversions(value: Json) -> Iterator[str]:
    """The types that lenient libraries turn a value into."""
    kind = type_of(value)
    if kind in _SCALARS:
        yield from ("string", "array")
    if kind == "boolean":
        yield "number"
    elif kind == "number" and value in (0, 1):
        yield "boolean"
    elif kind == "string":
        with suppress(InputError):
            yield type_of(parse(value))
    elif kind == "array" and len(value) == 1 and type_of(value[0]) in _SCALARS:
        yield type_of(value[0])


class Reading(Struct, frozen=True):
    diagnosis: Diagnosis
    # The mistake lets a string in if one of these is valid.
    forms: Callable[[str], Iterable[str]]
    is_sharp: bool = True  # it lets in one kind of string


def _in_ascii(text: str, *, letters: bool) -> Iterator[str]:
    for digit, letter in ("0a", "1A"):
        yield "".join(_stand_in(character, digit, letter if letters else "") for character in text)


def _stand_in(character: str, digit: str, letter: str) -> str:
    if character.isascii():
        return character
    category = unicodedata.category(character)
    if category[0] == "N":
        return digit
    return letter if letter and (category[0] in "LM" or category == "Pc") else character


def _prefixes(text: str) -> Iterator[str]:
    ends = (*range(1, 4), *range(len(text) - 1, len(text) - 3 * _REACH, -1), *range(4, _REACH * 3))
    return (text[:end] for end in ends if 0 < end < len(text))


def _suffixes(text: str) -> Iterator[str]:
    return (part[::-1] for part in _prefixes(text[::-1]))


def _parts(text: str) -> Iterator[str]:
    yield from _suffixes(text)
    for start in range(min(len(text), _REACH)):
        yield from _prefixes(text[start:])


NEWLINE = Reading(
    Diagnosis(
        "final-newline",
        "a trailing newline is accepted",
        "In Python, PCRE, Java and .NET, `$` also matches before a final newline. "
        "Match the whole string.",
        code="trailing-newline-accepted",
    ),
    lambda text: [_FINAL_BREAK.sub("", text)],
)

_WIDE_DOT = Reading(
    Diagnosis(
        "wide-dot",
        "a line break is accepted where the pattern has `.`",
        "In ECMA-262, `.` matches all but `\\n`, `\\r`, U+2028 and U+2029. Most other dialects "
        "exclude only the first.",
        code="line-break-accepted",
    ),
    # Of the usual classes, only `.` takes a no-break space and no line break.
    lambda text: [re.sub("[\r\u2028\u2029]", "\xa0", text)],
)

ANY_DIGIT = Reading(
    Diagnosis(
        "any-digit",
        "digits of other scripts are accepted",
        "In Python, .NET and Rust, `\\d` takes every Unicode digit. Write `[0-9]`.",
        code="unicode-class-accepted",
    ),
    lambda text: _in_ascii(text, letters=False),
)

ANY_LETTER = Reading(
    Diagnosis(
        "any-letter",
        "letters and digits of other scripts are accepted",
        "`\\w`, `\\d` and `isalnum` reach beyond ASCII in many languages. Spell the class out.",
        (ANY_DIGIT.diagnosis.name,),
        code="unicode-class-accepted",
    ),
    lambda text: _in_ascii(text, letters=True),
)

_ANY_LINE = Diagnosis(
    "any-line",
    "a string is accepted if one of its lines is valid",
    "In Ruby, and under a multiline flag, `^` and `$` match at each line. Match the whole string.",
    code="multiline-accepted",
)

# From narrow to wide.
OF_STRINGS = (
    _WIDE_DOT,
    NEWLINE,
    ANY_DIGIT,
    Reading(
        Diagnosis(
            "any-case",
            "letters in the wrong case are accepted",
            "Compare and match the string as it is: do not fold its case, or ignore case.",
            code="letter-case-accepted",
        ),
        lambda text: [text.lower(), text.upper(), text.casefold()],
    ),
    Reading(
        Diagnosis(
            "trims",
            "whitespace around a value is accepted",
            "The value seems to be trimmed before it is checked. Check it as it came.",
            code="padding-accepted",
        ),
        lambda text: [_BLANKS.sub("", text)],
    ),
    Reading(
        Diagnosis(
            "normalises",
            "characters that normalise to valid ones are accepted",
            "The value seems to be Unicode-normalised before it is checked. Check it as it came.",
            code="normalised-form-accepted",
        ),
        lambda text: [unicodedata.normalize("NFKC", text)],
    ),
    ANY_LETTER,
    Reading(_ANY_LINE, lambda text: text.split("\n")),
    Reading(_ANY_LINE, str.splitlines),
    Reading(
        Diagnosis(
            "parses-number",
            "whatever reads as a number is accepted",
            "A number parser takes signs, exponents and more digits. Match the pattern first.",
            code="number-syntax-accepted",
        ),
        lambda text: ["0", "0.00"] if text.strip() and _NUMBER.fullmatch(text.strip()) else [],
        is_sharp=False,
    ),
    Reading(
        Diagnosis(
            "open-end",
            "any text is accepted after a valid start",
            "The pattern is not anchored at its end. Match the whole string.",
            code="unanchored-match-accepted",
        ),
        _prefixes,
        is_sharp=False,
    ),
    Reading(
        Diagnosis(
            "open-start",
            "any text is accepted before a valid end",
            "The pattern is not anchored at its start. Match the whole string.",
            code="unanchored-match-accepted",
        ),
        _suffixes,
        is_sharp=False,
    ),
    Reading(
        Diagnosis(
            "unanchored",
            "any text is accepted around a valid part",
            "The pattern is searched for, with no anchors. Match the whole string.",
            code="unanchored-match-accepted",
        ),
        _parts,
        is_sharp=False,
    ),
)
