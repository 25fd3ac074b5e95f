"""What a reference means where it stands, and what one place marks and another demands."""

import json

import pytest

from conformance.errors import InputError
from conformance.openapi.description import read_description
from conformance.openapi.directions import Direction
from tests.openapi.test_description import NUMBER, TEXT, described, ref, verdict


@pytest.fixture
def read(tmp_path):
    def read(main, **files):
        for name, each in {"api": {"openapi": "3.2.0", "paths": {}, **main}, **files}.items():
            (tmp_path / f"{name}.json").write_text(json.dumps(each))
        return read_description(str(tmp_path / "api.json"), {})

    return read


def schemas(**named):
    return {"components": {"schemas": named}}


@pytest.mark.parametrize("direction", Direction)
def test_a_branch_does_not_demand_a_one_way_member(direction):
    members = {"properties": {"id": NUMBER | {direction: True}, "a": TEXT, "b": TEXT}}
    api = described(
        version="3.1.0",
        Either=members | {"oneOf": [{"required": ["id", "a"]}, {"required": ["b"]}]},
        Bare=members | {"oneOf": [{"required": ["id"]}, {"required": ["b"]}]},
        Then=members | {"if": {"required": ["a"]}, "then": {"required": ["id"]}},
        Beside=members | {"dependentRequired": {"a": ["id"]}},
        Outside={"required": ["id"], "anyOf": [members, {"required": ["z"]}]},
    )
    names = ("Either", "Then", "Beside", "Outside")
    assert [verdict(api, each, {"a": ""}, direction) for each in names] == [*["valid"] * 3, "open"]
    assert verdict(api, "Either", {}, direction) == "invalid"
    assert [verdict(api, "Bare", each, direction) for each in ({"b": ""}, {})] == ["valid", "open"]


def test_a_generic_schema_is_filled_in_by_each_of_its_users():
    def filled(item, **more):
        return {"$defs": {"item": {"$dynamicAnchor": "item", **item}}, **more}

    api = described(
        version="3.1.0",
        Any=filled({}, type="array", items={"$dynamicRef": "#item"}) | {"$id": "any"},
        Numbers=filled(NUMBER) | {"$id": "numbers", "$ref": "any"},
        Texts=filled(TEXT) | ref("Any"),
    )
    found = [verdict(api, name, [each]) for name in ("Any", "Numbers", "Texts") for each in (1, "")]
    assert found == ["valid", "valid", "valid", "invalid", "invalid", "valid"]


def test_a_description_is_known_by_its_self(read):
    shared = {"openapi": "3.2.0", "$self": "https://example.com/shared", **schemas(Text=TEXT)}
    named = schemas(
        Number=NUMBER,
        Own={"$ref": "https://example.com/v1/api#/components/schemas/Number"},
        Other={"$ref": "../shared#/components/schemas/Text"},
        Near={"$ref": "near.json"},
    )
    api = read({"$self": "https://example.com/v1/api", **named}, common=shared, near=NUMBER)
    found = [verdict(api, each, 1) for each in ("Own", "Other", "Near")]
    assert found == ["valid", "invalid", "valid"]


def test_a_tag_is_mapped_to_a_file(read):
    tagged = {"discriminator": {"propertyName": "kind", "mapping": {"c": "cat.json"}}}
    named = schemas(Pet={"oneOf": [{"$ref": "cat.json"}], **tagged})
    api = read(named, cat={"type": "object"})
    assert [verdict(api, "Pet", {"kind": each}) for each in "cd"] == ["valid", "open"]


def test_the_fields_beside_a_reference_to_a_path_item_count(read):
    parameter = {"name": "page", "in": "query"}
    item = {"$ref": "item.json", "post": {}, "parameters": [parameter]}
    api = read({"paths": {"/a": item}}, item={"get": {}})
    found = [(each.label, each.parameters[0].name) for each in api.operations]
    assert found == [("GET /a", "page"), ("POST /a", "page")]


def test_data_and_extensions_hold_no_references(read):
    nowhere = {"$ref": "nowhere.json"}
    examples = {"default": {"$ref": "one.json"}, "two": {"dataValue": nowhere}}
    media = {"examples": examples, "x-sample": nowhere}
    post = {"requestBody": {"content": {"application/json": media}}}
    api = read({"paths": {"/a": {"post": post}}}, one={"value": 1})
    assert api.operations[0].body.content["application/json"].examples == (1, nowhere)
    with pytest.raises(InputError, match="nowhere"):
        read(schemas(It=nowhere))
