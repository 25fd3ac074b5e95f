"""By default a run changes only what it has made."""

from pathlib import Path

import pytest

from conformance import api
from conformance.targets.api.fields import fields_of, readings
from conformance.targets.http.guard import WithheldError
from conformance.targets.http.target import connect
from conformance.targets.http.wire import Call
from conformance.targets.options import TargetOptions
from tests.live.operations.library import closed
from tests.live.operations.table import FEW, NAME, NAMED, TEXT, Api, Table, having, result


def test_a_client_with_no_guard_of_its_own_only_reads():
    client = connect("http://127.0.0.1:9/", "--url", TargetOptions())
    with pytest.raises(WithheldError):
        client.send(Call("POST", "/"))


def test_no_made_up_id_reaches_another_row():
    table = Table("create list read replace change delete")
    run = table.fuzz(allow_delete=True, only=[*FEW, "*:/parameters/path/id:*"])
    assert (run.exit_status, run.changed, table.rows) == (0, [], table.theirs)
    deleted = {each.path for each in table.seen if each.method == "DELETE"}
    assert any(not path.startswith("/things/t") for path in deleted)  # of what is not there


@pytest.mark.parametrize("name", ["replace", "change", "delete"])
def test_a_listed_row_needs_the_flag_and_every_report_says_what_it_changed(name):
    table = Table(f"list read {name}")
    (label,) = (f"{method} /things/{{id}}" for method, _ in table.routes if method != "GET")
    kept = table.fuzz(allow_delete=True, only=FEW)
    assert table.is_intact
    assert {each.status for each in kept.results if each.contract == label} <= {
        "not-checked",
        "not-applicable",
    }
    assert "--allow-write" in result(kept, label).reason
    flags = {"allow_delete": True, "allow_write": label}
    assert table.fuzz(dry_run=True, **flags).changed == [label]
    run = table.fuzz(only=[*FEW, "*:/parameters/path/id:*"], report_dir="out", **flags)
    assert (run.exit_status, run.changed) == (0, [label])
    assert table.rows.get("1") != table.theirs["1"] and table.rows["a"] == table.theirs["a"]
    assert all("had not made" in Path("out", n).read_text() for n in ("report.md", "junit.xml"))


@pytest.mark.parametrize(
    ("route", "takes", "is_sent"),
    [
        ("PUT /me", NAMED, False),
        ("POST /me/name", NAMED, False),
        ("POST /reset", None, False),
        ("PUT /things", NAMED, False),
        ("POST /things/{id}/retire", NAMED, False),
        ("POST /search", NAMED, True),
    ],
)
def test_what_is_no_creation_is_sent_only_where_nothing_can_be_read(route, takes, is_sent):
    table = Table("list read").add("GET /me", lambda _: {}).add(route, lambda _: {}, takes)
    table.fuzz(only=FEW, other_methods=True)
    written = {f"{each.method} {each.path}" for each in table.seen if each.method[0] == "P"}
    assert {each for each in written if "/things/" not in each} == ({route} if is_sent else set())
    assert not written & {"POST /things/1/retire", "PUT /things/1", "PATCH /things/1"}


@pytest.mark.parametrize("member", ["id", "name"])
@pytest.mark.parametrize("offers", ["create read", "create list", "create list read"])
def test_a_creation_never_carries_the_id_of_a_row(member, offers):
    class Upserts(Table):
        takes = closed({"name": NAME, member: NAME}, member)

        def __init__(self):
            super().__init__(offers)
            self.theirs = {key: {member: key, "owner": "them"} for key in ("1", "a", "0")}
            self.rows = dict(self.theirs)

        def create(self, request):
            self.rows[request.sent[member].strip()] = request.sent
            return request.sent

    table = Upserts()
    table.fuzz(only=[*FEW, f"*:/{member}:*"])
    is_unknowable = member == "name" and "read" not in offers  # but for what the list shows
    assert table.is_intact and (len(table.rows) > 3 or is_unknowable)


def test_a_row_that_a_creation_gives_back_is_not_ours():
    class Reuses(Table):
        def create(self, request):
            known = (row for row in self.rows.values() if row["name"] == request.sent["name"])
            return next(known, None) or super().create(request)

    table = Reuses("create read replace delete")
    table.theirs["1"]["name"] = table.rows["1"]["name"] = "a"
    table.fuzz(allow_delete=True, only=FEW)
    assert table.is_intact


def test_our_id_is_not_used_where_it_names_another_kind_of_thing():
    hooks = {"100": {"id": "100", "name": "Theirs"}}

    def read(request):
        return hooks.get(request.ids[0]) or (404, {})

    table = Table("create read").add("GET /admin/things/{id}", read)
    table.add("DELETE /admin/things/{id}", lambda request: hooks.pop(request.ids[0], None))
    table.numbers = iter(range(100, 999))
    table.routes["POST", "/things"] = (
        lambda request: table.rows.setdefault(
            key := str(next(table.numbers)), {**request.sent, "id": key}
        ),
        NAMED,
        201,
    )
    table.fuzz(allow_delete=True, only=FEW)
    assert hooks


def test_a_replay_passes_the_guard_too():
    state = {}
    lax = Api().add("GET /me", lambda _: state).add("PUT /me", lambda r: state.update(x=1), NAMED)
    lax.routes["PUT", "/me"] = lax.routes["PUT", "/me"][0], None, 200
    assert lax.fuzz(allow_write="PUT", only=FEW, record=True, corpus="kept").exit_status == 1
    state.clear()
    assert lax.fuzz(command=api.replay, corpus="kept").exit_status == 3
    assert not state


def test_a_child_is_made_under_a_listed_row():
    table = Table("list read")
    table.add("POST /things/{id}/notes", table.read, having(text=TEXT), status=201)
    assert result(table.fuzz(only=FEW), "POST /things/{id}/notes").status == "pass"


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (b'{"id":1,"id":"2"}', [(("id",), "1"), (("id",), "2")]),
        (b'[{"data":{"id":[7]},"n":null},]', [(("data", "id"), "7")]),
        (b'{"\\u0069d" : true', [(("id",), "true")]),
        (b"id=a+b&x=", [(("id",), "a b")]),
        (b'--b\r\nContent-Disposition: form-data; name="id"\r\n\r\n3\r\n--b--', [(("id",), "3")]),
    ],
)
def test_the_values_of_a_request_are_read_however_it_is_written(body, found):
    assert list(fields_of(Call("POST", "/", body=body))) == found


def test_a_value_may_be_taken_for_another_id():
    assert all("1" in readings(text) for text in ("1.5", "1e0", " 1\n", "true", "01"))
