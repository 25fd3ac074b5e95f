"""Requests go where they find things, and workers share them out with the same causes."""

import json
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from conformance.targets.http.crew import WORKER, Crew
from tests.live.operations.library import closed
from tests.live.operations.table import NAME, TEXT, WHOLE, Api, Refused, Table, codes, having

EVERY = "create list read replace change delete"


def where(run):
    return {(cause.code, each.contract) for cause in run.causes for each in cause.where}


def writes(table):
    return Counter(each.method for each in table.seen if each.body)


def test_a_body_is_swept_in_full_once():
    run = (table := Table(EVERY)).fuzz(allow_delete=True)
    assert (run.exit_status, table.rows) == (0, table.theirs)
    sent = writes(table)
    assert max(sent["PUT"], sent["PATCH"]) < sent["POST"] / 2
    assert any("with the same member" in note for note in run.notes)


def test_every_case_can_be_asked_for():
    (table := Table("create read replace")).fuzz(only=["*"])
    assert writes(table)["PUT"] > 0.9 * writes(table)["POST"] - 100 > 0


def test_an_operation_that_is_alone_gets_all_of_it():
    alone, beside = Table("read replace"), Table("create read replace")
    alone.fuzz(allow_write=["PUT"])
    beside.fuzz()
    assert writes(alone)["PUT"] > 2 * writes(beside)["PUT"]


class Lax(Table):
    """Its PATCH checks what `lax` says, and not what it describes."""

    def __init__(self, lax):
        super().__init__(EVERY)
        self.routes["PATCH", "/things/([^/]+)"] = self.change, lax, 200


@pytest.mark.parametrize(
    ("name", "code"),
    [
        (TEXT, "length-not-enforced"),
        ({"maxLength": 12}, "type-not-enforced"),
        ({"type": "string", "maxLength": 11}, "valid-value-refused"),
    ],
)
def test_a_light_sweep_finds_and_names_an_operation_s_own_mistake(name, code):
    run = Lax(closed({"name": name}, "name")).fuzz()
    assert where(run) == {(code, "PATCH /things/{id}")}


class Picky(Table):
    def read(self, request):
        if request.sent and request.sent["name"] == "":
            raise Refused(422)
        return super().read(request)

    def create(self, request):
        if request.sent["name"] == "":
            raise Refused(422)
        return super().create(request)


def test_a_habit_is_confirmed_in_every_operation_and_stays_waived():
    operations = ("POST /things", "PUT /things/{id}", "PATCH /things/{id}")
    run = Picky(EVERY).fuzz()
    assert where(run) == {("empty-string-refused", each) for each in operations}
    Picky(EVERY).fuzz(waivers=Path("waivers.toml"), waive="known")
    assert Picky(EVERY).fuzz(waivers=Path("waivers.toml")).exit_status == 0


def test_a_wrong_type_is_tried_beside_a_member_that_is_refused_alone():
    def save(request):
        sent = request.json
        if not isinstance(sent, dict) or not all(type(each) is str for each in sent.values()):
            is_read = isinstance(sent, dict) and "text" in sent and sent.get("form") == []
            return (500 if is_read else 422), {}
        return (422 if "text" in sent else 200), {}

    served = Api().add("POST /save", save, having(form=TEXT, text=TEXT))
    served.routes["POST", "/save"] = save, None, 200
    (crash,) = [each for each in served.fuzz().causes if each.code == "crash"]
    assert crash.findings[0].pointer == "/form"


class Merging(Table):
    takes = having(data={"type": "object"})

    def change(self, request):
        stored = self.read(request).setdefault("data", {})
        for name, value in request.sent.get("data", {}).items():
            if name == "merged" and isinstance(value, dict) and type(stored.get(name)) is int:
                raise Refused(500)
            stored[name] = value
        return self.read(request)


@pytest.mark.parametrize("workers", [1, 3])
def test_an_object_is_written_over_a_number(workers):
    run = Merging("create read change").fuzz(workers=workers, exempt=["data"])
    assert codes(run) == ["crash"]
    assert "both writes" in run.causes[0].findings[0].hint


class Fragile(Table):
    def read(self, request):
        if len(request.ids[0]) > 200:
            raise Refused(500)
        return super().read(request)


def test_a_crash_on_any_made_up_id_is_apart_from_one_on_a_long_id():
    table = Fragile("create read")
    table.add("POST /things/{id}/copy", lambda r: table.rows.get(r.ids[0]) or (500, {}))
    run = table.fuzz(allow_write=["*"])
    assert sorted([each.contract for each in cause.where] for cause in run.causes) == [
        ["GET /things/{id}"],
        ["POST /things/{id}/copy"],
    ]


class Counted(Table):
    """It notes which paths are busy at once. With `one_lock`, a write beside another crashes."""

    takes = closed({"name": NAME, "size": WHOLE | {"minimum": 0, "maximum": 9}}, "name")

    def __init__(self, fault="", one_lock=False):
        super().__init__(EVERY)
        self.fault, self.one_lock = fault, one_lock
        self.busy, self.most, self.clashes, self.lock = [], 0, 0, threading.Lock()
        self.settings = {"name": "a"}
        self.add("GET /settings", lambda _: self.settings, None, self.takes)
        self.add("PUT /settings", self.configure, self.takes, self.takes)

    def configure(self, request):
        self.settings = request.sent
        return self.settings

    def change(self, request):
        row = super().change(request)
        if self.fault == "resets" and "size" not in request.sent:
            row["size"] = 0
        return row

    def __call__(self, request):
        is_own = request.path != "/things"
        with self.lock:
            is_beside = bool(self.busy)
            self.clashes += is_own and request.method != "GET" and request.path in self.busy
            self.busy.append(request.path)
            self.most = max(self.most, len(self.busy))
        time.sleep(0.001)
        with self.lock:
            self.busy.remove(request.path)
            if self.one_lock and is_beside and request.method == "PUT":
                return 500, json.dumps("locked")
            return super().__call__(request)


@pytest.mark.parametrize(
    ("flags", "found"),
    [({}, []), ({"one_lock": True}, []), ({"fault": "resets"}, ["patch-changes-more"])],
)
def test_workers_keep_to_their_own_resources(flags, found):
    run = (table := Counted(**flags)).fuzz(
        workers=3, allow_delete=True, allow_write=["PUT /settings"]
    )
    assert codes(run) == found
    assert not [each.reason for each in run.results if "once, and not again" in each.reason]
    assert (table.most, table.clashes) == (3, 0)
    assert table.rows == table.theirs


def test_workers_do_not_blame_a_member_that_must_name_something():
    def order(request):
        time.sleep(0.002)
        return {} if request.sent["item"] == "a" else (400, {})

    served = Api().add("POST /orders", order, having("item", item=TEXT | {"minLength": 1}))
    assert codes(served.fuzz(workers=8)) == []


def test_workers_wait_for_a_value_that_another_holds():
    crew, holders, most = Crew(4), Counter(), Counter()

    def work(keys):
        for key in keys:
            with crew.reserving(key):
                holders[key] += 1
                most[key] = max(most[key], holders[key])
                with crew.waiting():
                    time.sleep(0.002)
                holders[key] -= 1

    crew.share(["a"] * 8 + [None] * 8, work)
    assert most["a"] == 1 < most[None]


def test_an_error_in_one_worker_ends_them_all():
    crew, done = Crew(3), []

    def work(numbers):
        for number in numbers:
            with crew.waiting():
                time.sleep(0.001)
            if number == 5:
                raise LookupError
            done.append(WORKER.get())

    with pytest.raises(LookupError):
        crew.share(range(1_000), work)
    assert len(done) < 20 and len(set(done)) > 1
