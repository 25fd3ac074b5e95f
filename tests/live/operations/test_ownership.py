"""What a run has made is known as such, is taken away again, and leaves the store usable."""

import json

import pytest

from conformance.targets.api.identify import member_holding
from tests.live.operations.table import FEW, TEXT, WHOLE, Refused, Table, codes, having, result


def test_a_linked_resource_is_not_taken_for_the_new_one():
    link = {"it": {"operationId": "thing", "parameters": {"id": "$response.body#/owner"}}}
    table = Table("read delete")
    table.description["paths"]["/things/{id}"]["get"]["operationId"] = "thing"
    table.theirs = {f"u{n}": {"id": f"u{n}", "name": "Theirs"} for n in range(999)}
    table.rows, owners = dict(table.theirs), iter(table.theirs)
    table.add("GET /notes", lambda _: [])
    table.add("POST /notes", lambda _: {"owner": next(owners)}, having(text=TEXT), status=201)
    table.description["paths"]["/notes"]["post"]["responses"]["201"]["links"] = link
    table.fuzz(only=FEW, allow_delete=True)
    assert table.is_intact and any(each.path == "/notes" for each in table.seen)


class Counting(Table):
    """It takes an id from the client, and counts on from the highest."""

    takes = having("name", id=WHOLE, name=TEXT)

    def __init__(self):
        super().__init__("create read delete")
        self.rows, self.highest = {}, 0
        read = self.description["paths"]["/things/{id}"]["get"]
        read["responses"]["200"] = {}
        self.description["paths"]["/things"]["post"]["responses"] = {"200": {}}

    def create(self, request):
        key = int(request.sent.get("id", self.highest + 1))
        self.highest = max(self.highest, key)
        self.rows[str(key)] = {"id": key, "name": request.sent["name"]}
        return 200, json.dumps(self.rows[str(key)])

    def delete(self, request):
        del self.rows[str(self.read(request)["id"])]


@pytest.mark.parametrize("allowed", [[], ["POST /things"]])
def test_no_id_uses_up_the_counter_of_a_store_unless_that_is_allowed(allowed):
    table = Counting()
    run = table.fuzz(allow_write=allowed, include=["POST", "GET"])
    assert (table.highest < 2**31 - 1) is not bool(allowed)
    assert ("counter" in (result(run, "POST /things").reason or "")) is not bool(allowed)


def test_a_store_that_overwrites_by_id_is_cleaned_up():
    table = Counting()
    run = table.fuzz(allow_delete=True)
    assert not table.rows
    assert result(run, "DELETE /things/{id}", "state").status == "pass"


class Slugged(Table):
    takes = having("slug", slug=TEXT | {"pattern": "^[a-z]{1,30}$"})

    def __init__(self):
        super().__init__("create read change delete")
        self.rows = {}
        for item in self.description["paths"].values():
            for operation in item.values():
                operation["responses"] = {status: {} for status in operation["responses"]}

    def create(self, request):
        if request.sent["slug"] in self.rows:
            raise Refused(409)
        return self.rows.setdefault(request.sent["slug"], {"slug": request.sent["slug"]})

    def change(self, request):
        if self.read(request)["slug"] == request.sent["slug"]:
            return self.read(request)
        renamed = self.create(request)
        self.delete(request)
        return renamed

    def delete(self, request):
        del self.rows[self.read(request)["slug"]]


def test_a_resource_that_an_update_has_renamed_is_deleted_under_its_new_name():
    table = Slugged()
    table.fuzz(allow_delete=True)
    renames = [r for r in table.seen if r.method == "PATCH" and r.json and r.json != {}]
    assert renames and not table.rows


def test_an_operation_keeps_the_resource_that_it_needs_when_another_has_had_it_replaced():
    table, filled, stars = Table("create read"), set(), []
    table.rows.clear()

    def star(request):
        stars.append(key := table.read(request)["id"])
        if key == stars[0] and len(stars) > 5:
            raise Refused(422)

    def tag(request):
        if table.read(request)["id"] not in filled:
            raise Refused(422)

    def fill(request):
        filled.update([] if filled else [table.read(request)["id"]])

    for name, handle in (("files", fill), ("stars", star), ("tags", tag)):
        table.add(f"POST /things/{{id}}/{name}", handle, having(note=TEXT), status=201)
        table.add(f"GET /things/{{id}}/{name}", lambda _: [])
    run = table.fuzz(only=["*::*"])
    assert len({*stars}) > 1
    assert result(run, "POST /things/{id}/tags", "robustness").status == "pass"


class Spread(Table):
    """Its replies keep some members of a thing at the top, and others in a part."""

    takes = having("code", "title", "note", code=TEXT | {"format": "uuid"}, title=TEXT, note=TEXT)

    def __init__(self):
        super().__init__("create list")
        part = having(title=TEXT, note=TEXT)
        self.add("GET /things/{id}", self.show, None, having(code=TEXT, body=part))

    def show(self, request):
        row = self.read(request)
        body = {name: row.get(name, "") for name in ("title", "note")}
        return {"id": row["id"], "code": row.get("code", ""), "body": body}


def test_a_member_may_come_back_in_another_part_of_the_reply():
    assert codes(Spread().fuzz(examples=10)) == []


def test_a_child_that_no_get_shows_is_made_by_put_for_its_delete():
    table, labels = Table("create read"), set()

    def remove(request):
        if tuple(request.ids) not in labels:
            raise Refused(404)
        labels.remove(tuple(request.ids))

    route = "/things/{id}/labels/{label}"
    table.add(f"PUT {route}", lambda r: table.read(r) and labels.add(tuple(r.ids)), status=204)
    table.add(f"DELETE {route}", remove, status=204)
    run = table.fuzz(allow_delete=True)
    assert not run.problems and result(run, f"DELETE {route}", "transport").status == "pass"


def test_the_id_of_a_part_is_not_the_one_that_a_resource_is_listed_by():
    issue = {"id": 54, "number": 1, "author": {"id": 1}}
    assert member_holding(issue, 1) == member_holding({"data": issue}, 1) == "number"
    assert member_holding({"count": 1, "data": {"id": 1}}, 1) == "id"


def test_a_number_that_was_drawn_at_random_may_be_anothers_id():
    class Large(Counting):
        def read(self, request):
            is_theirs = request.ids[0].isdecimal() and int(request.ids[0]) >= 10**7
            return {"id": request.ids[0]} if is_theirs else super().read(request)

    (table := Large()).fuzz(include=["POST", "GET"])
    assert 1 < table.highest < 10**7
