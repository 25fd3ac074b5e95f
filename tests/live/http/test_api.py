"""`fuzz --openapi`."""

import json
import shlex
from pathlib import Path

import pytest

from tests.live.http.kit import ORDER, asgi, command, is_order, orders, serving

MONEY = {"type": "string", "pattern": r"^(0|[1-9][0-9]{0,5})\.[0-9]{2}$"}
OK = {"200": {"description": "ok"}}


def content(schema):
    return {
        "description": "it",
        "required": True,
        "content": {"application/json": {"schema": schema}},
    }


def parameter(name, where, schema):
    return {"name": name, "in": where, "required": True, "schema": schema}


def describe(paths, version="3.1.0", **more):
    info = {"title": "test", "version": "1"}
    Path("api.json").write_text(
        json.dumps({"openapi": version, "info": info, "paths": paths, **more})
    )


def fuzz_api(url, *flags, spec="api.json", examples=0):
    return command(
        "fuzz", "--openapi", spec, "--url", url, "--examples", examples, "--seed", 1, *flags
    )


@pytest.fixture(scope="module")
def shop():
    with asgi("tests.live.http.shop:app") as url:
        yield url


def test_a_correct_fastapi_service_passes(shop):
    done = fuzz_api(shop, spec=f"{shop}/openapi.json", examples=5)
    assert done.status == 0, done.output
    assert set(done.statuses("DELETE /accounts/{account}").values()) == {"not-checked"}
    assert done.statuses("GET /accounts/{account}")["decimals"] == "pass"


def test_each_slip_of_a_fastapi_service_is_one_finding(shop):
    done = fuzz_api(f"{shop}/faulty", spec=f"{shop}/faulty/openapi.json")
    failed = [
        (r["contract"], r["invariant"], len(r["failures"]))
        for r in done.report["results"]
        if r["failures"]
    ]
    assert failed == [
        ("GET /accounts/{account}", "decimals", 1),
        ("GET /search", "robustness", 1),
        ("POST /accounts/{account}/payments", "validation", 1),
    ]
    assert "/faulty/search?page=0" in done.findings[1]["curl"]
    assert command(*shlex.split(done.findings[2]["reproduce"])[1:]).status == 1


def test_only_the_chosen_operations_are_called_and_always_with_credentials():
    name = [parameter("name", "path", {"enum": ["me", "..", "a/b", "ann"], "type": "string"})]
    read = {
        "parameters": [*name, parameter("X-Key", "header", {"type": "string"})],
        "responses": OK,
    }
    with serving(lambda _: (200, {})) as server, serving(orders) as elsewhere:
        example = {"a": {"externalValue": f"{elsewhere.url}/example"}}
        query = {"name": "q", "in": "query", "schema": {"type": "string"}, "examples": example}
        describe(
            {
                "/users/{name}": {"get": read, "delete": {"parameters": name, "responses": OK}},
                "/users/me": {"get": {"tags": ["private"], "responses": OK}},
                "/find": {"get": {"parameters": [query], "responses": OK}},
            },
            servers=[{"url": elsewhere.url}],
        )
        flags = ("--exclude", "tag:private", "--header", "X-Key: sesame")
        fuzz_api(f"{server.url}/v1/", *flags, examples=5)
        paths = {each.path for each in server.seen}
        assert {(each.method, each.headers["X-Key"]) for each in server.seen} == {("GET", "sesame")}
        assert {"/v1/users/ann", "/v1/find"} <= paths
        assert all(p == "/v1/find" or p.rpartition("/")[0] == "/v1/users" for p in paths)
        assert not paths & {"/v1/users/me", "/v1/users/..", "/v1/users/%2E%2E", "/v1/users/a%2Fb"}
        server.seen.clear()
        assert fuzz_api(server.url, "--include", "DELETE").status == 2
        assert fuzz_api(server.url, "--exclude", "tag:privat").status == 2
        fuzz_api(server.url, "--include", "DELETE", "--allow-delete")
        assert not server.seen
        named = ("--include", "DELETE", "--allow-delete", "--param", "name=ann")
        fuzz_api(server.url, *named)
        assert not server.seen
        assert fuzz_api(server.url, *named, "--allow-write", "DELETE").status != 3
        assert {(each.method, each.path) for each in server.seen} >= {("DELETE", "/users/ann")}
        assert all("ann" in each.path.lower() for each in server.seen)
    assert not elsewhere.seen


@pytest.mark.parametrize("status", [401, 404, 429, 500])
def test_one_answer_to_everything_is_no_verdict(status):
    get = {"responses": {"404": content(MONEY)}}
    describe({"/orders": {"get": get, "post": {"requestBody": content(ORDER), "responses": OK}}})
    with serving(lambda _: (status, {})) as server:
        done = fuzz_api(server.url, "--max-retry-after", 0.05)
    assert (done.status, done.findings) == (3, [])
    assert f"HTTP {status}" in done.output
    assert not {"pass", "partial"} & {result["status"] for result in done.report["results"]}


def test_a_parameter_that_must_be_real_can_be_given():
    given = [parameter("shop", "path", {"type": "string"}), parameter("v", "query", {"enum": [7]})]
    post = {"parameters": given, "requestBody": content(ORDER), "responses": OK}
    post["responses"] = {**OK, "201": {"description": "Made"}}
    describe({"/{shop}/orders": {"post": post}})

    def answer(request):
        if request.path != "/zq-17/orders":
            return 404, ""
        return orders(request) if request.target.endswith("?v=7") else (400, "")

    with serving(answer) as server:
        lacking, done = fuzz_api(server.url), fuzz_api(server.url, "--param", "shop=zq-17")
    assert (lacking.status, lacking.findings) == (3, [])
    assert "--param" in lacking.output
    assert done.status == 0, done.output


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda _: (200, '"1.00"'), '"page" is neither required nor checked'),
        (lambda page: (200, "1.0") if page else (400, ""), "a decimal as a JSON number"),
        (lambda page: (200, '"1.00\\n"') if page else (400, ""), "breaks its schema's `pattern`"),
        (lambda page: (200, "NaN") if page else (400, ""), "is not JSON"),
        (lambda page: (202, "") if page else (400, ""), "HTTP 202 Accepted is not among"),
        (
            lambda page: (200, "", {"Content-Type": "text/csv"}) if page else (400, ""),
            "Content-Type",
        ),
    ],
)
def test_each_check_of_an_operation_can_fail(answer, message):
    page = parameter("page", "query", {"type": "integer", "minimum": 1, "maximum": 2})
    describe({"/price": {"get": {"parameters": [page], "responses": {"200": content(MONEY)}}}})
    with serving(lambda request: answer(request.target[-7:] in ("?page=1", "?page=2"))) as server:
        done = fuzz_api(server.url)
    assert done.status == 1
    assert [message in each for each in done.messages] == [True], done.messages


def test_a_resource_that_outlives_its_deletion_is_found_through_links():
    number = [parameter("id", "path", {"type": "integer"})]
    links = {
        name: {"operationId": name, "parameters": {"id": "$response.body#/id"}} for name in "rd"
    }
    made = content({"type": "object", "properties": {"id": {"type": "integer"}}}) | {"links": links}
    gone = {
        "204": {
            "description": "gone",
            "links": {"r": {"operationId": "r", "parameters": {"id": "$request.path.id"}}},
        }
    }
    one = {
        "get": {"operationId": "r", "parameters": number, "responses": OK},
        "delete": {"operationId": "d", "parameters": number, "responses": gone},
    }
    describe({"/notes": {"post": {"responses": {"201": made}}}, "/notes/{id}": one})

    def answer(request):
        if request.method == "POST":
            return 201, {"id": 700_000 + request.number}
        if not request.path.startswith("/notes/70") or not request.path[7:].isdigit():
            return 404, ""
        return (204, "") if request.method == "DELETE" else (200, {})

    with serving(answer) as server:
        assert fuzz_api(server.url, examples=3).findings == []
        assert fuzz_api(server.url, "--allow-delete", examples=10).messages == [
            "deleted resource still available"
        ]


def test_a_description_in_several_files_with_members_for_one_direction():
    ordered = ORDER["properties"] | {"id": {"type": "integer", "readOnly": True}}
    order = ORDER | {"required": ["id", "item", "count"], "properties": ordered}
    Path("parts.yaml").write_text(
        json.dumps({"Order": order, "Body": content({"$ref": "#/Order"})})
    )
    body = {"$ref": "parts.yaml#/Body"}
    describe({"/": {"post": {"requestBody": body, "responses": {"200": body}}}}, "3.0.3")

    def numbered(request):
        return (200, request.json | {"id": 1}) if is_order(request.json) else (400, "")

    with serving(numbered) as server:
        done = fuzz_api(server.url)
        assert done.status == 0, done.output
        assert fuzz_api(server.url, "--echo").status == 0
        server.answer = orders
        assert fuzz_api(server.url).messages == ["the 200 response breaks its schema's `required`"]


@pytest.mark.parametrize("words", [("run", "--target"), ("fuzz", "--url")])
def test_one_schema_of_a_description_is_sent_without_its_read_only_members(words):
    ordered = ORDER["properties"] | {"id": {"type": "integer", "readOnly": True}}
    order = ORDER | {"required": ["id", "item", "count"], "properties": ordered}
    describe({}, components={"schemas": {"Order": order}})

    def status(more):
        with serving(lambda r: (201, r.json | more) if is_order(r.json) else (400, "")) as server:
            spec, (name, flag) = "api.json#/components/schemas/Order", words
            return command(name, spec, flag, server.url, "--echo", "--examples", 0).status

    assert (status({"id": 1}), status({"id": 1, "other": 1})) == (0, 1)


def test_a_version_that_is_a_number_is_bad_input():
    describe({}, 3.0)
    with serving(orders) as server:
        done = fuzz_api(server.url)
    assert (done.status, "in quotes" in done.output) == (2, True)


def test_swagger_2():
    post = {"parameters": [parameter("order", "body", ORDER)], "responses": OK}
    described = {"swagger": "2.0", "info": {"title": "t", "version": "1"}, "basePath": "/v1"}
    Path("api.json").write_text(json.dumps(described | {"paths": {"/orders": {"post": post}}}))
    with serving(lambda r: (200, "") if r.json == [] else orders(r)) as server:
        done = fuzz_api(f"{server.url}/v1")
    assert {each.path for each in server.seen} == {"/v1/orders"}
    assert [finding["text"] for finding in done.findings] == ["[]"]


def test_a_remote_reference_is_named_and_not_fetched():
    with serving(lambda _: (200, ORDER)) as server:
        remote = f"{server.url}/order.json"
        describe({"/": {"post": {"requestBody": content({"$ref": remote}), "responses": OK}}})
        done = fuzz_api(server.url)
        assert (done.status, server.seen) == (2, [])
        assert remote in done.output
        assert fuzz_api(server.url, "--ref", f"{remote}=order.json", "--dry-run").status == 3


def test_credentials_go_to_a_description_only_at_the_origin_of_the_api():
    describe({"/": {"get": {"responses": OK}}})
    with serving(lambda _: (200, Path("api.json").read_bytes())) as host, serving(orders) as api:
        for url in (api.url, host.url):
            fuzz_api(url, "--header", "X-Key: sesame", "--dry-run", spec=host.url)
    assert [each.headers["X-Key"] for each in host.seen] == [None, "sesame"]


def test_a_real_id_is_borrowed_from_another_operation():
    real = [parameter("id", "path", {"enum": ["zq-17"]})]
    any_id = [parameter("id", "path", {"type": "string"})]
    post = {"parameters": any_id, "requestBody": content(ORDER), "responses": OK}
    get = {"parameters": real, "responses": OK}
    describe({"/shops/{id}": {"get": get}, "/shops/{id}/orders": {"post": post}})

    def answer(request):
        if request.path == "/shops/zq-17/orders":
            return orders(request)
        return (200, {}) if request.path == "/shops/zq-17" else (404, "")

    with serving(answer) as server:
        done = fuzz_api(server.url)
    assert done.status == 0, done.output


def test_a_crash_that_takes_a_valid_parameter_and_a_body_is_kept():
    mode = [parameter("mode", "query", {"enum": ["plain", "odd"]})]
    describe({"/": {"post": {"parameters": mode, "requestBody": content(ORDER), "responses": OK}}})

    def answer(request):
        if request.target == "/?mode=odd" and is_order(request.json):
            return 500, ""
        return orders(request) if request.target == "/?mode=plain" else (400, "")

    with serving(answer) as server:
        (finding,) = fuzz_api(server.url).findings
    assert "mode=odd" in finding["curl"]


def test_a_service_that_dies_keeps_its_findings():
    post = {"post": {"requestBody": content(ORDER), "responses": OK}}
    describe({"/a": post, "/b": post})

    def answer(request):
        if request.number == 25:
            return request.handler.server.die()
        return 200, ""

    with serving(answer) as server:
        done = fuzz_api(server.url)
    assert "accepted" in done.messages[0]
    assert "does not answer" in done.output
    assert not {"pass", "partial"} & {result["status"] for result in done.report["results"]}


def test_a_credential_that_a_response_hands_on_is_not_put_in_a_request():
    link = {"read": {"operationId": "read", "parameters": {"id": "$response.body#/id"}}}
    made = content({"type": "object", "properties": {"id": {"type": "string"}}}) | {"links": link}
    name = [parameter("id", "path", {"type": "string"})]
    read = {"operationId": "read", "parameters": name, "responses": OK}
    describe({"/keys": {"post": {"responses": {"201": made}}}, "/keys/{id}": {"get": read}})

    def answer(request):
        key = request.headers["X-Key"]
        if request.method == "POST":
            return 201, {"id": key}
        return (500, "") if key in request.path else (200, {})

    with serving(answer) as server:
        done = fuzz_api(server.url, "--header", "X-Key: Vb7Qe2Rk9s", examples=3)
    assert not any("Vb7Qe2Rk9s" in each.target for each in server.seen)
    assert "Vb7Qe2Rk9s" not in done.output


def test_an_interrupted_run_keeps_what_was_found_in_later_operations(monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    post = {"post": {"requestBody": content(ORDER), "responses": OK}}
    priced = {"get": {"responses": {"200": content(MONEY)}}}
    describe({"/a": post, "/b": priced, "/c": priced})
    monkeypatch.setattr("conformance.engine.execution.Execution._run_phase", interrupt)
    prices = {"/b": "1.5", "/c": '"1.50"'}
    with serving(lambda r: (200, prices[r.path]) if r.path in prices else orders(r)) as server:
        done = fuzz_api(server.url)
    assert done.status == 1
    assert done.statuses("GET /b")["decimals"] == "fail"
    assert "pass" not in done.statuses().values()
