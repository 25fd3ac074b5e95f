"""OpenAPI as its specification has it: what keeps a description passes, and the rest fails."""

from email import message_from_bytes
from urllib.parse import parse_qs, unquote

import pytest

from tests.live.operations.library import closed
from tests.live.operations.table import FLAG, NAMED, TEXT, WHOLE, Api, Table, codes, having, result

FILE = {**TEXT, "format": "binary"}
LINES = "application/jsonl"


def query(request):
    return parse_qs(request.target.partition("?")[2], keep_blank_values=True)


def taking(is_valid, parameter=None, **more):
    listed = [{"name": "p", "in": "query", "required": True, **parameter}] if parameter else []
    route = "GET /things" if parameter else "POST /things"
    return Api().add(
        route, lambda r: (204 if is_valid(r) else 422, b""), None, None, 204, listed, **more
    )


def posting(is_valid, media_type, **media):
    return taking(is_valid, requestBody={"required": True, "content": {media_type: media}})


def giving(answer, status="200", **response):
    return Api().add("GET /things", answer, responses={status: response})


def parts(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    message = message_from_bytes(head + request.body)
    listed = message.get_payload() if message.is_multipart() else []
    return {each.get_param("name", header="Content-Disposition"): each for each in listed}


def passes(service, **flags):
    run = service.fuzz(**flags)
    assert (run.exit_status, codes(run)) == (0, [])
    return run


def reasons(run):
    return " ".join(each.reason for each in run.results)


def test_an_object_that_is_sent_as_its_members_may_be_sent_as_nothing():
    def is_valid(request):
        return query(request).get("all", ["true"]) in (["true"], ["false"])

    passes(taking(is_valid, {"schema": having(all=FLAG)}))
    assert codes(taking(is_valid, {"schema": having("all", all=FLAG)}).fuzz())


@pytest.mark.parametrize("most", [1, 2])
def test_what_is_said_of_such_an_object_as_a_whole_is_checked(most):
    def is_valid(request):
        return 0 < len(query(request).keys() & {"a", "b"}) <= most

    schema = {**having(a=TEXT, b=TEXT), "minProperties": 1, "maxProperties": 1}
    assert (
        taking(is_valid, {"schema": closed(schema["properties"]) | schema}).fuzz().exit_status
        == most - 1
    )


@pytest.mark.parametrize("is_allowed", [True, False])
def test_an_empty_value(is_allowed):
    def is_valid(request):
        return query(request).get("p") in (["true"], ["false"], [""])

    run = taking(is_valid, {"schema": FLAG, "allowEmptyValue": is_allowed}).fuzz()
    assert run.exit_status == (not is_allowed)


def test_a_query_string_that_is_text():
    def is_valid(request):
        return unquote(request.target.partition("?")[2]) in ("a b", "c")

    content = {"text/plain": {"schema": {"enum": ["a b", "c"]}}}
    passes(taking(is_valid, {"in": "querystring", "content": content}))


def test_text_is_sent_in_the_charset_of_its_media_type():
    schema = {"enum": ["a", "é"]}
    media_type = "text/plain; charset=iso-8859-1"
    service = posting(lambda request: request.body in (b"a", b"\xe9"), media_type, schema=schema)
    passes(service)
    assert b"\xe9" in [each.body for each in service.seen]


def test_each_part_is_written_as_its_encoding_says():
    def is_valid(request):
        sent = parts(request)
        seen.update((name, each.get_content_type(), each["X-Kind"]) for name, each in sent.items())
        return True

    seen = set()
    kind = {"X-Kind": {"required": True, "schema": {"enum": ["k"]}}}
    encoding = {
        "photo": {"contentType": "image/*"},
        "note": {"headers": kind},
        "tree": {"contentType": "application/xml"},
    }
    schema = closed({"photo": FILE, "note": NAMED, "tree": NAMED}, "photo", "note")
    service = posting(is_valid, "multipart/form-data", schema=schema, encoding=encoding)
    run = service.fuzz(only=["*::plain"])
    assert seen == {("photo", "image/png", None), ("note", "application/json", "k")}
    assert "its part 'tree' is not written in application/xml" in reasons(run)


@pytest.mark.parametrize("files", [{"type": "file"}, {"type": "array", "items": {"type": "file"}}])
def test_a_file_of_swagger_is_any_bytes(files):
    def upload(request):
        scan = parts(request).get("scan") if "Content-Type" in request.headers else None
        return (200, b"\xff{") if scan and scan.get_filename() else (422, b"")

    scan = {"name": "scan", "in": "formData", "required": True, **files}
    responses = {"200": {"schema": {"type": "file"}}}
    service = Api(swagger="2.0").add("POST /scans", upload, parameters=[scan], responses=responses)
    del service.description["openapi"]
    service.description["produces"] = ["text/csv"]
    passes(service)
    service.description["paths"]["/scans"]["post"]["produces"] = ["text/csv"]
    assert codes(service.fuzz()) == ["response-media-type"]


@pytest.mark.parametrize(("cookie", "status"), [("b=2", 0), ("b", 1)])
def test_cookies_are_judged_one_by_one(cookie, status):
    answer = 200, b"", {"Set-Cookie": "other", "set-cookie": cookie}
    headers = {"Set-Cookie": {"schema": {**TEXT, "pattern": "^[a-z]=[0-9]$"}}}
    assert giving(lambda _: answer, headers=headers).fuzz().exit_status == status


def test_a_range_of_redirects_is_a_success_where_there_is_no_other():
    passes(giving(lambda _: (302, b""), "3XX"))


def test_a_path_with_a_suffix_is_not_taken_for_the_one_without():
    service = Api().add("GET /a/{id}.csv", lambda _: {}).add("GET /a/{id}", lambda _: {})
    assert result(passes(service), "GET /a/{id}.csv").cases


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        ((200, "1", {"Content-Type": "text/plain"}), []),
        ((200, "one", {"Content-Type": "text/plain"}), ["response-breaks-schema"]),
        ((406, ""), ["response-media-type"]),
        ((200, "1"), []),
    ],
)
def test_each_media_type_is_asked_for(answer, found):
    content = {"text/plain": {"schema": WHOLE}, "application/json": {"schema": WHOLE}}
    service = giving(
        lambda r: answer if r.headers["Accept"] == "text/plain" else 1, content=content
    )
    run = service.fuzz()
    assert codes(run) == found
    assert ("no response in text/plain" in reasons(run)) == (answer == (200, "1"))
    assert service.seen[0].headers["Accept"].startswith("application/json")


@pytest.mark.parametrize(
    ("media", "line", "status"),
    [
        ({"itemSchema": WHOLE}, b"1\n", 0),
        ({"itemSchema": WHOLE}, b"true\n", 1),
        ({"schema": WHOLE}, b"1\n", 0),
        ({"schema": {"type": "array", "items": WHOLE, "minItems": 10**6}}, b"1\n", 0),
    ],
)
def test_a_stream_that_never_ends_is_judged_by_its_start(media, line, status, monkeypatch):
    def stream(request):
        request.handler.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: {LINES}\r\n\r\n".encode())
        request.handler.wfile.write(line + b"[half")
        request.handler.rfile.read(1)  # until the client hangs up
        raise ConnectionError

    monkeypatch.setattr("conformance.targets.http.wire._STREAM_SECONDS", 0.05)
    run = giving(stream, content={LINES: media}).fuzz()
    assert run.exit_status == status
    assert "only the start of a stream" in reasons(run)


def test_an_operation_with_its_own_servers_stays_at_the_origin():
    service = Api(servers=[{"url": "https://api.example/v1"}])
    service.add("GET /usual", None).add("GET /newer", None, servers=[{"url": "/v2"}])
    service.add("POST /away", None, NAMED, servers=[{"url": "https://files.example/v1"}])
    service.add("GET /above", None, servers=[{"url": "/v1/../.."}])
    service.routes = {("GET", ".*"): (lambda _: {}, None, 200)}
    run = passes(service, base="/test/v1")
    assert {each.path for each in service.seen} == {"/test/v1/usual", "/test/v2/newer"}
    assert "its own `servers` are not at --url" in result(run, "POST /away").reason
    service.fuzz("/v1", include=["POST /away"], only=["*::plain"])
    assert {each.path for each in service.seen} == {"/v1/away"}


def test_a_run_says_what_it_has_not_used():
    service = Api(webhooks={"made": {"post": {}}}).add("GET /things", lambda _: {})
    assert any("not used or checked: webhooks" in each for each in passes(service).notes)


def test_writes_under_another_base_path_keep_to_what_the_run_has_made():
    table = Table(servers=[{"url": "/v1"}])
    for item in table.description["paths"].values():
        item["servers"] = [{"url": "/"}]
    passes(table, base="/v1", allow_delete=True)
    assert table.is_intact and any(each.method == "DELETE" for each in table.seen)
