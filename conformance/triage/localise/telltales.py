"""Diagnoses that the failing value gives away, where its probe says only what it was aimed at."""

import re
from decimal import Decimal

from msgspec.structs import replace

from conformance.document.canonical import fits_binary64
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, steps_to
from conformance.document.values import Json, Number
from conformance.errors import InputError
from conformance.generate import mistakes
from conformance.generate.strings.mistakes import LENGTH_UNIT, LINE_BREAK, UNICODE_CLASS
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.diagnoses import Diagnosis, is_number
from conformance.schema.oracle import Oracle
from conformance.triage.group import Group
from conformance.triage.localise.string_slips import NEWLINE

_LINE_BREAK = re.compile("[\n\r\u2028\u2029]")
_FLOAT_DIVISION = Diagnosis(
    "float-division",
    "an exact multiple is refused",
    mistakes.MULTIPLE.hint,
    code="exact-multiple-refused",
)
_ROUNDED_FIRST = Diagnosis(
    "rounded-first",
    "a large whole number written with a point or an exponent is refused",
    "A parser that reads such a number as a double rounds it. Read it exactly.",
    code="whole-number-spelling-refused",
)
# Too long a count refuses a valid string at one end, and accepts an invalid one at the other.
_MISCOUNTED = Diagnosis(
    LENGTH_UNIT.name,
    "a length is not counted in code points",
    LENGTH_UNIT.hint,
    code="length-miscounted",
)
_NAME_NEWLINE = replace(
    NEWLINE.diagnosis, message="a trailing newline in a member name is accepted"
)
# A name that is matched wrongly gets a valid document refused, or an invalid one accepted.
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


def sharpened(group: Group, oracle: Oracle) -> Group:
    return replace(group, diagnosis=_diagnosis(group, oracle) or group.diagnosis)


def _diagnosis(group: Group, oracle: Oracle) -> Diagnosis | None:
    shown = group.failures[0]
    try:
        document = parse(shown.case.text)
    except InputError:
        return None
    steps = steps_to(document, shown.pointer)
    if steps is None:
        return None
    if group.diagnosis.code == _MISCOUNTED.code:
        return _MISCOUNTED
    return _of_name(group) or _of_refused_number(shown, document, steps, oracle)


def _of_name(group: Group) -> Diagnosis | None:
    """Only if it accounts for every probe of the sweep that failed."""
    probes = [each for each in group.failures if each.case.mistake != mistakes.RANDOM]
    probes = [each for each in probes if not each.origin.is_random]
    kinds = {each.case.mistake for each in probes}
    names = [each.pointer.rpartition("/")[2] for each in probes]
    accepted = group.failures[0].symptom is Symptom.ACCEPTED
    if not kinds or not kinds <= {mistakes.NAME, mistakes.EXTRA}:
        return None
    if accepted and all(name.endswith("\n") for name in names):
        return _NAME_NEWLINE
    alike = set(map(of_matched_name, names)) if mistakes.NAME in kinds else set()
    return alike.pop() if len(alike) == 1 else None


def of_matched_name(name: str) -> Diagnosis | None:
    """Of a name on which a pattern gives the wrong verdict."""
    if _LINE_BREAK.search(name):
        return _LINE_BREAK_IN_NAME
    return None if name.isascii() else _UNICODE_IN_NAME


def _of_refused_number(
    shown: Failure, document: Json, steps: Steps, oracle: Oracle
) -> Diagnosis | None:
    if shown.symptom is not Symptom.REFUSED:
        return None
    if shown.case.mistake == mistakes.WHOLE_SPELLING:
        value = at(document, steps)
        return _ROUNDED_FIRST if is_number(value) and not fits_binary64(value) else None
    anywhere = not steps and shown.case.mistake == mistakes.PLAIN
    for place, node in oracle.applied(document):
        suspect = (anywhere or place == steps) and is_number(value := at(document, place))
        if suspect and node.multiple_of and _divides_badly(value, node.multiple_of):
            return _FLOAT_DIVISION
    return None


def _divides_badly(value: Number, divisor: Number) -> bool:
    dividend, by = float(Decimal(value)), float(Decimal(divisor))
    return bool(by) and not by.is_integer() and dividend % by != 0
