"""Changes that refuse no document by the letter of JSON Schema, and still break a promise."""

import re

import pytest

from conformance import ConformanceError, api
from conformance.diff.formats import constraint
from conformance.reports.diff import as_json, as_lines
from conformance.schema.formats import INTEGER_RANGES
from tests.diff.descriptions import (
    FORM,
    JSON,
    LIST,
    asks,
    described,
    gives,
    ref,
    served,
    takes,
)
from tests.diff.kit import INTEGER, STRING, breaks, having, save

PARTS = "multipart/form-data"
PAGE = having(page=INTEGER, size=INTEGER)


def formatted(name, kind=STRING):
    return kind | {"format": name}


def pets(keyword, **bark):
    return {keyword: [having(bark=STRING | bark), having(purr=STRING)]}


def tagged(tag, **members):
    return having("kind", kind={"enum": [tag]}, **members)


def both(*operations):
    return {"parameters": [each for own in operations for each in own["parameters"]]}


def form(media_type, **encoding):
    schema = having(tags=LIST, note=STRING, file=formatted("binary"))
    return {"requestBody": {"content": {media_type: {"schema": schema, "encoding": encoding}}}}


def versioned(default, *others):
    variables = {"v": {"default": default, "enum": [default, *others]}}
    return {"servers": [{"url": "https://a.example/{v}", "variables": variables}]}


def callbacks(**by_url):
    return {"callbacks": {"done": {url: {"post": each} for url, each in by_url.items()}}}


def codes(old, new, **options):
    return [code for code, _ in breaks(described(old), described(new), **options)]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (gives(formatted("int32", INTEGER)), gives(formatted("int64", INTEGER)), "format-changed"),
        (gives(formatted("int32")), gives(formatted("int64")), "format-changed"),
        (gives(formatted("date")), gives(formatted("date-time")), "format-changed"),
        (takes(STRING), takes(formatted("uuid")), "format-changed"),
        (takes(formatted("uuid")), takes(formatted("uuid") | {"maxLength": 32}), "length-changed"),
        (gives(having(total=STRING)), gives(having(sum=STRING)), "member-removed"),
        (takes(having(a={}, b={})), takes(having(a={})), "member-removed"),
        (takes(having("b", a={}, b={})), takes(having(a={})), "required-removed"),
        (gives(having(a={})), gives(having(a={"writeOnly": True})), "member-removed"),
        (takes(having(a={}, b={})), takes(having(a={}, b={"readOnly": True})), "member-removed"),
        (gives({"items": having(a={}, b={})}), gives({"items": having(a={})}), "member-removed"),
        (
            gives({"oneOf": [tagged("a", name={}), tagged("b", name={})]}),
            gives({"oneOf": [tagged("a"), tagged("b", name={})]}),
            "member-removed",
        ),
        (
            gives(having(name={}) | {"oneOf": [tagged("a"), tagged("b")]}),
            gives({"type": "object", "oneOf": [tagged("a"), tagged("b", name={})]}),
            "member-removed",
        ),
        (gives(having(a={}, b={})), gives(STRING), "type-replaced"),
        (gives({"type": "array", "items": having(a={})}), gives(STRING), "type-replaced"),
        (asks(STRING), {}, "parameter-removed"),
        (asks({"default": True}), asks({"default": False}), "default-changed"),
        (takes(having(a={"default": 1})), takes(having(a={})), "default-changed"),
        (takes(pets("oneOf")), takes(pets("oneOf", maxLength=3)), "length-changed"),
        (gives(pets("anyOf", maxLength=3)), gives(pets("anyOf")), "length-changed"),
        (
            takes(having("pet", pet=pets("oneOf"), name=STRING)),
            takes(having("pet", pet=pets("oneOf"), name=STRING | {"maxLength": 3})),
            "length-changed",
        ),
        (
            takes(having("at", at=formatted("date") | {"maxLength": 4}, name=STRING)),
            takes(having("at", at=formatted("date") | {"maxLength": 4}, name=INTEGER)),
            "type-replaced",
        ),
        (
            asks(PAGE),
            both(asks(INTEGER, name="page"), asks(INTEGER | {"maximum": 5}, name="size")),
            "range-changed",
        ),
        (asks(PAGE), asks(INTEGER, name="page"), "parameter-removed"),
        (versioned("v1"), versioned("v2"), "base-path-changed"),
        (versioned("v2", "v1"), versioned("v2"), "base-path-changed"),
        (served("/"), served("/v2"), "base-path-changed"),
        (served("https://a.example/v1"), served("https://a.example"), "base-path-changed"),
        (form(FORM), form(FORM, tags={"explode": False}), "body-encoding-changed"),
        (form(PARTS), form(PARTS, file={"contentType": "image/png"}), "body-encoding-changed"),
        (takes(STRING, f"{JSON}; v=1"), takes(STRING, f"{JSON}; v=2"), "media-type-removed"),
        (takes(STRING), takes(STRING, f"{JSON}; v=2"), "media-type-removed"),
        (asks(STRING, allowReserved=True), asks(STRING), "parameter-style-changed"),
        (asks(STRING, allowEmptyValue=True), asks(STRING), "parameter-style-changed"),
        (callbacks(a={}), callbacks(b={}), "callback-url-changed"),
        (
            {"requestBody": {"content": {"text/plain": {}}}},
            takes(STRING | {"maxLength": 3}, "text/plain"),
            "length-changed",
        ),
    ],
)
def test_what_breaks(old, new, code):
    assert codes(old, new) == [code]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (takes(formatted("int32", INTEGER)), takes(formatted("int64", INTEGER))),
        (takes(formatted("uint8", INTEGER)), takes(INTEGER | {"minimum": 0, "maximum": 255})),
        (takes(formatted("uuid")), takes(STRING | {"maxLength": 36})),
        (takes({"enum": ["2016-12-31T23:59:60Z"]}), takes(formatted("date-time"))),
        (takes({"enum": ["nl", "sr-Latn"]}), takes(formatted("language"))),
        (takes({"type": "number"}), takes(formatted("double", {"type": "number"}))),
        (takes(STRING), takes(formatted("password"))),
        (gives(STRING), gives(formatted("uuid"))),
        (gives(having(a={}, b={})), gives({"allOf": [having(a={}), having(b={})]})),
        (gives(having(a={}, b={"writeOnly": True})), gives(having(a={}))),
        (takes(having(a=STRING)), takes({"type": "object", "additionalProperties": STRING})),
        (
            gives({"oneOf": [tagged("a", name={}), tagged("b", name={})]}),
            gives(having(name={}) | {"oneOf": [tagged("a"), tagged("b")]}),
        ),
        (
            gives(having(name={}) | {"oneOf": [tagged("a"), tagged("b")]}),
            gives({"oneOf": [tagged("a", name={}), tagged("b", name={})]}),
        ),
        (asks(INTEGER), asks(INTEGER | {"default": 1})),
        (asks(INTEGER | {"default": 1}), asks(STRING | {"default": "1"})),
        (gives(having(a={"default": 1})), gives(having(a={"default": 2}))),
        (takes(pets("oneOf", maxLength=3)), takes(pets("oneOf"))),
        (takes(pets("oneOf")), takes(pets("anyOf"))),
        (takes(having(bark=STRING, purr=STRING)), takes(pets("anyOf"))),
        (both(asks(INTEGER, name="page"), asks(INTEGER, name="size")), asks(PAGE, required=True)),
        (asks(PAGE), asks(PAGE, name="paging")),
        (asks(PAGE), both(asks(having(page=INTEGER)), asks(INTEGER, name="size"))),
        (asks(having(a=STRING), style="deepObject"), asks(STRING, name="q[a]")),
        (versioned("v1"), versioned("v2", "v1")),
        (versioned("v1"), served("https://b.example/v1")),
        (form(FORM), form(FORM, tags={"style": "form"}, note={"explode": False})),
        (form(PARTS), form(PARTS, note={"contentType": "text/plain"})),
        (
            form(PARTS, file={"contentType": "image/png"}),
            form(PARTS, file={"contentType": "image/*, text/csv"}),
        ),
        (takes(STRING, f"{JSON};v=1"), takes(STRING, f'{JSON}; V="1"; charset=UTF-8')),
        (asks(STRING), asks(STRING, allowReserved=True, allowEmptyValue=True)),
        (asks(INTEGER, allowReserved=True), asks(INTEGER)),
        (
            callbacks(a=takes(STRING), b=takes(INTEGER)),
            callbacks(b=takes(INTEGER), a=takes(STRING)),
        ),
    ],
)
def test_what_does_not(old, new):
    assert codes(old, new) == []


def test_in_a_schema_a_format_breaks_on_top_of_the_letter():
    (change,) = as_json(api.diff(STRING, formatted("uuid")))["changes"]
    assert (change["kind"], change["witness"]) == ("breaking", '"example"')
    assert "if they check `format`" in change["message"]
    assert api.diff(formatted("uuid"), formatted("uuid") | {"maxLength": 36}).verdict == "breaking"


@pytest.mark.parametrize("name", INTEGER_RANGES)
def test_an_integer_format_has_the_same_range_as_text(name):
    least, most = INTEGER_RANGES[name]
    near = [
        edge + by * 10**power
        for edge in (least, 0, most)
        for by in (-1, 0, 1)
        for power in range(20)
    ]
    for number in near:
        is_inside = least <= number <= most
        assert constraint(name).holds(str(number)) == constraint(name).holds(number) == is_inside


def test_a_member_that_is_gone_breaks_a_schema_only_for_readers_of_declared_members():
    old, new = having(total=STRING), having(sum=STRING)
    assert breaks(old, new, members="declared") == [("member-removed", None)]
    opened = api.diff(old, new)
    assert [each.code for each in opened.failing] == ["member-added"]
    assert not opened.breaks_only_if_open


def swagger(operation, **definitions):
    paths = {"/things": {"post": {"responses": {"200": {}}} | operation}}
    return {"swagger": "2.0", "paths": paths, "definitions": definitions}


def test_swagger_has_an_authorization_parameter():
    needed = {"parameters": [{"in": "header", "name": "Authorization", "required": True, **STRING}]}
    assert [code for code, _ in breaks(swagger({}), swagger(needed))] == ["parameter-added"]


def test_the_first_subtype_breaks_nothing():
    def release(*heirs):
        pet = {"$ref": "#/definitions/Pet"}
        body = {"parameters": [{"in": "body", "name": "pet", "schema": pet}]}
        base = having("kind", kind=STRING) | {"discriminator": "kind"}
        named = {each: {"allOf": [pet, having(**{each: STRING})]} for each in heirs}
        return swagger(body | {"responses": {"200": {"schema": pet}}}, Pet=base, **named)

    assert breaks(release(), release("Cat")) == []
    assert breaks(release("Cat"), release("Cat", "Dog"))


def test_a_file_that_is_referred_to_keeps_its_dialect(tmp_path):
    for name in "ab":
        draft = "http://json-schema.org/draft-07/schema#"
        save(tmp_path / f"{name}.json", {"$schema": draft, "$defs": {"Kind": {"const": name}}})
        save(tmp_path / f"{name}-api.json", described(takes({"$ref": f"{name}.json#/$defs/Kind"})))
    assert breaks(tmp_path / "a-api.json", tmp_path / "b-api.json") == [
        ("enum-value-removed", '"a"')
    ]


def test_an_invalid_file_leaves_the_rest_of_its_folder_compared(tmp_path):
    for folder, longest, kind in (("old", 3, "string"), ("new", 2, "text")):
        save(tmp_path / "elsewhere" / folder / "a.json", {"maxLength": longest})
        save(tmp_path / folder / "b.json", {"type": kind})
        (tmp_path / folder / "linked").symlink_to(tmp_path / "elsewhere" / folder)
    result = api.diff(tmp_path / "old", tmp_path / "new")
    kinds = {each.scope.name: result.kind(each) for each in result.changes}
    assert kinds == {"linked/a.json": "breaking", "b.json": "unknown"}
    assert api.diff(tmp_path / "new", tmp_path / "new").exit_status == 3


def test_a_list_in_branches_is_named_whole():
    listed = [STRING | {"const": each} for each in "abcdefghi"]
    (change,) = api.diff({"anyOf": [*listed[:8], STRING]}, {"anyOf": listed}).changes
    assert change.message == 'now limited to "a", "b", "c", "d", "e", "f" and 3 more'
    (change,) = api.diff({"enum": [*"abcdefghi"]}, {"anyOf": listed[:8]}).changes
    assert change.message == 'no longer listed: "i"'


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (described(takes({"xml": {"name": "a"}})), described(takes({"xml": {"name": "b"}})), "xml"),
        (
            described(takes(ref("A") | {"maxLength": 1}), A=STRING),
            described(takes(ref("A") | {"maxLength": 2}), A=STRING),
            "maxLength",
        ),
        (described({"responses": {"200": {"links": {"a": {}}}}}), described({}), "links"),
        (described(served("https://a.example")), described(served("https://b.example")), "servers"),
        (described({"x-cost": 1}), described({"x-cost": 2}), "x-cost"),
        (described({}, Spare=STRING), described({}, Spare=INTEGER), "Spare"),
        ({"contentSchema": STRING, "type": "string", "x": 1}, {"type": "string"}, "`x`"),
    ],
)
def test_what_was_not_compared_is_a_note(old, new, named):
    result = api.diff(old, new)
    (change,) = result.changes
    assert (result.kind(change), change.code, named in change.message) == (
        "note",
        "not-compared",
        True,
    )


def test_prose_is_no_change():
    old, new = (described(takes({"title": x}) | {"summary": x}, A={"description": x}) for x in "ab")
    assert api.diff(old, new).changes == ()


def test_a_team_sets_levels():
    old, new = (
        described(asks(STRING) | takes(having("b", a={}, b={}))),
        described(takes(having(a={}))),
    )
    assert api.diff(old, new, level="parameter-removed=note").exit_status == 1
    excused = api.diff(old, new, level=["parameter-removed=note", "member-removed=note"])
    assert (excused.exit_status, excused.bump) == (0, "minor")
    assert re.search(
        "^compatible: .*--level", "\n".join(as_lines(excused, every_change=True)), re.M
    )
    assert (
        api.diff(
            new, described(takes(having(a={}, c={}))), level="member-added=breaking"
        ).exit_status
        == 1
    )
    for level, cause in (
        ("member-add=note", "did you mean 'member-added'"),
        ("member-added", "CODE=breaking or CODE=note"),
        ("budget-spent=note", "not seen"),
    ):
        with pytest.raises(ConformanceError, match=cause):
            api.diff(old, new, level=level)


def test_the_default_mapping_is_compared():
    def release(**more):
        tags = {"propertyName": "kind"} | more
        union = {"oneOf": [ref("Cat"), ref("Other")], "discriminator": tags}
        return described(takes(union), version="3.2.0", Cat=having(a={}), Other=having(b={}))

    assert breaks(release(), release(defaultMapping="Other")) == []
    assert breaks(release(defaultMapping="Other"), release())
