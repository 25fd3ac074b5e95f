"""Each short cut of a fast parser, as a published bug took it, is found."""

import re
import struct
from datetime import datetime
from decimal import Decimal

import pytest

from conformance.document.pointer import walk
from tests.invariants.kit import TEXT, Outcome, Sdk, closed, need, only_member

NUMBERS = {"type": "array", "items": {"type": "number", "minimum": -1e10, "maximum": 1e10}}
MAP = {"type": "object", "additionalProperties": {"const": 7}}


def quoting_digits(text):
    return re.sub(r"[0-9]{17,}(?=[,}\]])", r"\g<0>n", text)


def cached_by_a_weak_hash(members):
    def key(name):
        return (name[:17], name[18:]) if len(name) == 19 and name[:3] == "abc" else name

    return dict({key(name): (name, value) for name, value in members.items()}.values())


def narrowing_what_fits(numbers):
    def narrowed(number):
        fits = len(str(number)) > 15 and struct.unpack("f", struct.pack("f", number))[0] == float(
            number
        )
        return Decimal(f"{number:.9g}") if fits else number

    return list(map(narrowed, numbers))


def is_instant(text):
    return isinstance(text, str) and datetime.fromisoformat(text)


def offset_of_four_bits(text):
    return re.sub(r"(?<=[+-])[12][0-9](?=:..$)", lambda hours: f"{int(hours[0]) % 16:02}", text)


@pytest.mark.parametrize(
    ("schema", "check", "fault", "kind"),
    [
        (TEXT, lambda text: isinstance(text, str), quoting_digits, "digits-*"),
        (MAP, lambda members: True, cached_by_a_weak_hash, "similar-*"),
        (NUMBERS, lambda numbers: True, narrowing_what_fits, "many-binary32"),
        (TEXT | {"format": "date-time"}, is_instant, offset_of_four_bits, "offset*"),
    ],
)
def test_a_short_cut_is_found(schema, check, fault, kind):
    only = f"*:/a:{kind}"
    assert Outcome(closed(a=schema), only_member(check), only=only)["validation"] == "pass"
    assert Outcome(closed(a=schema), only_member(check, fault), only=only)["validation"] == "fail"


def test_an_offset_past_any_zone_may_be_refused():
    def read(value):
        offsets = re.findall(r"[+-](\d\d:\d\d)$", str(value["a"]))
        need(all(offset <= "14:00" for offset in offsets))
        return value

    schema = closed(a=TEXT | {"format": "date-time"})
    assert not Outcome(schema, Sdk(read), only="*:offset*").codes


@pytest.mark.parametrize("is_faulty", [False, True])
def test_a_writer_that_loses_the_sign_of_a_small_fraction_is_found(is_faulty):
    def write(value):
        (number,) = (each for _, each in walk(value) if isinstance(each, Decimal | int))
        number = float(number)
        return f'{{"a":{abs(number) if is_faulty and number > -1 else number}}}'

    target = only_member(lambda number: True, canonical=write)
    done = Outcome(closed(a={"type": "number"}), target, only="*:negative-[fhmt]*")
    assert done["canonical"] == ("fail" if is_faulty else "pass")
