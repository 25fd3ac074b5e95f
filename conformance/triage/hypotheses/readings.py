"""Ways to misread a value before checking it, each with the near misses that it would let in."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from conformance.case import Role
from conformance.document.parse import parse
from conformance.document.values import ABSENT, Json, is_whole, type_of
from conformance.errors import InputError
from conformance.generate import mistakes
from conformance.generate.outline import edited
from conformance.generate.strings.mistakes import LENGTH_UNIT, LINE_BREAK, UNICODE_CLASS
from conformance.invariants.decimals import BARE_NUMBER
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import accepted
from conformance.schema.node import types_of
from conformance.triage.answers import Answer
from conformance.triage.faults import OF_THE_VALUE, UNIONS
from conformance.triage.hypotheses.cover import cause

_REACH = 24  # characters at each end of a string that are searched for a valid part
_BLANKS = re.compile(r"\A[\s\x00-\x20\ufeff]+|[\s\x00-\x20\ufeff]+\Z")
_FINAL_BREAK = re.compile(r"(\r\n|[\n\r\x85\u2028\u2029])\Z")
_NUMBER = re.compile(r"\s*[-+]?(\.?\d[\d_.]*(e[-+]?\d+)?|0[xob]\w+|s?nan|inf|infinity)\s*", re.I)
_SCALARS = ("boolean", "number", "string")

COERCED, NULL = accepted(mistakes.COERCION), accepted(mistakes.NULL)
ANY_TYPE = accepted(mistakes.OTHER_TYPE, "type")
FRACTION = cause("fraction-accepted", mistakes.FRACTION.hint, name=mistakes.FRACTION.name)
NULL_FOR_ABSENT = cause(
    "null-as-absent-accepted",
    "An optional member may be absent, which is not the same as null. Refuse null there.",
)
EMPTY = cause(
    "empty-value-accepted",
    'A test such as `if value:` takes "", [] and {} for absent, and skips their checks.',
    "an empty value is accepted where the schema allows none",
)
MISCOUNTED = cause("length-miscounted", LENGTH_UNIT.hint, name=LENGTH_UNIT.name)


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
        last = (link.keyword for link in fault.path if link.depth == len(fault.steps) - 1)
        rest = edited(answer.document, (fault.steps, ABSENT))
        is_optional = "properties" in last and answer.contract.oracle.is_valid(rest)
        return NULL_FOR_ABSENT if is_optional else NULL
    roles = (answer.contract.defining_role_of(link.node) for link in fault.path)
    if kind == "number" and Role.DECIMAL in roles:
        return BARE_NUMBER
    return ANY_TYPE if allowed.isdisjoint(_conversions(value)) else COERCED


def _conversions(value: Json) -> Iterator[str]:
    """The types that lenient libraries turn a value into."""
    kind = type_of(value)
    if kind in _SCALARS:
        yield from ("string", "array")
    if kind in ("boolean", "number") and value in (0, 1):
        yield from ("boolean", "number")
    elif kind == "string":
        with suppress(InputError):
            yield type_of(parse(value))
    elif kind == "array" and len(value) == 1 and type_of(value[0]) in _SCALARS:
        yield type_of(value[0])


def of_matched_name(name: str) -> Diagnosis | None:
    """Of a name on which a pattern gives the wrong verdict, in either direction."""
    has_break = not {*name}.isdisjoint("\n\r\u2028\u2029")
    probe = LINE_BREAK if has_break else UNICODE_CLASS
    what = "a line break" if has_break else "a non-ASCII character"
    message = f"{what} in a member name is matched wrongly"
    is_odd = has_break or not name.isascii()
    return cause("member-name-mismatched", probe.hint, message, probe.name) if is_odd else None


class Reading(NamedTuple):
    forms: Callable[[str], Iterable[str]]  # it lets a string in if one of these is valid
    code: str
    hint: str
    message: str = ""
    is_sharp: bool = True  # it lets in one kind of string


def _in_ascii(categories: str, text: str) -> Iterator[str]:
    def stand_in(character: str, digit: str, letter: str) -> str:
        category = unicodedata.category(character).replace("Pc", "L")[0]
        is_kept = character.isascii() or category not in categories
        return character if is_kept else digit if category == "N" else letter

    return ("".join(stand_in(each, *pair) for each in text) for pair in ("0a", "1A"))


def _prefixes(text: str) -> Iterator[str]:
    ends = (*range(1, 4), *range(len(text) - 1, len(text) - 3 * _REACH, -1), *range(4, _REACH * 3))
    return (text[:end] for end in ends if 0 < end < len(text))


def _suffixes(text: str) -> Iterator[str]:
    return (part[::-1] for part in _prefixes(text[::-1]))


def _parts(text: str) -> Iterator[str]:
    yield from _suffixes(text)
    for start in range(min(len(text), _REACH)):
        yield from _prefixes(text[start:])


def _unanchored(forms: Callable[[str], Iterable[str]], ends: str, where: str) -> Reading:
    hint = f"The pattern is not anchored at {ends}. Match the whole string."
    return Reading(forms, "unanchored-match-accepted", hint, f"any text is accepted {where}", False)


NEWLINE = Reading(
    lambda text: [_FINAL_BREAK.sub("", text)],
    "trailing-newline-accepted",
    "In Python, PCRE, Java and .NET, `$` also matches before a final newline. "
    "Match the whole string.",
)
_BY_LINE = "In Ruby, and under a multiline flag, `^` and `$` match at each line. Match it all."
# From narrow to wide.
OF_STRINGS = (
    Reading(  # Of the usual classes, only `.` takes a no-break space and no line break.
        lambda text: [re.sub("[\r\u2028\u2029]", "\xa0", text)],
        "line-break-accepted",
        "In ECMA-262, `.` matches all but `\\n`, `\\r`, U+2028 and U+2029. Most other dialects "
        "exclude only the first.",
        "a line break is accepted where the pattern has `.`",
    ),
    NEWLINE,
    Reading(
        partial(_in_ascii, "N"),
        "unicode-class-accepted",
        "In Python, .NET and Rust, `\\d` takes every Unicode digit. Write `[0-9]`.",
        "digits of other scripts are accepted",
    ),
    Reading(
        lambda text: [text.lower(), text.upper(), text.casefold()],
        "letter-case-accepted",
        "Compare and match the string as it is: do not fold its case, or ignore case.",
    ),
    Reading(
        lambda text: [_BLANKS.sub("", text)],
        "padding-accepted",
        "The value seems to be trimmed before it is checked. Check it as it came.",
    ),
    Reading(
        lambda text: [unicodedata.normalize("NFKC", text)],
        "normalised-form-accepted",
        "The value seems to be Unicode-normalised before it is checked. Check it as it came.",
    ),
    Reading(
        partial(_in_ascii, "NLM"),
        "unicode-class-accepted",
        "`\\w`, `\\d` and `isalnum` reach beyond ASCII in many languages. Spell the class out.",
        "letters and digits of other scripts are accepted",
    ),
    Reading(lambda text: text.split("\n"), "multiline-accepted", _BY_LINE),
    Reading(str.splitlines, "multiline-accepted", _BY_LINE),
    Reading(
        lambda text: ["0", "0.00"] if _NUMBER.fullmatch(text) else [],
        "number-syntax-accepted",
        "A number parser takes signs, exponents and more digits. Match the pattern first.",
        is_sharp=False,
    ),
    _unanchored(_prefixes, "its end", "after a valid start"),
    _unanchored(_suffixes, "its start", "before a valid end"),
    _unanchored(_parts, "either end", "around a valid part"),
)
