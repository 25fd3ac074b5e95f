"""`--tolerate coercion,trimming`."""

from decimal import Decimal

import pytest
from pydantic import BaseModel, Field

from conformance import api
from conformance.contracts.contract import Contract
from conformance.document.values import ABSENT, same
from conformance.invariants.tolerance import Tolerator
from conformance.schema.load import schema_from

SCHEMA = {
    "type": "object",
    "properties": {
        "count": {"type": "integer", "maximum": 9},
        "open": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
        "name": {"type": "string", "minLength": 1, "maxLength": 3},
        "sku": {"$ref": "#/$defs/sku"},
        "price": {"$ref": "#/$defs/price"},
    },
    "$defs": {
        "sku": {"type": "string", "pattern": "^[A-Za-z0-9_-]{1,64}$"},
        "price": {"type": "string", "pattern": r"^-?\d+(\.\d+)?$"},
    },
}


@pytest.fixture
def under():
    return lambda *names: Tolerator(Contract("item", "item.json", schema_from(SCHEMA)), names)


@pytest.mark.parametrize(
    ("name", "member", "sent", "read"),
    [
        ("coercion", "count", "1", 1),
        ("coercion", "count", True, 1),
        ("coercion", "open", "yes", True),
        ("coercion", "open", 0, False),
        ("coercion", "name", 12, "12"),
        ("trimming", "name", " abc\n", "abc"),
    ],
)
def test_a_value_is_read_and_written_as_what_it_converts_to(under, name, member, sent, read):
    other = {"coercion": "trimming", "trimming": "coercion"}[name]
    assert same(under(name).reading({member: sent}), {member: read})
    assert same(under(name).reconciled({member: sent}, {member: read}), {member: sent})
    assert under(other).reading({member: sent}) is ABSENT


@pytest.mark.parametrize(
    "document",
    [
        *({"count": each} for each in ("10", "1.5", "one", "", None, [1])),
        *({"open": 2}, {"name": 1234}, {"name": "a  b"}, {"name": "    "}),
        *({"sku": 12}, {"sku": "ab\n"}, {"price": Decimal("1.5")}, {"price": " 1.5"}),
    ],
)
def test_nothing_else_is_excused(under, document):
    assert under("coercion", "trimming").reading(document) is ABSENT


def test_a_valid_value_keeps_its_type(under):
    assert under("coercion").reconciled({"count": 1}, {"count": "1"}) == {"count": "1"}


def test_only_what_trimming_makes_invalid_may_be_refused(under):
    assert under("trimming").may_refuse({"name": " "})
    assert not under("trimming").may_refuse({"name": " a"})
    assert not under("coercion").may_refuse({"name": " "})


class Converts(BaseModel):
    count: int


class Trims(BaseModel, str_strip_whitespace=True):
    name: str = Field(min_length=1, max_length=3)


@pytest.mark.parametrize(("model", "name"), [(Converts, "coercion"), (Trims, "trimming")])
def test_a_hint_names_the_tolerance_that_covers_its_finding(model, name):
    def causes(*names):
        schema, target = model.model_json_schema(), model.model_validate_json
        return api.run(schema, target=target, examples=0, tolerate=names).causes

    def advice(found):
        return {each.code: f"--tolerate {name}." in each.findings[0].hint for each in found}

    before, after = advice(causes()), advice(causes(name))
    assert {code for code, is_named in before.items() if is_named} == before.keys() - after.keys()
    assert any(before.values())
