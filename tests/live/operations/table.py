"""A table behind an API, which is put together from single operations."""

import json
import re
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from conformance import api
from tests.live.http.kit import serving
from tests.live.operations.library import Library, closed

TEXT, WHOLE, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
NAME = {"type": "string", "maxLength": 12}
NAMED = closed({"name": NAME}, "name")
FEW = ["*::plain", "*::as-null", "*:sequence:*", "*:probe:*", "*:schemathesis:*"]


def having(*required, **members):
    return {"type": "object", "properties": members, "required": list(required)}


class Refused(Exception):
    pass


class Api:
    def __init__(self, **more):
        self.description, self.routes = {"openapi": "3.2.0", "paths": {}, **more}, {}

    def add(self, route, handle, takes=None, gives=None, status=200, parameters=(), **more):
        """`handle` gets the request, with `ids` and `sent`, and gives a body or a whole answer."""
        method, path = route.split()
        ids = [{"name": n, "in": "path", "schema": TEXT} for n in re.findall(r"{(\w+)}", path)]
        answer = {"content": {"application/json": {"schema": gives}}} if gives else {}
        operation = {"responses": {str(status): answer}, "parameters": [*ids, *parameters], **more}
        if takes:
            content = {"application/json": {"schema": takes}}
            operation["requestBody"] = {"required": True, "content": content}
        self.description["paths"].setdefault(path, {})[method.lower()] = operation
        self.routes[method, re.sub(r"{\w+}", "([^/]+)", path)] = handle, takes, status
        return self

    def __call__(self, request):
        for (method, pattern), (handle, takes, status) in self.routes.items():
            if method == request.method and (match := re.fullmatch(pattern, request.path)):
                request.ids = list(map(unquote, match.groups()))
                request.sent = takes and Library().read(request, takes)
                try:
                    answer = (422, {}) if takes and request.sent is None else handle(request)
                except Refused as refusal:
                    return refusal.args[0], {}
                if isinstance(answer, tuple):
                    return answer
                return status, b"" if answer is None else json.dumps(answer, default=int)
        return 404, {}

    def fuzz(self, base="", command=api.fuzz, **flags):
        Path("api.json").write_text(json.dumps(self.description))
        usual = {"seed": 1, "examples": 0} if command is api.fuzz else {}
        with serving(self) as server:
            self.seen = server.seen
            return command(openapi="api.json", url=server.url + base, **usual | flags)


class Table(Api):
    """It starts with two rows of somebody else's."""

    takes = NAMED
    inputs = ()

    def __init__(self, offers="create list read replace delete", **more):
        super().__init__(**more)
        self.theirs = {key: {"id": key, "name": f"Theirs {key}"} for key in ("1", "a")}
        self.rows, self.numbers = json.loads(json.dumps(self.theirs)), count(100)
        row = having("id", **{"id": TEXT, **self.takes["properties"]})
        offered = {
            "create": ("POST /things", self.takes, row, 201),
            "list": ("GET /things", None, {"type": "array", "items": row}, 200),
            "read": ("GET /things/{id}", None, row, 200),
            "replace": ("PUT /things/{id}", self.takes, row, 200),
            "change": ("PATCH /things/{id}", self.takes, row, 200),
            "delete": ("DELETE /things/{id}", None, None, 204),
        }
        for name in offers.split():
            route, *shape = offered[name]
            self.add(route, getattr(self, name), *shape, dict(self.inputs).get(name, ()))

    @property
    def is_intact(self):
        return all(self.rows.get(key) == row for key, row in self.theirs.items())

    def create(self, request):
        key = f"t{next(self.numbers)}"
        return self.rows.setdefault(key, {**request.sent, "id": key})

    def list(self, _request):
        return [*self.rows.values()]

    def read(self, request):
        if request.ids[0] not in self.rows:
            raise Refused(404)
        return self.rows[request.ids[0]]

    def replace(self, request):
        key = self.read(request)["id"]
        self.rows[key] = {**request.sent, "id": key}
        return self.rows[key]

    def change(self, request):
        return self.read(request).update(request.sent) or self.read(request)

    def delete(self, request):
        del self.rows[self.read(request)["id"]]


def codes(run):
    return [cause.code for cause in run.causes]


def result(run, operation, invariant="validation", entry="#"):
    wanted = operation, invariant, entry
    return next(
        each for each in run.results if (each.contract, each.invariant, each.entry) == wanted
    )
