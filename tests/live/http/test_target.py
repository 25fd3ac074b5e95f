import gzip
import json
import subprocess
import threading
import time
from pathlib import Path

import pytest

from tests.live.http.kit import command, is_order, orders, run, serving


def takes_ten(request):
    order = request.json
    lenient = isinstance(order, dict) and order.get("count") == 10
    return (200, order) if lenient and is_order(order | {"count": 1}) else orders(request)


def on_count(count, answer):
    """Correct, but for the valid orders of one count."""
    return lambda request: (
        answer(request)
        if is_order(request.json) and request.json["count"] == count
        else orders(request)
    )


def test_a_correct_endpoint_passes_on_one_connection_whatever_the_proxy_variables(monkeypatch):
    with serving(orders) as server, serving(orders) as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        done = run(f"{server.url}/orders?v=2", "--echo")
    assert done.status == 0, done.output
    assert not proxy.seen
    assert {(each.method, each.target) for each in server.seen} == {("POST", "/orders?v=2")}
    assert len({each.handler for each in server.seen}) == 1
    bodies = [each.body for each in server.seen]
    assert b"" in bodies
    assert any(body.startswith(b"\xef\xbb\xbf") for body in bodies)


def test_a_finding_is_shown_again_by_its_command_its_curl_line_and_its_corpus():
    with serving(takes_ten) as server:
        done = run(server.url, "--record", "--corpus", "kept")
        (finding,) = done.findings
        assert (done.status, finding["pointer"], finding["value"]) == (1, "/count", "10")
        assert command(*finding["reproduce"].split()[1:]).status == 1
        reply = subprocess.check_output(finding["curl"], shell=True, text=True)
        assert reply.startswith("HTTP/1.1 200")
        assert server.seen[-1].body.decode() == finding["text"]
        replay = ("replay", "order.json", "--corpus", "kept", "--target", server.url)
        assert command(*replay).status == 1
        server.answer = orders
        assert command(*replay).status == 0


def test_workers_send_at_once_and_find_the_same():
    together = threading.Barrier(3)

    def answer(request):
        if 2 <= request.number <= 4:  # after the control, and the plainest document
            together.wait(20)
        return takes_ten(request)

    with serving(answer) as server:
        done = run(server.url, "--workers", 3)
    assert [finding["value"] for finding in done.findings] == ["10"]
    assert not together.broken


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize(("slip", "status"), [({}, 0), ({"count": 1}, 1)])
def test_the_echo_may_be_inside_a_compressed_reply(slip, status, is_chunked):
    def answer(request):
        if not is_order(request.json):
            return 400, ""
        body = gzip.compress(json.dumps({"id": 7, "data": request.json | slip}).encode())
        headers = {"Content-Encoding": "gzip"}
        if is_chunked:
            body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
            headers |= {"Transfer-Encoding": "chunked", "Content-Length": None}
        return 201, body, headers

    with serving(answer) as server:
        assert run(server.url, "--echo-at", "/data").status == status
        missing = run(server.url, "--echo-at", "/order")
    assert missing.status == 3
    assert "has no such place" in missing.output


def test_a_status_means_what_the_user_says():
    with serving(lambda request: (303 if is_order(request.json) else 409, "")) as server:
        assert run(server.url).status == 3
        assert run(server.url, "--accept-status", "303").status == 3
        assert run(server.url, "--accept-status", "3xx", "--refuse-status", "400-409").status == 0


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda request: (500, "boom"), "HTTP 500"),
        (lambda request: (502, "upstream"), "HTTP 502"),
        (lambda request: None, "connection was closed"),
    ],
)
def test_a_failure_that_belongs_to_a_document_is_a_crash(answer, message):
    with serving(on_count(9, answer)) as server:
        done = run(server.url)
    assert done.statuses()["robustness"] == "fail", done.output
    assert all(message in each for each in done.messages)
    assert {json.loads(finding["text"])["count"] for finding in done.findings} == {9}


def test_an_odd_status_on_some_documents_is_no_verdict_and_they_are_named():
    with serving(on_count(9, lambda request: (403, "blocked"))) as server:
        done = run(server.url)
    assert (done.status, done.findings) == (3, [])
    assert "HTTP 403" in done.output
    assert "not tested on order" in done.output


def test_the_rate_is_kept():
    with serving(orders) as server:
        began = time.monotonic()
        run(server.url, "--rate", 40, "--workers", 4, "--only", "*/count:*")
        elapsed = time.monotonic() - began
    assert elapsed >= (len(server.seen) - 1) / 40 > 0.3


def test_a_dry_run_sends_nothing_and_gives_no_verdict():
    with serving(orders) as server:
        runs = [run(server.url, "--dry-run")]
        runs.append(command("fuzz", "order.json", "--url", server.url, "--dry-run"))
        runs.append(command("fuzz", "loyumi", "--surface-url", server.url, "--redeem", "--dry-run"))
    assert not server.seen
    assert all(done.status == 3 and "curl -sS" in done.output for done in runs)
    assert not Path("reports").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--header", "no colon"], "'Name: value'"),
        (["--header", "A: ${NOT_SET_ANYWHERE}"], "NOT_SET_ANYWHERE"),
        (["--header", "A: b\r\nC: d"], "control character"),
        (["--header", "A: {token}"], "no --token-command"),
        (["--accept-status", "20"], "such as 200"),
        (["--accept-status", "2xx", "--refuse-status", "204"], "both name 204"),
        (["--echo-at", "data"], "JSON Pointer"),
        (["--set", "item"], "/POINTER=VALUE"),
        (["--set", "/itme=a"], "no such place"),
        (["--set", "/count=99"], "forbids"),
        (["--rate", "nan"], "--rate"),
        (["--target", "http://127.0.0.1:port/"], "takes a URL"),
    ],
)
def test_bad_usage_is_named_before_anything_is_sent(flags, message):
    with serving(orders) as server:
        done = run(server.url, *flags)
    assert (done.status, server.seen) == (2, [])
    assert message in done.output
