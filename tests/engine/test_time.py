"""The time budget, on a clock that each document moves on, and several workers."""

import json
import sys
from collections import Counter
from types import SimpleNamespace

import pytest

from conformance import api
from conformance.engine import run, task
from conformance.engine.pool import Pool
from conformance.targets.base import Identity, Reply, Target
from tests.engine.jobs import small_project

WIDE = {"properties": {f"m{n}": {"type": "integer", "maximum": n} for n in range(20)}}
SMALL = {"const": 1}


class Slow(Target):
    """Takes a second over each document. It is right, unless it `accepts_all`."""

    name, identity = "slow", Identity("slow")

    def __init__(self, accepts_all=False):
        self.now, self.sent, self.accepts_all = 1.0, Counter(), accepts_all

    def open(self, hello):
        self.entry = hello.entry.rpartition("/")[2]
        return self

    def check(self, requests):
        for request in requests:
            self.now += 1
            self.sent[self.entry] += 1
            yield request, Reply(self.accepts_all or request.case.expect != "reject")

    def restart(self):
        return True


@pytest.fixture
def timed(monkeypatch):
    def check(definitions, accepts_all=False, **flags):
        target = Slow(accepts_all)
        for module in (run, task):
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: target.now))
        return api.run({"$defs": definitions}, target=target, **{"examples": 0} | flags), target

    return check


def validation(report):
    return [each for each in report.results if each.invariant == "validation"]


def test_a_sweep_that_is_cut_short_gives_no_verdict(timed):
    report, target = timed({"a": WIDE, "b": WIDE | {"type": "object"}}, time_budget=40)
    assert report.exit_status == 3
    assert "--allow-partial" in report.problems[0]
    assert target.sent["a"] == target.sent["b"] == 18


def test_it_may_be_allowed_and_then_gives_the_share_of_places(timed):
    shares = []
    for seconds in (10, 40):
        report, _ = timed({"a": WIDE}, time_budget=seconds, allow_partial=True)
        (result,) = validation(report)
        assert (report.exit_status, result.status) == (0, "partial")
        shares.append(int(result.reason.partition("%")[0].split()[-1]))
    assert 0 < shares[0] < shares[1] < 100


def test_what_was_found_in_time_is_reported(timed):
    report, _ = timed({"a": WIDE}, accepts_all=True, time_budget=20)
    assert report.exit_status == 1


def test_time_that_one_entry_point_leaves_goes_to_an_earlier_one(timed):
    definitions = {"a": WIDE, "b": SMALL, "c": {"const": 2}}
    _, unhurried = timed(definitions)
    report, target = timed(definitions, time_budget=1.2 * unhurried.sent.total(), only="*:*")
    assert unhurried.sent["a"] > unhurried.sent.total() / 2
    assert target.sent["a"] >= unhurried.sent["a"]
    assert (report.exit_status, {each.status for each in validation(report)}) == (0, {"pass"})


def test_random_cases_come_last_and_may_be_cut_short(timed):
    report, target = timed({"a": SMALL, "b": {"const": 2}}, time_budget=400, examples=100_000)
    assert (report.exit_status, {each.status for each in validation(report)}) == (0, {"pass"})
    assert target.sent.total() <= 400


class Eager:
    """A session that reads `ahead` requests before it answers one."""

    identity = Identity("eager")

    def __init__(self, ahead):
        self.ahead, self.seen = ahead, []

    def check(self, requests):
        waiting = []
        for request in requests:
            self.seen.append(request)
            waiting.append(request)
            if len(waiting) > self.ahead:
                yield waiting.pop(0), Reply(True)
        yield from ((request, Reply(True)) for request in waiting)


@pytest.mark.parametrize("count", [0, 1, 2, 7, 30])
def test_a_pool_deals_evenly_and_keeps_the_order(count):
    sessions = [Eager(0), Eager(5), Eager(64)]
    assert [request for request, _ in Pool(sessions).check(range(count))] == list(range(count))
    assert [session.seen for session in sessions] == [list(range(n, count, 3)) for n in range(3)]


def test_two_workers_are_two_processes_with_the_same_findings(tmp_path, monkeypatch):
    monkeypatch.chdir(small_project(tmp_path, "newline", "crash"))
    with (tmp_path / "sdk.py").open("a") as sdk:
        sdk.write(
            "\nimport os\ndef counted(text):\n"
            "    print(os.getpid(), file=open('served', 'a'))\n    validate(text)\n"
        )

    def findings(workers):
        (tmp_path / "served").write_text("")
        flags = {"target": "python:sdk.py:counted", "python": sys.executable, "seed": 1}
        report = api.run("order.json", workers=workers, examples=0, **flags)
        first = (tmp_path / "served").read_text().split()[:20]
        assert len(set(first)) == workers
        return json.dumps([(f.id, f.text, f.cases) for c in report.causes for f in c.findings])

    assert findings(1) == findings(2) != "[]"
