"""Mistakes that natural code makes: each is found, once, and under its own name."""

import json
import unicodedata

import pytest
from jsonschema import Draft202012Validator

from conformance.contracts.contract import Contract
from conformance.document.write import write
from conformance.schema.load import schema_from
from tests.engine.harness import examine, messages, shop_with, statuses
from tests.engine.shop import Shop, require

WORD = {"type": "string", "minLength": 2, "maxLength": 8}
WORDS = {"type": "array", "items": WORD}
UNIQUE = WORDS | {"uniqueItems": True}
FLAGS = {"type": "object", "additionalProperties": {"type": "boolean"}}
CHAIN = {"type": "object", "properties": {"next": {"$ref": "#"}}}


def first_levels(value, count):
    if isinstance(value, dict) and "next" in value:
        return {"next": first_levels(value["next"], count - 1)} if count else {}
    return value


def closed(**members):
    return {
        "type": "object",
        "properties": members,
        "required": list(members),
        "additionalProperties": False,
    }


def holds(schema, value):
    return Draft202012Validator(schema).is_valid(value)


def contract_of(schema):
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
    return Contract("own", "own.json", schema_from(schema))


def found(schema, takes):
    """The findings on a target that accepts the values for which `takes` is true."""

    def read(_, value):
        require(takes(value))

    return messages(examine(shop_with(can=(), read=read), contract=contract_of(schema)))


@pytest.mark.parametrize(
    ("schema", "takes", "message"),
    [
        (WORDS, lambda v: holds(WORDS | {"maxItems": 256}, v), "a long array is refused"),
        (
            WORDS,
            lambda v: holds(WORDS, v[:1] + v[-1:] if isinstance(v, list) else v),
            "an invalid item after valid ones is accepted",
        ),
        (FLAGS, lambda v: holds(FLAGS, v) and len(v) <= 256, "a map of many entries is refused"),
        (
            FLAGS,
            lambda v: isinstance(v, dict) and holds(FLAGS, dict(list(v.items())[:1])),
            "an invalid entry among valid ones is accepted",
        ),
        (
            CHAIN,
            lambda v: holds(CHAIN, first_levels(v, 8)),
            "a value deep inside a recursive definition is accepted",
        ),
        (
            {"type": "string"},
            lambda v: type(v) is str and len(v) <= 4096,
            "a long string is refused",
        ),
        (
            UNIQUE,
            lambda v: holds(UNIQUE, v) and len({each.lower() for each in v}) == len(v),
            "an array with items that are or look alike is refused",
        ),
        (
            WORD,
            lambda v: isinstance(v, str) and 2 <= len(v.encode(errors="replace")) <= 8,
            "a length is not counted in code points",
        ),
    ],
)
def test_one_mistake_is_one_finding(schema, takes, message):
    assert found(schema, takes) == [("validation", message)]


def test_another_separator_in_a_key_is_charged_to_identifiers():
    key = {"type": "string", "pattern": "^inv_[0-9]{4}$"}
    lax = key | {"pattern": r"^inv[_-][0-9]{4}\Z"}
    assert [name for name, _ in found(key, lambda v: holds(lax, v))] == ["identifiers"]


def test_folded_names_and_one_struct_for_a_union_are_two_findings():
    card = closed(kind={"const": "card"}, digits={"type": "string"})
    bank = closed(kind={"const": "bank"}, iban={"type": "string"})
    every = card["properties"] | bank["properties"]
    lax = {"oneOf": [b | {"properties": every | b["properties"]} for b in (card, bank)]}

    def takes(value):
        return isinstance(value, dict) and holds(lax, {k.lower(): v for k, v in value.items()})

    assert sorted(message for _, message in found({"oneOf": [card, bank]}, takes)) == [
        "a member name in another letter case is accepted",
        "a member that belongs to another branch of the union is accepted",
    ]


def test_an_object_that_is_never_opened_is_one_finding():
    schema = closed(inner=closed(count={"type": "integer"}, flag={"type": "boolean"}))
    lax = closed(inner={"type": "object"})
    assert found(schema, lambda v: holds(lax, v)) == [
        ("validation", "nothing is checked inside /inner")
    ]


def test_refused_escapes_are_not_blamed_on_the_spelling_of_a_number():
    def parse(self, text):
        require("\\u0075" not in text)
        return Shop.parse(self, text)

    assert messages(examine(shop_with(parse=parse))) == [
        ("validation", "another spelling of the same JSON is refused")
    ]


def test_lost_leading_zeros_are_not_called_a_decimal():
    def emit(_, order):
        return json.dumps(order).replace('"007"', '"7"')

    assert messages(examine(shop_with(emit=emit), only=("*:leading-zeros",))) == [
        ("identifiers", "a string of digits loses its leading zeros")
    ]


@pytest.mark.parametrize(
    ("schema", "changed"),
    [
        ({"type": "array"}, lambda v: [each for each in v if each is not None]),
        ({"type": "object"}, lambda v: {k: each for k, each in v.items() if each != []}),
        (FLAGS, lambda v: {unicodedata.normalize("NFC", k): each for k, each in v.items()}),
        ({"type": "number", "minimum": 0}, lambda v: round(v, 14) if 1e-9 < v < 1 else v),
    ],
)
def test_a_quiet_change_to_free_data_is_found(schema, changed):
    def read(_, value):
        require(holds(schema, value))
        return value

    def verdict(change):
        def emit(_, value):
            return write(change(value))

        target = shop_with(can=("emit",), read=read, emit=emit, canonical=emit)
        only = ("*:free-*", "*:fragile-names", "*:fifteen-places")
        return statuses(examine(target, contract=contract_of(schema), only=only))["validation"]

    assert (verdict(lambda v: v), verdict(changed)) == ("pass", "fail")
