"""A document that is served, and Loyumi's redemptions."""

import json
import threading
from contextlib import suppress

import pytest

from conformance.builtin.loyumi.account import REDEEM_PATH, SURFACE_PATH, Account
from conformance.phases.http import idempotency
from tests.live.http.kit import command, serving

COFFEE = REDEEM_PATH.format(reward="coffee")


@pytest.fixture(autouse=True)
def quick_balance(monkeypatch):
    monkeypatch.setattr(idempotency, "_POLL", 0)
    monkeypatch.setattr(idempotency, "_SHOWS_WITHIN", 0.2)


class Widget:
    """A correct one. Each faulty one changes a single step."""

    def __init__(self, points=10_000):
        self.account = Account(points)

    def __call__(self, request):
        if request.method == "GET":
            return (200, self.surface()) if request.path == SURFACE_PATH else (405, "")
        if not isinstance(request.json, dict):
            return 400, ""
        return self.redeem(request.path.split("/")[-2], request.json)

    def surface(self):
        return self.account.surface()

    def redeem(self, reward, asked):
        return self.account.redeem(reward, json.dumps(asked))


def mending(mend):
    class Lenient(Widget):
        def redeem(self, reward, asked):
            return super().redeem(reward, mend(asked))

    return Lenient


def key_of_length(length):
    def mend(asked):
        key = asked.get("idempotencyKey")
        is_odd = isinstance(key, str) and len(key) == length
        return asked | {"idempotencyKey": key.ljust(12, "-")[:160]} if is_odd else asked

    return mending(mend)


class TrustsTheBody(Widget):
    def redeem(self, reward, asked):
        return super().redeem("lunch" if asked.get("rewardId") == "lunch" else reward, asked)


class RefusesLongKeys(Widget):
    def redeem(self, reward, asked):
        return super().redeem(reward, {} if len(str(asked.get("idempotencyKey"))) > 64 else asked)


class ForgetsKeys(Widget):
    def redeem(self, reward, asked):
        self.account._receipts.clear()
        return super().redeem(reward, asked)


class SpendsBeforeChecking(Widget):
    def redeem(self, reward, asked):
        self.account.points -= 100 * (asked.get("confirmed") is False)
        return super().redeem(reward, asked)


class Races(Widget):
    """It looks the key up, waits as if for a database, and only then spends."""

    def __init__(self):
        super().__init__()
        self.keys, self.database, self.lock = set(), threading.Barrier(2), threading.Lock()

    def redeem(self, reward, asked):
        status, reply = Account().redeem(reward, json.dumps(asked))
        if status == 200 and asked["idempotencyKey"] not in self.keys:
            if len(self.keys) == 1:  # the first key is sent alone
                with suppress(threading.BrokenBarrierError):
                    self.database.wait(2)
            with self.lock:
                self.keys.add(asked["idempotencyKey"])
                self.account.points -= 100
        return status, reply


class CrashesWithoutAKey(Widget):
    def redeem(self, reward, asked):
        return super().redeem(reward, asked) if "idempotencyKey" in asked else (500, "")


class ConflictsOnARepeat(Widget):
    def redeem(self, reward, asked):
        is_repeat = str(asked.get("idempotencyKey")) in self.account._receipts
        return (409, "") if is_repeat else super().redeem(reward, asked)


class StaleBalance(Widget):
    def surface(self):
        return Account().surface()


def redeem(server, *flags):
    return command("fuzz", "loyumi", "--surface-url", server.url + SURFACE_PATH, "--redeem", *flags)


def redemption_statuses(done):
    return {r["invariant"]: r["status"] for r in done.report["results"] if r["entry"] != "#"}


@pytest.mark.parametrize("widget", [Widget, ConflictsOnARepeat])
def test_a_correct_endpoint_passes_for_four_of_its_cheapest_reward(widget):
    with serving(widget()) as server:
        done = redeem(server)
    assert done.status == 0, done.output
    assert {result["status"] for result in done.report["results"]} == {"pass"}
    assert server.answer.account.points == 10_000 - 4 * 100


@pytest.mark.parametrize(
    ("widget", "pointer", "message"),
    [
        (mending(lambda asked: {"confirmed": True} | asked), "/confirmed", "is accepted"),
        (
            mending(lambda a: a | {"confirmed": True} if a.get("confirmed") else a),
            "/confirmed",
            "is accepted",
        ),
        (TrustsTheBody, "/rewardId", "another item"),
        (key_of_length(11), "/idempotencyKey", "is accepted"),
        (key_of_length(161), "/idempotencyKey", "is accepted"),
        (RefusesLongKeys, "/idempotencyKey", "is refused"),
        (ForgetsKeys, "", "sent twice"),
        (Races, "", "sent at once"),
        (SpendsBeforeChecking, "", "has spent all the same"),
        (CrashesWithoutAKey, "", "HTTP 500"),
    ],
)
def test_each_fault_is_one_finding(widget, pointer, message):
    with serving(widget()) as server:
        done = redeem(server)
    (finding,) = done.findings
    assert (done.status, finding["pointer"]) == (1, pointer)
    assert message in finding["message"]
    assert COFFEE in finding["curl"]


def test_an_endpoint_that_takes_anything_is_not_drained():
    def answer(request):
        return (200, {}) if request.method == "POST" else (200, Account().surface())

    with serving(answer) as server:
        assert redeem(server).status == 1
    assert (
        sum(each.method == "POST" for each in server.seen) <= idempotency.MOST_WRONGLY_ACCEPTED + 4
    )


@pytest.mark.parametrize("widget", [StaleBalance(), Widget(points=150), Widget(points=250)])
def test_what_the_balance_cannot_show_is_not_passed(widget):
    with serving(widget) as server:
        done = redeem(server)
    assert done.status == 0
    assert redemption_statuses(done)["rules"] in ("not-checked", "partial")


def test_without_a_surface_the_balance_is_not_checked():
    with serving(Widget()) as server:
        words = ("run", "loyumi", "--target", server.url + COFFEE, "--redeem", "--set")
        done, unknown = command(*words, "/rewardId=coffee"), command(*words, "/rewardId=tea")
    assert done.status == 0
    assert redemption_statuses(done) == {
        "validation": "pass",
        "rules": "not-checked",
        "robustness": "pass",
    }
    assert (unknown.status, unknown.findings) == (3, [])
    assert set(redemption_statuses(unknown).values()) == {"error"}


def test_nothing_is_posted_without_the_flag():
    with serving(Widget()) as server:
        urls = ("--surface-url", server.url + SURFACE_PATH, "--url", server.url + COFFEE)
        done = command("fuzz", "loyumi", *urls)
    assert [each.method for each in server.seen] == ["GET"]
    assert (done.status, done.statuses()["rules"]) == (0, "partial")


@pytest.mark.parametrize(
    ("old", "new", "invariant"),
    [
        ("/demo/rewards/coffee", "/../../admin", "rules"),
        ('"pending": 0', '"pending": "0"', "validation"),
    ],
)
def test_a_surface_that_breaks_the_contract_fails_and_is_not_acted_on(old, new, invariant):
    with serving(lambda _: (200, json.dumps(Account().surface()).replace(old, new))) as server:
        done = redeem(server)
    assert [r["invariant"] for r in done.report["results"] if r["failures"]] == [invariant]
    assert [each.method for each in server.seen] == ["GET"]


@pytest.mark.parametrize(
    "answer", [(401, ""), (200, "<html>Sign in", {"Content-Type": "text/html"})]
)
def test_a_surface_that_cannot_be_read_gives_no_verdict(answer):
    with serving(lambda _: answer) as server:
        done = redeem(server)
    assert (done.status, done.findings) == (3, [])
