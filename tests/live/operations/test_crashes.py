"""Each error of a service is one cause, in whichever operations it shows."""

import json
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.live.operations.table import TEXT, WHOLE, Api, Table, codes, having


def crashes(run):
    return [cause for cause in run.causes if cause.code == "crash"]


def searching(page):
    """Two lists with three errors each: of two operators, of an offset and of a size."""
    serials = count(10**8)
    names = {"name.has": TEXT, "size.has": TEXT, "size.in": TEXT, "skip": WHOLE, "top": WHOLE}

    def search(request):
        query = dict(parse_qsl(urlsplit(request.target).query))
        sizes = {name: int(v) for name, v in query.items() if v.isascii() and v.isdecimal()}
        errors = [f"NO_OPERATOR for {name}" for name in query if "." in name]
        errors += [f"BAD_{name.upper()}" for name in ("skip", "top") if sizes.get(name, 0) > 2**31]
        if errors:
            serial = next(serials) if "." in errors[0] else 0
            return 500, json.dumps({"error": page(errors[0]), "request": serial})
        return []

    served = Api()
    for path, own in (("/a", list(names)), ("/b", ["name.has", "skip"]), ("/c", []), ("/d", [])):
        parameters = [{"in": "query", "name": name, "schema": names[name]} for name in own]
        served.add(f"GET {path}", search, parameters=parameters)
    for path in ("/c", "/d"):
        served.add(f"GET {path}", lambda _: (500, json.dumps({"error": page("NO_TABLE")})))
    return crashes(served.fuzz())


def test_pages_that_name_their_errors_join_crashes_and_part_them():
    found = searching(str)
    assert sorted(len({at.contract for at in cause.where}) for cause in found) == [1, 1, 1, 2, 2]


def test_one_page_for_every_error_joins_no_members():
    assert len(searching(lambda _: "Something went wrong")) >= 6


class Unique(Table):
    def create(self, request):
        name = request.sent["name"]
        if len(name) == 12 or any(row["name"] == name for row in self.rows.values()):
            return 500, "Internal Server Error"
        return super().create(request)


def test_a_crash_on_a_repeated_value_is_not_hidden_by_another_crash():
    run = Unique("create read").fuzz()
    findings = [each for result in run.results for each in result.findings]
    (twice,) = [each for each in findings if "must be unique" in each.hint]
    first, second = twice.curl.splitlines()
    assert first == second and len(crashes(run)) == 2


@pytest.mark.parametrize("status", [500, 422])
def test_a_reference_to_nothing_is_one_crash_in_every_spelling_and_operation(status):
    class Things(Table):
        def create(self, request):
            key = f"{next(self.numbers):08}-0000-4000-8000-000000000000"
            return self.rows.setdefault(key, {**request.sent, "id": key})

    def add(request):
        return {} if request.sent["thingId"] in table.rows else (status, {})

    table = Things("create read")
    for path in ("/notes", "/marks"):
        table.add(f"POST {path}", add, having("thingId", thingId=TEXT | {"format": "uuid"}))
    assert codes(table.fuzz()) == ["crash"] * (status == 500)
