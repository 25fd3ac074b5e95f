import json

import jsonschema_rs
import pytest

from conformance.document.write import write
from conformance.errors import InputError, LimitError
from conformance.schema.load import load_schema, schema_from
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Expect
from tests.support import conformance

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"


@pytest.fixture
def saved(tmp_path):
    def save(name, value):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")
        return str(path)

    return save


def assert_divides(schema, valid, invalid):
    """Both validators, and a stock one on the bundle, take one value and refuse the other."""
    oracle = Oracle(schema)
    stock = jsonschema_rs.validator_for(schema.bundled, offline=True)
    for value, expect in ((valid, Expect.ACCEPT), (invalid, Expect.REJECT)):
        assert oracle.label_value(value).expect is expect
        assert oracle.confirms(write(value), expect)
        assert stock.is_valid(value) is (expect is Expect.ACCEPT)


@pytest.mark.parametrize("identifier", [None, "https://example.com/s/main.json", "urn:example:a"])
def test_neighbours_resolve_whatever_the_id(saved, identifier):
    saved("ü/b c.yaml", "items: {$ref: '../leaf.json#/$defs/n'}")
    saved("leaf.json", {"$defs": {"n": {"type": "integer"}}})
    main = {"$ref": "ü/b%20c.yaml"} | ({"$id": identifier} if identifier else {})
    schema = load_schema(saved("main.json", main))
    assert_divides(schema, [1], ["1"])
    assert schema.root.refs[0].items.refs[0].location == "leaf.json#/$defs/n"


def test_a_neighbour_is_found_by_its_id_and_may_refer_back(saved):
    saved("broken.json", "{")
    saved("b.json", {"$id": "https://example.com/item", "items": {"$ref": "main.json#/$defs/n"}})
    main = {"$ref": "https://example.com/item", "$defs": {"n": {"const": 1}}}
    assert_divides(load_schema(saved("main.json", main)), [1], [2])


def test_a_file_that_names_itself_is_bundled(saved):
    main = {"items": {"$ref": "main.json#/$defs/n"}, "$defs": {"n": {"const": 1}}}
    assert_divides(load_schema(saved("main.json", main)), [1], [2])


@pytest.mark.parametrize("uri", ["b.json", "https://example.com/b.json"])
def test_a_given_file_wins_over_a_neighbour(saved, uri):
    saved("b.json", {"const": 1})
    main = saved("main.json", {"$id": "https://example.com/main.json", "$ref": "b.json"})
    assert_divides(load_schema(main, {uri: saved("other/real.json", {"const": 2})}), 2, 1)


def test_each_file_keeps_its_own_draft(saved):
    old = {
        "$schema": "http://json-schema.org/draft-04/schema#",
        "minimum": 1,
        "exclusiveMinimum": True,
    }
    saved("old.json", old)
    schema = load_schema(saved("main.json", {"$schema": DRAFT_2020, "$ref": "old.json"}))
    assert_divides(schema, 2, 1)
    assert schema.root.refs[0].spelled == {"exclusiveMinimum": "minimum"}


def test_an_embedded_resource_keeps_its_own_base_and_draft():
    inner = {"$schema": DRAFT_7, "$id": "in", "items": [{"$ref": "#/definitions/n"}]}
    inner["definitions"] = {"n": {"const": 1}}
    assert_divides(schema_from({"$schema": DRAFT_2020, "not": inner}), [2], [1])


def test_entry_points(saved):
    definitions = {"a b": {"$ref": "#/$defs/100%25"}, "100%": {"$anchor": "n", "const": 1}}
    path = saved("c#/a.json", {"$defs": definitions})
    schema = load_schema(path + "#/$defs/a%20b")
    assert (schema.entry, schema.draft) == ("#/$defs/a b", "2020-12")
    assert_divides(schema, 1, 2)
    assert schema.at("#/$defs/100%").root is schema.at("#n").root is schema.root.refs[0]
    assert schema.digest != schema.at("#").digest
    with pytest.raises(InputError, match=r"nothing at #/\$defs/ab; did you mean #/\$defs/a b"):
        schema.at("/$defs/ab")


API = """
openapi: VERSION
components:
  schemas:
    Order:
      properties:
        note: {type: string, nullable: true}
        count: {$ref: '#/components/schemas/Count', maximum: 5}
    Count: {type: integer, BOUND}
"""


def test_openapi_3_0(saved):
    text = API.replace("VERSION", "3.0.3").replace("BOUND", "minimum: 0, exclusiveMinimum: true")
    path = saved("api.yaml", text)
    schema = load_schema(path + "#/components/schemas/Order")
    assert_divides(schema, {"note": None, "count": 6}, {"count": 0})
    with pytest.raises(InputError, match=r"as in .*api.yaml#/components/schemas/Order"):
        load_schema(path)


def test_openapi_3_1(saved):
    path = saved(
        "api.yaml", API.replace("VERSION", "3.1.0").replace("BOUND", "exclusiveMinimum: 0")
    )
    schema = load_schema(path + "#/components/schemas/Order")
    assert_divides(schema, {"count": 5}, {"count": 6})
    assert_divides(schema, {"note": ""}, {"note": None})


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ({"$schema": "https://json-schema.org/draft-07/schema"}, "7"),
        ({"$schema": " http://json-schema.org/draft/2019-09/schema# "}, "2019-09"),
        ({"$schema": "Draft-4"}, "4"),
        ({"$schema": "http://json-schema.org/schema#"}, "2020-12"),
        ({"properties": {"dependencies": {}}}, "2020-12"),
        ({"not": {"dependencies": {}}}, "7"),
        ({"items": [{}]}, "2019-09"),
        ({"$id": "#/a"}, "7"),
        ({"minimum": 0, "exclusiveMinimum": True}, "4"),
        ({"id": "https://example.com/a"}, "4"),
    ],
)
def test_an_odd_or_missing_draft(source, draft):
    schema = schema_from(source)
    assert schema.draft == draft
    assert jsonschema_rs.validator_for(schema.bundled, offline=True).is_valid({}) is (
        "not" not in source
    )


def test_what_is_assumed_or_ignored_is_noted():
    assert schema_from({"maxlength": 1, "x-type": 1, "example": 1}).notes == (
        "schema names no draft, and is read as draft 2020-12",
        '"maxlength" is no keyword, and has no effect; did you mean "maxLength"? (at #)',
    )
    assert schema_from({"$schema": DRAFT_7, "items": {"$ref": "#", "minimum": 1}}).notes == (
        "draft 7 ignores the keywords beside a $ref (at #/items)",
    )
    dropped = schema_from({"$schema": DRAFT_2020, "dependencies": {"a": ["b"]}})
    assert dropped.notes == ('"dependencies" has no effect in draft 2020-12 (at #)',)
    assert "dependencies" not in dropped.bundled


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "an object or a boolean"),
        (
            {"items": {"type": "strnig"}},
            '#/items/type: "strnig" is not a type; did you mean "string"',
        ),
        ({"$defs": {"a": {"minLength": -1}}}, r"#/\$defs/a/minLength: -1 is less"),
        ({"$ref": "#/x", "x": {"allOf": 3}}, "#/x/allOf"),
        ({"const": "\ud800", "minimum": "1"}, "#/minimum"),
        ({"patternProperties": {"(": {}}}, "#/patternProperties: "),
        ({"anyOf": [{"$ref": "#"}]}, "loop on the same value: # -> #/anyOf/0 -> #"),
        ({"$ref": "https://example.com/a"}, "--ref https://example.com/a=FILE"),
        ({"$ref": "#/$defs/nam", "$defs": {"name": {}}}, r"did you mean #/\$defs/name"),
        ({"$ref": "#/enum/-1", "enum": [{}]}, "no such schema"),
        ({"$ref": "#/title/0", "title": "a"}, "no such schema"),
        ({"$ref": "http://["}, "is not a URI"),
        ({"$id": "http://["}, "invalid schema"),
        ({"$schema": "http://json-schema.org/draft-03/schema#"}, r"unknown \$schema"),
        ({"dependencies": {}, "prefixItems": [{}]}, r"add a \$schema"),
        ({"properties": {"\x1b[2J": 1}}, r"\\u001b"),
    ],
)
def test_a_bad_schema_is_one_error_with_its_place(source, message):
    with pytest.raises(InputError, match=message):
        schema_from(source)


@pytest.mark.parametrize(("uses", "flag"), [(1, "--max-depth"), (2, "--max-subschemas")])
def test_reference_expansion_is_limited(uses, flag):
    chain = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * uses} for n in range(150)}
    with pytest.raises(LimitError, match=flag):
        schema_from({"$ref": "#/$defs/0", "$defs": chain | {"150": {}}})


def test_the_ref_option(saved):
    main, document = saved("main.json", {"$ref": "urn:a?b=c"}), saved("d.json", 2)
    given = conformance(
        "validate", main, document, "--ref", "urn:a?b=c=" + saved("x/=.json", False)
    )
    assert given.returncode == 1
    absent = conformance("validate", main, document, "--ref", "urn:a=absent.json")
    assert absent.returncode == 2
    assert "no file or folder absent.json" in absent.stderr


@pytest.mark.parametrize(("version", "one_way"), [("3.0.3", "either"), ("3.1.0", "reject")])
def test_only_openapi_3_0_requires_a_read_only_member_in_one_direction(saved, version, one_way):
    members = {"id": {"readOnly": True}, "key": {"writeOnly": True}, "name": {}}
    order = {"allOf": [{"properties": members}, {"required": list(members)}]}
    api = {"openapi": version, "components": {"schemas": {"Order": order}}}
    oracle = Oracle(load_schema(saved("api.json", json.dumps(api)) + "#/components/schemas/Order"))

    def without(name):
        return oracle.label_value({other: 1 for other in members if other != name}).expect

    assert list(map(without, ["id", "key", "name", None])) == [one_way, one_way, "reject", "accept"]


@pytest.mark.parametrize("slip", [{"description": None}, {"examples": {"a": 1}}, {"title": 7}])
def test_a_malformed_annotation_is_noted_and_ignored(slip):
    schema = schema_from({"properties": {"a": {"type": "null", **slip}}})
    assert schema.root.properties["a"].types == ("null",)
    assert schema.notes[-1] == f'"{min(slip)}" is malformed, and is ignored (at #/properties/a)'


@pytest.mark.parametrize(
    ("beside", "why"),
    [
        ({"allOf": [{"type": "string"}]}, 'without a "type" beside it'),
        ({"type": "string", "enum": ["a"]}, 'unless "enum" lists null too'),
        ({"$ref": "#/components/schemas/b"}, "beside a $ref"),
        ({"type": "string"}, None),
    ],
)
def test_a_nullable_that_has_no_effect_is_noted(tmp_path, beside, why):
    schemas = {"a": {"nullable": True, **beside}, "b": {"type": "string"}}
    file = tmp_path / "api.json"
    file.write_text(json.dumps({"openapi": "3.0.3", "components": {"schemas": schemas}}))
    notes = load_schema(f"{file}#/components/schemas/a").notes
    assert [why in note for note in notes if "nullable" in note] == [True] * bool(why)


def test_the_second_validator_follows_entry_points_that_bring_in_further_files(saved):
    saved("count.json", {"type": "integer"})
    definitions = {"Name": {"type": "string"}, "Count": {"$ref": "count.json"}}
    name = load_schema(saved("main.json", {"$defs": definitions}) + "#/$defs/Name")
    assert_divides(name, "a", 1)
    assert_divides(name.at("#/$defs/Count"), 1, "a")
    assert_divides(name, "a", 1)
