"""A status is `pass` only for what was judged, with a control accepted after it."""

import json
from itertools import count
from pathlib import Path

import pytest

from conformance import api
from conformance.errors import NoVerdictError
from tests.live.http.kit import ORDER, orders, serving
from tests.live.operations.table import FEW, NAMED, TEXT, WHOLE, Api, Table, codes, having, result

SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
}


@pytest.mark.parametrize("status", [400, 403, 404])
def test_a_run_that_is_shut_out_half_way_has_no_verdict(status):
    def shutting(answer):
        calls = count()
        page = status, "<p>Out</p>", {"Content-Type": "text/html"}
        return lambda request: page if next(calls) > 8 else answer(request)

    service = Api().add("POST /orders", orders, ORDER).add("GET /health", lambda _: {})
    service.description["paths"]["/orders"]["post"]["responses"]["4XX"] = {
        "content": {"application/json": {}}
    }
    service.routes["POST", "/orders"] = shutting(orders), None, 200
    run = service.fuzz(only=["*:as-*", "*:schemathesis:*"])
    assert (run.exit_status, result(run, "POST /orders").status, codes(run)) == (3, "error", [])
    with serving(shutting(orders)) as server:
        alone = api.fuzz("order.json", url=server.url, examples=0, only=["*:as-*"])
    assert (alone.exit_status, codes(alone)) == (3, [])


def test_what_was_refused_while_a_token_was_stale_is_sent_again():
    uses = {}

    def lax(request):
        token = request.headers["Authorization"]
        if next(uses.setdefault(token, count())) > 9:
            return 403, {}
        return (
            (200, {})
            if request.json == {"name": None} or request.json == {"name": "a"}
            else (422, {})
        )

    service = Api().add("POST /names", lax, NAMED)
    service.routes["POST", "/names"] = lax, None, 200
    run = service.fuzz(only=["*:as-*"], token_command="sh -c 'echo t$$'")
    assert len(uses) > 1 and not run.problems
    assert [each.text for cause in run.causes for each in cause.findings] == ['{"name":null}']


@pytest.mark.parametrize(
    ("media_type", "described", "body", "status"),
    [
        ("application/jsonl", {"itemSchema": WHOLE}, "1\n" * 60 + '"x"\n', "fail"),
        ("application/json", {"schema": having(id=WHOLE)}, '{"id":"x","n":1e5000}', "partial"),
        ("application/json", {"schema": WHOLE}, "[" * 9999 + "]" * 9999, "partial"),
        ("application/json", {"schema": having(id=WHOLE)}, '{"id":"x","s":"\\ud800"}', "fail"),
        ("application/json", {"schema": having(id=WHOLE)}, '{"id":"x","id":1}', "partial"),
        ("text/plain", {"schema": {"enum": ["up"]}}, "sideways", "fail"),
        ("text/plain", {"schema": {"enum": ["up"]}}, "up\n", "pass"),
        ("text/plain", {"schema": WHOLE}, "7", "pass"),
        ("text/csv", {"schema": having(id=WHOLE)}, "id\n1", "partial"),
        ("image/png", {"schema": {"type": "string", "format": "binary"}}, b"\x89", "pass"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_response_is_judged_or_the_status_says_that_it_is_not(
    media_type, described, body, status
):
    service = Api().add("GET /", lambda _: (200, body, {"Content-Type": media_type}))
    service.description["paths"]["/"]["get"]["responses"]["200"] = {
        "content": {media_type: described}
    }
    assert result(service.fuzz(), "GET /").status == status


@pytest.mark.parametrize(("mark", "found"), [({}, ["deleted-resource-served"]), ({"x": 1}, [])])
def test_a_deletion_is_judged_by_what_it_changes(mark, found):
    class Keeps(Table):
        def read(self, request):
            return super().read(request) | {"can_delete": True, "views": next(self.numbers)}

        def delete(self, request):
            self.rows[self.read(request)["id"]] |= mark

    assert codes(Keeps("create read delete").fuzz(allow_delete=True, only=["state:*"])) == found


@pytest.mark.parametrize(
    ("security", "lets_in", "found"),
    [
        ([{"bearer": []}], lambda bearer, key: True, 1),
        ([{"bearer": []}], lambda bearer, key: bearer == "Bearer right" or key == "right", 0),
        ([{"bearer": []}, {"key": []}], lambda bearer, key: bearer == "Bearer right" or key, 1),
        ([{"bearer": [], "key": []}], lambda bearer, key: key == "right", 1),
        ([{"bearer": [], "key": []}], lambda b, key: (b, key) == ("Bearer right", "right"), 0),
        ([{"bearer": [], "key": []}, {"key": []}], lambda bearer, key: key == "right", 0),
    ],
)
def test_each_scheme_is_tried_alone_in_a_request_that_is_otherwise_valid(security, lets_in, found):
    def read(request):
        if not (request.target.endswith("?version=20240101") and request.headers["X-Tenant"]):
            return 400, {}
        return (
            200 if lets_in(request.headers["Authorization"], request.headers["X-Key"]) else 401
        ), {}

    service = Api(components={"securitySchemes": SCHEMES}).add("GET /a", read, security=security)
    headers = ["Authorization: Bearer right", "X-Key: right", "X-Tenant: ours"]
    assert (
        codes(service.fuzz("?version=20240101", header=headers)) == ["credentials-ignored"] * found
    )


def test_a_credential_that_the_description_does_not_know_is_no_open_door():
    def read(request):
        return (200 if request.headers["X-Session"] else 401), {}

    service = Api(components={"securitySchemes": SCHEMES}, security=[{"bearer": []}])
    assert service.add("GET /a", read).fuzz(header="X-Session: right").exit_status == 0


def test_an_interrupted_run_reports_no_difference_that_it_has_not_seen_again(monkeypatch):
    class Flaky(Table):
        def change(self, request):
            if next(patches) == 6:
                request.sent = {"name": "other"}
            return super().change(request)

    def interrupt(*_):
        raise KeyboardInterrupt

    patches = count()
    table = Flaky("create read change")
    monkeypatch.setattr("conformance.phases.api.scripts.Scripts.search_sequences", interrupt)
    run = table.fuzz(only=["*:/name:*"])
    assert (run.complete, codes(run)) == (False, [])
    assert "could not be tried again" in result(run, "PATCH /things/{id}", "state").reason


@pytest.mark.parametrize("error", [NoVerdictError("gone"), StopIteration()])
@pytest.mark.parametrize(
    "where", ["conformance.phases.plan.plan", "conformance.engine.run.conclude"]
)
def test_a_run_that_breaks_off_leaves_no_earlier_pass(where, error, monkeypatch):
    def fail(*_):
        raise error

    service = Api().add("GET /", lambda _: {}, gives=having(id=TEXT))
    assert service.fuzz(report_dir="out").exit_status == 0
    monkeypatch.setattr(where, fail)
    with pytest.raises(type(error)):
        service.fuzz(report_dir="out")
    assert json.loads(Path("out/report.json").read_text())["exit_status"] == 3


def test_a_narrowed_run_says_so_in_every_report():
    assert Table("list").fuzz(only=FEW, report_dir="out").only == tuple(FEW)
    assert all("--only" in Path("out", name).read_text() for name in ("report.md", "junit.xml"))


def test_a_control_is_restored_when_the_parent_of_its_resource_has_gone():
    table, notes, calls = Table("create read"), {}, count()

    def guarded(handle):
        def answer(request):
            if request.method == "PUT" and next(calls) == 4:
                table.rows.clear()
            return handle(request) if request.ids[0] in table.rows else (403, {})

        return answer

    def add(request):
        return notes.setdefault(key := f"n{len(notes)}", {**request.sent, "id": key})

    def read(request):
        return notes.get(request.ids[1]) or (404, {})

    def change(request):
        return notes[request.ids[1]].update(request.sent) or read(request)

    table.add("POST /things/{id}/notes", guarded(add), NAMED, having(), 201)
    table.add("GET /things/{id}/notes/{note}", guarded(read), gives=having())
    table.add("PUT /things/{id}/notes/{note}", guarded(change), NAMED, having())
    run = table.fuzz(only=["*:/name:*"])
    assert next(calls) > 5 and (run.exit_status, codes(run)) == (0, [])
