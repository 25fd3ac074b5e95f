"""What is wrong with the way to an endpoint is never an accusation, and never a pass."""

import json
import random
import socket
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from conformance.builtin.verid.reference import read_envelope
from conformance.targets.http.pacing import retry_after
from tests.live.http.kit import command, fuzz, is_order, orders, run, serving
from tests.live.http.test_target import on_count, takes_ten


@pytest.mark.parametrize("check", [run, fuzz])
@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (401, "--header"),
        (404, "Check the URL"),
        (429, "--rate"),
        (422, "--set"),
        (500, "HTTP 500"),
        (503, "HTTP 503"),
    ],
)
def test_one_answer_to_everything(check, status, cause):
    with serving(lambda request: (status, "no")) as server:
        done = check(server.url, "--max-retry-after", 0.05)
    assert (done.status, done.findings) == (3, [])
    assert f"HTTP {status}" in done.output
    assert cause in done.output
    assert "pass" not in done.statuses().values()
    assert len(server.seen) <= 40


@pytest.mark.parametrize("check", [run, fuzz])
def test_a_refused_connection(check):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        done = check(f"http://127.0.0.1:{unheard.getsockname()[1]}/")
    assert (done.status, done.findings) == (3, [])
    assert "connection refused" in done.output


def test_a_redirect_is_not_followed():
    with serving(orders) as other, serving(lambda _: (307, "", {"Location": other.url})) as server:
        runs = [fuzz(server.url), command("fuzz", "order.json", "--surface-url", server.url)]
        runs.append(command("fuzz", "--openapi", server.url, "--url", server.url))
    assert not other.seen
    assert all(done.status == 3 and "HTTP 307" in done.output for done in runs)


def wants_tea(request):
    return (
        orders(request) if is_order(request.json) and request.json["item"] == "tea" else (400, "")
    )


@pytest.mark.parametrize("check", [run, fuzz])
def test_a_pin_gives_the_real_value_that_is_wanted(check):
    with serving(wants_tea) as server:
        assert check(server.url).status == 3
        done = check(server.url, "--set", "/item=tea", "--echo")
    assert done.status == 0, done.output
    assert "pinned by --set: /item" in done.output


def test_near_misses_are_made_of_the_pinned_value():
    def trims(request):
        order = request.json
        if isinstance(order, dict) and isinstance(order.get("item"), str):
            request.body = json.dumps(order | {"item": order["item"].strip()}).encode()
        return (
            (200, "")
            if is_order(request.json) and request.json["item"] == "espresso"
            else (400, "")
        )

    with serving(trims) as server:
        done = run(server.url, "--set", "/item=espresso")
    assert done.status == 1
    assert all("espresso" in finding["value"] for finding in done.findings)


def test_a_context_fits_the_cases_to_the_deployment():
    tools = {"ledger-7": ["void"]}

    def answer(request):
        try:
            read_envelope(request.body.decode(), tools)
        except ValueError:
            return 422, ""
        return 200, ""

    Path("context.json").write_text(json.dumps({"tools": tools}))
    with serving(answer) as server:
        words = (
            "run",
            "verid",
            "--target",
            server.url,
            "--examples",
            0,
            "--only",
            "*:/environment:*",
        )
        assert command(*words).status == 3
        assert command(*words, "--context", "context.json").status == 0


@pytest.mark.parametrize("check", [run, fuzz])
@pytest.mark.parametrize("rotation", [0, 2, 3])
def test_a_flaky_gateway_is_seen_through(check, rotation):
    chance = random.Random(1)

    def answer(request):
        fails = request.number % rotation == 1 if rotation else chance.random() < 0.3
        return chance.choice([(502, ""), (503, ""), (504, ""), None]) if fails else orders(request)

    with serving(answer) as server:
        done = check(server.url)
    assert done.status == 0, done.output


@pytest.mark.parametrize("asked", ["1", "date", "86400"])
def test_retry_after_is_honoured_up_to_a_cap(asked):
    times = []

    def answer(request):
        times.append(time.monotonic())
        value = formatdate(time.time() + 5, usegmt=True) if asked == "date" else asked
        return (429, "", {"Retry-After": value}) if request.number == 3 else orders(request)

    with serving(answer) as server:
        done = run(server.url, "--max-retry-after", 1, "--only", "*/count:*")
    assert done.status == 0
    assert times[4] - times[3] >= 0.95
    assert server.seen[4].body == server.seen[3].body


def test_a_date_is_read_by_the_clock_of_the_server():
    now, later = "Sun, 06 Nov 1994 08:49:37 GMT", "Sun, 06 Nov 1994 08:49:44 GMT"
    assert retry_after({"retry-after": later, "date": now}) == 7
    assert retry_after({"retry-after": later}) == 0
    assert retry_after({"retry-after": "soon"}) is None


def stall(request):
    request.handler.server.ended.wait()


def drip(start):
    def answer(request):
        request.handler.wfile.write(start)
        while not request.handler.server.ended.wait(0.05):
            request.handler.wfile.write(b"a")

    return answer


def flood(request):
    request.handler.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
    while not request.handler.server.ended.is_set():
        request.handler.wfile.write(b"10000\r\n" + b" " * 0x10000 + b"\r\n")


def die(request):
    request.handler.server.die()


BREAKDOWNS = {
    "dies": die,
    "stalls": stall,
    "drips-headers": drip(b"HTTP/1.1 200 OK\r\nX-Slow: "),
    "drips-body": drip(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"),
    "floods": flood,
    "loses-its-database": lambda request: (500, ""),
    "wants-a-new-token": lambda request: (401, ""),
}


@pytest.mark.parametrize("breakdown", BREAKDOWNS)
def test_a_breakdown_midway_keeps_the_findings_so_far_and_lists_the_rest(breakdown):
    broken = False

    def answer(request):
        nonlocal broken
        if broken:
            return BREAKDOWNS[breakdown](request)
        broken = takes_ten(request) != orders(request)
        return takes_ten(request)

    with serving(answer) as server:
        done = fuzz(server.url, "--timeout", 1, "--max-reply-bytes", 500_000)
    assert [finding["value"] for finding in done.findings] == ["10"]
    assert "not tested on order" in done.output
    assert "schemathesis was not run" in done.output
    assert not {"pass", "partial"} & set(done.statuses().values())


def test_a_document_that_always_gets_an_endless_reply_is_blamed():
    with serving(on_count(9, flood)) as server:
        done = run(server.url, "--max-reply-bytes", 500_000)
    assert done.statuses()["robustness"] == "fail"
    assert "past 500,000 bytes" in done.messages[0]


def test_the_time_budget_ends_a_run_without_a_verdict():
    with serving(orders) as server:
        done = run(server.url, "--rate", 10, "--time-budget", 1)
    assert (done.status, done.findings) == (3, [])
    assert "--time-budget" in done.output
    assert len(server.seen) <= 11
