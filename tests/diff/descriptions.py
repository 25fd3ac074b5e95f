"""Small descriptions, a part at a time."""

from tests.diff.kit import INTEGER, STRING

JSON, FORM = "application/json", "application/x-www-form-urlencoded"
LIST = {"type": "array", "items": STRING}
SCHEMES = {
    "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
    "same": {"type": "apiKey", "in": "header", "name": "x-key"},
    "query": {"type": "apiKey", "in": "query", "name": "X-Key"},
    "oauth": {"type": "oauth2", "flows": {"clientCredentials": {}, "password": {}}},
    "machines": {"type": "oauth2", "flows": {"clientCredentials": {}}},
}


def described(operation, path="/things", version="3.0.3", **schemas):
    item = {"post": {"responses": {"200": {}}} | operation}
    components = {"schemas": schemas, "securitySchemes": SCHEMES}
    return {"openapi": version, "paths": {path: item}, "components": components}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def content(schema, media_type=JSON):
    return {"content": {media_type: {"schema": schema}}}


def takes(schema, media_type=JSON, **more):
    return {"requestBody": content(schema, media_type) | more}


def gives(schema, status="200", media_type=JSON):
    return {"responses": {status: content(schema, media_type)}}


def asks(schema, where="query", name="q", **more):
    return {"parameters": [{"in": where, "name": name, "schema": schema, **more}]}


def statuses(*keys):
    return {"responses": {key: {} for key in keys}}


def header(**declared):
    return {"responses": {"200": {"headers": {"Left": {"schema": INTEGER} | declared}}}}


def secured(*options):
    return {"security": [*options]}


def served(url):
    return {"servers": [{"url": url}]}


def calls_back(operation):
    return {"callbacks": {"done": {"{$request.query.url}": {"post": operation}}}}
