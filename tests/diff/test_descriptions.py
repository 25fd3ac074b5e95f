"""Can a client of the old description use a server of the new one?"""

import json

import pytest

from conformance import ConformanceError, api
from conformance.reports.diff import as_json
from tests.diff.descriptions import (
    FORM,
    JSON,
    LIST,
    SCHEMES,
    asks,
    calls_back,
    content,
    described,
    gives,
    header,
    ref,
    secured,
    served,
    statuses,
    takes,
)
from tests.diff.kit import INTEGER, STRING, breaks, having, save


@pytest.mark.parametrize(
    ("old", "new", "code", "witness"),
    [
        ({}, asks(STRING, required=True), "parameter-added", "{}"),
        (asks(STRING), asks(STRING, required=True), "parameter-required", "{}"),
        (asks(INTEGER), asks(INTEGER | {"maximum": 9}), "range-changed", "10"),
        (asks(STRING), asks(INTEGER), "type-replaced", '"example"'),
        (asks(INTEGER), asks(STRING | {"pattern": "^[0-9]+$"}), "type-replaced", "-1"),
        (asks(LIST), asks(LIST, explode=False), "parameter-style-changed", '["example","example"]'),
        ({}, takes(STRING, required=True), "body-added", ""),
        (takes(STRING), takes(STRING, required=True), "body-required", ""),
        (takes(INTEGER), {}, "body-removed", "0"),
        (takes(INTEGER), takes(INTEGER, "text/xml"), "media-type-removed", "0"),
        (
            takes(having(a=STRING), FORM),
            takes(having(a=INTEGER), FORM),
            "type-replaced",
            '{"a":"example"}',
        ),
        (gives(INTEGER), gives(INTEGER, media_type="text/csv"), "media-type-removed", "0"),
        (gives(INTEGER), {}, "media-type-removed", "0"),
        (gives(having("a", a={})), gives(having(a={})), "required-removed", "{}"),
        (gives(INTEGER), gives({"allOf": [INTEGER], "nullable": True}), "type-added", "null"),
        (gives(INTEGER, "4XX"), gives({"type": "number"}, "404"), "type-added", "0.5"),
        (
            gives(having("a", a=INTEGER)),
            gives(having("a", a=INTEGER | {"writeOnly": True})),
            "required-removed",
            "{}",
        ),
        (
            takes(having("a", a=INTEGER | {"readOnly": True}, b={})),
            takes(having("a", a=INTEGER, b={})),
            "required-added",
            "{}",
        ),
        (statuses("201"), statuses("200"), "status-changed", None),
        (served("https://a.example/v1"), served("/v2"), "base-path-changed", None),
        (statuses("200", "default"), statuses("200", "202", "default"), "status-added", None),
        (statuses("200", "404"), statuses("404"), "status-removed", None),
        (header(required=True), {}, "header-removed", None),
        (header(required=True), header(), "header-optional", None),
        (header(), header(schema=STRING), "type-replaced", '"example"'),
        ({}, secured({"key": []}), "security-changed", None),
        (secured({"key": []}), secured({"query": []}), "security-changed", None),
        (
            secured({"key": []}, {"oauth": []}),
            secured({"key": [], "oauth": []}),
            "security-changed",
            None,
        ),
        (secured({"oauth": ["a"]}), secured({"oauth": ["a", "b"]}), "security-changed", None),
        (secured({"oauth": []}), secured({"machines": []}), "security-changed", None),
        (calls_back(takes(INTEGER)), calls_back(takes({"type": "number"})), "type-added", "0.5"),
    ],
)
def test_what_stops_an_old_client(old, new, code, witness):
    assert breaks(described(old), described(new)) == [(code, witness)]
    assert breaks(described(new), described(old), direction="forward")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (asks(STRING, "header", "X-A"), asks(STRING, "header", "x-a", required=False)),
        (asks(INTEGER), asks(STRING)),
        (asks({"type": "boolean"}), asks({"enum": ["true", "false", "auto"]})),
        (asks({"enum": ["1", "2"]}), asks(INTEGER)),
        (asks(STRING | {"pattern": "^[0-9]{1,4}$"}), asks(INTEGER)),
        (asks(INTEGER | {"minimum": 1, "maximum": 20}), asks(STRING | {"maxLength": 2})),
        (asks(STRING | {"nullable": True}), asks(STRING)),
        (asks(STRING), asks(LIST)),
        (asks(LIST), asks(LIST | {"minItems": 1})),
        (asks(STRING, "header"), asks(STRING | {"pattern": "^.*$"}, "header")),
        (asks({"type": "array", "items": INTEGER}), asks(LIST)),
        (asks(STRING), asks(STRING, explode=False)),
        ({}, takes(STRING)),
        (takes(having(a={"readOnly": True})), takes(having(a={"readOnly": True}, b=STRING))),
        (takes(STRING), takes(STRING, "application/*")),
        (takes(STRING), takes(STRING, "Application/JSON; charset=utf-8")),
        (takes(having(a=INTEGER), FORM), takes(having(a=STRING), FORM)),
        (takes(having(a={})), takes(having(a={}) | {"additionalProperties": False})),
        (gives(STRING, media_type="*/*"), gives(STRING)),
        (gives(having(a={})), gives(having(a={}, c=STRING))),
        (
            gives(having(a=INTEGER | {"writeOnly": True})),
            gives(having(a=STRING | {"writeOnly": True})),
        ),
        (served("https://a.example/v1/"), served("{scheme}://b.example/v1")),
        (served("/v1"), {}),
        (statuses("200"), statuses("200", "404")),
        (statuses("200", "201"), statuses("200")),
        (statuses("2XX"), statuses("204")),
        (header(), {}),
        (header(schema=STRING), header(required=True)),
        (secured({"key": []}), secured({"same": []})),
        (secured({"key": []}), secured({"oauth": []}, {})),
        (secured({"machines": ["a", "b"]}), secured({"oauth": ["a"]})),
        (calls_back(takes({"type": "number"})), calls_back(takes(INTEGER))),
    ],
)
def test_what_an_old_client_takes_in_its_stride(old, new):
    assert breaks(described(old), described(new)) == []


def test_names_that_are_never_sent_change_nothing():
    def release(placeholder, name):
        operation = asks(INTEGER, "path", placeholder) | takes(ref(name))
        return described(operation, f"/things/{{{placeholder}}}", **{name: having(next=ref(name))})

    assert api.diff(release("id", "Thing"), release("thingId", "Item")).changes == ()


def test_a_path_parameter_is_never_empty():
    old, new = (described(asks(STRING | more, "path"), "/{q}") for more in ({}, {"minLength": 1}))
    assert breaks(old, new) == []


def test_a_change_names_its_operation_its_side_and_the_request():
    def release(most):
        limit = asks(INTEGER | {"maximum": most}, name="limit")["parameters"]
        shop = asks(STRING, "path", "shop", example="soho")["parameters"]
        return described({"parameters": limit + shop}, "/shops/{shop}")

    (change,) = as_json(api.diff(release(10), release(9)))["changes"]
    assert (change["operation"], change["side"]) == ("POST /shops/{shop}", "request")
    assert (change["witness"], change["request"]) == ("10", "POST /shops/soho?limit=10")


def test_a_component_is_one_change_for_all_of_its_operations():
    def release(*states):
        whole = described(gives(ref("State")), State={"enum": [*states]})
        whole["paths"]["/all"] = {"get": gives({"type": "array", "items": ref("State")})}
        return whole

    (change,) = api.diff(release("a"), release("a", "b")).changes
    assert change.reaches == ("POST /things", "GET /all")
    assert breaks(release("a"), release("a", "b"), exclude="POST *") == [
        ("enum-value-added", '["b"]')
    ]


def test_a_member_that_is_never_sent_does_not_hide_a_shared_schema():
    def release(longest):
        user = having(
            secret={"allOf": [ref("Text")], "writeOnly": True}, names={"items": ref("Text")}
        )
        return described(gives(user), Text=STRING | {"maxLength": longest})

    assert breaks(release(1), release(2)) == [("length-changed", '{"names":["aa"]}')]


def test_a_new_heir_of_a_discriminated_response_breaks():
    def release(*heirs):
        pet = having("kind", kind=STRING) | {"discriminator": {"propertyName": "kind"}}
        return described(gives(ref("Pet")), Pet=pet, **{h: {"allOf": [ref("Pet")]} for h in heirs})

    ((code, witness),) = breaks(release("Cat", "Dog"), release("Cat", "Dog", "Eel"))
    assert (code, json.loads(witness)) == ("branch-added", {"kind": "Eel"})


def test_swagger_is_the_same_api_as_its_translation():
    listed = {"in": "query", "name": "q", **LIST, "collectionFormat": "csv"}
    field = {"in": "formData", "name": "n", "required": True, **INTEGER}
    response = {"schema": STRING | {"x-nullable": True}, "headers": {"Left": INTEGER}}
    operation = {"parameters": [listed, field], "responses": {"200": response}} | secured({"k": []})
    swagger = {
        "swagger": "2.0",
        "basePath": "/v1",
        "consumes": [FORM],
        "produces": [JSON],
        "securityDefinitions": {"k": SCHEMES["key"]},
        "paths": {"/things": {"post": operation}},
    }
    answer = content({"type": ["string", "null"]}) | header()["responses"]["200"]
    modern = asks(LIST, explode=False) | takes(having("n", n=INTEGER), FORM, required=True)
    modern |= {"responses": {"200": answer}} | secured({"key": []})
    assert api.diff(swagger, described(modern, "/v1/things", "3.2.0")).changes == ()


def test_an_invalid_schema_is_undecided_only_if_it_changed():
    def release(kind, longest):
        operation = takes(having(a=ref("Odd"))) | gives(STRING | {"maxLength": longest})
        return described(operation | asks(ref("Odd")), Odd={"type": kind})

    assert breaks(release("text", 1), release("text", 2)) == [("length-changed", '"aa"')]
    assert api.diff(release("text", 1), release("word", 1)).exit_status == 3
    with pytest.raises(ConformanceError, match="cannot resolve"):
        api.diff(described({}), described(takes(ref("Nothing"))))


def test_a_misspelt_location_is_not_passed_over():
    with pytest.raises(ConformanceError, match="did you mean 'query'"):
        api.diff(described({}), described(asks(STRING, "Query", required=True)))


def test_a_change_is_placed_in_the_file_where_it_was_written(tmp_path):
    for folder, longest, first in (("old", 2, {}), ("new", 1, asks({"$ref": "other.json"}))):
        save(tmp_path / folder / "api.json", described(first | takes({"$ref": "parts/name.json"})))
        save(tmp_path / folder / "other.json", {})
        save(tmp_path / folder / "parts" / "name.json", STRING | {"maxLength": longest})
    (change,) = api.diff(tmp_path / "old" / "api.json", tmp_path / "new" / "api.json").failing
    assert change.location == "parts/name.json#/maxLength"


def test_a_witness_leans_on_no_null_that_tools_disagree_about():
    unsure = {"a": {"enum": ["x"], "nullable": True}, "b": {"allOf": [INTEGER], "nullable": True}}
    old, new = (described(takes(having(*names, **unsure))) for names in ("ab", "abc"))
    assert breaks(old, new) == [("required-added", '{"a":"x","b":0}')]


def test_components_that_no_operation_uses_are_not_passed_as_compatible():
    old, new = (described({}, Thing=each) | {"paths": {}} for each in (STRING, INTEGER))
    with pytest.raises(ConformanceError, match="has no operation"):
        api.diff(old, new)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (asks(STRING, required=True), asks(STRING), "parameter-optional"),
        (takes(STRING, required=True), takes(STRING), "body-optional"),
        (header(), header(required=True), "header-required"),
    ],
)
def test_to_demand_less_or_promise_more_is_listed_and_breaks_nothing(old, new, code):
    result = api.diff(described(old), described(new))
    assert ([each.code for each in result.changes], result.failing) == ([code], [])
