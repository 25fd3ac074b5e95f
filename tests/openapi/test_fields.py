"""Every fixed field of OpenAPI 3.2: it changes what is sent or judged, or it is reported.

Each row sets one field in a small description, and compares what a run would make of it. What is
sent and judged for the fields that are read is tested beside the code that does it.
"""

import json

import pytest
from msgspec import to_builtins

from conformance.errors import InputError
from conformance.openapi.bundling import transformed
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import MULTIPART
from conformance.openapi.slips import METHODS
from conformance.openapi.unread import unread_notes
from conformance.targets.api.endpoints import endpoints_of
from conformance.targets.http.target import connect
from conformance.targets.options import TargetOptions

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
JSON = {"application/json": {"schema": WHOLE}}
COMPONENTS = {
    "schemas": ({"type": "object"}, {"type": "array"}),
    "responses": ({}, {"content": JSON}),
    "parameters": ({"name": "a", "in": "query"}, {"name": "b", "in": "query"}),
    "examples": ({"value": 1}, {"value": 2}),
    "requestBodies": ({}, {"content": JSON}),
    "headers": ({}, {"required": True}),
    "securitySchemes": ({"type": "apiKey", "in": "header", "name": "a"}, {"type": "mutualTLS"}),
    "links": ({"operationId": "a"}, {"operationId": "b"}),
    "callbacks": ({}, {"{$url}": {"post": {}}}),
    "pathItems": ({}, {"get": {}}),
    "mediaTypes": ({}, {"schema": WHOLE}),
}


def ref(group, name="It"):
    return {"$ref": f"#/components/{group}/{name}"}


def sample():
    """A description, and one object of each kind in it."""
    kinds = {}

    def named(kind, /, **fields):
        return kinds.setdefault(kind, fields)

    union = {"oneOf": [ref("schemas")], "discriminator": named("Discriminator", propertyName="k")}
    members = {"a": named("Schema", oneOf=[ref("schemas")]), "b": union}
    media = named("Media Type", schema={"properties": members}, encoding={"a": named("Encoding")})
    parameter = named("Parameter", name="p", examples={"a": named("Example"), "b": ref("examples")})
    parameter["in"] = "query"
    response = named(
        "Response",
        headers={"A": named("Header"), "B": ref("headers")},
        links={"a": named("Link"), "b": ref("links")},
        content={"text/plain": ref("mediaTypes")},
    )
    operation = named(
        "Operation",
        parameters=[parameter, named("Reference", **ref("parameters"))],
        requestBody=named("Request Body", content={MULTIPART: media}),
        responses=named("Responses", **{"200": response, "400": ref("responses")}),
        security=[named("Security Requirement")],
    )
    other = {"requestBody": ref("requestBodies"), "callbacks": {"a": ref("callbacks")}}
    other["callbacks"]["b"] = named("Callback")
    paths = {"/a": named("Path Item", post=operation), "/b": ref("pathItems"), "/c": {"put": other}}
    components = {group: {"It": first} for group, (first, _) in COMPONENTS.items()}
    components["securitySchemes"]["A"] = named("Security Scheme", type="apiKey", name="a")
    components["securitySchemes"]["B"] = named("Security Scheme of HTTP", type="http")
    components["pathItems"]["Other"] = {"head": {}}
    variables = {"v": named("Server Variable", default="v1")}
    document = named(
        "OpenAPI",
        openapi="3.2.0",
        info=named("Info", contact=named("Contact"), license=named("License")),
        servers=[named("Server", url="/{v}", variables=variables)],
        tags=[named("Tag", externalDocs=named("External Documentation"))],
        paths=named("Paths", **paths),
        components=named("Components", **components),
    )
    return document, kinds


def without_prose(_steps, schema):
    return {name: each for name, each in schema.items() if name != "externalDocs"}


def reading(document):
    """What a run would go by, and what it would say that it has left out."""
    description = Description(json.loads(json.dumps(document)), "api", None, {})
    client = connect("http://127.0.0.1/v1", "--url", TargetOptions())
    endpoints = endpoints_of(client, description, description.operations)
    said = [why for each in endpoints for _, why in each.gaps]
    said += unread_notes(description.document)
    read = [description.version, description.security_schemes]
    for each in description.operations:
        callbacks = [call.label for calls in each.callbacks.values() for call in calls]
        read += (each.label, each.parameters, each.body, each.responses, each.security)
        read += (each.servers, each.is_named_by("tag:t"), each.is_named_by("id"), callbacks)
        read += [each.deprecated]
    body = description.operations[0].body
    for steps in filter(None, (each.schema for each in body.content.values())) if body else ():
        root = description.schema(steps, Direction.REQUEST).root
        read += [transformed(each.source, without_prose) for each in root.reachable()]
    return to_builtins(read), " ".join(said)


_SERIALISED = {
    "required": True,
    "deprecated": True,
    "example": 5,
    "examples": {"c": {"value": 5}},
    "style": "deepObject",
    "schema": WHOLE,
    "content": JSON,
}
_SERVERS = [{"url": "/v2"}]
# For each kind of object, its fields with a value that changes the reading.
READ = {
    "OpenAPI": {
        "openapi": "3.0.3",
        "servers": _SERVERS,
        "paths": {"/d": {"get": {}}},
        "security": [{"A": []}],
    },
    "Server": {"url": "/v2", "variables": {}},
    "Server Variable": {"enum": ["v1", "v2"], "default": "v2"},
    "Paths": {"/d": {"get": {}}},
    "Path Item": {
        **ref("pathItems", "Other"),
        **{method: {} for method in METHODS},
        "additionalOperations": {"COPY": {}},
        "servers": _SERVERS,
        "parameters": [{"name": "q", "in": "header"}],
    },
    "Operation": {
        "tags": ["t"],
        "operationId": "id",
        "parameters": [],
        "requestBody": {"content": JSON},
        "responses": {},
        "deprecated": True,
        "security": [],
        "servers": _SERVERS,
    },
    "Parameter": {
        **_SERIALISED,
        "name": "q",
        "in": "cookie",
        "allowEmptyValue": True,
        "explode": False,
        "allowReserved": True,
    },
    "Request Body": {"content": JSON, "required": True},
    "Media Type": {
        "schema": TEXT,
        "itemSchema": TEXT,
        "example": {},
        "examples": {"a": {"value": {}}},
        "encoding": {},
    },
    "Encoding": {
        "contentType": "image/png",
        "headers": {"A": {}},
        "style": "deepObject",
        "explode": False,
        "allowReserved": True,
    },
    "Responses": {"default": {}, "4XX": {}},
    "Response": {"headers": {}, "content": JSON, "links": {}},
    "Callback": {"{$url}": {"post": {}}},
    "Example": {"dataValue": 5, "value": 5},
    "Link": {"operationRef": "#/paths/~1c/put", "operationId": "id", "parameters": {"a": 1}},
    "Header": {**_SERIALISED, "explode": True},
    "Schema": {"discriminator": {"propertyName": "k"}, "example": {}},
    "Discriminator": {"propertyName": "j", "mapping": {"a": "It"}, "defaultMapping": "It"},
    "Security Scheme": {"type": "oauth2", "name": "b", "in": "query"},
    "Security Scheme of HTTP": {"scheme": "basic"},
    "Security Requirement": {"A": []},
}
# With a value, and the words that then say so. The fields of XML and OAuth objects go with these.
REPORTED = {
    "OpenAPI": {"webhooks": ({"made": {}}, "webhooks")},
    "Operation": {"callbacks": ({"done": {}}, "its callback 'done' is not awaited")},
    "Media Type": {
        "prefixEncoding": ([{}], "`prefixEncoding`"),
        "itemEncoding": ({}, "`itemEncoding`"),
    },
    "Encoding": {
        "encoding": ({}, "`encoding`"),
        "prefixEncoding": ([{}], "`prefixEncoding`"),
        "itemEncoding": ({}, "`itemEncoding`"),
    },
    "Example": {"serializedValue": ("a", "`serializedValue`"), "externalValue": ("a", "`external")},
    "Link": {"requestBody": ("$url", "`requestBody` of links"), "server": (*_SERVERS, "`server`")},
    "Schema": {"xml": ({"name": "a"}, "`xml`")},
    "Security Scheme": {
        "bearerFormat": ("JWT", "`bearerFormat`"),
        "flows": ({"password": {}}, "OAuth flows"),
        "openIdConnectUrl": ("/a", "OAuth flows"),
        "oauth2MetadataUrl": ("/a", "OAuth flows"),
    },
}
# They are for people, and promise nothing of a request or a response.
PROSE = {
    "OpenAPI": "info tags externalDocs",
    "Info": "title summary description termsOfService contact license version",
    "Contact": "name url email",
    "License": "name identifier url",
    "Server": "description name",
    "Server Variable": "description",
    "Path Item": "summary description",
    "Operation": "summary description externalDocs",
    "External Documentation": "description url",
    "Parameter": "description",
    "Request Body": "description",
    "Response": "summary description",
    "Example": "summary description",
    "Link": "description",
    "Header": "description",
    "Tag": "name summary description externalDocs parent kind",
    "Reference": "summary description",
    "Schema": "externalDocs",
    "Security Scheme": "description deprecated",
}


def rows(table):
    return [(kind, name) for kind, fields in table.items() for name in fields]


def with_field(kind, name, value):
    document, kinds = sample()
    kinds[kind][name] = value
    return reading(document)


@pytest.fixture(scope="module")
def usual():
    return reading(sample()[0])


@pytest.mark.parametrize(("kind", "name"), rows(READ))
def test_a_field_is_read(kind, name, usual):
    assert with_field(kind, name, READ[kind][name])[0] != usual[0]


@pytest.mark.parametrize("group", COMPONENTS)
def test_a_component_is_read(group, usual):
    document, kinds = sample()
    kinds["Components"][group]["It"] = COMPONENTS[group][1]
    assert reading(document)[0] != usual[0]


@pytest.mark.parametrize(("kind", "name"), rows(REPORTED))
def test_a_field_is_reported(kind, name, usual):
    value, words = REPORTED[kind][name]
    assert words in with_field(kind, name, value)[1] and words not in usual[1]


@pytest.mark.parametrize(("kind", "name"), rows({k: v.split() for k, v in PROSE.items()}))
def test_prose_changes_nothing(kind, name, usual):
    assert with_field(kind, name, "Words") == usual


def test_the_dialect_is_read():
    with pytest.raises(InputError, match="unknown"):
        with_field("OpenAPI", "jsonSchemaDialect", "https://example.com/dialect")


def test_self_is_the_base_of_references(usual):
    document, kinds = sample()
    kinds["Reference"]["$ref"] = "https://example.com/api#/components/parameters/It"
    with pytest.raises(InputError, match="cannot resolve"):
        reading(document)
    assert reading({**document, "$self": "https://example.com/api"}) == usual
