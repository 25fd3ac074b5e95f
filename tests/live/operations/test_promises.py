"""Tags, keys, pages, filters and jobs: a faulty server fails each, and a correct one passes."""

import json
import threading
import time
from urllib.parse import parse_qsl

import pytest

from tests.live.operations.library import closed
from tests.live.operations.table import (
    FLAG,
    NAME,
    TEXT,
    WHOLE,
    Refused,
    Table,
    codes,
    having,
    result,
)


def parameter(location, name, schema, **more):
    return {"in": location, "name": name, "schema": schema, **more}


def query(request):
    return dict(parse_qsl(request.target.partition("?")[2]))


def probed(table):
    run = table.fuzz(allow_delete=True, only=["*:probe:*"], read_lag=0.01)
    assert table.rows == table.theirs
    return run


class Faulty(Table):
    def __init__(self, fault=""):
        super().__init__()
        self.fault = fault


class Tagged(Faulty):
    inputs = dict.fromkeys(
        ("replace", "delete"), (parameter("header", "If-Match", TEXT, required=True),)
    ).items()

    def tag(self, request):
        return f'{"W/" * (self.fault == "weak")}"{hash(Table.read(self, request)["name"])}"'

    def read(self, request):
        return 200, json.dumps(super().read(request)), {"ETag": self.tag(request)}

    def replace(self, request):
        is_stale = request.headers.get("if-match") != self.tag(request)
        if not is_stale or self.fault in ("ignored", "applied"):
            self.rows[request.ids[0]] |= request.sent
        if is_stale and self.fault != "ignored":
            raise Refused(412)
        return self.rows[request.ids[0]]

    def delete(self, request):
        if request.headers.get("if-match") != self.tag(request):
            raise Refused(412)
        del self.rows[request.ids[0]]


@pytest.mark.parametrize("fault", ["", "weak", "ignored", "applied"])
def test_a_stale_tag_is_refused_and_changes_nothing(fault):
    run = probed(Tagged(fault))
    assert codes(run) == ["stale-tag-accepted"] * (fault in ("ignored", "applied"))
    assert result(run, "DELETE /things/{id}", "state").status == "pass"


class Keyed(Faulty):
    inputs = (("create", [parameter("header", "Idempotency-Key", TEXT)]),)

    def __init__(self, fault):
        super().__init__(fault)
        self.answers, self.lock = {}, threading.Lock()

    def create(self, request):
        key = request.headers.get("idempotency-key")
        with threading.Lock() if self.fault == "race" else self.lock:
            if key and key in self.answers and self.fault != "twice":
                return self.answers[key]
            time.sleep(0.05 * bool(key))
            self.answers[key] = made = super().create(request)
            return made


@pytest.mark.parametrize(
    ("fault", "found"), [("", []), ("twice", ["key-makes-twice"]), ("race", ["key-makes-in-race"])]
)
def test_one_key_makes_one_resource(fault, found):
    assert codes(probed(Keyed(fault))) == found


class Paged(Table):
    """Five rows a page. After the first, each starts `slip` rows too late."""

    def __init__(self, way, slip):
        self.way, self.slip = way, slip
        name = "cursor" if way in ("link", "header") else way
        self.inputs = {"list": [parameter("query", name, TEXT if name == "cursor" else WHOLE)]}
        self.inputs = {} if way == "bare" else self.inputs
        super().__init__()
        listed = self.description["paths"]["/things"]["get"]["responses"]["200"]
        page = having("items", items={"type": "array"}, **{"next": TEXT} if way == "bare" else {})
        listed["content"]["application/json"]["schema"] = page

    def list(self, request):
        asked = int(next(iter(query(request).values()), self.way == "page"))
        start = (asked - 1) * 5 if self.way == "page" else asked
        late = self.slip * (start >= 5)
        rows, more = [*self.rows.values()], f"{start + 5}" * (start + 5 < len(self.rows))
        link = more and f"http://elsewhere.invalid/things?cursor={more}"
        onward = {"cursor": {"next_cursor": more}, "link": {"links": {"next": link}}}
        onward["bare"] = {"next": link}
        page = {"items": rows[start + late : start + 5], **onward.get(self.way, {})}
        headers = {"Link": f'<{link}>; rel="next"'} if self.way == "header" and link else {}
        return 200, json.dumps(page), headers


@pytest.mark.parametrize("way", ["page", "offset", "cursor", "link", "header", "bare"])
def test_a_walk_shows_each_resource_once(way):
    assert result(probed(Paged(way, 0)), "GET /things", "state").status == "pass"
    assert codes(probed(Paged(way, 1))) == ["page-skips"]
    assert codes(probed(Paged(way, -1))) == ["page-repeats"]


class Unpaged(Paged):
    """With no number, it gives every row."""

    def list(self, request):
        return super().list(request) if query(request) else {"items": [*self.rows.values()]}


def test_a_walk_names_its_first_page():
    assert result(probed(Unpaged("page", 0)), "GET /things", "state").status == "pass"


class Filtered(Faulty):
    takes = closed({"name": NAME, "done": FLAG}, "name")
    inputs = (("list", [parameter("query", "done", FLAG)]),)

    def list(self, request):
        asked = query(request).get("done")
        is_open = not asked or self.fault == "ignored" or (self.fault, asked) == ("too", "true")
        return [
            row for row in self.rows.values() if is_open or row.get("done") == (asked == "true")
        ]


@pytest.mark.parametrize(
    ("fault", "status"), [("", "pass"), ("too", "partial"), ("ignored", "fail")]
)
def test_a_filter_keeps_out_what_does_not_match(fault, status):
    assert result(probed(Filtered(fault)), "GET /things", "state").status == status


def test_a_job_is_followed_and_its_id_is_not_taken_for_the_resource():
    table, jobs = Table("list read delete"), []

    def start(request):
        jobs.append([None, table.create(request)["id"]])
        return 202, json.dumps({"id": f"{len(jobs)}"}), {"Location": f"/jobs/{len(jobs)}"}

    def poll(request):
        if request.ids[0] not in map(str, range(1, len(jobs) + 1)):
            raise Refused(404)
        job = jobs[int(request.ids[0]) - 1]
        made = job.pop(0) if job[1:] else job[0]
        return {"id": request.ids[0], **({"thing_id": made} if made else {})}

    job = having("id", id=TEXT, thing_id=TEXT)
    table.add("POST /things", start, Table.takes, job, 202).add("GET /jobs/{id}", poll, gives=job)
    run = table.fuzz(allow_delete=True, only=["*::plain"])
    assert table.rows == table.theirs and not codes(run)
    assert result(run, "POST /things", "state").status == "pass"


def test_a_crash_on_deleting_what_has_gone_is_found():
    class Crashes(Table):
        def delete(self, request):
            return super().delete(request) if request.ids[0] in self.rows else (500, "")

    run = Crashes().fuzz(allow_delete=True, only=["robustness:schemathesis:http-500"])
    assert codes(run) == ["crash"]


def test_an_order_between_members_is_found():
    class Stays(Table):
        takes = closed(dict.fromkeys("abcde", WHOLE | {"minimum": 1}), *"abcde")

        def create(self, request):
            if [*request.sent.values()] != sorted({*request.sent.values()}):
                raise Refused(422)
            return super().create(request)

    run = Stays("create read").fuzz(only=["*::plain"])
    assert result(run, "POST /things", "state").status == "pass"
