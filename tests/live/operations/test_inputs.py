"""Every input is swept, and every response is judged."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from conformance import api
from conformance.invariants.responses import ResponseJudge
from conformance.openapi.description import Description
from conformance.targets.api.inputs import Parameters, compose_parameters
from conformance.targets.http.disclosure import Disclosure
from conformance.targets.http.wire import Response
from tests.live.http.kit import command, serving
from tests.live.operations.library import Library, closed

CODE = {"type": "string", "pattern": "^[a-z][a-z0-9-]{0,15}$"}
COUNT = {"type": "integer", "minimum": 1, "maximum": 3}
DONE = {"responses": {"200": {"description": "Done"}}}
BEARER = {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}


def document(paths, **more):
    return {"openapi": "3.1.0", "paths": paths, **more}


def fuzz(paths, answer, more=None, **flags):
    Path("api.json").write_text(json.dumps(document(paths, **more or {})))
    with serving(answer) as server:
        report = api.fuzz(openapi="api.json", url=server.url, seed=1, **{"examples": 0} | flags)
    return [cause.code for cause in report.causes], report, server.seen


@pytest.mark.parametrize(
    ("schema", "value", "is_decisive"),
    [
        (COUNT, 4, True),
        (COUNT, "one", True),
        (COUNT, "2", False),
        (COUNT, "+2", False),
        (COUNT, [2, 9], False),
        (COUNT, "", False),
        (CODE, "a\n", True),
        (CODE, True, False),
        ({"type": "boolean"}, 1, False),
        ({"type": "boolean"}, 2, True),
        ({"type": "array", "items": COUNT}, ["1"], False),
        ({"type": "array", "items": COUNT}, 1, False),
        ({"type": "array", "items": COUNT}, [1, 4], True),
    ],
)
def test_a_near_miss_counts_only_if_it_is_still_one_as_text(schema, value, is_decisive):
    get = {"parameters": [{"name": "q", "in": "query", "schema": schema}]}
    description = Description(document({"/": {"get": get}}), "api", None, {})
    (operation,) = description.operations
    compose_parameters(description, operation, operation.parameters)
    parameters = Parameters(description, operation, operation.parameters)
    label = parameters.label(text := json.dumps({"query": {"q": value}}))
    assert (label.expect, parameters.is_decisive(text, label)) == ("reject", is_decisive)


@pytest.mark.parametrize("is_lax", [False, True])
def test_a_form_is_swept_with_its_roles(is_lax):
    form = {"type": "object", "required": ["code"], "properties": {"code": CODE}}
    content = {"application/x-www-form-urlencoded": {"schema": form}}
    post = DONE | {"requestBody": {"required": True, "content": content}}

    def answer(request):
        code = parse_qs(request.body.decode()).get("code", [""])[-1]
        return (200 if (re.match if is_lax else re.fullmatch)(CODE["pattern"], code) else 400), {}

    codes, report, _ = fuzz({"/": {"post": post}}, answer, only=["identifiers:*"])
    assert codes == ["trailing-newline-accepted"] * is_lax
    assert report.exit_status == is_lax


def test_a_shared_parameter_is_swept_lightly_and_still_at_its_edges():
    get = {"get": DONE | {"parameters": [{"name": "n", "in": "query", "schema": COUNT}]}}

    def answer(request):
        allowed = "1234" if request.path == "/d" else "123"
        return (200 if re.fullmatch(rf"/.(\?n=[{allowed}])?", request.target) else 400), {}

    _, report, _ = fuzz(dict.fromkeys(("/a", "/b", "/c", "/d"), get), answer)
    assert [(each.code, each.where[0].contract) for each in report.causes] == [
        ("range-not-enforced", "GET /d")
    ]
    assert any("with the same member" in note for note in report.notes)


def test_a_near_miss_is_made_of_the_real_id():
    key = [{"name": "id", "in": "path", "required": True, "schema": CODE}]
    paths = {"/a": {"post": DONE}, "/a/{id}": {"get": DONE | {"parameters": key}}}

    def answer(request):
        is_found = request.path.removesuffix("%0A") in ("/a", "/a/zq-17")
        return (200, {"id": "zq-17"}) if is_found else (404, {})

    codes, report, _ = fuzz(paths, answer, only=["*newline*"])
    assert codes == ["trailing-newline-accepted"]
    assert "/a/zq-17%0A" in report.causes[0].findings[0].curl


@pytest.mark.parametrize(
    ("takes", "message"),
    [
        (lambda given: given == "Bearer sesame-17", None),
        (lambda given: given is not None, "wrong credentials are accepted"),
        (lambda given: True, "a request with no credentials is accepted"),
    ],
)
def test_a_secured_operation_is_asked_without_the_right_credentials(takes, message):
    paths = {"/": {"get": DONE | {"security": [{"key": []}]}}}
    given = {"more": {"components": BEARER}, "header": "Authorization: Bearer sesame-17"}

    def answer(request):
        return (200 if takes(request.headers["Authorization"]) else 401), {}

    _, report, _ = fuzz(paths, answer, **given)
    assert [cause.message for cause in report.causes] == [message] * bool(message)
    _, report, seen = fuzz(paths, answer, **given, skip_auth_checks=True)
    assert report.exit_status == 0
    assert {each.headers["Authorization"] for each in seen} == {"Bearer sesame-17"}
    (transport,) = (each for each in report.results if each.invariant == "transport")
    assert (transport.status, "--skip-auth-checks" in transport.reason) == ("partial", True)


@pytest.mark.parametrize(
    ("other", "codes"),
    [
        ((405, {}, {"Allow": "GET"}), []),
        ((405, {}), ["unsupported-method"]),
        ((200, {}), ["unsupported-method"]),
    ],
)
def test_other_methods_are_sent_only_if_asked_for(other, codes):
    def answer(request):
        return (200, {}) if request.method == "GET" else other

    assert fuzz({"/": {"get": DONE}}, answer)[0] == []
    assert fuzz({"/": {"get": DONE}}, answer, other_methods=True)[0] == codes


@pytest.mark.parametrize(
    ("listed", "is_strict", "codes"),
    [
        ({}, False, []),
        ({}, True, ["response-status-undocumented"]),
        ({"4XX": {"description": "Refused"}}, True, []),
    ],
)
def test_unlisted_error_statuses_are_one_cause_if_asked_for(listed, is_strict, codes):
    def answer(request):
        path, _, query = request.target.partition("?")
        is_valid = query in ("", "n=1", "n=2", "n=3")
        return (200 if is_valid else 400 if path == "/a" else 422), {}

    count = {"name": "n", "in": "query", "schema": COUNT}
    get = {"parameters": [count], "responses": DONE["responses"] | listed}
    found, report, _ = fuzz(
        {"/a": {"get": get}, "/b": {"get": get}}, answer, strict_statuses=is_strict
    )
    assert found == codes
    assert any("--strict-statuses" in note for note in report.notes) != is_strict


@pytest.mark.parametrize("rows", [[], [{"id": 1}]])
def test_a_whole_collection_is_not_deleted_even_if_it_looks_empty(rows):
    paths = {"/rows": {"get": DONE, "delete": DONE}}
    _, report, seen = fuzz(paths, lambda _: (200, rows), allow_delete=True)
    assert ("DELETE" in [each.method for each in seen], report.exit_status) == (False, 0)


def test_a_crash_on_another_media_type_is_one_cause():
    def answer(request):
        return (500 if request.headers["Content-Type"] else 200), {}

    assert fuzz({"/a": {"get": DONE}, "/b": {"post": DONE}}, answer)[0] == ["crash"]


def test_an_operation_that_accepts_nothing_can_still_crash():
    post = taking({"type": "object"})

    def answer(request):
        return {"/a": 200}.get(request.path, 500 if request.json == [] else 400), {}

    assert fuzz({"/a": {"get": DONE}, "/b": {"post": post}}, answer)[0] == ["crash"]


def test_a_post_that_is_sent_again_is_counted():
    def answer(request):
        return None if request.number == 1 else (200, {})

    _, report, seen = fuzz({"/": {"post": DONE}}, answer, allow_write="POST")
    assert len([each for each in seen if not each.headers["Content-Type"]]) == 3
    assert "2 POST requests repeated an earlier one, 1 of them after no clear" in str(report.notes)


SECRET = {"properties": {"pin": {"type": "string", "writeOnly": True}}, "required": ["pin"]}
RESPONSES = {
    "200": {
        "content": {
            "application/json": {"schema": SECRET},
            "application/jsonl": {"itemSchema": COUNT},
        }
    },
    "302": {"headers": {"Location": {"required": True}, "X-Left": {"schema": COUNT}}},
    "4XX": {"content": {"application/problem+json": {"schema": {"required": ["title"]}}}},
}


@pytest.mark.parametrize(
    ("status", "headers", "body", "code"),
    [
        (200, {"content-type": "application/json; charset=utf-8"}, b"{}", None),
        (200, {"content-type": "application/json"}, b'{"pin":"1"}', "write-only-member-returned"),
        (200, {"content-type": "application/jsonl"}, b"1\n2\n", None),
        (200, {"content-type": "application/jsonl"}, b"1\n4\n", "response-breaks-schema"),
        (302, {"location": "/", "x-left": "2"}, b"", None),
        (302, {}, b"", "response-header"),
        (302, {"location": "/", "x-left": "4"}, b"", "response-header"),
        (401, {"content-type": "application/problem+json"}, b"{}", "response-breaks-schema"),
        (422, {"content-type": "text/html"}, b"<p>", "response-media-type"),
        (414, {"content-type": "text/html"}, b"<p>", None),
    ],
)
def test_each_response_is_judged(status, headers, body, code):
    description = Description(document({"/": {"get": {"responses": RESPONSES}}}), "api", None, {})
    judge = ResponseJudge(description, description.operations[0], Disclosure())
    found = judge.failures(Response(status, headers, body))
    assert [each.diagnosis.code for each in found] == [code] * bool(code)


TAG = {"name": "If-Tag", "in": "header", "schema": {"type": "string", "pattern": r"^v[0-9]+$|\*"}}


def tag_of(request):
    return request.headers.get("if-tag", "*")


def test_a_crash_on_one_header_is_one_cause_in_any_mix_of_parameters():
    others = [{"name": name, "in": "query", "schema": {"type": "boolean"}} for name in "xy"]
    get = {"get": DONE | {"parameters": [TAG, *others]}}

    def answer(request):
        if not re.fullmatch(r"/.(\?(&?[xy]=(true|false))+)?", request.target):
            return 400, {}
        if re.fullmatch(r"v[0-9]+|\*", tag_of(request)):
            return 200, {}
        return (500 if "*" in tag_of(request) else 400), {}

    paths = dict.fromkeys(("/a", "/b", "/c", "/d", "/e"), get)
    codes, report, _ = fuzz(paths, answer, examples=10)
    assert (codes, len(report.causes[0].where)) == (["crash"], 5)


def test_a_parameter_that_is_matched_from_its_start_is_blamed():
    def answer(request):
        return (200 if re.match(TAG["schema"]["pattern"], tag_of(request)) else 400), {}

    codes, _, _ = fuzz({"/": {"get": DONE | {"parameters": [TAG]}}}, answer)
    assert codes == ["partial-match-refused"]


def test_a_parameter_that_must_name_something_is_not_blamed_for_its_open_pattern():
    owner = {"name": "owner", "in": "query", "schema": {"type": "string", "pattern": "^u"}}

    def answer(request):
        return (200 if request.target in ("/", "/?owner=u") else 400), {}

    assert fuzz({"/": {"get": DONE | {"parameters": [owner]}}}, answer)[0] == []


def test_a_parameter_with_a_misspelt_place_is_not_passed():
    get = DONE | {"parameters": [{"name": "n", "in": "querry", "schema": COUNT}]}
    _, report, _ = fuzz({"/": {"get": get}}, lambda request: (200, {}))
    (result,) = (each for each in report.results if each.invariant == "validation")
    assert (result.status, "'querry'" in result.reason) == ("partial", True)


def test_a_parameter_that_is_ignored_is_one_cause_with_or_without_others():
    limit = {"name": "limit", "in": "query", "schema": {"type": "integer"}}
    paths = {
        "/a": {"get": DONE | {"parameters": [limit]}},
        "/b": {
            "get": DONE | {"parameters": [limit, {"name": "n", "in": "query", "schema": COUNT}]}
        },
    }

    def answer(request):
        given = parse_qs(request.target.partition("?")[2]).get("n", ["1"])
        return (200 if set(given) <= {"1", "2", "3"} else 400), {}

    assert fuzz(paths, answer)[0] == ["type-not-enforced"]


def test_a_number_that_overflows_is_one_crash_as_an_id_and_in_a_body():
    whole = {"type": "integer"}
    content = {"application/json": {"schema": closed({"title": whole})}}
    paths = {
        "/a/{id}": {"get": DONE | {"parameters": [{"name": "id", "in": "path", "schema": whole}]}},
        "/b": {"post": DONE | {"requestBody": {"content": content}}},
    }

    def answer(request):
        if re.search(
            r"(^|[/:])-?[0-9]{19}", f"{request.path}/{request.body.decode(errors='replace')}"
        ):
            return 500, "<title>Server Error</title>"
        return (200 if request.path in ("/a/1", "/b") else 404), {}

    assert fuzz(paths, answer)[0].count("crash") == 1


def taking(schema):
    content = {"application/json": {"schema": schema}}
    return DONE | {"requestBody": {"required": True, "content": content}}


def test_a_response_of_another_type_is_one_cause_for_all_that_it_lacks():
    schema = {"type": "object", "required": ["name", "size", "version"]}
    gives = {"description": "", "content": {"application/json": {"schema": schema}}}
    found, _, _ = fuzz({"/": {"get": {"responses": {"200": gives}}}}, lambda _: (200, {"id": 1}))
    assert found == ["response-breaks-schema"]


def test_a_free_form_member_may_have_a_language_of_its_own():
    schema = closed({"where": {"type": "object"}})

    def answer(request):
        if (query := Library().read(request, schema)) is None:
            return 400, {}
        clauses = [each for each in query.get("where", {}).values() if isinstance(each, dict)]
        return (200 if all(each.keys() <= {"$eq"} for each in clauses) else 400), {}

    found, report, _ = fuzz({"/query": {"post": taking(schema)}}, answer)
    assert found == []
    assert any("the value at /where" in each.reason for each in report.results if each.reason)


def test_a_check_that_a_creation_and_an_update_share_is_one_cause():
    name = {"type": "string", "maxLength": 20}
    schemas = {
        "POST": closed({"name": name}),
        "PATCH": closed({"name": {"anyOf": [name, {"type": "null"}]}}),
    }

    def answer(request):
        sent = Library().read(request, schemas[request.method])
        is_word = sent is not None and re.fullmatch("[a-z]*", sent.get("name") or "")
        return (200 if is_word else 422), {}

    paths = {"/me": {method.lower(): taking(schema) for method, schema in schemas.items()}}
    found, report, _ = fuzz(paths, answer, allow_write="/me")
    assert (found, len(report.causes[0].findings)) == (["unstated-constraint"], 2)


def test_what_is_made_under_a_made_up_parent_is_read_back_there():
    shelves, books = [], set()
    made = {"responses": {"201": {"description": ""}}}
    paths = {
        "/shelves": {"post": made},
        "/shelves/{shelf}": {"get": DONE},
        "/shelves/{shelf}/books": {"post": made},
        "/shelves/{shelf}/books/{id}": {"get": DONE},
    }

    def answer(request):
        if request.method == "GET":
            return (200 if request.path in books else 404), {}
        shelves.append(key := str(len(shelves) + 100))
        books.add(f"{request.path}/{key}")
        return 201, {"id": key}

    found, _, seen = fuzz(paths, answer)
    assert found == []
    assert any(each.method == "POST" and "/shelves/a/" in each.path for each in seen)


def test_a_dry_run_says_why_a_body_will_not_be_swept():
    paths = {"/": {"post": taking({"type": "OBJECT"})}}
    Path("api.json").write_text(json.dumps(document(paths)))
    with serving(lambda _: (200, {})) as server:
        done = command("fuzz", "--openapi", "api.json", "--url", server.url, "--dry-run")
    assert not server.seen
    assert '"OBJECT" is not a type' in done.output


def test_a_put_is_reached_where_every_id_is_taken():
    write = taking(closed({"count": COUNT}))
    paths = {"/things": {"post": write}, "/things/{id}": {"get": DONE, "put": write}}
    _, report, seen = fuzz(paths, lambda _: (200, {"id": 7}), only=["*::plain"], allow_write="PUT")
    assert not report.problems
    assert {each.path for each in seen if each.method == "PUT"} == {"/things/7"}
