"""An operation gets a control, and its crashes one cause, where the description says too little."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.live.operations.table import FEW, TEXT, WHOLE, Refused, Table, codes, having, result


@pytest.mark.parametrize("needed", [["thing"], ["thing", "size", "note"]])
def test_members_that_are_called_optional_may_be_needed(needed):
    def add(request):
        if request.sent.get("thing") not in table.rows or not request.sent.keys() >= {*needed}:
            raise Refused(422)
        return {}

    table = Table("create read")
    table.add("POST /notes", add, having(thing=TEXT, size=WHOLE, note=TEXT), status=201)
    table.rows.clear()
    assert result(table.fuzz(only=FEW), "POST /notes", "robustness").status == "pass"


def test_an_optional_parameter_may_have_to_name_a_resource():
    def notes(request):
        return [] if request.target.partition("thing=")[2] in table.rows else (404, {})

    table = Table("create read")
    table.add("GET /notes", notes, parameters=[{"in": "query", "name": "thing", "schema": TEXT}])
    table.rows.clear()
    assert result(table.fuzz(only=FEW), "GET /notes", "transport").status == "pass"
    assert any(each.target.startswith("/notes?thing=t") for each in table.seen)


class Numbered(Table):
    def create(self, request):
        key = str(next(self.numbers))
        return self.rows.setdefault(key, {**request.sent, "id": key})


def test_a_child_is_made_under_our_parent_though_the_first_number_would_do():
    table = Numbered("create read")
    table.add(
        "POST /notes", lambda _: {}, having("thing", thing=WHOLE | {"minimum": 1}), status=201
    )
    table.fuzz(only=["*::plain"])
    parents = {
        str(each.json["thing"]) for each in table.seen if each.path == "/notes" and each.json
    }
    assert parents and parents.isdisjoint(table.theirs)


def test_no_child_is_made_under_a_parent_that_a_made_up_id_names():
    table, parents = Table("create read"), set()
    table.add("POST /things/{id}/notes", lambda r: parents.add(table.read(r)["id"]), status=201)
    table.fuzz(include=["/things", "/things/*"])
    assert parents and parents.isdisjoint(table.theirs)


class Keyed(Table):
    takes = having("key", key=TEXT)

    def create(self, request):
        if request.sent["key"] in self.rows:
            raise Refused(409)
        return self.rows.setdefault(request.sent["key"], request.sent)

    def change(self, request):
        return self.read(request) if request.sent["key"] == request.ids[0] else (400, {})


def test_a_body_may_have_to_repeat_the_key_of_its_path():
    run = Keyed("create read change").fuzz(only=FEW)
    assert result(run, "PATCH /things/{id}", "robustness").status == "pass"


def test_null_is_not_every_value():
    def save(request):
        return {} if request.sent.get("xml", "<a/>") == "<a/>" else (400, {})

    served = Table("read").add("POST /save", save, having(xml={"type": ["null", "string"]}))
    assert codes(served.fuzz(include=["POST"])) == ["null-refused"]


class Poisoned(Table):
    """A PUT stores null, and nothing can be done with that row after."""

    def __init__(self):
        super().__init__()
        self.routes["PUT", "/things/([^/]+)"] = self.replace, having("name"), 200

    def read(self, request):
        if (row := super().read(request))["name"] is None:
            raise Refused(500)
        return row


def test_crashes_on_a_resource_that_took_an_invalid_value_are_one_cause():
    run = Poisoned().fuzz(
        allow_delete=True, only=["*:/name:as-null", "*::plain", "*:schemathesis:*"]
    )
    (crash,) = [each for each in run.causes if each.code == "crash"]
    assert {each.contract.split()[0] for each in crash.where} == {"GET", "DELETE"}
    assert "has taken an invalid value" in crash.findings[0].hint


def test_a_filter_whose_form_is_not_described_may_refuse_any_entry():
    def search(request):
        text = dict(parse_qsl(urlsplit(request.target).query, True)).get("filter", "{}")
        try:
            return [] if json.loads(text).keys() <= {"__proto__"} else (400, {})
        except (ValueError, AttributeError, RecursionError):
            return 400, {}

    free = {"application/json": {"schema": {"type": "object"}}}
    table = Table("read")
    table.add("GET /notes", search, parameters=[{"in": "query", "name": "filter", "content": free}])
    run = table.fuzz(include=["/notes"])
    assert not run.causes and result(run, "GET /notes", entry="#/parameters").status == "partial"
