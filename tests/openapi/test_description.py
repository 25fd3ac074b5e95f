"""Descriptions of each version, read as operations, schemas and resources."""

import json

import pytest

from conformance.case import Role
from conformance.errors import InputError
from conformance.openapi.description import Description, read_description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import FORM, MULTIPART, covering
from conformance.openapi.resources import ResourceGraph

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def described(paths=None, version="3.0.3", **schemas):
    document = {"openapi": version, "paths": paths or {}, "components": {"schemas": schemas}}
    return Description(document, "api", None, {})


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def verdict(description, name, value, direction=Direction.REQUEST):
    steps = ("components", "schemas", name)
    strict, lenient = (
        description.contract("it", steps, direction, lenient=each).oracle.is_valid(value)
        for each in (False, True)
    )
    return {(True, True): "valid", (False, True): "open", (False, False): "invalid"}[
        strict, lenient
    ]


def test_a_read_only_member_may_be_refused_or_ignored_and_is_never_demanded():
    api = described(
        Stored={"properties": {"id": NUMBER | {"readOnly": True}}},
        Thing={"allOf": [ref("Stored"), {"required": ["id", "a"]}]},
        Closed={"properties": {"id": NUMBER | {"readOnly": True}}, "additionalProperties": False},
    )
    assert [verdict(api, "Thing", each) for each in ({"a": 1}, {})] == ["valid", "invalid"]
    assert verdict(api, "Closed", {"id": "anything"}) == "open"
    assert verdict(api, "Thing", {"a": 1}, Direction.RESPONSE) == "invalid"


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (TEXT, "invalid"),
        (TEXT | {"nullable": True}, "valid"),
        (TEXT | {"x-nullable": True}, "valid"),
        (TEXT | {"nullable": True, "enum": ["a"]}, "open"),
        ({"nullable": True, "allOf": [ref("Text")]}, "open"),
    ],
)
def test_null(schema, expected):
    assert verdict(described(It=schema, Text=TEXT), "It", None) == expected


def test_a_discriminator_ties_each_tag_to_its_branch():
    branch = {"required": ["kind"], "properties": {"kind": TEXT}}
    tag = {"propertyName": "kind", "mapping": {"card": "Card"}}
    api = described(
        Card=branch | {"required": ["kind", "pan"]},
        Cash=branch,
        Union={"oneOf": [ref("Card"), ref("Cash")], "discriminator": tag},
        Pet=branch | {"discriminator": {"propertyName": "kind"}},
        Cat={"allOf": [ref("Pet"), {"required": ["lives"]}]},
        Home={"properties": {"pet": ref("Pet")}},
    )
    unions = ({"kind": "card", "pan": 1}, {"kind": "Cash"}, {"kind": "card"}, {})
    assert [verdict(api, "Union", each) for each in unions] == ["valid", "valid", "open", "invalid"]
    pets = ({"kind": "Cat", "lives": 9}, {"kind": "Cat"})
    assert [verdict(api, "Home", {"pet": each}) for each in pets] == ["valid", "open"]


def test_the_operations_and_parameters_of_3_2():
    shared = [{"name": "page", "in": "query", "schema": TEXT}, {"name": "Accept", "in": "header"}]
    own = {"parameters": [{"name": "page", "in": "query", "required": True, "explode": False}]}
    item = {"parameters": shared, "query": own, "additionalOperations": {"COPY": {}}, "x-a": {}}
    query, copy = described({"/a/{id}": item}, "3.2.0").operations
    assert (query.label, copy.label) == ("QUERY /a/{id}", "COPY /a/{id}")
    assert [(each.name, each.required, each.explode) for each in query.parameters] == [
        ("page", True, False),
        ("id", True, False),
    ]


def test_swagger_has_forms_and_collection_formats():
    tags = {"name": "tags", "in": "query", "type": "array", "collectionFormat": "pipes"}
    scan = {"name": "scan", "in": "formData", "type": "file", "required": True}
    paths = {"/a": {"post": {"parameters": [tags, scan]}}}
    api = Description({"swagger": "2.0", "paths": paths}, "api", None, {})
    (operation,) = api.operations
    assert (operation.parameters[0].style, operation.body.required) == ("pipeDelimited", True)
    form = operation.body.content["multipart/form-data"]
    oracle = api.contract("it", form.schema, Direction.REQUEST).oracle
    assert [oracle.is_valid(each) for each in ({"scan": "a"}, {})] == [True, False]


def test_the_most_specific_media_type_applies():
    listed = {"*/*": 1, "text/*": 2, "Text/Plain; charset=utf-8": 3}
    assert [covering(listed, each) for each in ("text/plain", "text/csv", "a/b")] == [3, 2, 1]


def test_references_to_other_files_become_pointers(tmp_path):
    page = {"name": "page", "in": "query", "required": True, "schema": {"$ref": "#/Count"}}
    (tmp_path / "parts.json").write_text(json.dumps({"Page": page, "Count": NUMBER}))
    paths = {"/a": {"get": {"parameters": [{"$ref": "parts.json#/Page"}]}}}
    (tmp_path / "api.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    api = read_description(str(tmp_path / "api.json"), {})
    schema = api.operations[0].parameters[0].schema
    assert not api.contract("it", schema, Direction.REQUEST).oracle.is_valid("a")
    (tmp_path / "parts.json").unlink()
    with pytest.raises(InputError, match=r"parts\.json"):
        read_description(str(tmp_path / "api.json"), {})


def graph_of(*labels, **more):
    paths = {}
    for method, path in (label.split() for label in labels):
        body = {"requestBody": {"content": {"application/json": {}}}} if method[0] == "P" else {}
        paths.setdefault(path, {})[method.lower()] = body | more.get(method.lower(), {})
    return ResourceGraph(api := described(paths).operations), {each.label: each for each in api}


ID_IN_QUERY = {"parameters": [{"name": "id", "in": "query", "required": True}]}
LINK = {"links": {"it": {"operationId": "read", "parameters": {"n": "$response.body#/no"}}}}


@pytest.mark.parametrize(
    ("maker", "reader", "more"),
    [
        ("POST /pets", "GET /pets/{id}", {}),
        ("POST /pets/", "GET /pets/{id}/", {}),
        ("POST /pets.json", "GET /pets/{id}.json", {}),
        ("POST /pets/create", "GET /pets/{id}", {}),
        ("POST /categories", "GET /category/{id}", {}),
        ("POST /shops/{shop}/line-items", "GET /rows/{lineItemId}", {}),
        ("POST /files", "GET /files/{owner}/{name}", {}),
        ("PUT /keys/{key}", "GET /keys/{key}", {}),
        ("POST /createOrder", "GET /getOrder", {"get": ID_IN_QUERY}),
        (
            "POST /a",
            "GET /b/{n}",
            {"post": {"responses": {"201": LINK}}, "get": {"operationId": "read"}},
        ),
    ],
)
def test_which_operation_makes_what_another_reads(maker, reader, more):
    graph, by_label = graph_of(maker, reader, "POST /others", **more)
    kind = graph.subject(by_label[reader])
    assert (kind.makers[0].label, [each.label for each in kind.readers]) == (maker, [reader])


@pytest.mark.parametrize("member", ["authorId", "writer", "author/id", "id"])
@pytest.mark.parametrize("others", [["POST /authors"], []])
def test_a_link_to_a_related_resource_does_not_make_it(member, others):
    link = {"it": {"operationId": "author", "parameters": {"id": f"$response.body#/{member}"}}}
    post = {"responses": {"201": {"links": link}}}
    paths = {"/books": {"post": post}, "/books/{id}": {"get": {}}}
    paths["/authors/{id}"] = {"get": {"operationId": "author"}}
    paths |= {"/authors": {"post": {}}} if others else {}
    graph = ResourceGraph(described(paths).operations)
    authors = graph.by_key["/authors/{}"]
    is_another_view = member == "id" and not others
    assert [each.label for each in authors.makers] == (
        ["POST /books"] if is_another_view else others
    )
    assert (graph.aliases.get(member) is authors) is (member in ("authorId", "writer"))


def test_a_member_refers_to_a_type_by_its_name():
    graph, by_label = graph_of("POST /bank-accounts", "POST /accounts", "GET /accounts/search")
    names = ("to_account_id", "bankAccountIds", "account", "accounting", "user_id")
    makers = [kind and kind.makers[0].path for kind in map(graph.referred_to, names)]
    assert makers == ["/accounts", "/bank-accounts", "/accounts", None, None]
    assert graph.referred_to("account").lists == [by_label["GET /accounts/search"]]


@pytest.mark.parametrize("direction", list(Direction))
@pytest.mark.parametrize("keyword", ["allOf", "oneOf", "anyOf"])
def test_a_one_way_member_is_not_demanded_through_a_reference(direction, keyword):
    marks = {"properties": {"id": NUMBER | {direction.value: True}}}
    others = [{"required": ["z"]}] * (keyword != "allOf")
    api = described(
        Marks=marks,
        Demands={"required": ["id", "a"], "properties": {"a": NUMBER}},
        Branches={keyword: [ref("Demands"), *others]},
        Outside=marks | {keyword: [ref("Demands"), *others]},
        Beside={"allOf": [ref("Marks"), ref("Branches")]},
        Inside={"allOf": [{"required": ["id", "a"]}, {keyword: [ref("Marks")]}]},
        Below={"allOf": [{"properties": {"p": ref(each)}} for each in ("Marks", "Branches")]},
    )
    for name in ("Outside", "Beside", "Inside"):
        assert [verdict(api, name, it, direction) for it in ({"a": 1}, {})] == ["valid", "invalid"]
    assert verdict(api, "Below", {"p": {"a": 1}}, direction) == "valid"
    assert verdict(api, "Outside", {"a": "1"}, direction) == "invalid"
    assert verdict(api, "Branches", {"a": 1}, direction) != "valid"


def test_a_branch_that_is_excused_keeps_its_tag_and_its_roles():
    marks = {"properties": {"id": NUMBER | {"readOnly": True}}}
    api = described(
        Card={"required": ["id", "fee"], "properties": {"fee": TEXT}},
        Stored={"type": "object", "required": ["id"]},
        Union=marks | {"oneOf": [ref("Card")], "discriminator": {"propertyName": "kind"}},
        Either=marks | {"oneOf": [ref("Stored"), ref("Card")]},
    )
    tags = [verdict(api, "Union", {"kind": each, "fee": "1"}) for each in ("Card", "Cash")]
    assert tags == ["valid", "open"]
    assert [verdict(api, "Either", each) for each in ({"fee": "1"}, {})] == ["valid", "open"]
    api.declare_roles(["decimal=#/components/schemas/Card/properties/fee"])
    contract = api.contract("it", ("components", "schemas", "Either"), Direction.REQUEST)
    assert list(contract.values_with(Role.DECIMAL, {"fee": "1"})) == [(("fee",), "1")]


def test_a_file_of_swagger_is_uploaded_though_only_a_plain_form_is_listed():
    def sent_as(kind):
        scan = {"name": "scan", "in": "formData", "type": kind}
        paths = {"/a": {"post": {"parameters": [scan], "consumes": [FORM]}}}
        (operation,) = Description({"swagger": "2.0", "paths": paths}, "api", None, {}).operations
        return list(operation.body.content)

    assert (sent_as("file"), sent_as("string")) == ([FORM, MULTIPART], [FORM])
