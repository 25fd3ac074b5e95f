"""A code forge: composite keys, numbers beside ids, and sets that are written as arrays."""

import json
import re
from itertools import count
from pathlib import Path

import pytest

from conformance import api
from tests.live.http.kit import serving
from tests.live.operations.library import Library, closed

WORD = {"type": "string", "pattern": "^[a-z]{1,12}$"}
TAGS = {"type": "array", "items": {"enum": ["bug", "docs", "easy"]}, "minItems": 2, "maxItems": 3}
ISSUE = closed({"title": WORD, "body": WORD, "state": WORD, "tags": TAGS})
NEW_REPO = closed({"name": WORD}, "name")


def operation(model=None, takes=None, status="200"):
    def content(schema):
        return {"content": {"application/json": {"schema": schema}}} if schema else {}

    gives = content(model and {"$ref": f"#/components/schemas/{model}"})
    body = {"requestBody": {"required": True, **content(takes)}} if takes else {}
    return {"responses": {status: {"description": "", **gives}}, **body}


PATHS = {
    "/user/repos": {"post": operation("Repo", NEW_REPO, "201")},
    "/imports/repos": {"post": operation("Job", NEW_REPO, "202")},
    "/repos/{owner}/{repo}": {"get": operation("Repo")},
    "/repos/{owner}/{repo}/issues": {"post": operation("Issue", ISSUE, "201")},
    "/repos/{owner}/{repo}/issues/{index}": {
        "parameters": [{"name": "index", "in": "path", "schema": {"type": "integer"}}],
        "get": operation("Issue"),
        "patch": operation("Issue", ISSUE),
        "delete": operation(status="204"),
    },
}


class Forge:
    def __init__(self, patch=dict, keep=dict):
        self.patch, self.keep, self.repos, self.numbers = patch, keep, {}, count(1)

    def __call__(self, request):
        _, first, *rest = request.path.split("/")
        if first != "repos":
            return self.create(request, is_import=first == "imports")
        if rest[0] != "ann" or (issues := self.repos.get(rest[1])) is None:
            return 404, {}
        if not rest[2:]:
            return 200, {"name": rest[1]}
        sent = Library().read(request, ISSUE) if request.method[0] == "P" else {}
        if sent is None:
            return 422, {}
        if not rest[3:]:
            number = next(self.numbers)
            issues[number] = {"id": number * number, "number": number, **self.keep(sent)}
            return 201, issues[number]
        number = int(rest[3]) if re.fullmatch("[0-9]{1,9}", rest[3]) else 0
        if request.method == "DELETE":  # of an id that names nothing too
            issues.pop(number, None)
            return 204, b""
        if number not in issues:
            return 404, {}
        if request.method == "PATCH":
            issues[number] |= self.keep(self.patch(sent))
        else:
            issues[number].get("tags", []).reverse()
        return 200, issues[number]

    def create(self, request, *, is_import):
        if (new := Library().read(request, NEW_REPO)) is None:
            return 422, {}
        if is_import:
            return 202, {"id": 1}
        self.repos.setdefault(name := new["name"], {})
        link = f"https://forge.test/repos/ann/{name}"
        return 201, {"id": 7, "name": name, "owner": {"login": "ann"}, "url": link}


def fuzz(forge):
    models = {name: {"type": "object"} for name in ("Repo", "Job", "Issue")}
    description = {"openapi": "3.1.0", "paths": PATHS, "components": {"schemas": models}}
    Path("api.json").write_text(json.dumps(description))
    only = [
        "*:sequence:*",
        "state:*",
        "*::plain",
        "*:/tags*",
        "*:/body:*",
        "*:/state:*",
        "*index:*",
    ]
    with serving(forge) as server:
        flags = {"seed": 1, "examples": 0, "allow_delete": True, "only": only}
        return api.fuzz(openapi="api.json", url=server.url, **flags), server.seen


def test_every_operation_is_reached_and_no_state_is_faulted():
    report, seen = fuzz(Forge())
    assert [(cause.code, cause.invariant) for cause in report.causes] == [
        ("type-not-enforced", "validation")  # DELETE takes any text for a number
    ]
    assert not [each for each in report.results if each.status == "error"]
    assert any(each.method == "PATCH" and b"tags" in each.body for each in seen)


def without(*names, unless=lambda _: False):
    return lambda sent: {k: v for k, v in sent.items() if k not in names or unless(v)}


@pytest.mark.parametrize(
    ("forge", "code", "places"),
    [
        (Forge(lambda sent: {"body": "", "state": ""} | sent), "patch-changes-more", 2),
        (Forge(without("body", "state")), "update-ignored", 2),
        (Forge(keep=without("state", unless=lambda value: len(value) < 3)), "value-changed", 1),
    ],
)
def test_one_slip_is_one_cause_in_however_many_members_and_ways_it_shows(forge, code, places):
    report, _ = fuzz(forge)
    (cause,) = (each for each in report.causes if each.invariant == "state")
    assert (cause.code, len(cause.findings[0].places)) == (code, places)
