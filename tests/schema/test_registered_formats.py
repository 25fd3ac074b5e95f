"""The formats of OpenAPI's registry, and the content keywords."""

import base64
import json
import struct
from itertools import islice

import pytest

from conformance.case import Case, Invariant, Mistake
from conformance.contracts.contract import Contract
from conformance.generate.cases import Generator
from conformance.schema.formats import check_format, format_language, registered
from conformance.schema.load import schema_from
from conformance.schema.verdict import Expect


def generator(schema):
    return Generator(Contract("c", "c.json", schema_from(schema)))


def accepted(schema):
    made = generator(schema)
    cases = [*made.sweep(), *made.random(1, 20, valid_only=True, hypothesis=False)]
    return [json.loads(case.text) for case in cases if case.expect is Expect.ACCEPT]


@pytest.mark.parametrize("name", registered())
def test_a_format_takes_its_samples_and_what_is_drawn_for_it(name):
    drawn = list(islice(format_language(name).members(0, 60), 20))
    assert drawn
    assert all(check_format(name, text) for text in (*registered()[name].samples, *drawn))
    assert not any(check_format(name, text) for text in registered()[name].broken)


@pytest.mark.parametrize("keywords", [{"format": "byte"}, {"contentEncoding": "base64"}])
def test_valid_cases_are_strict_base64_and_their_siblings_can_be_accepted(keywords):
    members = {"data": {"type": "string", **keywords}, "n": {"enum": [1, 2]}}
    documents = accepted({"type": "object", "properties": members, "required": ["data"]})
    assert {each.get("n") for each in documents} == {None, 1, 2}
    texts = {each["data"] for each in documents}
    assert len(texts) > 5
    assert all(base64.b64encode(base64.b64decode(text)).decode() == text for text in texts)


def test_valid_cases_hold_json_where_the_media_type_says_so():
    schema = {"type": "string", "contentEncoding": "base64", "contentMediaType": "application/json"}
    assert {type(json.loads(base64.b64decode(text))) for text in accepted(schema)} == {dict, list}


def test_valid_floats_come_back_from_binary32():
    numbers = accepted({"type": "number", "format": "float"})
    assert 0.1 in numbers
    for number in numbers:
        (kept,) = struct.unpack("f", struct.pack("f", number))
        assert number in [float(f"{kept:.{digits}g}") for digits in range(1, 10)]


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("float", "1e-37", "5e-324"),
        ("float", "1e15", "3.5e38"),
        ("float", "16777216", "16777217"),
        ("double", "0.1", "0.10000000000000000001"),
        ("double-int", "-7", "0.5"),
        ("sf-decimal", "1.125", "1.1255"),
        ("sf-integer", "999999999999999", "1000000000000000"),
        ("int64", '"9223372036854775807"', '"9223372036854775808"'),
        ("url", '"https://example.com"', '"a"'),
    ],
)
def test_a_value_outside_its_format_may_be_refused(name, inside, outside):
    label = generator({"format": name}).contract.oracle.label
    assert (label(inside).expect, label(outside).expect) == (Expect.ACCEPT, Expect.EITHER)


def test_decimal128_holds_34_digits():
    label = generator({"format": "decimal128"}).contract.oracle.label
    assert ["format" in label("0." + "1" * digits).latitude for digits in (34, 35)] == [False, True]


@pytest.mark.parametrize("wrapped", [lambda s: s, lambda s: {"oneOf": [s, {"type": "null"}]}])
def test_shrinking_breaks_no_format_beside_the_fault(wrapped):
    members = {"at": {"format": "date-time", "type": "string"}, "n": {"maximum": 5}}
    made = generator(wrapped({"type": "object", "properties": members, "required": ["at"]}))
    text = '{"at":"2024-01-15T10:20:30.5Z","n":6,"more":1}'
    case = Case("c", text, Expect.REJECT, Invariant.VALIDATION, Mistake("", "", ""), "/n")
    shrunk = json.loads(made.shrink(case, lambda case: True).text)
    assert shrunk.keys() == {"at", "n"}
    assert check_format("date-time", shrunk["at"])
