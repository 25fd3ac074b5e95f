"""Auditing a whole release: a file of definitions, or a description."""

import json

from conformance import api
from tests.diff.kit import INTEGER, STRING, having
from tests.diff.test_descriptions import asks, described, gives, ref, takes

SMALL = INTEGER | {"minimum": 0, "maximum": 9}


def test_each_definition_of_a_file_is_an_entry_point():
    file = {"$defs": {"Any": {}, "Sound": having(n=SMALL), "Count": having(n=INTEGER)}}
    found = {(each.check, each.pointer): each for each in api.audit(file).findings}
    assert list(found) == [
        ("accepts-everything", "#"),
        ("big-integer", "#/$defs/Count/properties/n"),
    ]
    assert found["big-integer", "#/$defs/Count/properties/n"].places == ("Count/n",)
    assert api.audit(file, entry=["Sound", "A*"]).exit_status == 0


def test_a_component_has_one_finding_for_all_requests_and_responses():
    operation = takes(ref("Order")) | gives(ref("Order")) | asks(INTEGER)
    price = {"type": "number", "format": "decimal"}
    order = having("id", "price", id=SMALL | {"readOnly": True}, price=price)
    result = api.audit(described(operation, Order=order, Unused=SMALL | {"minimum": 10}))
    found = {each.check: each for each in result.findings}
    assert (len(result.findings), set(found)) == (
        3,
        {"numeric-amount", "big-integer", "unsatisfiable"},
    )
    assert sorted(found["numeric-amount"].places) == [
        "POST /things request /price",
        "POST /things response 200 /price",
    ]
    assert "price" in json.loads(found["numeric-amount"].witness)
    assert found["big-integer"].places == ("POST /things query parameter q",)


def test_an_example_may_be_of_either_direction():
    def checks(example):
        thing = having("id", id=SMALL | {"readOnly": True}, name=STRING)
        thing |= {"additionalProperties": False, "example": example}
        result = api.audit(described(takes(ref("Thing")) | gives(ref("Thing")), Thing=thing))
        return [each.check for each in result.findings]

    assert checks({"id": 1}) == checks({"name": "x"}) == []
    assert checks({"name": 1}) == ["invalid-example"]


def test_an_invalid_schema_hides_no_other():
    operation = takes(having(a=ref("Odd"))) | gives(ref("Odd")) | asks(INTEGER)
    odd, other = api.audit(described(operation, Odd={"type": "text"})).findings
    assert (odd.check, odd.pointer) == ("invalid-schema", "#/components/schemas/Odd/type")
    assert (len(odd.places), other.check) == (2, "big-integer")
