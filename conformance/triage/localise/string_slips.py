"""The usual ways to get a string check wrong, each with the near misses that it would let in."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from conformance.invariants.diagnoses import Diagnosis

_REACH = 24  # characters at each end of a string that are searched for a valid part
_BLANKS = re.compile(r"\A[\s\x00-\x20\ufeff]+|[\s\x00-\x20\ufeff]+\Z")
_FINAL_BREAK = re.compile(r"(\r\n|[\n\r\x85\u2028\u2029])\Z")
_NUMBER = re.compile(r"[-+]?([\d_]*\.?[\d_]*(e[-+]?\d+)?|0[xob]\w+|s?nan|inf|infinity)", re.I)


class StringSlip(Struct, frozen=True):
    diagnosis: Diagnosis
    # The mistake lets a string in if one of these is valid.
    readings: Callable[[str], Iterable[str]]
    sharp: bool = True  # it lets in one kind of string, and so can be told from a second mistake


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


NEWLINE = StringSlip(
    Diagnosis(
        "final-newline",
        "a trailing newline is accepted",
        "In Python, PCRE, Java and .NET, `$` also matches before a final newline. "
        "Match the whole string.",
        code="trailing-newline-accepted",
    ),
    lambda text: [_FINAL_BREAK.sub("", text)],
)

_WIDE_DOT = StringSlip(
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

ANY_DIGIT = StringSlip(
    Diagnosis(
        "any-digit",
        "digits of other scripts are accepted",
        "In Python, .NET and Rust, `\\d` takes every Unicode digit. Write `[0-9]`.",
        code="unicode-class-accepted",
    ),
    lambda text: _in_ascii(text, letters=False),
)

ANY_LETTER = StringSlip(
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

# From narrow to wide: the first that accounts for every failing probe is the explanation.
SLIPS = (
    _WIDE_DOT,
    NEWLINE,
    ANY_DIGIT,
    StringSlip(
        Diagnosis(
            "any-case",
            "letters in the wrong case are accepted",
            "Compare and match the string as it is: do not fold its case, or ignore case.",
            code="letter-case-accepted",
        ),
        lambda text: [text.lower(), text.upper(), text.casefold()],
    ),
    StringSlip(
        Diagnosis(
            "trims",
            "whitespace around a value is accepted",
            "The value seems to be trimmed before it is checked. Check it as it came.",
            code="padding-accepted",
        ),
        lambda text: [_BLANKS.sub("", text)],
    ),
    StringSlip(
        Diagnosis(
            "normalises",
            "characters that normalise to valid ones are accepted",
            "The value seems to be Unicode-normalised before it is checked. Check it as it came.",
            code="normalised-form-accepted",
        ),
        lambda text: [unicodedata.normalize("NFKC", text)],
    ),
    ANY_LETTER,
    StringSlip(_ANY_LINE, lambda text: text.split("\n")),
    StringSlip(_ANY_LINE, str.splitlines),
    StringSlip(
        Diagnosis(
            "parses-number",
            "whatever reads as a number is accepted",
            "A number parser takes signs, exponents and more digits. Match the pattern first.",
            code="number-syntax-accepted",
        ),
        lambda text: ["0", "0.00"] if text.strip() and _NUMBER.fullmatch(text.strip()) else [],
        sharp=False,
    ),
    StringSlip(
        Diagnosis(
            "open-end",
            "any text is accepted after a valid start",
            "The pattern is not anchored at its end. Match the whole string.",
            code="unanchored-match-accepted",
        ),
        _prefixes,
        sharp=False,
    ),
    StringSlip(
        Diagnosis(
            "open-start",
            "any text is accepted before a valid end",
            "The pattern is not anchored at its start. Match the whole string.",
            code="unanchored-match-accepted",
        ),
        _suffixes,
        sharp=False,
    ),
    StringSlip(
        Diagnosis(
            "unanchored",
            "any text is accepted around a valid part",
            "The pattern is searched for, with no anchors. Match the whole string.",
            code="unanchored-match-accepted",
        ),
        _parts,
        sharp=False,
    ),
)
