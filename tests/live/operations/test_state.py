"""Write, then read back."""

import json
import subprocess
from pathlib import Path

import pytest

from conformance import api
from conformance.invariants.storage import side_effects
from conformance.phases.api.machine import Moves, search
from conformance.scenario import Step
from tests.live.http.kit import serving
from tests.live.operations.library import Library, description, operation

SEQUENCES = ["*:sequence:*", "state:*"]  # with no sweep, which is most of the cost
SHELVES = {"exclude": ["/loan*"]}


def fuzz(library, command=api.fuzz, **flags):
    Path("api.json").write_text(json.dumps(description()))
    usual = {"seed": 1, "examples": 0} if command is api.fuzz else {}
    with serving(library) as server:
        flags = {"allow_delete": True, **usual, **flags}
        return command(openapi="api.json", url=server.url, **flags), server


def causes(report):
    return [(cause.code, cause.invariant) for cause in report.causes]


def results(report, contract):
    return {r.invariant: r for r in report.results if (r.contract, r.entry) == (contract, "#")}


def test_a_correct_store_passes_and_is_left_as_it_was():
    library = Library()
    theirs = dict(library.shelves[1])
    only = [*SEQUENCES, "*::plain", "*:/until:*", "*:real-*"]
    report, server = fuzz(library, examples=0, only=only)
    assert (report.exit_status, causes(report)) == (0, [])
    assert library.shelves == {1: theirs}
    assert not [each for each in server.seen if each.method != "GET" and each.path == "/shelves/1"]
    shelves, loans = results(report, "POST /shelves"), results(report, "POST /loans")
    assert {shelves[name].status for name in ("state", "decimals", "identifiers")} == {"pass"}
    assert loans["validation"].status == "partial"
    assert "a rule between /from and /until" in loans["validation"].reason
    assert any("POST requests repeated" in note for note in report.notes)


@pytest.mark.parametrize(
    ("fault", "only", "code", "invariant", "requests"),
    [
        ("fee-normalised", "*:/fee:*zero*", "decimal-respelt", "decimals", 2),
        ("code-cut", "*:/code:*long*", "string-truncated", "identifiers", 2),
        ("note-lost", "", "member-lost", "state", 2),
        ("fee-not-patched", "", "update-ignored", "state", 3),
        ("reopened", "", "patch-changes-more", "state", 3),
        ("half-applied", "", "refused-write-applied", "state", 3),
        ("still-listed", "", "deleted-resource-served", "state", 3),
        ("all-patched", "", "other-resource-changed", "state", 4),
    ],
)
def test_each_slip_of_a_store_is_one_cause_with_the_fewest_requests(
    fault, only, code, invariant, requests
):
    report, _ = fuzz(Library(fault), only=[*SEQUENCES, only or "none"], **SHELVES)
    assert causes(report) == [(code, invariant)]
    assert min(len(each.curl.splitlines()) for each in report.causes[0].findings) == requests


@pytest.mark.parametrize(
    ("after", "changed"),
    [
        (["b", {"ids": [2, 1]}, "a"], []),
        (["a", "b", {"ids": [1, 3]}], ["tags"]),
        (["a", "a", "b", {"ids": [1, 2]}], ["tags"]),
    ],
)
def test_an_array_in_another_order_is_no_side_effect(after, changed):
    before = {"tags": ["a", "b", {"ids": [1, 2]}]}
    found = side_effects(before, {"tags": after}, iter([("tags", [])]), {})
    assert [name for name, *_ in found] == changed


def test_the_state_machine_chooses_the_same_lives_for_one_seed():
    moves = Moves([Step("POST /a")], [Step("PATCH /a")], deletions=[Step("DELETE /a")])
    first, second = search(moves, 1, 8), search(moves, 1, 8)
    assert first == second
    assert {step.operation for steps in first for step in steps} == {
        "POST /a",
        "PATCH /a",
        "DELETE /a",
    }
    for steps in first:
        for step in (each for each in steps if each.on is not None):
            earlier = [
                each.operation for each in steps[: step.name] if step.on in (each.name, each.on)
            ]
            assert (earlier[0], "DELETE /a" in earlier) == ("POST /a", False)


def test_a_resource_that_is_answered_and_not_stored_is_missing():
    report, _ = fuzz(Library("loan-not-stored"), only=["state:*", "*:/until:*"], exclude=["PATCH"])
    assert causes(report) == [("created-resource-missing", "state")]


def test_the_curl_lines_of_a_sequence_show_it():
    Path("api.json").write_text(json.dumps(description()))
    with serving(Library("note-lost")) as server:
        flags = {"seed": 1, "examples": 0, "only": SEQUENCES, **SHELVES}
        report = api.fuzz(openapi="api.json", url=server.url, **flags)
        finding = report.causes[0].findings[0]
        shown = subprocess.check_output(finding.curl.splitlines()[-1], shell=True, text=True)
    assert '"note"' in finding.text
    assert ('"code"' in shown, '"note"' in shown) == (True, False)
    assert not [each for each in server.seen if each.method == "DELETE"]


def test_a_member_can_be_exempt():
    report, _ = fuzz(Library("note-lost"), only=SEQUENCES, exempt=["note"], **SHELVES)
    assert report.exit_status == 0


def test_a_store_that_lags_is_waited_for():
    flags = {
        "only": ["state:*", "*::plain"],
        "include": ["POST /s*", "GET /s*"],
    }
    hasty, _ = fuzz(Library(lag=0.3), **flags)
    patient, _ = fuzz(Library(lag=0.2), read_lag=20, **flags)
    assert (hasty.exit_status, results(hasty, "POST /shelves")["state"].status) == (0, "partial")
    assert "--read-lag" in results(hasty, "POST /shelves")["state"].reason
    assert (patient.exit_status, results(patient, "POST /shelves")["state"].status) == (0, "pass")


def test_what_cannot_be_read_back_is_partial():
    report, _ = fuzz(Library(), include=["POST /shelves"], only=["*::plain", "*:as-null"])
    found = results(report, "POST /shelves")
    assert {found[name].status for name in ("state", "decimals", "identifiers")} == {"partial"}


def test_a_module_of_rules_teaches_what_the_schema_does_not_state():
    Path("loans.py").write_text(
        "from conformance import broken, rule\n"
        "@rule('A loan ends after it starts')\n"
        "def in_order(loan):\n"
        "    if loan['until'] <= loan['from']:\n"
        "        yield broken(('until',), 'it is not after `from`')\n"
    )
    flags = {"only": ["*:/until:*", "*:/from:*"], "exclude": ["PATCH"]}
    report, _ = fuzz(Library(), rules=["POST /loans=loans.py"], **flags)
    assert (report.exit_status, results(report, "POST /loans")["validation"].status) == (0, "pass")


def test_a_sequence_is_recorded_and_replayed():
    fuzz(Library("reopened"), only=SEQUENCES, record=True, corpus="kept", **SHELVES)
    failing, server = fuzz(Library("reopened"), api.replay, corpus="kept")
    assert causes(failing) == [("patch-changes-more", "state")]
    assert len(server.seen) < 60
    assert fuzz(Library(), api.replay, corpus="kept")[0].exit_status == 0


@pytest.mark.parametrize("can_be_made", [True, False])
def test_a_crash_on_what_is_stored_is_shown_with_both_writes(can_be_made):
    free, stored = {"type": "object"}, {"1": {}}
    item = {"get": operation(gives=free), "patch": operation(free, status="204")}
    key = [{"name": "key", "in": "path", "required": True, "schema": {"type": "integer"}}]
    paths = {"/notes/{key}": item | {"parameters": key}}
    paths |= {"/notes": {"post": operation(status="201")}} if can_be_made else {}

    def answer(request):
        if request.method == "POST":
            stored[key := str(len(stored) + 1)] = {}
            return 201, b"", {"Location": f"/notes/{key}"}
        if (note := stored.get(request.path.removeprefix("/notes/"))) is None:
            return 404, {}
        if request.method == "GET":
            return 200, {"data": {}}
        if not isinstance(sent := Library().read(request, free), dict):
            return 422, {}
        if any(type(v) is dict and type(note.get(k, {})) is not dict for k, v in sent.items()):
            return 500, {}
        note.update(sent)
        return 204, b""

    Path("api.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    with serving(answer) as server:
        flags = {} if can_be_made else {"allow_write": "PATCH"}
        report = api.fuzz(openapi="api.json", url=server.url, seed=1, examples=0, **flags)
    assert causes(report) == [("crash", "robustness")]
    (finding,) = report.causes[0].findings
    assert finding.curl.count("PATCH") == 2
    assert "both writes" in finding.hint


def test_a_value_that_is_stored_and_then_crashes_every_reading_is_one_cause():
    class Poisoned(Library):
        def store(self, shelf):
            super().store(shelf | {"bad": True} if shelf.get("note") == "" else shelf)

        def post_shelves(self, request):
            is_empty = isinstance(request.json, dict) and request.json.get("note") == ""
            return (422, {}) if is_empty else super().post_shelves(request)

        def __call__(self, request):
            key = request.path.removeprefix("/shelves/")
            answer = super().__call__(request)
            is_bad = key.isdecimal() and "bad" in self.shelves.get(int(key), {})
            return (500, {}) if is_bad else answer

    flags = {"only": ["*::plain", "*:/note:*"], "exclude": ["/loan*", "GET /shelves"]}
    report, _ = fuzz(Poisoned(), **flags)
    crashes = [each for each in report.causes if each.code == "crash"]
    assert [finding.pointer for each in crashes for finding in each.findings] == ["/note"]
